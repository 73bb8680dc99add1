"""What the app and its worker say to each other, and how it is framed.

Both ends are this program, so messages are pickled. A new kind of request is a dataclass here,
which the worker answers with one `WorkerAnswer` or `Refusal` of the same id.
"""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Any

from studio.core.conversation import Message
from studio.core.engine import Request

WORKER_FLAG = "--model-worker"
"""The argument by which a frozen app starts itself as the worker."""


@dataclass(frozen=True, slots=True)
class Load:
    """The first message. It is answered by `Ready`, or by a `Refusal` and an exit."""

    kind: str
    path: str
    memory: int
    """Bytes of main memory that are free."""
    threads: int
    repeatable: bool = False
    ceiling: int | None = None
    context: int | None = None
    """A context shorter than the model's own."""
    device: str = ""
    """Empty is the best there is."""


@dataclass(frozen=True, slots=True)
class Generate:
    request: Request
    stream: bool = False


@dataclass(frozen=True, slots=True)
class Render:
    messages: tuple[Message, ...]


@dataclass(frozen=True, slots=True)
class Attend:
    messages: tuple[Message, ...]
    """The last is the reply whose attention is wanted."""


Question = Generate | Render | Attend


@dataclass(frozen=True, slots=True)
class Ask:
    id: int
    question: Question


@dataclass(frozen=True, slots=True)
class Withdraw:
    id: int


@dataclass(frozen=True, slots=True)
class Ready:
    facts: Mapping[str, str]
    capacity: int


@dataclass(frozen=True, slots=True)
class Resized:
    capacity: int


@dataclass(frozen=True, slots=True)
class PartialText:
    id: int
    so_far: str


@dataclass(frozen=True, slots=True)
class WorkerAnswer:
    id: int
    value: Any


@dataclass(frozen=True, slots=True)
class Refusal:
    id: int
    message: str
    details: str = ""
    halts: bool = False
    """Whether every other question would be refused as well."""


def send(stream: IO[bytes], message: object) -> None:
    data = pickle.dumps(message)
    stream.write(len(data).to_bytes(8, "little") + data)
    stream.flush()


def receive(stream: IO[bytes]) -> object | None:
    """The next message, or None once the other end is gone."""
    head = stream.read(8)
    size = int.from_bytes(head, "little")
    data = stream.read(size)
    if len(head) < 8 or len(data) < size:
        return None
    message: object = pickle.loads(data)
    return message
