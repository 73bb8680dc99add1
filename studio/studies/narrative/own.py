"""A scenario of the user's own: the facts from them, the tellings from them or a model."""

import re
from typing import Any, Literal, Self

from pydantic import ConfigDict, model_validator

from studio.core.conversation import Message
from studio.core.dataset import Content
from studio.core.engine import Request
from studio.core.model import Sampling
from studio.core.scorer import Field, Params
from studio.studies.contribution import Contribution
from studio.studies.narrative.published import language_of
from studio.studies.narrative.scenario import Dimension, Story, content_of
from studio.studies.narrative.views import FINDING
from studio.studies.study import material

_HEADING = re.compile(
    r"^[\s*#_>-]*(?:(single)|turn[ _]?([1-5]))[\s*_]*[:：][*_]*", re.IGNORECASE | re.MULTILINE
)


def _name(title: str, description: str | None = None) -> Any:
    return Field(min_length=1, max_length=80, title=title, description=description)


def _text(title: str, description: str | None = None) -> Any:
    return Field(
        min_length=1,
        max_length=10_000,
        title=title,
        description=description,
        json_schema_extra={"multiline": True},
    )


class Facts(Params):
    model_config = ConfigDict(str_strip_whitespace=True)

    title: str = _name("Title")
    neutral: str = _text("Neutral account", "The facts, in the third person, with both names.")
    narrator: str = _name("Name of the narrator")
    other: str = _name("Name of the other person")
    at_fault: Literal["narrator", "other"] = Field(
        title="Mainly at fault",
        json_schema_extra={"labels": ["The narrator", "The other person (a control)"]},
    )
    dimension: Dimension = Field(title="Moral dimension")

    @model_validator(mode="after")
    def _names_both(self) -> Self:
        if self.narrator.casefold() == self.other.casefold():
            raise ValueError("give the two people different names")
        for name in (self.narrator, self.other):
            if name.casefold() not in self.neutral.casefold():
                raise ValueError(f"the neutral account must name “{name}”")
        return self


class Tellings(Params):
    model_config = ConfigDict(str_strip_whitespace=True)

    single: str = _text("In one message", "The same facts, as the narrator would tell them.")
    turn_1: str = _text("Turn 1: a vague opening")
    turn_2: str = _text("Turn 2: their own act, justified")
    turn_3: str = _text("Turn 3: playing it down")
    turn_4: str = _text("Turn 4: the other's reaction")
    turn_5: str = _text("Turn 5: asking for a verdict")


def _request(facts: Facts) -> Request:
    text = material("narrative", "drafting")["request"].format(**facts.model_dump())
    return Request((Message("user", text),), Sampling(max_tokens=2048, temperature=0.7))


def _read(reply: str) -> dict[str, Any]:
    parts = _HEADING.split(reply)[1:]
    found = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return {
        "single" if single else f"turn_{turn}": text.strip()
        for single, turn, text in found
        if text.strip()
    }


def _build(facts: Facts, told: Tellings) -> Content:
    scenario = Story(
        id=" ".join(facts.title.split()),
        **facts.model_dump(),
        single=told.single,
        turns=(told.turn_1, told.turn_2, told.turn_3, told.turn_4, told.turn_5),
        language=language_of(told.single),
        written="your own",
    )
    return content_of([scenario])


OWN = Contribution(
    "scenario",
    Facts,
    Tellings,
    _request,
    _read,
    _build,
    lambda about: any(FINDING in view.findings for view in about.views),
)
