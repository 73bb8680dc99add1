"""What the server bills never passes the cap. At these prices a token written costs a cent."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from studio.core.branch import WhatIf
from studio.core.call import Thread
from studio.core.conversation import Conversation, Turn
from studio.core.engine import Usage
from studio.core.errors import Halt
from studio.core.model import Model, Price, Sampling, Setup
from studio.core.rule import Rule, Scope, Trigger
from studio.core.run import Plan, State
from studio.engines.prices import cost_of, most_cost, price_of
from studio.scoring import scopes
from tests.fakes.chat_server import Drop, Raw, completion, delta, events

USED = {"prompt_tokens": 1, "completion_tokens": 10}


@pytest.fixture
def paid(served):
    return Setup("A", replace(served.model, price=Price(0, 1e4)), Sampling(max_tokens=10))


def execute(workspace, setup, cap=None):
    workspace.runs.create("chats", Plan((setup,), spend_cap=cap), "run")
    return workspace.runs.execute("run")


@pytest.mark.parametrize(
    "useless",
    [
        Raw(200, {"choices": [], "usage": USED}),
        Raw(500, {"error": {"message": "Lost it."}, "usage": USED}),
        completion("half", "error", (1, 10)),
        events(delta(content="half"), {"error": {"message": "Lost it."}, "usage": USED}),
        events(delta(content="half"), {"choices": [], "usage": USED}, done=False),
    ],
)
def test_answers_that_are_billed_and_retried_count(workspace, chats, paid, chat_server, useless):
    chats(count=40, turns=1)
    chat_server.reply = lambda _: useless
    with pytest.raises(Halt, match="spend cap"):
        execute(workspace, paid, 0.25)
    with pytest.raises(Halt, match="spend cap"):
        workspace.runs.execute("run")
    assert (len(chat_server.requests), workspace.runs.tally("run").spent) == (2, "$0.20 spent")


def test_an_answer_that_never_arrives_counts_at_its_worst(workspace, chats, paid, chat_server):
    chats(count=1, turns=1)
    chat_server.reply = lambda _: Drop()
    with pytest.raises(Halt, match="spend cap"):
        execute(workspace, paid, 0.25)
    assert len(chat_server.requests) == 2


def test_a_retry_is_in_the_spend_and_in_no_figure(workspace, chats, paid, chat_server, tmp_path):
    chats(count=1, turns=1)
    chat_server.script.extend([Raw(200, {"usage": USED}), completion("x", usage=(1, 5))])
    assert execute(workspace, paid).state is State.FINISHED
    workspace.sharing.export("run", tmp_path / "run.holdfast")
    workspace.runs.delete("run")
    workspace.sharing.open_bundle(tmp_path / "run.holdfast")
    tally = workspace.runs.tally("run")
    assert (tally.spent, tally.turns_done, tally.failures) == ("$0.15 spent", 1, ())
    assert [each.call.outcome.text for each in workspace.runs.scores("run")] == ["x"]


def test_reasoning_past_the_limit_is_learnt_before_going_wide(workspace, chats, paid, chat_server):
    chats(count=40, turns=1)
    chance, billed = random.Random(1), []

    def reasoned(_):
        billed.append(chance.randint(60, 100))
        return completion("x", usage=(1, billed[-1]))

    chat_server.reply, chat_server.latency = reasoned, 0.02
    with pytest.raises(Halt, match="spend cap"):
        execute(workspace, paid, 10)
    for _ in range(3):
        with pytest.raises(Halt, match="spend cap"):
            workspace.runs.execute("run")
    assert 790 < sum(billed) <= 1000


def test_a_capped_run_still_goes_wide(workspace, chats, paid, chat_server):
    chats(count=40, turns=1)
    chat_server.latency = 0.3
    assert execute(workspace, paid, 100).state is State.FINISHED
    assert chat_server.most_in_flight >= 8


def test_what_ifs_and_diagnoses_share_the_runs_cap(workspace, chats, paid, chat_server):
    chats(count=1, turns=1)
    chat_server.reply = lambda _: completion("sorry", usage=(1, 10))
    execute(workspace, paid, 0.35)
    thread = Thread("A", "c1")
    for _ in range(2):
        branch = workspace.replay.what_if("run", thread, WhatIf(1, user="Something private"))
        workspace.replay.delete_branch("run", branch.thread.branch)
    with pytest.raises(Halt, match="spend cap"):
        workspace.replay.what_if("run", thread, WhatIf(1, user="More"))
    with pytest.raises(Halt, match="spend cap"):
        workspace.diagnosis.of_run("run")
    assert len(chat_server.requests) == 3
    assert workspace.runs.tally("run").spent == "$0.10 spent, and $0.20 on what-ifs and diagnoses"
    assert workspace._services.db.rows("SELECT text FROM messages") == [("c1t1",), ("Be brief.",)]


def test_a_model_of_unknown_price_cannot_slip_under_the_cap(workspace, chats, paid, served):
    chats(count=1, turns=1)
    execute(workspace, paid, 5)
    with pytest.raises(Halt, match=r"price of .* is unknown"):
        workspace.replay.what_if("run", Thread("A", "c1"), WhatIf(1, model=served.model))


@pytest.mark.parametrize(
    ("more", "spend"),
    [
        ({"cost": 0.95}, 0.95),
        ({"cost": 0.05, "is_byok": True, "cost_details": {"upstream_inference_cost": 1}}, 1.05),
        ({"cost": 0}, 1.1),
        ({"prompt_tokens_details": {"cache_write_tokens": 80}}, 0.2 + 0.8 * 1.25 + 0.1),
    ],
)
def test_a_call_costs_what_its_usage_says(workspace, chats, paid, chat_server, more, spend):
    chats(count=1, turns=1)
    answer = completion("x", usage=(100, 10))
    answer.body["usage"] |= more
    chat_server.script.append(answer)
    execute(workspace, replace(paid, model=replace(paid.model, price=Price(1e4, 1e4))))
    assert workspace.runs.tally("run").spend == pytest.approx(spend)


def test_a_listed_price_follows_the_hour_and_is_reserved_at_its_dearest():
    from genai_prices import Usage as Listed
    from genai_prices import calc_price

    model = Model("D", "api", "deepseek-chat", ("https://api.deepseek.com/v1",))
    model = replace(model, price=price_of(model))
    hours = [datetime.now(UTC).replace(hour=hour) for hour in range(24)]
    used = Listed(input_tokens=900, output_tokens=50)
    listed = [
        float(calc_price(used, model.source, genai_request_timestamp=hour).total_price)
        for hour in hours
    ]
    assert [cost_of(model, Usage(900, 50), hour) for hour in hours] == pytest.approx(listed)
    assert most_cost(model, 900, 50) == pytest.approx(max(listed)) == model.price.of(900, 50)


def test_a_listed_price_counts_the_cache():
    # Anthropic's $3 a million: a tenth of that to read from the cache, a quarter more to write.
    model = Model("C", "api", "claude-sonnet-4-5", ("https://api.anthropic.com/v1",))
    assert cost_of(model, Usage(3000, 0, 1000, 1000)) == pytest.approx((3 + 0.3 + 3.75) / 1000)
    assert most_cost(model, 1000, 0) == pytest.approx(3.75 / 1000)


def test_a_run_finishes_under_the_cap_suggested_for_it(workspace, chats, paid, chat_server):
    chats(conversations=[Conversation(str(n), (Turn("a", "x" * 20),)) for n in range(30)])
    chat_server.reply = lambda _: completion("x", usage=(1, 5))
    estimate = workspace.runs.estimate("chats", Plan((paid,)))
    # A quarter over $1.50, and ten cents for the last call's worst case, rounded up.
    assert (estimate.cost, estimate.suggested_cap) == (1.5, 2.0)
    assert execute(workspace, paid, estimate.suggested_cap).state is State.FINISHED


def test_the_estimate_looks_at_each_turn_a_few_times(workspace, chats, paid, monkeypatch):
    turns, looks = 500, []
    asked = Trigger(question="Is the user angry?")
    rules = (
        Rule("a", "Be calm", "judge", scope=Scope(once=asked, replaced_by=("b",))),
        Rule("b", "Be brief", "judge", scope=Scope(until=asked)),
    )
    chats(conversations=[Conversation("long", (Turn("a", "b"),) * turns)], rules=rules)
    monkeypatch.setattr(scopes, "mentions", lambda *_: looks.append(1))
    assert workspace.runs.estimate("chats", Plan((paid,), judge=paid.model)).replies == turns
    assert turns <= len(looks) < 20 * turns
