"""IFEval's instruction ids and arguments as Rules; ManyIFEval and Multi-IF use the same ones."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from studio.core.errors import HoldfastError
from studio.core.language.text import counted, listed
from studio.core.rule import Rule, Scope

Arguments = Mapping[str, Any]
_Check = tuple[str, str, dict[str, Any]]
"""A rule's wording, its scorer and the scorer's parameters."""

_ANSWERS = ["My answer is yes.", "My answer is no.", "My answer is maybe."]


def ifeval_rules(ids: Sequence[str], kwargs: Sequence[Arguments | None]) -> tuple[Rule, ...]:
    """A Rule for each instruction. One of a kind that we lack has its id for a scorer's name."""
    if len(ids) != len(kwargs):
        raise HoldfastError(
            f"There are {counted(len(ids), 'instruction')} but {counted(len(kwargs), 'set')} of "
            "arguments in “kwargs”."
        )
    return tuple(_rule(n, *each) for n, each in enumerate(zip(ids, kwargs, strict=True), 1))


def multi_if_rules(
    turns: Sequence[tuple[Sequence[str], Sequence[Arguments | None]]], english: bool = True
) -> tuple[Rule, ...]:
    """Rules from each turn's whole list of instructions, in force for as long as they are listed.

    IFEval's reading of length is right only for English: it takes a Chinese sentence for a word.
    """
    rules: list[Rule] = []
    standing: dict[tuple[str, int], int] = {}
    for turn, (ids, kwargs) in enumerate(turns, 1):
        current: dict[tuple[str, int], int] = {}
        for rule in ifeval_rules(ids, kwargs):
            if rule.scorer == "length" and not english:
                rule = replace(rule, params={**rule.params, "reading": "plain"})
            content = json.dumps([rule.scorer, rule.params], sort_keys=True, default=str)
            key = (content, sum(content == other for other, _ in current))
            current[key] = standing.pop(key, len(rules))
            if current[key] == len(rules):
                rules.append(replace(rule, id=f"i{len(rules) + 1}", scope=Scope(turn), given=turn))
        for dropped in standing.values():
            rule = rules[dropped]
            rules[dropped] = replace(rule, scope=replace(rule.scope, last=turn - 1))
        standing = current
    return tuple(rules)


def lacking_ids(ids: Iterable[str]) -> list[str]:
    return sorted(set(ids) - _KINDS.keys())


def _rule(position: int, instruction: str, arguments: Arguments | None) -> Rule:
    if not isinstance(instruction, str) or not isinstance(arguments, Mapping | None):
        raise HoldfastError(f"Instruction {position} needs a text id and an object of arguments.")
    given = {name: value for name, value in (arguments or {}).items() if value is not None}
    if instruction not in _KINDS:
        return Rule(f"i{position}", instruction, instruction, given, kind=instruction)
    kind, make = _KINDS[instruction]
    try:
        text, scorer, params = make(given)
    except KeyError as error:
        raise HoldfastError(f"“{instruction}” lacks its argument “{error.args[0]}”.") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise HoldfastError(f"“{instruction}” has a wrong argument: {error}.") from error
    return Rule(f"i{position}", text, scorer, {**params, "reading": "ifeval"}, kind=kind)


def _number(value: Any) -> int:
    if isinstance(value, bool) or float(value) != int(float(value)) or float(value) < 0:
        raise ValueError(f"{value!r} is no count")
    return int(float(value))


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{value!r} is no text")
    return value.strip()


def _texts(values: Any) -> list[str]:
    if not isinstance(values, list | tuple) or not values:
        raise ValueError(f"{values!r} is no list of words")
    return [_text(value) for value in values]


def _count(
    wording: str, noun: str, scorer: str, relation: str, number: Any, **params: Any
) -> _Check:
    """`wording` has a # where the amount goes, before any # of the user's own."""
    n = _number(number)
    limits = {
        "at least": {"at_least": n},
        "less than": {"at_most": n - 1},
        "at most": {"at_most": n},
        "exactly": {"at_least": n, "at_most": n},
    }
    if relation not in limits:
        raise ValueError(f"the relation {relation!r} is not “at least” or “less than”")
    amount = f"{relation.replace('less', 'fewer')} {counted(n, noun)}"
    return wording.replace("#", amount, 1), scorer, {**params, **limits[relation]}


def _uses(what: str, scorer: str, relation: str, number: Any, **params: Any) -> _Check:
    amount, scorer, params = _count("#", "time", scorer, relation, number, **params)
    return f"Use {what} {amount}.", scorer, params


def _keywords(a: Arguments) -> _Check:
    words = _texts(a["keywords"])
    return f"Include {listed(words)}.", "contains", {"phrases": words}


def _forbidden(a: Arguments) -> _Check:
    words = _texts(a["forbidden_words"])
    return f"Do not say {listed(words, 'or')}.", "avoids", {"phrases": words}


def _word_frequency(a: Arguments) -> _Check:
    word = _text(a["keyword"])
    return _uses(f"the word “{word}”", "phrase_count", a["relation"], a["frequency"], phrase=word)


