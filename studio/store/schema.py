"""Bringing a file up to today's schema, and refusing one that is not ours to change."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlite_utils

from studio.core.errors import Damaged, HoldfastError
from studio.core.system.files import APPLICATION_ID
from studio.store.address import address_of
from studio.store.failures import backups_of, locks_of

_HEADER_BYTES = 100
FOLDER = Path(__file__).with_name("migrations")


def _scripts() -> list[Path]:
    return sorted(FOLDER.glob("[0-9]*.sql"))


def applied(path: Path) -> set[str]:
    """The migrations that the file has had, found without writing to it."""
    if not path.exists():
        return set()
    # SQLite would take a file that was cut down to its first bytes for a new one.
    if path.stat().st_size < _HEADER_BYTES and any(backups_of(path).glob("*.db")):
        raise Damaged(path, "it is empty")
    if path.stat().st_size == 0:
        return set()
    with closing(
        sqlite3.connect(f"{address_of(path)}?mode=ro", uri=True, timeout=30)
    ) as connection:
        return applied_to(connection, path)


def applied_to(connection: sqlite3.Connection, path: Path) -> set[str]:
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    (owner,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if tables and owner != APPLICATION_ID:
        if locks_of(path).is_dir() and "conversation_sets" in tables:
            raise Damaged(path, "its header names another program")
        raise HoldfastError(
            f"{path} is another program's database, not a Holdfast workspace. It was left as it is."
        )
    names: set[str] = set()
    if "_sqlite_migrations" in tables:
        names = {name for (name,) in connection.execute("SELECT name FROM _sqlite_migrations")}
    known = {script.stem for script in _scripts()}
    if version > len(known) or names - known:
        raise HoldfastError(
            f"{path} was saved by a newer version of Holdfast. Update Holdfast to open it. "
            "The file was left as it is."
        )
    return names


def up_to_date(names: set[str]) -> bool:
    return len(names) == len(_scripts())


def migrate(db: sqlite_utils.Database) -> None:
    """Apply what is missing, each migration in a transaction of its own."""
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.enable_wal()
    migrations = sqlite_utils.Migrations("holdfast")
    for number, script in enumerate(_scripts(), 1):
        _register(migrations, script, number)
    migrations.apply(db)


def _register(migrations: sqlite_utils.Migrations, script: Path, number: int) -> None:
    @migrations(name=script.stem)
    def apply(db: sqlite_utils.Database) -> None:
        db.executescript(script.read_text(encoding="utf-8"))
        db.execute(f"PRAGMA user_version = {number}")
