"""Telling which rule of an earlier reading of a prompt each rule of a later reading is."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from difflib import SequenceMatcher

from studio.core.rule import JUDGE, Rule
from studio.prompts.citations import letters

_REWORDED = 0.8
"""How alike a changed passage must be to the old one, to be the same rule still."""


def cited(rule: Rule) -> frozenset[str]:
    return frozenset(map(letters, rule.cites))


_KEYS: tuple[Callable[[Rule], Hashable], ...] = (
    lambda rule: letters(rule.text) and (letters(rule.text), rule.scorer, repr(rule.params)),
    lambda rule: letters(rule.text),
    lambda rule: rule.cites and (cited(rule), rule.scorer),
    lambda rule: rule.scorer != JUDGE and repr((rule.scorer, rule.params, rule.scope)),
    cited,
)
"""The surest first. A key that is false matches nothing."""


def matched(earlier: Sequence[Rule], later: Sequence[Rule]) -> dict[str, str]:
    """The earlier rule's id, by the later one's. No rule is matched twice."""
    found: dict[str, str] = {}
    free = {rule.id: rule for rule in earlier}

    def pair(rule: Rule, among: Sequence[str]) -> None:
        if old := next((each for each in among if each in free), None):
            found[rule.id] = free.pop(old).id

    for key in _KEYS:
        having: dict[Hashable, list[str]] = {}
        for rule in free.values():
            having.setdefault(key(rule), []).append(rule.id)
        for rule in later:
            if rule.id not in found and key(rule):
                pair(rule, having.get(key(rule), ()))
    passages = {rule.id: cited(rule) for rule in free.values()}
    standing = frozenset[str]().union(*map(cited, later))
    for rule in later:
        if rule.id not in found:
            own = cited(rule)
            pair(rule, [key for key, words in passages.items() if words & own])
    gone = {key: _words(old) for key, old in free.items() if not passages[key] & standing}
    for rule in later:
        if rule.id not in found and rule.cites:
            alike = _likeness(_words(rule), gone)
            pair(rule, sorted((k for k in alike if alike[k] >= _REWORDED), key=lambda k: -alike[k]))
    return found


def _words(rule: Rule) -> list[str]:
    """Whole ones, since "politics" and "policies" make different rules."""
    return " ".join(rule.cites).casefold().split()


def _likeness(words: Sequence[str], others: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """Only of those that share half their words, as comparing the order is slow."""
    own = set(words)
    return {
        key: SequenceMatcher(None, other, words).ratio()
        for key, other in others.items()
        if len(own.intersection(other)) * 2 >= len(own)
    }
