"""Filling a bot's request. Values go into parsed data, once, so no text can change its shape."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from studio.core.conversation import Message

NAMES = ("message", "history", "session", "system")
SECRET = "secret:"
"""Begins the name of a value that is kept apart from the definition."""
PLACEHOLDER = re.compile(r"\{\{\s*([^{}]*?)\s*\}\}")

Values = Mapping[str, str | Sequence[Message] | None]
"""None leaves out the field that holds only that placeholder."""


def names_in(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield from PLACEHOLDER.findall(template)
    elif isinstance(template, dict | list):
        for part in template.values() if isinstance(template, dict) else template:
            yield from names_in(part)


def filled(template: Any, values: Values) -> Any:
    if isinstance(template, dict):
        return {
            name: filled(part, values)
            for name, part in template.items()
            if _alone(part, values) is not None
        }
    if isinstance(template, list):
        items: list[Any] = []
        for part in template:
            # In a list, the history takes its place among the other messages.
            spread = isinstance(_alone(part, values), list | tuple)
            items += filled(part, values) if spread else [filled(part, values)]
        return items
    if not isinstance(template, str):
        return template
    if isinstance(history := _alone(template, values), list | tuple):
        return [{"role": each.role, "content": each.text} for each in history]
    return filled_text(template, values)


def filled_text(template: str, values: Values, escape: Callable[[str], str] = str) -> str:
    def text(found: re.Match[str]) -> str:
        value = values[found[1]] or ""
        if isinstance(value, str):
            return escape(value)
        return escape("\n".join(f"{each.role.title()}: {each.text}" for each in value))

    return PLACEHOLDER.sub(text, template)


def filled_address(template: str, values: Values) -> str:
    return filled_text(template, values, lambda text: quote(text, safe=""))


def _alone(part: Any, values: Values) -> str | Sequence[Message] | None:
    """The value of a string that is one placeholder and no more. Otherwise, empty text."""
    found = PLACEHOLDER.fullmatch(part) if isinstance(part, str) else None
    return values[found[1]] if found else ""
