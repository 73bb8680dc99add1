"""MultiTurnInstruct: messages, of which the assistant's carry a reference and a metric."""

from typing import Any

from studio.core.conversation import Conversation, Turn
from studio.core.errors import HoldfastError
from studio.datasets.assembly import EMPTY, conversation, joined, side_of
from studio.datasets.published import Published
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text
from studio.studies.entangled.metrics import metric_rule

NAME = "multi-turn-instruct"
TITLE = "MultiTurnInstruct"
CREDIT = "MultiTurnInstruct, Han et al. (2025), MIT licence"
PUBLISHED = (
    Published(
        NAME,
        TITLE,
        "Conversations whose instructions pile up, change and conflict.",
        "Glaciohound/Multi-Turn-Instruct",
        "Han et al. (2025)",
        "MIT",
    ),
)


def matches(record: Record) -> bool:
    return any(isinstance(each, dict) and "evaluation_metric" in each for each in _messages(record))


def read(record: Record, reading: FileReading) -> list[Conversation]:
    reading.credit(CREDIT)
    *_, filed_under, filed_as = ("", "", *record.path)
    category = record.text("category") or filed_under
    system: list[str | None] = []
    asked: list[str | None] = []
    turns: list[Turn] = []
    rules = []
    for number, message in enumerate(_messages(record), 1):
        place = f"{record.place} message {number}"
        if not isinstance(message, dict):
            raise reading.error(place, "it needs a role and a text.")
        side, text = (
            side_of(reading, as_text(message.get("role")), place),
            as_text(message.get("text")),
        )
        if side != "assistant":
            if not text.strip():
                reading.note(EMPTY, place)
            (system if side == "system" and not turns else asked).append(text)
            continue
        # Its text is a model answer, and is left empty where the authors wrote none.
        turns.append(Turn(joined(asked), text or None))
        asked = []
        if (reference := message.get("evaluation_reference")) is not None:
            listed = (
                [as_text(each) for each in reference]
                if isinstance(reference, list)
                else [as_text(reference)]
            )
            try:
                rules.append(
                    metric_rule(
                        len(turns), as_text(message.get("evaluation_metric")), listed, category
                    )
                )
            except HoldfastError as error:
                raise reading.error(place, str(error)) from None
    if asked:
        turns.append(Turn(joined(asked)))
    tags = record.tags({"turns", "messages", "conversation_id"}) | (
        {"category": category} if category else {}
    )
    own = record.text("conversation_id") or filed_as
    made = conversation(
        reading, record.place, own, tuple(turns), joined(system), tags, within=category
    )
    reading.state.own.update((each.id, tuple(rules)) for each in made)
    return made


def _messages(record: Record) -> list[Any]:
    found = record.data.get("turns") or record.data.get("messages")
    return found if isinstance(found, list) else []
