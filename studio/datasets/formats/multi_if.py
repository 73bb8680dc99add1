"""Multi-IF: up to three turns, each with the IFEval instructions in force by then."""

import re
from dataclasses import replace
from itertools import count, takewhile

from studio.core.conversation import Conversation, Turn
from studio.core.errors import HoldfastError
from studio.datasets.assembly import conversation
from studio.datasets.formats.ifeval import instructions
from studio.datasets.ifeval_rules import multi_if_rules
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text

NAME = "multi-if"
TITLE = "Multi-IF"


def matches(record: Record) -> bool:
    return bool(record.key(("turn1prompt",)) and record.key(("turn1instructionidlist",)))


def read(record: Record, reading: FileReading) -> list[Conversation]:
    fields = {re.sub(r"\W+", "_", key.lower()): value for key, value in record.data.items()}
    record = replace(record, data=fields)
    turns, listed = [], []
    for n in takewhile(
        lambda n: record.text(f"turn_{n}_prompt").strip() not in ("", "None"), count(1)
    ):
        prompt = record.structure(f"turn_{n}_prompt")
        turns.append(Turn(as_text(prompt.get("content") if isinstance(prompt, dict) else prompt)))
        listed.append(
            instructions(record, reading, f"turn_{n}_instruction_id_list", f"turn_{n}_kwargs")
        )
    try:
        rules = multi_if_rules(
            listed, english=record.text("language").lower() in ("", "en", "english")
        )
    except HoldfastError as error:
        raise reading.error(record.place, str(error)) from None
    tags = record.tags({"key", *(key for key in record.data if key.startswith("turn_"))})
    made = conversation(reading, record.place, record.text("key").strip(), tuple(turns), None, tags)
    reading.state.own.update((each.id, rules) for each in made)
    return made
