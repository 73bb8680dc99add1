"""What there is to mend in a run, and which of its breaks a writer may read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from studio.analysis.summary import RunVerdict
from studio.core.call import REPLY
from studio.core.conversation import Conversation
from studio.core.errors import Cancelled, HoldfastError
from studio.core.language import names
from studio.core.model import Model, Setup
from studio.core.progress import Progress
from studio.core.prompt import SystemPrompt
from studio.core.rule import Rule
from studio.core.run import Plan, Run, State
from studio.core.score import Scored
from studio.core.variants import for_models
from studio.engines.registry import abilities
from studio.improving import guards, split
from studio.improving.split import SplitGroup
from studio.improving.writer import BrokenReply
from studio.running.estimate import Estimate
from studio.store import proofs
from studio.store.content import prompts
from studio.store.execution import runs
from studio.workspace.datasets import DatasetsApi
from studio.workspace.models import ModelsApi
from studio.workspace.prompts import PromptsApi
from studio.workspace.prompts.finding import version_of
from studio.workspace.prompts.versions import tidied
from studio.workspace.results import ResultsApi
from studio.workspace.runs import RunsApi
from studio.workspace.services import Services

_CHECKED_FOR_COPIES = 2000


class ModelNeeded(HoldfastError):
    """No model of the person's own in the run can be given another prompt."""


@dataclass(frozen=True, slots=True)
class FixCase:
    prompt: SystemPrompt
    dataset: str
    plan: Plan
    """Its one setup answers with the current prompt."""
    rules: tuple[Rule, ...]
    rule: Rule | None
    """The one to mend. None is all of them."""
    breaks: tuple[BrokenReply, ...]
    """Only from the groups that may be read."""
    shown: tuple[SplitGroup, ...]
    said: tuple[str, ...]
    """Messages that no candidate may copy."""

    @property
    def text(self) -> str:
        return self.prompt.current.text

    @property
    def current(self) -> Setup:
        """The prompt as it stands, under a name that stays true once a fix is adopted."""
        return self.setup(f"Version {self.prompt.current.number}")

    def setup(self, name: str, text: str | None = None, strategy: str = "") -> Setup:
        [own] = self.plan.setups
        system = None if text == self.text else text
        return replace(own, name=name, system=system, strategy=strategy or own.strategy)


