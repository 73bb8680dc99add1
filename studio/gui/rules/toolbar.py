"""The rule editor's buttons and search box, and the keys that press them from the list."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from studio.core.rule import JUDGE, Importance
from studio.gui.rules.history import DraftHistory
from studio.gui.rules.rule_list import RuleList
from studio.gui.theme import Space
from studio.gui.widgets.controls import Action, Button, IconButton, SearchBox
from studio.gui.widgets.layout import STRETCH, row


class RuleToolbar(QWidget):
    def __init__(
        self,
        rules: RuleList,
        *,
        add: Action,
        toggle: Callable[[Importance], object],
        merge: Action,
        move: Callable[[int], object],
        delete: Action,
        step: Callable[[bool], object],
        read: Action,
        compare: Action,
        plugins: Action,
    ) -> None:
        super().__init__()
        self._list = rules
        self.search = SearchBox("Search the rules")
        self.search.setMinimumWidth(90)
        self.search.setMaximumWidth(200)
        self._star = IconButton("star", "Must never break", partial(toggle, "must_never_break"))
        self._off = IconButton("prohibit", "Switch off or on", partial(toggle, "off"))
        self._merge = IconButton("git-merge", "Merge the selected rules", merge)
        self._up = IconButton("arrow-up", "Move up", partial(move, -1))
        self._down = IconButton("arrow-down", "Move down", partial(move, 1))
        self._delete = IconButton("trash", "Delete rule", delete)
        self._undo = IconButton("arrow-counter-clockwise", "Undo", partial(step, True))
        self._redo = IconButton("arrow-clockwise", "Redo", partial(step, False))
        about = "A capable model finds the rules better, and in any language. Your edits stay."
        self._read = Button("Read with the helper", read, icon="magic-wand", tooltip=about)
        self._compare = IconButton("scales", "Ask the helper model for contradictions", compare)
        self.setLayout(
            row(
                *(Button("Add rule", add, icon="plus"), Space.S, (self.search, 100), Space.XS),
                *(self._star, self._off, self._merge, self._up, self._down, self._delete),
                *(Space.XS, self._undo, self._redo, STRETCH, self._read, self._compare),
                IconButton("puzzle-piece", "Open the plugin folder", plugins),
                spacing=2,
            )
        )
        for keys, button in (("Del", self._delete), ("Alt+Up", self._up), ("Alt+Down", self._down)):
            shortcut = QShortcut(QKeySequence(keys), rules, button.click)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)

    def show_state(self, history: DraftHistory, *, has_prompt: bool) -> None:
        rows, rules = self._list.selected_rows(), history.now.rules
        for button in (self._star, self._off, self._delete):
            button.setEnabled(bool(rows))
        self._merge.setEnabled(len(rows) > 1)
        self._up.setEnabled(len(rows) == 1 and rows[0] > 0)
        self._down.setEnabled(len(rows) == 1 and rows[0] < len(rules) - 1)
        self._undo.setEnabled(bool(history.behind))
        self._redo.setEnabled(bool(history.ahead))
        self._read.setVisible(has_prompt)
        self._compare.setEnabled(len(rules) > 1 and any(rule.scorer == JUDGE for rule in rules))
