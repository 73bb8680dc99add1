"""Undo and redo for the rule editor."""

from dataclasses import dataclass, field

from studio.prompts.draft import DraftRules

_MOST_STEPS = 200


@dataclass(slots=True)
class DraftHistory:
    now: DraftRules = field(default_factory=DraftRules)
    behind: list[DraftRules] = field(default_factory=list)
    ahead: list[DraftRules] = field(default_factory=list)
    _editing: str = ""

    def take(self, draft: DraftRules, editing: str = "") -> None:
        """Changes in a row with the same `editing`, such as keystrokes, are undone together."""
        if draft.rules != self.now.rules:
            if not editing or editing != self._editing:
                self.behind = [*self.behind[-_MOST_STEPS:], self.now]
            self.ahead, self._editing = [], editing
        self.now = draft

    def step(self, *, back: bool) -> None:
        source, target = (self.behind, self.ahead) if back else (self.ahead, self.behind)
        if source:
            target.append(self.now)
            self.now, self._editing = source.pop(), ""
