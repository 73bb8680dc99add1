"""What-if branches. Their calls and scores are stored as any others, under the branch's name."""

import time

from studio.core.branch import Branch, WhatIf
from studio.core.call import BranchKind, Thread
from studio.core.codec import from_json, to_json
from studio.core.errors import HoldfastError
from studio.store.database import Database
from studio.store.execution.calls import ThreadRows

_SELECT = f"""
    SELECT setups.name, conversations.key, repeat, '{BranchKind.WHAT_IF}' || branches.id,
           branches.body, created
    FROM branches
    JOIN setups ON setups.id = setup_id
    JOIN conversations ON conversations.id = conversation_id
"""


def _select(db: Database, where: str, *parameters: object) -> list[Branch]:
    rows = db.rows(f"{_SELECT} WHERE {where} ORDER BY branches.id", parameters)
    return [Branch(Thread(*row[:4]), from_json(WhatIf, row[4]), row[5]) for row in rows]


def add(db: Database, place: ThreadRows, repeat: int, change: WhatIf) -> Branch:
    added = db.write(
        """INSERT INTO branches (setup_id, conversation_id, repeat, body, created)
           VALUES (?, ?, ?, ?, ?)""",
        [place.setup, place.conversation, repeat, to_json(change), time.time()],
    )
    return get(db, place.run, f"{BranchKind.WHAT_IF}{added.lastrowid}")


def get(db: Database, run_id: int, name: str) -> Branch:
    found = _select(db, f"run_id = ? AND '{BranchKind.WHAT_IF}' || branches.id = ?", run_id, name)
    if not found:
        raise HoldfastError(f"This run has no what-if “{name}”.")
    return found[0]


def of_thread(db: Database, place: ThreadRows, repeat: int) -> list[Branch]:
    """The oldest first."""
    where = "setup_id = ? AND conversation_id = ? AND repeat = ?"
    return _select(db, where, place.setup, place.conversation, repeat)


def delete(db: Database, place: ThreadRows, branch: Branch) -> None:
    """What it cost stays on record, so that deleting makes no room under the cap."""
    name = branch.thread.branch
    its, rows = (
        "setup_id = ? AND conversation_id = ? AND branch = ?",
        [place.setup, place.conversation, name],
    )
    with db.transaction():
        db.write(f"DELETE FROM scores WHERE call_id IN (SELECT id FROM calls WHERE {its})", rows)
        db.write(
            f"""UPDATE calls SET branch = '{BranchKind.SIDE_COST}' || id, final = 0, prompt = NULL,
                    slot = '', detail = '{{}}', text = ''
                WHERE {its} AND coalesce(cost, cost_bound) > 0""",
            rows,
        )
        db.write(f"DELETE FROM calls WHERE {its}", rows)
        _drop_unsent_messages(db, place.run)
        db.write("DELETE FROM branches WHERE id = ?", [int(name.removeprefix(BranchKind.WHAT_IF))])


def _drop_unsent_messages(db: Database, run_id: int) -> None:
    db.write(
        """WITH RECURSIVE sent (hash) AS (
               SELECT prompt FROM calls WHERE run_id = :run AND prompt IS NOT NULL
               UNION
               SELECT parent FROM sent JOIN messages USING (hash)
               WHERE run_id = :run AND parent IS NOT NULL)
           DELETE FROM messages WHERE run_id = :run AND hash NOT IN sent""",
        {"run": run_id},
    )


def of_run(db: Database, run_id: int) -> list[Branch]:
    return _select(db, "run_id = ?", run_id)
