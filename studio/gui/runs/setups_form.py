"""Choosing who answers: models, and other prompts or strategies to compare them under."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from studio.core.language import names
from studio.core.model import Model, Setup
from studio.core.strategy import Strategy
from studio.gui.dialogs import PromptDialog, ask
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton, TextBox
from studio.gui.widgets.layout import STRETCH, clear, column, row
from studio.gui.widgets.panels import Fold
from studio.gui.widgets.text import ElidedLabel, Label, literal, tip

_NAME_WIDTH = 340
_STARTER = "A small free model, downloaded the first time that it is run"


class _Ticks(QWidget):
    """A list to tick from, which keeps its ticks when it is filled again."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._rows = column()
        self._offered: Sequence[tuple[str, str, str]] = ()
        self._boxes: dict[str, QCheckBox] = {}
        self.setLayout(self._rows)

    def offer(self, choices: Sequence[tuple[str, str, str]]) -> None:
        """Each is (key, title, a line about it)."""
        if choices == self._offered:
            return
        ticked, self._offered = self.ticked(), choices
        clear(self._rows)
        self._boxes = {}
        for key, title, about in choices:
            short = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
            box = self._boxes[key] = QCheckBox(literal(short))
            box.setAccessibleName(title)
            box.setToolTip(tip(f"{title}\n{about}"))
            box.setChecked(key in ticked)
            box.clicked.connect(self.changed)
            self._rows.addLayout(row(box, (ElidedLabel(about, "caption"), 1)))

    def ticked(self) -> list[str]:
        return [key for key, box in self._boxes.items() if box.isChecked()]

    def tick(self, keys: Sequence[str]) -> None:
        for key, box in self._boxes.items():
            box.setChecked(key in keys)


class SetupsForm(QWidget):
    changed = Signal()
    model_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.own_prompt = ""
        """The dataset's system prompt, which a reworded one starts from."""
        self.prompts: dict[str, str] = {}
        self._models: dict[str, Model] = {}
        self._offered: Sequence[Strategy] = ()
        self._suggested: Sequence[str] = ()
        self._model_ticks = _Ticks()
        self._strategy_ticks = _Ticks()
        self._prompt_rows = column()
        self._starters: Collection[str] = ()
        self._ticked_by_hand = False
        self._model_ticks.changed.connect(self._note_hand)
        for ticks in (self._model_ticks, self._strategy_ticks):
            ticks.changed.connect(self.changed)
        add_model = Button("Add a model…", self.model_wanted.emit, kind="quiet", icon="plus")
        add_prompt = Button("Try a reworded prompt…", self._edit, kind="quiet", icon="plus")
        self._strategies = Fold("Compare ways of answering", self._strategy_ticks)
        buttons = row(add_model, add_prompt, STRETCH)
        self.setLayout(column(self._model_ticks, self._prompt_rows, buttons, self._strategies))

    def offer(
        self, models: Sequence[Model], strategies: Sequence[Strategy], starters: Collection[str]
    ) -> None:
        self._models, self._starters = {model.name: model for model in models}, starters
        self._model_ticks.offer(
            [(m.name, m.name, _STARTER if m.name in starters else m.whereabouts) for m in models]
        )
        self._offered = strategies
        self._list_strategies()

    def _list_strategies(self) -> None:
        first = ("plain", *self._suggested)
        self._strategy_ticks.offer(
            [
                (s.name, s.title + " (suggested)" * (s.name in self._suggested), s.description)
                for s in sorted(self._offered, key=lambda each: each.name not in first)
            ]
        )

    def reset(self, models: Sequence[str], suggested: Sequence[str] = ()) -> None:
        """The suggested strategies are put first."""
        self._suggested, self._ticked_by_hand = suggested, False
        self._list_strategies()
        self._strategies.set_open(False)
        self._strategy_ticks.tick(["plain"])
        self.prompts = {}
        self._list_prompts()
        self.choose(models)

    def answer_like(self, setups: Sequence[Setup]) -> None:
        """Take on their strategies and reworded prompts."""
        strategies = [each.strategy for each in setups] or ["plain"]
        self._strategy_ticks.tick(strategies)
        self._strategies.set_open(any(each != "plain" for each in strategies))
        for prompt in dict.fromkeys(each.system for each in setups if each.system is not None):
            self.prompts[names.unused("reworded", self.prompts)] = prompt
        self._list_prompts()

    def choose(self, models: Sequence[str]) -> None:
        self._model_ticks.tick(models)

    def add(self, model: str) -> None:
        """It takes the place of a starter that was ticked only for want of another model."""
        ticked = self._model_ticks.ticked()
        kept = [each for each in ticked if self._ticked_by_hand or each not in self._starters]
        self.choose([*kept, model])

    def _note_hand(self) -> None:
        self._ticked_by_hand = True

    def models(self) -> list[Model]:
        return [self._models[name] for name in self._model_ticks.ticked()]

    def strategies(self) -> list[str]:
        return self._strategy_ticks.ticked() or ["plain"]

    async def _edit(self, name: str = "") -> None:
        title = QLineEdit(name or names.unused("reworded", self.prompts))
        title.setAccessibleName("The prompt's name")
        text = TextBox()
        text.setAccessibleName("System prompt")
        text.setPlainText(self.prompts.get(name, self.own_prompt))
        text.setMinimumHeight(300)
        note = "Each model answers under this prompt too. Both are scored by the dataset's rules."
        content = (Label(note, "muted", wrap=True), text, row(Label("Name"), title))
        dialog = PromptDialog(self, "A reworded prompt", *content, accept="Use it", width=640)
        before = text.toPlainText()
        dialog.guard(lambda: text.toPlainText() != before)
        if await ask(dialog):
            self.prompts.pop(name, None)
            self.prompts[names.unused(title.text().strip() or "reworded", self.prompts)] = (
                text.toPlainText()
            )
            self._list_prompts()

    def _remove(self, name: str) -> None:
        del self.prompts[name]
        self._list_prompts()

    def _list_prompts(self) -> None:
        clear(self._prompt_rows)
        for name, text in self.prompts.items():
            self._prompt_rows.addLayout(
                row(
                    ElidedLabel(f"Also under “{name}”", "strong"),
                    (ElidedLabel(text, "caption"), 1),
                    IconButton("pencil-simple", f"Edit {name}", partial(self._edit, name)),
                    IconButton("x", f"Remove {name}", partial(self._remove, name)),
                    spacing=Space.S,
                )
            )
        self.changed.emit()
