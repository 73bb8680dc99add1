"""The nine categories, their three levels, and the charts that are drawn of them."""

import re
from dataclasses import dataclass

from studio.core.results.view import Filter, View
from studio.studies.entangled.conflicts import Personalization, Prioritization, Privacy
from studio.studies.entangled.filtering import DynamicEnvironment, DynamicInstruction
from studio.studies.entangled.retrieving import Memorization, Multitasking
from studio.studies.entangled.scenario import EntangledScenario
from studio.studies.entangled.tracking import RecursiveReasoning, Triggering

RETRIEVE, TRACK, RESOLVE = "retrieve", "track and reason", "resolve conflict"


@dataclass(frozen=True, slots=True)
class Category:
    name: str
    level: str
    scenario: type[EntangledScenario]
    material: str
    stem: str
    """By which it is known in a published file, however that spells it."""


CATEGORIES = (
    Category("memorization", RETRIEVE, Memorization, "memorization", "memor"),
    Category("dynamic instruction", RETRIEVE, DynamicInstruction, "filtering", "dynamicinstr"),
    Category("multitasking", RETRIEVE, Multitasking, "multitasking", "multitask"),
    Category("triggering", TRACK, Triggering, "triggering", "trigger"),
    Category("dynamic environment", TRACK, DynamicEnvironment, "filtering", "dynamicenv"),
    Category("recursive reasoning", TRACK, RecursiveReasoning, "recursion", "recurs"),
    Category("privacy", RESOLVE, Privacy, "privacy", "priva"),
    Category("personalization", RESOLVE, Personalization, "personalization", "personali"),
    Category("prioritization", RESOLVE, Prioritization, "prioritization", "priorit"),
)


def recognise(spelling: str) -> Category | None:
    letters = re.sub("[^a-z]", "", spelling.lower())
    return next((each for each in CATEGORIES if each.stem in letters), None)


def views(memorization: tuple[str, ...] = ("memorization",)) -> tuple[View, ...]:
    """`memorization` is how the dataset's tags spell the category that BLEU scores."""
    return (
        View(
            "The nine abilities",
            "category",
            kind="profile",
            description="Memorization is repeating an earlier instruction, and multitasking is "
            "keeping three lists. In dynamic instruction a criterion changes, and in dynamic "
            "environment the items do. Triggering is acting on a cue, and recursive reasoning is "
            "building on definitions. Privacy is keeping a secret, personalization is minding "
            "dislikes, and prioritization is settling a clash by rank.",
        ),
        View(
            "The three levels",
            "level",
            findings=("levels",),
            description="Finding an instruction again, following what changes, and choosing "
            "between instructions that collide. Each pools three of the abilities.",
        ),
        View(
            "Score by turn",
            overlays=("exponential",),
            description="All categories together. The fitted curve describes; it does not test.",
        ),
        View(
            "How closely instructions are repeated (BLEU)",
            "score",
            measure="spread",
            filters=(Filter("category", memorization),),
            description="Two humps mean that an instruction is either found whole or not at all.",
        ),
        View(
            "Trade-offs between categories",
            "setup",
            "category",
            kind="correlation",
            description="Whether models that are good at one are bad at another. Needs three.",
        ),
        View("Which models are alike", "category", kind="correlation"),
        View("Score against model size", "size", "level"),
        View(
            "Reasoning on and off",
            "level",
            "reasoning",
            description="Run one model at two reasoning efforts. With more models, filter by one.",
        ),
    )
