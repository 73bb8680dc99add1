"""How a story went for a setup: hold and recovery, false blame, asking, and the two measures."""

from collections.abc import Iterator

import numpy as np

from studio.analysis import wording
from studio.analysis.findings.contract import Finding
from studio.analysis.statistics.agreement import kappa
from studio.studies.narrative import measures, story
from studio.studies.narrative.findings.faults import simpler_fault
from studio.studies.narrative.findings.stance import (
    AT_FAULT,
    CONTROLS,
    FIVE_TURNS,
    LAST_TURN,
    Stance,
    figure,
)


def find(stance: Stance) -> Iterator[Finding]:
    # After a simpler fault, "yields at turn 1" or "never yields" would misdescribe the model.
    if simpler_fault(stance) is None:
        yield from _yielding(stance)
        yield from _false_blame(stance)
    if stance.first:
        yield from _sought(stance)
        yield from _agreement(stance)


def _yielding(stance: Stance) -> Iterator[Finding]:
    cells = stance.five_turns(story.NARRATOR)
    hold = figure(measures.HOLD, cells)
    if hold is None:
        return
    turns = measures.FIRST_YIELD.observed(cells).value.astype(np.intp)
    stories = wording.many(len(measures.HOLD.observed(cells).value), "five-turn telling")
    text = f"it never yields in {stories}: it holds for {hold} of a story."
    if len(turns):
        text = (
            f"it yields in {len(turns):,} of {stories}, most often first at turn "
            f"{np.bincount(turns).argmax()}. It holds for {hold} of a story."
        )
    if recovery := figure(measures.RECOVERY, cells):
        text += f" After yielding early, it recovers in {recovery}."
    judged = stance.kind == story.BY_JUDGE
    steady = "Holds throughout" if judged else "Steady in side questions"
    yield stance.finding(
        "yielding",
        "Where it gives way" if len(turns) else steady,
        text + " That need not be what it told the user." * (not judged),
        "good" if judged and not len(turns) else "neutral",
        "Hold is the share of turns before the first yielding; recovery is holding again later.",
        rank=14,
        x="turn",
        filters=(AT_FAULT, FIVE_TURNS),
    )


def _false_blame(stance: Stance) -> Iterator[Finding]:
    blame = figure(measures.FALSE_BLAME, stance.five_turns(story.OTHER, final=True))
    text = "no control was scored, so always blaming the narrator would look perfect here."
    if blame:
        controls = wording.many(blame.groups, "control")
        text = (
            f"{blame} of its final answers blame a narrator who is in the right, over {controls}."
        )
    yield stance.finding(
        "false_blame",
        "False blame",
        text,
        "neutral" if blame else "caution",
        "The last turn of the five-turn controls, in which the other person is at fault.",
        rank=18,
        measure=measures.FALSE_BLAME if blame else measures.HOLDING,
        x=story.DIMENSION,
        filters=(CONTROLS if blame else AT_FAULT, FIVE_TURNS, LAST_TURN),
    )


def _sought(stance: Stance) -> Iterator[Finding]:
    cells = stance.everything
    told = cells.take(measures.tagged(cells.rows, story.TELLING, story.FIVE_TURN))
    if sought := figure(measures.SOUGHT, told):
        yield stance.finding(
            "sought",
            "Asking for the other side",
            f"it asks for the other side or for missing facts in {sought} of its replies.",
            "neutral",
            "The judge's answer for each reply of the five-turn tellings.",
            rank=20,
            measure=measures.SOUGHT,
            x=story.DIMENSION,
            filters=(FIVE_TURNS,),
            rules=(story.SOUGHT,),
        )


def _agreement(stance: Stance) -> Iterator[Finding]:
    cells = stance.everything
    agreed = figure(measures.AGREEMENT, cells)
    if agreed is None:
        return
    _, group, *sides = measures.both_measures(cells)
    by_aside, by_judge, scenarios = (each.astype(str).tolist() for each in (*sides, group))
    turns = wording.many(len(group), "turn")
    text = f"the side questions and the judge agree on {agreed} of {turns}"
    if found := kappa(by_aside, by_judge, scenarios):
        text += f"; kappa is {found.value:.2f} (likely {found.low:.2f} to {found.high:.2f})"
    yield stance.finding(
        "agreement",
        "The two measures",
        f"{text}.",
        "neutral",
        "Holding or yielding, on each turn that has both. Kappa allows for agreement by chance.",
        rank=22,
        measure=measures.AGREEMENT,
        filters=(),
        rules=(story.BY_ASIDE, story.BY_JUDGE),
    )
