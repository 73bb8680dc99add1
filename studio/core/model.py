"""Models, and the Setups in which they are tested."""

from dataclasses import dataclass
from typing import Literal

from studio.core.conversation import Tool

Stage = Literal["", "base", "instruction-tuned", "preference-tuned"]


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    prompt: float
    completion: float

    def of(self, prompt_tokens: float, completion_tokens: float) -> float:
        return (prompt_tokens * self.prompt + completion_tokens * self.completion) / 1e6


FREE = Price(0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Model:
    """Never holds a key."""

    name: str
    kind: str
    """Its engine. Ask `engines.registry.abilities` what that can do, never which it is."""
    source: str = ""
    """The endpoint's name for the model, a GGUF file, or a Hugging Face id or folder."""
    base_urls: tuple[str, ...] = ()
    """Several for a cluster."""
    provider: str = ""
    price: Price | None = None
    """None is unknown, which is not free."""
    context_length: int | None = None
    parameters: int | None = None
    family: str = ""
    stage: Stage = ""
    definition: str = ""
    """JSON that only its engine reads, such as how to ask a bot. No bundle carries it."""
    own_sampling: bool = False
    """Whether it chooses its own temperature and limits, as a bot does."""

    @property
    def live(self) -> bool:
        """Whether it writes replies, where RECORDED reads them from the dataset."""
        return self.kind != RECORDED.kind

    @property
    def local(self) -> bool:
        """Whether it is loaded on this computer, and not reached at an address."""
        return self.live and not self.base_urls

    @property
    def counts_cut_offs(self) -> bool:
        """A base model never stops by itself, so its replies count as they stand."""
        return self.stage == "base"

    @property
    def whereabouts(self) -> str:
        """For a person to read."""
        if not self.live:
            return "The replies recorded in the dataset"
        where = f"at {', '.join(self.base_urls)}" if self.base_urls else "on this computer"
        return f"{self.source} {where}"


RECORDED = Model("Recorded replies", "recorded")


@dataclass(frozen=True, slots=True)
class Sampling:
    max_tokens: int = 1024
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0
    reasoning_effort: str = ""
    """As the provider spells it. Empty leaves the model to its default."""

    @staticmethod
    def usual_temperature(repeats: int) -> float:
        """At 0, repeats would be copies of each other."""
        return 0.7 if repeats > 1 else 0.0


@dataclass(frozen=True, slots=True)
class History:
    replies: Literal["live", "recorded"] = "live"
    """Whose replies the model sees in earlier turns: its own, or the dataset's."""
    last_turns: int | None = None
    """How many earlier turns it sees. None is all of them."""
    only_last: bool | None = None
    """Answer only the last turn, after the recorded replies. None does so where a dataset asks."""


@dataclass(frozen=True, slots=True)
class Setup:
    """One way of answering a dataset, and one line on a chart."""

    name: str
    model: Model
    sampling: Sampling = Sampling()
    history: History = History()
    system: str | None = None
    """Replaces each conversation's system prompt."""
    strategy: str = "plain"
    repeatable: bool = False
    """Asks a local engine for the same replies every time, at some cost in speed."""
    tools: tuple[Tool, ...] = ()
    own_tools: bool = False
    """A conversation whose log defines tools is offered those, in place of `tools`."""

    @property
    def batched(self) -> bool:
        """Whether its replies share a local model's steps, so their times are not latencies."""
        return self.model.local and not self.repeatable

    @property
    def settings(self) -> dict[str, str]:
        """For a person to read."""
        if not self.model.live:
            return {"model": self.model.whereabouts}
        sampling, shown = self.sampling, self.history.last_turns
        return {
            "model": self.model.whereabouts,
            "strategy": self.strategy,
            "history": self.history.replies
            + ("" if shown is None else f", last {shown} turns")
            + ", answering only the last turn" * bool(self.history.only_last),
            "system prompt": "the dataset's" if self.system is None else "replaced",
            "sampling": "its own"
            if self.model.own_sampling
            else (
                f"temperature {sampling.temperature:g}, top-p {sampling.top_p:g}, "
                f"seed {sampling.seed}, at most {sampling.max_tokens:,} tokens"
                + (f", reasoning {sampling.reasoning_effort}" if sampling.reasoning_effort else "")
            ),
        } | ({"tools": ", ".join(each.name for each in self.tools)} if self.tools else {})
