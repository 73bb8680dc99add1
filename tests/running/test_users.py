"""A User other than the script: the example in docs/reference/extending.md."""

import re
from pathlib import Path

import pytest

from studio.core.conversation import Conversation, Message, Turn
from studio.core.errors import Halt
from studio.core.model import Sampling, Setup
from studio.core.rule import Rule, Scope, Trigger
from studio.core.run import Plan
from studio.core.transcript import Transcript
from studio.core.user import AskHelper
from studio.running import users
from tests.fakes.chat_server import error

GUIDE = Path(__file__).parents[2] / "docs" / "reference" / "extending.md"
CALM = Rule("r", "", "avoids", {"phrases": ["no"]}, Scope(when=Trigger(("refund",))))
CUSTOMER = {"": "Hello", "Yes?": "A refund", "No.": "DONE"}
BOT = {"Hello": "Yes?", "A refund": "No."}


@pytest.fixture
def simulated(workspace, chat_server, chats, monkeypatch):
    names = {
        each.__name__: each for each in (Conversation, Message, Sampling, Transcript, AskHelper)
    }
    exec(re.search(r"class Customer.*?(?=```)", GUIDE.read_text("utf-8"), re.DOTALL)[0], names)
    monkeypatch.setattr(users, "_every", lambda: names["USERS"])

    def reply(body):
        last = body["messages"][-1]["content"]
        return BOT[last] if body["model"] == "bot" else CUSTOMER[last.partition("DONE: ")[2]]

    chat_server.reply = reply
    chats(rules=[CALM], conversations=[Conversation("c", (Turn("…"),) * 5, tags={"goal": "cash"})])
    bot, helper = (workspace.models.resolve(chat_server.spec(each)) for each in ("bot", "helper"))
    workspace.runs.create("chats", Plan((Setup("A", bot),), helper=helper), "run")


def test_scoring_and_replay_read_what_the_user_really_said(workspace, simulated):
    workspace.runs.execute("run")
    played = workspace.replay.playback("run")
    assert [turn.user for turn in played.turns] == ["Hello", "A refund"]
    assert played.breaks == [2]
    assert workspace.runs.rescore("run") == 0


def test_its_calls_are_not_made_again_on_resuming(workspace, chat_server, simulated):
    chat_server.script.extend(["Hello", "Yes?", "A refund", error(401, "No key.")])
    with pytest.raises(Halt):
        workspace.runs.execute("run")
    workspace.runs.execute("run")
    workspace.runs.execute("run")
    assert [each.body["model"] for each in chat_server.requests[4:]] == ["bot", "helper"]
    assert chat_server.requests[4].texts == ["Hello", "Yes?", "A refund"]
