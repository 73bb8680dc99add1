import asyncio
import zipfile

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent

from studio.core.run import Wording
from studio.gui import places
from studio.gui.app import open_workspace
from studio.gui.results.showing import Showing
from studio.gui.sharing.handover import Handover
from studio.sharing.outgoing import Terms
from studio.workspace import Content, Conversation, Plan, Sampling, Setup, Turn, Workspace
from tests.fakes import results
from tests.fakes.exports import pdf_pages
from tests.fakes.replay import live_setup, make_run


@pytest.fixture
def received(drive, tmp_path, chat_server):
    """Makes a bundle of a run, as a colleague would send it."""

    def make(wording=Wording.WHOLE):
        with Workspace(tmp_path / "theirs.db") as theirs:
            live = live_setup(theirs, chat_server, sampling=Sampling(max_tokens=320))
            run = drive.call(lambda: make_run(theirs, live))
            terms = Terms(wording, sender="The tester")
            return run, theirs.sharing.export(run.name, tmp_path / "sent.holdfast", terms).path

    return make


def menu(window, text):
    next(a for a in window.findChildren(QAction) if a.text().replace("&", "") == text).trigger()


def shown(drive, words):
    drive.until(lambda: words in drive.text())


def test_the_dialog_shows_what_will_leave_and_saves_just_that(window, drive, workspace, tmp_path):
    window.context.go(places.Results(make_run(workspace).name))
    drive.click("Share…")
    shown(drive, "with their replies, as many as fit")
    drive.click("CSV table")
    drive.click("Mask secrets and personal details")
    drive.paste("Also mask", "tent, runs")
    shown(drive, "“tent”")
    drive.click("Save…")
    drive.pick_file(tmp_path / "out.csv")
    shown(drive, "Saved out.csv")
    text = (tmp_path / "out.csv").read_text()
    assert "••••" in text and " runs " not in text


@pytest.mark.parametrize(("answer", "leaves"), [("Mask them", False), ("Include them", True)])
def test_a_bundle_with_personal_details_asks_first_and_takes_only_ticked_tags(
    window, drive, workspace, tmp_path, answer, leaves
):
    tags = {"Customer": "Ada Quill", "Birth date": "1984-03-09", "Notes": "owes us money"}
    chat = Conversation("c", (Turn("Hello", "Hello, Ms Quill"),), tags=tags)
    workspace.datasets.add("desk", Content([chat]))
    recorded = Setup("Recorded", workspace.models.resolve("recorded"))
    workspace.runs.execute(workspace.runs.create("desk", Plan((recorded,))).name)
    menu(window, "Share a result…")
    shown(drive, "Hello, Ms •••••")
    drive.click("Bundle")
    drive.click("Notes")
    shown(drive, "Tags that identify people: “Notes”")
    drive.click("Save…")
    drive.click(answer)
    drive.pick_file(tmp_path / "out.holdfast")
    shown(drive, "Saved out.holdfast")
    with zipfile.ZipFile(tmp_path / "out.holdfast") as bundle:
        text = bundle.read("1/conversations.jsonl").decode()
    assert ("Quill" in text, "owes us money" in text, "1984" in text) == (leaves, True, False)


def test_the_file_menu_shares_all_the_runs_on_show_with_the_note_on_page_one(
    window, drive, workspace, tmp_path
):
    for name, kept in (("old", 0), ("new", 1)):
        results.store(workspace, name, results.table(np.full((10, 2), kept)))
    window.context.go(places.Results("new", state=Showing(("new", "old"))))
    shown(drive, "Together with old")
    menu(window, "Share a result…")
    drive.click("PDF summary")
    drive.paste("Your note", "Ready for Monday.")
    drive.click("Save…")
    drive.pick_file(tmp_path / "out.pdf")
    shown(drive, "Saved out.pdf")
    first = pdf_pages(tmp_path / "out.pdf")[0]
    assert "Ready for Monday." in first and "Better than before" in first


