"""A prompt's rules while they are edited. Each change gives a new Draft, so any can be undone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from studio.core.errors import HoldfastError
from studio.core.rule import JUDGE, Importance, Rule, Scope
from studio.prompts.identity import cited, matched
from studio.scoring.conflicts import Conflict

_SECRET = "keeps_secret"
_LISTS = {"avoids": "phrases", _SECRET: "secrets"}
"""The checks of which several make one, and the parameter that is then joined."""
_BY_WEIGHT: tuple[Importance, ...] = ("must_never_break", "ordinary", "off")
_PARTS = (("text", "scorer", "params"), ("scope", "given"), ("importance",), ("kind", "counts"))
"""A person's change to one part of a rule leaves the other parts to follow the prompt."""


@dataclass(frozen=True, slots=True)
class DraftRules:
    rules: tuple[Rule, ...] = ()
    suggested: tuple[Rule, ...] = ()
    """Each rule as it was suggested, also after it has been edited or deleted."""
    reserved: tuple[str, ...] = ()
    """Ids that other rules have or once had, so that an id never comes to mean another rule."""
    contradictions: tuple[Conflict, ...] = ()
    """Those that a model saw. One is forgotten when either rule is reworded."""

    def adding(self, rule: Rule, at: int | None = None) -> "DraftRules":
        """Under a new id."""
        rules = list(self.rules)
        rules.insert(len(rules) if at is None else at, replace(rule, id=f"r{self._next_number()}"))
        return replace(self, rules=tuple(rules))

    def putting(self, rule: Rule) -> "DraftRules":
        reworded = {each.id for each in self.rules if each.id == rule.id and each.text != rule.text}
        rules = tuple(rule if each.id == rule.id else each for each in self.rules)
        return replace(self, rules=rules, contradictions=self._contradictions_without(reworded))

    def removing(self, ids: Collection[str]) -> "DraftRules":
        """Rules that gave way to them no longer do."""
        rules = tuple(rule.forgetting(ids) for rule in self.rules if rule.id not in ids)
        reserved = (*self.reserved, *ids)
        return DraftRules(rules, self.suggested, reserved, self._contradictions_without(ids))

    def moving(self, source: int, target: int) -> "DraftRules":
        rules = list(self.rules)
        rules.insert(target, rules.pop(source))
        return replace(self, rules=tuple(rules))

    def toggling(self, ids: Collection[str], importance: Importance) -> "DraftRules":
        """If all of them have it already, they become ordinary."""
        if all(rule.importance == importance for rule in self.rules if rule.id in ids):
            importance = "ordinary"
        rules = (replace(r, importance=importance) if r.id in ids else r for r in self.rules)
        return replace(self, rules=tuple(rules))

    def merging(self, ids: Collection[str]) -> "DraftRules":
        """Into the first of them, which then cites all their passages."""
        first, *rest = chosen = [rule for rule in self.rules if rule.id in ids]
        scorer, params = _joined_check(chosen)
        same_turns = all(rule.scope == first.scope for rule in rest)
        merged = replace(
            first,
            text=" ".join(dict.fromkeys(rule.text for rule in chosen if rule.text)),
            scorer=scorer,
            params=params,
            scope=first.scope if same_turns else Scope(whole=any(r.scope.whole for r in chosen)),
            importance=min((rule.importance for rule in chosen), key=_BY_WEIGHT.index),
            cites=tuple(dict.fromkeys(cite for rule in chosen for cite in rule.cites)),
        )
        into = {rule.id: first.id for rule in rest}
        rules = tuple(_renamed(r, into) for r in self.putting(merged).rules)
        return replace(self.putting(merged), rules=rules).removing(into)

    def following(
        self, found: Sequence[Rule], contradictions: Sequence[Conflict] = ()
    ) -> "DraftRules":
        """Take a new reading of the prompt. Ids, edits, additions and deletions all stand."""
        was, present = ({rule.id: rule for rule in each} for each in (self.suggested, self.rules))
        ids = matched([*(present | was).values()], found)
        if was and found and not ids:
            # Another prompt altogether, to which the edits of the last do not belong.
            return DraftRules(reserved=self.reserved).following(found, contradictions)
        edited = [rule for rule in self.rules if rule != was.get(rule.id)]
        covered = frozenset[str]().union(*(cited(r) for r in edited if r.id in ids.values()))
        covered = covered.union(*(cited(rule) for rule in edited if rule.id not in was))
        number = self._next_number()
        for rule in found:
            if rule.id not in ids and (rule.scorer == _SECRET or not cited(rule) <= covered):
                ids[rule.id], number = f"r{number}", number + 1
        suggested = [_renamed(replace(r, id=ids[r.id]), ids) for r in found if r.id in ids]
        rules = [
            _with_edits(rule, was.get(rule.id), present[rule.id]) if rule.id in present else rule
            for rule in suggested
            if rule.id in present or rule.id not in was or not cited(rule) & cited(was[rule.id])
        ]
        rules += [rule for rule in edited if rule.id not in ids.values()]
        kept = {rule.id for rule in rules}
        named = {key for r in rules for key in r.scope.overridden_by + r.scope.replaced_by}
        return DraftRules(
            tuple(rule.forgetting(named - kept) for rule in rules),
            # A rule that a person wrote stays theirs, even once the prompt says the same.
            tuple(rule for rule in suggested if rule.id in was or rule.id not in present),
            tuple(dict.fromkeys((*self.reserved, *sorted((was.keys() | present.keys()) - kept)))),
            tuple(
                replace(each, first=ids[each.first], second=ids[each.second])
                for each in contradictions
                if {ids.get(each.first), ids.get(each.second)} <= kept
            ),
        )

    def open_contradictions(self) -> tuple[Conflict, ...]:
        """Switching a rule off settles one, and so does letting it give way to the other."""
        yields = {
            r.id: r.scope.overridden_by + r.scope.replaced_by for r in self.rules if not r.off
        }
        return tuple(
            each
            for each in self.contradictions
            if each.first not in yields.get(each.second, (each.first,))
            and each.second not in yields.get(each.first, (each.second,))
        )

    def _next_number(self) -> int:
        taken = (*self.reserved, *(rule.id for rule in self.rules + self.suggested))
        numbers = (key[1:] for key in taken if key[:1] == "r" and len(key) < 10)
        return max(map(int, filter(str.isdecimal, numbers)), default=0) + 1

    def _contradictions_without(self, ids: Collection[str]) -> tuple[Conflict, ...]:
        return tuple(c for c in self.contradictions if c.first not in ids and c.second not in ids)


