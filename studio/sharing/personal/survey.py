"""Reading the conversations once, for the tags and the values that identify people."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from studio.core.conversation import Conversation, Step
from studio.sharing.personal import credentials, fields, patterns
from studio.sharing.personal.fields import Holds
from studio.sharing.personal.known import KnownValues

_LINE = re.compile(r"(?m)^[\s*•-]{0,6}+([^\W\d][\w ]{1,30}+)\*{0,2}: *+\*{0,2}([^\n]{2,200}+)$")


@dataclass(frozen=True, slots=True)
class Survey:
    tags: dict[str, Holds]
    """Those that identify a person, with what they hold."""
    values: dict[str, list[str]]
    """Of each of those tags."""


def of_tags(
    chats: Iterable[Conversation], has_detail: Callable[[str], bool], rules: Container[str] = ()
) -> Survey:
    """A value that is one of the `rules`, such as the rule that a customer tempts, is no one's."""
    columns: defaultdict[str, list[str]] = defaultdict(list)
    for chat in chats:
        for tag, value in chat.tags.items():
            if value not in rules:
                columns[tag].append(value)
    found = {tag: fields.of_column(tag, values, has_detail) for tag, values in columns.items()}
    tags = {tag: holds for tag, holds in found.items() if holds}
    return Survey(tags, {tag: list(dict.fromkeys(columns[tag])) for tag in tags})


def learn(chat: Conversation, known: KnownValues) -> None:
    """What a user or a tool gives away once, a reply or a judge may repeat with no telling word."""
    asked = ""
    for _, text in chat.scenario.lines if chat.scenario else ():
        learn_from_message(text, known)
    for turn in chat.turns:
        said = turn.user or ""
        learn_from_message(said, known)
        for word in credentials.in_answer(asked, said):
            known.add(word, "credentials")
        learn_from_steps(turn.steps, known)
        asked = turn.reply or ""


def learn_from_message(said: str, known: KnownValues) -> None:
    for holds, (start, end) in patterns.find(said):
        known.add(said[start:end], holds)


def learn_from_steps(steps: Iterable[Step], known: KnownValues) -> None:
    for step in steps:
        for text in (step.arguments, step.result or ""):
            for value, holds in _in_record(text):
                known.add(value, holds)


def _in_record(text: str) -> list[tuple[str, Holds]]:
    with suppress(ValueError, RecursionError):
        return list(_in_json(json.loads(text), ""))
    return list(_in_json(dict(_LINE.findall(text)), ""))


def _in_json(value: Any, heading: str) -> Iterator[tuple[str, Holds]]:
    if isinstance(value, list):
        for each in value:
            yield from _in_json(each, heading)
    elif isinstance(value, dict):
        others = (key for key in value if not fields.is_bare_name(key))
        of_a_person = fields.names_a_role(heading) or any(map(fields.by_heading, others))
        for key, each in value.items():
            if of_a_person or not fields.is_bare_name(key):
                yield from _in_json(each, key)
    elif isinstance(value, str | int) and (holds := fields.by_heading(heading)):
        yield str(value), holds
