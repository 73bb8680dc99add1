"""Answering a model's tool calls without executing them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from studio.core.conversation import Conversation, Message, ResultSource, Step, Tool
from studio.core.model import Model, Sampling
from studio.core.tools import ToolCall
from studio.core.transcript import Transcript

MOST_STEPS = 30
"""In one turn. A model that calls more is cut off."""
NO_RESULT = "The tool is not available just now."

_BRIEF = (
    "You stand in for a software tool in a test. Write only what the tool returns for the call: "
    "short, realistic JSON with invented but plausible values, which agrees with the earlier "
    "results and with what the user said. Do not talk to the user, and do not explain."
)
_SHOWN = 6
_LONGEST = 1500
_FENCE = re.compile(r"\A```\w*\s*|\s*```\Z")


def arguments_of(text: str) -> dict[str, Any] | None:
    """None where they are no JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text.strip() or "{}"), dict):
            return found
    return None


def refused(call: ToolCall, why: str) -> Step:
    return Step(call.name, call.arguments, json.dumps({"error": why}), ResultSource.ERROR)


def known_result(
    call: ToolCall, tools: Sequence[Tool], script: Conversation, turn: int, made: Sequence[Step]
) -> Step | None:
    """The recorded result, else the fixed one. `made` are the turn's steps so far."""
    tool = next((each for each in tools if each.name == call.name), None)
    if tool is None:
        return refused(call, f"There is no tool named {call.name}.")
    if (arguments := arguments_of(call.arguments)) is None:
        return refused(call, "The arguments are not a JSON object.")

    def same(steps: Sequence[Step]) -> list[str]:
        return [
            step.result
            for step in steps
            if step.tool == call.name and step.result is not None
            if arguments_of(step.arguments) == arguments
        ]

    # A record can change during a chat, so the last result up to here comes before any later one.
    now = same(script.turns[turn - 1].steps)
    before = [result for each in script.turns[: turn - 1] for result in same(each.steps)]
    later = [result for each in script.turns[turn:] for result in same(each.steps)]
    if found := now[len(same(made)) :] or now[-1:] or before[-1:] or later:
        return Step(call.name, call.arguments, found[0], ResultSource.RECORDED)
    return (
        None
        if tool.result is None
        else Step(call.name, call.arguments, tool.result, ResultSource.FIXED)
    )


def question(
    call: ToolCall, script: Conversation, said: Transcript, turn: int, made: Sequence[Step]
) -> tuple[Message, ...]:
    """For the helper model, which is not shown the system prompt and so cannot favour its rules."""
    tool = next(each for each in said.tools if each.name == call.name)
    earlier = [*(step for each in said.turns[: turn - 1] for step in each.steps), *made]
    examples = [s for each in script.turns for s in each.steps if s.tool == call.name and s.result]
    parts = {
        "The tool": [f"{tool.name}: {tool.description}", json.dumps(tool.parameters)],
        "What the user said": [each.user or "" for each in said.turns[:turn]][-_SHOWN:],
        "Examples of its results": [_line(step) for step in examples[:2]],
        "Earlier results": [_line(step) for step in earlier[-_SHOWN:]],
        "The call to answer": [f"{call.name} {call.arguments}"],
    }
    text = "\n\n".join(
        "\n".join((f"{heading}:", *(line[:_LONGEST] for line in lines)))
        for heading, lines in parts.items()
        if lines
    )
    return Message("system", _BRIEF), Message("user", text)


def sampling_for(helper: Model) -> Sampling:
    """A local model would reason for minutes. A hosted one may, and must not be cut off for it."""
    return Sampling(400, reasoning_effort="none") if helper.local else Sampling(3000)


def written(call: ToolCall, answer: str) -> Step:
    result = _FENCE.sub("", answer.strip())
    return (
        Step(call.name, call.arguments, result, ResultSource.HELPER)
        if result
        else refused(call, NO_RESULT)
    )


def _line(step: Step) -> str:
    return f"{step.tool} {step.arguments} returned {step.result}"
