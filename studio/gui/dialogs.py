"""Dialogs that are awaited, never `exec()`ed, and the one place that presents errors."""

import asyncio
import logging
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QLocale, QSize, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFileDialog,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QWidget,
)
from shiboken6 import isValid

from studio.core.errors import Cancelled, HoldfastError
from studio.core.progress import Progress
from studio.gui.tasks import BUSY_AFTER_MS, error_presenters, perform
from studio.gui.theme import Space, Type, font
from studio.gui.widgets.controls import Button
from studio.gui.widgets.keyboard import bring_ring, first_stop, tab_within
from studio.gui.widgets.layout import STRETCH, Item, column, row, scrolling, scrolling_if_cramped
from studio.gui.widgets.panels import Fold
from studio.gui.widgets.text import ElidedLabel, Glyph, Label

T = TypeVar("T")
_LONGEST_MESSAGE = 1200
_TITLE_BAR = QSize(0, 32)
_AROUND_CONTENT = 130
"""The height of a Prompt's heading, buttons and margins."""
_log = logging.getLogger(__name__)


async def ask(dialog: QDialog) -> bool:
    """Open the dialog and say whether it was accepted. Read its fields before the next await."""
    answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda code: None if answer.done() else answer.set_result(bool(code)))
    try:
        # Building it and showing it are each a good part of the longest wait that goes unnoticed.
        await asyncio.sleep(0)
        dialog.open()
        return await answer
    finally:
        if isValid(dialog):
            dialog.hide()
            dialog.deleteLater()


