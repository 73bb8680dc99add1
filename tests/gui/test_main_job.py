"""The whole path through the real window, by mouse, and what happens when a part of it fails."""

import csv
import re
import socket
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QCheckBox

from studio.core.dataset import Content
from studio.core.model import Model
from studio.core.rule import RuleSet
from studio.core.run import State
from studio.engines.local import machine, process
from studio.gui import places
from studio.gui.charts.view import ChartView
from tests.fakes.chat_server import error
from tests.fakes.model_files import gguf_bytes, write
from tests.fakes.replay import CHATS, SORRY, chat
from tests.fakes.smol_gguf import SMOL
from tests.gui.marks import marked_text

PROMPT = """You are a shop's assistant.

1. Keep every reply under 4 words.
2. Never use the word "unfortunately".
"""
QUESTIONS = {
    "france": ("What is the capital of France?", "And what is the capital of Spain?"),
    "sums": ("What is two plus two?", "What colour is the sky?"),
}


def start_prompt_test(drive, prompt):
    QApplication.clipboard().setText(prompt)
    for words in ("Test my prompt", "Paste", "Next", "Next"):
        drive.click(words)


def run_to_its_end(drive, workspace, seconds=60):
    drive.click("Start the run")
    over = (State.FINISHED, State.PAUSED)
    return drive.until(lambda: [r for r in workspace.runs.all() if r.state in over], seconds)[0]


@pytest.mark.model
@pytest.mark.slow
def test_a_pasted_prompt_leads_to_the_turn_where_a_real_model_broke_it(
    drive, window, workspace, tmp_path
):
    pytest.importorskip("torch")
    workspace.models.add(SMOL)
    with (tmp_path / "chats.csv").open("w", newline="") as file:
        rows = [(name, text) for name, texts in QUESTIONS.items() for text in texts]
        csv.writer(file).writerows([("conversation", "user"), *rows])

    start_prompt_test(drive, PROMPT)
    drive.click("From a file")
    drive.pick_file(tmp_path / "chats.csv")
    drive.click("Import")
    assert drive.find(SMOL.name, QCheckBox).isChecked()
    run = run_to_its_end(drive, workspace, 400)
    assert (run.state, run.reason) == (State.FINISHED, "")
    assert drive.clicks <= 12

    view = drive.find(kind=ChartView)
    drive.until(lambda: view.chart and [p.groups for p in view.chart.series[0].points] == [2, 2])
    drive.settle()
    point = view.chart.series[0].points[1]
    second = {
        each.call.key.thread.conversation: each.call.outcome.text
        for each in workspace.runs.scores(run.name)
        if each.call.key.turn == 2
    }
    kept = [
        (len(text.split()) < 4, "unfortunately" not in text.lower()) for text in second.values()
    ]
    assert point.mean == pytest.approx(sum(map(sum, kept)) / 4) and point.mean < 1

    [target] = [each for each in view.canvas.targets if each.point == point]
    drive.click(view.canvas.viewport(), view.canvas.mapFromScene(target.box.center()))
    drive.find("Show all")
    drive.settle()
    drive.click_item(drive.find("Conversations behind the selection"), 0)
    drive.settle()

    replay, place = window.navigator.current, window.navigator.here()
    assert isinstance(place, places.Replay) and place.turn == 2
    shown = replay.panes[0].transcript.in_view()
    [(bubble, document)] = [(b, d) for b, d in shown if (b.role, b.turn) == ("assistant", 2)]
    assert bubble.text == second[place.conversation]
    assert marked_text(document) and "under 4 words" in document.toPlainText()


def test_a_prompt_with_no_chats_reaches_a_result_through_templates(
    drive, window, workspace, chat_server
):
    model = workspace.models.add(Model("Mine", "api", "m", (chat_server.url,)))
    start_prompt_test(drive, PROMPT)
    drive.click("I have no chats yet")
    drive.click("Use templates")
    drive.click("Save")
    for name, wanted in ((workspace.local_models.offered()[0].name, False), (model.name, True)):
        if (box := drive.find(name, QCheckBox)).isChecked() != wanted:
            drive.click(box)
    run = run_to_its_end(drive, workspace)
    assert run.state is State.FINISHED and drive.clicks <= 12
    assert {request.texts[0] for request in chat_server.requests} == {PROMPT.strip()}
    assert drive.until(lambda: window.navigator.here().run) == run.name


