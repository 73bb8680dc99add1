from dataclasses import replace

import pytest

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import About, Advice, Content
from studio.core.model import RECORDED, History, Price, Setup
from studio.core.rule import Rule, Scope, Trigger
from studio.core.run import Plan
from studio.running.estimate import price_range
from tests.fakes.chat_server import completion
from tests.fakes.judging import signed


@pytest.fixture
def even(chats):
    """At four bytes a token and four tokens around a message, every message is 14 tokens."""
    text = "x" * 40
    polite = Rule("r", "Be polite", "judge", scope=Scope(first=2))
    turns = (Turn(text, text),) * 3
    chats(conversations=[Conversation(str(n), turns, text) for n in range(10)], rules=(polite,))


def test_tokens_grow_with_the_history(workspace, even, served):
    setup = Setup("A", replace(served.model, price=Price(1e6, 2e6)))
    estimate = workspace.runs.estimate("chats", Plan((setup,), repeats=2))
    [share] = estimate.shares
    assert (estimate.replies, share.calls) == (60, 60)
    assert (share.prompt_tokens, share.completion_tokens) == (20 * 14 * (2 + 4 + 6), 60 * 10)
    assert estimate.cost == 3360 + 2 * 600


def test_a_short_history_stops_growing(workspace, even, served):
    plan = Plan((replace(served, history=History("live", 1)),), limit=1)
    assert workspace.runs.estimate("chats", plan).shares[0].prompt_tokens == 14 * (2 + 4 + 4)


def test_the_judge_is_counted_only_where_its_rules_apply(workspace, even, served):
    estimate = workspace.runs.estimate("chats", Plan((served,), judge=served.model))
    assert [share.calls for share in estimate.shares] == [30, 20]


def test_a_judged_condition_is_counted_once_for_all_setups_and_repeats(workspace, chats, served):
    rule = Rule("r", "No emoji", "no_emoji", scope=Scope(when=Trigger(question="Upset?")))
    openings = [Turn(f"Hello {n % 5}") for n in range(10)]
    asks = [Conversation(str(n), (openings[n], Turn(f"Q{n}"), Turn("Bye"))) for n in range(10)]
    chats(conversations=asks, rules=(rule,))
    plan = Plan((served, replace(served, name="B", system="Other")), 2, judge=served.model)
    assert workspace.runs.estimate("chats", plan).shares[-1].calls == 5 + 10 + 10


def test_an_unknown_price_is_said_and_never_shown_as_zero(workspace, even, served):
    estimate = workspace.runs.estimate("chats", Plan((served,)))
    assert estimate.cost is None and "cost unknown" in str(estimate)
    assert any("1 rule" in caution and "judge" in caution for caution in estimate.cautions)


def test_a_pilot_teaches_it_the_length_of_a_reply(workspace, even, served, chat_server):
    chat_server.reply = lambda _: "word " * 50
    workspace.runs.create("chats", Plan((served,), limit=5), "pilot")
    workspace.runs.execute("pilot")
    assert workspace.runs.estimate("chats", Plan((served,))).shares[0].completion_tokens == 30 * 50


def test_a_reply_is_not_priced_like_an_answer_key(workspace, served):
    quiz = [Conversation("q", (Turn("Two and two?", "Four"),))]
    workspace.datasets.add("quiz", Content(quiz, about=About(advice=Advice(answer_key=True))))
    assert workspace.runs.estimate("quiz", Plan((served,))).shares[0].completion_tokens == 150


def test_the_time_is_called_a_guess_until_a_pilot_has_measured_it(workspace, even, served):
    before = workspace.runs.estimate("chats", Plan((served,)))
    assert before.seconds == pytest.approx(30 * (1 + 10 / 60) / 10)
    assert before.assumptions[-1].startswith("The time is a guess: 10 calls at once")
    workspace.runs.execute(workspace.runs.create("chats", Plan((served,), limit=1)).name)
    after = workspace.runs.estimate("chats", Plan((served,)))
    assert not after.shares[0].time_is_guessed and "guess" not in "".join(after.assumptions)


