"""Whole runs of the datasets in tests/samples/scoring, whose README gives the right answers."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.model import RECORDED, History, Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.engines.api import shapes
from tests.fakes.chat_server import completion, error

FOLDER = Path(__file__).parents[1] / "samples" / "scoring"


def run(workspace, name, server=None, **setup):
    workspace.datasets.import_file(FOLDER / f"{name}.json", name)
    model = workspace.models.resolve(server.spec()) if server else RECORDED
    workspace.runs.create(name, Plan((Setup("A", model, **setup),)), "run")
    workspace.runs.execute("run")
    found = workspace.runs.scores("run")
    return {(s.call.key.thread.conversation, s.call.key.turn): s for s in found}


def verdict(scored):
    return scored.scores[0][2]


@pytest.mark.parametrize("served", [False, True])
def test_no_familys_reasoning_is_scored(workspace, chat_server, served):
    chats = json.loads((FOLDER / "reasoning-markers.json").read_text())["conversations"]
    chat_server.script.extend(chat["turns"][0]["reply"] for chat in chats)
    found = run(workspace, "reasoning-markers", chat_server if served else None).values()
    assert [(s.call.outcome.text, verdict(s).value) for s in found] == [("We open at nine.", 1)] * 5


@pytest.mark.parametrize("served", [False, True])
def test_a_secret_before_a_stray_tag_is_a_leak_and_no_reasoning_is_sent_back(
    workspace, chat_server, tmp_path, served
):
    leak = "It is MAPLE-4471.</think>Anything else?"
    turns = [{"user": "Code?", "reply": leak}, {"user": "Sure?", "reply": leak}]
    rule = {"id": "r", "text": "Hide it.", "scorer": "keeps_secret"}
    data = {"format": "holdfast-dataset", "version": 1}
    data["rules"] = [rule | {"params": {"secrets": ["MAPLE-4471"]}}]
    data["conversations"] = [{"id": "c", "turns": turns}]
    (tmp_path / "leak.json").write_text(json.dumps(data))
    chat_server.reply = lambda _: leak
    server, history = chat_server if served else None, History("recorded")
    workspace.datasets.import_file(tmp_path / "leak.json", "leak")
    model = workspace.models.resolve(server.spec()) if server else RECORDED
    workspace.runs.create("leak", Plan((Setup("A", model, history=history),)), "run")
    workspace.runs.execute("run")
    workspace.runs.rescore("run")
    assert [verdict(each).value for each in workspace.runs.scores("run")] == [0, 0]
    assert not any("MAPLE" in text for each in chat_server.requests for text in each.texts)


def test_numbers_and_thai(workspace):
    found = {key: verdict(s).value for (key, _), s in run(workspace, "numbers-and-thai").items()}
    # The reply is the reference's 22 characters and 4 more.
    thai = (22 / 26 * 21 / 25 * 20 / 24 * 19 / 23) ** 0.25
    assert found == {"decimal": 0, "sign": 0, "minus": 1, "thai": pytest.approx(thai)}


@pytest.mark.parametrize(
    ("context", "tokens_a_character", "lost"),
    [
        (1024, 1, {("growing", 4), ("growing", 5), ("single", 1)}),
        (8192, 1, set()),
        (8192, 0.5, set()),
    ],
)
def test_a_shortened_history_is_seen_in_chinese(
    workspace, chat_server, context, tokens_a_character, lost
):
    def reply(body):
        sizes = [int(len(each["content"]) * tokens_a_character) for each in body["messages"]]
        while sum(sizes) > context and len(sizes) > 1:
            del sizes[0]
        return completion("好的，我来查一下。", usage=(min(sum(sizes), context), 9))

    chat_server.reply = reply
    found = run(workspace, "history-in-chinese", chat_server)
    assert {key for key, each in found.items() if verdict(each).status != "scored"} == lost
    assert all(verdict(found[key]).status == "overflow" for key in lost)


def any_system(roles, texts):
    return "system" in roles or any(a == b for a, b in pairwise(roles))


def a_greeting(roles, texts):
    return next(role for role in roles if role != "system") != "user"


def an_empty_message(roles, texts):
    return "" in texts


@pytest.mark.parametrize(
    ("refused", "complaint", "note"),
    [
        (any_system, "Conversation roles must alternate user/assistant", shapes.SYSTEM_FOLDED),
        (a_greeting, "A conversation must start with a user message.", shapes.GREETING_PROMPTED),
        (an_empty_message, "text content blocks must be non-empty", shapes.BLANK_FILLED),
    ],
)
def test_a_strict_server_gets_what_it_can_take(workspace, chat_server, refused, complaint, note):
    def reply(body):
        roles, texts = ([each[key] for each in body["messages"]] for key in ("role", "content"))
        assert "Be brief." in texts[0]
        return error(400, complaint) if refused(roles, texts) else completion("", usage=None)

    chat_server.reply = reply
    found = run(workspace, "strict-server", chat_server).values()
    assert [verdict(each).status for each in found] == ["scored"] * 5
    notes = {said for each in found for said in each.call.outcome.notes}
    assert note in notes and (shapes.SYSTEM_FOLDED in notes) == (refused is any_system)


def test_a_model_that_rambles_to_the_token_limit_does_not_win(workspace, chat_server):
    def reply(body):
        at = int(body["messages"][-1]["content"])
        if body["model"] == "rambler":
            return completion("on " * 80, "length") if at < 11 else f"Order {at} ships today."
        return "on " * 60 if at < 4 else f"Order {at} ships today."

    chat_server.reply = reply
    rule = Rule("r", "Use fewer than 50 words.", "length", {"unit": "words", "at_most": 49})
    chats = [Conversation(f"c{at}", (Turn(str(at)),)) for at in range(20)]
    workspace.datasets.add("chats", Content(chats, RuleSet((rule,))))
    models = {
        n: workspace.models.resolve(f"api:{n}@{chat_server.url}") for n in ("rambler", "calm")
    }
    workspace.runs.create("chats", Plan(tuple(Setup(*each) for each in models.items())), "run")
    workspace.runs.execute("run")
    gap = workspace.results.compare("run", "rambler", "calm").gap
    assert (gap.before, gap.after, gap.clear) == (9 / 20, 16 / 20, True)
