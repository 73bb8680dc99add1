"""The right of the rule editor: the marked prompt, or the form for the selected rule."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from studio.core.language.text import counted
from studio.core.rule import Rule
from studio.gui.rules.marked_prompt import MarkedPrompt
from studio.gui.rules.rule_form import RuleForm
from studio.gui.theme import Space
from studio.gui.widgets.controls import Action, Button
from studio.gui.widgets.layout import STRETCH, boxed, column, row, scrolling
from studio.gui.widgets.panels import Banner, Card, EmptyState
from studio.gui.widgets.text import ElidedLabel
from studio.prompts.citations import Mark

_PROMPT, _RULE = range(2)


class RuleDetail(QWidget):
    def __init__(self, use_hint: Action) -> None:
        super().__init__()
        self.hint = Banner("", "accent", Button("Use it", use_hint, kind="quiet"))
        self.prompt, self.form = MarkedPrompt(), RuleForm(self.hint)
        self._tabs = QTabBar(drawBase=False, expanding=False)
        self._tabs.setAccessibleName("Prompt or rule")
        self._tabs.addTab("Your prompt")
        self._tabs.addTab("Edit the rule")
        self._left_out, self._none = ElidedLabel("", "caption"), EmptyState("checks", "")
        room = column(margin=Space.L)
        self._rule, self._pages = QStackedWidget(), QStackedWidget()
        self._rule.addWidget(self._none)
        self._rule.addWidget(scrolling(room))
        self._pages.addWidget(boxed(column((self.prompt, 1), self._left_out, spacing=Space.XS)))
        self._pages.addWidget(Card(self._rule, margin=1))
        self._tabs.currentChanged.connect(self._pages.setCurrentIndex)
        self.setLayout(column(row(self._tabs, STRETCH), (self._pages, 1), spacing=Space.XS))
        self.offer_prompt(False)
        # Last, since Qt restyles all of it each time that it gains an ancestor.
        room.addWidget(self.form)

    def offer_prompt(self, offered: bool) -> None:
        self._tabs.setVisible(offered)
        self._tabs.setCurrentIndex(_PROMPT if offered else _RULE)

    def show_rule(self) -> None:
        self._tabs.setCurrentIndex(_RULE)

    def show_selection(self, rule: Rule | None, rules: Sequence[Rule], selected: int) -> None:
        """`rule` is the selected one, if there is just one."""
        self._rule.setCurrentIndex(rule is not None)
        if rule:
            self.form.set_rule(rule, [other for other in rules if other.id != rule.id])
        elif selected:
            about = "Star, switch off, merge or delete them together with the buttons above."
            self._none.say(f"{selected:,} rules are selected", about)
        else:
            about = "A rule is a sentence, a check that tests it, and the turns where it applies."
            self._none.say("No rule is selected" if rules else "No rules yet", about)

    def show_marks(self, prompt: str, marks: Sequence[Mark], numbers: Mapping[str, int]) -> None:
        self.prompt.show_marks(prompt, marks, numbers)
        left_out = sum(not mark.rules for mark in marks)
        self._left_out.setText(
            f"{counted(left_out, 'passage')} with a + gave no rule. Click one to make it a rule."
            if left_out
            else "Each passage has the number of the rule that it gave."
        )
