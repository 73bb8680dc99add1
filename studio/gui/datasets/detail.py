"""The right of the screen: one conversation with each turn's rules, its rules, and the summary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFormLayout, QTabWidget

from studio.core.conversation import Conversation
from studio.core.language.text import counted
from studio.core.rule import Rule
from studio.datasets.summary import DatasetSummary
from studio.gui.datasets.choice import short
from studio.gui.rules.inspection import check_in_words
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.bubble import Bubble, BubbleNote, bubbles_of
from studio.gui.widgets.layout import STRETCH, Item, boxed, clear, column, row, scrolling
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import ElidedLabel, Label
from studio.gui.widgets.transcript import TranscriptView

if TYPE_CHECKING:
    from studio.workspace import Workspace

Lines = Sequence[tuple[Rule, Sequence[bool | None]]]
_RULES_SHOWN = 60


class ConversationDetail(QTabWidget):
    def __init__(
        self, workspace: "Workspace", tools: Sequence[Item], rule_tools: Sequence[Item]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self.transcript = TranscriptView()
        self._title, self._tags = ElidedLabel("", "strong"), ElidedLabel("", "caption")
        self._rules, self._summary = column(), column()
        self._described: list[tuple[str, str]] = []
        self._loader = Loader(self)
        top = row((column(self._title, self._tags, spacing=0), 1), *tools, spacing=0)
        self.addTab(boxed(column(Space.S, top, (self.transcript, 1))), "Conversation")
        self.addTab(
            scrolling(column(Space.S, row(*rule_tools, STRETCH), self._rules, STRETCH)), "Rules"
        )
        self.addTab(scrolling(column(Space.S, self._summary, STRETCH)), "Summary")
        self.currentChanged.connect(self._list_rules)

    def show_conversation(self, name: str, conversation: Conversation | None) -> None:
        if conversation is None:
            self._loader.cancel()
            self._show(None, [], [])
            return
        workspace = self._workspace

        def work() -> tuple[Lines, list[tuple[str, str]]]:
            lines = workspace.datasets.browsing.rules_by_turn(name, conversation)
            rules = [rule for rule, _ in lines]
            return lines, [(rule.text, check_in_words(workspace, rule, rules)) for rule in rules]

        self._loader.load(work, lambda found: self._show(conversation, *found))

    def show_summary(self, summary: DatasetSummary | None) -> None:
        clear(self._summary)
        if summary is None:
            self._summary.addWidget(Label("Counting…", "muted"))
            return
        about = summary.dataset.about
        if about.description:
            self._summary.addWidget(Label(about.description, wrap=True))
        source = [(k, v) for k, v in (("Origin", about.origin), ("Credit", about.credit)) if v]
        tags = [
            (short(tag, 24), _commonest(counts)) for tag, counts in list(summary.tags.items())[:30]
        ]
        for title, lines in (("Size", summary.lines()), ("Tags", tags), ("Source", source)):
            if lines:
                form = QFormLayout()
                form.setHorizontalSpacing(Space.L)
                form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
                for name, value in lines:
                    form.addRow(Label(name, "muted"), Label(value, wrap=True, selectable=True))
                self._summary.addWidget(Card(Label(title, "strong"), form))

    def _show(
        self, shown: Conversation | None, lines: Lines, described: list[tuple[str, str]]
    ) -> None:
        self._title.setText(shown.id if shown else "")
        tags = [f"{key}: {value}" for key, value in shown.tags.items()] if shown else []
        group = [f"group: {shown.group}"] if shown and shown.group != shown.id else []
        self._tags.setText(" · ".join(group + tags))
        self._tags.setVisible(bool(group + tags))
        self.transcript.set_bubbles(_ruled(shown, lines) if shown else ())
        self._described = described
        self.setTabText(1, f"Rules ({len(described)})" if described else "Rules")
        self._list_rules()

    def _list_rules(self) -> None:
        if self.currentIndex() != 1:
            return
        clear(self._rules)
        for text, check in self._described[:_RULES_SHOWN]:
            words = (
                Label(short(text, 400), wrap=True),
                Label(short(check, 400), "caption", wrap=True),
            )
            self._rules.addWidget(Card(*words, spacing=2, margin=Space.M))
        if more := self._described[_RULES_SHOWN:]:
            self._rules.addWidget(Label(f"And {counted(len(more), 'other')}.", "muted"))
        if not self._described:
            self._rules.addWidget(
                Label("No rules yet, so a run has nothing to score.", "muted", wrap=True)
            )


def _commonest(counts: Mapping[str, int]) -> str:
    shown = [f"{short(value, 30)} ({count:,})" for value, count in list(counts.items())[:8]]
    return ", ".join(shown) + (", …" if len(counts) > len(shown) else "")


def _ruled(conversation: Conversation, lines: Lines) -> list[Bubble]:
    """The bubbles, with the rules in force under each turn's last message and under each aside."""
    bubbles = bubbles_of(conversation)
    last = {bubble.turn: at for at, bubble in enumerate(bubbles) if bubble.turn}
    for number, turn in enumerate(conversation.turns, 1):
        asides = ["", *(aside.name for aside in turn.asides)]
        for back, aside in enumerate(reversed(asides)):
            applying = [
                rule.text + (" (if its condition holds)" if line[number - 1] is None else "")
                for rule, line in lines
                if rule.scope.aside == aside and line[number - 1] is not False
            ]
            if applying and number in last:
                folded = "\n".join(f"• {each}" for each in applying)
                note = BubbleNote(f"{counted(len(applying), 'rule')} in force", "accent", folded)
                at = last[number] - back
                bubbles[at] = replace(bubbles[at], notes=(*bubbles[at].notes, note))
    return bubbles
