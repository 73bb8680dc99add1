"""Record a release's public surface and files: `python -m tests.compatibility.make VERSION`.

Run it once for each release. Never replace the files of an earlier one.
"""

import argparse
import gzip
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from studio.core.branch import WhatIf
from studio.core.call import Thread
from studio.core.conversation import Aside, Conversation, Turn
from studio.core.dataset import Content
from studio.core.errors import Halt
from studio.core.model import RECORDED, Setup
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet, Scope, Trigger
from studio.core.run import Plan
from studio.sharing.outgoing import Terms
from studio.workspace import Workspace
from tests.compatibility.surface import surface
from tests.fakes.chat_server import ChatServer, error

FOLDER = Path(__file__).with_name("saved")
RULES = RuleSet(
    (
        Rule("sorry", "No apology", "avoids", {"phrases": ["sorry"]}),
        Rule("ask", "Ask on a refund", "asks_question", scope=Scope(when=Trigger(("refund",)))),
    )
)
REPLIES = {
    "a": ("Hello 🙂", "Which order?"),
    "b": ("Hello", "Sorry, no."),
    "c": ("Sorry, hello", "Sorry, which order?"),
    "d": ("Hello", None),
}


def fill(workspace, server):
    chats = [
        Conversation(key, (Turn("Hi", one), Turn("A refund", two)), "Help.", tags={"shop": "x"})
        for key, (one, two) in REPLIES.items()
    ]
    workspace.datasets.add("desk", Content(chats, RULES))
    server.reply = lambda body: "Yes."
    live = workspace.models.add(workspace.models.resolve(server.spec("live")))
    workspace.runs.create("desk", Plan((Setup("Recorded", RECORDED), Setup("Live", live))), "run")
    workspace.runs.execute("run")
    # A person overrules the check on the first reply of "a".
    first = next(workspace.runs.scores("run")).call.id
    workspace.review.override("run", first, "sorry", kept=False, note="Overruled")
    # They also overrule the second reply, and take that back.
    second = list(workspace.runs.scores("run"))[1].call.id
    workspace.review.override("run", second, "ask", kept=False)
    workspace.review.withdraw("run", second, "ask")
    workspace.replay.what_if("run", Thread("Live", "b"), WhatIf(2, user="No refund"))
    workspace.results.save_view("run", View("Saved", x="rule"))


def leave_paused(folder):
    """A run whose key is refused at its ninth call, which is the second draft of a turn."""
    with tempfile.TemporaryDirectory() as scratch, ChatServer() as server:
        server.reply = lambda _: error(401, "No.") if len(server.requests) > 8 else "Sorry."
        turns = (Turn("Hi", asides=(Aside("sure", "Sure?"),)), Turn("Bye"))
        with Workspace(Path(scratch) / "workspace.db") as workspace:
            chats = [Conversation(key, turns, f"Help {key}.") for key in "ab"]
            workspace.datasets.add("desk", Content(chats, RULES))
            setup = Setup("Live", workspace.models.resolve(server.spec()), strategy="verify-retry")
            workspace.runs.create("desk", Plan((setup,), concurrency=1), "run")
            with suppress(Halt):
                workspace.runs.execute("run")
            workspace.sharing.backup(copy := Path(scratch) / "copy.db")
        (folder / "paused.db.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))


def main(name):
    folder = FOLDER / name
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, ChatServer() as server:
        copy = Path(scratch) / "copy.db"
        os.environ.pop("HOLDFAST_PLUGINS", None)
        os.environ.update(HOLDFAST_WORKSPACE=f"{scratch}/workspace.db", XDG_DATA_HOME=scratch)
        with Workspace() as workspace:
            fill(workspace, server)
            workspace.sharing.export("run", folder / "run.holdfast", Terms(sender="A test"))
            workspace.sharing.backup(copy)
            workspace.datasets.export("desk", folder / "dataset.json")
            facts = sorted(surface(workspace, Path(scratch)))
        (folder / "surface.txt").write_text("\n".join(facts) + "\n", encoding="utf-8")
        (folder / "workspace.db.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
    leave_paused(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    main(parser.parse_args().version)
