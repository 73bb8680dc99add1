import asyncio
import json
from dataclasses import replace

import pytest

from studio.core.conversation import Conversation, Step, Turn
from studio.core.dataset import Content
from studio.core.engine import Finish, SessionLost
from studio.core.errors import Halt, HoldfastError
from studio.core.model import History, Setup
from studio.core.progress import Progress
from studio.core.run import Plan
from studio.engines.bot.engine import NO_MEMORY, OWN_PROMPT, BotEngine
from studio.engines.keys import Keys
from studio.engines.spec import parse_spec
from tests.fakes.asking import QUICK, request
from tests.fakes.bot_server import TOKEN, Bot
from tests.fakes.chat_server import Drop, Raw

PLAIN = {"reply": "a", "session": None, "steps": None}
SAYS = {"q": "{{message}}"}


@pytest.fixture
def bot(chat_server):
    return Bot(chat_server)


def talk(spec, *requests, together=False):
    """Each request's outcome, or the SessionLost that it raised."""

    async def one(engine, asked):
        try:
            return await engine.complete(asked)
        except SessionLost as lost:
            return lost

    async def run():
        engine = BotEngine(parse_spec(spec), Keys(), retries=QUICK)
        try:
            await engine.open(Progress())
            if together:
                return await asyncio.gather(*(one(engine, each) for each in requests))
            return [await one(engine, each) for each in requests]
        finally:
            await engine.close()

    return asyncio.run(run())


def turns(thread, count=2):
    texts = [text for turn in range(count) for text in (f"{thread}{turn}", "-")]
    return [request(*texts[: 2 * turn + 1], thread=thread) for turn in range(count)]


def scripted(server, *answers):
    queue = list(answers)
    server.routes["/api/chat"] = lambda _: queue.pop(0) if queue else Raw(200, {"a": "OK"})
    return server.other_requests


def test_each_conversation_keeps_the_session_that_the_server_issued(bot, tmp_path):
    (a1, a2), (b1, b2) = turns("a"), turns("b")
    outcomes = talk(bot.spec(tmp_path), a1, b1, a2, b2)
    assert list(bot.heard.values()) == [["a0", "a1"], ["b0", "b1"]]
    assert outcomes[0].steps == (Step("find_order", '{"id": "A1"}', "shipped"),)


def test_a_cookie_is_a_session_and_never_crosses_conversations(bot, chat_server, tmp_path):
    got = scripted(chat_server, Raw(200, {"a": "OK"}, {"set-cookie": "sid=1; Path=/"}))
    (a1, a2), (b1, b2) = turns("a"), turns("b")
    outcomes = talk(bot.spec(tmp_path, body=SAYS, **PLAIN), a1, b1, a2, b2)
    assert [each.headers.get("cookie") for each in got] == [None, None, "sid=1", None]
    assert [each.notes for each in outcomes[2:]] == [(), (NO_MEMORY,)]


def test_a_session_can_be_opened_first_and_named_in_the_address(bot, chat_server, tmp_path):
    chat_server.routes["/open"] = lambda _: Raw(201, {"id": "a/b"})
    chat_server.routes["/api/chat/a%2Fb"] = lambda _: Raw(200, {"a": "OK"})
    where = {"url": bot.url + "/{{session}}", "start": bot.url.replace("/api/chat", "/open")}
    spec = bot.spec(tmp_path, body=SAYS, reply="a", session="id", **where)
    assert [each.text for each in talk(spec, *turns("a"))] == ["OK", "OK"]
    assert len(chat_server.other_requests) == 3


@pytest.mark.parametrize(
    ("body", "sent"),
    [({"h": "{{history}}"}, ["a0", "-", "a1"]), (SAYS | {"h": "{{history}}"}, ["a0", "-"])],
)
def test_a_bot_that_takes_a_history_is_simply_asked_again(bot, chat_server, tmp_path, body, sent):
    got = scripted(chat_server, Drop(), Raw(500, b""))
    [outcome] = talk(bot.spec(tmp_path, body=body, **PLAIN), request("a0", "-", "a1", system="S"))
    assert (outcome.text, outcome.notes) == ("OK", (OWN_PROMPT,))
    assert [each["content"] for each in got[2].body["h"]] == sent


