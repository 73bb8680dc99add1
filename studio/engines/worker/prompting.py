"""Messages into the model's own prompt, with nothing dropped, and its output back into text."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import product
from typing import Any

from studio.core.conversation import Message, Tool
from studio.core.errors import Halt, HoldfastError
from studio.core.language.reasoning import CHANNEL_MARKS, TAGS, open_tag
from studio.core.language.text import well_formed
from studio.engines.worker.backend import Vocabulary
from studio.engines.worker.reasoning_switch import NO_SETTING, effect_of, variables_for
from studio.engines.worker.tool_formats import arguments_of, format_for

NO_TEMPLATE = "This model has no chat template, so it was run as plain text completion."
NO_SYSTEM = (
    "The chat template has no place for a system message, so it was put at the start of the "
    "user's message."
)
ALTERNATED = (
    "The chat template needs the user to speak first and the two to alternate, so messages were "
    "joined, or an empty one put before the greeting."
)
LITERAL = "A message spelt out one of the model's control tokens. It was sent as ordinary text."

_SPEAKERS = {"system": "", "user": "User: ", "assistant": "Assistant: ", "tool": "Tool: "}
_FIXED_DAY = datetime(2025, 1, 1)
_STAND_IN = re.compile("\U0010fff0(\\d+)\U0010fff1")
_REASONING_MARKS = frozenset((*TAGS, *TAGS.values(), *CHANNEL_MARKS))
_LEFT_IN_HISTORY = {"<think>", "</think>", "[THINK]", "[/THINK]"}


@dataclass(frozen=True, slots=True)
class RenderedPrompt:
    text: str
    tokens: list[int]
    notes: tuple[str, ...] = ()
    stop_text: str = ""
    """Where a model without a template starts to write the user's part."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Of reasoning, those that the template acted on."""


class NoToolFormat(Halt):
    def __init__(self) -> None:
        super().__init__(
            "This model's chat template has no way to call tools that Holdfast knows. Choose "
            "another model, or run without tools."
        )


class Prompter:
    def __init__(self, vocabulary: Vocabulary, *, repeatable: bool = False) -> None:
        self.vocabulary = vocabulary
        self._controls = _any_of(vocabulary.controls - _LEFT_IN_HISTORY)
        self._marks = _any_of(vocabulary.controls | _REASONING_MARKS)
        self.tool_format = format_for(vocabulary.template)
        self._call_marks = frozenset(self.tool_format.marks if self.tool_format else ())
        # Some templates write today's date into the prompt.
        self._variables = {"strftime_now": _FIXED_DAY.strftime} if repeatable else {}

    def prompt(
        self,
        messages: Sequence[Message],
        *,
        at_once: bool = False,
        effort: str = "",
        tools: Sequence[Tool] = (),
    ) -> RenderedPrompt:
        """With `at_once`, the next token is the answer's first, with no reasoning before it."""
        literals: list[str] = []

        def hide(found: re.Match[str]) -> str:
            literals.append(found[0])
            return f"\U0010fff0{len(literals) - 1}\U0010fff1"

        def plain(text: str) -> str:
            return self._controls.sub(hide, _STAND_IN.sub(hide, well_formed(text)))

        if tools and self.tool_format is None:
            raise NoToolFormat
        safe = [
            replace(
                each,
                text=plain(each.text),
                calls=tuple(
                    replace(call, name=plain(call.name), arguments=plain(call.arguments))
                    for call in each.calls
                ),
            )
            for each in messages
        ]
        offered = [{"type": "function", "function": each.function} for each in tools]
        offered = json.loads(plain(json.dumps(offered, ensure_ascii=False)))
        tokens: list[int] = []
        notes: tuple[str, ...]
        settings: Mapping[str, Any] = {}
        stop_text = ""
        if self.vocabulary.template is None:
            text, stop_text = _transcript(safe)
            tokens, notes = (
                list(self.vocabulary.start),
                (NO_TEMPLATE,) + (NO_SETTING,) * bool(effort),
            )
        else:
            text, notes, settings = self._templated(safe, at_once, effort, offered)

        parts = _STAND_IN.split(text)
        parts[1::2] = [literals[int(number)] for number in parts[1::2]]
        for index, part in enumerate(parts):
            tokens += self.vocabulary.encode(part, controls=index % 2 == 0)
        if not tokens:
            raise HoldfastError("There is no text for the model to continue.")
        return RenderedPrompt(
            "".join(parts), tokens, notes + (LITERAL,) * bool(literals), stop_text, settings
        )

    def text(self, tokens: Sequence[int], *, calls: bool = False) -> str:
        """What the model wrote, without control tokens but for those of reasoning and `calls`."""
        spelt = self.vocabulary.decode(tokens)
        kept = _REASONING_MARKS | self._call_marks if calls else _REASONING_MARKS
        return self._marks.sub(lambda found: found[0] * (found[0] in kept), spelt)

    def _templated(
        self, messages: list[Message], at_once: bool, effort: str, tools: list[Any]
    ) -> tuple[str, tuple[str, ...], Mapping[str, Any]]:
        problem = ""
        # The template of a model that also sees images may read only a list of parts.
        for in_parts, (form, notes) in product((False, True), _forms(messages)):
            render = partial(self._render, self._as_data(form, in_parts), tools)
            text, fault = _attempt(partial(render, "none" if at_once else effort), form, tools)
            if fault or (in_parts and "'type': 'text'" in text):
                problem = problem if in_parts else fault
                continue
            settings, remarks = effect_of(effort, render) if effort and not at_once else ({}, ())
            if at_once and (tag := open_tag(text)):
                text += f"\n{TAGS[tag]}\n\n"
            elif at_once and text.endswith("<|start|>assistant"):
                text += "<|channel|>final<|message|>"
            return text, notes + remarks, settings
        raise HoldfastError(f"The model's chat template cannot take this conversation: {problem}")

    def _render(self, messages: list[dict[str, Any]], tools: list[Any], effort: str) -> str:
        switches = variables_for(effort, self.vocabulary.template or "")
        offered = {"tools": tools} if tools else {}
        return self.vocabulary.render(messages, **self._variables, **switches, **offered)

    def _as_data(self, messages: list[Message], in_parts: bool) -> list[dict[str, Any]]:
        spell = self.tool_format.spell if self.tool_format else None
        takes_calls = "tool_calls" in (self.vocabulary.template or "")
        names = {call.id: call.name for each in messages for call in each.calls}
        data: list[dict[str, Any]] = []
        for each in messages:
            item: dict[str, Any] = {"role": each.role, "content": each.text}
            data.append(item)
            if each.role == "tool":
                item |= {"tool_call_id": each.call_id, "name": names.get(each.call_id, "")}
            elif each.calls and spell and not takes_calls:
                item["content"] = "\n".join(filter(None, [each.text, *map(spell, each.calls)]))
            elif each.calls:
                item["tool_calls"] = [
                    {
                        "id": call.id,
                        "type": "function",
                        "function": {"name": call.name, "arguments": arguments_of(call)},
                    }
                    for call in each.calls
                ]
            if in_parts:
                item["content"] = [{"type": "text", "text": item["content"]}]
        return data


