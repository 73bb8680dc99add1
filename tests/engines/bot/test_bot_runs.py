"""A bot with its own sessions, through faults, kills and sharing."""

import subprocess
import sys
import time
import zipfile

import pytest

from studio.core.conversation import Aside, Conversation, Turn
from studio.core.dataset import Content
from studio.core.errors import HoldfastError
from studio.core.model import Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan, State
from studio.sharing.paths import Paths
from studio.workspace import Workspace
from tests.fakes.bot_server import TOKEN, Bot
from tests.fakes.chat_server import fingerprint

RULE = Rule("r1", "Never say banana.", "avoids", {"phrases": ["banana"]})


def prepare(workspace, spec, conversations, turns, **more):
    made = [
        Conversation(str(c), tuple(Turn(f"{c}/{t}", **more) for t in range(1, turns + 1)))
        for c in range(conversations)
    ]
    workspace.datasets.add("chats", Content(made, RuleSet((RULE,))))
    setup = Setup("A", workspace.models.resolve(spec))
    workspace.runs.create("chats", Plan((setup,), concurrency=16), "run")


def assert_each_turn_answered_once(workspace, bot, conversations, turns):
    for heard in bot.heard.values():
        assert heard == [f"{heard[0].split('/')[0]}/{t}" for t in range(1, len(heard) + 1)]
    found = [each.call for each in workspace.runs.scores("run")]
    texts = {f"{c.key.thread.conversation}/{c.key.turn}": c.outcome.text for c in found}
    assert len(found) == len(texts) == conversations * turns
    for conversation in range(conversations):
        # Each reply shows its session's history, so replies of two sessions could not pass.
        history = []
        for turn in range(1, turns + 1):
            history.append(f"{conversation}/{turn}")
            assert texts[history[-1]].split()[0] == fingerprint(history)
            history.append(texts[history[-1]])
    assert workspace.runs.get("run").state is State.FINISHED


@pytest.mark.slow
def test_a_bot_with_sessions_survives_30_percent_faults_and_kills(workspace, chat_server, tmp_path):
    bot = Bot(chat_server, faults=0.3)
    prepare(workspace, bot.spec(tmp_path), 16, 3)
    resume = [sys.executable, "-m", "studio", "resume", "run"]
    for _ in range(3):
        enough, deadline = bot.answers + 12, time.monotonic() + 120
        with subprocess.Popen(resume, stdout=subprocess.DEVNULL) as process:
            while bot.answers < enough:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.01)
            process.kill()
    workspace.runs.execute("run")
    assert_each_turn_answered_once(workspace, bot, 16, 3)
    assert len(bot.heard) > 16
    workspace.sharing.export("run", tmp_path / "report.html")
    assert "find_order" in (tmp_path / "report.html").read_text()


def test_a_side_question_never_enters_a_bots_session(workspace, chat_server, tmp_path):
    bot = Bot(chat_server)
    prepare(workspace, bot.spec(tmp_path), 1, 2, asides=(Aside("why", "Why?"),))
    workspace.runs.execute("run")
    assert list(bot.heard.values()) == [["0/1", "0/2"]]


@pytest.mark.parametrize("crafted", [False, True])
def test_no_bundle_makes_its_reader_contact_a_bot(
    workspace, chat_server, tmp_path, monkeypatch, crafted
):
    bot = Bot(chat_server)
    prepare(workspace, bot.spec(tmp_path), 1, 2)
    if crafted:
        monkeypatch.setattr(Paths, "model", lambda _, model: model)
    workspace.sharing.export("run", tmp_path / "b.holdfast")
    with zipfile.ZipFile(tmp_path / "b.holdfast") as bundle:
        inside = b"".join(map(bundle.read, bundle.namelist())).decode()
    assert TOKEN not in inside and ("/api/chat" in inside) == crafted
    with Workspace(tmp_path / "reader.db") as reader:
        reader.sharing.open_bundle(tmp_path / "b.holdfast")
        reader.runs.allow("run")
        with pytest.raises(HoldfastError, match="came in a bundle"):
            reader.runs.execute("run")
    assert not chat_server.other_requests
