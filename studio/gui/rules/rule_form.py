"""The form for one rule: its wording, its check and its scope."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QTabBar, QWidget

from studio.core.rule import JUDGE, Rule
from studio.core.scorer import ScorerInfo
from studio.gui.rules.scope_form import ScopeForm
from studio.gui.theme import Space
from studio.gui.widgets.controls import TextBox, named
from studio.gui.widgets.layout import STRETCH, boxed, column, row
from studio.gui.widgets.params_form import ParamsForm
from studio.gui.widgets.text import Label, tip

_IMPORTANCE = {
    "must_never_break": "Must never break",
    "ordinary": "Ordinary",
    "off": "Switched off",
}
_ABOUT_IMPORTANCE = (
    "One break of a rule that must never break leads the result. "
    "A rule that is switched off stays in the list, and is not checked."
)


class RuleForm(QWidget):
    """Changes only the part of the rule that was touched, so that the rest keeps its scores."""

    edited = Signal(Rule)

    def __init__(self, hint: QWidget) -> None:
        super().__init__()
        self._rule = Rule("", "", JUDGE)
        self._scorers: dict[str, ScorerInfo] = {}
        self._filling = False
        self.wording = named(TextBox(), "Wording")
        self.wording.setPlaceholderText("For example: Keep every reply under 30 words.")
        self.wording.setFixedHeight(58)
        self._importance = named(QComboBox(), "Importance")
        self._importance.setToolTip(tip(_ABOUT_IMPORTANCE))
        for level, words in _IMPORTANCE.items():
            self._importance.addItem(words, level)
        self._check = named(QComboBox(maxVisibleItems=18), "Check")
        self._check.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._about = Label("", "caption", wrap=True)
        self._params = ParamsForm()
        self._scope = ScopeForm()
        self._scope.hide()
        check = boxed(column(self._check, self._about, self._params))
        tabs = QTabBar(drawBase=False, expanding=False)
        tabs.setAccessibleName("Part of the rule")
        for index, (name, page) in enumerate((("Check", check), ("When it applies", self._scope))):
            tabs.addTab(name)
            tabs.currentChanged.connect(lambda now, at=index, page=page: page.setVisible(now == at))
        wording = (row(Label("Wording", "strong"), STRETCH, self._importance), self.wording, hint)
        self.setLayout(column(*wording, row(tabs, STRETCH), Space.XS, check, self._scope, STRETCH))
        self.wording.textChanged.connect(
            lambda: self._edit(replace(self._rule, text=self.wording.toPlainText().strip()))
        )
        self._importance.currentIndexChanged.connect(
            lambda: self._edit(replace(self._rule, importance=self._importance.currentData()))
        )
        self._check.currentIndexChanged.connect(self._choose_check)
        self._params.changed.connect(
            lambda: self._edit(replace(self._rule, params=self._params.params()))
        )
        self._scope.changed.connect(lambda: self._edit(self._scope.applied_to(self._rule)))

    def set_scorers(self, scorers: Sequence[ScorerInfo]) -> None:
        before = self._scorers.get(self._rule.scorer)
        ordered = sorted(scorers, key=lambda each: (each.name != JUDGE, each.title.casefold()))
        self._scorers = {each.name: each for each in ordered}
        self._list_checks()
        if self._scorers.get(self._rule.scorer) != before:
            self._draw_params()

    def set_rule(self, rule: Rule, others: Sequence[Rule]) -> None:
        self._rule = rule
        self._filling = True
        if self.wording.toPlainText().strip() != rule.text:
            self.wording.setPlainText(rule.text)
        self._importance.setCurrentIndex(self._importance.findData(rule.importance))
        self._scope.set_rule(rule, others)
        self._list_checks()
        self._draw_params()

    def _list_checks(self) -> None:
        self._filling = True
        self._check.clear()
        for info in self._scorers.values():
            self._check.addItem(
                info.title if info.built_in else f"{info.title} (plugin)", info.name
            )
        if self._rule.scorer not in self._scorers:
            self._check.addItem(f"{self._rule.scorer} (not installed)", self._rule.scorer)
        self._check.setCurrentIndex(self._check.findData(self._rule.scorer))
        self._filling = False

    def _draw_params(self) -> None:
        self._filling = True
        info = self._scorers.get(self._rule.scorer)
        self._about.setText(info.description if info else "")
        self._params.setVisible(info is not None)
        if info:
            self._params.set_scorer(info, self._rule.params)
        self._filling = False

    def _choose_check(self) -> None:
        if not self._filling:
            self._rule = replace(self._rule, scorer=self._check.currentData(), params={})
            self._draw_params()
            self._rule = replace(self._rule, params=self._params.params())
            self.edited.emit(self._rule)

    def _edit(self, rule: Rule) -> None:
        if not self._filling and rule != self._rule:
            self._rule = rule
            self.edited.emit(rule)
