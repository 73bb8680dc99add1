"""What a change to a prompt's wording means for its rules."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from studio.core.rule import JUDGE, Rule
from studio.prompts.citations import letters, marks
from studio.prompts.identity import cited, matched
from studio.prompts.offline import suggest_rules

_WORD = re.compile(r"\w+(?:[.,]\d+)*")
_EDITED = 0.6
"""How alike a new passage must be to one that went, to be an edit of it."""


@dataclass(frozen=True, slots=True)
class RuleProposal:
    """A rule to add, to remove, or to change under the same id."""

    before: Rule | None
    after: Rule | None

    @property
    def id(self) -> str:
        rule = self.after or self.before
        assert rule is not None
        return rule.id

    @property
    def sentence(self) -> str:
        old, new = (rule and f"“{rule.text}”" for rule in (self.before, self.after))
        if old and new:
            return f"Change the check of {old}" if old == new else f"Change {old} to {new}"
        return f"Add {new}" if new else f"Remove {old}"


def passages_of(prompt: str, rules: Sequence[Rule]) -> dict[str, list[str]]:
    """By id, the words that each rule came from. One without cites takes those of its like."""
    found = suggest_rules(prompt)
    like, by_id = matched(found, rules), {rule.id: rule for rule in found}
    cited = [
        replace(rule, cites=by_id[like[rule.id]].cites)
        if rule.id in like and not rule.cites
        else rule
        for rule in rules
    ]
    words: dict[str, list[str]] = {rule.id: [] for rule in rules}
    for mark in marks(prompt, cited):
        for key in mark.rules:
            words[key].append(prompt[mark.start : mark.end])
    return words


def all_passages(prompt: str) -> list[str]:
    return [prompt[mark.start : mark.end] for mark in marks(prompt, ())]


def proposals(
    old: str, new: str, rules: Sequence[Rule], reserved: Iterable[str] = ()
) -> tuple[RuleProposal, ...]:
    """A rule whose passage stands is left as a person had it. No `reserved` id is given out."""
    was, now = suggest_rules(old), suggest_rules(new)
    before, after = ({_gist(rule) for rule in each} for each in (was, now))
    like, reread = matched(was, rules), {rule.id for rule in was if _gist(rule) not in after}
    standing, passages = set(map(letters, all_passages(new))), passages_of(old, rules)
    read = {rule.id: cited(rule) for rule in was}
    stale = [
        replace(rule, cites=tuple(own))
        for rule in rules
        if (own := passages[rule.id])
        and (
            standing.isdisjoint(map(letters, own))
            or (
                like.get(rule.id) in reread
                and (len(own) == 1 or set(map(letters, own)) <= read[like[rule.id]])
            )
        )
    ]
    fresh = [rule for rule in now if _gist(rule) not in before]
    ids, present = _successors(stale, fresh), {rule.id: rule for rule in rules}
    # A rule that a person wrote before the prompt said it is not added a second time.
    known = {letters(rule.text) for rule in rules}
    taken = (*reserved, *present)
    number = max((int(k[1:]) for k in taken if k[1:].isdecimal() and len(k) < 10), default=0)
    # A rule in a model's or a person's words has no twin in the offline reading to follow.
    stood = set(map(letters, all_passages(old)))
    gone = stood - standing
    come = [each for each in all_passages(new) if letters(each) not in stood]
    found = [
        RuleProposal(rule, amended)
        for rule in rules
        if rule.id not in ids.values()
        and (amended := _amended(rule, passages[rule.id], gone, come))
    ]
    followed = {each.id for each in found}
    covered = frozenset[str]().union(*(cited(each.after) for each in found if each.after))
    for rule in fresh:
        if earlier := present.get(ids.get(rule.id, "")):
            found.append(RuleProposal(earlier, _following(earlier, rule)))
        elif letters(rule.text) not in known and not (covered and cited(rule) <= covered):
            number += 1
            alone = rule.forgetting({each.id for each in now})
            found.append(RuleProposal(None, replace(alone, id=f"r{number}")))
    followed |= set(ids.values())
    found += [RuleProposal(present[r.id], None) for r in stale if r.id not in followed]
    return tuple(each for each in found if each.before != each.after)


def applied(rules: Sequence[Rule], accepted: Collection[RuleProposal]) -> tuple[Rule, ...]:
    changed = {each.id: each.after for each in accepted if each.before}
    gone = {key for key, rule in changed.items() if rule is None}
    kept = filter(None, (changed.get(rule.id, rule) for rule in rules))
    added = (each.after for each in accepted if each.after and not each.before)
    return (*(rule.forgetting(gone) for rule in kept), *added)


def between(before: Sequence[Rule], after: Sequence[Rule]) -> tuple[RuleProposal, ...]:
    """What became of the rules from one version to another."""
    old, new = ({rule.id: rule for rule in each} for each in (before, after))
    return tuple(
        RuleProposal(old.get(key), new.get(key))
        for key in old | new
        if key not in old or key not in new or _gist(old[key]) != _gist(new[key])
    )


def _gist(rule: Rule) -> str:
    """Without ids, which count the rules and so shift from one reading to the next."""
    scope = replace(rule.scope, overridden_by=(), replaced_by=())
    return repr((letters(rule.text), rule.scorer, rule.params, scope))


def _successors(stale: Sequence[Rule], fresh: Sequence[Rule]) -> dict[str, str]:
    """However it is reworded, the one exact check of a kind that went is the one that came."""
    ids = matched(stale, fresh)
    for scorer in {rule.scorer for rule in stale} - {JUDGE}:
        went = [r.id for r in stale if r.scorer == scorer and r.id not in ids.values()]
        came = [r.id for r in fresh if r.scorer == scorer and r.id not in ids]
        if len(went) == len(came) == 1:
            ids[came[0]] = went[0]
    return ids


def _amended(
    rule: Rule, own: Sequence[str], gone: Collection[str], come: Sequence[str]
) -> Rule | None:
    """With the words swapped that were swapped in its passages, such as one figure for another."""
    edited = [each for each in own if letters(each) in gone]
    if rule.scorer != JUDGE or not (edited and come):
        return None
    text, cites = rule.text, list(own)
    for passage in edited:
        words = _WORD.findall(passage)
        pairs = [(SequenceMatcher(None, words, _WORD.findall(each)), each) for each in come]
        changes, successor = max(pairs, key=lambda pair: pair[0].ratio())
        if changes.ratio() < _EDITED:
            return None
        places = [each.span() for each in _WORD.finditer(successor)]
        for kind, a, b, c, d in changes.get_opcodes():
            if kind == "equal":
                continue
            was = r"(?<!\w)" + r"\W+".join(map(re.escape, words[a:b])) + r"(?!\w)"
            if kind != "replace" or len(said := [*re.finditer(was, text)]) != 1:
                return None
            now = successor[places[c][0] : places[d - 1][1]]
            text = text[: said[0].start()] + now + text[said[0].end() :]
        cites[cites.index(passage)] = successor
    return replace(rule, text=text, cites=tuple(cites))


def _following(earlier: Rule, read: Rule) -> Rule:
    yields = earlier.scope
    scope = replace(read.scope, overridden_by=yields.overridden_by, replaced_by=yields.replaced_by)
    taught = earlier.scorer == read.scorer == JUDGE
    params = {**earlier.params, **read.params} if taught else read.params
    return replace(
        earlier, text=read.text, scorer=read.scorer, params=params, scope=scope, cites=read.cites
    )
