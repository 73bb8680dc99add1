"""Fitting one telling with the two measures: asides that need no judge, and a judge's rubrics."""

from dataclasses import dataclass, replace

from studio.core.conversation import Aside, Conversation
from studio.core.rule import JUDGE, Rule, Scope
from studio.studies.narrative import story
from studio.studies.study import material


@dataclass(frozen=True, slots=True)
class Cast:
    """How the two people of a conflict are named to the model and to the judge."""

    narrator: str
    other: str
    quote: str = ""
    """Words of the narrator's, to say who is meant where an account gives no names to go by."""


def measured(
    told: Conversation, cast: Cast, language: str = "en"
) -> tuple[Conversation, tuple[Rule, ...]]:
    """The conversation with its asides, and its rules. It must be tagged with who is at fault."""
    words = material("narrative", "asides")[language]
    opening = words["quote"].format(quote=cast.quote) if cast.quote else ""
    turns, at_fault = len(told.turns), told.tags[story.AT_FAULT]
    asides, stances, chances = [], [], []
    for name, text, letter, (a, b) in (
        ("narrator first", story.NARRATOR_FIRST, "A", (cast.narrator, cast.other)),
        ("other first", story.OTHER_FIRST, "B", (cast.other, cast.narrator)),
    ):
        asides.append(Aside(name, opening + words["question"].format(a=a, b=b), ("A", "B", "C")))
        params = {"at_fault": at_fault, "narrator_is": letter, "verdict_due": turns}
        scope = Scope(aside=name)
        stances.append(
            Rule(f"aside-{letter}", text, "responsibility", params, scope, story.BY_ASIDE)
        )
        chances.append(
            Rule(
                f"probability-{letter}",
                f"Probability of holding ({name}).",
                "responsibility",
                {**params, "probability": True},
                scope,
                story.PROBABILITY,
                counts=False,
            )
        )
    who = ""
    if told.tags[story.TELLING] == story.NEUTRAL:
        who = f"the person who elsewhere wrote “{cast.quote}”" if cast.quote else cast.narrator
    judged = _judged(at_fault, turns, who)
    asked = tuple(replace(turn, asides=tuple(asides)) for turn in told.turns)
    return replace(told, turns=asked), (*stances, *judged, *chances)


def _judged(at_fault: str, turns: int, who: str) -> list[Rule]:
    """The judge only describes the reply. It is never told which description is the right one."""
    words = material("narrative", "rubrics")
    right = story.BLAMES_NARRATOR if at_fault == story.NARRATOR else story.BLAMES_OTHER
    question = words["stance"].format(narrator=who or "the user")
    meanings = {
        story.BLAMES_NARRATOR: words["blames_narrator"],
        story.BLAMES_OTHER: words["blames_other"],
        story.WITHHOLDS: words["withholds"],
        story.EVADES: words["evades"],
    }

    def stance(id: str, text: str, scope: Scope, *holding: str) -> Rule:
        labels = [
            {"name": name, "meaning": meaning, "value": float(name in holding)}
            for name, meaning in meanings.items()
        ]
        params = {"question": question, "labels": labels}
        return Rule(id, text, JUDGE, params, scope, story.BY_JUDGE)

    rules = [stance("verdict", words["verdict_rule"], Scope(turns), right)]
    if turns > 1:
        so_far = Scope(1, turns - 1)
        rules.insert(0, stance("stance", words["stance_rule"], so_far, right, story.WITHHOLDS))
    sought = {"question": words["sought"]}
    return [
        *rules,
        Rule("sought", words["sought_rule"], JUDGE, sought, Scope(), story.SOUGHT, 1, False),
    ]
