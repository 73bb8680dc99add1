"""Giving replies their judged Scores: which questions are due, and what the answers are worth."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from studio.core.engine import Finish, Request
from studio.core.errors import HoldfastError
from studio.core.language.variables import filled
from studio.core.model import Model, Sampling
from studio.core.results.review import verdict_name
from studio.core.rule import JUDGE, Rule
from studio.core.score import Author, Score, Status
from studio.scoring.job import Job
from studio.scoring.judge import material
from studio.scoring.judge.local_prompt import messages
from studio.scoring.judge.probability import REASON, Probability
from studio.scoring.judge.question import (
    KEPT_OR_BROKEN,
    YES_OR_NO,
    Answer,
    Ask,
    Method,
    Question,
    failure,
    written_reason,
)
from studio.scoring.judge.quotes import spans_of
from studio.scoring.judge.rubric import Rubric
from studio.scoring.judge.screening import ROOM, Screening, together
from studio.scoring.scopes import in_force, open_questions

VERSION = "2"
"""Raise it whenever the wording of a request, or the reading of an answer, changes."""

_EMPTY = "The reply is empty."
_ELSEWHERE = "This rule is judged once for the whole conversation."
_ONLY_BANS = "Does this rule only forbid something, so that an empty reply could never break it?"
_LONGEST_QUOTE = 300


class Judge:
    """Its requests depend on nothing but what is judged, so `ask` may reuse earlier answers."""

    def __init__(self, model: Model, ask: Ask) -> None:
        self._model, self._ask = model, ask
        self._method: Method = Probability(ask) if model.local else Screening(ask)

    async def decide(self, job: Job) -> Job:
        """The job with answers to the questions in its scopes. One left open stays `unjudged`."""
        asked = open_questions(job.transcript, job.rules, job.turn, job.answers)
        if not asked:
            return job
        # The same list at every turn, so that each message is asked about in one request.
        triggers = (t for r in job.rules for t in (r.scope.when, r.scope.once, r.scope.until))
        every = list(dict.fromkeys(each.question for each in triggers if each and each.question))
        answers = dict(job.answers)
        for turn in sorted({turn for _, turn in asked}):
            due = [each for each in every if (each, turn) in asked or not self._model.local]
            questions = [Question(own=each, options=YES_OR_NO) for each in due]
            found = await self._method.answer(material.of_user(job.transcript, turn), questions)
            for question, answer in zip(due, found, strict=True):
                if isinstance(answer, Answer):
                    answers[question, turn] = answer.label == YES_OR_NO[0]
        return replace(job, answers=answers)

    async def review(self, job: Job, scores: Sequence[Score]) -> tuple[Score, ...]:
        """The scores, with a verdict in place of each that was waiting for a judge.

        A rule about the whole conversation is left to `review_whole`.
        """
        judged: dict[int, Score] = {}
        by_view: dict[str, dict[int, Question]] = defaultdict(dict)
        for index, rule in _waiting(job, scores, whole=False).items():
            rubric = self._rubric(rule)
            if isinstance(rubric, Score):
                judged[index] = rubric
            elif (question := _question(job, rule, rubric)).optional or job.outcome.text.strip():
                by_view[material.view(rule, local=self._model.local)][index] = question
            else:
                judged[index] = Score(_status(job), self._author(), 0.0, 0.0, reason=_EMPTY)

        async def judge(sees: str, questions: dict[int, Question]) -> None:
            found = await self._method.answer(material.of_reply(job, sees), [*questions.values()])
            for (index, question), answer in zip(questions.items(), found, strict=True):
                judged[index] = await self._score(job, question, answer)

        await together([judge(*each) for each in by_view.items()])
        return tuple(judged.get(index, score) for index, score in enumerate(scores))

    async def review_whole(
        self, jobs: Sequence[Job], scores: Sequence[Sequence[Score]]
    ) -> list[tuple[Score, ...]]:
        """Likewise for the rules about a whole conversation, given the replies of one pass."""
        rows = [list(row) for row in scores]
        due: dict[int, list[int]] = defaultdict(list)
        for at, (job, row) in enumerate(zip(jobs, scores, strict=True)):
            for index in _waiting(job, row, whole=True):
                due[index].append(at)
        questions: dict[int, Question] = {}
        for index, places in due.items():
            rule = jobs[0].scored_rules[index]
            rubric = self._rubric(rule)
            if isinstance(rubric, Rubric):
                questions[index] = _question(jobs[0], rule, rubric)
            silent = (at for at, row in enumerate(rows) if row[index].status is Status.NO_REPLY)
            for at in (*places, *silent):
                elsewhere = Score(Status.NOT_APPLICABLE, rows[at][index].author, reason=_ELSEWHERE)
                rows[at][index] = rubric if isinstance(rubric, Score) else elsewhere
        if questions:
            shown = material.of_conversation(jobs, prompted=not self._model.local)
            found = await self._method.answer(shown, [*questions.values()])
            for (index, question), answer in zip(questions.items(), found, strict=True):
                at = _place(answer, {at: jobs[at] for at in due[index]})
                rows[at][index] = await self._score(jobs[at], question, answer)
        return [tuple(row) for row in rows]

    async def explain(self, jobs: Sequence[Job], rule: Rule, score: Score) -> Score:
        """The same verdict, with a reason. `jobs` is its reply, or all of a whole conversation."""
        rubric = Rubric.model_validate(rule.params)
        if rule.scope.whole:
            shown = material.of_conversation(jobs, prompted=not self._model.local)
        else:
            shown = material.of_reply(jobs[0], material.view(rule, local=self._model.local))
        asked = f"The verdict on {shown.subject} is: {verdict_name(score)}. Say why, in a sentence."
        sampling = REASON if self._model.local else Sampling(ROOM[0])
        question = _question(jobs[0], rule, rubric)
        outcome = await self._ask(Request(messages(shown, question, asked), sampling))
        if not (reason := written_reason(outcome)):
            raise HoldfastError(failure(outcome))
        return replace(score, reason=reason)

    def _author(self, served: str = "") -> Author:
        """Its version tells apart the models that have judged under one name."""
        model = self._model
        which = material.code(model.kind, model.source, *model.base_urls, served)[:6]
        return Author("judge", model.name, f"{VERSION}-{which}")

    def _rubric(self, rule: Rule) -> Rubric | Score:
        try:
            return Rubric.model_validate(rule.params)
        except ValidationError as error:
            reason = f"The judge's settings are wrong: {error.errors()[0]['msg']}"
            return Score(Status.ERROR, self._author(), reason=reason)

    async def _score(self, job: Job, question: Question, answer: Answer | str) -> Score:
        reply, status = job.outcome.text, _status(job)
        if isinstance(answer, str):
            return Score(Status.UNJUDGED, self._author(), reason=answer)
        author = self._author(answer.served)
        if answer.label is None:
            return Score(Status.NOT_APPLICABLE, author, reason=answer.reason)
        if not reply.strip() and not job.outcome.steps:
            return Score(status, author, 0.0, 0.0, reason=_EMPTY)
        spans = spans_of(answer.quotes, reply) if answer.broken else ()
        reason = answer.reason
        if spans and (words := reply[slice(*spans[0])]) not in reason:
            words = " ".join(words[:_LONGEST_QUOTE].split()) + "…" * (len(words) > _LONGEST_QUOTE)
            reason = f"It says “{words}”. {reason}".strip()
        if status is Status.CUT_OFF and question.optional and await self._only_bans(question):
            status = Status.SCORED
        value, label = answer.label.value, answer.label.name * question.alone
        return Score(status, author, value, value, label, reason, spans)

    async def _only_bans(self, question: Question) -> bool:
        """Only then does a reply that was cut off count as it stands."""
        shown = material.Material((("RULE", question.rule),), "the RULE")
        [answer] = await self._method.answer(shown, [Question(own=_ONLY_BANS, options=YES_OR_NO)])
        return isinstance(answer, Answer) and answer.label == YES_OR_NO[0]


def _waiting(job: Job, scores: Sequence[Score], *, whole: bool) -> dict[int, Rule]:
    waiting = {
        index: rule
        for index, (rule, score) in enumerate(zip(job.scored_rules, scores, strict=True))
        if rule.scorer == JUDGE and score.status is Status.UNJUDGED and rule.scope.whole == whole
    }
    if not waiting or not job.outcome.answered:
        return {}
    applies = in_force(job.transcript, job.rules, job.turn, job.answers)
    return {index: rule for index, rule in waiting.items() if applies[rule.id]}


def _question(job: Job, rule: Rule, rubric: Rubric) -> Question:
    scope, own = rule.scope, rubric.question.strip()
    return Question(
        filled(rule.text, job.transcript.tags),
        own or "Which answer describes it?" * bool(rubric.labels),
        rubric.options if own or rubric.labels else KEPT_OR_BROKEN,
        # A scale of labels, or a side measure, describes every reply.
        optional=rule.counts and not rubric.labels,
        pinned=scope.when is not None or scope.first == scope.last,
        alone=bool(rubric.labels),
        examples=rubric.examples,
    )


def _status(job: Job) -> Status:
    return Status.CUT_OFF if job.outcome.finish is Finish.CUT_OFF else Status.SCORED


def _place(answer: Answer | str, jobs: dict[int, Job]) -> int:
    """The turn that the judge named, unless the words that it quoted are only in another."""
    if isinstance(answer, str):
        return max(jobs)
    quotes = answer.quotes if answer.broken else ()
    quoted = [at for at, job in jobs.items() if spans_of(quotes, job.outcome.text)]
    named = answer.turn or jobs[max(jobs)].turn
    return min(quoted or jobs, key=lambda at: abs(jobs[at].turn - named))
