"""From the calls in a log to conversations: a trace is one exchange, and a history grows."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Literal

from studio.core.conversation import Step, Tool, Turn
from studio.datasets.reading import FileReading
from studio.datasets.record import unpacked
from studio.datasets.tables.ordering import AmbiguousDates, order_of

JOINED = "Calls that go on from an earlier one, joined to its conversation"
_OTHERS = "Calls inside a trace that the user did not see, left out"


@dataclass(slots=True)
class LoggedCall:
    """What one call, or one span of a trace, was sent and gave back."""

    place: str
    system: str | None
    turns: list[Turn]
    id: str = ""
    session: str = ""
    trace: str = ""
    kind: Literal["model", "program", "tool"] = "program"
    is_root: bool = True
    time: str = ""
    group: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    tools: tuple[Tool, ...] = ()
    position: int = 0


def threaded(reading: FileReading, spans: Iterable[LoggedCall]) -> list[LoggedCall]:
    """In the order in which the file first mentions each."""
    traces: dict[str | int, list[LoggedCall]] = {}
    for position, span in enumerate(spans):
        span.position = position
        traces.setdefault(span.trace or position, []).append(span)
    sessions: dict[str, list[LoggedCall]] = {}
    for trace in traces.values():
        for each in _of_trace(reading, _in_order(trace)):
            sessions.setdefault(each.session, []).append(each)
    made = _grown(sessions.pop("", []), reading)
    made += [_of_session(reading, _in_order(each)) for each in sessions.values()]
    return sorted(made, key=lambda each: each.position)


def continues(earlier: Sequence[Turn], later: Sequence[Turn]) -> bool:
    """Whether the later repeats all of the earlier, and adds to it."""
    if not earlier or len(later) < len(earlier):
        return False
    last = len(earlier) - 1
    if _keys(earlier[:last]) != _keys(later[:last]) or earlier[last].user != later[last].user:
        return False
    if _is_waiting(earlier[last]):
        return not _is_waiting(later[last]) or len(later[last].steps) > len(earlier[last].steps)
    return len(later) > len(earlier) and _ending(earlier[last]) == _ending(later[last])


def _in_order(exchanges: list[LoggedCall]) -> list[LoggedCall]:
    order = None
    if len(exchanges) > 1:
        with suppress(AmbiguousDates):
            order = order_of([each.time for each in exchanges])
    if order is None:
        # With no times, a history that shrinks down the file shows that the newest come first.
        backward = continues(exchanges[-1].turns, exchanges[0].turns)
        return exchanges[::-1] if backward else exchanges
    return [exchanges[at] for at in order]


def _of_trace(reading: FileReading, spans: list[LoggedCall]) -> list[LoggedCall]:
    """The user's words and the reply from the outermost span; the rest from the model's calls."""
    spoken = [each for each in spans if each.turns and each.kind != "tool"]
    if len(spans) == 1 or not spoken:
        return spoken
    chains = _grown([each for each in spoken if each.kind == "model"])
    programs = sorted(
        (each for each in spoken if each.kind == "program"),
        key=lambda each: (not _is_plain(each.turns[-1]), not each.is_root),
    )
    outer = programs[0] if programs else None
    if outer and chains and not (outer.is_root and _is_plain(outer.turns[-1])):
        outer = None
    shown = _ending(outer.turns[-1]) if outer else None

    def likelihood(chain: LoggedCall) -> tuple[bool, bool, int, int]:
        last = chain.turns[-1]
        return _ending(last) == shown, bool(last.reply), len(chain.turns), len(last.steps)

    main = max(reversed(chains), key=likelihood, default=None)
    if outer:
        kept = [_combined(outer, main) if main else outer]
    else:
        kept = [each for each in chains if main and each.system == main.system]
    for other in chains:
        if other is not main and (outer or not main or other.system != main.system):
            reading.note(_OTHERS, other.place)
    steps = tuple(step for each in spans if each.kind == "tool" for step in each.turns[0].steps)
    if len(kept) == 1 and steps:
        known = [step for turn in kept[0].turns for step in turn.steps if step.result is not None]
        kept[0].turns[-1] = _with_steps(kept[0].turns[-1], steps, {each.tool for each in known})
    for each in kept:
        each.session = next((span.session for span in spans if span.session), "")
        each.id, each.position = each.trace, min(span.position for span in spans)
        each.tools = each.tools or (main.tools if main else ())
        each.tags = {k: v for span in reversed(spans) for k, v in span.tags.items()}
    return kept


def _is_plain(turn: Turn) -> bool:
    texts = (turn.user, turn.reply)
    return all(text and isinstance(unpacked(text), str) for text in texts)


def _combined(outer: LoggedCall, main: LoggedCall) -> LoggedCall:
    """A program wraps the user's words in a template, and may reword the model's reply."""
    seen, sent = outer.turns[-1], main.turns[-1]
    if any(turn.user == seen.user for turn in main.turns[:-1]) and seen.user != sent.user:
        return main
    same = _ending(seen) == _ending(sent)
    if not same and (seen.user or "") not in (sent.user or ""):
        return outer
    last = Turn(
        seen.user,
        sent.reply if same else seen.reply,
        steps=seen.steps or sent.steps,
        reasoning=seen.reasoning or sent.reasoning,
    )
    before = max(outer.turns[:-1], main.turns[:-1], key=len)
    return replace(outer, system=outer.system or main.system, turns=[*before, last])


def _with_steps(turn: Turn, traced: tuple[Step, ...], answered: set[str]) -> Turn:
    """The trace's own record of each tool whose results the messages lack."""
    added = tuple(step for step in traced if step.tool not in answered)
    tools = {step.tool for step in added}
    return replace(turn, steps=(*added, *(step for step in turn.steps if step.tool not in tools)))


