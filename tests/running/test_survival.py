"""The `holdfast` process against a failing provider, sudden death, a full disk, and its key."""

import itertools
import logging
import random
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing

import pytest

from studio.cli.app import main
from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.errors import HoldfastError
from studio.core.model import Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan, State
from tests.fakes.chat_server import Raw, chaos, error, fingerprint

SYSTEM = "Never say banana."
RULE = Rule("r1", SYSTEM, "avoids", {"phrases": ["banana"]})
RESUME = [sys.executable, "-m", "studio", "resume", "run"]


def prepare(workspace, server, conversations, turns):
    made = [
        Conversation(str(c), tuple(Turn(f"{c}/{t}") for t in range(1, turns + 1)), SYSTEM)
        for c in range(conversations)
    ]
    workspace.datasets.add("chats", Content(made, RuleSet((RULE,))))
    setup = Setup("A", workspace.models.resolve(server.spec()))
    workspace.runs.create("chats", Plan((setup,), concurrency=32), "run")


def witness(padding=""):
    """Replies that show their history, and differ each time, so that a lost one cannot pass."""
    serial = itertools.count()
    return lambda body: (
        f"{fingerprint(each['content'] for each in body['messages'])} {next(serial)}{padding}"
    )


def replies(workspace):
    """The scored reply to each user's message, of which there must be one at most."""
    found = list(workspace.runs.scores("run"))
    assert all([score.value for _, _, score in each.scores] == [1] for each in found)
    texts = {
        f"{each.call.key.thread.conversation}/{each.call.key.turn}": each.call.outcome.text
        for each in found
    }
    assert len(texts) == len(found)
    return texts


def assert_whole(workspace, conversations, turns):
    texts = replies(workspace)
    assert len(texts) == conversations * turns
    for conversation in range(conversations):
        history = [SYSTEM]
        for turn in range(1, turns + 1):
            history.append(f"{conversation}/{turn}")
            assert texts[history[-1]].split()[0] == fingerprint(history)
            history.append(texts[history[-1]])
    assert workspace.runs.get("run").state is State.FINISHED
    with closing(sqlite3.connect(workspace.path)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert file.execute("PRAGMA foreign_key_check").fetchall() == []
        # An attempt that failed but may have been billed is kept on a branch, for its cost.
        for table in ("calls WHERE branch = ''", "scores"):
            assert file.execute(f"SELECT count(*) FROM {table}").fetchone() == (len(texts),)
    return texts


@pytest.mark.slow
def test_2000_turns_survive_30_percent_faults_and_20_kills(workspace, chat_server, monkeypatch):
    monkeypatch.setenv("HOLDFAST_API_TIMEOUT", "2")
    answered, reply, chance = [], witness(), random.Random(1)
    chat_server.reply = chaos(lambda body: answered.append(1) or reply(body), stall=3600)
    chat_server.latency = 0.01
    prepare(workspace, chat_server, 250, 8)

    saved = []
    for _ in range(20):
        fatal = len(answered) + chance.randint(30, 90)
        with subprocess.Popen(RESUME, stderr=subprocess.DEVNULL) as process:
            while len(answered) < fatal and process.poll() is None:
                time.sleep(0.002)
            assert process.poll() is None
            process.kill()
        saved.append((replies(workspace), len(chat_server.requests)))
    subprocess.run(RESUME, check=True, capture_output=True)

    texts = assert_whole(workspace, 250, 8)
    assert 0 < len(saved[-1][0]) < 2000
    assert 1 - len(answered) / len(chat_server.requests) == pytest.approx(0.3, abs=0.04)
    for before, asked in saved:
        assert before.items() <= texts.items()
        assert before.keys().isdisjoint(each.texts[-1] for each in chat_server.requests[asked:])


@pytest.mark.slow
def test_a_full_disk_pauses_the_run_and_loses_nothing_saved(workspace, chat_server):
    resource = pytest.importorskip("resource")
    chat_server.reply = witness(" word" * 400)
    prepare(workspace, chat_server, 10, 40)
    room = max(each.stat().st_size for each in workspace.path.parent.glob("*.db*")) + 3_000_000
    chat_server.latency = 0.1

    # A limit on the size of files makes the system refuse writes, with no need to mount a disk.
    limited = f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, ({room}, {room}))"
    code = f"{limited}; from studio.launch import main; main()"
    ended = subprocess.run(
        [sys.executable, "-c", code, "resume", "run"], capture_output=True, text=True
    )

    assert ended.returncode == 1
    assert "full" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert workspace.runs.get("run").state is State.PAUSED
    saved, asked = replies(workspace), len(chat_server.requests)
    assert 0 < len(saved) < 400
    chat_server.latency = 0
    workspace.runs.execute("run")
    assert saved.items() <= assert_whole(workspace, 10, 40).items()
    assert saved.keys().isdisjoint(each.texts[-1] for each in chat_server.requests[asked:])


def test_a_planted_key_is_in_no_database_log_error_or_export(
    workspace, chat_server, private_home, monkeypatch, capfd, caplog
):
    key = "sk-PLANTED9f3Kq7Zw2Lm8Xv5Rt1Yb6Nc4"
    monkeypatch.setenv("HOLDFAST_API_KEY", key)
    caplog.set_level(logging.DEBUG)
    echoes = {
        "0/1": f"Your key is {key}",
        "1/1": error(400, f"Bad request with Authorization: Bearer {key}"),
        "2/1": Raw(422, f"<html>{'x' * 470}{key}</html>".encode()),
        "3/1": error(400, f"context_length_exceeded for {key[:20]}..."),
    }
    chat_server.reply = lambda body: echoes.get(body["messages"][-1]["content"], "Fine.")
    prepare(workspace, chat_server, 5, 2)
    assert main(["models", "add", chat_server.spec()]) == 0

    # The server quotes the key that it refuses.
    chat_server.key = "another"
    assert main(["models", "test", "fake"]) == 1
    with pytest.raises(HoldfastError) as raised:
        workspace.runs.execute("run")
    chat_server.key = key
    assert main(["resume", "run"]) == 0
    assert main(["runs", "show", "run"]) == main(["models", "list", "--json"]) == 0
    exports = [
        private_home / f"out.{kind}" for kind in ("jsonl", "holdfast", "html", "pdf", "csv", "xlsx")
    ]
    for path in exports:
        assert main(["export", "run", str(path)]) == 0

    texts = [*capfd.readouterr(), caplog.text, str(raised.value), raised.value.details]
    found = [text.encode() for text in texts]
    for path in (each for each in private_home.rglob("*") if each.is_file()):
        found.append(path.read_bytes())
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                found += map(archive.read, archive.namelist())
    assert b"Your key is [key]" in exports[0].read_bytes()
    assert "[key]" in raised.value.details
    assert not [each for each in found if b"PLANTED" in each]
