"""Files that earlier versions wrote. Every later version must open them, with the same figures."""

import gzip
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from studio.core.call import Thread
from studio.store import schema
from studio.store.database import Database
from studio.workspace import Workspace
from tests.compatibility.make import FOLDER

pytestmark = pytest.mark.parametrize("saved", sorted(FOLDER.iterdir()), ids=lambda path: path.name)


@pytest.fixture
def old(saved, tmp_path):
    (tmp_path / "old.db").write_bytes(gzip.decompress((saved / "workspace.db.gz").read_bytes()))
    return tmp_path / "old.db"


def assert_whole(workspace):
    chart = workspace.results.chart("run")
    # Recorded, turn 1: "c" apologises and "a" is overruled. Turn 2: "a" keeps both rules, "b"
    # neither, "c" one, and "d" has no reply. Live never apologises and never asks.
    assert {s.name: [(p.mean, p.n) for p in s.points] for s in chart.series} == {
        "Recorded": [(2 / 4, 4), (3 / 6, 6)],
        "Live": [(4 / 4, 4), (4 / 8, 8)],
    }
    scored = list(workspace.runs.scores("run"))
    assert scored[0].call.outcome.text == "Hello 🙂"
    history = workspace.review.history("run", scored[0].call.id, "sorry")
    assert [(e.score.author.kind, e.score.value) for e in history] == [("scorer", 1), ("person", 0)]
    taken_back = workspace.review.history("run", scored[1].call.id, "ask")
    assert [(e.score.value, e.current) for e in taken_back] == [(1, False), (0, False), (1, True)]
    [branch] = workspace.replay.branches("run", Thread("Live", "b"))
    assert workspace.replay.playback("run", branch=branch.thread.branch).breaks == [2]
    assert scored[3].scores[0][2].spans == ((0, 5),)
    assert workspace.results.views("run")[-1].view.title == "Saved"
    assert workspace.datasets.get("desk").conversation_count == 4
    workspace.runs.rescore("run")
    assert workspace.results.chart("run").series == chart.series


def test_the_workspace_opens_and_is_backed_up_before_any_migration(old):
    had = schema.applied(old)
    with Workspace(old) as workspace:
        assert_whole(workspace)
        assert [model.source for model in workspace.models.all()] == ["live"]
    copies = [schema.applied(each) for each in old.parent.glob("old.before-upgrade-*.db")]
    assert copies == [had] * (not schema.up_to_date(had))


def test_a_run_that_was_left_paused_resumes_without_repeating_a_call(saved, tmp_path, chat_server):
    path = tmp_path / "paused.db"
    path.write_bytes(gzip.decompress((saved / "paused.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as file, file:
        moved = "UPDATE setups SET body = json_set(body, '$.model.base_urls[0]', ?)"
        file.execute(moved, [chat_server.url])
    chat_server.reply = lambda _: "Yes."
    with Workspace(path) as workspace:
        assert workspace.runs.get("run").state == "paused"
        assert workspace.runs.execute("run").state == "finished"
        texts = [each.call.outcome.text for each in workspace.runs.scores("run")]
    # "a" had three drafts for each turn, and its aside. "b" had the first draft of its first turn.
    assert [text.split()[0] for text in texts] == ["Sorry."] * 3 + ["Yes."] * 3
    second_draft, aside, last = (each.texts for each in chat_server.requests)
    assert second_draft[0] == "Help b." and "This is try 2" in second_draft[1]
    assert (aside[-1], last) == ("Sure?", ["Help b.", "Hi", "Yes.", "Bye"])


KILLED_AT_EACH_WRITE = """
import itertools, os, shutil, signal, sqlite3, sys
from studio.store.database import Database
from pathlib import Path

def connect(*args, real=sqlite3.connect, **options):
    def trace(sql):
        if not sql.lstrip().upper().startswith(("SELECT", "PRAGMA")) and next(writes) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
    connection = real(*args, **options)
    connection.set_trace_callback(trace)
    return connection

sqlite3.connect, writes = connect, itertools.count()
for fatal in itertools.count():
    copy = shutil.copy(sys.argv[1], f"{sys.argv[1]}.{fatal}.killed")
    if not os.fork():
        Database(Path(copy)).close()
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        break
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Needs fork.")
def test_a_kill_at_any_point_of_the_migration_loses_nothing(old):
    def contents(path):
        db = Database(path)
        tables = db.rows("SELECT name, sql FROM sqlite_master WHERE name NOT LIKE '%sqlite_%'")
        kept = ("calls", "scores", "messages", "conversations", "rules", "runs", "unsettled_runs")
        with closing(db):
            assert db.rows("PRAGMA integrity_check") == [("ok",)]
            return sorted(tables), [db.rows(f"SELECT * FROM {table}") for table in kept]

    if schema.up_to_date(schema.applied(old)):
        pytest.skip("It needs no migration.")
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_WRITE, old], check=True)
    killed = sorted(old.parent.glob("*.killed"))
    # Each migration was caught both before and after it was committed.
    stages = {len(schema.applied(each)) for each in killed}
    whole = contents(old)
    assert stages == set(range(min(stages), len(schema.applied(old)) + 1)) != {max(stages)}
    assert all(contents(each) == whole for each in killed)
    with Workspace(killed[len(killed) // 2]) as workspace:
        assert_whole(workspace)


def test_the_workspace_can_be_restored_as_a_backup(old, workspace):
    workspace.sharing.restore(old)
    assert_whole(workspace)


def test_the_dataset_file_imports_with_the_hashes_that_it_had(saved, old):
    with Workspace(old) as workspace:
        was = workspace.datasets.get("desk")
        now = workspace.datasets.import_file(saved / "dataset.json", "again").dataset
    assert now.conversations_version == was.conversations_version
    assert now.rules_version == was.rules_version


def test_the_bundle_opens(saved, workspace):
    workspace.sharing.open_bundle(saved / "run.holdfast")
    assert_whole(workspace)
    assert workspace.sharing.origin("run").sender == "A test"
