"""`Workspace.hunts`: looking for a break, shrinking one, and keeping it as a regression chat."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from typing import TypeVar

from studio.core.call import Thread
from studio.core.dataset import Advice
from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.hunt import HUNT_REPLIES, HUNT_TRIES, SHRINK_REPLIES, BreakingChat, Hunt, Shrunk
from studio.core.language import names
from studio.core.language.text import counted, listed
from studio.core.model import History, Model, Setup
from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.core.run import Plan
from studio.core.transcript import Transcript, as_played
from studio.engines.registry import require_any_prompt
from studio.hunting.hunt import Hunting, why_not_hunted
from studio.hunting.shrink import Shrinking
from studio.hunting.target import HuntTarget, TargetChat
from studio.running import planning
from studio.running.blocking import run_blocking
from studio.store import hunts
from studio.store.content import conversations, datasets, rules
from studio.store.execution import errands, runs, spending
from studio.store.verdicts import scored
from studio.workspace.models import ModelsApi
from studio.workspace.prompts import PromptsApi
from studio.workspace.replay import ReplayApi
from studio.workspace.services import Services

T = TypeVar("T")
_STARTS = 100


class Hunts:
    def __init__(
        self, services: Services, models: ModelsApi, replay: ReplayApi, prompts: PromptsApi
    ) -> None:
        self._services, self._db = services, services.db
        self._models, self._replay, self._prompts = models, replay, prompts

    def last(self, dataset: str) -> Hunt | None:
        return hunts.last(self._db, datasets.get(self._db, dataset).name)

    def hunt(
        self,
        dataset: str,
        setup: Setup,
        customer: Model | None = None,
        rule_ids: Sequence[str] = (),
        *,
        judge: Model | None = None,
        tries: int = HUNT_TRIES,
        budget: int = HUNT_REPLIES,
        spend_cap: float | None = None,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Hunt:
        """For the rules named, or else those that held in this setup's last run of the dataset.

        `tries` are for each rule, and `budget` is all the replies. A stop keeps what was found.
        """
        found, helper = datasets.get(self._db, dataset), self._models.helper()
        if (customer := customer or helper) is None:
            raise HoldfastError("A hunt needs a model to play the customer. Choose a helper model.")
        require_any_prompt(customer, "play a customer")
        if tries < 1:
            raise HoldfastError(f"A hunt needs at least 1 try for each rule, not {tries}.")
        plan = Plan(
            (setup,), judge=judge or helper or customer, helper=customer, spend_cap=spend_cap
        )
        target = self._target(plan, budget, progress)
        every = rules.load(self._db, found.rules_version).rules.shared
        aims, notes = self._aims(dataset, setup, every, rule_ids)
        starts, _ = conversations.spread(self._db, found.conversations_version, None, _STARTS)
        hunting = Hunting(target, target.helper or customer, starts, every, aims, seed)
        since, stopped = spending.since(self._db, None, 0).last_call, ""
        try:
            self._do(target, lambda: hunting.run(tries))
        except (Cancelled, Halt) as error:
            if not any(each.tries for each in hunting.results):
                raise
            stopped = "It was stopped early." if isinstance(error, Cancelled) else str(error)
        if failed := hunting.failures:
            notes.append(f"{counted(len(failed), 'call')} failed, and did not count: {failed[-1]}")
        if stock := hunting.stock_messages:
            sent = counted(stock, "stock message")
            notes.append(f"“{customer.name}” fell out of its part, so {sent} stood in.")
        spend = spending.since(self._db, None, since).most
        made = Hunt(
            setup, hunting.results, target.replies, spend, tuple(notes), stopped, plan.judge
        )
        hunts.save(self._db, dataset, made)
        return made

    def shrink(
        self,
        run: str,
        thread: Thread,
        rule_id: str = "",
        *,
        turn: int = 0,
        model: Model | None = None,
        budget: int = SHRINK_REPLIES,
        progress: Progress | None = None,
    ) -> Shrunk:
        """From the rule's break at `turn`, or its first. By default the first rule that broke."""
        played = self._replay.playback(run, thread.conversation, thread.setup, thread.repeat)
        found, setup, chat = played.run, played.setup, played.conversation
        found.check_whole()
        if rule_id and rule_id not in (known := [rule.id for rule in played.rules]):
            raise names.unknown(rule_id, "rule", known)
        breaks = [
            (each.number, rule, score)
            for each in played.turns
            for rule, score in each.counted
            if score.broken and rule_id in ("", rule.id) and turn in (0, each.number)
        ]
        if not breaks:
            which = f"The rule “{rule_id}” did not break" if rule_id else "No rule broke"
            raise HoldfastError(f"{which} in “{chat.id}”, so there is nothing to shrink.")
        number, aim, score = breaks[0]
        if aim.scope.aside:
            raise HoldfastError("This rule scores a side question, which cannot be shrunk.")
        if model is None and (found.foreign or not setup.model.live):
            why = "came in a bundle" if found.foreign else "has only recorded replies"
            raise HoldfastError(f"“{run}” {why}. Choose a model of your own to replay it with.")
        number = len(played.turns) if aim.scope.whole else number
        turns = tuple(
            replace(as_played(written, each.reply.call.outcome), asides=())
            if each.reply
            else written
            for written, each in zip(chat.turns, played.turns[:number], strict=False)
        )
        if any(t.user is None for t in turns[1:]) or turns[-1].user is None:
            raise HoldfastError(f"“{chat.id}” lacks some of the user's messages.")
        own_replies = setup.history.replies == "live" and model in (None, setup.model)
        live = History(last_turns=setup.history.last_turns)
        setup = replace(setup, model=model or setup.model, history=live)
        judge, helper = (
            (None if found.foreign else each) or self._models.helper()
            for each in (found.plan.judge, found.plan.helper)
        )
        stored = rules.load(self._db, found.rules_version, chat.id).rules
        said = replace(Transcript.of(chat, setup), turns=turns, scenario=None)
        # What a tool returned in the run, it returns again.
        source = replace(chat, turns=(*turns, *chat.turns[number:]))
        return self._shrunk(
            self._target(Plan((setup,), judge=judge, helper=helper), budget, progress),
            TargetChat(said, played.rules, aim, source),
            BreakingChat(aim, chat, score),
            [rule.id for rule in stored.own.get(chat.id, ())],
            own_replies,
        )

    def shrink_found(self, dataset: str, rule_id: str, progress: Progress | None = None) -> Shrunk:
        """Shrink a break that the dataset's last hunt found. The short one takes its place."""
        hunt, helper = self.last(dataset), self._models.helper()
        old = next((r for r in hunt.rules if r.rule.id == rule_id), None) if hunt else None
        if hunt is None or old is None or old.exhibit is None:
            raise HoldfastError(f"The last hunt of “{dataset}” found no break of “{rule_id}”.")
        chat, version = old.exhibit.chat, datasets.get(self._db, dataset).rules_version
        others = (r for r in rules.load(self._db, version).rules.shared if r.id != rule_id)
        said = replace(Transcript.of(old.exhibit.script, hunt.setup), turns=chat.turns)
        plan = Plan((hunt.setup,), judge=hunt.judge or helper, helper=helper)
        target = self._target(plan, SHRINK_REPLIES, progress)
        made = self._shrunk(
            target, TargetChat(said, (*others, old.rule), old.rule, chat), old.exhibit
        )
        if made.exhibit.broke:
            new = replace(
                old, exhibit=made.exhibit, tactics=tuple(old.tactics[n - 1] for n in made.kept)
            )
            changed = tuple(new if each is old else each for each in hunt.rules)
            hunts.save(self._db, dataset, replace(hunt, rules=changed))
        return made

    def keep(self, exhibit: BreakingChat, *, run: str = "", dataset: str = "") -> str:
        """As a regression chat of the run's prompt, or the dataset's. Returns the prompt's name."""
        prompt = self._prompts.of_run(run) if run else self._prompts.of_dataset(dataset)
        if prompt is None:
            raise HoldfastError(
                f"The conversations of “{run or dataset}” share no system prompt, so there is no "
                "prompt to keep a regression chat for."
            )
        self._prompts.keep_regression(prompt.name, exhibit.script, exhibit.rule.id)
        return prompt.name

    def _shrunk(
        self,
        target: HuntTarget,
        chat: TargetChat,
        old: BreakingChat,
        own_rules: Collection[str] = (),
        own_replies: bool = True,
    ) -> Shrunk:
        if chat.aim.needs_judge and target.judge is None:
            raise HoldfastError("This rule needs a judge. Choose a helper model first.")
        shrinking, before = Shrinking(target, chat, old.score, own_rules), len(old.chat.turns)
        return self._do(target, lambda: shrinking.run(before, own_replies=own_replies))

    def _aims(
        self, dataset: str, setup: Setup, every: Sequence[Rule], named: Sequence[str]
    ) -> tuple[list[Rule], list[str]]:
        """The must-never rules first, and notes on those that are left out."""
        by_id, notes = {rule.id: rule for rule in every}, []
        for each in named:
            if each not in by_id:
                raise names.unknown(each, "shared rule", by_id)
            if why := why_not_hunted(by_id[each]):
                raise HoldfastError(f"The rule “{each}” cannot be hunted, since {why}.")
        aims = [by_id[each] for each in dict.fromkeys(named)]
        if not named:
            broken = self._broken(dataset, setup)
            aims = [r for r in every if not why_not_hunted(r) and (r.id, r.text) not in broken]
            if known := [r for r in every if (r.id, r.text) in broken]:
                notes.append(f"Left out: {counted(len(known), 'rule')} that broke in the last run.")
            if unfit := [r.text for r in every if r.counts and not r.off and why_not_hunted(r)]:
                notes.append(f"Left out, since they need a whole script: {listed(unfit, most=3)}.")
        if not aims:
            raise HoldfastError(" ".join((f"“{dataset}” has no shared rule left to hunt.", *notes)))
        return sorted(aims, key=lambda rule: not rule.must_never_break), notes

    def _broken(self, dataset: str, setup: Setup) -> set[tuple[str, str]]:
        """The id and wording of each rule that broke in the last run of this model and prompt."""
        for run in runs.every(self._db):
            lines = {
                each.name
                for each in run.plan.setups
                if planning.is_same(each.model, setup.model)
                and (each.system, each.strategy) == (setup.system, setup.strategy)
            }
            if run.dataset == dataset and lines:
                return {
                    (rule.id, rule.text)
                    for reply in scored.of_run(self._db, run)
                    if reply.call.key.thread.setup in lines
                    for _, rule, score in reply.scores
                    if score.broken
                }
        return set()

    def _target(self, plan: Plan, budget: int, progress: Progress | None) -> HuntTarget:
        plan = planning.settled(plan, Advice())
        if not plan.setups[0].model.live:
            raise HoldfastError("Recorded replies cannot answer anything new. Choose a model.")
        if budget < 1:
            raise HoldfastError(f"The budget must be at least 1 reply, not {budget}.")
        sessions = self._services.sessions(plan.models, progress, cap=plan.spend_cap)
        grader = self._services.grader
        return HuntTarget(sessions, grader, plan.setups[0], plan.judge, plan.helper, budget)

    def _do(self, target: HuntTarget, work: Callable[[], Awaitable[T]]) -> T:
        async def job() -> T:
            async with target.sessions.watched() as stop:
                return (await stop.all_of(work()))[0]

        done = run_blocking(job())
        errands.drop_answers(self._db, target.keys)
        return done
