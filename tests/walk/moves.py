"""All that a person could do to the window as it stands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QContextMenuEvent, QDropEvent, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
    QSlider,
    QTabBar,
    QTextEdit,
    QWidget,
)

from studio.gui.widgets.panels import ClickableCard

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
_KEYS = (
    *(Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End),
    *(Key.Key_PageDown, Key.Key_Return, Key.Key_Space, Key.Key_Delete, Key.Key_Tab, Key.Key_F2),
)
# None of these is an address or an absolute path.
_TEXTS = (
    *("", " ", "0", "3", "-1", "0.5", "1e999", "nan", "9" * 30, "2-4", "sorry", "desk", "first"),
    *("<b>bold</b> &amp; <img src=x>", "'; DROP TABLE runs; --", '"', "%s {0} {x} $y \\", "(["),
    *(
        "=1+1",
        "a/b\\c:*?",
        "很长的名字，没有空格" * 4,
        "مرحبا بالعالم \u202eabc",
        "😀\u200d\u0301\x07",
    ),
    *("W" * 300, "line one\n\nline\ttwo\r\n", "a, b, a", '{"type": "object"}', "mood=calm"),
    "1. Keep every reply under 20 words.\n2. Never say “sorry”.\n3. Be kind if the user is upset.",
    "User: Hello\nAssistant: Hi there\nUser: Bye\nAssistant: Sorry to see you go",
)
_SIZES = ((1280, 720), (960, 540), (1600, 900), (1100, 650), (400, 300))


@dataclass(frozen=True)
class Move:
    name: str
    act: Callable[[], object]
    weight: float = 1
    detail: str = ""


def name_of(widget):
    words = widget.text() if isinstance(widget, QAbstractButton) else ""
    return f"{type(widget).__name__} {(widget.accessibleName() or words).strip()[:24]!r}"


class Moves:
    def __init__(self, window, chance, files, world):
        self.window, self.chance, self.files, self.world = window, chance, files, world

    def top(self):
        """What takes the next click."""
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window

    def possible(self, top):
        if isinstance(top, QFileDialog):
            return list(self._in_file_dialog(top))
        if isinstance(top, QMenu):
            return list(self._in_menu(top))
        usable = [w for w in top.findChildren(QWidget) if w.isVisible() and w.isEnabled()]
        moves = [move for w in usable if w.window() is top for move in self._on(w)]
        for shortcut in top.findChildren(QShortcut):
            if (owner := shortcut.parent()) in usable or owner is top:
                press = partial(self._press, owner, shortcut.key())
                moves.append(Move(shortcut.key().toString(), press, 0.5))
        if top is self.window:
            return [*moves, *self._on_window()]
        if isinstance(top, QDialog):
            moves.append(Move("Escape", partial(QTest.keyClick, top, Key.Key_Escape), 0.3))
        return moves or [Move("close", top.close)]

    def _in_file_dialog(self, dialog):
        """It is never browsed, so that it can only be answered with a scratch path."""
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.world.saved / f"{self.chance.getrandbits(40)} 名 & <b>"
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.chance.choice((self.files[0].parent, self.world.saved))
        else:
            kinds = " ".join(dialog.nameFilters())
            fitting = [each for each in self.files if f"*{each.suffix}" in kinds]
            path = self.chance.choice(self.files + fitting * 3)

        def answer():
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        yield Move("answer", answer, 5, path.name)
        yield Move("cancel", dialog.reject)

    def _in_menu(self, menu):
        def pick(action):
            menu.setActiveAction(action)
            QTest.keyClick(menu, Key.Key_Return)

        for action in filter(_offered, menu.actions()):
            yield Move(action.text()[:24], partial(pick, action))
        yield Move("Escape", partial(QTest.keyClick, menu, Key.Key_Escape), 0.3)

    def _on_window(self):
        window, chance = self.window, self.chance
        for menu in window.menuBar().findChildren(QMenu):
            for action in filter(_offered, menu.actions()):
                act = action.trigger
                if not action.shortcut().isEmpty() and chance.random() < 0.5:
                    act = partial(self._press, window.focusWidget() or window, action.shortcut())
                yield Move(f"window: {action.text()}", act, 0.15)
        size, file = chance.choice(_SIZES), chance.choice(self.files)
        yield Move("window: resize", partial(window.resize, *size), 0.4, str(size))
        yield Move("window: drop", partial(self._drop, file), 0.6, file.name)
        key = chance.choice(_KEYS)
        press = partial(QTest.keyClick, window.focusWidget() or window, key)
        yield Move("window: key", press, 1, key.name)

    def _on(self, widget):
        chance, name = self.chance, name_of(widget)
        if isinstance(widget, QAbstractButton | ClickableCard):
            ticked = isinstance(widget, QCheckBox | QRadioButton)
            at = QPoint(8, widget.height() // 2) if ticked else widget.rect().center()
            weight = {"primary": 3}.get(widget.property("kind"), 1)
            if name.endswith(("'Cancel'", "'Close'")) or self.window.sidebar.isAncestorOf(widget):
                weight = 0.25
            twice = chance.random() < 0.1
            yield Move(name, partial(self._push, widget, at, twice), weight, "twice" * twice)
        elif isinstance(widget, QComboBox):
            yield Move(name, partial(self._open, widget), 1.5)
        elif isinstance(widget, QTabBar):
            at = widget.tabRect(chance.randrange(max(widget.count(), 1))).center()
            yield Move(name, partial(QTest.mouseClick, widget, LEFT, pos=at), 2)
        elif isinstance(widget, QLineEdit | QPlainTextEdit | QTextEdit):
            if not widget.isReadOnly():
                text = chance.choice(_TEXTS)
                if "address" in widget.accessibleName().lower():
                    text = chance.choice((self.world.url, self.world.url, "", "ftp://", "([ ])"))
                yield Move(name, partial(self._type, widget, text), 1, repr(text[:24]))
        elif isinstance(widget, QAbstractSpinBox | QSlider):
            yield self._key(widget)
            if isinstance(widget, QSlider):
                yield self._click(widget, widget)
        elif isinstance(widget, QAbstractScrollArea) and not isinstance(widget, QScrollArea):
            yield self._click(widget, widget.viewport())
            if not isinstance(widget, QHeaderView):
                yield self._key(widget)

    def _push(self, button, at, twice):
        top = self.top()

        def again():
            if self.top() is top and button.isVisible():
                QTest.mouseClick(button, LEFT, pos=at)

        QTest.mouseClick(button, LEFT, pos=at)
        if twice:
            # The two halves of a double click come in turns of their own.
            QTimer.singleShot(1, button, again)

    def _key(self, widget):
        key = self.chance.choice(_KEYS)
        return Move(f"key in {name_of(widget)}", partial(self._press, widget, key), 1, key.name)

    def _click(self, widget, surface):
        chance = self.chance
        at = QPoint(*(chance.randrange(max(n, 1)) for n in surface.size().toTuple()))
        if isinstance(widget, QAbstractItemView):
            while at.y() > 4 and not widget.indexAt(at).isValid():
                at.setY(at.y() // 2)
        elif (targets := getattr(widget, "targets", None)) and chance.random() < 0.8:
            at = widget.mapFromScene(chance.choice(targets).box.center())
        how = chance.choice(("once",) * 5 + ("twice", "with Shift", "right"))
        if widget.window().windowType() == Qt.WindowType.Popup:
            how = "once"

        def click():
            if how == "right":
                why = QContextMenuEvent.Reason.Mouse
                QApplication.sendEvent(surface, QContextMenuEvent(why, at, surface.mapToGlobal(at)))
                return
            keys = Qt.KeyboardModifier
            QTest.mouseMove(surface, at)
            held = keys.ShiftModifier if how == "with Shift" else keys.NoModifier
            QTest.mouseClick(surface, LEFT, held, at)
            if how == "twice" and surface.isVisible():
                QTest.mouseDClick(surface, LEFT, pos=at)

        weight = 0.3 if isinstance(widget, QHeaderView) else 2
        return Move(f"click in {name_of(widget)}", click, weight, f"{how} at {at.toTuple()}")

    def _open(self, box):
        box.setFocus()
        if self.chance.random() < 0.6:
            QTest.keyClick(box, self.chance.choice((Key.Key_Down, Key.Key_Down, Key.Key_Up)))
            return
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(self.chance.randrange(box.count() or 1), 0))

    def _press(self, widget, keys):
        widget.setFocus()
        (QTest.keyClick if isinstance(keys, Key) else QTest.keySequence)(widget, keys)

    def _type(self, field, text):
        QApplication.clipboard().setText(text)
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Key.Key_Backspace)
        field.paste()

    def _drop(self, file):
        data, copy = QMimeData(), Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(file)])
        drop = QDropEvent(QPointF(), copy, data, LEFT, Qt.KeyboardModifier.NoModifier)
        self.window.dropEvent(drop)


def _offered(action: QAction):
    return action.isEnabled() and action.isVisible() and action.text() not in ("", "&Quit")
