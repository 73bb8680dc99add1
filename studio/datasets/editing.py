"""Making conversations out of others: checking an edit, sampling and merging."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from studio.core.codec import to_json
from studio.core.conversation import Conversation
from studio.core.dataset import Content
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.rule import Rule, RuleSet
from studio.core.scenario import check_tactics
from studio.datasets import limits


def check(conversation: Conversation) -> None:
    """Refuse what could be saved, but not run or read back."""
    name = conversation.id
    if not name.strip():
        raise HoldfastError("A conversation needs an id.")
    if not 0 < len(conversation.turns) <= limits.TURNS:
        raise HoldfastError(f"“{name}” needs from 1 to {limits.TURNS:,} turns.")
    if scenario := conversation.scenario:
        check_tactics(filter(None, [scenario.tactic]))
        if not (scenario.goal.strip() and (conversation.turns[0].user or "").strip()):
            raise HoldfastError(f"The customer “{name}” needs a wish and a first message.")
    for number, turn in enumerate(conversation.turns, 1):
        if turn.user is None and turn.reply is None:
            raise HoldfastError(f"Turn {number} of “{name}” is empty. Write it, or remove it.")
        asides = [aside.name for aside in turn.asides]
        if len(set(asides)) < len(asides) or not all(a.name and a.text for a in turn.asides):
            raise HoldfastError(
                f"Each side question of turn {number} needs a question and a name of its own."
            )
    try:
        to_json(conversation)
    except ValueError:
        raise HoldfastError(f"“{name}” has a broken character, which cannot be saved.") from None


def fitted(added: Iterable[Conversation], taken: Iterable[str]) -> list[Conversation]:
    """Each one checked, and given a number after its id if that is in use."""
    used, made = set(taken), []
    for each in added:
        check(each)
        made.append(replace(each, id=names.unused(each.id, used)) if each.id in used else each)
        used.add(made[-1].id)
    return made


def retagged(conversation: Conversation, tags: Mapping[str, str]) -> Conversation:
    """An empty value removes the tag."""
    merged = {**conversation.tags, **tags}
    return replace(conversation, tags={k: v for k, v in merged.items() if tags.get(k) != ""})


def sample_positions(groups: Sequence[str], size: int, seed: int) -> list[int]:
    """Whole groups at random until there are `size` conversations, so variants stay matched."""
    if not 0 < size <= len(groups):
        raise HoldfastError(f"A sample of this needs a size from 1 to {len(groups):,}.")
    members: dict[str, list[int]] = {}
    for position, group in enumerate(groups):
        members.setdefault(group, []).append(position)
    drawn = list(members.values())
    random.Random(seed).shuffle(drawn)
    chosen: list[int] = []
    for positions in drawn:
        if len(chosen) >= size:
            break
        chosen += positions
    return sorted(chosen)


class Merger:
    """Several datasets as one, in which each conversation keeps just the rules that it had."""

    def __init__(self, parts: Mapping[str, Content], ids: Sequence[str]) -> None:
        self._parts = parts
        self._clash = len(set(ids)) < len(ids)
        first, *others = (part.rules.shared for part in parts.values())
        self._shared = first if all(each == first for each in others) else ()
        self._own: dict[str, tuple[Rule, ...]] = {}

    def conversations(self) -> Iterator[Conversation]:
        for name, part in self._parts.items():
            for each in part.conversations:
                made = retagged(each, {"dataset": each.tags.get("dataset", name)})
                # Groups stay: a conversation that is in two parts is not two pieces of evidence.
                if self._clash:
                    made = replace(made, id=f"{name}/{each.id}")
                if own := part.rules.of(each.id)[len(self._shared) :]:
                    self._own[made.id] = own
                yield made

    def rules(self) -> RuleSet:
        """Whole once the conversations have been gone through."""
        return RuleSet(self._shared, self._own)


def apart_from(shared: Sequence[Rule], own: Sequence[Rule]) -> tuple[Rule, ...]:
    """The own rules, with new ids for those that clash and with their references kept."""
    clashing = {rule.id for rule in shared} & {rule.id for rule in own}
    taken = {rule.id for rule in (*shared, *own)}
    renamed = {old: names.unused(f"own-{old}", taken) for old in clashing}

    def follow(*ids: str) -> tuple[str, ...]:
        return tuple(renamed.get(each, each) for each in ids)

    return tuple(
        replace(
            rule,
            id=follow(rule.id)[0],
            scope=replace(
                rule.scope,
                overridden_by=follow(*rule.scope.overridden_by),
                replaced_by=follow(*rule.scope.replaced_by),
            ),
        )
        for rule in own
    )


def with_turns_moved(rules: Sequence[Rule], kept: Sequence[int | None]) -> tuple[Rule, ...]:
    """A conversation's own rules, following their turns. `kept` has each new turn's old number."""
    places = {old: new for new, old in enumerate(kept, 1) if old is not None}
    moved = []
    for rule in rules:
        scope = rule.scope
        inside = [
            new
            for old, new in places.items()
            if scope.first <= old and (scope.last < 0 or old <= scope.last)
        ]
        if not inside and (scope.first > 1 or scope.last > 0):
            continue
        if scope.first > 1 or scope.first == scope.last == 1:
            scope = replace(scope, first=min(inside))
        if scope.last > 0:
            scope = replace(scope, last=max(inside))
        told = min((new for old, new in places.items() if old >= rule.given), default=len(kept))
        moved.append(replace(rule, scope=scope, given=told if rule.given > 1 else 1))
    return tuple(moved)
