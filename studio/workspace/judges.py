"""`Workspace.judges`: trying a judge outside a run, checking it, and teaching it by example."""

from collections.abc import Sequence
from dataclasses import replace

from studio.core.engine import Outcome
from studio.core.errors import HoldfastError
from studio.core.language.reasoning import split_reasoning
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.results.review import verdict_name
from studio.core.rule import JUDGE, Rule, RuleSet
from studio.core.score import Score
from studio.engines.registry import require_any_prompt
from studio.running.session import Session
from studio.scoring.job import Job
from studio.scoring.judge.check import JudgeCheck, Mistake, known_cases, mistakes
from studio.scoring.judge.judge import Judge
from studio.scoring.judge.rubric import LONGEST_EXAMPLE, MOST_EXAMPLES, Example
from studio.store.execution import runs
from studio.workspace.datasets import DatasetsApi
from studio.workspace.models import ModelsApi
from studio.workspace.review import ReviewApi
from studio.workspace.services import Services


class JudgesApi:
    def __init__(
        self, services: Services, models: ModelsApi, datasets: DatasetsApi, review: ReviewApi
    ) -> None:
        self._db, self._grader = services.db, services.grader
        self._models, self._datasets, self._review = models, datasets, review

    def try_on(
        self,
        model: Model,
        rules: Sequence[Rule],
        reply: str,
        user: str = "",
        progress: Progress | None = None,
    ) -> tuple[Score, ...]:
        """The scores of a sample reply, whatever the rules' scopes. Spans are places in `reply`."""
        text = split_reasoning(reply).reply
        [scores] = self._judged(model, [Job.sample(rules, Outcome(text), user)], progress)
        shift = max(reply.rfind(text), 0)
        return tuple(
            replace(each, spans=tuple((a + shift, b + shift) for a, b in each.spans))
            for each in scores
        )

    def check(self, model: Model, progress: Progress | None = None) -> JudgeCheck:
        """Have the model judge a small set of replies whose right answers are known."""
        cases = list(known_cases())
        found = self._judged(model, [case.job for case in cases], progress)
        wrong: list[Mistake] = []
        for case, scores in zip(cases, found, strict=True):
            wrong += mistakes(case, scores)
        answers = tuple(answer for case in cases for answer in case.answers)
        return JudgeCheck(model.name, answers, tuple(wrong))

    def add_example(self, run: str, call_id: int, rule_id: str) -> Rule:
        """Put a reply, with a person's verdict on it, into its rule's rubric in the dataset."""
        case, conversation = self._review.case(run, call_id, rule_id)
        past = self._review.history(run, call_id, rule_id)
        verdict = next(
            (e.score for e in past if e.current and e.score.author.kind == "person"), None
        )
        if verdict is None:
            raise HoldfastError(f"Give reply {call_id} a verdict of your own first.")
        found = runs.get(self._db, run)
        if not runs.has_dataset(self._db, found.id):
            raise HoldfastError(f"The dataset of “{run}” is gone, so its rules cannot be changed.")
        rules = self._datasets.rules(found.dataset)
        old = next((each for each in rules.of(conversation) if each.id == rule_id), None)
        if old is None or old.scorer != JUDGE:
            raise HoldfastError(f"“{found.dataset}” has no judged rule with the id “{rule_id}”.")
        asked = [each.text for each in case.context if each.role == "user"]
        example = Example(
            user="".join(asked[-1:])[:LONGEST_EXAMPLE],
            reply=case.reply[:LONGEST_EXAMPLE],
            verdict=verdict_name(verdict),
            why=verdict.reason[:LONGEST_EXAMPLE],
        )
        new = _with_example(old, example)

        def swapped(listed: tuple[Rule, ...]) -> tuple[Rule, ...]:
            return tuple(new if each == old else each for each in listed)

        own = {key: swapped(listed) for key, listed in rules.own.items()}
        self._datasets.set_rules(found.dataset, RuleSet(swapped(rules.shared), own))
        return new

    def _judged(
        self, model: Model, jobs: Sequence[Job], progress: Progress | None
    ) -> list[tuple[Score, ...]]:
        require_any_prompt(model, "judge")
        rows, told = self._grader.grade(jobs), progress or Progress()

        async def work(session: Session) -> list[tuple[Score, ...]]:
            judge, found = Judge(model, session.ask), []
            for done, (job, row) in enumerate(zip(jobs, rows, strict=True)):
                told.report("Judging", done, len(jobs))
                found.append(await judge.review(job, row))
            return found

        return self._models.use(model, work, told)


def _with_example(rule: Rule, example: Example) -> Rule:
    """In place of an earlier one about the same exchange."""
    others = [
        each
        for each in rule.params.get("examples", ())
        if (each.get("user", ""), each["reply"]) != (example.user, example.reply)
    ]
    if len(others) >= MOST_EXAMPLES:
        raise HoldfastError(
            f"This rule already has {MOST_EXAMPLES} examples. Remove one in the rule editor first."
        )
    examples = [*others, example.model_dump(exclude_defaults=True)]
    return replace(rule, params={**rule.params, "examples": examples})
