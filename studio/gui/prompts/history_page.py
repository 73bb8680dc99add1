"""A prompt's runs from left to right, with a row for each rule."""

from PySide6.QtCore import QDateTime, QLocale, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from studio.analysis.wording import short
from studio.core.language.text import counted
from studio.core.run import State
from studio.gui import places, theme
from studio.gui.context import WindowContext
from studio.gui.prompts.again import show_changes
from studio.gui.prompts.version_dialog import new_version
from studio.gui.runs.rescoring import rescore_prompt
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, named
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.panels import Banner, EmptyState
from studio.gui.widgets.text import Label, tip
from studio.workspace.prompts.timeline import RuleStanding, Timeline, TimelineEntry

_COLUMN_WIDTH, _RULE_LETTERS = 172, 52
_ABOUT = "The latest run is on the right. A figure marked * was scored under an earlier wording."


def day(seconds: float) -> str:
    return QLocale().toString(QDateTime.fromSecsSinceEpoch(int(seconds)).date(), "d MMM")


def look(standing: RuleStanding | None) -> tuple[str, str]:
    """A colour and an icon."""
    if standing is None or not standing.times:
        return "muted", ""
    return ("bad", "x-circle-fill") if standing.broke else ("good", "check-circle-fill")


class HistoryPage(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._timeline: Timeline | None = None
        self._outdated = Banner("", "warning", Button("Score again", self._rescore))
        table = self.table = named(QTableWidget(), "Each rule in each run")
        table.setWordWrap(False)
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectColumns)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.horizontalHeader().setDefaultSectionSize(_COLUMN_WIDTH)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setStyleSheet(
            f"::section {{ font-weight: normal; font-size: {theme.Type.BODY}px; border: none; }}"
        )
        table.activated.connect(self._open)
        table.itemSelectionChanged.connect(self._offer)
        self._adopt = Button("Save this rewording…", self._save_rewording)
        changes = Button("What changed", lambda: show_changes(context, self._entry().run.name))
        self._about = Label("", "caption", wrap=True)
        self._tools = (self._adopt, changes, Button("Open the run", self._open))
        start = Button("New run", self._new_run, kind="primary")
        text = "Each run appears here, with how often every rule broke."
        self._empty = EmptyState("chart-line", "It has not been run yet", text, start)
        parts = self._outdated, (table, 1), row((self._about, 1), *self._tools), (self._empty, 1)
        self.setLayout(column(Space.S, *parts))
        theme.appearance().changed.connect(self._fill)

    def show_timeline(self, timeline: Timeline) -> None:
        before, self._timeline = self._timeline, timeline
        if before == timeline:
            return
        for each in (self.table, self._about, *self._tools):
            each.setVisible(bool(timeline.entries))
        self._empty.setVisible(not timeline.entries)
        stale = counted(len(timeline.outdated), "run was", "runs were")
        why = "Scoring the same replies under today's lets the versions compare fairly."
        self._outdated.say(f"{stale} scored under earlier rules. {why}" * bool(timeline.outdated))
        self._fill()
        grown = before is None or len(before.entries) != len(timeline.entries)
        if grown or (before and before.prompt.id != timeline.prompt.id):
            self.table.setCurrentCell(0, len(timeline.entries) - 1)
        self._offer()

    def _fill(self) -> None:
        if self._timeline is None:
            return
        table, entries = self.table, self._timeline.entries
        rules = [rule for rule in self._timeline.rules if not rule.off]
        table.setRowCount(len(rules))
        table.setColumnCount(len(entries))
        for x, entry in enumerate(entries):
            table.setHorizontalHeaderItem(x, _heading(entry))
        for y, rule in enumerate(rules):
            name = QTableWidgetItem("★ " * rule.must_never_break + short(rule.text, _RULE_LETTERS))
            name.setToolTip(tip(rule.text))
            table.setVerticalHeaderItem(y, name)
            for x, entry in enumerate(entries):
                table.setItem(y, x, _cell(entry.rules.get(rule.id)))
        marked = any(how.earlier_wording for each in entries for how in each.rules.values())
        self._about.setText(_ABOUT if marked else _ABOUT.partition(". ")[0] + ".")

    def _entry(self) -> TimelineEntry:
        assert self._timeline is not None
        return self._timeline.entries[self.table.currentColumn()]

    def _offer(self) -> None:
        entries = self._timeline.entries if self._timeline else ()
        chosen = self.table.currentColumn() < len(entries) and bool(entries)
        self._adopt.setVisible(chosen and self._entry().version is None)

    def _open(self) -> None:
        self._context.go(places.Results(self._entry().run.name))

    def _new_run(self) -> None:
        assert self._timeline is not None
        self._context.go(places.NewRun(self._timeline.prompt.main_dataset))

    async def _save_rewording(self) -> None:
        assert self._timeline is not None
        text = self._entry().setup.system or ""
        await new_version(self._context, self, self._timeline.prompt.name, text)

    async def _rescore(self) -> None:
        assert self._timeline is not None
        await rescore_prompt(self, self._context.workspace, self._timeline.prompt.name)
        self._context.changed.emit()


def _heading(entry: TimelineEntry) -> QTableWidgetItem:
    run = entry.run
    state = "" if run.state is State.FINISHED else f", {run.state}"
    lines = f"{day(run.created)} · {entry.wording}", short(entry.setup.name, 22) + state
    item = QTableWidgetItem("\n".join(lines))
    item.setToolTip(tip(f"{run.name}\n{entry.setup.name}, on {run.dataset}"))
    return item


def _cell(standing: RuleStanding | None) -> QTableWidgetItem:
    color, sign = look(standing)
    text = f"{standing}{' *' * standing.earlier_wording}" if standing else "not a rule then"
    item = QTableWidgetItem(text)
    if sign:
        item.setIcon(theme.icon(sign, color))
    else:
        item.setForeground(QColor(theme.colors().muted))
    return item