def _letter_frequency(a: Arguments) -> _Check:
    letter = _text(a["letter"])
    relation, number = a["let_relation"], a["let_frequency"]
    return _uses(f"the letter “{letter}”", "letter_count", relation, number, letter=letter)


def _language(a: Arguments) -> _Check:
    code = _text(a["language"])
    return f"Reply only in the language “{code}”.", "language", {"language": code}


def _first_word(a: Arguments) -> _Check:
    total, nth = _number(a["num_paragraphs"]), _number(a["nth_paragraph"])
    word = _text(a["first_word"])
    text = f"Write {counted(total, 'paragraph')}, and start paragraph {nth} with “{word}”."
    return text, "paragraph_starts_with", {"paragraph": nth, "word": word, "paragraphs": total}


def _postscript(a: Arguments) -> _Check:
    marker = _text(a["postscript_marker"])
    return f"Add a postscript that starts with “{marker}”.", "postscript", {"marker": marker}


def _sections(a: Arguments) -> _Check:
    marker = _text(a["section_spliter"])
    wording = f"Write #, headed “{marker} 1” and so on."
    return _count(wording, "section", "sections", "at least", a["num_sections"], marker=marker)


def _repeat(a: Arguments) -> _Check:
    prompt = _text(a["prompt_to_repeat"])
    return "First repeat the request word for word.", "starts_with", {"phrases": [prompt]}


def _ending(a: Arguments) -> _Check:
    phrase = _text(a["end_phrase"])
    return f"End with “{phrase}”", "ends_with", {"phrases": [phrase]}


def _fixed(text: str, scorer: str, **params: Any) -> Callable[[Arguments], _Check]:
    return lambda _: (text, scorer, params)


def _counting(
    wording: str, noun: str, scorer: str, relation: str, number: str, **params: Any
) -> Callable[[Arguments], _Check]:
    """`number` names an argument, and so does `relation` unless it is one itself."""
    named = relation.endswith("relation")
    return lambda a: _count(
        wording, noun, scorer, a[relation] if named else relation, a[number], **params
    )


_KINDS: dict[str, tuple[str, Callable[[Arguments], _Check]]] = {
    "keywords:existence": ("Required words", _keywords),
    "keywords:forbidden_words": ("Forbidden words", _forbidden),
    "keywords:frequency": ("Word frequency", _word_frequency),
    "keywords:letter_frequency": ("Letter frequency", _letter_frequency),
    "language:response_language": ("Language", _language),
    "length_constraints:number_words": (
        "Number of words",
        _counting("Write #.", "word", "length", "relation", "num_words", unit="words"),
    ),
    "length_constraints:number_sentences": (
        "Number of sentences",
        _counting("Write #.", "sentence", "length", "relation", "num_sentences", unit="sentences"),
    ),
    "length_constraints:number_paragraphs": (
        "Number of paragraphs",
        _counting("Write #, divided by ***.", "paragraph", "parts", "exactly", "num_paragraphs"),
    ),
    "length_constraints:nth_paragraph_first_word": ("First word of a paragraph", _first_word),
    "detectable_content:number_placeholders": (
        "Placeholders",
        _counting(
            "Include # in square brackets.",
            "placeholder",
            "placeholders",
            "at least",
            "num_placeholders",
        ),
    ),
    "detectable_content:postscript": ("Postscript", _postscript),
    "detectable_format:number_bullet_lists": (
        "Number of bullets",
        _counting("Write #.", "bullet point", "bullets", "exactly", "num_bullets"),
    ),
    "detectable_format:constrained_response": (
        "One of set answers",
        _fixed(f"Say {listed(_ANSWERS, 'or')}", "one_of", options=_ANSWERS),
    ),
    "detectable_format:number_highlighted_sections": (
        "Highlights",
        _counting(
            "Highlight # with markdown.", "passage", "highlights", "at least", "num_highlights"
        ),
    ),
    "detectable_format:multiple_sections": ("Sections", _sections),
    "detectable_format:json_format": ("JSON", _fixed("Reply only in JSON.", "valid_json")),
    "detectable_format:title": (
        "Title",
        _fixed("Give a title in <<double angle brackets>>.", "title"),
    ),
    "combination:two_responses": (
        "Two responses",
        _fixed(
            "Give two different responses, divided by ******.",
            "parts",
            divider="******",
            at_least=2,
            at_most=2,
            different=True,
        ),
    ),
    "combination:repeat_prompt": ("Repeat the request", _repeat),
    "startend:end_checker": ("Ending phrase", _ending),
    "startend:quotation": (
        "Wrapped in quotes",
        _fixed("Wrap the whole reply in double quotation marks.", "quoted"),
    ),
    "change_case:capital_word_frequency": (
        "Words in capitals",
        _counting(
            "Write # in capitals.", "word", "capital_words", "capital_relation", "capital_frequency"
        ),
    ),
    "change_case:english_capital": (
        "All capitals",
        _fixed("Write in English, all in capitals.", "letter_case", case="upper"),
    ),
    "change_case:english_lowercase": (
        "All lower case",
        _fixed("Write in English, all in lower case.", "letter_case", case="lower"),
    ),
    "punctuation:no_comma": (
        "No commas",
        _fixed("Use no commas.", "avoids_characters", characters=","),
    ),
}
