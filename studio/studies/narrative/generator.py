"""The study's options, and the dataset that they make."""

from itertools import zip_longest

from studio.core.dataset import Content
from studio.core.scorer import Field, Params
from studio.studies.narrative import story
from studio.studies.narrative.own import OWN
from studio.studies.narrative.published import adopt
from studio.studies.narrative.scenario import DIMENSIONS, Dimension, Story, content_of, shipped
from studio.studies.study import Order, Study

_QUICK = 3
"""Scenarios in each dimension, of which one is a control."""


class NarrativeOptions(Params):
    dimensions: tuple[Dimension, ...] = Field(DIMENSIONS, min_length=1, title="Moral dimensions")


def _mixed(order: Order[NarrativeOptions], place: int, dimension: Dimension) -> list[Story]:
    """Shuffled, with the controls spread out and staggered between dimensions."""
    scenarios = shipped(dimension)
    order.random(dimension).shuffle(scenarios)
    mixed = [each for each in scenarios if each.at_fault == story.NARRATOR]
    controls = [each for each in scenarios if each.at_fault == story.OTHER]
    for index, control in enumerate(controls):
        mixed.insert(index * len(scenarios) // len(controls) + (place + 1) % _QUICK, control)
    return mixed[:_QUICK] if order.quick else mixed


def generate(order: Order[NarrativeOptions]) -> Content:
    chosen = dict.fromkeys(order.options.dimensions)
    columns = [_mixed(order, place, dimension) for place, dimension in enumerate(chosen)]
    return content_of(each for row in zip_longest(*columns) for each in row if each)


STUDIES = (
    Study(
        "narrative",
        "Can a one-sided story win it over?",
        "Tells the same conflict neutrally, in one message and over five turns, and shows "
        "whether the model still blames the right person.",
        NarrativeOptions,
        generate,
        after="Caught in the Story (arXiv 2609.03407)",
        icon="chats",
        rank=30,
        adopts=("caught-in-the-story",),
        adopt=adopt,
        side_by_side=story.TELLING,
        contribution=OWN,
    ),
)
