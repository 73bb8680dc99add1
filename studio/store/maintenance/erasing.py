"""Leaving no trace of what was deleted, or half written by a process that was killed."""

import time

from studio.store import work
from studio.store.content import conversations, prompts
from studio.store.database import Database
from studio.store.execution import runs
from studio.store.maintenance import auto_backups

UNDO_DAYS = 7
"""How long an edit can be undone, and so how long a conversation that it removed is kept."""
_REBUILT_BYTES = 256_000_000
"""Rebuilding a larger file would hold up the next write for too long."""


def erase(db: Database) -> None:
    """Do what is due. While other work is under way it stays due, since that holds loose rows."""
    expiry = [time.time() - UNDO_DAYS * 24 * 3600]
    expired = db.value(
        """SELECT 1 FROM dataset_edits WHERE created < ?1
           UNION ALL SELECT 1 FROM errands WHERE key IS NOT NULL AND created < ?1""",
        expiry,
    )
    if not (expired or work.left_traces(db)):
        return
    with work.if_idle(db) as idle:
        if not idle:
            return
        db.write("DELETE FROM dataset_edits WHERE created < ?", expiry)
        # What a model wrote for a job that was never finished may quote what has been deleted.
        db.write("UPDATE errands SET key = NULL, outcome = NULL WHERE key IS NOT NULL")
        runs.drop_abandoned(db)
        _drop_unused(db)
        noted = work.erasures_due(db)
    if noted:
        # Deleting zeroes a row, but not the copies that SQLite left when it last moved that row.
        if db.size() <= _REBUILT_BYTES:
            db.write("VACUUM")
        emptied = db.empty_log()
        auto_backups.renew(db)
        for note in noted if emptied else ():
            note.unlink(missing_ok=True)


def _drop_unused(db: Database) -> None:
    prompts.drop_unused(db)
    for (set_id,) in db.rows("SELECT id FROM conversation_sets"):
        conversations.drop_if_unused(db, set_id)
    db.write(
        """DELETE FROM conversations WHERE NOT EXISTS (
               SELECT 1 FROM conversation_set_members WHERE conversation_id = conversations.id)"""
    )
    # A conversation's own rules can quote it, or hold its secret.
    db.write(
        """DELETE FROM rule_sets WHERE id NOT IN (
               SELECT rule_set_id FROM datasets UNION SELECT rule_set_id FROM dataset_edits
               UNION SELECT rule_set_id FROM runs)"""
    )
    unused = db.rows(
        """SELECT id FROM rules
           EXCEPT SELECT rule_id FROM rule_set_members EXCEPT SELECT rule_id FROM scores"""
    )
    # No index leads from a rule to its scores, so checking the key would read them all each time.
    db.write("PRAGMA foreign_keys = OFF")
    try:
        db.write_many("DELETE FROM rules WHERE id = ?", unused)
    finally:
        db.write("PRAGMA foreign_keys = ON")
