"""The steps that make a run's plan: the dataset, who answers, and the judge and repeats."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from studio.core.conversation import Tool
from studio.core.dataset import Dataset
from studio.core.language.text import counted
from studio.core.model import RECORDED, History, Model, Setup
from studio.core.run import MOST_REPEATS, PILOT, Plan, Run
from studio.core.variants import variants
from studio.gui.runs.choices import Choices
from studio.gui.runs.settings_form import SettingsForm, whole_number
from studio.gui.runs.setups_form import SetupsForm
from studio.gui.runs.tools_form import ToolsForm
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import ElidedComboBox, IconButton, named
from studio.gui.widgets.layout import STRETCH, Item, boxed, column, row
from studio.gui.widgets.panels import Card, Fold
from studio.gui.widgets.text import Chip, Label, tip

if TYPE_CHECKING:
    from studio.workspace import Workspace

_NO_JUDGE = "No judge"
_ANY_CUSTOMER = "The judge, or else the first model that answers"
_JUDGING = (
    "A judge is a model that reads each reply and scores the rules that no exact check can, such "
    "as “stay polite”. Choose a capable one."
)
_REPEATING = "How often each conversation is run, to see how much the replies vary."


class PlanForm(QWidget):
    changed = Signal()
    begun = Signal()
    """The form was filled afresh."""
    model_wanted = Signal(bool)
    """True if it is wanted as the judge."""

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__()
        self._workspace = workspace
        self.choices = Choices()
        self._prompting = Loader(self)
        self._dataset, self._judge = _list("Dataset"), _list("Judge")
        self._about = Label("", "muted", wrap=True)
        self._customer, self._finding_customers = _list("Customers played by"), Loader(self)
        self._playing = boxed(row(Label("Customers played by"), (self._customer, 1)))
        self._playing.hide()
        self._setups, self._settings = SetupsForm(), SettingsForm()
        self._tools, self._finding_tools = ToolsForm(), Loader(self)
        self._repeats = named(whole_number(1, MOST_REPEATS), "Repeats")
        self._repeats.setToolTip(tip(_REPEATING))
        add = IconButton("plus", "Add a model as the judge", lambda: self.model_wanted.emit(True))
        judging = row(
            Label("Judge"), (self._judge, 1), add, Space.M, Label("Repeats"), self._repeats
        )
        more = Label(_JUDGING, "muted", wrap=True), Fold("Advanced", self._settings)
        steps = (
            _step(1, "Dataset", self._dataset, self._about, self._playing),
            _step(2, "Who answers", self._setups, self._tools),
            _step(3, "Judge and repeats", judging, *more),
        )
        self.setLayout(column(*steps, STRETCH, spacing=Space.M))

        self._dataset.activated.connect(lambda: self.begin())
        self._repeats.valueChanged.connect(self._settings.follow_repeats)
        self._setups.model_wanted.connect(lambda: self.model_wanted.emit(False))
        for change in (
            *(self._setups.changed, self._settings.changed, self._tools.changed),
            *(
                self._customer.activated,
                self._judge.currentIndexChanged,
                self._repeats.valueChanged,
            ),
        ):
            change.connect(self.changed)

    @property
    def dataset_name(self) -> str:
        return self._dataset.currentText()

    @property
    def repeated(self) -> Run | None:
        """The run whose settings were taken over, for as long as its dataset is the chosen one."""
        return self.choices.repeated if self.choices.repeated_on == self.dataset_name else None

    @property
    def worth_a_pilot(self) -> bool:
        dataset = self._chosen()
        size = min(dataset.conversation_count, self._settings.limit() or 1 << 40) if dataset else 0
        paid_or_slow = any(model.live for model in self._setups.models())
        calls_a_model = paid_or_slow or self._judge.currentIndex() > 0
        return size > PILOT and calls_a_model and self.choices.extended is None

    def offer(self, choices: Choices, dataset: str) -> None:
        """Keeps what is chosen, where it is still on offer."""
        self.choices, run = choices, choices.extended
        self._dataset.clear()
        self._dataset.addItems([run.dataset] if run else [each.name for each in choices.datasets])
        self._dataset.setCurrentText(dataset)
        judge = self._judge.currentText()
        with QSignalBlocker(self._judge):
            self._judge.clear()
            self._judge.addItems([_NO_JUDGE, *(each.name for each in choices.judges)])
            self._judge.setCurrentText(judge)
        customer = self._customer.currentText()
        self._customer.clear()
        usual = f"{choices.helper.name}, your helper model" if choices.helper else _ANY_CUSTOMER
        self._customer.addItems([usual, *(each.name for each in choices.judges)])
        self._customer.setCurrentText(customer)
        self._offer_models()

    def add(self, model: str, *, judge: bool) -> None:
        if judge:
            self._judge.setCurrentText(model)
        elif model:
            self._setups.add(model)
        self.changed.emit()

    def begin(self, model: str = "") -> None:
        """Fill the form afresh for the chosen dataset, or for the run that is being added to."""
        dataset, run, offered = self._chosen(), self.choices.extended, self._offer_models()
        self._dataset.setEnabled(run is None)
        self._repeats.setMinimum(run.plan.repeats if run else 1)
        if run:
            plan = run.plan
            self._about.setText("Already in the run: " + ", ".join(s.name for s in plan.setups))
            self._take_settings(plan, plan.concurrency)
            self._judge.setCurrentText(plan.judge.name if plan.judge else _NO_JUDGE)
            self._setups.reset([])
        elif dataset:
            self._follow_advice(dataset, model, offered)
            if self.choices.helper and not self._judge.currentIndex():
                self._judge.setCurrentText(self.choices.helper.name)
            if repeated := self.repeated:
                self._take_settings(repeated.plan)
                self._setups.choose([each.name for each in offered if each.local][:1])
                self._setups.answer_like(_live(repeated.plan))
        if dataset:
            simulated = partial(self._workspace.datasets.scenarios.is_simulated, dataset.name)
            self._customer.setCurrentIndex(0)
            self._finding_customers.load(
                simulated, lambda it: self._playing.setVisible(it and not run)
            )
            self._prompting.load(partial(self._own_prompt, dataset.name), self._set_own_prompt)
        like = run or self.repeated
        first = [*(_live(like.plan) if like else ()), Setup("", RECORDED)][0]
        self._tools.choose(first.tools, own=first.own_tools)
        if dataset:
            self._finding_tools.load(partial(self._tools_of, dataset.name), self._offer_tools)
        self.begun.emit()
        self.changed.emit()

    def plan(self, spend_cap: float | None) -> Plan:
        run, settings, form = self.choices.extended, self._settings, self._setups
        setups = [
            variant
            for model in form.models()
            for variant in variants(
                self._tools.applied_to(settings.setup(model)),
                form.prompts,
                form.strategies(),
                settings.efforts(),
            )
        ]
        if run:
            # Ticking a model again, to add a prompt or strategy, must not repeat its setup.
            setups = [*run.plan.setups, *(s for s in setups if not _among(s, run.plan.setups))]
        judge = [None, *self.choices.judges][self._judge.currentIndex()]
        helper = [None, *self.choices.judges][self._customer.currentIndex()]
        repeats = self._repeats.value()
        return Plan(
            tuple(setups),
            repeats,
            settings.limit(),
            judge,
            settings.concurrency(),
            spend_cap,
            helper,
        )

    def _chosen(self) -> Dataset | None:
        return next((d for d in self.choices.datasets if d.name == self.dataset_name), None)

    def _offer_models(self) -> list[Model]:
        models = self.choices.able_to_answer(self._chosen())
        self._setups.offer(models, self._workspace.runs.strategies(), self.choices.starters)
        return models

    def _follow_advice(self, dataset: Dataset, model: str, offered: list[Model]) -> None:
        advice = dataset.about.advice
        self._about.setText(f"{_summary(dataset)} {advice.note}".strip())
        self._repeats.setValue(advice.repeats or 1)
        self._settings.reset(
            Setup("", RECORDED, advice.sampling(), History(only_last=advice.only_last_turn or None))
        )
        if advice.temperature is None:
            self._settings.follow_repeats(self._repeats.value())
        # A paid model is never ticked unasked, nor a starter in place of the person's own.
        own = [each for each in offered if each.name not in self.choices.starters]
        free = [each.name for each in own or offered if not each.base_urls]
        self._setups.reset([model] if model else free[:1], suggested=advice.strategies)

    def _take_settings(self, plan: Plan, concurrency: int | None = None) -> None:
        self._repeats.setValue(plan.repeats)
        self._settings.reset([*_live(plan), Setup("", RECORDED)][0], plan.limit, concurrency)
        efforts = dict.fromkeys(each.sampling.reasoning_effort for each in _live(plan))
        self._settings.choose_efforts(tuple(efforts) or ("",))

    def _tools_of(self, dataset: str) -> tuple[tuple[Tool, ...], bool]:
        return self._workspace.tools.logged(dataset), self._workspace.tools.needed(dataset)

    def _offer_tools(self, found: tuple[tuple[Tool, ...], bool]) -> None:
        logged, needed = found
        self._tools.offer(logged)
        if logged and needed and not (self.choices.extended or self.repeated):
            self._tools.choose(logged, own=True)

    def _own_prompt(self, dataset: str) -> str:
        first = self._workspace.datasets.conversations(dataset, 1)
        return next((each.system or "" for each in first), "")

    def _set_own_prompt(self, prompt: str) -> None:
        self._setups.own_prompt = prompt


def _step(number: int, title: str, *content: Item) -> Card:
    return Card(row(Chip(str(number), "accent"), Label(title, "heading"), STRETCH), *content)


def _list(name: str) -> QComboBox:
    field = named(ElidedComboBox(), name)
    field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    field.setMinimumContentsLength(16)
    return field


def _live(plan: Plan) -> list[Setup]:
    return [each for each in plan.setups if each.model.live]


def _summary(dataset: Dataset) -> str:
    return (
        f"{counted(dataset.conversation_count, 'conversation')}, "
        f"{counted(dataset.turn_count, 'turn')}, {counted(dataset.rule_count, 'rule')}."
    )


def _among(setup: Setup, present: tuple[Setup, ...]) -> bool:
    """Whether it is one of them but for the price, which a run fills in."""
    return any(
        setup == replace(p, model=replace(p.model, price=setup.model.price)) for p in present
    )