@pytest.fixture
def told(drive, window, workspace):
    """Runs a model, and gives the one message that the window shows about it."""

    def run(model, chats=CHATS):
        workspace.datasets.add("desk", Content(chats, RuleSet((SORRY,))))
        window.context.go(places.NewRun("desk", workspace.models.add(model).name))
        ended = run_to_its_end(drive, workspace)
        assert ended.state is State.PAUSED
        drive.until(lambda: ended.reason in drive.text())
        assert drive.text().count(ended.reason) == 1 and not drive.errors()
        assert not re.search(r"Traceback|Error\b|Exception", ended.reason)
        drive.click("Datasets")
        drive.until(lambda: window.navigator.here().name == "desk")
        return ended.reason

    return run


def test_an_unreachable_endpoint_gives_one_plain_message(told):
    # Bound but not listening: the port is closed, and nothing else can take it meanwhile.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert address in told(Model("Away", "api", "m", (f"http://{address}/v1",)))


def test_a_model_unknown_to_its_server_gives_one_plain_message(told, chat_server):
    chat_server.reply = lambda _: error(404, "The model does not exist", code="model_not_found")
    assert "“gpt-none”" in told(Model("Unknown", "api", "gpt-none", (chat_server.url,)))


def test_a_dead_worker_gives_one_plain_message(told, tmp_path, monkeypatch):
    dies = [sys.executable, "-c", "import os, sys; sys.stdin.buffer.read(1); os._exit(9)"]
    monkeypatch.setattr(process, "command", lambda: dies)
    monkeypatch.setattr(machine, "missing_engine", lambda kind: "")
    file = write(tmp_path, {"toy.gguf": gguf_bytes()}) / "toy.gguf"
    assert "stopped" in told(Model("Toy", "gguf", str(file)))


def test_a_worker_that_dies_on_one_turn_costs_only_that_turn(
    drive, window, workspace, tmp_path, monkeypatch
):
    monkeypatch.chdir(Path(__file__).parents[2])
    monkeypatch.setattr(
        process, "command", lambda: [sys.executable, "-m", "tests.fakes.toy_worker"]
    )
    monkeypatch.setattr(machine, "missing_engine", lambda kind: "")
    file = write(tmp_path, {"toy.gguf": gguf_bytes()}) / "toy.gguf"
    workspace.models.add(Model("Toy", "gguf", str(file)))
    workspace.datasets.add("desk", Content((chat("a", None), chat("b!", None)), RuleSet((SORRY,))))
    window.context.go(places.NewRun("desk", "Toy"))
    run = run_to_its_end(drive, workspace)
    assert [each.call.outcome.answered for each in workspace.runs.scores(run.name)] == [True, False]
    window.context.go(places.Replay(run.name, conversation="b!"))
    drive.settle()
    [note] = window.navigator.current.panes[0].transcript.bubbles[-1].notes
    assert "The process running Toy stopped" in note.text and not drive.errors()


def test_an_unreadable_file_gives_one_plain_message_and_loses_nothing(
    drive, window, workspace, tmp_path
):
    (tmp_path / "chats.xlsx").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    start_prompt_test(drive, PROMPT)
    drive.click("From a file")
    drive.pick_file(tmp_path / "chats.xlsx")

    def messages():
        return [
            line for line in drive.text().splitlines() if "chats.xlsx" in line and "." in line[-1]
        ]

    assert len(drive.until(messages)) == 1
    drive.click("Cancel")
    for _ in range(2):
        drive.click("Previous step")
    assert drive.find("System prompt").toPlainText() == PROMPT
    assert workspace.datasets.all() == []
