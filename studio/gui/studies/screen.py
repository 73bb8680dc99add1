"""A card for each study, which leads to its size and options and then to a new run."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout

from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.dialogs import ask
from studio.gui.studies.dialog import StudyDialog
from studio.gui.tasks import Loader, perform
from studio.gui.theme import Space
from studio.gui.widgets.layout import STRETCH, column, scrolling
from studio.gui.widgets.panels import Header, choice_card
from studio.gui.widgets.text import Label
from studio.studies.study import Study

_COLUMNS = 2


class StudiesScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._cards = QGridLayout()
        self._cards.setSpacing(Space.L)
        header = Header("Run a study", "Ready-made tests, each scored and charted for you.")
        body = scrolling(column(self._cards, STRETCH))
        self.setLayout(column(header, (body, 1), spacing=Space.L, margin=Space.XL))
        Loader(self).load(self.workspace.studies.all, self._show)

    def _show(self, studies: tuple[Study[Any], ...]) -> None:
        for index, study in enumerate(studies):
            start = partial(perform, self, partial(self._start, study))
            card = choice_card(study.icon, study.title, study.description, start)
            basis = f"After {study.after}" if study.after else "On a dataset of your own"
            if study.after or study.takes_dataset:
                card.body.addWidget(Label(basis, "caption", wrap=True))
            self._cards.addWidget(card, *divmod(index, _COLUMNS))
            self._cards.setColumnStretch(index % _COLUMNS, 1)

    async def _start(self, study: Study[Any]) -> None:
        dialog = StudyDialog(self.workspace, study, self)
        if await ask(dialog):
            self.context.go(places.NewRun(dialog.dataset_name))
