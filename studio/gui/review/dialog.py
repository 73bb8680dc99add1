"""The review window: which run and rule, the queue, and the agreement."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabBar, QWidget
from shiboken6 import isValid

from studio.core.errors import HoldfastError
from studio.core.language.text import counted
from studio.core.results.review import Agreement, Disagreement, ReviewCase
from studio.core.rule import JUDGE, RuleSet
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import Dialog, choose_file, explain, with_progress
from studio.gui.review.agreement import AgreementPanel
from studio.gui.review.labelling import Labelling
from studio.gui.tasks import Loader, perform, spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, ElidedComboBox, named
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import EmptyState, Header
from studio.gui.widgets.text import ElidedLabel

if TYPE_CHECKING:
    from studio.workspace import Workspace

_BATCH, _MOST_RULES = 25, 200
_IMPORTING = (
    "From a table with the columns conversation, turn, rule and value (kept, broken or did not "
    "come up), and setup where the run has several."
)


async def open_review(context: WindowContext, parent: QWidget, run: str = "") -> None:
    """Of the newest run, unless one is named."""
    names = [each.name for each in await asyncio.to_thread(context.workspace.runs.all)]
    if not names:
        raise HoldfastError("There are no replies to review yet. Start a run first.")
    dialog = ReviewDialog(context.workspace, run or names[0], parent.window(), context=context)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


class ReviewDialog(Dialog):
    def __init__(
        self,
        workspace: "Workspace",
        run: str,
        parent: QWidget | None = None,
        *,
        context: WindowContext | None = None,
    ) -> None:
        """With a `context`, a disagreement can be opened in Replay."""
        super().__init__(parent)
        self._workspace, self._context = workspace, context
        self._cases: list[ReviewCase] = []
        self._answers: dict[int, tuple[str, str]] = {}
        self._at = self._unsaved = 0
        self._saving = asyncio.Lock()
        self._setting, self._queue, self._agreeing = Loader(self), Loader(self), Loader(self)
        self._runs, self._rules = _picker("Run"), _picker("Rule")
        self._runs.addItem(run)
        self._tabs = QTabBar(drawBase=False, expanding=False)
        self._tabs.addTab("Label")
        self._tabs.addTab("Agreement")
        self._labelling = Labelling()
        self._empty = EmptyState("hourglass", "Picking replies…")
        self._agreement = AgreementPanel(can_open=context is not None)
        self._pages = QStackedWidget()
        for page in (self._empty, self._labelling, self._agreement):
            self._pages.addWidget(page)
        self._status = ElidedLabel("", "muted")
        about = "The model and the verdict are hidden. Your label counts in the verdict's place."
        top = column(
            Header("Review replies", about, self._runs, self._rules), row(self._tabs, STRETCH)
        )
        importing = Button("Import labels…", self._import, kind="quiet", tooltip=_IMPORTING)
        bottom = row((self._status, 1), importing, Button("Done", self.accept))
        self.setLayout(column(top, (self._pages, 1), bottom, spacing=Space.M, margin=Space.XL))
        self.setWindowTitle("Review replies")
        self.resize(1060, 640)
        self._runs.activated.connect(self._choose_run)
        self._rules.activated.connect(self._restart)
        self._tabs.currentChanged.connect(self._turn_page)
        self._labelling.chosen.connect(self._label)
        self._labelling.stepped.connect(self._step)
        self._agreement.opened.connect(self._replay)
        self._agreement.taught.connect(lambda found: perform(self, partial(self._teach, found)))
        self._choose_run()

    def _choose_run(self) -> None:
        run, runs = self._runs.currentText(), self._workspace.runs
        self._rules.clear()
        self._restart()
        self._setting.load(
            lambda: ([each.name for each in runs.all()], runs.rules(run)), self._offer
        )

    def _offer(self, found: tuple[list[str], RuleSet]) -> None:
        names, rule_set = found
        run = self._runs.currentText()
        self._runs.clear()
        self._runs.addItems(names)
        self._runs.setCurrentText(run)
        rules = [*rule_set.shared, *(rule for own in rule_set.own.values() for rule in own)]
        judged = any(rule.scorer == JUDGE for rule in rules)
        self._rules.addItem("The judge's rules" if judged else "All rules", None)
        for label in list(dict.fromkeys(rule.label for rule in rules))[:_MOST_RULES]:
            self._rules.addItem(" ".join(label[:120].split()), label)

    def _restart(self) -> None:
        self._cases, self._answers, self._at = [], {}, 0
        self._status.setText("")
        self._step(0)
        self._agreeing.load(
            partial(self._workspace.review.agreement, *self._chosen()), self._show_agreement
        )

    def _chosen(self) -> tuple[str, str | None]:
        return self._runs.currentText(), self._rules.currentData()

    def _step(self, by: int) -> None:
        self._at = max(0, min(self._at + by, len(self._cases)))
        if self._at < len(self._cases):
            answer = self._answers.get(self._at)
            self._labelling.show_case(self._cases[self._at], answer, first=not self._at)
        else:
            self._empty.say("Picking replies…")
            # Those passed over, or still being saved, come first again.
            limit = _BATCH + len(self._cases) - len(self._answers) + self._unsaved + 1
            self._queue.load(
                partial(self._workspace.review.queue, *self._chosen(), limit),
                self._extend,
                lambda error: self._empty.say("Nothing to label", explain(error)[0]),
            )
        self._turn_page()

    def _extend(self, cases: list[ReviewCase]) -> None:
        seen = {(case.call_id, case.rule.id) for case in self._cases}
        self._cases += [case for case in cases if (case.call_id, case.rule.id) not in seen]
        if self._at < len(self._cases):
            self._step(0)
        else:
            self._empty.say("Nothing left to label", "Choose another rule, or see the agreement.")

    def _turn_page(self) -> None:
        queue = self._labelling if self._at < len(self._cases) else self._empty
        self._pages.setCurrentWidget(self._agreement if self._tabs.currentIndex() else queue)

    def _label(self, choice: str, note: str) -> None:
        case = self._cases[self._at]
        self._answers[self._at] = (choice, note)
        run, review = self._runs.currentText(), self._workspace.review
        self._unsaved += 1
        saving = self._save(partial(review.label, run, case.call_id, case.rule.id, choice, note))
        # Owned by the window behind, so that closing this one cannot cancel a label.
        spawn(self.parentWidget() or self, saving)
        self._step(1)

    async def _save(self, label: partial[None]) -> None:
        try:
            async with self._saving:
                await asyncio.to_thread(label)
        finally:
            self._unsaved -= 1
        if isValid(self):
            self._agreeing.reload()

    def _show_agreement(self, agreement: Agreement) -> None:
        self._agreement.show_agreement(agreement)
        # The running figure would tell, after each key, what the judge had said.
        ready = f"{agreement.labels:,} labels. The agreement is ready to see."
        self._status.setText(agreement.sentence if agreement.agreed is None else ready)

    async def _import(self) -> None:
        kinds = "Tables (*.csv *.tsv *.xlsx *.json *.jsonl);;All files (*)"
        if path := await choose_file(self, "Import labels", kinds):
            work = partial(self._workspace.review.import_labels, self._runs.currentText(), path)
            await with_progress(self, "Importing labels", lambda _: work())
            self._restart()
            self._tabs.setCurrentIndex(1)

    async def _teach(self, found: Disagreement) -> None:
        which = (self._runs.currentText(), found.call_id, found.rule.id)
        rule = await asyncio.to_thread(self._workspace.judges.add_example, *which)
        examples = counted(len(rule.params["examples"]), "example")
        self._status.setText(f"The rule now has {examples}. Score the run again to use that.")

    def _replay(self, found: Disagreement) -> None:
        if self._context:
            place = (found.setup, found.conversation, found.repeat, found.turn, found.rule.id)
            self._context.go(places.Replay(self._runs.currentText(), *place))
            self.accept()


def _picker(name: str) -> QComboBox:
    picker = named(ElidedComboBox(minimumContentsLength=18), name)
    picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return picker
