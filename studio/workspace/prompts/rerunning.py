"""Running a prompt again, and finding the run that the new one is fairly set against."""

from dataclasses import dataclass, replace

from studio.analysis.comparing.comparison import Comparison
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.model import Model, Setup
from studio.core.progress import Progress
from studio.core.prompt import SystemPrompt
from studio.core.results.view import BY_TURN, View
from studio.core.run import Plan, Run, State
from studio.core.variants import for_models
from studio.running.estimate import Estimate
from studio.store.content import conversations
from studio.store.execution import runs
from studio.workspace.prompts.finding import PromptShelf, version_of

_LEAST_CAP = 0.25
_MOST_COMPARED = 6


@dataclass(frozen=True, slots=True)
class NextRun:
    dataset: str
    plan: Plan
    name: str


@dataclass(frozen=True, slots=True)
class SinceLast:
    """What `Workspace.results.compare` takes to set a run against an earlier one."""

    runs: tuple[str, str]
    """The later first."""
    before: str
    after: str


class Rerunning(PromptShelf):
    def plan_again(
        self,
        name: str,
        version: int | None = None,
        model: Model | None = None,
        dataset: str | None = None,
    ) -> list[NextRun]:
        """Its last run's settings, with this version or else the latest, and perhaps another model.

        A second run replays its regression chats, if it has any. Nothing is saved.
        """
        prompt = self.get(name)
        wanted, dataset = prompt.version(version), dataset or prompt.main_dataset
        if not dataset:
            raise HoldfastError(f"The conversations of “{name}” have been deleted. Add some first.")
        if dataset not in prompt.datasets:
            raise names.unknown(dataset, f"dataset of “{name}”", prompt.datasets)
        earlier = [run for run in self.runs(name) if run.dataset != prompt.regressions]
        last = next((r for r in earlier if _live(r) and not r.foreign), next(iter(earlier), None))
        ways = _ways(prompt, last) if last else []
        if model:
            ways = list(for_models(ways, [model], self._datasets.get(dataset).about.advice))
        elif not ways or (last and last.foreign):
            raise HoldfastError(f"No model of yours has answered “{name}” yet. Choose one.")
        if not ways[0].model.live:
            raise HoldfastError("Recorded replies are already written. Choose a model.")
        judge = last.plan.judge if last and not last.foreign else None
        if judge is None and any(rule.needs_judge for rule in self.rules(name)):
            judge = self._models.helper()
        plan = Plan((), last.plan.repeats if last else 1, judge=judge)
        if last and not last.foreign:
            plan = replace(last.plan, judge=judge, until_clear=False, stopped_early=False)

        def planned(on: str, title: str) -> NextRun:
            held = prompt.version(prompt.datasets[on]).text == wanted.text
            setups = tuple(replace(each, system=None if held else wanted.text) for each in ways)
            same = last and last.dataset == on and not last.plan.stopped_early
            limit = plan.limit if same else None
            shuffled = plan.shuffled and limit is not None
            return NextRun(on, replace(plan, setups=setups, limit=limit, shuffled=shuffled), title)

        title = f"{name[: names.LONGEST - 40]} v{wanted.number}"
        found = [planned(dataset, title)]
        if prompt.regressions and dataset != prompt.regressions:
            found.append(planned(prompt.regressions, f"{title} regression chats"))
        return found

    def create_run(self, planned: NextRun) -> Run:
        """Regression chats first take the rules as they have been edited since."""
        prompt = self.of_dataset(planned.dataset)
        if prompt and prompt.regressions == planned.dataset:
            own = self._datasets.rules(planned.dataset)
            self._datasets.set_rules(planned.dataset, replace(own, shared=self.rules(prompt.name)))
        name = names.unused(planned.name, runs.every_name(self._db))
        return self._runs.create(planned.dataset, planned.plan, name)

    def since_last(self, run: str) -> SinceLast | None:
        """Against the prompt's last finished run that took some of the same conversations."""
        return next(iter(self._pairs(run)), None)

    def changes(
        self, run: str, view: View = BY_TURN, progress: Progress | None = None
    ) -> dict[str, Comparison]:
        """By the name of each of its setups that has a counterpart in that last run.

        A run under way has none: with a look after every reply, some would be called by chance.
        """
        if self._runs.get(run).state is not State.FINISHED:
            return {}
        found = (
            self._results.compare(each.runs, each.before, each.after, view, progress)
            for each in self._pairs(run)[:_MOST_COMPARED]
        )
        return {each.after.setup.name: each for each in found}

    def _pairs(self, run: str) -> list[SinceLast]:
        """The most alike first. No setup is in two."""
        later, prompt = self._runs.get(run), self.of_run(run)
        if prompt is None or (earlier := self._last_before(prompt, later)) is None:
            return []
        both = later.name, earlier.name
        lines = {(x.run, x.setup.name): x.name for x in self._results.table(both).lines}
        pairs = [(old, new) for new in later.plan.setups for old in earlier.plan.setups]
        found: list[SinceLast] = []
        for old, new in sorted(pairs, key=lambda p: _likeness(prompt, earlier, *p), reverse=True):
            before, after = lines[earlier.name, old.name], lines[later.name, new.name]
            taken = any(each.before == before or each.after == after for each in found)
            if not found or (not taken and old.model.source == new.model.source):
                found.append(SinceLast(both, before, after))
        return found

    def _last_before(self, prompt: SystemPrompt, later: Run) -> Run | None:
        for run in self.runs(prompt.name):
            alike = run.id < later.id and run.dataset == later.dataset
            if alike and run.state is State.FINISHED and self._ids(run) & self._ids(later):
                return run
        return None

    def _ids(self, run: Run) -> set[str]:
        return set(conversations.keys(self._db, run.conversations_version, run.plan.limit))


def automatic_cap(estimate: Estimate) -> float | None:
    """For a run that starts with no cap field. A small one has room for a judge's second look."""
    return estimate.suggested_cap and max(estimate.suggested_cap, _LEAST_CAP)


def _live(run: Run) -> list[Setup]:
    return [each for each in run.plan.setups if each.model.live]


def _ways(prompt: SystemPrompt, run: Run) -> list[Setup]:
    """How its models answered, whatever the wording."""
    found: dict[Setup, Setup] = {}
    for each in sorted(_live(run), key=lambda each: version_of(prompt, run, each) is None):
        found.setdefault(replace(each, name="", system=None), replace(each, system=None))
    return list(found.values())


def _likeness(prompt: SystemPrompt, earlier: Run, old: Setup, new: Setup) -> tuple[bool, ...]:
    return (
        old.model.live,
        version_of(prompt, earlier, old) is not None,
        old.model.source == new.model.source,
        old.strategy == new.strategy,
        old.sampling == new.sampling,
    )
