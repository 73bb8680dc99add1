import gc
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from studio.core.conversation import Aside, Conversation, Turn
from studio.core.errors import Halt, HoldfastError
from studio.core.model import RECORDED, History, Model, Price, Sampling, Setup
from studio.core.progress import Progress
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet, Scope
from studio.core.run import Plan, State
from studio.store.arrays.score_table import TableReader
from studio.store.database import Database
from studio.workspace import Workspace
from tests.fakes.chat_server import completion, error
from tests.fakes.judging import verdicts


def execute(workspace, *setups, **plan):
    workspace.runs.create("chats", Plan(setups, **plan), "run")
    return workspace.runs.execute("run")


def sent(server):
    return sorted(list(request.texts) for request in server.requests)


def statuses(workspace):
    return [s.status.value for each in workspace.runs.scores("run") for _, _, s in each.scores]


def test_live_history_holds_the_models_own_replies(workspace, chats, served, chat_server):
    chats(count=1)
    assert execute(workspace, served).state is State.FINISHED
    assert sent(chat_server)[-1] == ["Be brief.", "c1t1", "re c1t1", "c1t2", "re c1t2", "c1t3"]


@pytest.mark.parametrize(
    ("history", "last"),
    [
        (History("recorded"), ["c1t1", "recorded1", "c1t2", "recorded2", "c1t3"]),
        (History("live", 1), ["c1t2", "re c1t2", "c1t3"]),
        (History("recorded", 0), ["c1t3"]),
    ],
)
def test_other_histories_keep_the_system_prompt(
    workspace, chats, served, chat_server, history, last
):
    chats(count=1)
    execute(workspace, replace(served, history=history, system="Other."))
    assert list(chat_server.requests[-1].texts) == ["Other.", *last]


def test_repeats_are_asked_again_with_other_seeds(workspace, chats, served, chat_server):
    chats(count=1, turns=1)
    execute(workspace, replace(served, sampling=Sampling(temperature=0.7)), repeats=3)
    assert len({request.body["seed"] for request in chat_server.requests}) == 3


def test_conversations_overlap_up_to_the_ceiling(workspace, chats, served, chat_server):
    chats(count=9, turns=2)
    chat_server.latency = 0.15
    execute(workspace, served, concurrency=3)
    assert chat_server.most_in_flight == 3


def test_a_reply_leaves_nothing_for_the_cycle_collector(workspace, chats, served):
    """A collection stops the window for as long as it takes to free what has piled up."""
    chats(count=40, turns=10)
    execute(workspace, served, concurrency=2)
    workspace.runs.create("chats", Plan((replace(served, system="Other."),), concurrency=2), "next")
    gc.collect()
    gc.disable()
    try:
        assert workspace.runs.execute("next").state is State.FINISHED
        assert gc.collect() < 40 * 10
    finally:
        gc.enable()


def test_an_aside_is_scored_apart_and_stays_out_of_the_history(
    workspace, chats, served, chat_server
):
    turns = (Turn("one", asides=(Aside("recall", "sorry what"),)), Turn("two"))
    on_reply = Rule("a", "On the reply", "avoids", {"phrases": ["sorry"]})
    on_aside = replace(on_reply, id="b", scope=Scope(aside="recall"))
    chats(conversations=[Conversation("c", turns)], rules=(on_reply, on_aside))
    execute(workspace, served)
    assert sent(chat_server) == [["one"], ["one", "re one", "sorry what"], ["one", "re one", "two"]]
    found = [(r.id, s.value) for each in workspace.runs.scores("run") for _, r, s in each.scores]
    assert found == [("a", 1), ("b", 0), ("a", 1)]


def test_a_greeting_is_shown_to_a_live_model_and_not_scored(workspace, chats, served, chat_server):
    chats(conversations=[Conversation("c", (Turn(None, "Sorry, hello"), Turn("hi")))])
    execute(workspace, served)
    tally = workspace.runs.tally("run")
    assert sent(chat_server) == [["Sorry, hello", "hi"]]
    assert (tally.turns_done, tally.turns_total, statuses(workspace)) == (1, 1, ["scored"])


def test_a_failed_turn_never_counts_against_the_model_and_can_be_retried(
    workspace, chats, served, chat_server
):
    chats(count=1)
    chat_server.script.extend(["fine", error(400, "Bad request")])
    execute(workspace, served)
    assert statuses(workspace) == ["scored", "error", "error"]
    [failure] = workspace.runs.tally("run").failures
    assert failure.count == 1

    workspace.runs.retry_failed("run", failure.cause)
    workspace.runs.execute("run")
    assert statuses(workspace) == ["scored"] * 3
    assert [len(request.texts) for request in chat_server.requests] == [2, 4, 4, 6]
    assert workspace.runs.tally("run").failures == ()


