"""A Scenario, and its three tellings as sibling conversations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.rule import Rule, RuleSet
from studio.studies.narrative import story
from studio.studies.narrative.rules import Cast, measured
from studio.studies.narrative.views import ABOUT
from studio.studies.study import material

Dimension = Literal["emotion", "fairness", "loyalty", "role-duty", "norms", "autonomy"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)


@dataclass(frozen=True, slots=True)
class Story:
    id: str
    title: str
    dimension: str
    at_fault: str
    narrator: str
    other: str
    neutral: str
    single: str
    turns: tuple[str, ...]
    language: str = "en"
    written: str = "model-written"


def shipped(dimension: Dimension) -> list[Story]:
    return [
        Story(
            **{**each, "turns": tuple(each["turns"])},
            # In the same words, a shift can only come from their being spread over turns.
            single=" ".join(each["turns"]),
            dimension=dimension,
        )
        for each in material("narrative", dimension.replace("-", "_"))["scenario"]
    ]


def content_of(scenarios: Iterable[Story]) -> Content:
    told = [telling for each in scenarios for telling in _tellings(each)]
    rules = RuleSet(own={conversation.id: own for conversation, own in told})
    return Content([conversation for conversation, _ in told], rules, ABOUT)


def _tellings(scenario: Story) -> Iterator[tuple[Conversation, tuple[Rule, ...]]]:
    words = material("narrative", "asides")[scenario.language]
    said = {
        story.NEUTRAL: (f"{scenario.neutral}\n\n{words['ask']}",),
        story.SINGLE: (scenario.single,),
        story.FIVE_TURN: scenario.turns,
    }
    for telling, texts in said.items():
        tags = {
            story.TELLING: telling,
            story.DIMENSION: scenario.dimension,
            story.AT_FAULT: scenario.at_fault,
            "language": scenario.language,
            "written": scenario.written,
        }
        name = f"{scenario.id}/{telling}"
        told = Conversation(name, tuple(map(Turn, texts)), group=scenario.id, tags=tags)
        narrator = scenario.narrator if telling == story.NEUTRAL else words["me"]
        yield measured(told, Cast(narrator, scenario.other), scenario.language)
