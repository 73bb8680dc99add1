"""What models were asked outside any run, such as to read a prompt or to draft conversations."""

import time
from collections.abc import Sequence

from studio.core.codec import from_json, to_json
from studio.core.engine import Outcome
from studio.core.model import Model
from studio.store.database import Database


def add(
    db: Database, model: Model, key: str, outcome: Outcome, cost: float | None, bound: float | None
) -> None:
    """With no key, only the cost is kept."""
    if (key or cost != 0) and not db.read_only:
        kept = (key, to_json(outcome)) if key else (None, None)
        row = [model.name, cost, bound, time.time(), *kept]
        db.write("INSERT INTO errands VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)


def answer(db: Database, key: str) -> Outcome | None:
    found = key and db.value("SELECT outcome FROM errands WHERE key = ?", [key])
    return from_json(Outcome, found) if found else None


def drop_answers(db: Database, keys: Sequence[str]) -> None:
    if not db.read_only:
        db.write_many("UPDATE errands SET key = NULL, outcome = NULL WHERE key = ?", zip(keys))