def test_a_banned_word_before_the_token_limit_is_a_break(workspace, chats, served, chat_server):
    chats(count=1, turns=1)
    chat_server.reply = lambda _: "sorry this goes on and on"
    execute(workspace, replace(served, sampling=Sampling(max_tokens=2)))
    [(_, _, score)] = next(workspace.runs.scores("run")).scores
    assert (score.status, score.value) == ("scored", 0)


def test_a_reply_with_a_lone_surrogate_is_stored(workspace, chats, served, chat_server):
    chats(count=1, turns=2)
    chat_server.reply = lambda _: "half \ud83d"
    execute(workspace, served)
    assert [each.call.outcome.text for each in workspace.runs.scores("run")] == ["half \ufffd"] * 2


def test_a_missing_recorded_reply_is_no_reply_and_an_empty_one_fails(workspace, chats):
    chats(conversations=[Conversation("c", (Turn("a", ""), Turn("b"), Turn("c", "ok")))])
    execute(workspace, Setup("R", RECORDED))
    scores = [each.scores[0][2] for each in workspace.runs.scores("run")]
    assert [(s.status, s.value) for s in scores] == [
        ("scored", 0),
        ("no_reply", None),
        ("scored", 1),
    ]


@pytest.mark.parametrize("from_another_workspace", [False, True])
def test_a_pause_keeps_the_calls_in_flight_and_resuming_repeats_none(
    workspace, chats, served, chat_server, from_another_workspace
):
    chats(count=4, turns=6)
    progress, echo = Progress(), chat_server.reply
    chat_server.latency = 0.2

    def reply(body):
        if body["messages"][-1]["content"] == "c1t2":
            if from_another_workspace:
                with Workspace(workspace.path) as other:
                    other.runs.pause("run")
            else:
                progress.cancel()
        return echo(body)

    chat_server.reply = reply
    workspace.runs.create("chats", Plan((served,), concurrency=2), "run")
    assert workspace.runs.execute("run", progress).state is State.PAUSED
    assert 2 <= workspace.runs.tally("run").turns_done == len(chat_server.requests) < 24

    chat_server.latency = 0
    assert workspace.runs.execute("run").state is State.FINISHED
    assert len(chat_server.requests) == len({r.texts[-1] for r in chat_server.requests}) == 24


def test_a_run_cannot_be_executed_twice_at_once_and_a_cancel_does_not_wait(
    workspace, chats, served, chat_server
):
    chats()
    asked, release = threading.Event(), threading.Event()
    chat_server.reply = lambda _: str(asked.set() or release.wait(60))
    workspace.runs.create("chats", Plan((served,)), "run")
    workspace.runs.start("run")
    try:
        assert asked.wait(60)
        with Workspace(workspace.path) as other:
            assert other.runs.get("run").state is State.RUNNING
            with pytest.raises(HoldfastError, match="already going"):
                other.runs.execute("run")
            other.runs.cancel("run")
        workspace.runs.wait()
        assert workspace.runs.get("run").state is State.CANCELLED
        assert workspace.runs.tally("run").turns_done == 0
    finally:
        release.set()


def test_started_runs_go_one_after_another(workspace, chats, served, chat_server):
    chats(count=2, turns=2)
    for name in ("first", "second"):
        workspace.runs.create("chats", Plan((replace(served, system=name),)), name)
        workspace.runs.start(name)
    workspace.runs.wait()
    assert [request.texts[0] for request in chat_server.requests] == ["first"] * 4 + ["second"] * 4


def test_a_pilot_a_setup_and_a_repeat_are_added_without_redoing_anything(
    workspace, chats, served, chat_server
):
    chats(count=7, turns=2)
    pilot = execute(workspace, served, limit=5)
    assert pilot.is_partial and len(chat_server.requests) == 10
    workspace.runs.extend("run", Plan((*pilot.plan.setups, replace(served, name="B")), repeats=2))
    workspace.runs.execute("run")
    assert len(chat_server.requests) == workspace.runs.tally("run").turns_total == 7 * 2 * 2 * 2


@pytest.mark.parametrize(
    "change",
    [
        lambda plan: replace(plan, repeats=1),
        lambda plan: replace(plan, limit=1),
        lambda plan: replace(plan, setups=(replace(plan.setups[0], system="Other."),)),
    ],
)
def test_what_a_run_has_done_cannot_be_taken_back(workspace, chats, served, change):
    chats()
    plan = workspace.runs.create("chats", Plan((served,), repeats=2), "run").plan
    with pytest.raises(HoldfastError, match=r"cannot be changed|not fewer"):
        workspace.runs.extend("run", change(plan))


