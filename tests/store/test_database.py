import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from studio.core.errors import HoldfastError
from studio.store import schema
from studio.store.database import Database


def change(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "a #1 100% ünusual?.db"
    Database(path).close()
    return path


@pytest.mark.parametrize(
    "newer",
    [
        "PRAGMA user_version = 999",
        "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('holdfast', '999_later')",
    ],
)
def test_a_file_from_a_newer_version_is_refused_untouched(saved, newer):
    change(saved, newer)
    before = saved.read_bytes()
    with pytest.raises(HoldfastError, match="newer version"):
        Database(saved)
    assert saved.read_bytes() == before


def test_other_files_are_refused_untouched(tmp_path):
    theirs, text = tmp_path / "theirs.db", tmp_path / "notes.txt"
    change(theirs, "CREATE TABLE runs (x)")
    text.write_text("Not a database. " * 20)
    for path in (theirs, text):
        before = path.read_bytes()
        with pytest.raises(HoldfastError, match="not a Holdfast workspace"):
            Database(path)
        assert path.read_bytes() == before


@pytest.fixture
def later_migration(saved, tmp_path, monkeypatch):
    folder = shutil.copytree(schema.FOLDER, tmp_path / "migrations")
    monkeypatch.setattr(schema, "FOLDER", folder)
    change(saved, "INSERT INTO models VALUES ('mine', '{}')")
    return folder / "900_later.sql"


def test_a_backup_is_made_before_a_migration(saved, later_migration):
    later_migration.write_text("UPDATE models SET name = 'migrated';")
    with closing(Database(saved)) as db:
        assert db.value("SELECT name FROM models") == "migrated"
    [backup] = saved.parent.glob("*.before-upgrade-*.db")
    with closing(sqlite3.connect(backup)) as connection:
        assert connection.execute("SELECT name FROM models").fetchall() == [("mine",)]


def test_a_migration_that_fails_changes_nothing(saved, later_migration):
    later_migration.write_text("DELETE FROM models; DROP TABLE absent;")
    with pytest.raises(sqlite3.OperationalError):
        Database(saved)
    later_migration.unlink()
    with closing(Database(saved)) as db:
        assert db.value("SELECT name FROM models") == "mine"


def test_many_may_make_the_same_workspace_at_once(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        opened = list(pool.map(Database, [tmp_path / "new.db"] * 6))
    assert sum(db.is_new for db in opened) == 1
    for db in opened:
        db.close()


def test_the_revision_moves_with_a_commit_and_not_with_a_rollback(saved):
    with closing(Database(saved)) as db:
        before = db.revision()
        with pytest.raises(ZeroDivisionError), db.transaction():
            db.write("INSERT INTO models VALUES ('a', '{}')")
            raise ZeroDivisionError
        assert (db.revision(), db.rows("SELECT * FROM models")) == (before, [])
        db.write("INSERT INTO models VALUES ('a', '{}')")
        assert db.revision() != before


def test_a_thread_that_ends_closes_its_connection(tmp_path):
    with closing(Database(tmp_path / "w.db")) as database:
        with ThreadPoolExecutor(1) as pool:
            connection = pool.submit(lambda: database.db.conn).result()
            assert connection.execute("SELECT 1 + 1").fetchone() == (2,)
        with pytest.raises(sqlite3.ProgrammingError, match="closed"):
            connection.execute("SELECT 1 + 1")
        assert database.value("SELECT 1 + 1") == 2
