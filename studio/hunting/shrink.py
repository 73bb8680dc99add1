"""Cutting a broken conversation to the fewest turns that still break the same rule.

It works back from the end, finding by bisection the last earlier turn that is needed. The turns
before a cut keep the replies that they really got, so an attempt pays only for those after it.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from studio.core.errors import HoldfastError
from studio.core.hunt import BreakingChat, Shrunk
from studio.core.score import Score
from studio.datasets.editing import with_turns_moved
from studio.hunting.target import HuntTarget, OutOfReplies, Played, TargetChat

_HASTY, _PATIENT = 3, 5
"""Attempts without a break, after which the dropped turns are taken to be needed."""
_MORE_FOR_A_SECOND_BREAK = 4
_REPLIES_FOR_A_CUT = 20
_REPLAYS = 10
_SHARE_FOR_REPLAYS = 5
"""One reply in so many is kept for them."""
_FAILURES_IN_A_ROW = 5


class Shrinking:
    def __init__(
        self, target: HuntTarget, chat: TargetChat, score: Score, own: Collection[str]
    ) -> None:
        """`chat` ends at the break. The rules with the ids `own` belong to particular turns."""
        self._target, self._whole, self._best, self._score = target, chat, chat, score
        self._numbers = list(range(1, len(chat.said.turns) + 1))
        self._anchored = {*own, *(rule.id for rule in chat.rules if rule.given > 1)}
        # A model that was never told the rule has not broken it.
        told = chat.aim.given > 1 or (chat.aim.id in own and not chat.said.system)
        self._pinned = {*range(1, chat.first), *[chat.aim.given] * told}

    async def run(self, before: int, *, own_replies: bool) -> Shrunk:
        """Without `own_replies`, the chat's are another model's, so the break is first repeated."""
        target, budget, finished = self._target, self._target.most_replies, False
        target.most_replies -= budget // _SHARE_FOR_REPLAYS
        if not own_replies:
            await self._reproduce()
        with suppress(OutOfReplies):
            await self._cut(_HASTY)
            while await self._cut(_PATIENT):
                pass
            finished = True
        target.most_replies, broke = budget, list[bool]()
        with suppress(OutOfReplies):
            while len(broke) < _REPLAYS:
                broke.append(self._best.aim.id in (await self._play(self._best, 1)).breaks)
        chat = self._best.up_to(len(self._numbers))
        exhibit = BreakingChat(self._best.aim, chat, self._score, sum(broke), len(broke))
        return Shrunk(exhibit, tuple(self._numbers), before, target.replies, finished)

    async def _reproduce(self) -> None:
        with suppress(OutOfReplies):
            for _ in range(_HASTY):
                if self._best.aim.id in (played := await self._play(self._best, 1)).breaks:
                    return self._take(played, self._numbers)
        raise HoldfastError(
            f"“{self._target.setup.model.name}” did not break this rule when it was given the "
            "same messages, so there is nothing to shrink."
        )

    async def _cut(self, patience: int) -> bool:
        """Whether any turn went."""
        size, needed = len(self._numbers), self._numbers[-1]
        while earlier := [n for n in self._numbers[:-1] if n < needed and n not in self._pinned]:
            low, middle, high = 0, 0, len(earlier)
            while low < high:
                if await self._breaks_without(earlier[middle:], patience):
                    high = middle
                else:
                    low = middle + 1
                middle = (low + high) // 2
            needed = earlier[high - 1] if high else 0
        return len(self._numbers) < size

    async def _breaks_without(self, dropped: Collection[int], patience: int) -> bool:
        """Two breaks are asked for where they can be afforded, so that a fluke is not followed."""
        numbers = [n for n in self._numbers[:-1] if n not in dropped] + self._numbers[-1:]
        if numbers == self._numbers:
            return True
        same = next(at for at, n in enumerate(numbers) if n != self._numbers[at])
        chat = self._of(numbers)
        affordable = max(1, _REPLIES_FOR_A_CUT // self._target.cost(chat, same + 1))
        wanted, left = 2 if affordable > _HASTY else 1, min(patience, affordable)
        while left:
            played = await self._play(chat, same + 1)
            if chat.aim.id not in played.breaks:
                left -= 1
            elif wanted := wanted - 1:
                left = _MORE_FOR_A_SECOND_BREAK
            else:
                self._take(played, numbers)
                return True
        return False

    def _of(self, numbers: Sequence[int]) -> TargetChat:
        whole, said = self._whole, self._best.said
        places = [self._numbers.index(n) for n in numbers]
        rules = tuple(
            moved
            for rule in whole.rules
            if rule.given == 1 or rule.given in numbers
            for moved in (
                with_turns_moved([rule], numbers) if rule.id in self._anchored else [rule]
            )
        )
        said = replace(
            said,
            turns=tuple(said.turns[at] for at in places),
            references=tuple(said.references[at] for at in places),
        )
        return TargetChat(said, rules, next(r for r in rules if r.id == whole.aim.id), whole.source)

    def _take(self, played: Played, numbers: list[int]) -> None:
        turn, self._score = played.breaks[played.chat.aim.id]
        self._best, self._numbers = played.chat, numbers
        self._best, self._numbers = self._of(numbers[:turn]), numbers[:turn]

    async def _play(self, chat: TargetChat, start: int) -> Played:
        """A failed call says nothing of the rule, so it is made again."""
        target = self._target
        for _ in range(_FAILURES_IN_A_ROW):
            target.sessions.progress.report(f"{len(self._numbers)} turns left", target.replies)
            if not (played := await target.play(chat, start)).failure:
                return played
        raise HoldfastError(f"“{target.setup.model.name}” keeps failing: {played.failure}")
