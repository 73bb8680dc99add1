"""HOLDFAST_API_KEY names no server, so it goes only where there is no doubt."""

import pytest

from studio.core.branch import WhatIf
from studio.core.call import Thread
from studio.core.errors import Halt
from studio.workspace import Content, Conversation, Plan, Setup, Turn
from tests.fakes.chat_server import ChatServer, error

KEY = "general-key-0123"


@pytest.fixture
def other():
    with ChatServer() as server:
        yield server


@pytest.fixture
def run_on(workspace, monkeypatch):
    monkeypatch.setenv("HOLDFAST_API_KEY", KEY)
    workspace.datasets.add("d", Content([Conversation("1", (Turn("Hi"),))]))

    def run(*specs):
        setups = (Setup(f"s{n}", workspace.models.resolve(s)) for n, s in enumerate(specs))
        workspace.runs.create("d", Plan(tuple(setups)), "r")
        workspace.runs.execute("r")

    return run


def got_it(server):
    assert server.requests
    return any(KEY in str(each.headers) for each in server.requests)


def test_one_server_gets_it_and_a_what_if_elsewhere_does_not(workspace, run_on, chat_server, other):
    run_on(chat_server.spec("a"), chat_server.spec("b"))
    model = workspace.models.resolve(other.spec("c"))
    workspace.replay.what_if("r", Thread("s0", "1"), WhatIf(1, model=model))
    assert got_it(chat_server) and not got_it(other)


def test_of_two_servers_neither_gets_it_until_one_is_named(
    workspace, run_on, chat_server, other, monkeypatch
):
    other.script.append(error(401, "No key"))
    with pytest.raises(Halt, match="set HOLDFAST_API_KEY_FOR=") as halt:
        run_on(chat_server.spec("a"), other.spec("b"))
    assert not got_it(chat_server) and not got_it(other)
    monkeypatch.setenv("HOLDFAST_API_KEY_FOR", str(halt.value).split("=")[-1].rstrip("."))
    workspace.runs.execute("r")
    assert got_it(other) and not got_it(chat_server)


def test_a_server_with_its_own_key_leaves_no_doubt(workspace, run_on, chat_server, other):
    workspace.models.set_key(workspace.models.resolve(other.spec("b")), "its-own-key")
    run_on(chat_server.spec("a"), other.spec("b"))
    assert got_it(chat_server) and not got_it(other)
