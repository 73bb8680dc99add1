"""The part of a local model's card that says what it is, and whether it is ready and fits."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from studio.core.errors import Cancelled, HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.local import wording
from studio.engines.local.fit import Fit
from studio.gui.dialogs import show_text, with_progress
from studio.gui.models.local_setup import TITLE, set_up_local_models
from studio.gui.tasks import Loader, spawn
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import boxed, column, row
from studio.gui.widgets.panels import Banner
from studio.gui.widgets.text import Chip, ElidedLabel, Glyph, Label

if TYPE_CHECKING:
    from studio.workspace import Workspace
    from studio.workspace.local_models import LocalModelStatus

_BAR_STEPS = 1000


class LocalStatus(QWidget):
    def __init__(self, workspace: "Workspace", model: Model, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._workspace, self._local, self._model = workspace, workspace.local_models, model
        self._template = ""
        self._progress: Progress | None = None
        self._loader = Loader(self)
        self._pulse = QTimer(self, interval=100)
        self._pulse.timeout.connect(self._draw_progress)

        self.state = Chip("Checking…")
        self._device = ElidedLabel("", "muted")
        self._about = ElidedLabel("", "muted")
        self._fit = Label("", "muted", wrap=True)
        self._peek = Button("Template", self._show_template, kind="quiet")
        self._try = Button(
            "Test", self._test, kind="quiet", tooltip="Load it, and show the device that it is on."
        )
        self._get = Button("Download", self.download, kind="primary", icon="download-simple")
        self._mend = Button(TITLE, self._set_up, kind="primary")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Download progress")
        self._stop = Button("Pause", self._pause)
        self._about_row = boxed(row(Glyph("file", size=16), (self._about, 1)))
        self._fit_row = boxed(row(Glyph("ruler", size=16), (self._fit, 1)))
        self._bar_row = boxed(row((self._bar, 1), self._stop))
        self.note = Banner()
        self.setLayout(
            column(
                self._about_row,
                self._fit_row,
                row(self.state, (self._device, 1), self._peek, self._try, self._get, self._mend),
                self._bar_row,
                self.note,
            )
        )
        buttons = (self._get, self._try, self._mend)
        for widget in (self._about_row, self._fit_row, self._bar_row, *buttons):
            widget.hide()

    def showEvent(self, event: QShowEvent) -> None:
        # A run may have downloaded it since, or the person moved its file.
        if self._progress is None:
            self.reload()

    def download(self) -> None:
        if self._progress is None:
            self._progress = Progress()
            spawn(self, self._download(self._progress))

    def _pause(self) -> None:
        if self._progress:
            self._progress.cancel()

    async def _set_up(self) -> None:
        await set_up_local_models(self._workspace, self)
        self.reload()

    def reload(self, complaint: str = "") -> None:
        local, model = self._local, self._model
        self._loader.load(
            lambda: (local.status(model), local.fit(model)),
            lambda found: self._show(found[0], found[1], complaint),
        )

    def _show(self, status: "LocalModelStatus", fit: Fit, complaint: str) -> None:
        profile = status.profile
        self._template = (profile.template if profile else "") or ""
        self._about.setText(wording.summary(profile) if profile else "")
        self._peek.setVisible(bool(self._template))
        self._about_row.setVisible(profile is not None)
        self._fit.setText(fit.sentence)
        self._fit.set_role("muted" if fit.verdict == "fits" else "warning")
        self._fit_row.setVisible(fit.verdict != "unknown")
        if self._progress:
            return
        if status.problem:
            self.state.set("Cannot run", "bad")
        else:
            self.state.set(*(("Ready", "good") if status.ready else ("Not downloaded", "warning")))
        self._device.setText("" if status.problem else f"Will run on the {status.device}")
        self._get.setVisible(not status.downloaded and not status.problem)
        self._try.setVisible(status.ready)
        self._mend.setVisible(status.needs_setup and self._get.isHidden())
        trouble = complaint or status.problem
        self.note.say(trouble or status.warning, "bad" if trouble else "warning")

    async def _download(self, progress: Progress) -> None:
        self.state.set("Downloading", "accent")
        self.note.say("")
        self._get.hide()
        self._bar_row.show()
        self._pulse.start()
        self._draw_progress()
        complaint = ""
        try:
            await asyncio.to_thread(self._local.download, self._model, progress)
        except HoldfastError as error:
            complaint = "" if isinstance(error, Cancelled) else str(error)
        finally:
            progress.cancel()
            self._progress = None
        self._pulse.stop()
        self._bar_row.hide()
        self.reload(complaint)

    async def _test(self) -> None:
        facts = await with_progress(
            self, "Loading the model", lambda progress: self._local.facts(self._model, progress)
        )
        self._device.setText(f"Loaded on {facts['device']}, in {facts['dtype']}")
        self.note.say(facts.get("warning") or facts.get("template_note", ""), "warning")

    def _draw_progress(self) -> None:
        step = self._progress.step if self._progress else None
        self._device.setText(step.amount if step else "")
        self._bar.setMaximum(_BAR_STEPS if step and step.total else 0)
        if step and step.total:
            self._bar.setValue(_BAR_STEPS * step.done // step.total)

    async def _show_template(self) -> None:
        await show_text(self, "The model's chat template", self._template)
