"""Having a model propose edits, and trying each on the conversations that it may read."""

from collections.abc import Sequence
from dataclasses import replace

from studio.core.engine import Usage
from studio.core.errors import HoldfastError
from studio.core.language.text import dollars
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.core.run import Plan, Run
from studio.core.score import Scored, Status
from studio.engines.prices import cost_of
from studio.engines.registry import require_any_prompt
from studio.improving import split, writer
from studio.improving.saying_less import says_less
from studio.improving.search import MOST_TRIES, TRIES, Search, Tryout, search
from studio.improving.split import SplitGroup
from studio.improving.writer import BrokenReply
from studio.prompts.by_model.asking import fitted_to
from studio.running.estimate import Estimate
from studio.running.spend import worst_case
from studio.workspace.fixes.cases import FixCase, FixCases, broken_replies
from studio.workspace.prompts.rerunning import automatic_cap

_TRIED_ON, _OF_THEM_FAILING = 12, 8
_TARGET_WEIGHT = 2


class Suggesting(FixCases):
    def estimate_search(self, case: FixCase, tries: int = TRIES) -> Estimate:
        """At most, and without the writer's own few requests."""
        setups = tuple(case.setup(str(number)) for number in range(tries + 1))
        return self._estimate(case.dataset, replace(_plan(case), setups=setups), _groups(case))

    def suggest(
        self,
        case: FixCase,
        model: Model,
        tries: int = TRIES,
        spend_cap: float | None = None,
        progress: Progress | None = None,
    ) -> tuple[Search, float]:
        """What `model` proposed in so many tries, and what writing and trying it cost.

        With no cap, the tries get one a little over the estimate.
        """
        require_any_prompt(model, "suggest a fix")
        if not 1 <= tries <= MOST_TRIES:
            raise HoldfastError(f"The number of tries must be from 1 to {MOST_TRIES}, not {tries}.")
        if not case.breaks:
            raise HoldfastError("Nothing broke there, so the writer has nothing to go on.")
        groups, cap = _groups(case), automatic_cap(self.estimate_search(case, tries))
        chats = {
            key: self._datasets.conversation(case.dataset, key) for key in split.ids_of(groups)
        }
        run: Run | None = None
        written = 0.0

        def spent() -> float:
            return written + (self._runs.tally(run.name).spend if run else 0.0)

        def propose(
            text: str, breaks: Sequence[BrokenReply], tried: Sequence[tuple[str, str]], seed: int
        ) -> str:
            nonlocal written
            request = fitted_to(model, writer.asking(text, breaks, tried, seed))
            most = worst_case(model, request)
            if spend_cap:
                _require_room(model, most, spend_cap, spent())
            [answer] = self._models.ask(model, [request], progress)
            cost = cost_of(model, Usage(answer.prompt_tokens, answer.completion_tokens))
            written += (most or 0.0) if cost is None else cost
            if not answer.answered:
                why = answer.cause or "It gave no reply"
                raise HoldfastError(f"{model.name} could not suggest a fix: {why}.", answer.error)
            return writer.edited(text, answer)

        def try_out(text: str) -> Tryout:
            nonlocal run
            left = spend_cap - written if spend_cap else cap
            if run is None:
                plan = replace(_plan(case), spend_cap=left)
                run = self._create(case, case.dataset, plan, groups, "trying fixes")
            else:
                setups = *run.plan.setups, case.setup(f"Candidate {len(run.plan.setups)}", text)
                run = self._runs.extend(run.name, replace(run.plan, setups=setups, spend_cap=left))
            replies = self._finish(run, progress)
            own = replies[run.plan.setups[-1].name]
            breaks = tuple(broken_replies(own, chats, case.rule))
            return Tryout(_loss(own, case.rule), breaks, says_less(replies[case.current.name], own))

        found = search(
            case.text, case.breaks, propose, lambda t: self.faults(case, t), try_out, tries
        )
        return found, spent()


def _require_room(model: Model, most: float | None, cap: float, spent: float) -> None:
    if most is None:
        raise HoldfastError(
            f"The price of “{model.name}” is unknown, so the spend cap of {dollars(cap)} could "
            "not be kept. Set its price in Models."
        )
    if spent + most >= cap:
        raise HoldfastError(
            f"The writer's next call could pass the spend cap of {dollars(cap)}; "
            f"{dollars(spent)} is spent. Raise the cap to go on."
        )


def _plan(case: FixCase) -> Plan:
    return replace(case.plan, setups=(case.current,), repeats=1)


def _groups(case: FixCase) -> list[SplitGroup]:
    """Mostly those that broke, and some that held, on which an edit could do harm."""
    broke = {each.conversation for each in case.breaks}
    failing = [group for group in case.shown if not broke.isdisjoint(group.ids)]
    holding = [group for group in case.shown if group not in failing]
    return [*failing[:_OF_THEM_FAILING], *holding, *failing[_OF_THEM_FAILING:]][:_TRIED_ON]


def _loss(replies: Sequence[Scored], target: Rule | None) -> float:
    """A check with no verdict counts as broken, so that failing to answer gains nothing."""
    return sum(
        (1 - (score.value or 0) * (score.status is Status.SCORED))
        * (_TARGET_WEIGHT if target and rule.id == target.id else 1)
        for each in replies
        for _, rule, score in each.scores
        if rule.counts and score.status is not Status.NOT_APPLICABLE
    )