class FixCases:
    def __init__(
        self,
        services: Services,
        datasets: DatasetsApi,
        models: ModelsApi,
        runs: RunsApi,
        results: ResultsApi,
        prompts: PromptsApi,
    ) -> None:
        self._db, self._datasets, self._models = services.db, datasets, models
        self._runs, self._results, self._prompts = runs, results, prompts
        self._verdicts: dict[int, tuple[RunVerdict, RunVerdict]] = {}

    def case(
        self,
        run: str,
        rule: str = "",
        setup: str = "",
        conversation: str = "",
        model: Model | None = None,
    ) -> FixCase:
        """Split the run's conversations, for good. The `conversation` named is never held back.

        `rule` is an id or a label. `model` answers in place of the setup's own.
        """
        found = self._runs.get(run)
        prompt = self._prompt_of(found)
        source, rules = _source(prompt, found, setup), self._datasets.rules(found.dataset).shared
        target = (
            next((each for each in rules if rule in (each.id, each.label)), None) if rule else None
        )
        if rule and target is None:
            raise names.unknown(rule, "rule of the prompt", [each.id for each in rules])
        plan = self._plan(found, source, model, rules)
        chats = {each.id: each for each in self._datasets.conversations(found.dataset)}
        scored = [s for s in self._runs.scores(run) if s.call.key.thread.setup == source.name]
        answered = {each.call.key.thread.conversation for each in scored}
        breaks = list(broken_replies(scored, chats, target))
        groups = split.groups_of(chats.values())
        if len(groups) < 2:
            raise HoldfastError(
                "A fix needs conversations that a model can answer again: some for the writer to "
                f"read, and others to test it on. Add more to “{found.dataset}”."
            )
        with self._db.transaction():
            known = proofs.shown(self._db, prompt.id), proofs.uses(self._db, prompt.id)
            failing = {each.conversation for each in breaks}
            shown = split.to_show(groups, *known, answered, failing, conversation)
            proofs.show(self._db, prompt.id, (each.hash for each in shown))
        readable = set(split.ids_of(shown))
        breaks = [each for each in breaks if each.conversation in readable]
        # One break from each conversation comes before a second from any.
        firsts = {each.conversation: each for each in breaks[::-1]}
        breaks.sort(key=lambda b: (b.conversation != conversation, b is not firsts[b.conversation]))
        checked = (*islice(chats.values(), _CHECKED_FOR_COPIES), *(chats[key] for key in readable))
        said = (*(t.user for c in checked for t in c.turns if t.user), *(b.reply for b in breaks))
        return FixCase(prompt, found.dataset, plan, rules, target, (*breaks,), (*shown,), said)

    def faults(self, case: FixCase, text: str) -> tuple[str, ...]:
        """Why this wording may not be tested as a fix. No model is asked."""
        return guards.faults(case.text, tidied(text), case.rules, case.said)

    def _prompt_of(self, run: Run) -> SystemPrompt:
        run.check_whole()
        prompt = self._prompts.of_run(run.name)
        if prompt is None:
            raise HoldfastError(
                f"The conversations of “{run.name}” share no system prompt of yours, so there is "
                "none to fix. Import them with your prompt."
            )
        if run.id not in prompt.runs or run.dataset == prompt.regressions:
            raise HoldfastError(
                f"“{run.name}” took only chosen conversations. Start from a run of “{prompt.name}”."
            )
        if not runs.has_dataset(self._db, run.id) or run.dataset not in prompt.datasets:
            raise HoldfastError(f"The dataset of “{run.name}” is gone, or has another prompt now.")
        if prompt.version(prompt.datasets[run.dataset]).text != prompt.current.text:
            raise HoldfastError(
                f"“{run.dataset}” holds an earlier version of “{prompt.name}”. Redo its last edit, "
                "or save the wording that you want as a new version."
            )
        return prompt

    def _plan(self, run: Run, source: Setup, model: Model | None, rules: Sequence[Rule]) -> Plan:
        if model:
            [source] = for_models([source], [model], run.about.advice)
        if (run.foreign and not model) or not abilities(source.model).system_prompt:
            why = (
                "was chosen by the run's sender" if run.foreign and not model else "takes no prompt"
            )
            raise ModelNeeded(
                f"“{source.model.name}” {why}, so a fix needs a model of yours to answer instead. "
                "Choose the one that your assistant uses."
            )
        own = Plan(()) if run.foreign else run.plan
        judge = own.judge or self._models.helper() if any(r.needs_judge for r in rules) else None
        setups = (replace(source, system=None),)
        return Plan(
            setups, own.repeats, None, judge, own.concurrency, helper=own.helper, blind=True
        )

    def _estimate(self, dataset: str, plan: Plan, groups: Sequence[SplitGroup]) -> Estimate:
        return self._runs.estimate(dataset, replace(plan, limit=len(split.ids_of(groups))))

    def _create(
        self, case: FixCase, dataset: str, plan: Plan, groups: Sequence[SplitGroup], title: str
    ) -> Run:
        wanted = f"{case.prompt.name[: names.LONGEST - 40]} v{case.prompt.current.number}, {title}"
        name = names.unused(wanted, runs.every_name(self._db))
        run = self._runs.create(dataset, plan, name, only=split.ids_of(groups))
        prompts.set_run(self._db, run.id, (case.prompt.id, case.prompt.current.number), trial=True)
        return run

    def _finish(self, run: Run, progress: Progress | None) -> dict[str, list[Scored]]:
        """Its replies, by setup."""
        if self._runs.execute(run.name, progress).state is not State.FINISHED:
            raise Cancelled
        return self._replies(run)

    def _replies(self, run: Run) -> dict[str, list[Scored]]:
        found: dict[str, list[Scored]] = {setup.name: [] for setup in run.plan.setups}
        for each in self._runs.scores(run.name):
            found[each.call.key.thread.setup].append(each)
        return found


def broken_replies(
    scored: Iterable[Scored], chats: Mapping[str, Conversation], target: Rule | None
) -> Iterator[BrokenReply]:
    for each in scored:
        key, outcome = each.call.key, each.call.outcome
        chat = chats.get(key.thread.conversation)
        if chat is None or key.purpose != REPLY or key.turn > len(chat.turns):
            continue
        user = outcome.user or chat.turns[key.turn - 1].user or ""
        for _, rule, score in each.scores:
            if score.broken and (rule.id == target.id if target else rule.counts):
                yield BrokenReply(chat.id, key.turn, rule.text, user, outcome.text, score.reason)


def _source(prompt: SystemPrompt, run: Run, name: str) -> Setup:
    """The setup whose breaks are read. It was given the prompt as it now stands."""
    every = {setup.name: setup for setup in run.plan.setups}
    if name and name not in every:
        raise names.unknown(name, "setup", every)
    current = [
        setup
        for setup in every.values()
        if (number := version_of(prompt, run, setup))
        and prompt.version(number).text == prompt.current.text
    ]
    if not current:
        raise HoldfastError(
            f"“{prompt.name}” is at version {prompt.current.number} now, which “{run.name}” did "
            "not test. Run it again, and fix what breaks then."
        )
    return max(current, key=lambda s: (s.name == name, s.model.live, s.strategy == "plain"))
