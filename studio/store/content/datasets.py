"""Datasets: names for a version of conversations and a version of rules."""

import time

from studio.core.codec import from_json, to_json
from studio.core.dataset import About, Dataset
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.store import work
from studio.store.content import conversations
from studio.store.database import Database, Row

EDITS_KEPT = 30
_SELECT = """
    SELECT name, sets.version, rule_sets.version, conversation_count, turn_count, recorded_count,
           replayable_count, rule_count, about, created
    FROM datasets
    JOIN conversation_sets AS sets ON sets.id = conversation_set_id
    JOIN rule_sets ON rule_sets.id = rule_set_id
"""


def _dataset(row: Row) -> Dataset:
    name, chats, rules, size, turns, recorded, replayable, rule_count, about, created = row
    about = from_json(About, about)
    return Dataset(
        name, chats, rules, size, turns, recorded, replayable, rule_count, about, created
    )


def every(db: Database) -> list[Dataset]:
    """The newest first."""
    return [_dataset(row) for row in db.rows(f"{_SELECT} ORDER BY datasets.id DESC")]


def every_name(db: Database) -> list[str]:
    return [name for (name,) in db.rows("SELECT name FROM datasets ORDER BY id DESC")]


def get(db: Database, name: str) -> Dataset:
    row = db.row(f"{_SELECT} WHERE name = ?", [name])
    if row is None:
        raise names.unknown(name, "dataset", every_name(db))
    return _dataset(row)


def add(
    db: Database, name: str, conversations_version: str, rules_version: str, about: About
) -> None:
    with db.transaction():
        if name in every_name(db):
            raise names.taken(name, "dataset")
        db.write(
            """INSERT INTO datasets (name, conversation_set_id, rule_set_id, about, created)
               VALUES (?, (SELECT id FROM conversation_sets WHERE version = ?),
                       (SELECT id FROM rule_sets WHERE version = ?), ?, ?)""",
            [name, conversations_version, rules_version, to_json(about), time.time()],
        )


def change(
    db: Database, before: Dataset, label: str, conversations_version: str, rules_version: str
) -> None:
    """Point the name at other content, keeping the old for `step`."""
    with db.transaction():
        now = get(db, before.name)
        held = (now.conversations_version, now.rules_version)
        if held != (before.conversations_version, before.rules_version):
            raise HoldfastError(
                f"“{now.name}” was changed elsewhere meanwhile. Make the edit again."
            )
        if held == (conversations_version, rules_version):
            return
        owner = _id(db, now.name)
        forgotten = db.rows(
            """DELETE FROM dataset_edits WHERE dataset_id = :owner AND id NOT IN (
                   SELECT id FROM dataset_edits WHERE dataset_id = :owner AND NOT undone
                   ORDER BY id DESC LIMIT :kept
               ) RETURNING conversation_set_id""",
            {"owner": owner, "kept": EDITS_KEPT - 1},
        )
        db.write(
            """INSERT INTO dataset_edits (dataset_id, label, conversation_set_id, rule_set_id,
                   created)
               SELECT id, ?, conversation_set_id, rule_set_id, ? FROM datasets WHERE id = ?""",
            [label, time.time(), owner],
        )
        db.write(
            """UPDATE datasets SET rule_set_id = (SELECT id FROM rule_sets WHERE version = ?),
               conversation_set_id = (SELECT id FROM conversation_sets WHERE version = ?)
               WHERE id = ?""",
            [rules_version, conversations_version, owner],
        )
    for (set_id,) in forgotten:
        conversations.drop_if_unused(db, set_id)


def next_edit(db: Database, name: str, *, undone: bool) -> Row | None:
    """The (id, label, conversation set, rule set) of the edit to undo next, or to redo."""
    return db.row(
        f"""SELECT id, label, conversation_set_id, rule_set_id FROM dataset_edits
            WHERE dataset_id = ? AND undone = ?
            ORDER BY id {"ASC" if undone else "DESC"} LIMIT 1""",
        [_id(db, name), undone],
    )


def step(db: Database, name: str, *, undone: bool) -> str:
    """Undo the last edit, or redo an undone one, and return its label."""
    with db.transaction():
        edit = next_edit(db, name, undone=undone)
        if edit is None:
            raise HoldfastError(f"“{name}” has nothing to {'redo' if undone else 'undo'}.")
        db.write(
            """UPDATE dataset_edits SET undone = NOT undone, (conversation_set_id, rule_set_id) =
               (SELECT conversation_set_id, rule_set_id FROM datasets WHERE name = ?)
               WHERE id = ?""",
            [name, edit[0]],
        )
        db.write(
            "UPDATE datasets SET conversation_set_id = ?, rule_set_id = ? WHERE name = ?",
            [*edit[2:], name],
        )
    return str(edit[1])


def rename(db: Database, name: str, new_name: str) -> None:
    with db.transaction():
        owner = _id(db, name)
        if new_name != name and new_name in every_name(db):
            raise names.taken(new_name, "dataset")
        db.write("UPDATE datasets SET name = ? WHERE id = ?", [new_name, owner])
        db.write("UPDATE runs SET dataset_name = ? WHERE dataset_id = ?", [new_name, owner])


def delete(db: Database, name: str) -> None:
    """Runs keep their own hold on the content."""
    with db.transaction():
        owner = _id(db, name)
        held = db.rows(
            """SELECT conversation_set_id FROM datasets WHERE id = :id
               UNION SELECT conversation_set_id FROM dataset_edits WHERE dataset_id = :id""",
            {"id": owner},
        )
        work.note_erasure(db)
        db.write("DELETE FROM datasets WHERE id = ?", [owner])
    for (set_id,) in held:
        conversations.drop_if_unused(db, set_id)


def _id(db: Database, name: str) -> int:
    found: int | None = db.value("SELECT id FROM datasets WHERE name = ?", [name])
    if found is None:
        raise names.unknown(name, "dataset", every_name(db))
    return found
