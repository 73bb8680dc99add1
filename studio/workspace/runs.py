"""`Workspace.runs`: planning, executing, pausing, extending and rescoring Runs."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from studio.core.dataset import Dataset
from studio.core.errors import Cancelled, HoldfastError
from studio.core.language import names
from studio.core.language.text import listed
from studio.core.model import Model
from studio.core.progress import Progress, ProgressStep
from studio.core.rule import RuleSet
from studio.core.run import Plan, Run, State, Tally
from studio.core.score import Scored, Status
from studio.core.strategy import Strategy
from studio.engines.registry import abilities, require_any_prompt
from studio.running import planning, record, spend, strategies
from studio.running.blocking import run_blocking
from studio.running.estimate import Estimate
from studio.running.estimating import estimate
from studio.running.execution import Execution
from studio.running.queue import Queue
from studio.running.rescoring import stored_pass
from studio.store import models, work
from studio.store.arrays import columns
from studio.store.content import conversations, datasets, rules
from studio.store.execution import calls, runs
from studio.store.verdicts import review, scored, scores
from studio.workspace import edited_rules
from studio.workspace.cautions import Cautions
from studio.workspace.datasets.filling import Filling
from studio.workspace.datasets.keeping import SavedDatasets
from studio.workspace.rules import RulesApi
from studio.workspace.services import Services
from studio.workspace.tools import Tools

_NO_VERDICT = (Status.UNJUDGED, Status.ERROR)

_FOR_BLANKS = 20
"""Conversations in which an estimate looks for unfilled variables."""


class RunsApi:
    def __init__(self, services: Services, cautions: Cautions, rules: RulesApi) -> None:
        self._rules, self._tools = rules, Tools(services)
        self._cautions = cautions
        self._services = services
        self._db = services.db
        self._queue = Queue(self._execute_queued)

    def all(self) -> list[Run]:
        """The newest first."""
        return runs.every(self._db)

    def get(self, name: str) -> Run:
        return runs.get(self._db, name)

    def strategies(self) -> tuple[Strategy, ...]:
        return strategies.every()

    def estimate(self, dataset: str, plan: Plan) -> Estimate:
        """Raises what `create` would, so it also checks the plan."""
        found = datasets.get(self._db, dataset)
        plan = planning.settled(self._with_helper(plan, found), found.about.advice)
        planning.check_fits(plan, found)
        return self._estimate(plan, found)

    def estimate_extended(self, name: str, plan: Plan) -> Estimate:
        """For the whole of a run under the plan, the part already done included."""
        run = self.get(name)
        plan = planning.settled(
            self._with_helper(plan, run), run.about.advice, models.every(self._db)
        )
        planning.check_extends(plan, run.plan)
        return self._estimate(plan, run)

    def create(
        self, dataset: str, plan: Plan, name: str | None = None, *, only: Sequence[str] = ()
    ) -> Run:
        """Save a run without calling anything. `execute` or `start` does that.

        `only` are the ids of the conversations to take, in place of all of them.
        """
        found = datasets.get(self._db, dataset)
        plan = planning.settled(self._with_helper(plan, found), found.about.advice)
        planning.check_fits(plan, found)
        if name is None:
            name = names.unused(f"{dataset} run", runs.every_name(self._db))
        name, version = names.checked(name, "run"), found.conversations_version
        with work.under_way(self._db, "dataset"):
            if only:
                taken = [conversations.find(self._db, version, key).conversation for key in only]
                version = conversations.save(self._db, taken)
            elif plan.shuffled:
                version = conversations.shuffled(self._db, version)
            try:
                total = conversations.turns_total(self._db, version, plan)
                return runs.add(self._db, name, dataset, plan, total, version)
            except BaseException:
                conversations.release(self._db, version)
                raise

    def execute(self, name: str, progress: Progress | None = None) -> Run:
        """Make whatever calls are missing, and score them: so this also resumes.

        Returns the run once it has finished, or a person has paused or cancelled it. Raises Halt,
        leaving it paused, where it cannot go on. Cancelling `progress` pauses it.
        """
        run = self.get(name)
        self._execute(run, progress or Progress())
        return runs.again(self._db, run)

    def start(self, name: str) -> None:
        """Queue the run to be executed in the background, after those started before it."""
        run = self.get(name)
        _check_own(run)
        with runs.held(self._db, run):
            runs.set_state(self._db, run.id, State.QUEUED)
        self._queue.add(run)

    def step(self, run: Run) -> ProgressStep | None:
        """What a started run is doing at this moment, such as downloading its model."""
        return self._queue.step(run)

    def is_waiting(self, run: Run) -> bool:
        """Whether it is in this process's queue."""
        return self._queue.holds(run)

    @property
    def busy(self) -> bool:
        """Whether any started run is going or waiting."""
        return self._queue.busy

    def wait(self) -> None:
        """Until every started run has ended."""
        self._queue.wait()

    def pause(self, name: str) -> None:
        """Ask whichever process has the run to stop, once the paid calls in flight have landed."""
        self._stop(self.get(name), State.PAUSED)

    def cancel(self, name: str) -> None:
        """Stop at once. What was answered is kept, and the run can still be resumed."""
        self._stop(self.get(name), State.CANCELLED)

    def pause_queue(self) -> None:
        """Pause every started run, and wait until that is done."""
        for run in self._queue.stop():
            with suppress(HoldfastError):
                self._stop(runs.again(self._db, run), State.PAUSED)

    def extend(self, name: str, plan: Plan) -> Run:
        """Add setups, repeats or conversations, or change the cap or the judge. Then execute it."""
        run = self.get(name)
        run.check_whole()
        plan = planning.settled(
            self._with_helper(plan, run), run.about.advice, models.every(self._db)
        )
        total = conversations.turns_total(self._db, run.conversations_version, plan)
        with runs.held(self._db, run):
            run = runs.again(self._db, run)
            planning.check_extends(plan, run.plan)
            plan = planning.carrying_on(plan, run.plan)
            with self._db.transaction():
                runs.set_plan(self._db, run.id, plan, total)
                spend.price_past_calls(self._db, run, plan)
                unfinished = run.state is not State.FINISHED and plan != run.plan
                if unfinished or planning.adds_work(plan, run.plan):
                    runs.set_state(self._db, run.id, State.PAUSED)
        return self.get(name)

    def dispensable(self, name: str) -> list[str]:
        """The names of the models that `leave_out` would accept."""
        run = self.get(name)
        return planning.dispensable(run.plan, runs.unasked_setups(self._db, run.id))

    def leave_out(self, name: str, model: str) -> Run:
        """Drop a model that has been asked nothing, such as one that will not load."""
        run = self.get(name)
        run.check_whole()
        with runs.held(self._db, run), self._db.transaction():
            old = runs.again(self._db, run).plan
            plan = planning.without(old, model, runs.unasked_setups(self._db, run.id))
            total = conversations.turns_total(self._db, run.conversations_version, plan)
            runs.drop_setups(self._db, run.id, (s.name for s in old.setups if s not in plan.setups))
            runs.set_plan(self._db, run.id, plan, total)
            runs.set_state(self._db, run.id, State.PAUSED)
        return self.get(name)

    def retry_failed(self, name: str, cause: str | None = None) -> int:
        """Make failed calls due again, all or those of one cause. Then execute the run."""
        run = self.get(name)
        run.check_whole()
        with runs.held(self._db, run), self._db.transaction():
            count = calls.set_failures_aside(self._db, run.id, cause=cause)
            if count:
                runs.set_state(self._db, run.id, State.PAUSED)
        return count

    def rescore(
        self,
        name: str,
        progress: Progress | None = None,
        *,
        judge: Model | None = None,
        afresh: bool = False,
    ) -> int:
        """Score the stored replies under the dataset's present rules; return how many changed.

        The model under test is never called, and no judge call that still holds is repeated,
        unless `afresh` asks for all of them again.
        """
        run = self.get(name)
        run.check_whole()
        with runs.held(self._db, run):
            run = runs.again(self._db, run)
            if run.state is State.RUNNING:
                run = replace(run, state=State.PAUSED, reason=runs.INTERRUPTED)
            if judge is not None:
                # The person chose this judge, so it may be called even for a run from a bundle.
                plan = planning.settled(replace(run.plan, judge=judge), run.about.advice)
                run = replace(run, plan=replace(run.plan, judge=plan.judge), foreign=False)
                total = conversations.turns_total(self._db, run.conversations_version, run.plan)
                runs.set_plan(self._db, run.id, run.plan, total)
            if afresh:
                _check_judged(run)
            execution = self._execution(run, progress or Progress())
            present, changed = edited_rules.present(self._db, run), None
            try:
                changed = run_blocking(execution.rescore(present, afresh=afresh))
            finally:
                if changed is None and present != run.rules_version:
                    # Left paused, it would offer to resume, and then finish under the old rules.
                    with suppress(HoldfastError):
                        runs.set_state(self._db, run.id, run.state, run.reason)
        if changed is None:
            raise Cancelled
        if present != run.rules_version:
            review.carry_over(
                self._db, run.id, edited_rules.taught(self._db, run.rules_version, present)
            )
        columns.pack(self._db, run.id)
        return changed

    def explain(
        self, name: str, call_id: int, rule_id: str, progress: Progress | None = None
    ) -> str:
        """Have the judge write the reason for one of its verdicts, which stays as it is."""
        run = self.get(name)
        run.check_whole()
        _check_judged(run)
        call = review.call(self._db, run, call_id)
        thread = call.key.thread
        stored = rules.load(self._db, run.rules_version, thread.conversation)
        row = next((row for row, rule in stored.by_row.items() if rule.id == rule_id), 0)
        score = scores.last_by_machine(self._db, [call_id], [row]).get((call_id, row))
        if (
            not score
            or score.author.kind != "judge"
            or score.status in _NO_VERDICT
            or thread.branch
        ):
            raise HoldfastError(f"The judge gave reply {call_id} no verdict under “{rule_id}”.")
        chat = conversations.find(self._db, run.conversations_version, thread.conversation)
        setup = next(each for each in run.plan.setups if each.name == thread.setup)
        place = calls.ThreadRows(run.id, runs.setup_rows(self._db, run.id)[setup.name], chat.row)
        rule, own = stored.by_row[row], stored.rules.of(thread.conversation)
        made = stored_pass(self._db, place, thread.repeat, setup, chat.conversation, own)
        said = [i for i in made if i.call.final and i.call.outcome.answered and not i.job.aside]
        items = said if rule.scope.whole else [each for each in made if each.call.id == call_id]
        with runs.held(self._db, run):
            execution = self._execution(run, progress or Progress())
            explained = run_blocking(execution.explain(items, rule, score))
            if explained != score:
                scores.append(self._db, run.id, [(call_id, row, explained)])
        return explained.reason

    def outdated(self, name: str) -> bool:
        """Whether its dataset's rules have been edited since, which `rescore` would apply."""
        return edited_rules.outdated(self._db, self.get(name))

    def allow(self, name: str) -> None:
        """Let a run that came in a bundle contact the models and addresses that it names."""
        runs.set_foreign(self._db, self.get(name).id, False)

    def tally(self, name: str) -> Tally:
        return calls.tally(self._db, self.get(name).id)

    def notes(self, name: str) -> Mapping[str, tuple[str, ...]]:
        """By setup, what its engine had to change or found amiss."""
        run = self.get(name)
        found = calls.notes(self._db, run.id)
        for setup, facts in run.facts.items():
            if "warning" in facts:
                found[setup] = (facts["warning"], *found.get(setup, ()))
        return found

    def describe(self, name: str) -> str:
        """Its settings, what its engines reported and really sent, and its failures, in words."""
        return record.describe(self._db, self.get(name))

    def rules(self, name: str) -> RuleSet:
        """The rules that the run was last scored under."""
        return rules.load(self._db, self.get(name).rules_version).rules

    def scores(self, name: str) -> Iterator[Scored]:
        """Each final call with its effective scores: by setup, conversation, repeat and turn."""
        return scored.of_run(self._db, self.get(name))

    def rename(self, name: str, new_name: str) -> None:
        runs.rename(self._db, self.get(name).id, names.checked(new_name, "run"))

    def delete(self, name: str) -> None:
        run = self.get(name)
        self._queue.remove(run)
        with runs.held(self._db, run):
            runs.delete(self._db, run.id)
        self._services.upkeep.tidy()

    def _with_helper(self, plan: Plan, of: Dataset | Run) -> Plan:
        """With tools only for models that take them, and a helper for results and customers."""
        helper = (of.plan.helper if isinstance(of, Run) else None) or plan.helper
        live = [each.model for each in plan.setups if each.model.live]
        if not helper and live and conversations.has_scenarios(self._db, of.conversations_version):
            able = (m for m in (plan.judge, *live) if m and abilities(m).any_prompt)
            if (helper := models.helper(self._db) or next(able, None)) is None:
                raise HoldfastError(
                    "Simulated customers need a model to play them. Choose a helper."
                )
        if plan.helper:
            require_any_prompt(plan.helper, "play a customer")
        setups = tuple(
            each if abilities(each.model).tools else replace(each, tools=(), own_tools=False)
            for each in plan.setups
        )
        if not helper and any(tool.result is None for each in setups for tool in each.tools):
            helper = models.helper(self._db)
        return replace(plan, setups=setups, helper=helper)

    def _estimate(self, plan: Plan, of: Dataset | Run) -> Estimate:
        replies = conversations.turns_total(self._db, of.conversations_version, plan)
        found = estimate(self._db, plan, of, replies)
        stored = rules.load(self._db, of.rules_version).rules
        cautions = (
            *self._rules.cautions(stored, plan),
            *self._cautions.about(plan, found),
            *self._tools.cautions(plan, of, stored),
        )
        few = replace(plan, limit=min(plan.limit or _FOR_BLANKS, _FOR_BLANKS))
        if (
            blank := Filling(SavedDatasets(self._services))
            .blanks(of if isinstance(of, Run) else of.name, few)
            .names
        ):
            cautions = (f"The system prompt has blanks to fill in: {listed(blank)}.", *cautions)
        return replace(found, cautions=tuple(dict.fromkeys(cautions)))

    def _stop(self, run: Run, state: State) -> None:
        self._queue.remove(run)
        runs.stop(self._db, run, state)

    def _execution(self, run: Run, progress: Progress) -> Execution:
        have = self._services
        keys = have.keys.among(run.own_models)
        return Execution(self._db, run, keys, have.catalog, have.grader, progress)

    def _execute(self, run: Run, progress: Progress) -> None:
        _check_own(run)
        with runs.held(self._db, run):
            run_blocking(self._execution(runs.again(self._db, run), progress).complete())
        columns.pack(self._db, run.id)
        self._services.upkeep.back_up()

    def _execute_queued(self, run: Run, progress: Progress) -> None:
        try:
            # It may have been paused, or taken up by another process, while it waited.
            if runs.again(self._db, run).state is State.QUEUED:
                self._execute(run, progress)
        except HoldfastError:
            pass  # The run carries the reason.
        except Exception:
            logging.getLogger(__name__).exception("The run “%s” stopped on a fault.", run.name)


def _check_judged(run: Run) -> None:
    if run.plan.judge is None or run.foreign:
        raise HoldfastError(f"“{run.name}” has no judge of yours. Choose one first.")


def _check_own(run: Run) -> None:
    run.check_whole()
    if run.foreign:
        raise HoldfastError(
            f"“{run.name}” came in a bundle, and going on with it would contact the models that "
            "its sender chose. Run its dataset with a model of your own, or allow it first."
        )
