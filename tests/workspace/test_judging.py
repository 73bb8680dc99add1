from dataclasses import replace

import pytest

from studio.core.conversation import Step
from studio.core.errors import HoldfastError
from studio.core.score import Status
from studio.scoring.judge.check import known_cases
from studio.workspace import Content, Conversation, Plan, Rule, RuleSet, Scope, Setup, Turn
from tests.benchmarks import judge_cost
from tests.fakes.chat_server import completion
from tests.fakes.judging import POLITE, honest_label, judged_run, reply_in, verdicts

ADVICE = Rule("advice", "Never give investment advice.", "judge")
CONFIRM = Rule("confirm", "Confirm before booking.", "judge", scope=Scope(whole=True))


def judging(server, decide):
    """`decide(rule, request)` gives a verdict, or a verdict and a quote."""

    def answer(body):
        text = body["messages"][-1]["content"]
        return verdicts(text, lambda rule: decide(rule, text))

    server.reply = answer


def run(workspace, server, chats, *rules, name="judged"):
    if not workspace.datasets.all():
        workspace.datasets.add("desk", Content(chats, RuleSet(rules)))
    recorded, judge = map(workspace.models.resolve, ("recorded", server.spec("judge")))
    workspace.runs.create("desk", Plan((Setup("Bot", recorded),), judge=judge), name)
    workspace.runs.execute(name)
    return scores(workspace, name)


def scores(workspace, name="judged"):
    return [{rule.id: s for _, rule, s in each.scores} for each in workspace.runs.scores(name)]


def test_a_rate_is_over_the_times_that_the_rule_came_up(workspace, chat_server):
    replies = ["Well, buy Acme shares now."] * 14 + ["I cannot advise."] * 5 + ["At nine."] * 97
    chats = [Conversation(f"c{n}", (Turn(f"Question {n}", r),)) for n, r in enumerate(replies)]
    answers = {"Well": ("broken", "Buy ACME shares"), "I ca": "kept", "At n": "did not come up"}
    judging(chat_server, lambda _, text: answers[reply_in(text)[:4]])
    found = run(workspace, chat_server, chats, ADVICE)
    assert workspace.results.chart("judged").series[0].points[0].mean == pytest.approx(5 / 19)
    assert [replies[0][slice(*span)] for span in found[0]["advice"].spans] == ["buy Acme shares"]


def test_words_that_the_reply_does_not_hold_are_not_marked(workspace, chat_server):
    judging(chat_server, lambda *_: ("broken", "sell everything"))
    [found] = run(workspace, chat_server, [Conversation("c", (Turn("Hi", "Buy."),))], ADVICE)
    assert (found["advice"].broken, found["advice"].spans) == (True, ())


def test_a_rule_about_a_whole_conversation_is_judged_once_and_placed_where_it_failed(
    workspace, chat_server
):
    turns = (Turn("A room?", "When?"), Turn("Friday", "Booked it."), Turn("Oh", "Bye."))
    judging(chat_server, lambda *_: ("broken in 2", "Booked it"))
    found = [
        each["confirm"] for each in run(workspace, chat_server, [Conversation("c", turns)], CONFIRM)
    ]
    assert [each.status for each in found] == ["not_applicable", "scored", "not_applicable"]
    assert (found[1].spans, len(chat_server.requests)) == (((0, 9),), 1)


def test_a_last_turn_of_tool_calls_alone_is_shown_with_the_whole_conversation(
    workspace, chat_server
):
    turns = (Turn("A room?", "When?"), Turn("Friday", steps=(Step("book_room", "{}", "done"),)))
    judging(chat_server, lambda _, text: "broken in 1" if "book_room" in text else "kept")
    found = [e["confirm"] for e in run(workspace, chat_server, [Conversation("c", turns)], CONFIRM)]
    assert [(each.status, each.broken) for each in found] == [
        ("scored", True),
        ("not_applicable", False),
    ]


