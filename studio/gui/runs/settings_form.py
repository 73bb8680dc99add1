"""The settings of a run that most people never need."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from studio.core.model import History, Model, Sampling, Setup
from studio.core.run import MOST_CONCURRENCY, MOST_TOKENS
from studio.gui.theme import Space
from studio.gui.widgets.text import Label, tip

_FIELD_WIDTH = 220


def whole_number(low: int, high: int, lowest_means: str = "") -> QSpinBox:
    field = QSpinBox()
    field.setRange(low, high)
    field.setSpecialValueText(lowest_means)
    field.setGroupSeparatorShown(True)
    return field


def _fraction(low: float, high: float) -> QDoubleSpinBox:
    field = QDoubleSpinBox()
    field.setRange(low, high)
    field.setSingleStep(0.1)
    return field


def _choice(options: dict[str, object]) -> QComboBox:
    field = QComboBox()
    for text, value in options.items():
        field.addItem(text, value)
    return field


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._limit = whole_number(0, 100_000_000, "All")
        self._max_tokens = whole_number(1, MOST_TOKENS)
        self._temperature = _fraction(0, 2)
        self._top_p = _fraction(0.01, 1)
        self._seed = whole_number(0, 2**31 - 1)
        self._effort = _choice(
            {
                "The model's default": ("",),
                **{name.capitalize(): (name,) for name in ("none", "low", "medium", "high")},
                "Compare none with high": ("none", "high"),
            }
        )
        self._replies = _choice({"The model's own": "live", "The recorded ones": "recorded"})
        self._only_last = QCheckBox()
        self._unticked: bool | None = None
        self._last_turns = whole_number(-1, 10_000, "All")
        self._concurrency = whole_number(0, MOST_CONCURRENCY, "Automatic")
        self._repeatable = QCheckBox()
        self._usual_temperature = 0.0
        form = QFormLayout(self)
        form.setContentsMargins(0, Space.XS, 0, 0)
        form.setHorizontalSpacing(Space.L)
        for name, field, meaning in (
            ("Conversations", self._limit, "Only the first so many of the dataset."),
            ("Longest reply, in tokens", self._max_tokens, "A reply that reaches it is cut off."),
            ("Temperature", self._temperature, "At 0 the model takes its likeliest word."),
            ("Top-p", self._top_p, "Below 1, the least likely words are never taken."),
            ("Seed", self._seed, "Another seed gives other random replies."),
            ("Reasoning", self._effort, "How hard a model that can reason is asked to think."),
            ("Answer only the last turn", self._only_last, "The recorded replies lead up to it."),
            ("Earlier replies shown", self._replies, "Whose replies stand in the history."),
            ("Earlier turns shown", self._last_turns, "The model sees only the last so many."),
            ("Calls at a time", self._concurrency, "A ceiling. Holdfast finds what fits under it."),
            ("Repeatable", self._repeatable, "Local models give the same replies, more slowly."),
        ):
            label = Label(name)
            field.setAccessibleName(name)
            field.setFixedWidth(_FIELD_WIDTH)
            for part in (label, field):
                part.setToolTip(tip(meaning))
            form.addRow(label, field)
            if isinstance(field, QSpinBox | QDoubleSpinBox):
                field.valueChanged.connect(self.changed)
            elif isinstance(field, QComboBox):
                field.currentIndexChanged.connect(self.changed)
        self._repeatable.toggled.connect(self.changed)
        self._only_last.toggled.connect(self._follow_only_last)

    def reset(self, like: Setup, limit: int | None = None, concurrency: int | None = None) -> None:
        sampling, history = like.sampling, like.history
        self._limit.setValue(limit or 0)
        self._max_tokens.setValue(sampling.max_tokens)
        self._temperature.setValue(sampling.temperature)
        self._usual_temperature = 0.0
        self._top_p.setValue(sampling.top_p)
        self._seed.setValue(sampling.seed)
        self._effort.setCurrentIndex(0)
        self._replies.setCurrentIndex(self._replies.findData(history.replies))
        self._only_last.setChecked(bool(history.only_last))
        self._unticked = None if history.only_last is None else False
        self._last_turns.setValue(-1 if history.last_turns is None else history.last_turns)
        self._concurrency.setValue(concurrency or 0)
        self._repeatable.setChecked(like.repeatable)

    def _follow_only_last(self, only_last: bool) -> None:
        if only_last:
            self._replies.setCurrentIndex(self._replies.findData("recorded"))
        self._replies.setEnabled(not only_last)
        self.changed.emit()

    def choose_efforts(self, efforts: tuple[str, ...]) -> None:
        """Also ones that are not on offer, since a run from the command line may have any."""
        offered = [tuple(self._effort.itemData(at)) for at in range(self._effort.count())]
        if efforts not in offered:
            self._effort.addItem(", ".join(each or "default" for each in efforts), efforts)
            offered.append(efforts)
        self._effort.setCurrentIndex(offered.index(efforts))

    def follow_repeats(self, repeats: int) -> None:
        """Move the temperature to what suits the repeats, unless the person has set it."""
        before, self._usual_temperature = (
            self._usual_temperature,
            Sampling.usual_temperature(repeats),
        )
        if self._temperature.value() == before:
            self._temperature.setValue(self._usual_temperature)

    def setup(self, model: Model) -> Setup:
        sampling = Sampling(
            self._max_tokens.value(),
            self._temperature.value(),
            self._top_p.value(),
            self._seed.value(),
        )
        shown = self._last_turns.value()
        history = History(
            self._replies.currentData(),
            None if shown < 0 else shown,
            self._only_last.isChecked() or self._unticked,
        )
        return Setup(model.name, model, sampling, history, repeatable=self._repeatable.isChecked())

    def efforts(self) -> tuple[str, ...]:
        return tuple(self._effort.currentData())

    def limit(self) -> int | None:
        return self._limit.value() or None

    def concurrency(self) -> int | None:
        return self._concurrency.value() or None
