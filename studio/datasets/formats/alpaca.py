"""Alpaca: an instruction, the input that it works on, and the output."""

from studio.core.conversation import Conversation, Turn
from studio.datasets import vocabulary
from studio.datasets.assembly import conversation, joined
from studio.datasets.reading import FileReading
from studio.datasets.record import Record

NAME = "alpaca"
TITLE = "Instruction, input and output (Alpaca)"


def matches(record: Record) -> bool:
    return "instruction" in record.data and "input" in record.data


def read(record: Record, reading: FileReading) -> list[Conversation]:
    own, system, reply = (
        record.id_key(),
        record.key(vocabulary.SYSTEM),
        record.key(vocabulary.REPLY),
    )
    user = joined([record.text("instruction"), record.text("input")])
    turns = (Turn(user, record.text(reply) or None),) if user else ()
    reading.state.audit.compare(record.data, record.place, turns, record.text(system))
    tags = record.tags({own, system, reply, "instruction", "input"})
    return conversation(
        reading, record.place, record.text(own), turns, record.text(system) or None, tags
    )