def test_reasoning_is_charged_for_but_not_carried_into_later_turns(
    workspace, even, served, chat_server
):
    chat_server.reply = lambda _: completion("y" * 40, usage=(1, 200))
    workspace.runs.create("chats", Plan((served,), limit=1), "pilot")
    workspace.runs.execute("pilot")
    estimate = workspace.runs.estimate("chats", Plan((served,)))
    [share] = estimate.shares
    assert (share.prompt_tokens, share.completion_tokens) == (10 * 14 * (2 + 4 + 6), 30 * 200)
    assert "150 words" in estimate.assumptions[0] and "these chats" in estimate.assumptions[0]


def test_a_run_on_these_chats_tells_more_than_a_later_one_on_others(
    workspace, even, served, chat_server
):
    for name in ("quiz", "unrun"):
        workspace.datasets.add(name, Content([Conversation("q", (Turn(name),))]))
    for dataset, words in (("chats", 40), ("quiz", 4)):
        chat_server.reply = lambda _, words=words: "word " * words
        workspace.runs.execute(workspace.runs.create(dataset, Plan((served,), limit=1)).name)
    assert workspace.runs.estimate("chats", Plan((served,))).shares[0].completion_tokens == 30 * 40
    [assumed] = workspace.runs.estimate("unrun", Plan((served,))).assumptions
    assert "3 words" in assumed and "other chats" in assumed


@pytest.mark.parametrize(("upset", "calls"), [("no", 10), ("yes", 20)])
def test_the_ends_of_the_range_are_a_condition_never_met_and_always_met(
    workspace, chats, served, chat_server, upset, calls
):
    rule = Rule("r", "Apologise", "judge", scope=Scope(when=Trigger(question="Upset?")))
    chats(
        conversations=[Conversation(str(n), (Turn(f"Q{n}", "A"),)) for n in range(10)],
        rules=(rule,),
    )
    # Each of the judge's answers is taken at 60 tokens, here at a dollar each.
    plan = Plan((Setup("R", RECORDED),), judge=replace(served.model, price=Price(0, 1e6)))
    estimate = workspace.runs.estimate("chats", plan)
    assert (estimate.least_cost, estimate.cost) == (10 * 60, 20 * 60)
    assert str(estimate).endswith("$600 to $1,200")
    for cap, words in ((500, "is likely to pause"), (700, "may pause")):
        assert words in workspace.runs.estimate("chats", replace(plan, spend_cap=cap)).cautions[0]

    chat_server.reply = lambda body: signed(body["messages"][-1]["content"], upset)
    workspace.runs.execute(workspace.runs.create("chats", plan).name)
    assert len(chat_server.requests) == calls
    # The run has taught it that this judge answers in four words.
    assert workspace.runs.estimate("chats", plan).cost == 20 * 4


@pytest.mark.parametrize(("sees", "messages"), [("conversation", 3 + 5), ("turn", 6), ("reply", 2)])
def test_a_judge_is_charged_for_what_it_is_shown(workspace, chats, served, sees, messages):
    text = "x" * 40_000
    rule = Rule("r", "Be kind.", "judge", {"sees": sees})
    chats(conversations=[Conversation("c", (Turn(text, text),) * 2, text)], rules=(rule,))
    plan = Plan((Setup("R", RECORDED),), judge=served.model)
    assert workspace.runs.estimate("chats", plan).shares[-1].prompt_tokens // 10_000 == messages


@pytest.mark.parametrize(
    ("least", "most", "words"),
    [(0, 0, "free"), (0, 2, "up to $2.00"), (1.9, 2, "about $2.00"), (1, 2, "$1.00 to $2.00")],
)
def test_a_narrow_range_is_one_figure(least, most, words):
    assert price_range(least, most) == words
