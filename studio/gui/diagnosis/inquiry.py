"""What the two diagnosis dialogs share: show what is stored, price the rest, ask on a click."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from studio.core.progress import Progress
from studio.diagnosis.report import MOST_TRIES, Report
from studio.gui.diagnosis.asker import Asker
from studio.gui.dialogs import Dialog, with_progress
from studio.gui.tasks import Loader
from studio.gui.widgets.controls import named
from studio.gui.widgets.panels import Banner
from studio.gui.widgets.text import tip

Examine = Callable[..., Report]
"""Takes `ask` and `progress` by name."""


class Inquiry(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.report: Report | None = None
        self.asker = Asker("Ask the model", self._ask)
        self.asker.picker.activated.connect(self.reload)
        self.notes = Banner(tone="neutral")
        self.last_turns = self.number("Earlier turns kept", 2, 99)
        self.last_turns.setToolTip(tip("How much history the “last turns” change leaves in."))
        self.tries = self.number("Tries", 1, MOST_TRIES)
        self.tries.setToolTip(tip("Replies for each change. Raise it above temperature 0."))
        self._loader = Loader(self)

    def examination(self) -> Examine:
        """The Workspace call for the settings as they stand."""
        raise NotImplementedError

    def show_report(self, report: Report) -> None:
        raise NotImplementedError

    def number(self, name: str, value: int, most: int) -> QSpinBox:
        box = named(QSpinBox(minimum=1, maximum=most, value=value), name)
        box.valueChanged.connect(self.reload)
        return box

    def reload(self) -> None:
        self.asker.quote(None)
        self._loader.load(partial(self.examination(), ask=False), self._take)

    def _take(self, report: Report) -> None:
        self.report = report
        self.asker.quote(report)
        self.notes.say(" ".join(report.notes))
        self.show_report(report)

    async def _ask(self) -> None:
        examine = self.examination()

        def work(progress: Progress) -> Report:
            return examine(ask=True, progress=progress)

        try:
            await with_progress(self, "Diagnosing", work)
        finally:
            self.reload()
