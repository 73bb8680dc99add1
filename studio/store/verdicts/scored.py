"""Calls together with their rules and effective scores."""

from collections.abc import Iterator, Sequence

from studio.core.call import Call
from studio.core.run import Run
from studio.core.score import Scored
from studio.store.content import conversations, rules
from studio.store.content.rules import StoredRules
from studio.store.database import Database
from studio.store.execution import calls, runs
from studio.store.verdicts import scores

_CHUNK = 100


def of_calls(db: Database, stored: StoredRules, made: Sequence[Call]) -> list[Scored]:
    found = scores.effective(db, [call.id for call in made])
    return [
        Scored(call, tuple((at, stored.by_row[row], s) for at, row, s in found.get(call.id, ())))
        for call in made
    ]


def of_run(db: Database, run: Run) -> Iterator[Scored]:
    stored = rules.load(db, run.rules_version)
    rows = conversations.rows_of(db, run.conversations_version)[: run.plan.limit]
    for setup_row in runs.setup_rows(db, run.id).values():
        for start in range(0, len(rows), _CHUNK):
            made = calls.finals(db, setup_row, rows[start : start + _CHUNK])
            yield from of_calls(db, stored, made)
