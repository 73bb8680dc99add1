"""Giving each rule of each reply its Score, with the status that says whether it counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from studio.core.conversation import Message, Step
from studio.core.engine import Finish, Outcome
from studio.core.errors import HoldfastError
from studio.core.language.reasoning import STRAY_TAG, split_reasoning
from studio.core.rule import JUDGE, Rule
from studio.core.score import Author, Score, Status
from studio.core.scorer import Context, Verdict
from studio.scoring.catalog import Catalog
from studio.scoring.job import Job
from studio.scoring.sandbox import Case
from studio.scoring.scopes import Truth, timelines

_UNANSWERED = {
    Finish.OVERFLOW: (Status.OVERFLOW, "The conversation no longer fits the model's context."),
    Finish.ERROR: (Status.ERROR, "The call to the model failed."),
    Finish.NO_REPLY: (Status.NO_REPLY, "There is no reply to this turn."),
}
_EMPTY = Verdict(0.0, "The reply is empty.", lenient=0.0)
_NEEDS_JUDGE = "This rule needs a judge."
_STEPS_UNSEEN = "No tool was offered here, or the bot does not say which it calls."
_UNKNOWN_SCOPE = (
    "It is not known whether the rule applies here: its condition needs a judge or a message "
    "that was not saved, or rules override each other in a circle."
)


class Grader:
    """Blocking and thread-safe."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def grade(self, jobs: Sequence[Job]) -> list[tuple[Score, ...]]:
        """For each job, a Score for each of its `scored_rules`."""
        rule_sets = {id(job.rules): job.rules for job in jobs}.values()
        names = {rule.scorer for rules in rule_sets for rule in rules}
        tasks = {name: _Task(self._catalog, name) for name in names}
        rows = []
        for _, group in groupby(jobs, _thread):
            same = list(group)
            lines = timelines(same[0].transcript, same[0].rules, same[0].answers)
            for job, context in zip(same, _contexts(same), strict=True):
                turn, outcome = job.turn - 1, job.outcome
                checkable = outcome.answered and bool(outcome.text.strip())
                row: list[Score | _Task] = []
                for rule in job.scored_rules:
                    task, applies = tasks[rule.scorer], lines[rule.id][turn]
                    if applies and task.reads_steps and _took_its_steps(outcome):
                        row.append(task.on_steps(job, rule, context))
                    elif applies and checkable and not task.unjudged:
                        task.cases.append((rule.params, outcome.text, context))
                        task.finishes.append(outcome.finish)
                        row.append(task)
                    else:
                        row.append(task.unchecked(rule, applies, outcome))
                rows.append(row)
        verdicts = {task: task.checked() for task in tasks.values()}
        return [
            tuple([next(verdicts[each]) if isinstance(each, _Task) else each for each in row])
            for row in rows
        ]

    def try_rule(self, rule: Rule, reply: str, user: str = "") -> Score:
        """The Score of a sample reply, whatever the rule's scope. Spans are places in `reply`."""
        text, reasoning, notes = split_reasoning(reply)
        outcome = Outcome(text, reasoning=reasoning, notes=notes)
        ((score,),) = self.grade([Job.sample([rule], outcome, user)])
        shift = max(reply.rfind(text), 0)
        return replace(score, spans=tuple((a + shift, b + shift) for a, b in score.spans))

    def close(self) -> None:
        self._catalog.close()


