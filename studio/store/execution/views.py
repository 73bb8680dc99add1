"""The Views that a person has saved with a run."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from studio.core.codec import from_json, to_json
from studio.core.results.view import View
from studio.store.database import Database


@dataclass(frozen=True, slots=True)
class ListedView:
    view: View
    saved: bool = False
    """False for one that came with the dataset or with Holdfast."""
    others: tuple[str, ...] = ()
    """The other runs that it draws, as far as they are in this workspace."""


def save(db: Database, run_id: int, view: View, other_uids: Sequence[str] = ()) -> None:
    """In place of any with the same title."""
    db.write(
        """INSERT INTO saved_views (run_id, title, body, others) VALUES (?, ?, ?, ?)
           ON CONFLICT (run_id, title) DO UPDATE
           SET body = excluded.body, others = excluded.others""",
        [run_id, view.title, to_json(view), json.dumps(other_uids)],
    )


def of_run(db: Database, run_id: int) -> list[ListedView]:
    listed = []
    for body, others in db.rows(
        "SELECT body, others FROM saved_views WHERE run_id = ? ORDER BY id", [run_id]
    ):
        query = "SELECT name FROM json_each(?) AS each JOIN runs ON uid = value ORDER BY each.key"
        names = tuple(name for (name,) in db.rows(query, [others]))
        listed.append(ListedView(from_json(View, body), True, names))
    return listed


def delete(db: Database, run_id: int, title: str) -> bool:
    query = "DELETE FROM saved_views WHERE run_id = ? AND title = ?"
    return db.write(query, [run_id, title]).rowcount > 0
