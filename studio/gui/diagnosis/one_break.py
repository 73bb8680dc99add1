"""Why one rule broke in one reply."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from studio.core.model import Model
from studio.core.results.playback import Playback
from studio.core.rule import Rule
from studio.diagnosis.charts import conclusion, outcome, telling
from studio.diagnosis.report import Cause, Diagnosis, Probing, Report
from studio.gui.context import WindowContext
from studio.gui.diagnosis.asker import stand_ins
from studio.gui.diagnosis.inquiry import Examine, Inquiry
from studio.gui.dialogs import ask
from studio.gui.theme import Space, Tone
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, clear, column, row, scrolling
from studio.gui.widgets.panels import Card, Fold
from studio.gui.widgets.text import Chip, ElidedLabel, Label, tip
from studio.workspace import Workspace

_RECALL = (
    "The model is asked, in a side question, what its instructions were. That shows whether it "
    "forgot the rule, or knew it and broke it anyway."
)
_ABLATIONS = "The same turn is asked again with one thing changed, to see what brings it about."


async def open_break(
    context: WindowContext, parent: QWidget, played: Playback, turn: int, rule: Rule
) -> None:
    models = await stand_ins(context.workspace)
    await ask(BreakDialog(context.workspace, parent, played, turn, rule, models))


class BreakDialog(Inquiry):
    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        played: Playback,
        turn: int,
        rule: Rule,
        models: Sequence[Model],
    ) -> None:
        super().__init__(parent, "Why did it break?")
        self.resize(820, 640)
        which = (played.run.name, played.thread, turn, rule.id)
        self._examine = partial(workspace.diagnosis.of_break, *which)
        self._body = column(spacing=Space.M)
        self.asker.offer(played.run, played.setup, models)
        settings = row(
            *(Label("Earlier turns kept", "muted"), self.last_turns, Space.S),
            *(Label("Tries", "muted"), self.tries, STRETCH, Button("Close", self.accept)),
        )
        head = column(
            Label("Why did it break?", "heading"),
            ElidedLabel(f"Turn {turn} · {rule.text}", "muted"),
            spacing=Space.XS,
        )
        parts = (head, self.asker, self.notes, (scrolling(self._body), 1), settings)
        self.setLayout(column(*parts, spacing=Space.M, margin=Space.XL))
        self.reload()

    def examination(self) -> Examine:
        last_turns, tries = self.last_turns.value(), self.tries.value()
        probing = Probing(self.asker.model, last_turns=last_turns, leave_one_out=True, tries=tries)
        return partial(self._examine, probing)

    def show_report(self, report: Report) -> None:
        [found] = report.diagnoses
        clear(self._body)
        self._body.addWidget(_recall_card(found))
        if found.trials:
            self._body.addWidget(_trials_card(found))
        self._body.addStretch()


def _recall_card(found: Diagnosis) -> Card:
    tone: Tone = "neutral" if found.cause in (None, Cause.UNCLEAR) else "accent"
    verdict = Chip(found.cause.capitalize() if found.cause else "Not asked", tone)
    said = Label(found.recollection[:4000], "muted", wrap=True, selectable=True)
    return Card(
        row(Label("Did it know the rule?", "strong"), verdict, STRETCH),
        Label(found.reason or _RECALL, wrap=True),
        *([Fold("What it said", said)] if found.recollection else []),
    )


def _trials_card(found: Diagnosis) -> Card:
    grid = QGridLayout()
    grid.setHorizontalSpacing(Space.M)
    grid.setColumnStretch(2, 1)
    tones: dict[float | None, Tone] = {None: "neutral", 0.0: "bad", 1.0: "good"}
    trials = telling(found)
    for at, trial in enumerate(trials):
        name = Label(
            trial.name + " *" * trial.hides_rule, "strong" if trial in found.mending else "body"
        )
        verdict = Chip(outcome(trial), tones.get(trial.kept, "warning"))
        text, score = trial.replies[0] if trial.replies else ("", None)
        verdict.setToolTip(tip(score.reason if score else ""))
        for place, widget in enumerate((name, verdict, ElidedLabel(text, "muted"))):
            grid.addWidget(widget, at, place)
    hidden = Label("* This takes the rule's own wording away too.", "caption")
    return Card(
        Label("What brings it about?", "strong"),
        Label(conclusion(found) or _ABLATIONS, wrap=True),
        grid,
        *([hidden] if any(each.hides_rule for each in trials) else []),
    )