@pytest.mark.parametrize(
    "fault", [Drop(), Raw(500, b""), Raw(503, b""), Raw(404, b""), Raw(200, {})]
)
def test_after_a_doubtful_failure_the_session_is_never_used_again(
    bot, chat_server, tmp_path, fault
):
    got = scripted(chat_server, Raw(200, {"a": "OK"}), fault)
    first, second = turns("a")
    outcomes = talk(bot.spec(tmp_path, **PLAIN), first, second, second, first)
    assert [type(each) for each in outcomes[1:3]] == [SessionLost] * 2
    one, same, other = (each.body["conversation_id"] for each in got)
    assert one == same != other


def test_a_turn_that_was_turned_away_is_sent_again_into_its_session(bot, chat_server, tmp_path):
    got = scripted(chat_server, Raw(200, {"a": "OK"}), Raw(429, b""))
    assert talk(bot.spec(tmp_path, **PLAIN), *turns("a"))[1].text == "OK"
    assert len({each.body["conversation_id"] for each in got}) == 1


def test_a_turn_that_always_fails_becomes_an_error(bot, chat_server, tmp_path):
    scripted(chat_server, *[Raw(200, {"a": "OK"}), Raw(500, b"Oops")] * 12)
    *_, last = talk(bot.spec(tmp_path, **PLAIN), *turns("a") * 12)
    assert (last.finish, last.error) == (Finish.ERROR, "HTTP 500: Oops (tried 12 times)")


def test_it_begins_with_one_call_and_never_makes_more_than_four(bot, chat_server, tmp_path):
    async def slow(_):
        flying.append(flying[-1] + 1)
        await asyncio.sleep(0.02)
        flying.append(flying[-1] - 1)
        return Raw(200, {"a": "OK"})

    flying, chat_server.routes["/api/chat"] = [0], slow
    talk(bot.spec(tmp_path, **PLAIN), *[request()] * 20, together=True)
    assert flying[:3] == [0, 1, 0] and 1 < max(flying) <= 4


def test_a_refused_key_halts_and_is_not_repeated(bot, tmp_path):
    spec = bot.spec(tmp_path, headers={"Authorization": "Bearer wrong-0123456789"})
    with pytest.raises(Halt, match="Check its key") as raised:
        talk(spec, request())
    assert "wrong-0123" not in str(raised.value) + raised.value.details


def test_a_saved_bot_keeps_its_secret_apart_and_for_its_own_server(bot, workspace, tmp_path):
    model = workspace.models.add(parse_spec(bot.spec(tmp_path)))
    (tmp_path / "desk.json").unlink()
    assert workspace.models.test(model).ok and TOKEN not in model.definition
    moved = json.loads(model.definition) | {"url": "https://elsewhere.example/api/chat"}
    moved = workspace.models.update("desk", replace(model, definition=json.dumps(moved)))
    assert workspace.models.status(moved).needs_key


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"system": "Be terse."}, "another prompt"),
        ({"history": History("recorded")}, "remembers"),
        ({"history": History(last_turns=1)}, "remembers"),
        ({"strategy": "reminder"}, "strategy"),
    ],
)
def test_what_cannot_work_on_a_bot_says_so(bot, workspace, tmp_path, change, words):
    workspace.datasets.add("d", Content([Conversation("1", (Turn("Hi", "Yes"),))]))
    setup = Setup("A", parse_spec(bot.spec(tmp_path)), **change)
    with pytest.raises(HoldfastError, match=words):
        workspace.runs.create("d", Plan((setup,)))


def test_a_bot_is_neither_judge_nor_helper(bot, workspace, tmp_path):
    workspace.datasets.add("d", Content([Conversation("1", (Turn("Hi"),))]))
    model = workspace.models.add(parse_spec(bot.spec(tmp_path)))
    for work in (
        lambda: workspace.models.set_helper("desk"),
        lambda: workspace.runs.create("d", Plan((Setup("A", model),), judge=model)),
    ):
        with pytest.raises(HoldfastError, match="only answers its users"):
            work()
    assert not bot.heard
