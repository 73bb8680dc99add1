"""What a Study is: a seeded generator of a Dataset, and the words on its card."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, Generic, TypeVar

from studio.core.dataset import Content
from studio.core.scorer import Params
from studio.studies.contribution import Contribution

Options = TypeVar("Options", bound=Params)

ROOM_TO_REASON = (
    "The token limit suits a model that replies at once. Raise it for one that reasons."
)
"""For the note of an Advice that lowers the limit."""


@dataclass(frozen=True, slots=True)
class Order(Generic[Options]):
    """What a Study is asked to make. The same order always gives the same Content."""

    options: Options
    seed: int = 0
    quick: bool = False
    """A size that takes minutes on a laptop."""
    source: Content | None = None
    """The user's dataset, for a Study that `takes_dataset`."""

    def random(self, *part: object) -> Random:
        """A stream of its own for each part, so that changing one part leaves the others be."""
        return Random(repr((self.seed, *part)))


@dataclass(frozen=True, slots=True)
class Study(Generic[Options]):
    name: str
    """As typed after `holdfast generate`."""
    title: str
    description: str
    """What it measures, in a sentence or two that need no knowledge of the field."""
    options: type[Options]
    """The window draws a form from its fields, and `--set` takes them. Each has a default."""
    generate: Callable[[Order[Options]], Content]
    """Gives the default Views and the Advice in the Content's About. Takes a second or so."""
    after: str = ""
    """The paper whose method it follows."""
    icon: str = "flask"
    rank: int = 50
    """Cards are shown from the lowest rank."""
    takes_dataset: bool = False
    adopts: tuple[str, ...] = ()
    """The formats of its paper's files. What is imported in one of them goes through `adopt`."""
    adopt: Callable[[Content], Content] | None = None
    side_by_side: str = ""
    """Replay opens a conversation that has this tag beside the others of its group."""
    contribution: Contribution[Any, Any] | None = None
    """Set where a person can add an item of their own."""

    @property
    def schema(self) -> dict[str, Any]:
        return self.options.model_json_schema()


def material_folder(study: str) -> Path:
    return Path(__file__).parent / study / "material"


@cache
def material(study: str, name: str) -> dict[str, Any]:
    """The file STUDY/material/NAME.toml. It is shared, so leave it as it is."""
    path = material_folder(study) / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))
