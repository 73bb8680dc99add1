"""`Workspace.replay`: one conversation of a run with its verdicts, and what-ifs on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from studio.core.branch import Branch, WhatIf
from studio.core.call import JUDGING, REPLY, USER, Call, Thread
from studio.core.conversation import Conversation, Message, Turn
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.language.text import counted, well_formed
from studio.core.model import Setup
from studio.core.progress import Progress
from studio.core.results.playback import Playback, PlayedTurn
from studio.core.run import Run
from studio.core.score import Scored
from studio.core.transcript import Transcript, ends_the_chat
from studio.running.blocking import run_blocking
from studio.running.what_if import Branching, Listener, shared_start
from studio.scoring.job import Job
from studio.store import sent, work
from studio.store.content import browsing, conversations, rules
from studio.store.execution import branches, calls, replay, runs
from studio.store.execution.calls import ThreadRows
from studio.store.verdicts import scored
from studio.workspace.datasets import DatasetsApi
from studio.workspace.services import Services

_MOST_SIBLINGS = 100


@dataclass(frozen=True, slots=True)
class _Found:
    run: Run
    thread: Thread
    setup: Setup
    conversation: Conversation
    place: ThreadRows
    position: int


class ReplayApi:
    def __init__(self, services: Services, datasets: DatasetsApi) -> None:
        self._services = services
        self._db = services.db
        self._datasets = datasets

    def conversations(self, run: str) -> list[str]:
        """The ids of the run's conversations, in order."""
        return replay.ids(self._db, runs.get(self._db, run))

    def playback(
        self, run: str, conversation: str = "", setup: str = "", repeat: int = 1, branch: str = ""
    ) -> Playback:
        """By default the first setup, and its first conversation in which a rule broke.

        A branch knows its conversation, setup and repeat. Its earlier turns are the run's.
        """
        what_if = None
        if branch:
            what_if = branches.get(self._db, runs.get(self._db, run).id, branch)
        found = self._find(run, what_if.thread if what_if else Thread(setup, conversation, repeat))
        used, chat = found.setup, found.conversation
        stored = rules.load(self._db, found.run.rules_version, chat.id)
        made = calls.of_thread(self._db, found.place, found.thread.repeat)
        if what_if:
            used, chat = what_if.change.adjust(used), what_if.change.edit(chat)
            made = [call for call in made if call.key.turn < what_if.change.turn]
            made += calls.of_thread(self._db, found.place, found.thread.repeat, branch)
        said = Transcript.of(chat, used, made)
        script = (replace(a, user=b.user) for a, b in zip(chat.turns, said.turns, strict=False))
        end = next(filter(ends_the_chat, made), None)
        said_in = tuple(script)[: max(end.key.turn - 1, 1) if end else None]
        chat = replace(chat, system=said.system, turns=said_in)
        by_turn: dict[int, list[Scored]] = {}
        for each in scored.of_calls(self._db, stored, made):
            by_turn.setdefault(each.call.key.turn, []).append(each)
        turns = [
            replace(
                _played(n, t.user, by_turn.get(n, [])),
                counts_cut_offs=used.model.counts_cut_offs,
                batched=used.batched,
            )
            for n, t in enumerate(chat.turns, 1)
        ]
        own = stored.rules.of(chat.id)
        played = Playback(
            found.run, found.thread, used, chat, own, tuple(turns), what_if, _ending(end)
        )
        return (
            self._under_present_rules(played, said) if what_if and not played.held_back else played
        )

    def sent(self, call_id: int) -> tuple[Message, ...]:
        """Exactly the messages that a call sent. Empty for a recorded reply."""
        return sent.by_call(self._db, call_id)

    def siblings(self, run: str, thread: Thread) -> Mapping[str, Mapping[str, str]]:
        """Up to 100 other conversations of its group: by id, the tags in which each differs."""
        found = self._find(run, thread)
        own = found.conversation
        group = replay.in_group(self._db, found.run, own.group, _MOST_SIBLINGS + 1)
        return {
            key: {name: value for name, value in tags.items() if own.tags.get(name) != value}
            for key, tags in group.items()
            if key != own.id
        }

    def group(self, run: str, thread: Thread) -> list[Thread]:
        """The thread and those through its siblings, in the dataset's order."""
        found = self._find(run, thread)
        keys = replay.in_group(self._db, found.run, found.conversation.group, _MOST_SIBLINGS + 1)
        return [replace(found.thread, conversation=key, branch="") for key in keys]

    def next_broken(self, run: str, thread: Thread, *, backwards: bool = False) -> str | None:
        """The id of the next conversation in which this setup broke a rule."""
        at = self._find(run, thread)
        return replay.next_broken(
            self._db,
            at.run,
            at.setup,
            at.place.setup,
            thread.repeat,
            at.position,
            backwards=backwards,
        )

    def branches(self, run: str, thread: Thread) -> list[Branch]:
        found = self._find(run, thread)
        return branches.of_thread(self._db, found.place, found.thread.repeat)

    def what_if(
        self,
        run: str,
        thread: Thread,
        change: WhatIf,
        progress: Progress | None = None,
        on_text: Listener | None = None,
    ) -> Branch:
        """Replay from a turn to the end, as a branch that never enters the run's figures.

        Where it is cancelled or halts, the turns answered so far stay as a branch.
        """
        with work.under_way(self._db, "what-if"):
            found = self._find(run, replace(thread, branch=""))
            return self._branch(found, change, progress or Progress(), on_text)

    def _branch(
        self, found: _Found, change: WhatIf, progress: Progress, on_text: Listener | None
    ) -> Branch:
        found.run.check_whole()
        if found.run.foreign and change.model is None:
            raise HoldfastError(
                f"“{found.run.name}” came in a bundle, and its model is its sender's choice. "
                "Choose a model of your own for the what-if."
            )
        user, system = (text and well_formed(text) for text in (change.user, change.system))
        change = replace(change, user=user, system=system)
        db, place, repeat = self._db, found.place, found.thread.repeat
        made = calls.of_thread(db, place, repeat)
        start = shared_start(found.setup, found.conversation, made, change)
        stored = rules.load(db, found.run.rules_version, found.conversation.id)
        branch = branches.add(db, place, repeat, change)
        sessions, grader = (
            self._services.sessions([change.model], progress, found.run),
            self._services.grader,
        )
        branching = Branching(sessions, grader, found.run, stored, place, branch, on_text)
        try:
            run_blocking(branching.play(found.setup, found.conversation, start))
        finally:
            if not calls.of_thread(db, place, repeat, branch.thread.branch):
                branches.delete(db, place, branch)
        return branch

    def delete_branch(self, run: str, name: str) -> None:
        branch = branches.get(self._db, runs.get(self._db, run).id, name)
        branches.delete(self._db, self._find(run, branch.thread).place, branch)

    def keep(self, run: str, branch: str, dataset: str | None = None) -> tuple[str, str]:
        """Add a branch to a dataset, by default the run's, as a test conversation with its rules.

        Returns the dataset's name and the new id. Recorded replies from the branching turn on are
        left out, and the branch's own are not passed off as recorded.
        """
        played = self.playback(run, branch=branch)
        assert played.branch is not None
        played.run.check_whole()
        chat, first = played.conversation, played.branch.change.turn
        later = (replace(turn, reply=None) for turn in chat.turns[first - 1 :])
        later = (turn for turn in later if turn.user or not chat.scenario)
        chat, tags = replace(chat, scenario=None), {**chat.tags, "what-if of": chat.id}
        kept = replace(
            chat, id=f"{chat.id} what-if", turns=(*chat.turns[: first - 1], *later), tags=tags
        )
        if dataset is None and runs.has_dataset(self._db, played.run.id):
            dataset = played.run.dataset
        if dataset is None or dataset not in (each.name for each in self._datasets.all()):
            name = self._datasets.free_name(dataset, f"{played.run.dataset} what-ifs")
            return self._datasets.scenarios.create(name, [kept], played.rules).name, kept.id
        taken = set(self._datasets.browsing.ids(self._datasets.browsing.search(dataset)))
        kept = replace(kept, id=names.unused(kept.id, taken))
        before = rules.load(self._db, played.run.rules_version, chat.id).rules
        shared = {rule.id for rule in self._datasets.rules(dataset).shared}
        own = tuple(rule for rule in before.own.get(chat.id, ()) if rule.id not in shared)
        self._datasets.editing.add_conversations(dataset, [kept], {kept.id: own})
        return dataset, kept.id

    def freeze(self, run: str, thread: Thread) -> tuple[str, str]:
        """Keep what a simulated customer said as a script. Returns its dataset and its id."""
        played = self.playback(run, thread.conversation, thread.setup, thread.repeat)
        played.run.check_whole()
        if (chat := played.conversation).scenario is None:
            raise HoldfastError(
                f"“{chat.id}” has no simulated customer, so it is a script already."
            )
        turns = tuple(Turn(each.user) for each in played.turns if each.user)
        script = replace(chat, turns=turns, scenario=None)
        name = f"{played.run.dataset[: names.LONGEST - 10]} scripts"
        if name not in (each.name for each in self._datasets.all()):
            return self._datasets.scenarios.create(name, [script], played.rules).name, script.id
        taken = set(self._datasets.browsing.ids(self._datasets.browsing.search(name)))
        script = replace(script, id=names.unused(script.id, taken))
        self._datasets.editing.add_conversations(name, [script])
        return name, script.id

    def _find(self, name: str, thread: Thread) -> _Found:
        run = runs.get(self._db, name)
        setups = {setup.name: setup for setup in run.plan.setups}
        setup = setups.get(thread.setup) if thread.setup else run.plan.setups[0]
        if setup is None:
            raise names.unknown(thread.setup, "setup", setups)
        if not 1 <= thread.repeat <= run.plan.repeats:
            has = counted(run.plan.repeats, "repeat")
            raise HoldfastError(f"“{name}” has {has}, so there is no repeat {thread.repeat}.")
        setup_row = runs.setup_rows(self._db, run.id)[setup.name]
        key = (
            thread.conversation
            or replay.next_broken(self._db, run, setup, setup_row, thread.repeat, -1)
            or "".join(replay.ids(self._db, run, 1))
        )
        stored = conversations.find(self._db, run.conversations_version, key)
        position = browsing.position(self._db, run.conversations_version, key) or 0
        if run.plan.limit is not None and position >= run.plan.limit:
            raise HoldfastError(f"“{name}” stopped short of the conversation “{key}”.")
        thread = replace(thread, setup=setup.name, conversation=key)
        place = ThreadRows(run.id, setup_row, stored.row)
        return _Found(run, thread, setup, stored.conversation, place, position)

    def _under_present_rules(self, played: Playback, said: Transcript) -> Playback:
        """Rescoring passes branches by, so rules edited since are checked here."""

        def whole(answer: Scored) -> Scored:
            job = Job.of(answer.call, said, played.rules)
            had = {rule.id: score for _, rule, score in answer.scores}
            if len(had) == len(job.scored_rules):
                return answer
            fresh = zip(job.scored_rules, self._services.grader.grade([job])[0], strict=True)
            at = played.rules.index
            return Scored(answer.call, tuple((at(r) + 1, r, had.get(r.id, s)) for r, s in fresh))

        turns = (
            replace(t, reply=t.reply and whole(t.reply), asides=tuple(map(whole, t.asides)))
            for t in played.turns
        )
        return replace(played, turns=tuple(turns))


def _ending(end: Call | None) -> str:
    if end and end.outcome.cause:
        return f"{end.outcome.cause}, so the chat was stopped. That counts against nobody."
    return "The customer left." if end else ""


def _played(number: int, user: str | None, made: list[Scored]) -> PlayedTurn:
    def judging(call: Call) -> bool:
        return call.key.purpose == JUDGING

    made = [each for each in made if each.call.key.purpose != USER]
    finals = [each for each in made if each.call.final]
    reply = next((each for each in finals if each.call.key.purpose == REPLY), None)
    return PlayedTurn(
        number,
        user,
        reply,
        tuple(each for each in finals if each is not reply),
        tuple(each for each in made if reply and not each.call.final and not judging(each.call)),
        tuple(each.call for each in made if judging(each.call)),
    )
