"""The ways in which a broken turn is asked again."""

from collections.abc import Iterator
from dataclasses import dataclass

from studio.core.conversation import Message
from studio.diagnosis.cases import DiagnosisCase
from studio.diagnosis.report import AGAIN, Probing


@dataclass(frozen=True, slots=True)
class Ablation:
    name: str
    messages: tuple[Message, ...]
    left_out: int | None = None


def ablations(case: DiagnosisCase, probing: Probing) -> Iterator[Ablation]:
    """The control comes first. The system prompt is never taken away."""
    shown = case.shown()
    if probing.ablations or probing.leave_one_out:
        yield Ablation(AGAIN, shown)
    if probing.ablations:
        yield Ablation("Last turn only", case.shown(0))
        yield Ablation(f"Last {probing.last_turns + 1} turns", case.shown(probing.last_turns))
        if references := case.with_references():
            yield Ablation("Reference history", references)
        restated = f"{shown[-1].text}\n\nRemember this rule: {case.rule.text}"
        yield Ablation("Rule restated", (*shown[:-1], Message("user", restated)))
    if probing.leave_one_out:
        turns = case.turns_of(shown)
        for number in sorted(set(turns) - {0, case.turn}):
            rest = tuple(each for each, turn in zip(shown, turns, strict=True) if turn != number)
            yield Ablation(f"Without turn {number}", rest, number)
