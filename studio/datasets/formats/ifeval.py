"""IFEval and its kin: a prompt, or a system prompt, with the instructions that it holds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from studio.core.codec import digest
from studio.core.conversation import Conversation, Turn
from studio.core.errors import HoldfastError
from studio.core.rule import Rule
from studio.datasets import vocabulary
from studio.datasets.assembly import conversation
from studio.datasets.formats.last_turn import messages_under, scored_at_the_end
from studio.datasets.ifeval_rules import ifeval_rules, lacking_ids
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, unpacked

NAME = "ifeval"
TITLE = "IFEval, ManyIFEval or IFBench"
Instructions = tuple[list[str], list[Mapping[str, Any]]]


def matches(record: Record) -> bool:
    return "instruction_id_list" in record.data and bool({"prompt", "messages"} & {*record.data})


def read(record: Record, reading: FileReading) -> list[Conversation]:
    rules = rules_of(record, reading)
    system, turns = _asked(record, reading)
    own = record.key(("key", *vocabulary.ID))
    if record.data.get("response") is not None:
        turns = (*turns[:-1], replace(turns[-1], reply=record.text("response")))
    used = {own, "prompt", "response", "instruction_id_list", "kwargs", "task_prompt", "rules"}
    used |= {"messages", record.key(vocabulary.SYSTEM)}
    # ManyIFEval asks one task under 1 to 10 rules, and those variants are not independent.
    task = record.text("task_prompt")
    tags = record.tags(used) | ({"task": task} if task else {})
    group = f"task {digest(task)[:8]}" if task else ""
    made = conversation(reading, record.place, record.text(own).strip(), turns, system, tags, group)
    return scored_at_the_end(reading, made, rules)


def _asked(record: Record, reading: FileReading) -> tuple[str | None, tuple[Turn, ...]]:
    # Where the instructions were moved to a system prompt, "prompt" is the original, and not sent.
    if record.data.get("messages"):
        return messages_under("messages", record, reading)
    if not record.text("prompt").strip():
        raise reading.error(record.place, "its prompt is empty.")
    return record.text(record.key(vocabulary.SYSTEM)) or None, (Turn(record.text("prompt")),)


def rules_of(record: Record, reading: FileReading) -> tuple[Rule, ...]:
    ids, kwargs = instructions(record, reading, "instruction_id_list", "kwargs")
    try:
        return ifeval_rules(ids, kwargs)
    except HoldfastError as error:
        raise reading.error(record.place, str(error)) from None


def instructions(
    record: Record, reading: FileReading, ids_key: str, kwargs_key: str
) -> Instructions:
    """The instruction ids and their arguments, with a note on any that has no scorer here."""
    ids, kwargs = record.structure(ids_key), record.structure(kwargs_key)
    if not isinstance(ids, list) or not all(isinstance(each, str) for each in ids):
        raise reading.error(record.place, f"“{ids_key}” must be a list of instruction ids.")
    kwargs = [unpacked(each) or {} for each in kwargs] if isinstance(kwargs, list) else []
    if len(kwargs) != len(ids) or not all(isinstance(each, dict) for each in kwargs):
        raise reading.error(
            record.place, f"“{kwargs_key}” must hold an object for each instruction."
        )
    for lacking in lacking_ids(ids):
        reading.note(
            f"Instructions “{lacking}”, which have no scorer and stay unjudged", record.place
        )
    return ids, [{key: _built_in(value) for key, value in each.items()} for each in kwargs]


def _built_in(value: Any) -> Any:
    """A copy that passed through a data frame has 3.0 for 3."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else float(value)
    return value
