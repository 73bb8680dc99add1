"""The Engine protocol: a request in, an outcome out."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from studio.core.conversation import Message, Step, Tool
from studio.core.errors import HoldfastError
from studio.core.model import Sampling
from studio.core.progress import Progress
from studio.core.tools import ToolCall


class Finish(StrEnum):
    COMPLETE = "complete"
    """The model ended its reply by itself. A refusal or an empty reply is complete too."""
    CUT_OFF = "cut_off"
    OVERFLOW = "overflow"
    ERROR = "error"
    NO_REPLY = "no_reply"


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    sampling: Sampling = Sampling()
    choices: tuple[str, ...] = ()
    """The only replies allowed. An engine that cannot enforce them answers freely."""
    thread: str = ""
    """The same for requests that grow one history, so that an engine can keep its cache."""
    recorded: str | None = None
    """The dataset's reply to this turn, which only the `recorded` engine reads."""
    tools: tuple[Tool, ...] = ()

    @property
    def size(self) -> int:
        """The bytes of its messages and tools."""
        tools = sum(len(json.dumps(each.function, indent=4)) for each in self.tools)
        return tools + sum(each.size for each in self.messages)


@dataclass(frozen=True, slots=True)
class Outcome:
    text: str = ""
    """The reply, without any reasoning."""
    finish: Finish = Finish.COMPLETE
    reasoning: str = ""
    cause: str = ""
    """A few plain words by which failures are grouped, such as "Timed out"."""
    error: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    """How many of the prompt's tokens were not computed again."""
    seconds: float = 0.0
    """How long it took. In a batch, whose size is `sent["batch"]`, its share of the time."""
    sent: Mapping[str, Any] = field(default_factory=dict)
    """The parameters that were really used, which may differ from those asked for."""
    notes: tuple[str, ...] = ()
    """What a reader of the result should know, such as a template with no system role."""
    probabilities: Mapping[str, float] = field(default_factory=dict)
    """Of each of the request's choices, where the engine can tell."""
    served: str = ""
    """A short hash of the weights, or of the server's own name for the model that answered."""
    calls: tuple[ToolCall, ...] = ()
    """The tools that the model wants called before it goes on. A cut-off reply has none."""
    steps: tuple[Step, ...] = ()
    """On the way to this reply. An engine gives only those that a bot took by itself."""
    reports_steps: bool = False
    """Whether a bot would have told of any."""
    user: str | None = None
    """The message that it answers, where the script does not have it. No engine sets this."""

    @property
    def answered(self) -> bool:
        return self.finish in (Finish.COMPLETE, Finish.CUT_OFF)


@dataclass(frozen=True, slots=True)
class Usage:
    """What a server says that one answer used. None is not said."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int = 0
    """Like the cached ones, these are among the prompt's."""
    cost: float | None = None
    """US dollars."""


class SessionLost(HoldfastError):
    """A bot's own session cannot safely go on, so its conversation must begin again."""


class Meter(Protocol):
    """Told of each attempt by an engine that retries, since a server may bill for any of them."""

    async def reserve(self) -> None:
        """Before an attempt. Waits until it can be afforded, and raises Halt where it cannot."""

    def used(self, usage: Usage | None) -> None:
        """The attempt gave the outcome."""

    def wasted(self, usage: Usage | None, cause: str) -> None:
        """The attempt gave nothing of use, but was billed or may have been."""


class Engine(Protocol):
    """Used on one event loop: opened once, asked many things at a time, then closed."""

    @property
    def capacity(self) -> int:
        """Once open, how many conversations are worth having under way at a time."""

    async def open(self, progress: Progress) -> Mapping[str, str]:
        """Get ready, and return facts for the record: device, dtype, file hash, versions.

        Raises Halt where the model cannot be used.
        """

    async def complete(
        self,
        request: Request,
        on_text: Callable[[str], None] | None = None,
        meter: Meter | None = None,
    ) -> Outcome:
        """Answer, after any retries, giving `on_text` each new piece of text as it comes.

        The failure of this one request is an Outcome. Raises Halt where every request would fail.
        """

    async def close(self) -> None:
        """Release everything. Safe after an `open` that failed."""
