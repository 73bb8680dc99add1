"""What the benchmarks share whose earlier turns are only history: one last message to answer."""

from collections.abc import Iterable
from dataclasses import replace

from studio.core.conversation import Conversation, Turn
from studio.core.rule import Rule, Scope
from studio.datasets.assembly import assemble
from studio.datasets.messages.lists import said
from studio.datasets.reading import FileReading
from studio.datasets.record import Record


def messages_under(
    key: str, record: Record, reading: FileReading
) -> tuple[str | None, tuple[Turn, ...]]:
    """The system prompt and the turns."""
    items, place = record.structure(key), record.place
    if not isinstance(items, list):
        raise reading.error(place, f"“{key}” must be a list of messages.")
    system, turns = assemble(reading, said(reading, items, place), lambda n: f"{place} message {n}")
    if not turns or not (turns[-1].user or "").strip():
        raise reading.error(place, f"“{key}” has no message from the user to answer.")
    return system, turns


def scored_at_the_end(
    reading: FileReading, made: list[Conversation], rules: Iterable[Rule]
) -> list[Conversation]:
    """Gives the conversation its rules, and has runs answer only its last turn."""
    state = reading.state
    for each in made:
        scope = Scope(-1) if len(each.turns) > 1 else Scope()
        state.own[each.id] = tuple(replace(rule, scope=scope) for rule in rules)
        if len(each.turns) > 1 and not state.about.advice.only_last_turn:
            advice = replace(state.about.advice, only_last_turn=True)
            state.about = replace(state.about, advice=advice)
            state.notes.remark("Earlier turns are history, so a run answers only the last turn.")
    return made
