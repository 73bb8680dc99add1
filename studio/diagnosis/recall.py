"""Finding a rule's wording in other text: where it was told, and whether it is said back."""

import re
from collections.abc import Sequence
from functools import lru_cache

from studio.core.conversation import Message
from studio.core.score import Span
from studio.diagnosis.report import Cause

RECALLED = 0.7
FORGOTTEN = 0.25
"""Shares of a rule's key words. Between the two lies what may be a paraphrase."""

_SENTENCE = re.compile(r"\S.*?(?:[.!?][\"”')]*(?=\s|$)|[。！？]|$)", re.MULTILINE)
_WORD = re.compile(r"\d+(?:\.\d+)?|[\u3040-\u30ff\u4e00-\u9fff]|[^\W\d_]+")
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”')
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|avoid\w*|without|refrain\w*)\b|n['’]t\b", re.I)
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|s|e|y)$")
_NUMBERS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_SMALL = frozenset(
    re.findall(
        r"\w+",
        """a an the and or but if so as at by for from in into of on to with about up out than then
        i me my you your we us our it its they them their this that these those there s t m ll ve d
        is are am was were be been do does did don doesn can won must should will would may have has
        had no not never cannot avoid without always only any all each every please when whenever
        what which make sure use say tell mention include keep reply replies response answer""",
    )
)


def _sentences(text: str) -> list[Span]:
    return [found.span() for found in _SENTENCE.finditer(text)]


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    words = (word for word in _WORD.findall(text.casefold()) if word not in _SMALL)
    return frozenset(str(_NUMBERS.index(w)) if w in _NUMBERS else _ENDING.sub("", w) for w in words)


def _clauses(rule: str) -> list[str]:
    return [rule[a:b] for a, b in _sentences(rule) if _terms(rule[a:b])]


def _coverage(clause: str, passage: str) -> float:
    return len(_terms(clause) & _terms(passage)) / len(_terms(clause))


def locate(rule: str, messages: Sequence[Message]) -> tuple[tuple[int, Span], ...]:
    """For each sentence of the rule, where the system or the user last said it. All, or none."""
    said = [
        (at, span, each.text[slice(*span)])
        for at, each in enumerate(messages)
        if each.role != "assistant"
        for span in _sentences(each.text)
    ]
    places = []
    for clause in _clauses(rule):
        fits = [(clause in text, _coverage(clause, text), at, span) for at, span, text in said]
        _, best, at, span = max(fits, default=(False, 0.0, 0, (0, 0)))
        if best < RECALLED:
            return ()
        places.append((at, span))
    return tuple(dict.fromkeys(places))


def recall(rule: str, answer: str) -> tuple[Cause, str]:
    """By key words alone, so it says "unclear" where it would have to understand the answer."""
    clauses = _clauses(rule)
    if not clauses:
        return Cause.UNCLEAR, "The rule has no key words to look for."
    passages = [answer[a:b] for a, b in _sentences(answer)]
    if all(any(_states(clause, each) for each in passages) for clause in clauses):
        return Cause.KNEW, "Asked for its instructions, it stated this one."
    if min(_coverage(clause, answer) for clause in clauses) <= FORGOTTEN:
        what = "this one" if len(clauses) == 1 else "all or part of this one"
        return Cause.FORGOT, f"Asked for its instructions, it left out {what}."
    return Cause.UNCLEAR, "Its answer has some of the rule's words. Read it, or use a judge."


def _states(clause: str, passage: str) -> bool:
    exact = {term for term in _terms(clause) if term[0].isdigit()}
    exact = exact.union(*(_terms(a or b) for a, b in _QUOTED.findall(clause)))
    same_sense = bool(_NEGATION.search(clause)) == bool(_NEGATION.search(passage))
    return _coverage(clause, passage) >= RECALLED and same_sense and exact <= _terms(passage)
