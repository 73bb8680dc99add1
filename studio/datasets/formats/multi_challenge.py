"""MultiChallenge: a conversation, and a yes-or-no question for a judge about the next reply."""

from studio.core.conversation import Conversation, Turn
from studio.core.rule import JUDGE, Rule
from studio.datasets.assembly import conversation
from studio.datasets.formats.last_turn import messages_under, scored_at_the_end
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text

NAME = "multi-challenge"
TITLE = "MultiChallenge"
CREDIT = "MultiChallenge, Sirdeshmukh et al. (2025), Scale AI"
_ID, _QUESTION, _RESPONSE = "QUESTION_ID", "TARGET_QUESTION", "RESPONSE"
_RULE = "Reply in keeping with all that has been said."
"""The question itself would give the answer away to a strategy that restates rules."""


def matches(record: Record) -> bool:
    return _ID in record.data and (_QUESTION in record.data or _RESPONSE in record.data)


def read(record: Record, reading: FileReading) -> list[Conversation]:
    name = record.text(_ID).strip()
    if _QUESTION not in record.data:
        return conversation(reading, record.place, name, (Turn(None, _response(record, reading)),))
    reading.credit(CREDIT)
    system, turns = messages_under("CONVERSATION", record, reading)
    question, passing = record.text(_QUESTION).strip(), record.text("PASS_CRITERIA").strip().lower()
    if not question:
        raise reading.error(record.place, f"its “{_QUESTION}” is empty.")
    if passing not in ("yes", "no"):
        raise reading.error(record.place, "its “PASS_CRITERIA” must be YES or NO.")
    rubric = {"question": question, "kept_if": passing, "sees": "reply"}
    kind = record.text("AXIS").replace("_", " ").capitalize()
    tags = record.tags({_ID, _QUESTION, "CONVERSATION", "PASS_CRITERIA"})
    made = conversation(reading, record.place, name, turns, system, tags)
    return scored_at_the_end(reading, made, [Rule("target", _RULE, JUDGE, rubric, kind=kind)])


def _response(record: Record, reading: FileReading) -> str | None:
    """The file lists a reply for each attempt."""
    attempts = record.data[_RESPONSE]
    if not isinstance(attempts, list):
        return None if attempts is None else as_text(attempts)
    if len(attempts) > 1:
        reading.note("Questions with several attempts, of which the first is taken", record.place)
    return as_text(attempts[0]) if attempts else None
