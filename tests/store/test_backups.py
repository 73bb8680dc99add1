import sqlite3
from contextlib import closing

import numpy as np
import pytest

from studio.core.branch import WhatIf
from studio.core.call import Thread
from studio.core.errors import Cancelled, HoldfastError
from studio.core.progress import Progress
from studio.store.execution import runs
from studio.workspace import Content, Conversation, Turn, Workspace
from tests.fakes import results
from tests.fakes.replay import make_run


def kept(workspace):
    charts = {run.name: workspace.results.chart(run.name) for run in workspace.runs.all()}
    return {name: chart.series[0].points[0].mean for name, chart in charts.items()}


@pytest.fixture
def backup(workspace, tmp_path):
    """Of another workspace, whose run has the same ids as this one's but other scores."""
    results.store(workspace, "r", results.table(np.ones((40, 2))))
    with Workspace(tmp_path / "other.db") as other:
        results.store(other, "r", results.table(np.zeros((40, 2))))
        other.sharing.backup(tmp_path / "backup.db")
    return tmp_path / "backup.db"


def test_a_restore_reaches_every_open_window_and_can_be_undone(workspace, backup):
    before = backup.read_bytes()
    with Workspace(workspace.path) as window:
        assert kept(window) == kept(workspace) == {"r": 1}
        revision, replaced = window.revision(), workspace.sharing.restore(backup)
        assert kept(window) == kept(workspace) == {"r": 0} and window.revision() != revision
        results.store(workspace, "later", results.table(np.ones((2, 2))))
        workspace.sharing.restore(replaced)
        assert kept(window) == {"r": 1}
    assert backup.read_bytes() == before


def run_sql(statement):
    def spoil(path):
        with closing(sqlite3.connect(path)) as db:
            db.execute(statement)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b""), "not a whole backup"),
        (lambda path: path.write_text("id,text\n" * 100), "not a whole backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9000]), "not a whole backup"),
        (lambda path: path.unlink(), "no backup at"),
        (run_sql("PRAGMA application_id = 1"), "another program's"),
        (run_sql("PRAGMA user_version = 9999"), "newer version"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(workspace, backup, spoil, message):
    spoil(backup)
    with pytest.raises(HoldfastError, match=message):
        workspace.sharing.restore(backup)
    assert kept(workspace) == {"r": 1}


def test_a_restore_waits_for_no_run_and_can_be_cancelled(workspace, backup):
    with runs.held(workspace._services.db, workspace.runs.get("r")):
        with pytest.raises(HoldfastError, match="Pause it first"):
            workspace.sharing.restore(backup)
        workspace.sharing.backup(backup.with_name("meanwhile.db"))
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        workspace.sharing.restore(backup, progress)
    assert kept(workspace) == {"r": 1}


def refusal(action, *arguments):
    try:
        action(*arguments)
    except HoldfastError as error:
        return str(error)
    return "It went ahead."


def test_a_restore_is_refused_during_a_what_if_which_then_ends_whole(
    workspace, backup, chat_server
):
    make_run(workspace)
    said, model = [], workspace.models.resolve(chat_server.spec("other"))
    chat_server.reply = lambda _: said.append(refusal(workspace.sharing.restore, backup)) or "Sorry"
    made = workspace.replay.what_if("first", Thread("recorded", "upset"), WhatIf(4, model=model))
    assert "A what-if is" in said[0]
    played = workspace.replay.playback("first", branch=made.thread.branch)
    assert played.turns[3].reply.call.outcome.text == "Sorry"
    workspace.sharing.restore(backup)
    assert kept(workspace) == {"r": 0}


def test_a_restore_is_refused_during_a_diagnosis_an_import_or_an_export(workspace, backup):
    def restore():
        return refusal(workspace.sharing.restore, backup)

    with runs.held_for_diagnosis(workspace._services.db, workspace.runs.get("r")):
        assert "A diagnosis is" in restore()
    workspace.datasets.add("d", Content(Conversation("1", (Turn(restore()),)) for _ in "x"))
    assert "A dataset is" in next(workspace.datasets.conversations("d")).turns[0].user
    said = []
    progress = Progress(lambda _: said.append(restore()))
    workspace.sharing.export("r", backup.with_name("r.holdfast"), progress=progress)
    assert said and all("An export is" in each for each in said)
    assert kept(workspace) == {"r": 1}


def test_no_long_work_begins_while_a_backup_is_being_restored(workspace, backup):
    make_run(workspace)
    said = []

    def meanwhile(step):
        if step.label == "Restoring":
            with Workspace(workspace.path) as other:
                chats = Content([Conversation("1", (Turn("Hi"),))])
                said.append(refusal(other.datasets.add, "d", chats))
                said.append(refusal(other.runs.execute, "first"))
                said.append(refusal(other.sharing.restore, backup))

    workspace.sharing.restore(backup, Progress(meanwhile))
    assert len(said) == 3 and all("A backup is being restored" in each for each in said)


def test_what_is_saved_during_a_restore_is_in_the_copy_that_it_keeps(workspace, backup):
    def meanwhile(step):
        if step.label == "Restoring" and "r" in kept(workspace):
            workspace.runs.rename("r", "renamed")

    with Workspace(workspace.sharing.restore(backup, Progress(meanwhile))) as replaced:
        assert kept(replaced) == {"renamed": 1}


def test_work_whose_process_was_killed_holds_up_no_restore(workspace, backup):
    left = workspace.path.with_name(f"{workspace.path.name}.locks") / "work.what-if.0.lock"
    left.touch()
    workspace.sharing.restore(backup)
    assert kept(workspace) == {"r": 0} and not left.exists()


def test_the_workspace_is_never_written_over_by_its_own_backup(workspace):
    with pytest.raises(HoldfastError, match="the open workspace itself"):
        workspace.sharing.backup(workspace.path)