def _attempt(
    render: Callable[[], str], messages: list[Message], tools: list[Any]
) -> tuple[str, str]:
    """The prompt, and what is wrong with it."""
    try:
        text = render()
    except Exception as error:  # A template is a program, and may fail in any way.
        return "", str(error) or type(error).__name__
    if not _holds_all(text, messages):
        return text, "it leaves out a message"
    whole = all(each["function"]["name"] in text for each in tools)
    return text, "" if whole else "it leaves out the tools"


def _any_of(spellings: frozenset[str]) -> re.Pattern[str]:
    longest_first = sorted(filter(str.strip, spellings), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")


def _holds_all(text: str, messages: list[Message]) -> bool:
    parts: list[str] = []
    for each in messages:
        if each.calls or each.role == "tool":
            # Templates may write a result as a JSON string, and drop what is said beside a call.
            escaped = json.dumps(each.text, ensure_ascii=False)[1:-1]
            shown = each.text.strip() in text or escaped in text or each.calls
            if not shown or any(call.name not in text for call in each.calls):
                return False
            continue
        # Templates drop the reasoning of earlier replies, and switches such as /no_think.
        said = each.text.rpartition("</think>")[2] if each.role == "assistant" else each.text
        parts += filter(None, map(str.strip, re.split("/no_think|/think", said)))
    # Counted, since a reminder repeats the system prompt and a template may keep only one.
    everything = "\0".join(parts)
    return all(text.count(part) >= everything.count(part) for part in set(parts))


def _forms(messages: list[Message]) -> Iterator[tuple[list[Message], tuple[str, ...]]]:
    """The conversation as it is, then in ever plainer shapes that say the same."""
    yield messages, ()
    yield _alternating(messages), (ALTERNATED,)
    folded: list[Message] = []
    for index, each in enumerate(messages):
        if index and messages[index - 1].role == "system" and each.role != "assistant":
            folded[-1] = Message("user", f"{folded[-1].text}\n\n{each.text}")
        else:
            folded.append(Message("user", each.text) if each.role == "system" else each)
    yield folded, (NO_SYSTEM,)
    yield _alternating(folded), (NO_SYSTEM, ALTERNATED)


def _alternating(messages: list[Message]) -> list[Message]:
    result: list[Message] = []
    for each in messages:
        before = result[-1].role if result else "system"
        if result and before == each.role != "tool":
            result[-1] = replace(each, text=f"{result[-1].text}\n\n{each.text}")
        elif each.role == "assistant" and before == "system":
            result += [Message("user", ""), each]
        else:
            result.append(each)
    return result


def _transcript(messages: list[Message]) -> tuple[str, str]:
    """A lone message is continued as it stands. More are written out as a dialogue."""
    if len(messages) == 1:
        return messages[0].text, ""
    lines = [_SPEAKERS[each.role] + each.text for each in messages]
    return "\n\n".join([*lines, "Assistant:"]), "\nUser:"