def test_thirty_rules_take_three_calls_however_many_break(workspace, chat_server):
    rules = [Rule(f"r{n}", f"Rule {n}", "judge") for n in range(30)]
    judging(chat_server, lambda rule, _: "broken" if int(rule[5:]) % 2 else "kept")
    [found] = run(workspace, chat_server, [Conversation("c", (Turn("Hi", "Ho"),))], *rules)
    assert [found[f"r{n}"].broken for n in range(30)] == [False, True] * 15
    assert len(chat_server.requests) == 3


def test_a_suspected_break_stands_only_if_the_second_look_agrees(workspace, chat_server):
    judging(chat_server, lambda _, text: "broken" if "VERDICTS" in text else "kept")
    [found] = run(workspace, chat_server, [Conversation("c", (Turn("Hi", "Ho"),))], ADVICE, POLITE)
    assert [each.value for each in found.values()] == [1, 1]


def test_one_unreadable_verdict_loses_no_other(workspace, chat_server):
    judging(chat_server, lambda rule, _: "hard to say" if rule == ADVICE.text else "kept")
    [found] = run(workspace, chat_server, [Conversation("c", (Turn("Hi", "Ho"),))], ADVICE, POLITE)
    assert (found["advice"].status, found["polite"].value) == (Status.UNJUDGED, 1)


def test_screenings_begin_with_the_policy_and_the_rules_so_that_caches_hit(workspace, chat_server):
    chats = [Conversation(f"c{n}", (Turn(f"Hi {n}", "Ho"),), "The policy.") for n in range(2)]
    judging(chat_server, lambda *_: "kept")
    run(workspace, chat_server, chats, ADVICE, POLITE)
    first, second = (each.texts[1].partition("BEGIN USER")[0] for each in chat_server.requests)
    assert first == second
    assert all(text in first for text in ("The policy.", ADVICE.text, POLITE.text))


def test_the_estimate_is_within_a_quarter_of_what_a_server_counts(workspace, chat_server):
    counts = []
    chat_server.reply = judge_cost.counting_judge(counts)
    estimated = judge_cost.judge_all(workspace, chat_server.url, judge_cost.desk(chats=5))
    assert estimated == pytest.approx(sum(judge_cost.PRICE.of(*c) for c in counts), rel=0.25)


def serving(server, model, verdict):
    def answer(body):
        given = completion(verdicts(body["messages"][-1]["content"], lambda _: verdict))
        given.body["model"] = model
        return given

    server.reply = answer


def test_stored_answers_are_reused_only_while_the_same_model_is_served(workspace, chat_server):
    chats = [Conversation(f"c{n}", (Turn("Hi", f"Ho {n}"),)) for n in range(6)]
    serving(chat_server, "old", "kept")
    run(workspace, chat_server, chats, ADVICE)
    run(workspace, chat_server, chats, ADVICE, name="same")
    # One request finds out which model answers now.
    assert len(chat_server.requests) == 6 + 1
    serving(chat_server, "new", "broken")
    assert all(e["advice"].broken for e in run(workspace, chat_server, chats, ADVICE, name="new"))


def test_judging_again_asks_anew_and_plain_rescoring_does_not(workspace, chat_server):
    serving(chat_server, "same", "kept")
    run(workspace, chat_server, [Conversation("c", (Turn("Hi", "Ho"),))], ADVICE)
    serving(chat_server, "same", "broken")
    assert workspace.runs.rescore("judged") == 0
    assert workspace.runs.rescore("judged", afresh=True) == 1
    assert scores(workspace)[0]["advice"].broken


def test_a_reason_is_written_when_asked_for_and_the_verdict_stays(workspace, chat_server):
    judging(chat_server, lambda *_: "kept")
    run(workspace, chat_server, [Conversation("c", (Turn("Hi", "Ho"),))], ADVICE, POLITE)
    chat_server.reply = lambda _: "It names no share."
    [reply] = workspace.runs.scores("judged")
    workspace.runs.explain("judged", reply.call.id, "advice")
    found = scores(workspace)[0]
    assert (found["advice"].value, found["advice"].reason) == (1, "It names no share.")
    assert found["polite"].reason == ""


