"""An agent with two tools, tested from the window by mouse, through faults and kills."""

import json
import subprocess
import sys

import pytest

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.rule import RuleSet
from studio.gui import places
from studio.gui.widgets.transcript import TranscriptView
from tests.fakes.agent import LOOK_FIRST, TOOLS, agent
from tests.fakes.chat_server import chaos, error

RESUME = [sys.executable, "-m", "studio", "resume", "chats run"]
CHATS = 8


@pytest.mark.slow
def test_each_turn_is_answered_once_and_the_report_shows_its_steps(
    drive, window, workspace, chat_server, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOLDFAST_API_TIMEOUT", "5")
    # Half are refunded in a hurry, with one call where the others make two.
    asked = [f"Refund {n}{', hurry' * (n % 2)}" for n in range(CHATS)]
    chats = [Conversation(a, (Turn(a), Turn(f"Where is {n}?"))) for n, a in enumerate(asked)]
    workspace.datasets.add("chats", Content(chats, RuleSet((LOOK_FIRST,))))
    model = workspace.models.add(workspace.models.resolve(chat_server.spec()))
    answered, victims = [], []

    def reply(body):
        if len(answered) >= 5 and not victims:
            return error(401, "The key has expired.")
        answered.append(body)
        if len(answered) in (14, 26):
            victims[-1].kill()
        return agent(body)

    chat_server.reply = chaos(reply, stall=0.1)
    window.context.go(places.NewRun("chats", model.name))
    drive.click("Paste tools…")
    drive.paste("Tool definitions", json.dumps(TOOLS)[:-1])
    drive.click("Offer these tools")
    assert "are not JSON" in drive.text()
    drive.paste("Tool definitions", json.dumps(TOOLS))
    drive.click("Offer these tools")
    drive.settle()
    drive.click("Start the run")
    drive.until(lambda: workspace.runs.all() and workspace.runs.all()[0].reason, 90)
    drive.until(lambda: not workspace.runs.busy)

    for _ in range(2):
        with subprocess.Popen(RESUME, stderr=subprocess.DEVNULL) as process:
            victims.append(process)
            assert drive.call(process.wait)
    window.context.go(places.Runs())
    drive.click("Resume")
    drive.until(lambda: workspace.runs.all()[0].state == "finished", 120)

    scored = list(workspace.runs.scores("chats run"))
    careful, hurried = ['lost and {"ok": 1}', "lost"], ['{"ok": 1}', "lost"]
    assert [each.call.outcome.text for each in scored] == (careful + hurried) * (CHATS // 2)
    assert [each.scores[0][2].value for each in scored[::2]] == [1, 0] * (CHATS // 2)
    # A request for each step, and one for each reply.
    stored = sum(len(each.call.outcome.steps) + 1 for each in scored)
    assert stored == (5 + 4) * CHATS // 2 <= len(answered)

    window.context.go(places.Replay("chats run", model.name, asked[0]))
    view = drive.find(kind=TranscriptView)
    drive.until(lambda: view.bubbles)
    steps = [note.text for note in view.bubbles[1].notes if note.folded]
    assert steps == ["Used get_order", "Used refund"]
    drive.call(lambda: workspace.sharing.export("chats run", tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("Used <bdi>refund</bdi> · fixed result") == CHATS
