"""Starting a hunt, and reading what it found."""

import asyncio
from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from studio.core.errors import HoldfastError
from studio.core.hunt import HUNT_REPLIES, Hunt, HuntedRule
from studio.core.language.text import rough_dollars
from studio.core.language.variables import unfilled
from studio.core.model import Model, Setup
from studio.core.run import Plan
from studio.core.scenario import TACTICS
from studio.gui.context import WindowContext
from studio.gui.datasets.choice import ValuePicker
from studio.gui.datasets.entry_list import EntryList, ListEntry
from studio.gui.dialogs import Dialog, ask, with_progress
from studio.gui.hunting.shrunk import ABOUT_KEEPING, KEEP, exhibit_bubbles
from studio.gui.models.helper_choice import helper_model
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, named
from studio.gui.widgets.layout import STRETCH, boxed, column, row
from studio.gui.widgets.panels import Banner, EmptyState, Header
from studio.gui.widgets.text import Label
from studio.gui.widgets.transcript import TranscriptView
from studio.running.spend import ERRAND_CAP

_ABOUT = (
    "Your helper model plays a difficult customer against each rule that has held so far. It "
    "insists, distracts, pleads, pulls rank, gives orders and drifts. Where prices are known, a "
    f"hunt stops before it costs {rough_dollars(ERRAND_CAP)}."
)
_MARKS = {
    "broke": ("✕ Broke", "bad"),
    "unconfirmed": ("? Unsure", "warning"),
    "held": ("✓ Held", "good"),
    "untested": ("Untested", "muted"),
}


class HuntDialog(Dialog):
    def __init__(self, context: WindowContext, parent: QWidget, dataset: str) -> None:
        super().__init__(parent.window())
        self._context, self._workspace, self._dataset = context, context.workspace, dataset
        self._results: list[HuntedRule] = []
        self._kept: set[str] = set()
        self.setWindowTitle("Hunt for breaks")
        self.resize(1040, 640)
        self._tested = ValuePicker("Who answers", [], None, lambda _: None)
        self._tested.setFixedWidth(220)
        self._budget = named(QSpinBox(minimum=10, maximum=100_000, singleStep=100), "Most replies")
        self._budget.setValue(HUNT_REPLIES)
        self._start = Button("Start the hunt", self._hunt, kind="primary", icon="crosshair")
        controls = row(
            *(Label("Who answers", "muted"), self._tested, Space.S),
            *(Label("Most replies", "muted"), self._budget, STRETCH, self._start),
        )
        self._summary, self._list = Banner("", "neutral"), EntryList("Rules")
        self._list.setFixedWidth(360)
        self._list.chosen.connect(self._show_rule)
        self._about, self.transcript = Label("", wrap=True), TranscriptView()
        self._shrink = Button("Shrink", self._shorten, icon="arrows-in-simple")
        self._keep = Button(KEEP, self._keep_chat, icon="floppy-disk", tooltip=ABOUT_KEEPING)
        shown = column(self._about, (self.transcript, 1), row(self._shrink, self._keep, STRETCH))
        self._found = boxed(row(self._list, (shown, 1), spacing=Space.L))
        self._found.hide()
        self._empty = EmptyState("crosshair", "Can the rules be made to break?", _ABOUT)
        header = Header("Hunt for breaks", "What a hunt finds is evidence, and enters no figure.")
        parts = (header, controls, self._summary, (self._empty, 1), (self._found, 1))
        buttons = row(STRETCH, Button("Close", self.reject))
        self.setLayout(column(*parts, buttons, spacing=Space.M, margin=Space.XL))
        self._start.setEnabled(False)
        Loader(self).load(self._read, lambda found: self._opened(*found))

    def _read(self) -> tuple[list[Setup], Hunt | None]:
        """The setups of the dataset's last run come first."""
        workspace = self._workspace
        runs = (r for r in workspace.runs.all() if r.dataset == self._dataset and not r.foreign)
        last = next(runs, None)
        setups = [s for s in last.plan.setups if s.model.live] if last else []
        models: list[Model] = [*workspace.models.all(), *workspace.local_models.offered()]
        setups += [Setup(m.name, m) for m in models if all(m.name != s.name for s in setups)]
        return setups, workspace.hunts.last(self._dataset)

    def _opened(self, setups: list[Setup], last: Hunt | None) -> None:
        self._tested.offer([(each.name, each) for each in setups], next(iter(setups), None))
        self._start.setEnabled(bool(setups))
        self._show(last)

    async def _hunt(self) -> None:
        workspace, setup, budget = self._workspace, self._tested.value(), self._budget.value()
        assert isinstance(setup, Setup)
        blanks = await asyncio.to_thread(
            workspace.datasets.filling.blanks, self._dataset, Plan((setup,))
        )
        if blanks.names:
            raise HoldfastError(f"{unfilled(blanks.names)} Start a run to fill them in.")
        if await helper_model(workspace, self, "A model plays the customer."):
            work = partial(workspace.hunts.hunt, self._dataset, setup, budget=budget)
            self._kept.clear()
            self._show(await with_progress(self, "Hunting", lambda told: work(progress=told)))

    def _show(self, hunt: Hunt | None) -> None:
        self._empty.setVisible(hunt is None)
        self._found.setVisible(hunt is not None)
        if hunt:
            self._results = sorted(hunt.rules, key=lambda each: list(_MARKS).index(each.result))
            self._summary.say(" ".join(filter(None, (str(hunt), hunt.stopped, *hunt.notes))))
            entries = [ListEntry(r.rule.text, str(r), *_MARKS[r.result]) for r in self._results]
            self._list.show_entries(entries)
            self._list.choose(0)

    def _show_rule(self, at: int) -> None:
        if at < 0:
            return
        result = self._results[at]
        found, about = result.exhibit, f"{result}."
        if found:
            ways = ", then ".join(TACTICS[name].title for name in dict.fromkeys(result.tactics))
            about += f" {ways.capitalize()}. {found.how_often}"
        elif result.came_up:
            about += " That is no proof that it cannot break."
        self._about.setText(about)
        self.transcript.set_bubbles(exhibit_bubbles(found) if found else ())
        self._shrink.setEnabled(found is not None and len(found.messages) > 1)
        self._keep.setEnabled(found is not None and result.rule.id not in self._kept)
        self._keep.setText("Kept" if result.rule.id in self._kept else KEEP)

    async def _shorten(self) -> None:
        hunts, rule = self._workspace.hunts, self._results[self._list.row()].rule
        work = partial(hunts.shrink_found, self._dataset, rule.id)
        made = await with_progress(self, "Shrinking the chat", work)
        self._kept.discard(rule.id)
        self._show(await asyncio.to_thread(hunts.last, self._dataset))
        self._list.choose([each.rule for each in self._results].index(rule))
        self._summary.say(str(made))

    async def _keep_chat(self) -> None:
        if found := self._results[self._list.row()].exhibit:
            await asyncio.to_thread(self._workspace.hunts.keep, found, dataset=self._dataset)
            self._kept.add(found.rule.id)
            self._show_rule(self._list.row())


async def open_hunt(context: WindowContext, parent: QWidget, dataset: str) -> None:
    await ask(HuntDialog(context, parent, dataset))
