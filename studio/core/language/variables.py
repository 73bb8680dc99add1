"""The blanks in a prompt, such as {{name}}: finding them, and filling them in."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from studio.core.conversation import Conversation
from studio.core.errors import HoldfastError
from studio.core.language.text import listed, well_formed
from studio.core.rule import Rule

_NAME = r"[^\W\d][\w.-]{0,60}"
_SPACED = r"[^\W\d][\w. -]{0,60}?"
_SHOUTED = r"[A-Z][A-Z\d]{0,30}(?:_[A-Z\d]{1,30}){1,6}"
_SURE = (
    rf"\{{\{{\{{ *({_SPACED}) *\}}\}}\}}",
    # A dollar sign before it is the price's, as in "up to ${{limit}}", and stays.
    rf"\{{\{{-? *[$.]?({_SPACED}) *(?:\|[^{{}}\n]{{1,100}})?-?\}}\}}",
    rf"\$\{{({_NAME})\}}",
    rf"%\(({_NAME})\)s",
    rf"<%= *({_NAME}) *%>",
)
_LIKELY = (
    rf"(?<![\w\\}}])\{{({_NAME})\}}",
    rf"\[\[ *({_SPACED}) *\]\]",
    rf"\[({_SHOUTED}|(?i:(?:company|business|brand|customer|client|user|product) name))\](?!\()",
    rf"(?<!\w)\$({_SHOUTED})\b",
    r"%([A-Z][A-Z\d_]{2,60})%",
)
"""These also stand in examples of code and of formats, so they count only outside backticks."""
_VARIABLE = re.compile("|".join(_SURE + _LIKELY))
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_SAMPLES = 3
_KEYWORDS = ("else", "end", "this")


def unfilled(blank: Iterable[str]) -> str:
    return (
        f"The system prompt has no value for {listed([*blank])}, so the model would be sent "
        "the blanks as they stand."
    )


@lru_cache(maxsize=8)
def find(text: str) -> tuple[tuple[str, int, int], ...]:
    """Each variable's name, start and end. One prompt is filled for many conversations."""
    return tuple(_found(text))


def _found(text: str) -> Iterator[tuple[str, int, int]]:
    without_code = _CODE.sub(lambda code: " " * len(code[0]), text)
    for found in _VARIABLE.finditer(text):
        form = found.lastindex or 0
        in_code = without_code[found.start()] == " "
        if found[form] not in _KEYWORDS and (form <= len(_SURE) or not in_code):
            yield found[form], *found.span()


def names(*texts: str) -> tuple[str, ...]:
    """In order of first use."""
    return distinct(name for text in texts for name, _, _ in find(text))


def distinct(spellings: Iterable[str]) -> tuple[str, ...]:
    """Those that one value would fill count as one."""
    first: dict[str, str] = {}
    for name in spellings:
        first.setdefault(key(name), name)
    return tuple(first.values())


def key(name: str) -> str:
    """The same for a column "Customer name" and the variable `customer_name`."""
    return re.sub(r"[\W_]", "", name.casefold())


def filled(text: str, values: Mapping[str, str]) -> str:
    """A variable with no value stays. A value is put in as it is, and is not searched again."""
    if not (values and find(text)):
        return text
    by_key = {key(name): value for name, value in values.items()}
    pieces, done = [], 0
    for name, start, end in find(text):
        if key(name) in by_key:
            pieces += [text[done:start], well_formed(by_key[key(name)])]
            done = end
    return "".join(pieces) + text[done:]


def in_rules(rules: Iterable[Rule], values: Mapping[str, str]) -> tuple[Rule, ...]:
    """Their wording, checks and cites, filled as the prompt is."""

    def fill(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return type(part)(map(fill, part))
        return filled(part, values) if isinstance(part, str) else part

    return tuple(
        replace(
            rule,
            text=fill(rule.text),
            params={name: fill(each) for name, each in rule.params.items()},
            cites=fill(rule.cites),
        )
        for rule in rules
    )


def template(conversations: Sequence[Conversation]) -> str:
    """The prompt that gives each of theirs when filled from its tags, or "" if none is found."""
    for sample in conversations[:_SAMPLES]:
        text = sample.system or ""
        for name, value in sorted(sample.tags.items(), key=lambda tag: -len(tag[1])):
            others = (each for each in conversations if each.tags.get(name) != value)
            if value and any(value not in (each.system or "") for each in others):
                text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "\uffff", text)
                text = text.replace("\uffff", f"{{{{{name}}}}}")
        if all(filled(text, each.tags) == each.system for each in conversations):
            return text
    return ""


def check_used(values: Iterable[str], *texts: str) -> None:
    """A value for a variable that is not there is a slip of the pen."""
    known = names(*texts)
    for name in values:
        if key(name) not in map(key, known):
            has = f"It has {listed(known)}." if known else "It has none to fill."
            raise HoldfastError(f"The prompt has no variable “{name}”. {has}")