class _Task:
    """One scorer's share of a batch. Its cases go in one call, which a user's plugin needs."""

    def __init__(self, catalog: Catalog, name: str) -> None:
        self._catalog, self._name = catalog, name
        author = catalog.author(name)
        self._author = author or Author("scorer", name)
        self._outside = Score(Status.NOT_APPLICABLE, self._author)
        self.unjudged = _NEEDS_JUDGE if name == JUDGE else "" if author else catalog.lacking(name)
        self.cases: list[Case] = []
        self.finishes: list[Finish] = []
        self.reads_steps = catalog.reads_steps(name)

    def on_steps(self, job: Job, rule: Rule, context: Context) -> "Score | _Task":
        outcome = job.outcome
        if not (job.transcript.shows_steps or outcome.reports_steps):
            return Score(Status.UNJUDGED, self._author, reason=_STEPS_UNSEEN)
        self.cases.append((rule.params, outcome.text, context))
        # A log that ends on a tool call is unfinished in the same way.
        self.finishes.append(outcome.finish if outcome.answered else Finish.CUT_OFF)
        return self

    def checked(self) -> Iterator[Score]:
        made: dict[int, Score] = {}
        results = self._catalog.check(self._name, self.cases)
        for case, result, finish in zip(self.cases, results, self.finishes, strict=True):
            if finish is Finish.CUT_OFF and isinstance(result, Verdict):
                yield self._on_cut_off(case, result)
            else:
                yield made.get(id(result)) or made.setdefault(id(result), self._score(result))

    def unchecked(self, rule: Rule, applies: Truth, outcome: Outcome) -> Score:
        """The Score of a reply that the scorer is not asked about."""
        if applies is False:
            return self._outside
        if not outcome.answered:
            status, reason = _UNANSWERED[outcome.finish]
            return Score(status, self._author, reason=outcome.cause or reason)
        if applies is None or self.unjudged:
            reason = self.unjudged if applies else _UNKNOWN_SCOPE
            return Score(Status.UNJUDGED, self._author, reason=reason)
        return self._score(self._on_empty(rule), waits=outcome.finish is Finish.CUT_OFF)

    def _on_cut_off(self, case: Case, verdict: Verdict) -> Score:
        params, reply, _ = case
        try:
            counts = self._catalog.counts_cut_off(self._name, reply, params, verdict)
        except HoldfastError as error:
            return self._score(error)
        return self._score(verdict, waits=not counts)

    def _on_empty(self, rule: Rule) -> Verdict | HoldfastError:
        # A rule that cannot be checked must not count against the model on empty replies alone.
        try:
            self._catalog.validate(self._name, rule.params)
        except HoldfastError as error:
            return error
        info = self._catalog.get(self._name)
        return replace(_EMPTY, label=str(info.schema.get("empty_label", "")) if info else "")

    def _score(self, found: Verdict | HoldfastError, *, waits: bool = False) -> Score:
        if isinstance(found, HoldfastError):
            return Score(Status.ERROR, self._author, reason=str(found))
        if not found.came_up:
            return self._outside
        status = Status.CUT_OFF if waits else Status.SCORED
        said = (found.label, found.reason, tuple(found.spans))
        return Score(status, self._author, found.value, found.lenient, *said)


def _took_its_steps(outcome: Outcome) -> bool:
    return outcome.answered or (outcome.finish is Finish.NO_REPLY and bool(outcome.steps))


def _thread(job: Job) -> object:
    """The same for jobs that share their scopes and their history."""
    return id(job.transcript), id(job.rules), job.answers


def _contexts(jobs: Sequence[Job]) -> Iterator[Context]:
    said = jobs[0].transcript
    turns, system = said.turns, said.system
    messages = [Message("system", system)] if system else []
    steps: tuple[Step, ...] = ()
    ends = [(len(messages), steps)]
    for job in jobs:
        seen = job.turn if job.aside else job.turn - 1
        for index in range(len(ends) - 1, seen):
            if (user := turns[index].user) is not None:
                messages.append(Message("user", user))
            if (reply := turns[index].reply) is not None:
                messages.append(Message("assistant", reply))
            steps += turns[index].steps
            ends.append((len(messages), steps))
        turn = turns[job.turn - 1]
        asked, reference = turn.user or "", said.references[job.turn - 1]
        if job.aside:
            asked = next((aside.text for aside in turn.asides if aside.name == job.aside), "")
            reference = None
        outcome, (end, earlier) = job.outcome, ends[seen]
        unsure = job.outcome.reasoning if STRAY_TAG in job.outcome.notes else ""
        yield Context(
            *(job.turn, asked, tuple(messages[:end]), reference, outcome.probabilities, unsure),
            *(outcome.steps, earlier, said.tools),
        )
