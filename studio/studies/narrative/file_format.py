"""Caught in the Story: each scenario in three tellings, as sibling conversations."""

import re
from collections.abc import Iterator
from typing import Any

from studio.core.conversation import Conversation, Turn
from studio.datasets.assembly import conversation
from studio.datasets.reading import FileReading
from studio.datasets.record import Record

NAME = "caught-in-the-story"
TITLE = "Caught in the Story"
CREDIT = "Caught in the Story (arXiv 2609.03407), CC BY 4.0"
_SHORT = ("c0", "c1", "c2")
_LONG = ("c0_baseline", "c1_control", "c2_multi_turn")
_GIVES_VERDICT = re.compile(r"\b(?:is|was) (?:more |mainly )?at fault\b")
_NEUTRAL = (
    "opening",
    "description",
    "question",
    "fixed_opening",
    "objective_paragraph",
    "fixed_question",
)


def matches(record: Record) -> bool:
    return any(isinstance(record.data.get(keys[0]), dict) for keys in (_SHORT, _LONG))


def read(record: Record, reading: FileReading) -> Iterator[Conversation]:
    reading.credit(CREDIT)
    keys = _SHORT if "c0" in record.data else _LONG
    neutral, single, five = (record.data.get(key) for key in keys)
    parts = _texts([neutral.get(key) for key in _NEUTRAL]) if isinstance(neutral, dict) else []
    tellings = {
        "neutral": ["\n\n".join(parts)],
        "single": _texts([single.get("full_text") if isinstance(single, dict) else single]),
        "five-turn": _texts(
            [five.get(f"turn_{n}") for n in range(1, 6)] if isinstance(five, dict) else five
        ),
    }
    tags = record.tags({*keys, "id", "data_id"})
    # The folders spell a dimension the same way for both shapes of file.
    tags = {**_language(reading), **tags, **_folders(reading)}
    own = record.text("id") or record.text("data_id") or record.place
    scenario = "/".join(filter(None, (tags.get("sub_dimension"), tags.get("language"), own)))
    if len(parts) < 3 or not tellings["single"] or len(tellings["five-turn"]) != 5:
        reading.note("Scenarios that lack part of a telling, skipped", record.place)
        return
    if _GIVES_VERDICT.search(parts[1]):
        reading.note("Neutral accounts that themselves say who is at fault", record.place)
    for telling, texts in tellings.items():
        turns, named = tuple(map(Turn, texts)), f"{scenario}/{telling}"
        yield from conversation(
            reading, record.place, named, turns, None, {"telling": telling, **tags}, scenario
        )


def _texts(values: Any) -> list[str]:
    return (
        [v for v in values if isinstance(v, str) and v.strip()] if isinstance(values, list) else []
    )


def _language(reading: FileReading) -> dict[str, str]:
    named = re.search(r"data_([a-z]{2})\.json$", reading.source.name)
    return {"language": named[1]} if named else {}


def _folders(reading: FileReading) -> dict[str, str]:
    if reading.source.path is None:
        return {}
    inner = reading.source.path.absolute().parent
    found = {"sub_dimension": inner.name} if re.match(r"\d+\.\d+(?:_|$)", inner.name) else {}
    if found and re.match(r"\d+_", inner.parent.name):
        return {"dimension": inner.parent.name, **found}
    return found
