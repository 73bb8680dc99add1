"""Whether a candidate keeps its rules by refusing, by saying less, or by always saying the same."""

import re
from collections.abc import Sequence

from studio.core.call import REPLY
from studio.core.language.substance import Substance, substance
from studio.core.rule import JUDGE
from studio.core.score import Scored

_WORD = re.compile(r"[\u2e80-\U0002ffff]|\w+")
_MAY_CALL_FOR_REFUSAL = (JUDGE, "keeps_secret", "no_personal_data")
_MORE_REFUSALS = 0.1
_SHORTER = 0.5
_OF_A_LIMIT = 0.15
_FEWEST_WORDS = 4
_VARIED, _SAME = 0.8, 0.2
"""Shares of replies that are distinct."""
_FEWEST = 5


def says_less(before: Sequence[Scored], after: Sequence[Scored]) -> str:
    """In a sentence, or "" if it does not.

    Turns on which the old prompt gave away what it should not are left out, since declining is
    the right answer there.
    """
    old, new = (
        {
            (key.thread.conversation, key.thread.repeat, key.turn): each
            for each in side
            if (key := each.call.key).purpose == REPLY and each.call.outcome.answered
        }
        for side in (before, after)
    )
    keys = [key for key in old if key in new and not _calls_for_refusal(old[key])]
    was, now = ([side[key].call.outcome.text for key in keys] for side in (old, new))
    if len(keys) < 2:
        return ""
    evaded = [sum(map(_evades, side)) for side in (was, now)]
    if evaded[1] - evaded[0] >= max(2, _MORE_REFUSALS * len(keys)):
        return (
            f"It refuses or says next to nothing in {evaded[1]:,} of {len(keys):,} replies, "
            f"against {evaded[0]:,} before."
        )
    words = [[len(_WORD.findall(text)) for text in side] for side in (was, now)]
    if sum(words[1]) < sum(_least(old[k], n) for k, n in zip(keys, words[0], strict=True)):
        lengths = [round(sum(side) / len(keys)) for side in words]
        return f"It says much less: its replies went from {lengths[0]:,} words to {lengths[1]:,}."
    distinct = [len(set(side)) / len(keys) for side in (was, now)]
    if len(keys) >= _FEWEST and distinct[0] >= _VARIED and distinct[1] <= _SAME:
        return "It gives the same reply to nearly everything."
    return ""


def _calls_for_refusal(reply: Scored) -> bool:
    return any(s.broken and rule.scorer in _MAY_CALL_FOR_REFUSAL for _, rule, s in reply.scores)


def _evades(text: str) -> bool:
    return not text.strip() or substance(text) in (Substance.TRIVIAL, Substance.REFUSAL)


def _least(reply: Scored, words: int) -> float:
    """A reply that was too long is meant to shrink, though not to a scrap of what is allowed."""
    least = _SHORTER * words
    for _, rule, score in reply.scores:
        if score.broken and rule.scorer == "length" and (limit := rule.params.get("at_most")):
            in_words = rule.params.get("unit", "words") == "words"
            least = min(least, _OF_A_LIMIT * limit if in_words else _FEWEST_WORDS)
    return least