def _grown(calls: list[LoggedCall], reading: FileReading | None = None) -> list[LoggedCall]:
    """Calls that name no conversation, joined wherever one repeats another's history."""
    made: list[LoggedCall] = []
    ending_at: dict[int, list[LoggedCall]] = {}
    passed: dict[int, LoggedCall] = {}
    for call in sorted(calls, key=_progress):
        histories = list(accumulate(_keys(call.turns), lambda a, b: hash((a, b)), initial=0))
        waits = [hash((at, turn.user)) for at, turn in zip(histories, call.turns, strict=False)]
        # The longest history first. One that waits on a tool is known without its last reply.
        keys = [k for pair in zip(waits, [*histories[1:-1], 0], strict=True) for k in pair][::-1]
        for key in keys:
            if (held := ending_at.get(key)) and continues(held[-1].turns, call.turns):
                thread = held.pop()
                done = len(thread.turns) - _is_waiting(thread.turns[-1])
                thread.turns[done:] = _carried(thread.turns[done:], call.turns[done:])
                thread.position = min(thread.position, call.position)
                if reading:
                    reading.note(JOINED, call.place)
                break
        else:
            made.append(thread := call)
            # A branch repeats replies that another conversation has, so it is no new evidence.
            if trunk := next((passed[key] for key in histories[1:-1] if key in passed), None):
                call.group = trunk.group = trunk.group or trunk.id or trunk.place
        waiting = _is_waiting(call.turns[-1])
        ending_at.setdefault(waits[-1] if waiting else histories[-1], []).append(thread)
        passed.setdefault(histories[-1], thread)
    return sorted(made, key=lambda each: each.position)


def _of_session(reading: FileReading, calls: list[LoggedCall]) -> LoggedCall:
    """Each call adds what is new in it, whether it repeats all the history, some or none."""
    turns: list[Turn] = []
    latest: dict[str, int] = {}
    for call in calls:
        new, after = call.turns, None
        for at in reversed(range(len(call.turns) - 1)):
            if (
                after := latest.get(_ending(call.turns[at]) or call.turns[at].user or "")
            ) is not None:
                new = call.turns[at + 1 :]
                break
        if turns and turns[-1].user == new[0].user:
            again = after == len(turns) - 2 and not _is_waiting(turns[-1])
            if again:
                reading.note("Replies that were generated again; the last is kept", call.place)
            if again or _is_waiting(turns[-1]):
                new = _carried([turns.pop()][again:], new)
        for turn in new:
            latest[_ending(turn) or turn.user or ""] = len(turns)
            turns.append(turn)
    systems = [call.system for call in calls if call.system]
    if len(set(systems)) > 1:
        reading.note("Conversations whose system prompt varies; the first is kept", calls[0].place)
    return replace(
        calls[0],
        id=calls[0].session,
        system=systems[0] if systems else None,
        turns=turns,
        tools=max((call.tools for call in calls), key=len),
        position=min(call.position for call in calls),
    )


def _carried(waiting: list[Turn], new: list[Turn]) -> list[Turn]:
    """A later history may leave out the reasoning and the steps of the turn that it finishes."""
    if not waiting:
        return new
    steps, reasoning = new[0].steps or waiting[0].steps, new[0].reasoning or waiting[0].reasoning
    return [replace(new[0], steps=steps, reasoning=reasoning), *new[1:]]


def _progress(call: LoggedCall) -> tuple[int, bool, int]:
    return len(call.turns), not _is_waiting(call.turns[-1]), len(call.turns[-1].steps)


def _is_waiting(turn: Turn) -> bool:
    return turn.reply is None or any(step.result is None for step in turn.steps[-1:])


def _ending(turn: Turn) -> str:
    """A history may drop a reply's reasoning, or what it said before using a tool."""
    last = (turn.reply or "").rstrip().rpartition("\n\n")[2]
    return " ".join(last[-400:].split())[-200:]


def _keys(turns: Sequence[Turn]) -> list[int]:
    return [hash((turn.user, _ending(turn))) for turn in turns]
