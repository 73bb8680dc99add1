"""What the replayer is asked to show, and reading all of it in one go off the UI thread."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from studio.core.call import Thread
from studio.core.errors import HoldfastError
from studio.core.results.playback import Playback
from studio.gui.replay.bubbles import bubbles_for
from studio.gui.widgets.bubble import Bubble
from studio.workspace import Workspace

_MOST_REPEATS = 20
MOST_SIDES = 3


@dataclass(frozen=True, slots=True)
class Wanted:
    run: str = ""
    thread: Thread = Thread("", "")
    beside: Thread | None = None
    together: bool | None = None
    """Whether to show its whole group side by side. None: if its study asks for that."""

    def moved(self, thread: Thread) -> "Wanted":
        """Another setup or repeat stays alongside in the next conversation; nothing else does."""
        beside = self.beside
        if beside and not beside.branch and beside.conversation == self.thread.conversation:
            was = self.thread
            setup = thread.setup if beside.setup == was.setup else beside.setup
            repeat = thread.repeat if beside.repeat == was.repeat else beside.repeat
            beside = Thread(setup, thread.conversation, repeat)
            return Wanted(self.run, thread, self.thread if beside == thread else beside)
        return Wanted(self.run, thread, together=self.together)


@dataclass(frozen=True, slots=True)
class Digest:
    """What a pane shows. It takes a pass over every verdict, which is slow at 200 turns."""

    bubbles: list[Bubble]
    breaks: list[int]
    summary: str


def digest(played: Playback, streaming: Mapping[int, str], *, brief: bool) -> Digest:
    return Digest(bubbles_for(played, streaming, brief=brief), played.breaks, played.summary)


@dataclass(frozen=True, slots=True)
class Scene:
    runs: list[str]
    conversations: list[str]
    sides: tuple[Playback, ...]
    others: dict[Thread, str]
    """What may go beside the first side, with its name."""
    wanted: Wanted
    group: int
    """How many conversations the group has, or 0 where they cannot all go side by side."""
    digests: tuple[Digest, ...] = field(compare=False)

    def title(self, side: int) -> str:
        played, first = self.sides[side], self.sides[0].thread
        if played.branch:
            return f"What if: {played.branch.change.summary}"
        if self.wanted.together:
            others = [each.conversation.tags for each in self.sides if each is not played]
            tags = played.conversation.tags.items()
            own = [f"{k}: {v}" for k, v in tags if any(each.get(k) != v for each in others)]
            return ", ".join(own) or played.thread.conversation
        thread, last = played.thread, self.sides[-1].thread
        if first.conversation != last.conversation:
            return thread.conversation
        return thread.setup + (f" · repeat {thread.repeat}" if played.run.plan.repeats > 1 else "")


def read(workspace: Workspace, wanted: Wanted, before: Scene | None) -> Scene | None:
    """None where there are no runs."""
    replay = workspace.replay
    runs = [run.name for run in workspace.runs.all()]
    if not runs:
        return None
    name = wanted.run or runs[0]

    def play(of: Thread) -> Playback:
        return replay.playback(name, of.conversation, of.setup, of.repeat, of.branch)

    main = play(wanted.thread)
    run, thread, sides = main.run, main.thread, [main]
    if beside := wanted.beside:
        # A what-if may have been deleted since, which is no reason to show nothing.
        with suppress(HoldfastError):
            other = play(replace(beside, conversation=beside.conversation or thread.conversation))
            if other.thread != thread:
                sides.append(other)

    others = {replace(thread, setup=setup.name): setup.name for setup in run.plan.setups}
    for repeat in range(1, min(run.plan.repeats, _MOST_REPEATS) + 1):
        others[replace(thread, repeat=repeat)] = f"Repeat {repeat}"
    siblings = replay.siblings(name, thread)
    for key, tags in siblings.items():
        differs = ", ".join(f"{tag}: {value}" for tag, value in tags.items())
        others[replace(thread, conversation=key)] = f"{key} ({differs})" if differs else key
    for number, branch in enumerate(replay.branches(name, thread), 1):
        others[branch.thread] = f"What if {number}: {branch.change.summary}"
    others.setdefault(sides[-1].thread, f"{sides[-1].thread.setup} · {sides[-1].thread.repeat}")
    del others[thread]

    group = len(siblings) + 1 if 0 < len(siblings) < MOST_SIDES else 0
    together = wanted.together
    if len(sides) > 1 or not group:
        together = None
    elif together is None and workspace.studies.side_by_side(main.conversation):
        together = True
    shown = Wanted(run.name, thread, sides[1].thread if len(sides) > 1 else None, together)
    if together:
        sides = [main if each == thread else play(each) for each in replay.group(name, thread)]

    old = before.sides[0].run if before else None
    same = before and old and (old.id, old.plan.limit) == (run.id, run.plan.limit)
    conversations = before.conversations if before and same else replay.conversations(name)
    digests = tuple(digest(side, {}, brief=bool(together)) for side in sides)
    return Scene(runs, conversations, tuple(sides), others, shown, group, digests)
