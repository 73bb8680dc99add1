"""Putting a run of messages together into Turns."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from studio.core.conversation import Conversation, Step, Tool, Turn
from studio.datasets import limits
from studio.datasets.layout import Side, Unclear
from studio.datasets.messages.markup import html_as_text
from studio.datasets.messages.parts import (
    LoggedToolCall,
    Reasoning,
    ToolResult,
    Working,
    spelled_call,
)
from studio.datasets.reading import FileReading

Where = TypeVar("Where")
EMPTY = "Empty messages, kept as empty"


def side_of(reading: FileReading, speaker: str, place: str) -> Side:
    if side := reading.side(speaker):
        return side
    if not speaker.strip():
        raise Unclear(
            f"{reading.at(place)}: the message has no speaker. Fill it in, or say who that is.",
            "Add --role =user, --role =assistant or --role =skip.",
            speaker,
        )
    name = speaker.strip()[:60]
    raise Unclear(
        f"{reading.at(place)}: is “{name}” the user or the assistant?",
        "Add --role NAME=user, NAME=assistant, NAME=staff or NAME=skip; the name * "
        "stands for all others.",
        speaker,
    )


class _Workings:
    """The steps and the reasoning of the turn that is being put together."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.reasoning: list[str] = []
        self._unanswered: dict[str, deque[int]] = {}
        self._oldest = 0

    def add(self, part: Working) -> None:
        if isinstance(part, Reasoning):
            self.reasoning += [part.text.strip()] * bool(part.text.strip())
        elif isinstance(part, LoggedToolCall):
            for name in {part.id, part.tool} - {""}:
                self._unanswered.setdefault(name, deque()).append(len(self.steps))
            self.steps.append(Step(part.tool or "tool", part.arguments))
        elif (at := self._call_of(part)) is None:
            self.steps.append(Step(part.tool or "tool", "", part.text))
        else:
            self.steps[at] = replace(self.steps[at], result=part.text)

    def _call_of(self, result: ToolResult) -> int | None:
        """By its id, else by its tool's name, else the oldest call that still waits."""
        for name in (result.id, result.tool):
            waiting = self._unanswered.get(name)
            while waiting:
                if self.steps[at := waiting.popleft()].result is None:
                    return at
        while self._oldest < len(self.steps) and self.steps[self._oldest].result is not None:
            self._oldest += 1
        return self._oldest if self._oldest < len(self.steps) else None


def worked(turn: Turn, parts: Iterable[Working]) -> Turn:
    """The turn with the steps and the reasoning that were kept beside it."""
    workings = _Workings()
    for part in parts:
        workings.add(part)
    return _turn([turn.user], [turn.reply], workings)


def _turn(user: list[str | None], reply: list[str | None], workings: _Workings | None) -> Turn:
    if workings is None:
        if len(user) == 1 == len(reply):
            return Turn(user[0], reply[0])
        return Turn(joined(user), joined(reply))
    steps, reasoning = tuple(workings.steps), "\n\n".join(workings.reasoning)
    return Turn(joined(user), joined(reply), (), steps, reasoning)


def assemble(
    reading: FileReading,
    messages: Iterable[tuple[str, str | Working | None, Where]],
    place: Callable[[Where], str],
) -> tuple[str | None, tuple[Turn, ...]]:
    """The system prompt and the turns, from (speaker, text, where) in order."""
    system: list[str | None] = []
    turns: list[Turn] = []
    user: list[str | None] = []
    reply: list[str | None] = []
    workings: _Workings | None = None
    known, html, handed_over = reading.speakers, reading.html, False
    for speaker, text, where in messages:
        if not (text is None or isinstance(text, str)):
            workings = workings or _Workings()
            workings.add(text)
            continue
        side = known.get(speaker) or side_of(reading, speaker, place(where))
        if html and text:
            text = html_as_text(text)
        if side == "user":
            if reply or (user and (workings or handed_over)):
                turns.append(_turn(user, reply, workings))
                user, reply, workings = [], [], None
            handed_over = False
            user.append(text)
        elif side == "assistant":
            reply.append(text)
        elif side == "tool":
            workings = workings or _Workings()
            workings.add(spelled_call(text or "") or ToolResult("", speaker.strip(), text or ""))
            continue
        elif side == "system" and not (turns or user):
            system.append(text)
        else:
            what = "System messages inside a conversation"
            if side == "skip":
                what = f"Messages from “{speaker.strip()}”"
            elif side == "staff":
                what, handed_over = "Messages from the staff", True
            reading.leave_out(f"{what}, skipped", place(where), text)
            continue
        if text is None:
            reading.note("Messages with no text, read as not saved", place(where))
        elif not text or text.isspace():
            reading.note(EMPTY, place(where))
    if reading.scripted and len(user) > 1 and not (turns or reply):
        reading.state.notes.remark("The assistant never speaks, so each message is a turn.")
        turns = [Turn(text) for text in user]
    elif user or reply:
        turns.append(_turn(user, reply, workings))
    return joined(system) or None, tuple(turns)


def joined(texts: list[str | None]) -> str | None:
    """Several messages in a row from one side are one message."""
    if len(texts) == 1:
        return texts[0]
    if all(text is None for text in texts):
        return None
    return "\n\n".join(text for text in texts if text and text.strip())


def conversation(
    reading: FileReading,
    place: str,
    own_id: str,
    turns: tuple[Turn, ...],
    system: str | None = None,
    tags: Mapping[str, str] | None = None,
    group: str = "",
    within: str = "",
    tools: tuple[Tool, ...] = (),
) -> list[Conversation]:
    """The conversation under an id of its own, or nothing and a note where it has no turns."""
    if not turns:
        reading.note("Conversations with no messages, skipped", place)
        return []
    if len(turns) > limits.TURNS:
        raise Unclear(
            f"{reading.at(place)}: this conversation has {len(turns):,} turns, and the limit is "
            f"{limits.TURNS:,}. Check which column tells one conversation from another.",
            "Name it with --id-column.",
        )
    name = reading.identify(own_id, place, within)
    if not group and not (within or reading.part):
        # An id that one file repeats marks variants of one scenario, which are not independent.
        group = own_id
    return [Conversation(name, turns, system, group, tags or {}, tools)]
