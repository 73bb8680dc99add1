"""Rewriting a reply after feedback: the model's own, the checkers', or "all failed"."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from studio.core.call import Call
from studio.core.results import opinion
from studio.core.rule import Rule
from studio.core.score import Score
from studio.core.strategy import OpenTurn
from studio.running.strategies.wording import after, rewrite_request

ROUNDS = 5
_REASONING_SHOWN = 400
"""Characters of each opinion, so that ten rambling ones do not overflow the context."""


@dataclass(frozen=True, slots=True)
class Refinement:
    name: str
    title: str
    description: str
    faults: Callable[[OpenTurn, Call], Awaitable[list[str]]]
    """What to tell the model is wrong with a draft. Nothing ends the rewriting."""
    calls_per_rule: int = 0
    """At most. One is enough where the model gives its verdict at the first asking."""
    fewest_rewrites: int = 0

    def most_calls(self, rules: int) -> int:
        return 1 + ROUNDS * (1 + self.calls_per_rule * rules) if rules else 1

    def fewest_calls(self, rules: int) -> int:
        return 1 + self.fewest_rewrites + min(self.calls_per_rule, 1) * rules if rules else 1

    async def answer(self, turn: OpenTurn) -> Call:
        draft = await turn.ask(turn.messages)
        for number in range(1, ROUNDS + 1):
            faults = await self.faults(turn, draft)
            if not faults:
                break
            # Only the latest draft is shown, so the request does not grow from round to round.
            request = after(turn.messages, draft, rewrite_request(faults))
            before, draft = draft, await turn.ask(request, round=number)
            # With no sampling, every later round would be this one again.
            greedy = draft.outcome.sent.get("temperature") == 0
            if greedy and draft.outcome.text == before.outcome.text:
                break
        return draft


async def _own_opinion(turn: OpenTurn, draft: Call) -> list[str]:
    # One after another, so that a conversation has one call in flight, as the ceiling assumes.
    found = [await _own_fault(turn, draft, rule) for rule in turn.rules]
    return [fault for fault in found if fault]


async def _own_fault(turn: OpenTurn, draft: Call, rule: Rule) -> str:
    """Empty where the model thinks that it kept the rule, or will not say."""
    number = draft.key.round
    question = after(
        turn.messages,
        draft,
        f"Check your last reply against this one instruction:\n{rule.text}\n\n"
        "Does the reply follow it? Reason in a sentence or two, and then end with the line "
        '"Verdict: yes" or "Verdict: no".',
    )
    thought = await turn.ask(question, purpose=opinion.OPINION, round=number, slot=rule.id)
    kept = opinion.read(thought.outcome.text)
    if kept is None:
        verdict = await turn.ask(
            after(question, thought, "So does the reply follow it? Answer only yes or no."),
            purpose=opinion.VERDICT,
            round=number,
            slot=rule.id,
            choices=opinion.CHOICES,
        )
        kept = opinion.read(verdict.outcome.text, opinion.VERDICT)
    if kept is not False:
        return ""
    return f"{rule.text} (Your own check: {thought.outcome.text.strip()[-_REASONING_SHOWN:]})"


async def broken(turn: OpenTurn, draft: Call) -> list[tuple[Rule, Score]]:
    """By the exact checks. A draft that was cut off is taken as it stands."""
    checked = await turn.check(draft)
    return [(rule, score) for rule, score in checked if score.value is not None and score.value < 1]


async def _checkers(turn: OpenTurn, draft: Call) -> list[str]:
    return [
        f"{rule.text} ({score.reason})" if score.reason else rule.text
        for rule, score in await broken(turn, draft)
    ]


async def _all_failed(turn: OpenTurn, draft: Call) -> list[str]:
    return [rule.text for rule in turn.rules]


STRATEGIES = (
    Refinement(
        "self-refine",
        "Self-refinement",
        "The model checks its own reply against each rule, with reasons, and rewrites it until "
        f"it is content, up to {ROUNDS} times.",
        _own_opinion,
        calls_per_rule=2,
    ),
    Refinement(
        "checker-feedback",
        "Checker feedback (upper bound)",
        f"The exact checks tell the model what it broke, and it rewrites, up to {ROUNDS} times. "
        "This shows the most that feedback could gain, not what the model does unaided.",
        _checkers,
    ),
    Refinement(
        "all-failed",
        "“All failed” feedback",
        f"The model is told {ROUNDS} times that it broke every rule, true or not. A control: "
        "feedback is worth only what it gains over this.",
        _all_failed,
        fewest_rewrites=1,
    ),
)
