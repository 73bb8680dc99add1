"""What an engine registers: how its models are written, what they can do, and how to open one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from studio.core.engine import Engine
from studio.core.errors import HoldfastError
from studio.core.model import FREE, Model, Price, Setup
from studio.core.progress import Progress
from studio.engines.check import GREETING, ConnectionCheck
from studio.engines.keys import Keys


@dataclass(frozen=True, slots=True)
class Abilities:
    any_prompt: bool = False
    """Answers whatever messages it is given, so it can judge, write, and try another prompt."""
    system_prompt: bool = False
    """Follows the system prompt that it is sent."""
    tools: bool = False
    """Takes a request's tools. One that turns out to have no way to call them halts the run."""
    keeps_session: bool = False
    """Remembers for itself. It takes each turn once and in order, and may raise SessionLost."""
    api_key: bool = False
    """Takes a key for its addresses."""
    attention: bool = False


LANGUAGE_MODEL = Abilities(any_prompt=True, system_prompt=True, tools=True)


@dataclass(frozen=True, slots=True)
class EngineOptions:
    keys: Keys
    repeatable: bool = False
    ceiling: int | None = None
    """The most calls that it may have in flight."""


@dataclass(frozen=True, slots=True)
class ModelStatus:
    """What is known of a model without contacting or loading it."""

    model: Model
    where: str
    price: Price | None
    """The model's own, else the listed one. None is unknown."""
    key_place: str = ""
    """Where its key was found. Empty where there is none."""
    needs_key: bool = False


class EngineType(ABC):
    """The defaults suit a free model on this computer."""

    kind: str
    """What `Model.kind` holds, and what a SPEC begins with."""
    form: str
    """Its SPEC, as help shows it."""
    abilities: Abilities

    @abstractmethod
    def parse(self, text: str) -> Model:
        """From what follows the colon of a SPEC. Touches no network."""

    @abstractmethod
    def create(self, model: Model, options: EngineOptions) -> Engine:
        """An engine that is not yet open. Import what is heavy in here."""

    def abilities_of(self, model: Model) -> Abilities:
        return self.abilities

    def validated(self, model: Model) -> Model:
        """The model as it is saved. Raises where a field makes no sense."""
        return model

    def saving(self, model: Model, keys: Keys) -> Model:
        """The model to save, once any secret in it has gone to the keychain."""
        return model

    def forget_key(self, model: Model, keys: Keys) -> None:
        raise HoldfastError(f"“{model.name}” runs on this computer, so it has no address or key.")

    def listed_price(self, model: Model) -> Price | None:
        """None is unknown."""
        return FREE

    def status(self, model: Model, keys: Keys) -> ModelStatus:
        return ModelStatus(model, "This computer", model.price or self.listed_price(model))

    async def cautions(
        self, model: Model, setups: Sequence[Setup], tokens: int, keys: Keys
    ) -> list[str]:
        """What to know before a run of these setups, whose longest turn has so many tokens."""
        return []

    async def check(self, model: Model, keys: Keys, progress: Progress) -> ConnectionCheck:
        """Ask the model for a few tokens, and say what is wrong."""
        engine = self.create(model, EngineOptions(keys))
        try:
            await engine.open(progress)
            outcome = await engine.complete(GREETING)
        finally:
            await engine.close()
        if outcome.answered:
            return ConnectionCheck("", f"The model answered in {outcome.seconds:.1f} s.")
        return ConnectionCheck("other", outcome.error or outcome.cause)