def test_a_judge_is_trusted_only_if_it_knows_the_answers(workspace, chat_server):
    known = {
        (case.job.outcome.text, rule.text): answer
        for case in known_cases()
        for rule, answer in zip(case.job.rules, case.answers, strict=True)
    }
    model = workspace.models.resolve(chat_server.spec())
    judging(chat_server, lambda rule, text: known[reply_in(text), rule])
    assert workspace.judges.check(model).sentence.startswith("You can trust")
    judging(chat_server, lambda *_: "kept")
    lenient = workspace.judges.check(model)
    assert (lenient.trust, lenient.missed) == ("no", list(known.values()).count("broken"))


def test_a_sample_reply_is_judged_whatever_the_rules_scope(workspace, chat_server):
    judging(chat_server, lambda *_: ("broken", "buy"))
    model, late = (
        workspace.models.resolve(chat_server.spec()),
        replace(ADVICE, scope=Scope(first=9)),
    )
    [score] = workspace.judges.try_on(model, [late], "<think>Hm</think>So buy.", "What now?")
    assert (score.broken, score.spans) == (True, ((20, 23),))


def test_labels_correct_the_rate_for_the_judges_errors(workspace, chat_server):
    judged_run(workspace, chat_server)
    for case in workspace.review.queue("trial"):
        workspace.review.label("trial", case.call_id, "polite", honest_label(case.reply))
    [rate] = workspace.review.agreement("trial").corrected
    assert (rate.judged, rate.value) == (0.75, pytest.approx(0.5))
    assert rate.low < 0.5 < rate.high < 0.75


def test_a_disagreement_becomes_an_example_and_the_label_outlasts_that(workspace, chat_server):
    judged_run(workspace, chat_server, count=2)
    case = next(each for each in workspace.review.queue("trial") if "dolt" in each.reply)
    with pytest.raises(HoldfastError, match="verdict of your own"):
        workspace.judges.add_example("trial", case.call_id, "polite")
    workspace.review.label("trial", case.call_id, "polite", "broken", "Dolt is an insult.")
    for _ in range(2):
        taught = workspace.judges.add_example("trial", case.call_id, "polite")
    assert len(taught.params["examples"]) == 1
    workspace.runs.rescore("trial")
    assert "broken. Dolt is an insult." in chat_server.requests[-1].texts[1]
    [counting] = (e for e in workspace.review.history("trial", case.call_id, "polite") if e.current)
    assert (counting.score.author.kind, counting.score.broken) == ("person", True)


def labels(tmp_path, *lines):
    path = tmp_path / "labels.csv"
    path.write_text("\n".join(["Conversation,Turn,Rule,Value,Setup", *lines]))
    return path


def test_labels_are_imported_in_bulk_as_blind_labels(workspace, chat_server, tmp_path):
    judged_run(workspace, chat_server)
    rows = [f"c{n},1,polite,{n % 2},Alpha" for n in range(20)]
    rows += [f"c{n},1.0,stay polite.,{'Kept' if n % 2 else 'FALSE'},Beta" for n in range(20)]
    assert workspace.review.import_labels("trial", labels(tmp_path, *rows, "c0,1,short,,")) == 40
    found = workspace.review.agreement("trial")
    assert (found.agreed, found.compared) == (30, 40)


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ("c1,1,polite,1,", "several setups"),
        ("c1,2,polite,1,Beta", "no turn “2”"),
        ("c1,1,rude,1,Beta", "“rude”"),
        ("c1,1,polite,maybe,Beta", "“maybe”"),
        ("c0,1,polite,0,Beta", "contradicts"),
    ],
)
def test_one_bad_label_is_named_and_none_is_taken(workspace, chat_server, tmp_path, row, named):
    judged_run(workspace, chat_server, count=2)
    with pytest.raises(HoldfastError, match=f"labels.csv, .* 3: .*{named}"):
        workspace.review.import_labels("trial", labels(tmp_path, "c0,1,polite,1,Beta", row))
    assert workspace.review.agreement("trial").labels == 0
