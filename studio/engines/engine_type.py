"""What an engine registers: how its models are written, what they can do, and how to open one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from studio.core.engine import Engine
from studio.core.model import FREE, Model, Price
from studio.core.progress import Progress
from studio.engines.check import GREETING, ConnectionCheck
from studio.engines.keys import Keys


@dataclass(frozen=True, slots=True)
class Abilities:
    any_prompt: bool = False
    """Answers whatever messages it is given, so it can judge, write, and try another prompt."""
    api_key: bool = False
    """Takes a key for its addresses."""
    attention: bool = False


@dataclass(frozen=True, slots=True)
class EngineOptions:
    keys: Keys
    repeatable: bool = False
    ceiling: int | None = None
    """The most calls that it may have in flight."""


@dataclass(frozen=True, slots=True)
class Standing:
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

    def validated(self, model: Model) -> Model:
        """The model as it is saved. Raises where a field makes no sense."""
        return model

    def listed_price(self, model: Model) -> Price | None:
        """None is unknown."""
        return FREE

    def status(self, model: Model, keys: Keys) -> Standing:
        return Standing(model, "This computer", model.price or self.listed_price(model))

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
