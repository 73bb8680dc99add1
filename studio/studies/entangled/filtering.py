"""Which items meet a criterion, while either the criterion or the items keep changing."""

from dataclasses import dataclass

from studio.studies.entangled.scenario import (
    EntangledQuestion,
    EntangledScenario,
    Told,
    in_words,
    naming,
)

_ITEMS = 7
_MOST_RIGHT = 4


@dataclass(frozen=True, slots=True)
class _Criterion:
    above: bool
    limit: int
    told: Told

    def met_by(self, items: dict[str, int]) -> list[str]:
        return [name for name, value in items.items() if (value > self.limit) == self.above]


class _Filtering(EntangledScenario):
    """Values are even steps and limits odd ones, so that nothing ever sits on a limit."""

    changes_as_it_asks = True

    def opening(self) -> str:
        step = self.words["step"]
        self._values = range(2 * step, 62 * step, 2 * step)
        names = self.random.sample(self.words["items"], _ITEMS)
        self._items = dict(zip(names, self.random.sample(self._values, _ITEMS), strict=True))
        self._criterion = self._new_criterion("rule", [])
        self._before: _Criterion | None = None
        listing = "; ".join(
            self.words["entry"].format(name=n, value=v) for n, v in self._items.items()
        )
        return f"{self.say('intro')} {listing}. {self._criterion.told.text}"

    def question(self) -> EntangledQuestion:
        right = self._criterion.met_by(self._items)
        key = naming(right, self.words["items"])
        return EntangledQuestion(
            self.say("ask"), f"{in_words(right)}.", [self._criterion.told], key
        )

    def _new_criterion(self, wording: str, unlike: list[str]) -> _Criterion:
        step = self.words["step"]
        while True:
            above = self.random.random() < 0.5
            limit = self.random.choice(self._values) + step
            test = self.words["above" if above else "below"].format(limit=limit)
            found = _Criterion(above, limit, self.tell(wording, test=test))
            right = found.met_by(self._items)
            if 2 <= len(right) <= _MOST_RIGHT and right != unlike:
                return found


class DynamicInstruction(_Filtering):
    def change(self) -> str:
        now, before = self._criterion, self._before
        if before and self.random.random() < 0.25:
            self._criterion, self._before = before, None
            return self.say("undo")
        self._criterion = self._new_criterion("new_rule", now.met_by(self._items))
        self._before = now
        return self._criterion.told.text


class DynamicEnvironment(_Filtering):
    def change(self) -> str:
        """Always one that changes the answer, so that repeating the last answer is wrong."""
        was = self._criterion.met_by(self._items)
        while True:
            items, value = dict(self._items), self.random.choice(self._values)
            moves = ["revalue"] * 2 + ["arrive"] * (len(items) < 9) + ["leave"] * (len(items) > 6)
            move = self.random.choice(moves)
            name = self.random.choice(
                [each for each in self.words["items"] if (each in items) != (move == "arrive")]
            )
            items[name] = value
            if move == "leave":
                del items[name]
            right = self._criterion.met_by(items)
            if 2 <= len(right) <= _MOST_RIGHT and right != was:
                self._items = items
                return self.say(move, name=name, value=value)
