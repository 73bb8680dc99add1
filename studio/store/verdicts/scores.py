"""Scores: appended, never changed, and read back as the effective ones or as a history."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from studio.core.score import Author, Score, Status
from studio.store.database import Database, Row
from studio.store.verdicts.precedence import EFFECTIVE

STATUSES = tuple(Status)
"""A status is stored as its index here."""

CODES = {status: code for code, status in enumerate(STATUSES)}
_COLUMNS = "status, value, lenient, label, spans, reason, kind, name, version"
_OF_CALLS = "call_id IN (SELECT value FROM json_each(?))"

Entry = tuple[int, int, Score]
"""A call's id, a rule's row, and the score."""


@dataclass(frozen=True, slots=True)
class PastScore:
    score: Score
    created: float


def _score(row: Row) -> Score:
    status, value, lenient, label, spans, reason, kind, name, version = row
    marked = tuple((start, end) for start, end in json.loads(spans)) if spans else ()
    return Score(
        STATUSES[status], Author(kind, name, version), value, lenient, label, reason, marked
    )


def author_row(db: Database, author: Author) -> int:
    parts = [author.kind, author.name, author.version]
    db.write("INSERT OR IGNORE INTO authors (kind, name, version) VALUES (?, ?, ?)", parts)
    return int(
        db.value("SELECT id FROM authors WHERE kind = ? AND name = ? AND version = ?", parts)
    )


def append(db: Database, run_id: int, entries: Sequence[Entry]) -> None:
    created = time.time()
    batches = _batches(entries)
    with db.transaction():
        authors = {each: author_row(db, each) for each in {batch[2].author for batch in batches}}
        db.write_many(
            """INSERT INTO scores (call_id, run_id, rule_id, status, value, lenient, by_person,
                   author_id, created, label, spans, reason)
               SELECT value, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM json_each(?)""",
            (
                (
                    *(run_id, rule_row, CODES[score.status], score.value, score.lenient),
                    *(score.author.kind == "person", authors[score.author], created, score.label),
                    *(json.dumps(score.spans) if score.spans else "", score.reason, str(call_ids)),
                )
                for call_ids, rule_row, score in batches
            ),
        )


def _batches(entries: Sequence[Entry]) -> list[tuple[list[int], int, Score]]:
    """The calls that share one Score under one rule, which SQLite writes far faster together."""
    if len({entry[:2] for entry in entries}) < len(entries):
        # Of two scores of one call under one rule, the later must stay the later.
        return [([call_id], rule_row, score) for call_id, rule_row, score in entries]
    batches: dict[tuple[int, int], tuple[list[int], int, Score]] = {}
    for call_id, rule_row, score in entries:
        batches.setdefault((rule_row, id(score)), ([], rule_row, score))[0].append(call_id)
    # A large one moves SQLite's statement journal to a file, which would slow all that follow.
    return sorted(batches.values(), key=lambda batch: len(batch[0]))


def last_by_machine(
    db: Database, call_ids: Sequence[int], rule_rows: Iterable[int] | None = None
) -> dict[tuple[int, int], Score]:
    """By (call id, rule row), the last score that a scorer or a judge gave."""
    rows = db.rows(
        f"""SELECT call_id, rule_id, {_COLUMNS} FROM scores JOIN authors ON authors.id = author_id
            WHERE {_OF_CALLS} AND NOT by_person
              AND (?2 IS NULL OR rule_id IN (SELECT value FROM json_each(?2)))
            ORDER BY scores.id""",
        [json.dumps(call_ids), None if rule_rows is None else json.dumps(list(rule_rows))],
    )
    score = cache(_score)
    return {(row[0], row[1]): score(row[2:]) for row in rows}


def effective(db: Database, call_ids: Sequence[int]) -> dict[int, list[tuple[int, int, Score]]]:
    """By call id: (the rule's position, the rule's row, the score), in order of position."""
    found: dict[int, list[tuple[int, int, Score]]] = {}
    score = cache(_score)
    for row in db.rows(
        f"""SELECT call_id, position, rule_id, {_COLUMNS}
            FROM {EFFECTIVE} JOIN authors ON authors.id = author_id
            WHERE {_OF_CALLS} ORDER BY position""",
        [json.dumps(call_ids)],
    ):
        found.setdefault(row[0], []).append((row[1], row[2], score(row[3:])))
    return found


def history(db: Database, call_id: int, rule_row: int) -> list[PastScore]:
    """Every score of one call under one version of a rule, the oldest first."""
    rows = db.rows(
        f"""SELECT created, {_COLUMNS} FROM scores JOIN authors ON authors.id = author_id
            WHERE call_id = ? AND rule_id = ? ORDER BY scores.id""",
        [call_id, rule_row],
    )
    return [PastScore(_score(row[1:]), row[0]) for row in rows]
