"""A Dataset: a name for Conversations, their Rules and default charts."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from studio.core.conversation import Conversation
from studio.core.model import Sampling
from studio.core.results.view import BY_TURN, View
from studio.core.rule import RuleSet


@dataclass(frozen=True, slots=True)
class Advice:
    """The settings that a dataset is meant to be run with. None leaves the usual one."""

    max_tokens: int | None = None
    """The default token limit of its runs. The other settings are only offered."""
    temperature: float | None = None
    top_p: float | None = None
    repeats: int | None = None
    strategies: tuple[str, ...] = ()
    """Worth comparing with plain."""
    note: str = ""
    answer_key: bool = False
    """Its recorded replies are the right answers, so scoring them says nothing of any model."""
    only_last_turn: bool = False
    """Its earlier turns are only history. Runs follow this unless their History says otherwise."""

    def sampling(self) -> Sampling:
        usual = Sampling()
        return Sampling(
            self.max_tokens or usual.max_tokens,
            usual.temperature if self.temperature is None else self.temperature,
            self.top_p or usual.top_p,
        )


@dataclass(frozen=True, slots=True)
class About:
    description: str = ""
    origin: str = ""
    """How it came to be: a file's name (never its path), or a study and its seed."""
    credit: str = ""
    """Who made it, and under which licence."""
    views: tuple[View, ...] = ()
    advice: Advice = Advice()

    @property
    def headline(self) -> View:
        """What setups are compared on, and held to, unless someone asks for another measure."""
        return next((view for view in self.views if view.headline), BY_TURN)


@dataclass(frozen=True, slots=True)
class Content:
    """What a reader or a generator makes. The conversations may be a stream, read once."""

    conversations: Iterable[Conversation]
    rules: RuleSet = field(default_factory=RuleSet)
    about: About = About()


@dataclass(frozen=True, slots=True)
class Dataset:
    """A saved dataset. Its conversations and rules are fetched by their versions."""

    name: str
    conversations_version: str
    rules_version: str
    conversation_count: int
    turn_count: int
    recorded_count: int
    """Turns that have a recorded reply."""
    replayable_count: int
    """Conversations that a live model can be taken through."""
    rule_count: int
    about: About
    created: float
