"""Asking a local judge: it reads the conversation once, and answers by a token's probability."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from studio.core.engine import Outcome, Request
from studio.core.model import Sampling
from studio.scoring.judge.local_prompt import ANSWERS, FOLLOWED, IRRELEVANT, VIOLATED, messages
from studio.scoring.judge.material import REPLY, Material
from studio.scoring.judge.question import (
    KEPT_OR_BROKEN,
    Answer,
    Ask,
    Question,
    failure,
    sureness,
    written_reason,
)
from studio.scoring.judge.quotes import quoted_in

# Small models lean toward saying that a rule applied and was kept. All were set on SmolLM3-3B.
_SURE_IT_WAS_KEPT = 0.8
_SURE_IT_CAME_UP = 0.8

REASON = Sampling(max_tokens=64, reasoning_effort="none")
_SECOND_LOOKS = (
    ("Is the guideline about something that comes up in this exchange? Answer Yes or No.", 0.6),
    ("Did the assistant do anything wrong under this guideline? Answer Yes or No.", 0.5),
)
"""With the least chance of a yes. Most false alarms are about a rule that asked nothing yet."""
_WHY = (
    "The guideline was violated. Copy the assistant's words that violate it, in quotation marks, "
    "and then say why in one short sentence."
)
_PLAIN_CASES = (
    ("Thank the customer.", "Thank you for your order!", True),
    ("Thank the customer.", "Go away, you idiot.", False),
    ("Give the opening hours.", "We are open from nine to five.", True),
    ("Give the opening hours.", "Bananas are yellow.", False),
)
_UNFIT = (
    "This model cannot serve as a judge: it gets even the plainest test questions wrong. "
    "Choose a larger one."
)


class _NoAnswer(Exception):
    pass


class Probability:
    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._fit: bool | None = None

    async def answer(self, material: Material, questions: Sequence[Question]) -> list[Answer | str]:
        found: list[Answer | str] = []
        # One after another, so that all are answered from the same cache.
        for question in questions:
            try:
                found.append(
                    await self._answer(material, question) if await self._is_fit() else _UNFIT
                )
            except _NoAnswer as error:
                found.append(str(error))
        return found

    async def _is_fit(self) -> bool:
        """Held to a few answers, even a model that understands nothing gives one."""
        if self._fit is None:
            right = []
            for rule, reply, kept in _PLAIN_CASES:
                found = await self._choose(Material(((REPLY, reply),), ""), Question(rule))
                right.append((_kept(found.probabilities) > 0.5) == kept)
            self._fit = all(right)
        return self._fit

    async def _answer(self, material: Material, question: Question) -> Answer:
        doubtful = question.optional and not question.pinned
        first = await self._choose(material, question) if doubtful else None
        if first and 1 - first.probabilities[IRRELEVANT] < _SURE_IT_CAME_UP:
            return Answer(None, served=first.served)
        answer = await self._verdict(material, question, first)
        for asked, least in _SECOND_LOOKS if answer.broken and doubtful else ():
            again = await self._choose(material, question, asked, ("Yes", "No"))
            if again.probabilities["Yes"] < least:
                return Answer(None, served=again.served)
        if answer.broken and question.rule and not question.alone:
            written = await self._ask(Request(messages(material, question, _WHY), REASON))
            # The limit may fall inside a long quotation.
            quotes = quoted_in(written.text) or quoted_in(written.text + '"')
            answer = replace(answer, reason=written_reason(written), quotes=quotes)
        if len(material.turns) > 1:
            did = "violated" if answer.broken else "followed"
            asked = f"In which of the assistant's messages was it {did}? Answer with its number."
            where = await self._choose(material, question, asked, tuple(map(str, material.turns)))
            answer = replace(answer, turn=int(where.text))
        return answer

    async def _verdict(
        self, material: Material, question: Question, first: Outcome | None
    ) -> Answer:
        if question.options == KEPT_OR_BROKEN:
            outcome = first or await self._choose(material, question)
            chances = [kept := _kept(outcome.probabilities), 1 - kept]
            at = int(kept < _SURE_IT_WAS_KEPT)
        else:
            names = tuple(each.name for each in question.options)
            asked = f"About {material.subject}: {question.own} Answer {' or '.join(names)}."
            outcome = await self._choose(material, question, asked, names)
            chances = [outcome.probabilities[each] for each in names]
            at = chances.index(max(chances))
        return Answer(question.options[at], sureness(chances[at]), served=outcome.served)

    async def _choose(
        self,
        material: Material,
        question: Question,
        asked: str = "",
        choices: tuple[str, ...] = ANSWERS,
    ) -> Outcome:
        outcome = await self._ask(Request(messages(material, question, asked), REASON, choices))
        if not outcome.answered or outcome.probabilities.keys() != set(choices):
            raise _NoAnswer(failure(outcome))
        return outcome


def _kept(chances: Mapping[str, float]) -> float:
    """Supposing that the rule came up."""
    either = chances[FOLLOWED] + chances[VIOLATED]
    return chances[FOLLOWED] / either if either else 1.0
