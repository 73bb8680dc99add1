"""Dividing groups of conversations into those that a writer may read and those held back."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from studio.core.codec import digest
from studio.core.conversation import Conversation

_SHOWN_SHARE = 3
"""One group in so many may be read."""
_MOST_SHOWN = 30
_FAILURES_WANTED = 3


@dataclass(frozen=True, slots=True)
class SplitGroup:
    hash: str
    """Of the user's words, so that importing the same chats again does not make them new."""
    ids: tuple[str, ...]


def groups_of(conversations: Iterable[Conversation]) -> list[SplitGroup]:
    """In the order of their hashes, which is as good as shuffled and the same every time."""
    members: dict[str, list[tuple[str, str]]] = {}
    for each in conversations:
        if each.replayable:
            words = digest(*(turn.user or "" for turn in each.turns))
            members.setdefault(each.group, []).append((words, each.id))
    copies, found = Counter[str](), []
    for listed in members.values():
        words = digest(*sorted(words for words, _ in listed))
        copies[words] += 1
        found.append(SplitGroup(digest(words, str(copies[words])), tuple(key for _, key in listed)))
    return sorted(found, key=lambda group: group.hash)


def to_show(
    groups: Sequence[SplitGroup],
    shown: Collection[str],
    used: Collection[str],
    answered: Collection[str],
    failing: Collection[str],
    seen: str = "",
) -> list[SplitGroup]:
    """Those that the writer may read. `shown` and `used` are hashes, and the rest are ids.

    Picking by what broke does not tilt a proof, since there both prompts answer afresh.
    """
    chosen = [each for each in groups if each.hash in shown or seen in each.ids]
    # Those that a proof has used are worth less to the next one.
    others = [g for g in groups if g not in chosen and any(key in answered for key in g.ids)]
    others.sort(key=lambda group: group.hash not in used)
    wanted = min(max(len(groups) // _SHOWN_SHARE, 1), _MOST_SHOWN)

    def fails(group: SplitGroup) -> bool:
        return any(key in failing for key in group.ids)

    lacking = min(_FAILURES_WANTED, wanted) - sum(map(fails, chosen))
    broken = list(filter(fails, others))
    # Most of a rare rule's breaks stay held back, or there would be nothing left to mend there.
    spared = max(len(broken) // _SHOWN_SHARE, not any(map(fails, chosen)))
    chosen += broken[: max(min(lacking, spared), 0)]
    rest = [each for each in others if each not in chosen]
    return chosen + rest[: max(wanted - len(chosen), 0)]


def ids_of(groups: Iterable[SplitGroup]) -> list[str]:
    return [key for group in groups for key in group.ids]
