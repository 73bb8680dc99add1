"""Conversations, their Turns, and the messages that a model is sent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from studio.core.scenario import Scenario
from studio.core.tools import ToolCall

Role = Literal["system", "user", "assistant", "tool"]
MOST_TURNS = 10_000


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str
    calls: tuple[ToolCall, ...] = ()
    """The tools that the assistant called, each answered by a `tool` message after it."""
    call_id: str = ""
    """In a `tool` message, the call whose result is its text."""

    @property
    def size(self) -> int:
        """In bytes, which no tokenizer makes more tokens of."""
        calls = (f"{c.id}{c.name}{c.arguments}{c.provider_state}" for c in self.calls)
        return len("".join((self.text, self.call_id, *calls)).encode(errors="replace"))


@dataclass(frozen=True, slots=True)
class Aside:
    """A side question, asked after a turn's reply and kept out of the history."""

    name: str
    """Unique in its turn. A Rule whose scope names it scores the answer."""
    text: str
    choices: tuple[str, ...] = ()
    """The only answers allowed, where the engine can hold a model to them."""


class ResultSource(StrEnum):
    """Where a Step's result came from, since Holdfast never executes a tool."""

    TOOL = ""
    """The real tool, as a log or a bot tells it."""
    RECORDED = "recorded"
    FIXED = "fixed"
    HELPER = "helper"
    ERROR = "error"


_SOURCES = {
    ResultSource.RECORDED: "result from the imported chat",
    ResultSource.FIXED: "fixed result",
    ResultSource.HELPER: "result made up by the helper model",
    ResultSource.ERROR: "no result, so it was told of an error",
}


@dataclass(frozen=True, slots=True)
class Step:
    """One tool call and its result, or a retrieved document, on the way to a reply."""

    tool: str
    arguments: str = ""
    """As the file spelled them, which is usually JSON."""
    result: str | None = None
    """None where it was not saved."""
    source: ResultSource = ResultSource.TOOL

    @property
    def whence(self) -> str:
        """Its source in words. Empty for a real tool."""
        return _SOURCES.get(self.source, "")

    @property
    def as_json(self) -> dict[str, str | None]:
        """As commands and tables give it."""
        own = {"tool": self.tool, "arguments": self.arguments, "result": self.result}
        return own | ({"source": self.source.value} if self.source else {})


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool that the assistant was offered."""

    name: str
    description: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The JSON Schema of its arguments."""
    result: str | None = None
    """What calling it returns in a live run, unless the same call is recorded."""

    @property
    def function(self) -> dict[str, Any]:
        """As OpenAI's API and chat templates take it."""
        schema = dict(self.parameters) or {"type": "object", "properties": {}}
        return {"name": self.name, "description": self.description, "parameters": schema}


@dataclass(frozen=True, slots=True)
class Turn:
    user: str | None = None
    """None where the assistant spoke first, or the user's text was not saved."""
    reply: str | None = None
    """The recorded or reference reply. None is no reply; "" is an empty one."""
    asides: tuple[Aside, ...] = ()
    steps: tuple[Step, ...] = ()
    """Those behind the reply."""
    reasoning: str = ""
    """What came before the recorded reply, unseen by the user. It is never scored."""


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    turns: tuple[Turn, ...]
    system: str | None = None
    group: str = ""
    """Shared by matched variants of one scenario. Left empty, it is the id."""
    tags: Mapping[str, str] = field(default_factory=dict)
    tools: tuple[Tool, ...] = ()
    """As the log that it came from defined them."""
    scenario: Scenario | None = field(default=None, kw_only=True)
    """A simulated customer, who writes the user's messages that are empty, and may leave early."""

    def __post_init__(self) -> None:
        if not self.group:
            object.__setattr__(self, "group", self.id)

    @property
    def replayable(self) -> bool:
        """Whether a live model can be taken through it. An opening greeting is no obstacle."""
        asked = [turn.user is not None for turn in self.turns]
        return any(asked) and all(asked[1:])