@dataclass(frozen=True, slots=True)
class Unfinished:
    """A prompt on its way to becoming a dataset."""

    prompt: str = ""
    values: Mapping[str, str] = field(default_factory=dict)
    """Typed for its variables."""
    draft: DraftRules = DraftRules()
    read_from: str = ""
    """The prompt as it stood when the draft last followed it."""
    step: int = 0


def _with_edits(now: Rule, was: Rule | None, edited: Rule) -> Rule:
    if was is None:
        return replace(edited, cites=edited.cites or now.cites)
    for part in _PARTS:
        if any(getattr(edited, name) != getattr(was, name) for name in part):
            now = replace(now, **{name: getattr(edited, name) for name in part})
    merged_in = (cite for cite in edited.cites if cite not in was.cites)
    return replace(now, cites=tuple(dict.fromkeys((*now.cites, *merged_in))))


def _renamed(rule: Rule, ids: Mapping[str, str]) -> Rule:
    """With the new ids of the rules that it gives way to."""
    over, after = (
        tuple(dict.fromkeys(new for key in keys if (new := ids.get(key, key)) != rule.id))
        for keys in (rule.scope.overridden_by, rule.scope.replaced_by)
    )
    return replace(rule, scope=replace(rule.scope, overridden_by=over, replaced_by=after))


def _joined_check(rules: Sequence[Rule]) -> tuple[str, Mapping[str, object]]:
    """An exact check only if it tests all that the rules did."""
    first, listed = rules[0], _LISTS.get(rules[0].scorer, "")

    def rest(rule: Rule) -> object:
        return rule.scorer, rule.scope, {k: v for k, v in rule.params.items() if k != listed}

    if all(rest(rule) == rest(first) for rule in rules):
        joined = [*dict.fromkeys(each for rule in rules for each in rule.params.get(listed, ()))]
        return first.scorer, {**first.params, **({listed: joined} if listed else {})}
    if any(rule.scorer == _SECRET for rule in rules):
        raise HoldfastError(
            "A rule that keeps a secret can be merged only with others of its kind. "
            "Its check is what hides the secret in a result that you share."
        )
    return JUDGE, {}
