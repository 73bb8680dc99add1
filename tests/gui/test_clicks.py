"""From launch to a first result on a cloud model that has yet to be added, counting the clicks."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

from studio.core.run import State
from studio.engines.api.providers import PROVIDERS
from studio.engines.local.shortlist import STARTER
from studio.gui import places
from studio.workspace import Content, Conversation, Model, Turn
from tests.gui.test_main_job import PROMPT, run_to_its_end

KEY = "sk-planted-0123456789abcdefXYZ"
MODEL = "claude-haiku-4-5"


def paste_blind(drive, text):
    """Into whatever has the focus, as a person does who has not clicked on a field."""
    QApplication.clipboard().setText(text)
    top = QApplication.activeModalWidget() or drive.shown[0]
    QTest.keySequence(top.focusWidget(), QKeySequence(QKeySequence.StandardKey.Paste))


@pytest.fixture
def at_the_run(drive, window, tmp_path, chat_server, monkeypatch):
    """Chats with no replies, for which the starter model is ticked. Every preset is the fake."""
    chat_server.key, chat_server.models = KEY, [MODEL, "claude-opus-4-1"]
    presets = [replace(each, address=each.address and chat_server.url) for each in PROVIDERS]
    monkeypatch.setattr("studio.workspace.models.PROVIDERS", tuple(presets))
    (tmp_path / "asks.csv").write_text("conversation,user\na,Hello\na,Any tents?\nb,Open today?\n")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "asks.csv")])

    drive.click("Test my prompt")
    drive.find("System prompt")
    paste_blind(drive, PROMPT)
    drive.click("Next")
    drive.click("Next")
    drive.find("From a file")
    mouse = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *mouse))
    drive.click("Import")
    assert drive.find(STARTER.name, QCheckBox).isChecked()


@pytest.mark.parametrize(
    ("provider", "clicks", "priced"),
    [("OpenAI", 10, False), ("Anthropic", 11, True), ("Another server", 12, False)],
)
def test_a_model_is_added_tested_and_run_within_twelve_clicks(
    drive, workspace, chat_server, at_the_run, provider, clicks, priced
):
    drive.click("Add a model…")
    drive.find("API key")
    if provider != "OpenAI":
        drive.click(provider)
    if provider == "Another server":
        paste_blind(drive, chat_server.url)
        drive.click("API key")
    paste_blind(drive, KEY)
    drive.settle()
    assert chat_server.other_requests == []
    drive.click("List models")
    drive.click_item(drive.until(QApplication.activePopupWidget), 0)
    drive.settle()
    assert chat_server.requests == []
    assert ("$1.00 in, $5.00 out" if priced else "Price unknown") in drive.text()
    drive.click("Test connection")
    drive.until(lambda: "Connected" in drive.text())
    drive.click("Add")

    assert drive.find(MODEL, QCheckBox).isChecked()
    drive.find("Start the run")
    assert ("$" if priced else "Unknown") in drive.find("Cost").text()
    assert drive.find("Time").text().startswith("Perhaps")
    assert len(chat_server.requests) == 1
    run = run_to_its_end(drive, workspace)
    assert [each.model.source for each in run.plan.setups] == [MODEL]
    assert (run.state, drive.clicks, len(chat_server.requests)) == (State.FINISHED, clicks, 1 + 3)


def test_a_starter_ticked_on_purpose_stays_beside_the_model_added(drive, at_the_run):
    for words in (STARTER.name, STARTER.name, "Add a model…"):
        drive.click(words)
    drive.find("Model").setCurrentText(MODEL)
    drive.click("Add")
    assert drive.find(MODEL, QCheckBox).isChecked()
    assert drive.find(STARTER.name, QCheckBox).isChecked()


def test_the_starter_is_not_ticked_for_someone_who_has_a_model(drive, window, workspace):
    workspace.models.add(Model("Mine", "api", "mine", ("http://127.0.0.1:9/v1",)))
    workspace.datasets.add("desk", Content([Conversation("c", (Turn("Hi"),))]))
    window.context.go(places.NewRun("desk"))
    assert not any(drive.find(name, QCheckBox).isChecked() for name in ("Mine", STARTER.name))
