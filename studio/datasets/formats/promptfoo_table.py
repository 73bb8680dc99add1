"""promptfoo's CSV: a row's variables, and a column of replies for each provider and prompt."""

import re

from studio.core.conversation import Conversation, Turn
from studio.datasets.assembly import conversation
from studio.datasets.reading import FileReading
from studio.datasets.record import Record

NAME = "promptfoo-table"
TITLE = "promptfoo results as a table"
_COLUMN = re.compile(r"\[([^\]]+)\] (.*\{\{.*)", re.DOTALL)
_VARIABLE = re.compile(r"\{\{ ?(\w+) ?\}\}")
_VERDICT = re.compile(r"\[(PASS|FAIL|ERROR)\] ?(?:\([^()\n]*\))?\s*")
_REASON = re.compile(r"\n\n(?:Pass|Fail) Reason: ")


def matches(record: Record) -> bool:
    return any(map(_COLUMN.fullmatch, record.data))


def read(record: Record, reading: FileReading) -> list[Conversation]:
    columns = [found for name in record.data if (found := _COLUMN.fullmatch(name))]
    tags = record.tags({column[0] for column in columns})
    made = []
    for column in columns:
        user = _VARIABLE.sub(lambda name: record.text(name[1]) or name[0], column[2])
        reply: str | None = record.text(column[0])
        if verdict := _VERDICT.match(cell := reply or ""):
            reply = None if verdict[1] == "ERROR" else _REASON.split(cell[verdict.end() :])[0]
        own = {**tags, "provider": column[1], "prompt": column[2]}
        made += conversation(
            reading, record.place, "", (Turn(user, reply),), None, own, record.place
        )
    return made
