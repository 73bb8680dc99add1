"""Finding pairs of rules that no reply could both keep."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from studio.core.rule import Rule
from studio.scoring.phrases import folded

Breaks = Callable[[Rule, str], bool]
"""Whether a text breaks a rule."""

# Adding to a text cannot mend these, so a phrase that breaks one breaks it in any reply.
_BANS = ("avoids", "avoids_characters", "keeps_secret", "no_emoji", "no_links", "no_personal_data")
_CEILINGS = ("length", "letter_count", "phrase_count", "capital_words")
_SUBJECTS = {
    "length": ("unit", "words"),
    "letter_count": ("letter", ""),
    "phrase_count": ("phrase", ""),
    "bullets": ("style", "any"),
    "parts": ("divider", "***"),
    "sections": ("marker", "Section"),
    "highlights": ("", ""),
    "placeholders": ("", ""),
    "capital_words": ("", ""),
}
"""For each counting check, the parameter that says what is counted, and its default."""
_CHOICES = {"language": ("language", "en"), "letter_case": ("case", "lower")}
_LONG_CONVERSATION = 1000


@dataclass(frozen=True, slots=True)
class Conflict:
    first: str
    second: str
    """The ids of the two rules."""
    message: str


def conflicts(rules: Sequence[Rule], breaks: Breaks) -> tuple[Conflict, ...]:
    """The rules' parameters must be valid. Rules for a judge are not compared."""
    found: dict[tuple[int, int], Conflict] = {}
    for (i, one), (j, other) in permutations(enumerate(rules), 2):
        pair = (min(i, j), max(i, j))
        if pair in found or not _meet(one, other):
            continue
        if why := next(_reasons(one, other, breaks), None):
            first, second = (rules[index] for index in pair)
            message = f"“{first.text}” and “{second.text}” cannot both be kept: {why}."
            found[pair] = Conflict(first.id, second.id, message)
    return tuple(found[pair] for pair in sorted(found))


def _meet(one: Rule, other: Rule) -> bool:
    """Whether both can apply to one reply."""
    if one.scope.aside != other.scope.aside or not (one.counts and other.counts):
        return False
    if one.off or other.off:
        return False
    for rule, rival in ((one, other), (other, one)):
        scope = rule.scope
        if rival.id in scope.overridden_by + scope.replaced_by:
            return False
        if scope.until and scope.until in (rival.scope.once, rival.scope.when):
            return False
    (start, end), (other_start, other_end) = _turns(one), _turns(other)
    return max(start, other_start) <= min(end, other_end)


def _turns(rule: Rule) -> tuple[int, int]:
    first, last = (
        end if end > 0 else _LONG_CONVERSATION + 1 + end
        for end in (rule.scope.first, rule.scope.last)
    )
    return max(first, rule.given), last


def _reasons(one: Rule, other: Rule, breaks: Breaks) -> Iterator[str]:
    """Why what `one` demands is what `other` forbids."""
    mine, theirs = one.params, other.params
    if one.scorer == other.scorer and one.scorer in _SUBJECTS:
        name, default = _SUBJECTS[one.scorer]
        same = str(mine.get(name, default)).casefold() == str(theirs.get(name, default)).casefold()
        floor, ceiling = mine.get("at_least"), theirs.get("at_most")
        if same and floor is not None and ceiling is not None and int(floor) > int(ceiling):
            yield f"one needs at least {floor}, and the other allows at most {ceiling}"
    if one.scorer == other.scorer and one.scorer in _CHOICES:
        name, default = _CHOICES[one.scorer]
        if mine.get(name, default) != theirs.get(name, default):
            yield f"each asks for a different {name}"
    if ban := _ban(other):
        for options in _demanded(one):
            if options and all(breaks(ban, option) for option in options):
                yield f"one needs “{options[0]}”, which breaks the other"
    if _asks(one) and _asks(other) is False:
        yield "one needs a question, and the other forbids it"
    if other.scorer == "no_markdown" and one.scorer == "highlights" and mine.get("at_least"):
        yield "highlighting is markdown"
    if other.scorer == "valid_json" and one.scorer == "bullets" and mine.get("at_least"):
        yield "JSON has no bullet points"
    for side, verb in (("starts_with", "start"), ("ends_with", "end")):
        wanted, rival = _edges(one, side), _edges(other, side)
        fits = str.startswith if side == "starts_with" else str.endswith
        if not wanted or not rival or mine.get("negate"):
            continue
        if theirs.get("negate"):
            if all(any(fits(a, b) for b in rival) for a in wanted):
                yield f"one forbids the way in which the other must {verb}"
        elif not any(fits(a, b) or fits(b, a) for a in wanted for b in rival):
            yield f"a reply can {verb} in only one way"


def _demanded(rule: Rule) -> list[list[str]]:
    """Groups of phrases. A reply must hold one phrase of each group."""
    params = rule.params
    phrases = list(params.get("phrases", ()))
    match rule.scorer:
        case "contains":
            return [phrases] if params.get("need") == "any" else [[each] for each in phrases]
        case "starts_with" | "ends_with" if not params.get("negate"):
            return [phrases]
        case "one_of":
            return [list(params.get("options", ()))]
        case "phrase_count" if params.get("at_least"):
            return [[params["phrase"]]]
        case "asks_question" if _asks(rule):
            return [["?"]]
    return []


def _ban(rule: Rule) -> Rule | None:
    """The part of the rule that forbids."""
    if rule.scorer in _CEILINGS and rule.params.get("at_most") is not None:
        return replace(rule, params={k: v for k, v in rule.params.items() if k != "at_least"})
    return rule if rule.scorer in _BANS or _asks(rule) is False else None


def _asks(rule: Rule) -> bool | None:
    """True if it demands a question, False if it forbids one."""
    if rule.scorer != "asks_question":
        return None
    if rule.params.get("where") == "nowhere":
        return False
    return None if rule.params.get("optional") else True


def _edges(rule: Rule, side: str) -> list[str]:
    if side == "ends_with" and rule.scorer == "asks_question":
        return ["?"] if _asks(rule) and rule.params.get("where") == "end" else []
    phrases = rule.params.get("phrases", ()) if rule.scorer == side else ()
    return [folded(phrase).strip(" .!") or phrase for phrase in phrases]
