"""Where the model's attention went while it wrote one reply."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from studio.core.model import Model
from studio.core.results.attention import CAUTION, SINK, TEMPLATE, Attention
from studio.core.results.playback import Playback
from studio.core.rule import Rule
from studio.gui.context import WindowContext
from studio.gui.diagnosis.asker import Asker, stand_ins
from studio.gui.diagnosis.heads import HeadMap
from studio.gui.diagnosis.shading import Shading
from studio.gui.dialogs import Dialog, ask, with_progress
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, named
from studio.gui.widgets.layout import STRETCH, boxed, column, row
from studio.gui.widgets.panels import EmptyState
from studio.gui.widgets.text import Chip, Label, tip
from studio.workspace import Workspace

_SINK = "Models park spare attention on the first token, whatever it is, so it is shown apart."


async def open_attention(
    context: WindowContext, parent: QWidget, played: Playback, turn: int, rule: Rule
) -> None:
    models = await stand_ins(context.workspace)
    await ask(AttentionDialog(context.workspace, parent, played, turn, rule, models))


class AttentionDialog(Dialog):
    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        played: Playback,
        turn: int,
        rule: Rule,
        models: Sequence[Model],
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Attention")
        self.resize(1040, 660)
        self.seen: Attention | None = None
        which = (played.run.name, played.thread, turn, rule.id)
        self._attention = partial(workspace.diagnosis.attention, *which)
        self._asker = Asker("Measure attention", self._measure, attention=True)
        self._asker.offer(played.run, played.setup, models)
        self._rule, self._sink, self._template = Chip("", "accent"), Chip(), Chip()
        self._sink.setToolTip(tip(_SINK))
        self._by_token = QCheckBox("Shade each token")
        self._by_token.toggled.connect(self._shade)
        self._part = named(QComboBox(), "Attention on")
        self._part.currentIndexChanged.connect(self._map)
        reading = Label("", "caption")
        self._caution = Label(CAUTION, "caption", wrap=True)
        self.shading, self.heads = Shading(), HeadMap()
        self.heads.read.connect(reading.setText)

        chips = row(self._rule, self._sink, self._template, STRETCH, self._by_token)
        choice = row(Label("By layer and head, on", "muted"), (self._part, 1))
        left, right = column(chips, self.shading), column(choice, (self.heads, 1), reading)
        self._found = boxed(row((left, 2), (right, 1), spacing=Space.L))
        self._found.hide()
        self._empty = EmptyState(
            "eye",
            "Where did it look?",
            "The model is taken through this reply again, on this computer, and its attention on "
            "each earlier message is measured.",
        )
        self.setLayout(
            column(
                Label(f"Attention in turn {turn}", "heading"),
                *(self._asker, (self._empty, 1), (self._found, 1)),
                row((self._caution, 1), Button("Close", self.accept), spacing=Space.L),
                spacing=Space.M,
                margin=Space.XL,
            )
        )

    async def _measure(self) -> None:
        measure = partial(self._attention, model=self._asker.model)
        seen = await with_progress(self, "Measuring attention", lambda p: measure(progress=p))
        self.seen = seen
        self._rule.setText(f"The rule (underlined) {seen.share_of(seen.rule):.1%}")
        self._rule.setVisible(bool(seen.rule))
        for chip, part in ((self._sink, SINK), (self._template, TEMPLATE)):
            chip.setText(f"{seen.name(part)} {seen.share(part):.1%}")
        self._caution.setText(" ".join((CAUTION, *seen.notes)))
        self._part.clear()
        self._part.addItems([seen.name(part) for part in seen.parts])
        self._part.setCurrentIndex(seen.rule[0][0] if seen.rule else 0)
        self._shade()
        self._empty.hide()
        self._found.show()

    def _shade(self) -> None:
        if self.seen:
            self.shading.show_attention(self.seen, by_token=self._by_token.isChecked())

    def _map(self, index: int) -> None:
        if self.seen and index >= 0:
            self.heads.show_shares(self.seen.heads[:, :, self.seen.parts[index]])