def test_sharing_from_compare_puts_that_pair_on_page_one(window, drive, workspace, tmp_path):
    made = {name: np.ones((10, 2)) for name in ("Ash", "Birch", "Cedar", "bo@example.org")}
    made["Cedar"][:, 1] = 0
    results.store(workspace, "r", results.table(made))
    comparing = Showing(("r",), pair=("bo@example.org", "Cedar"))
    window.context.go(places.Results("r", state=comparing))
    shown(drive, "got worse")
    drive.click("Share…")
    drive.click("PDF summary")
    shown(drive, "On page one, the comparison of")
    drive.click("Save…")
    drive.pick_file(tmp_path / "out.pdf")
    shown(drive, "Saved out.pdf")
    first = pdf_pages(tmp_path / "out.pdf")[0]
    assert f"From {'•' * 14} to Cedar, 1 rule got worse" in first and "bo@" not in first


def test_a_workspace_too_damaged_to_open_is_restored_before_the_window(
    drive, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOLDFAST_WORKSPACE", str(path := tmp_path / "own.db"))
    with Workspace() as own:
        name = make_run(own).name
    path.write_bytes(bytes(4096) + path.read_bytes()[4096:])
    opening = asyncio.ensure_future(open_workspace())
    shown(drive, "The automatic backup of")
    drive.click("Restore")
    shown(drive, "own.damaged-")
    drive.click("OK")
    with drive.until(lambda: opening.done() and opening.result()) as own:
        assert [run.name for run in own.runs.all()] == [name]


def test_another_suffix_cannot_send_more_than_was_shown(window, drive, workspace, tmp_path):
    make_run(workspace)
    menu(window, "Share a result…")
    drive.click("PDF summary")
    drive.click("Save…")
    drive.pick_file(tmp_path / "out.holdfast")
    assert "must end in .pdf" in drive.until(drive.errors)[0]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("way", ["card", "menu", "drop", "double click"])
def test_a_bundle_opens_every_way_and_says_where_it_is_from(window, drive, received, qapp, way):
    run, path = received(Wording.OMITTED)
    if way == "drop":
        window.context.go(places.PromptTest())
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *held))
    elif way == "double click":
        Handover(qapp, str(path)).deliver(window.context, window)
    else:
        drive.click("Open a shared result") if way == "card" else menu(window, "Open…")
        drive.pick_file(path)
    shown(drive, "signed “The tester”. Its sender left out")
    assert window.navigator.current.place().run == run.name
    assert "sent.holdfast" in drive.text() and "Run this again" not in drive.text()


def test_one_click_sets_up_the_same_run_for_my_model(
    window, drive, workspace, received, chat_server
):
    run, path = received()
    workspace.sharing.open_bundle(path)
    workspace.models.add(workspace.models.resolve(chat_server.spec("mine")))
    window.context.go(places.Results(run.name))
    drive.click("Run this again with my model")
    shown(drive, f"Run “{run.name}” again")
    for name in (workspace.local_models.offered()[0].name, "mine"):
        drive.click(name)
    drive.click("Start the run")
    mine = drive.until(lambda: workspace.runs.all()[:-1])[0]
    [setup], theirs = mine.plan.setups, run.plan.setups[-1]
    assert (setup.model.source, setup.sampling) == ("mine", theirs.sampling)
    assert mine.conversations_version == run.conversations_version


def test_the_menu_backs_up_and_restores(window, drive, workspace, tmp_path):
    name = make_run(workspace).name
    menu(window, "Back up the workspace…")
    drive.pick_file(tmp_path / "copy.db")
    shown(drive, "Backed up")
    workspace.runs.delete(name)
    menu(window, "Restore a backup…")
    drive.click("A backup file of my own…")
    drive.click("Restore")
    drive.pick_file(tmp_path / "copy.db")
    drive.click("Restore")
    shown(drive, "before-restore")
    drive.click("OK")
    shown(drive, name)
