"""Damaged files, full disks, kills, and what is left of a deletion."""

import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from studio.cli.app import main
from studio.core.errors import HoldfastError
from studio.core.run import State
from studio.core.system.paths import default_workspace
from studio.store.maintenance import auto_backups
from studio.workspace import Content, Conversation, Gate, Turn, Workspace, recovery
from tests.fakes.replay import make_run

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions and limits")


@pytest.fixture
def closed():
    with Workspace() as workspace:
        make_run(workspace)
    return default_workspace()


def python(code):
    start = "import os\nfrom studio.workspace import *\n"
    return subprocess.run([sys.executable, "-c", start + code], capture_output=True, text=True)


def traces(folder, words):
    return [p.name for p in folder.rglob("*") if p.is_file() and words in p.read_bytes()]


DAMAGE = {
    "zeroed header": lambda whole: bytes(100) + whole[100:],
    "zeroed pages": lambda whole: whole[:8192] + bytes(len(whole) - 8192),
    "one zeroed page": lambda whole: whole[:-4096] + bytes(4096),
    "cut": lambda whole: whole[: len(whole) // 2],
    "emptied": lambda whole: b"",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_workspace_is_restored_from_its_own_backup_and_kept_aside(closed, damage):
    closed.write_bytes(ruined := DAMAGE[damage](closed.read_bytes()))
    assert main(["restore"]) == 0
    with Workspace() as workspace:
        assert workspace.runs.get("first").state is State.FINISHED
        assert list(workspace.runs.scores("first"))
    [kept] = closed.parent.glob("workspace.damaged-*.db")
    assert kept.read_bytes() == ruined


def test_a_workspace_that_is_damaged_while_open_is_restored_in_place(closed):
    with Workspace() as workspace:
        with closed.open("r+b") as file:
            file.seek(8192)
            file.write(bytes(closed.stat().st_size - 8192))
        workspace.sharing.restore(recovery.automatic_backups(closed)[0])
        assert list(workspace.runs.scores("first"))


def test_automatic_backups_are_few_and_bounded(closed, monkeypatch):
    [today] = recovery.automatic_backups(closed)
    for day in range(1, 6):
        today.with_name(f"2020010{day}-000000.db").write_bytes(today.read_bytes())
    for name, most, left in (("a", 10**9, 3), ("b", today.stat().st_size * 2.5, 2)):
        monkeypatch.setattr(auto_backups, "MOST_BYTES", most)
        with Workspace() as workspace:
            workspace.datasets.add(name, Content([Conversation("1", (Turn("Hi"),))]))
        assert len(recovery.automatic_backups(closed)) == left


@posix
def test_only_its_owner_can_read_a_workspace_or_its_copies(closed):
    with Workspace() as workspace:
        workspace.sharing.backup(closed.with_name("workspace.copy.db"))
        files = list(closed.parent.glob("workspace*"))
        assert len(files) == 6 and not any(stat.S_IMODE(p.stat().st_mode) & 0o77 for p in files)


def test_deleted_conversations_are_in_no_file(closed):
    chats = [Conversation(str(n), (Turn("xylograph " * n),)) for n in range(1, 600, 7)]
    with Workspace() as workspace:
        workspace.datasets.add("d", Content(chats))
    assert len(traces(closed.parent, b"xylograph")) == 2
    with Workspace() as workspace:
        workspace.datasets.delete("d")
        assert not traces(closed.parent, b"xylograph")
        assert recovery.automatic_backups(closed) and list(workspace.runs.scores("first"))


def test_what_a_killed_import_or_export_left_is_gone_at_the_next_opening(closed):
    python(f"""
from pathlib import Path
from studio.core.system.files import OutputKind, writing
def chats():
    yield from (Conversation(str(n), (Turn("xylograph"),)) for n in range(3000))
    with writing(Path({str(closed.with_name("out.csv"))!r}), OutputKind("table", bool)) as draft:
        draft.write_text("xylograph")
        os._exit(9)
Workspace().datasets.add("d", Content(chats()))
""")
    assert len(traces(closed.parent, b"xylograph")) == 2
    with Workspace():
        assert not traces(closed.parent, b"xylograph")


def test_a_killed_rescoring_leaves_the_run_finished(closed):
    killed = python('Workspace().runs.rescore("first", Progress(lambda _: os._exit(9)))')
    assert killed.returncode == 9
    with Workspace() as workspace:
        run = workspace.runs.get("first")
        assert run.state is State.FINISHED and "stopped partway" in run.reason
        assert all(
            each.passed for each in workspace.results.check("first", Gate(0, most_missing=1))
        )
        workspace.runs.rescore("first")
        assert workspace.runs.get("first").reason == ""


@posix
def test_results_are_read_and_exported_where_no_file_can_grow(closed, tmp_path):
    with closing(sqlite3.connect(closed)) as db, db:
        db.execute("DELETE FROM packed_rows")
    done = python(f"""
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, -1))
with Workspace() as workspace:
    assert workspace.results.chart("first").series and workspace.results.findings("first")
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    for name in ("a.html", "a.holdfast"):
        workspace.sharing.export("first", {str(tmp_path)!r} + "/" + name)
    workspace.sharing.backup({str(tmp_path / "a.db")!r})
    workspace.runs.rename("first", "second")
""")
    assert "is full or read-only" in done.stderr.splitlines()[-1], done.stderr
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.db", "a.holdfast", "a.html"]


def test_no_way_in_takes_a_conversation_past_the_limit_of_turns(workspace):
    with pytest.raises(HoldfastError, match="10,001 turns, and the limit is 10,000"):
        workspace.datasets.add("d", Content([Conversation("1", (Turn("a"),) * 10_001)]))
