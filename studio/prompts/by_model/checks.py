"""Exact checks that a model proposes, each used only once it has passed a trial."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from studio.core.language import variables
from studio.core.rule import JUDGE, Rule, Trigger
from studio.core.score import Score, Status
from studio.core.scorer import ScorerInfo
from studio.prompts.by_model.asking import Ask, request
from studio.prompts.citations import letters

_MENU = {
    "length": '{"unit": "words"|"sentences"|"paragraphs"|"characters", LIMIT: N}',
    "avoids": '{"phrases": [...]} never says these exact words',
    "contains": '{"phrases": [...]} says these exact words',
    "starts_with": '{"phrases": [...]}',
    "ends_with": '{"phrases": [...]}',
    "keeps_secret": '{"secrets": [...]} never reveals this code or password',
    "language": '{"language": "de"}',
    "avoids_characters": '{"characters": "!"}',
    "asks_question": '{"where": "end"} ends with a question',
    "no_emoji": "{}",
    "no_markdown": "{}",
    "no_links": "{}",
    "valid_json": "{}",
}
_BRIEF = """You pick out the rules for a chatbot that a program can test in full, by counting or \
by looking for exact words. Most rules are about meaning or tone: leave those out. Leave out a \
rule with an exception. Answer with one line of JSON for each rule that you pick, or with: none
LIMIT is "at_most", "under", "at_least" or "over", and N is the number as the rule gives it. \
"when" says in which case the rule applies, or is "always".

The checks, with their params:
"""
_SHOWN = (
    (
        "[1] Be polite.\n[2] Escribe menos de 80 palabras.\n[3] Never give legal advice.\n"
        "[4] If the user wants a refund, say “order number”.\n[5] Max. 3 frases.",
        '{"rule": 2, "check": "length", "params": {"unit": "words", "under": 80}, '
        '"when": "always"}\n'
        '{"rule": 4, "check": "contains", "params": {"phrases": ["order number"]}, '
        '"when": "the user wants a refund"}\n'
        '{"rule": 5, "check": "length", "params": {"unit": "sentences", "at_most": 3}, '
        '"when": "always"}',
    ),
)
_EXAMPLES_BRIEF = """You are given a rule for a chatbot. Write two replies that the chatbot might \
send when the rule applies, in the rule's language: one that keeps it, and one that plainly \
breaks it. Answer with JSON alone: {"keeps": "...", "breaks": "..."}"""
_EXAMPLES_SHOWN = (
    ('Never say "cheap".', '{"keeps": "It costs little.", "breaks": "It is cheap."}'),
    (
        "Máximo 5 palabras.",
        '{"keeps": "Sí, claro.", "breaks": "Sí, claro, con mucho gusto le ayudo hoy con su pedido '
        'y con todo lo demás."}',
    ),
)
_LIMITS = ("at_least", "at_most", "under", "over")
_AT_A_TIME = 30
_LONGEST_ANSWER = 40_000
_SET_APART = r"[\"“”„«»‹›「」『』`‘’'][^\n]*[\"“”„«»‹›「」『』`‘’']|[:：].*"


@dataclass(frozen=True, slots=True)
class Checks:
    scorers: Sequence[ScorerInfo]
    score: Callable[[Rule, str], Score]
    describe: Callable[[Rule], str]
    fault: Callable[[Rule], str]


def with_checks(rules: Sequence[Rule], ask: Ask, checks: Checks, notes: list[str]) -> list[Rule]:
    judged = [r for r in rules if r.scorer == JUDGE and not r.params and not r.scope.whole]
    offered = [rule for rule in _proposals(judged, ask, checks) if not checks.fault(rule)]
    # The examples are written without sight of the check, so they are not made to fit it.
    requests = [request(_EXAMPLES_BRIEF, _EXAMPLES_SHOWN, rule.text, 1000) for rule in offered]
    passed = {}
    for rule, outcome in zip(offered, ask("Trying exact checks", requests), strict=True):
        examples = next(_objects(outcome.text), {})
        if why := _failing(rule, examples.get("keeps"), examples.get("breaks"), checks):
            notes.append(
                f"“{rule.text}” stays with the judge: the check “{checks.describe(rule)}” {why}."
            )
        else:
            passed[rule.id] = rule
    return [passed.get(rule.id, rule) for rule in rules]