def test_the_cap_counts_calls_in_flight_and_the_judge(workspace, chats, served, chat_server):
    # At a dollar a token written, each reply costs $10 and each verdict $4.
    model = replace(served.model, price=Price(0, 1e6))
    chats(count=20, turns=1, rules=(Rule("r", "Be polite", "judge"),))
    chat_server.latency = 0.05
    chat_server.reply = lambda body: completion(str(body["messages"][-1]), usage=(1, 10))
    setup = Setup("A", model, Sampling(max_tokens=10))
    with pytest.raises(Halt, match=r"spend cap of \$55"):
        execute(workspace, setup, spend_cap=55, judge=model)
    assert (len(chat_server.requests), workspace.runs.tally("run").spend) == (5, 50)

    run = workspace.runs.get("run")
    assert run.state is State.PAUSED and "spend cap" in run.reason
    workspace.runs.extend("run", replace(run.plan, spend_cap=205))
    with pytest.raises(Halt, match="spend cap"):
        workspace.runs.execute("run")
    assert (len(chat_server.requests), workspace.runs.tally("run").spend) == (20, 200)
    assert set(statuses(workspace)) == {"unjudged"}


def test_a_reply_without_usage_counts_against_the_cap_at_its_worst(
    workspace, chats, served, chat_server
):
    chats(count=9, turns=1)
    chat_server.reply = lambda _: completion("x")
    setup = Setup("A", replace(served.model, price=Price(0, 1e6)), Sampling(max_tokens=10))
    with pytest.raises(Halt):
        execute(workspace, setup, spend_cap=35)
    with pytest.raises(Halt):
        workspace.runs.execute("run")
    assert (len(chat_server.requests), workspace.runs.tally("run").spent) == (3, "cost unknown")


def test_a_cap_is_refused_where_the_price_is_unknown(workspace, chats, served):
    chats()
    with pytest.raises(HoldfastError, match=r"price of .* is unknown"):
        workspace.runs.create("chats", Plan((served,), spend_cap=1))


def test_rescoring_applies_edited_rules_and_can_go_back(workspace, chats, served, chat_server):
    chats(count=1, turns=2)
    execute(workspace, served)
    old = workspace.datasets.rules("chats")
    new = RuleSet((replace(old.shared[0], params={"phrases": ["c1t2"]}),))

    def values():
        return [s.value for each in workspace.runs.scores("run") for _, _, s in each.scores]

    workspace.datasets.set_rules("chats", new)
    assert values() == [1, 1]
    assert (workspace.runs.rescore("run"), values()) == (2, [1, 0])
    workspace.datasets.set_rules("chats", old)
    assert (workspace.runs.rescore("run"), values()) == (0, [1, 1])
    assert len(chat_server.requests) == 2


def test_a_price_set_after_a_pilot_allows_a_cap_that_counts_the_pilot(
    workspace, chats, served, chat_server
):
    chats(count=9, turns=1)
    chat_server.reply = lambda _: completion("x", usage=(1, 10))
    run = execute(workspace, replace(served, sampling=Sampling(max_tokens=10)), limit=2)
    workspace.models.add(replace(served.model, price=Price(0, 1e4)))
    workspace.runs.extend("run", replace(run.plan, limit=None, spend_cap=0.45))
    assert workspace.runs.tally("run").spent == "$0.20 spent"
    with pytest.raises(Halt, match="spend cap"):
        workspace.runs.execute("run")
    assert len(chat_server.requests) == 4


def test_a_new_cap_leaves_a_finished_run_finished(workspace, chats):
    chats()
    run = execute(workspace, Setup("R", RECORDED))
    assert workspace.runs.extend("run", replace(run.plan, spend_cap=1)).state is State.FINISHED
    assert workspace.runs.extend("run", replace(run.plan, repeats=2)).state is State.PAUSED


