"""Single values that a workspace remembers by name."""

from studio.store.database import Database


def get(db: Database, name: str) -> str:
    return str(db.value("SELECT value FROM settings WHERE name = ?", [name]) or "")


def put(db: Database, name: str, value: str) -> None:
    db.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, value])