def fitting_height(owner: QWidget, wanted: int) -> int:
    """For a Prompt's content that scrolls by itself, so that the dialog need not scroll too."""
    return min(wanted, max(_room(owner, owner).height() - _AROUND_CONTENT, wanted // 2))


def _room(widget: QWidget, above: QWidget | None) -> QSize:
    room = widget.screen().availableSize() - _TITLE_BAR
    return room.expandedTo(above.window().size()) if above else room


class Dialog(QDialog):
    """The base of every dialog. It keeps within the screen, and Tab follows its layout."""

    _cramped = False
    _enter_accepts = False
    """Not where there is work to look over first, or a price to pay."""
    _edited: Callable[[], bool] | None = None

    def guard(self, edited: Callable[[], bool]) -> None:
        """Ask before Escape or Cancel throws away what was written."""
        self._edited = edited

    def reject(self) -> None:
        if self._edited and self._edited():
            perform(self, self._confirm_discard)
        else:
            super().reject()

    async def _confirm_discard(self) -> None:
        text = "They are not saved."
        if await confirm(self, "Discard your changes?", text, "Discard", danger=True):
            super().reject()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would give the main button every Enter that the control in focus passes on.

        That includes one meant for a drop-down list, and one still held from opening the dialog.
        """
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        focused = self.focusWidget()
        choosing = isinstance(focused, QComboBox) and not focused.isEditable()
        if not entered or (self._enter_accepts and not choosing and not event.isAutoRepeat()):
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        bring_ring(self)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return tab_within(self, forward)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.size() != self.size().boundedTo(self._room()):
            QTimer.singleShot(0, self, self._fit)

    def _room(self) -> QSize:
        return _room(self, self.parentWidget())

    def _fit(self) -> None:
        size, body = self.size().boundedTo(self._room()), self.layout()
        too_large = size.expandedTo(self.minimumSize()) != size
        if too_large and not self._cramped and isinstance(body, QBoxLayout):
            self._scroll(body)
            size = (size + QSize(Space.M, 0)).boundedTo(self._room())
        self.resize(size)
        frame, screen = self.frameGeometry(), self.screen().availableGeometry()
        if not screen.contains(frame):
            frame.moveCenter(screen.center())
            self.move(frame.topLeft())

    def _scroll(self, body: QBoxLayout) -> None:
        """All but a last row, which has the buttons and so stays in sight."""
        self._cramped = True
        focused, margins = self.focusWidget(), body.contentsMargins()
        items = filter(None, map(body.itemAt, range(body.count())))
        buttons = [item for item in items if not item.spacerItem()][-1].layout()
        if buttons:
            body.removeItem(buttons)
            buttons.setContentsMargins(margins.left(), Space.S, margins.right(), Space.M)
            body.setContentsMargins(margins.left(), margins.top(), margins.right(), 0)
        fixed = body.sizeConstraint() == QLayout.SizeConstraint.SetFixedSize
        body.setSizeConstraint(QLayout.SizeConstraint.SetDefaultConstraint)
        area = (scrolling if fixed else scrolling_if_cramped)(body)
        self.setMinimumSize(0, 0)
        self.setMaximumSize(QWidget().maximumSize())
        self.setLayout(column((area, 1), *([buttons] if buttons else []), spacing=0))
        area.show()
        (focused or first_stop(self)).setFocus()


class PromptDialog(Dialog):
    """A heading, some content, and a row of buttons. An empty label leaves its button out."""

    _enter_accepts = True

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        *content: Item,
        accept: str = "OK",
        reject: str = "Cancel",
        danger: bool = False,
        width: int = 440,
    ) -> None:
        super().__init__(parent.window() if parent else None)
        self.setWindowTitle("Holdfast")
        self.setAccessibleName(title)
        self.accept_button = Button(accept, self.accept, kind="danger" if danger else "primary")
        self.reject_button = Button(reject, self.reject)
        buttons = [button for button in (self.reject_button, self.accept_button) if button.text()]
        for unused in {self.reject_button, self.accept_button} - set(buttons):
            # With no parent, it and this dialog would never be freed.
            unused.setParent(self)
            unused.hide()
        heading = [Label(title, "heading", wrap=True)] if title else []
        self.button_row = row(STRETCH, *buttons)
        self.body = column(
            *heading, *content, Space.XS, self.button_row, spacing=Space.M, margin=Space.XL
        )
        self.body.addStrut(width - 2 * Space.XL)
        self.body.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(self.body)
        self.accept_button.setDefault(bool(accept) and not danger)


class ErrorDialog(PromptDialog):
    def __init__(self, parent: QWidget | None, message: str, details: str = "") -> None:
        self.message, self.details = message, details
        if len(message) > _LONGEST_MESSAGE:
            message, details = message[:_LONGEST_MESSAGE] + "…", f"{message}\n\n{details}"
        sign = column(Glyph("warning-circle", "bad", 24), STRETCH)
        content: list[Item] = [
            row(sign, (Label(message, wrap=True, selectable=True), 1), spacing=Space.M)
        ]
        if details:
            content.append(Fold("Details", _verbatim("Details", details)))
        super().__init__(parent, "", *content, reject="", width=500)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


def _verbatim(name: str, text: str) -> QPlainTextEdit:
    box = QPlainTextEdit(text, readOnly=True)
    box.setFont(font(Type.CAPTION, mono=True))
    box.setAccessibleName(name)
    return box


def explain(error: BaseException) -> tuple[str, str]:
    """What to tell the person, and the details to fold away."""
    if isinstance(error, HoldfastError):
        return str(error), error.details
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"Could not use {error.filename}: {error.strerror}.", ""
    _log.error("Unexpected failure", exc_info=error)
    message = "Holdfast hit a fault of its own. Your saved work is safe; try that again."
    return message, "".join(traceback.format_exception(error))


def show_error(owner: QWidget | None, error: BaseException) -> None:
    """One plain message: a cancellation is none, and one already on show is not repeated."""
    if isinstance(error, Cancelled):
        return
    message, details = explain(error)
    if owner is not None:
        owner = owner.window()
        while not owner.isVisible() and (above := owner.parentWidget()) is not None:
            owner = above.window()
        shown = owner.findChildren(ErrorDialog)
        if any(each.isVisible() and each.message == message for each in shown):
            return
    ErrorDialog(owner, message, details).open()


error_presenters.append(show_error)


async def confirm(
    owner: QWidget, title: str, text: str, action: str, *, danger: bool = False
) -> bool:
    """`action` is the verb on the button, such as "Delete"."""
    return await ask(
        PromptDialog(owner, title, Label(text, "muted", wrap=True), accept=action, danger=danger)
    )


async def show_text(owner: QWidget, title: str, text: str) -> None:
    """Exactly as it is, such as a chat template."""
    box = _verbatim(title, text)
    box.setMinimumHeight(320)
    await ask(PromptDialog(owner, title, box, reject="", width=640))


async def ask_text(owner: QWidget, title: str, text: str = "", action: str = "Save") -> str | None:
    """One line that is not blank, such as a name, or None if cancelled."""
    field = QLineEdit(text)
    field.setAccessibleName(title)
    field.selectAll()
    dialog = PromptDialog(owner, title, field, accept=action)
    field.textChanged.connect(lambda now: dialog.accept_button.setEnabled(bool(now.strip())))
    dialog.accept_button.setEnabled(bool(text.strip()))
    return field.text().strip() if await ask(dialog) else None


async def choose_file(owner: QWidget, title: str, kinds: str = "") -> Path | None:
    """`kinds` is a Qt name filter, such as "Models (*.gguf);;All files (*)"."""
    return await _choose(owner, title, kinds, QFileDialog.FileMode.ExistingFile)


async def choose_folder(owner: QWidget, title: str) -> Path | None:
    return await _choose(owner, title, "", QFileDialog.FileMode.Directory)


async def choose_save_path(owner: QWidget, title: str, name: str, kinds: str = "") -> Path | None:
    """`name` is the suggested file name. A name typed with no suffix gets the chosen kind's."""
    return await _choose(owner, title, kinds, QFileDialog.FileMode.AnyFile, name)


async def _choose(
    owner: QWidget, title: str, kinds: str, mode: QFileDialog.FileMode, name: str = ""
) -> Path | None:
    dialog = QFileDialog(owner.window(), title, "", kinds)
    _leave_installation(dialog)
    dialog.setFileMode(mode)
    if mode == QFileDialog.FileMode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.selectFile(name.replace("/", "-"))
        dialog.filterSelected.connect(
            lambda kind: dialog.setDefaultSuffix(kind.partition("*.")[2].split(" ")[0].rstrip(")"))
        )
    return Path(dialog.selectedFiles()[0]) if await ask(dialog) else None


def _leave_installation(dialog: QFileDialog) -> None:
    """Qt starts in the working folder, which may be the one that Holdfast is installed in."""
    if Path(sys.prefix).is_relative_to(dialog.directory().absolutePath()):
        found = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        dialog.setDirectory(found if Path(found).is_dir() else str(Path.home()))


class ProgressDialog(PromptDialog):
    """Stays up after Cancel until the work has really stopped."""

    def __init__(self, parent: QWidget, title: str, progress: Progress) -> None:
        step, bar = ElidedLabel("", "muted"), QProgressBar(maximum=0)
        step.setFixedWidth(392)
        super().__init__(parent, title, step, bar, accept="")
        self._progress, self._step, self._bar = progress, step, bar
        self._pulse = QTimer(self, interval=100)
        self._pulse.timeout.connect(self._update)
        self._pulse.start()
        self._update()

    def reject(self) -> None:
        self._progress.cancel()
        self.reject_button.setEnabled(False)
        self._update()

    def _update(self) -> None:
        step = self._progress.step
        if self._progress.cancelled:
            self._step.setText("Stopping…")
        elif step:
            spell = QLocale().formattedDataSize if step.in_bytes else "{:,}".format
            amounts = " of ".join(spell(n) for n in (step.done, step.total) if n)
            self._step.setText(f"{step.label} · {amounts}" if step.done else step.label)
            self._bar.setMaximum(1000 if step.total else 0)
            self._bar.setValue(min(1000, 1000 * step.done // step.total) if step.total else 0)


async def with_progress(owner: QWidget, title: str, work: Callable[[Progress], T]) -> T:
    """Run `work` on a thread. If it takes a while, show its progress and a Cancel button."""
    progress = Progress()
    running = asyncio.ensure_future(asyncio.to_thread(work, progress))
    dialog = None
    try:
        await asyncio.wait([running], timeout=BUSY_AFTER_MS / 1000)
        if not running.done():
            dialog = ProgressDialog(owner, title, progress)
            dialog.open()
        return await running
    except asyncio.CancelledError:
        progress.cancel()
        running.cancel()
        raise
    finally:
        if dialog is not None and isValid(dialog):
            dialog.hide()
            dialog.deleteLater()