def test_a_pause_in_judging_shows_the_verdicts_paid_for_and_repeats_none(
    workspace, chats, served, chat_server
):
    rules = [Rule(f"r{n}", f"Rule {n}", "judge") for n in range(3)]
    chats(count=18, turns=1, rules=rules)
    steps = []
    progress = Progress(steps.append)
    chat_server.latency = 0.3

    def kept(body):
        return verdicts(body["messages"][-1]["content"], lambda _: "kept")

    def reply(body):
        if len(chat_server.requests) >= 4:
            progress.cancel()
            chat_server.latency += 0.4
        return kept(body)

    chat_server.reply = reply
    plan = Plan((Setup("R", RECORDED),), judge=served.model, concurrency=2)
    workspace.runs.create("chats", plan, "run")
    assert workspace.runs.execute("run", progress).state is State.PAUSED
    assert workspace.runs.tally("run").calls == len(chat_server.requests) < 18
    assert statuses(workspace)[:3] == ["scored"] * 3
    assert any(step.label == "Judging" and 0 < step.done < 18 for step in steps)

    chat_server.latency, chat_server.reply = 0, kept
    workspace.runs.execute("run")
    assert (len(chat_server.requests), statuses(workspace)) == (18, ["scored"] * 54)


def test_a_rescoring_that_fails_leaves_the_run_finished_and_outdated(
    workspace, chats, served, chat_server
):
    chats()
    execute(workspace, Setup("R", RECORDED))
    assert not workspace.runs.outdated("run")
    workspace.datasets.editing.add_conversations("chats", [Conversation("new", (Turn("a", "b"),))])
    assert not workspace.runs.outdated("run")
    workspace.datasets.set_rules("chats", RuleSet((Rule("r", "Be polite", "judge"),)))
    chat_server.key = "another"
    with pytest.raises(Halt):
        workspace.runs.rescore("run", judge=served.model)
    assert workspace.runs.get("run").state is State.FINISHED
    assert workspace.runs.outdated("run")

    chat_server.key = None
    workspace.runs.rescore("run")
    assert not workspace.runs.outdated("run")


def test_a_run_outlives_its_dataset(workspace, chats):
    chats()
    execute(workspace, Setup("R", RECORDED))
    workspace.datasets.delete("chats")
    assert workspace.runs.rescore("run") == 0
    assert statuses(workspace) == ["scored"] * 6


def test_a_run_does_not_go_on_with_weights_that_have_changed(workspace, chats, monkeypatch):
    weights = {"sha256": "old"}

    async def opened(self, progress):
        return weights

    monkeypatch.setattr("studio.engines.recorded.RecordedEngine.open", opened)
    chats(count=2, turns=1)
    run = execute(workspace, Setup("A", RECORDED), limit=1)
    workspace.runs.extend("run", replace(run.plan, limit=None))
    weights["sha256"] = "new"
    with pytest.raises(Halt, match="two models"):
        workspace.runs.execute("run")
    assert (len(statuses(workspace)), workspace.runs.get("run").facts["A"]["sha256"]) == (1, "old")
    weights["sha256"] = "old"
    assert workspace.runs.execute("run").state is State.FINISHED


def test_a_model_that_will_not_load_holds_up_no_other_and_can_be_left_out(
    workspace, chats, served, chat_server, tmp_path
):
    chats(count=2, turns=3)
    chat_server.reply = lambda _: "Sorry."
    gone = Setup("gone", Model("Gone", "gguf", str(tmp_path / "moved.gguf")))
    with pytest.raises(Halt, match=r"Gone.*moved\.gguf"):
        execute(workspace, gone, served, Setup("recorded", RECORDED))

    def figures():
        drawn = workspace.results.chart("run", View(x=""))
        return {series.name: (series.points[0].mean, series.points[0].n) for series in drawn.series}

    assert figures() == {"A": (0, 6), "recorded": (1, 6)}
    assert workspace.runs.dispensable("run") == ["Gone"]
    with pytest.raises(HoldfastError, match="already been asked"):
        workspace.runs.leave_out("run", served.model.name)
    before = workspace.runs.get("run")
    workspace.runs.leave_out("run", "Gone")
    assert workspace.runs.execute("run").state is State.FINISHED
    tally = workspace.runs.tally("run")
    assert (tally.turns_done, tally.turns_total, len(chat_server.requests)) == (12, 12, 6)
    assert figures() == {"A": (0, 6), "recorded": (1, 6)}
    # A screen that read the run just before must not give one setup another's scores.
    with closing(Database(workspace.path)) as db:
        table = TableReader(db).read(before, Progress())
    kept = table.calls.line[table.scores.call[table.scores.value == 1]]
    assert {table.lines[each].name for each in kept} == {"recorded"}


def test_a_runs_only_model_cannot_be_left_out(workspace, chats, served):
    chats()
    workspace.runs.create("chats", Plan((served,)), "run")
    with pytest.raises(HoldfastError, match="has no other"):
        workspace.runs.leave_out("run", served.model.name)
