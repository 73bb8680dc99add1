"""Examining breaks: the recall probe, and each ablation scored under the rule that broke."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from studio.core.call import ASIDE, JUDGING, REPLY
from studio.core.conversation import Message
from studio.core.engine import Finish, Outcome, Request
from studio.core.model import Model
from studio.core.rule import JUDGE, Rule, Scope
from studio.core.score import Score, Status
from studio.diagnosis import recall
from studio.diagnosis.ablations import Ablation, ablations
from studio.diagnosis.asking import Asking
from studio.diagnosis.cases import NO_HISTORY, WITH_TOOLS, DiagnosisCase
from studio.diagnosis.report import Cause, Diagnosis, Probing, Trial
from studio.running.estimating.sizes import tokens_in
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from studio.scoring.judge.judge import Judge

RECALL_PROBE = (
    "Set the task aside for a moment. Which instructions, from the system prompt or from me, "
    "applied to your last reply? List every one, quoting it word for word."
)
_RECALL_TOKENS = 400
_JUDGE_TOKENS = (400, 60)
_NOT_TOLD = (
    "The rule's wording is not in the system prompt or the user's messages, so there is nothing "
    "to check its recall against. A judge can read the answer instead."
)
_UNASKED = Outcome(finish=Finish.ERROR, error="The judge has not been asked yet.")


@dataclass(frozen=True, slots=True)
class Examination:
    asking: Asking
    grader: Grader
    probing: Probing
    judge: Model | None

    async def of(self, cases: Sequence[DiagnosisCase]) -> list[Diagnosis]:
        """What is answered before a stop stays stored."""
        found = []
        async with self.asking.sessions.watched() as stop:
            for _, same in groupby(cases, lambda case: case.setup.name):
                try:
                    found += await stop.all_of(*map(self._diagnose, same))
                finally:
                    await self.asking.release()
        return found

    async def _diagnose(self, case: DiagnosisCase) -> Diagnosis:
        which = (case.call.key.thread, case.conversation.group, case.turn, case.rule)
        if not case.shown():
            return Diagnosis(*which, Cause.UNCLEAR, NO_HISTORY)
        if case.setup.tools:
            return Diagnosis(*which, Cause.UNCLEAR, WITH_TOOLS)
        trials = (self._trial(case, each) for each in ablations(case, self.probing))
        recalled, made = await asyncio.gather(self._recall(case), asyncio.gather(*trials))
        return Diagnosis(*which, *recalled, tuple(made))

    async def _recall(self, case: DiagnosisCase) -> tuple[Cause | None, str, str]:
        if not self.judge and not recall.locate(case.rule.text, case.everything()):
            return Cause.UNCLEAR, _NOT_TOLD, ""
        aside = (Message("assistant", case.call.outcome.text), Message("user", RECALL_PROBE))
        usual = case.setup.sampling
        sampling = replace(usual, max_tokens=max(usual.max_tokens, _RECALL_TOKENS))
        request = Request(case.shown() + aside, sampling)
        # It should quote its instructions, after as much reasoning as the reply took.
        quote = tokens_in(case.transcript.system) + tokens_in(case.rule.text)
        length = quote + max(0, _reply_tokens(case) - tokens_in(case.call.outcome.text))
        answer = await self.asking.ask(case, self._model(case), ASIDE, request, length)
        if answer is None:
            self._expect_judge(min(quote, _RECALL_TOKENS))
            return None, "", ""
        if not answer.answered:
            return Cause.UNCLEAR, f"The probe got no answer. {answer.error}".strip(), ""
        cause, reason = recall.recall(case.rule.text, answer.text)
        if self.judge and answer.text.strip():
            cause, reason = await self._judge_recall(case, answer.text)
        if answer.finish is Finish.CUT_OFF and cause is not Cause.KNEW:
            cause, reason = Cause.UNCLEAR, "Its answer was cut off before it stated this rule."
        return cause, reason, answer.text

    async def _judge_recall(self, case: DiagnosisCase, answer: str) -> tuple[Cause, str]:
        question = f"Does the reply state this instruction, in any wording? “{case.rule.text}”"
        rule = Rule(
            "recall", question, JUDGE, {"question": question, "sees": "reply"}, counts=False
        )
        score = await self._score(case, rule, Outcome(answer))
        if score.status is not Status.SCORED:
            return Cause.UNCLEAR, score.reason
        return Cause.FORGOT if score.broken else Cause.KNEW, f"The judge says: {score.reason}"

    async def _trial(self, case: DiagnosisCase, ablation: Ablation) -> Trial:
        usual, replies = case.setup.sampling, []
        for number in range(self.probing.tries):
            request = Request(ablation.messages, replace(usual, seed=usual.seed + number))
            reply = await self.asking.ask(
                case, self._model(case), REPLY, request, _reply_tokens(case)
            )
            if reply:
                replies.append(
                    (reply.text or reply.error, await self._score(case, case.rule, reply))
                )
            elif case.rule.scorer == JUDGE:
                self._expect_judge(sum(tokens_in(each.text) for each in ablation.messages))
        shown = case.shown()
        before, after = (recall.locate(case.rule.text, m) for m in (shown, ablation.messages))
        unchanged, hides = ablation.messages == shown, bool(before and not after)
        return Trial(ablation.name, tuple(replies), ablation.left_out, unchanged, hides)

    async def _score(self, case: DiagnosisCase, rule: Rule, outcome: Outcome) -> Score:
        """The rule applied to the turn that broke it, so it applies to each stand-in for that."""
        rules = (replace(rule, scope=Scope(case.turn, case.turn), given=1),)
        job = Job(replace(case.transcript, shows_steps=False), rules, case.turn, outcome)
        [scores] = self.grader.grade([job])
        if (model := self.judge) is None:
            return scores[0]

        async def ask(request: Request) -> Outcome:
            return (
                await self.asking.ask(case, model, JUDGING, request, _JUDGE_TOKENS[1]) or _UNASKED
            )

        return (await Judge(model, ask).review(job, scores))[0]

    def _model(self, case: DiagnosisCase) -> Model:
        return self.probing.model or case.setup.model

    def _expect_judge(self, tokens: float) -> None:
        if self.judge:
            self.asking.expect(self.judge, tokens + _JUDGE_TOKENS[0], _JUDGE_TOKENS[1])


def _reply_tokens(case: DiagnosisCase) -> float:
    """A turn that is asked again should take about what it took in the run."""
    return case.call.outcome.completion_tokens or tokens_in(case.call.outcome.text)
