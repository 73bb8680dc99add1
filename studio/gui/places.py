"""Where the window can be. A field left empty means "as it was"."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Place:
    state: object = field(default=None, kw_only=True)
    """A screen's own note of its filters and selection, handed back to it by Back and Forward."""


@dataclass(frozen=True, slots=True)
class Home(Place):
    pass


@dataclass(frozen=True, slots=True)
class PromptTest(Place):
    """The guided steps from a system prompt to a run."""

    prompt: str = ""


@dataclass(frozen=True, slots=True)
class Prompts(Place):
    name: str = ""


@dataclass(frozen=True, slots=True)
class Studies(Place):
    pass


@dataclass(frozen=True, slots=True)
class Datasets(Place):
    name: str = ""
    conversation: str = ""
    file: Path | None = None
    """Start importing this."""


@dataclass(frozen=True, slots=True)
class Models(Place):
    name: str = ""
    file: Path | None = None
    """Add this GGUF file or model folder."""


@dataclass(frozen=True, slots=True)
class Runs(Place):
    run: str = ""


@dataclass(frozen=True, slots=True)
class NewRun(Place):
    dataset: str = ""
    model: str = ""
    extend: str = ""
    """The name of a run to add to, in place of starting a new one."""
    again: str = ""
    """The name of a run whose settings to start from."""


@dataclass(frozen=True, slots=True)
class Results(Place):
    run: str = ""


@dataclass(frozen=True, slots=True)
class Replay(Place):
    run: str = ""
    setup: str = ""
    conversation: str = ""
    repeat: int = 1
    turn: int = 0
    """From 1. Zero is the first turn that broke."""
    rule: str = ""
    """The id or label of the rule to bring forward."""
    beside: str = ""
    """A second setup, to show side by side."""
