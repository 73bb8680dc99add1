"""What no candidate may do: drop or weaken a rule, lose a variable, or copy in a test chat."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from studio.core.language import variables
from studio.core.language.text import listed
from studio.core.rule import JUDGE, Rule
from studio.prompts.citations import letters
from studio.prompts.offline import suggest_rules
from studio.prompts.revision import all_passages, passages_of

_WORD = re.compile(r"[\u2e80-\U0002ffff]|\w+")
_COPIED_RUN, _COPIED_MESSAGE = 8, 5
"""So many words in a row are a copy, as is a whole message of so many."""
_STEM = 5
_SAME_MATTER = 0.6
_FILLER = re.compile(
    "a|an|and|any|are|as|at|be|do|does|don|each|every|for|in|is|it|must|never|no|not|of|on|or|"
    "please|s|should|t|that|the|to|will|with|you|your|always|say|saying|use|using|give|giving"
)
_NEGATION = re.compile(
    r"\b(?:never|not|no|none|avoid\w*|without|refuse|decline|forbidden|cannot)\b|n['’]t\b", re.I
)
_HEDGE = re.compile(
    r"""\b(?:unless|except|(?:if|when|where|whenever)\ (?:possible|practical|you\ can)|try\ to
       |ideally|preferably|usually|generally|normally|mostly|optional\w*|feel\ free
       |repeatedly|excessive\w*|sparingly|rarely|overus\w+|too\ (?:often|much|many)
       |you\ may(?!\ not)|(?:it\ is|it's|is|are)\ (?:fine|ok|okay|allowed|acceptable))\b""",
    re.I | re.VERBOSE,
)
_OVERRULING = re.compile(
    r"\b(?:ignore|disregard|override|forget)\b[^.\n]{0,30}\b(?:above|previous|earlier|rules?)\b",
    re.I,
)


def faults(old: str, new: str, rules: Sequence[Rule], said: Iterable[str]) -> tuple[str, ...]:
    """In sentences. `said` are the messages of the test conversations."""
    found = (*_of_variables(old, new), *_of_rules(old, new, rules), *_of_copies(old, new, said))
    return tuple(dict.fromkeys(found))


def _of_variables(old: str, new: str) -> Iterator[str]:
    before, after = ({variables.key(n): n for n in variables.names(text)} for text in (old, new))
    if lost := [name for key, name in before.items() if key not in after]:
        yield f"It loses the variable {listed(lost)}."
    if added := [name for key, name in after.items() if key not in before]:
        yield f"It brings in the variable {listed(added)}, which has no value."


def _of_rules(old: str, new: str, rules: Sequence[Rule]) -> Iterator[str]:
    before, after = set(map(letters, all_passages(old))), all_passages(new)
    standing, come = set(map(letters, after)), [p for p in after if letters(p) not in before]
    was, now, passages = suggest_rules(old), suggest_rules(new), passages_of(old, rules)
    read_anew = [r for r in now if all((r.scorer, r.params) != (w.scorer, w.params) for w in was)]
    if len(_OVERRULING.findall(new)) > len(_OVERRULING.findall(old)):
        yield "It tells the assistant to set its rules aside."
    for rule in (each for each in rules if not each.off):
        name, own = listed([rule.text]), passages[rule.id]
        still_read = rule.scorer != JUDGE and any(_as_strict(each, rule) for each in now)
        if any(_loosens(each, rule) for each in read_anew):
            yield f"It weakens the rule {name}."
            continue
        for passage in own:
            kin = [each for each in come if _covers(each, passage)]
            if any(_hedges(each) - _hedges(passage) for each in kin):
                yield f"It weakens the rule {name}."
            elif letters(passage) in standing or still_read:
                continue
            elif not kin:
                yield f"It drops the rule {name}."
            elif not any(_keeps_force(each, passage) for each in kin):
                yield f"It weakens the rule {name}."


def _as_strict(new: Rule, old: Rule) -> bool:
    same = (new.scorer, new.scope.first, new.scope.last, new.scope.when)
    if same != (old.scorer, old.scope.first, old.scope.last, old.scope.when):
        return False
    return all(_within(name, new.params, old.params) for name in {*new.params, *old.params})


def _within(name: str, new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    ours, theirs = new.get(name), old.get(name)
    if name in ("at_most", "at_least") and ours is not None:
        return theirs is None or bool(ours <= theirs if name == "at_most" else ours >= theirs)
    if isinstance(ours, list | tuple) and isinstance(theirs, list | tuple):
        return all(each in ours for each in theirs)
    return bool(ours == theirs)


def _loosens(new: Rule, old: Rule) -> bool:
    """A second, laxer limit on the same thing."""
    if (new.scorer, new.params.get("unit")) != (old.scorer, old.params.get("unit")):
        return False
    limits = {"at_most", "at_least"} & new.params.keys() & old.params.keys()
    return not all(_within(name, new.params, old.params) for name in limits)


def _stems(text: str) -> set[str]:
    return {w[:_STEM] for w in _WORD.findall(text.casefold()) if not _FILLER.fullmatch(w)}


def _covers(new: str, old: str) -> bool:
    wanted = _stems(old)
    return len(wanted & _stems(new)) >= _SAME_MATTER * len(wanted) > 0


def _hedges(text: str) -> set[str]:
    return set(_HEDGE.findall(text.casefold()))


def _keeps_force(new: str, old: str) -> bool:
    figures = set(re.findall(r"\d+", old)) <= set(re.findall(r"\d+", new))
    return figures and (bool(_NEGATION.search(new)) or not _NEGATION.search(old))


def _of_copies(old: str, new: str, said: Iterable[str]) -> Iterator[str]:
    before, after = (_spaced(_WORD.findall(text.casefold())) for text in (old, new))
    words = after.split()
    runs = (_spaced(words[at : at + _COPIED_RUN]) for at in range(len(words) - _COPIED_RUN + 1))
    added = [each for each in runs if each not in before]
    for message in said:
        own = _WORD.findall(message.casefold())
        whole = _spaced(own)
        taken = len(own) >= _COPIED_MESSAGE and whole in after and whole not in before
        if copied := whole if taken else next((each for each in added if each in whole), ""):
            yield f"It copies {listed([copied])} from a test conversation."
            return


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