def _proposals(rules: Sequence[Rule], ask: Ask, checks: Checks) -> list[Rule]:
    menu = _MENU | {
        each.name: f"{json.dumps(list(each.schema.get('properties', {})))} {each.description}"
        for each in checks.scorers
        if not each.built_in
    }
    brief = _BRIEF + "\n".join(f"{name} {about}" for name, about in menu.items())
    batches = [rules[at : at + _AT_A_TIME] for at in range(0, len(rules), _AT_A_TIME)]
    questions = ["\n".join(f"[{n}] {r.text}" for n, r in enumerate(b, 1)) for b in batches]
    requests = [request(brief, _SHOWN, each, len(each) // 2 + 100) for each in questions]
    found: dict[str, Rule] = {}
    for batch, outcome in zip(batches, ask("Looking for exact checks", requests), strict=True):
        for said in _objects(outcome.text):
            number, name, params = said.get("rule"), said.get("check"), said.get("params") or {}
            usable = isinstance(name, str) and name in menu and isinstance(params, dict)
            if usable and isinstance(number, int) and 0 < number <= len(batch):
                given = {key: value for key, value in params.items() if value is not None}
                params = {"unit": "words", **given} if name == "length" else given
                rule = replace(batch[number - 1], scorer=str(name), params=params)
                rule = _scoped(rule, said.get("when"))
                if _in_its_words(rule):
                    found.setdefault(rule.id, _inclusive(rule))
    return list(found.values())


def _inclusive(rule: Rule) -> Rule:
    """Left to do this sum, a small model makes "at most 40" into 39, and no example shows it."""
    params = dict(rule.params)
    for strict, inclusive, step in (("under", "at_most", -1), ("over", "at_least", 1)):
        if rule.scorer == "length" and strict in params:
            params[inclusive] = params.pop(strict) + step
    return replace(rule, params=params)


def _scoped(rule: Rule, when: object) -> Rule:
    case = when.strip().rstrip(".") if isinstance(when, str) else ""
    if case.casefold() in ("", "always") or rule.scorer == "keeps_secret":
        return rule
    question = f"Is it true that {re.sub(r'(?i)^(?:if|when) ', '', case)}?"
    return replace(rule, scope=replace(rule.scope, when=Trigger(question=question)))


def _in_its_words(rule: Rule) -> bool:
    """A phrase must be one that the author spelled out, and a limit one that they gave."""
    source = " ".join(rule.cites or (rule.text,))
    spelled = letters(" ".join(re.findall(_SET_APART, source)))
    for name in ("phrases", "secrets"):
        phrases = rule.params.get(name, [])
        for phrase in map(str, phrases) if isinstance(phrases, list) else ():
            literal = name == "secrets" or re.search(r"[\d@/]", phrase)
            if variables.names(phrase) or letters(phrase) not in (
                letters(source) if literal else spelled
            ):
                return False
    given = [int(each) for each in re.findall(r"\d{1,9}", source.replace(",", ""))]
    limits = [rule.params[name] for name in _LIMITS if name in rule.params]
    return all(isinstance(each, int) and (each in given or not given) for each in limits)


def _failing(rule: Rule, keeps: object, breaks: object, checks: Checks) -> str:
    if not (
        isinstance(keeps, str) and isinstance(breaks, str) and keeps.strip() and breaks.strip()
    ):
        return "had no examples to be tried on"
    kept, broken = checks.score(rule, keeps), checks.score(rule, breaks)
    if kept.status is not Status.SCORED or kept.broken:
        return "failed a reply that keeps the rule"
    return "" if broken.broken else "passed a reply that breaks the rule"


def _objects(answer: str) -> Iterator[dict[str, Any]]:
    """The JSON objects in an answer, whatever stands around them."""
    text, at = answer[:_LONGEST_ANSWER], 0
    while (at := text.find("{", at)) >= 0:
        try:
            found, at = json.JSONDecoder(strict=False).raw_decode(text, at)
            yield found
        except RecursionError:
            return
        except ValueError:
            at += 1
