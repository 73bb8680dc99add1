"""Asking a model outside a run is stored and capped."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from studio.core.conversation import Message
from studio.core.engine import Request
from studio.core.errors import Halt
from studio.core.model import Price, Sampling
from tests.fakes.chat_server import completion


def test_a_job_stops_at_its_cap_carries_on_and_then_leaves_only_its_cost(workspace, chat_server):
    # Each answer costs $4, so a third could pass $10.
    model = replace(workspace.models.resolve(chat_server.spec()), price=Price(0, 4000))
    chat_server.reply = lambda body: completion(body["messages"][0]["content"], usage=(1, 1000))
    requests = [Request((Message("user", each),), Sampling(1000)) for each in "abc"]
    with pytest.raises(Halt, match=r"cap of \$10.00; \$8.00 is spent"):
        workspace.models.ask(model, requests)
    assert [each.text for each in workspace.models.ask(model, requests)] == ["a", "b", "c"]
    assert len(chat_server.requests) == 3
    with closing(sqlite3.connect(workspace.path)) as file:
        assert file.execute("SELECT cost, outcome FROM errands").fetchall() == [(4, None)] * 3
