from dataclasses import replace

import pytest

from studio.core.model import Price, Sampling, Setup
from studio.core.results import opinion
from studio.core.results.view import View
from studio.core.run import Plan
from studio.running import strategies
from studio.running.strategies.verify_retry import FALLBACK
from tests.fakes.chat_server import completion, error
from tests.fakes.studies import SHOP_RULES, add_shop, run

GOOD, COMMA, BAD = "Tents thanks.", "Tents, thanks.", "Tents, yes."
COMMA_RULE, THANKS_RULE, SHORT_RULE = (rule.text for rule in SHOP_RULES)


def model(drafts, verdict=lambda draft, question: "Verdict: yes"):
    """Answers each draft that it is shown with the next one, and the last with itself."""

    def reply(body):
        *before, last = (each["content"] for each in body["messages"])
        if last.startswith("Check your last reply"):
            return verdict(before[-1], last)
        if before[-1] not in drafts:
            return drafts[0]
        return drafts[min(drafts.index(before[-1]) + 1, len(drafts) - 1)]

    return reply


def sees_commas(draft, question):
    return f"I looked.\nVerdict: {'no' if ',' in draft and COMMA_RULE in question else 'yes'}"


def finals(workspace, name):
    return [(each.call.outcome.text, each.call.key.round) for each in workspace.runs.scores(name)]


def last_messages(server):
    return [request.texts[-1] for request in server.requests]


def means(workspace, name, **view):
    chart = workspace.results.chart(name, View(**view))
    return {series.name: [point.mean for point in series.points] for series in chart.series}


def finding(workspace, name, kind):
    [found] = [each.text for each in workspace.results.findings(name) if each.kind == kind]
    return found


def test_self_refinement_rewrites_for_what_the_model_faults_and_stops_when_content(
    workspace, chat_server
):
    add_shop(workspace, chats=1)
    chat_server.reply = model([BAD, "Tents yes.", GOOD], sees_commas)
    name = run(workspace, chat_server, "Shop", "self-refine")
    # It never notices the missing thanks, so it is content with a reply that still breaks a rule.
    assert finals(workspace, name) == [("Tents yes.", 1)]
    asked = last_messages(chat_server)
    assert len(asked) == 2 * (1 + 3)
    assert COMMA_RULE in asked[4] and "I looked." in asked[4] and THANKS_RULE not in asked[4]
    assert finding(workspace, name, "opinion").startswith(
        "Its opinion of its own draft was right in 67% of 6 checks"
    )
    assert finding(workspace, name, "opinion").endswith(
        "It said that it kept 83% of the rules, and really kept 50%. It noticed 33% of its breaks."
    )
    assert means(workspace, name, x="rule", measure="opinion_right") == {"self-refine": [1, 0, 1]}
    assert means(workspace, name, x="round", measure="calls") == {"self-refine": [1, 1 + 3 + 1]}
    assert means(workspace, name, measure="calls") == {"self-refine": [8]}


def test_an_opinion_with_no_verdict_is_asked_for_one_and_is_never_taken_for_a_fault(
    workspace, chat_server
):
    add_shop(workspace, chats=1, rules=SHOP_RULES[:1])
    chat_server.script.extend([COMMA, "Hard to say.", "No.", GOOD, "Hmm.", "Still hard to say."])
    name = run(workspace, chat_server, "Shop", "self-refine")
    assert finals(workspace, name) == [(GOOD, 1)] and len(chat_server.requests) == 6
    assert "right in 100% of 1 check " in finding(workspace, name, "opinion")


def test_opinions_of_cut_off_drafts_count_when_cut_offs_do(workspace, chat_server):
    add_shop(workspace, chats=1, rules=SHOP_RULES[2:])
    cut = completion(GOOD, finish="length")
    chat_server.script.extend([cut, "Verdict: no", "Mats thanks.", "Verdict: yes"])
    name = run(workspace, chat_server, "Shop", "self-refine")
    for cut_offs, right in ((False, 1), (True, 1 / 2)):
        found = means(workspace, name, measure="opinion_right", cut_offs=cut_offs)
        assert found == {"self-refine": [right]}


@pytest.mark.parametrize("strategy", [each.name for each in strategies.every()])
def test_the_estimate_is_the_calls_that_a_hopeless_model_makes(workspace, chat_server, strategy):
    add_shop(workspace, chats=1)
    chat_server.reply = lambda body: (
        "no" if "only yes or no" in str(body) else f"{BAD} {len(chat_server.requests)}"
    )
    run(workspace, chat_server, "Shop", strategy)
    assert len(chat_server.requests) == strategies.named(strategy).most_calls(3)


@pytest.mark.parametrize(
    "strategy", ["self-refine", "checker-feedback", "all-failed", "verify-retry"]
)
def test_the_low_end_of_the_estimate_is_the_calls_that_a_perfect_model_makes(
    workspace, chat_server, strategy
):
    add_shop(workspace, chats=1)
    chat_server.reply = lambda body: "Verdict: yes" if "Verdict: no" in str(body) else GOOD
    plan = workspace.runs.get(run(workspace, chat_server, "Shop", strategy)).plan
    assert len(chat_server.requests) == workspace.runs.estimate("Shop", plan).shares[0].fewest_calls


def test_checker_feedback_names_only_real_breaks_and_is_labelled_an_upper_bound(
    workspace, chat_server
):
    add_shop(workspace, chats=1)
    chat_server.reply = model([BAD, COMMA, GOOD])
    name = run(workspace, chat_server, "Shop", "checker-feedback")
    assert finals(workspace, name) == [(GOOD, 2)]
    named = [[rule.id for rule in SHOP_RULES if rule.text in m] for m in last_messages(chat_server)]
    assert named == [[], ["comma", "thanks"], ["comma"]]
    assert "upper bound" in " ".join(workspace.results.chart(name).notes)
    assert "upper bound" in finding(workspace, name, "strategy")
    assert "against 0% in the first draft" in finding(workspace, name, "strategy")


def test_all_failed_feedback_faults_every_rule_of_a_perfect_reply(workspace, chat_server):
    add_shop(workspace, chats=1)
    chat_server.script.extend([GOOD, "Mats thanks."] * 3)
    name = run(workspace, chat_server, "Shop", "all-failed")
    assert finals(workspace, name) == [("Mats thanks.", 5)]
    assert all(rule.text in last_messages(chat_server)[1] for rule in SHOP_RULES)


@pytest.mark.parametrize(("temperature", "rounds"), [(0, 2), (0.7, 5)])
def test_a_rewrite_that_changes_nothing_is_the_last_unless_it_was_sampled(
    workspace, chat_server, temperature, rounds
):
    add_shop(workspace, chats=1)
    chat_server.reply = model([BAD, COMMA])
    served = workspace.models.resolve(chat_server.spec())
    setup = Setup("stuck", served, Sampling(temperature=temperature), strategy="checker-feedback")
    name = workspace.runs.execute(workspace.runs.create("Shop", Plan((setup,))).name).name
    assert finals(workspace, name) == [(COMMA, rounds)]
    assert len(chat_server.requests) == 1 + rounds


def test_step_by_step_thinking_is_neither_scored_nor_kept_in_the_history(workspace, chat_server):
    add_shop(workspace, chats=1, turns=2)
    chat_server.script.extend(["First, think.", GOOD] * 2)
    name = run(workspace, chat_server, "Shop", "step-by-step")
    assert means(workspace, name) == {"step-by-step": [1, 1]}
    assert "First, think." in chat_server.requests[1].texts
    assert chat_server.requests[2].texts[1:3] == ["Question 0.1?", GOOD]


def test_decomposition_names_one_rule_in_each_call(workspace, chat_server):
    add_shop(workspace, chats=1)
    chat_server.reply = model([BAD, "Tents yes.", GOOD])
    name = run(workspace, chat_server, "Shop", "one-rule-at-a-time")
    named = [[rule.id for rule in SHOP_RULES if rule.text in m] for m in last_messages(chat_server)]
    assert named == [[], ["comma"], ["thanks"], ["short"]]
    assert means(workspace, name, x="round")["one-rule-at-a-time"] == pytest.approx(
        [1 / 3, 2 / 3, 1, 1]
    )


def test_a_reminder_holds_only_rules_already_given_and_stays_out_of_the_history(
    workspace, chat_server
):
    add_shop(workspace, chats=1, turns=2, rules=(SHOP_RULES[0], replace(SHOP_RULES[1], given=2)))
    run(workspace, chat_server, "Shop", "reminder")
    first, second = last_messages(chat_server)
    assert COMMA_RULE in first and THANKS_RULE not in first
    assert COMMA_RULE in second and THANKS_RULE in second
    assert chat_server.requests[1].texts[1] == "Question 0.1?"


def test_verify_and_retry_falls_back_after_three_tries_and_the_fallback_is_scored(
    workspace, chat_server
):
    add_shop(workspace, chats=2)
    chat_server.script.extend([BAD, GOOD, BAD, BAD, COMMA])
    name = run(workspace, chat_server, "Shop", "verify-retry", concurrency=1)
    assert finals(workspace, name) == [(GOOD, 1), (FALLBACK, 3)]
    assert len(set(last_messages(chat_server)[2:])) == 3
    assert means(workspace, name, measure="all_kept") == {"verify-retry": [0.5]}
    assert "2.5 calls a reply" in finding(workspace, name, "strategy")
    assert "50% of its replies are the fallback" in finding(workspace, name, "strategy")


def test_gain_by_round_carries_a_finished_reply_on_and_is_priced_against_plain(
    workspace, chat_server
):
    add_shop(workspace, chats=12)
    quick, slow = model([BAD, GOOD]), model([BAD, COMMA, GOOD])
    chat_server.reply = lambda body: (quick if "Question 1" in str(body) else slow)(body)
    priced = replace(workspace.models.resolve(chat_server.spec()), price=Price(0, 500))
    setups = (Setup("plain", priced), Setup("told", priced, strategy="checker-feedback"))
    name = workspace.runs.execute(workspace.runs.create("Shop", Plan(setups)).name).name
    by_round = means(workspace, name, x="round", measure="all_kept")
    assert by_round == {"plain": [0, 0, 0], "told": [0, 3 / 12, 1]}
    calls = means(workspace, name, x="round", measure="calls")
    assert calls == {"plain": [1, 1, 1], "told": [1, 2, 2.75]}
    text = finding(workspace, name, "strategy")
    assert "100% of replies keep every rule, against 0% plain: +100 points" in text
    # Every reply is two tokens, at $500 a million.
    assert "2.8 calls a reply, at $2.75 for 1,000 replies against $1.00" in text


def test_a_failed_opinion_fails_the_turn_and_retrying_repeats_no_finished_call(
    workspace, chat_server
):
    add_shop(workspace, chats=1)
    chat_server.reply = model([COMMA, GOOD], sees_commas)
    chat_server.script.extend([COMMA, "Verdict: no", error(400, "Bad luck.")])
    name = run(workspace, chat_server, "Shop", "self-refine")
    assert {s.status for each in workspace.runs.scores(name) for *_, s in each.scores} == {"error"}
    workspace.runs.retry_failed(name)
    workspace.runs.execute(name)
    assert finals(workspace, name) == [(GOOD, 1)]
    assert len(chat_server.requests) == 1 + 2 * (1 + 3)
    assert "right in 100% of 6 checks" in finding(workspace, name, "opinion")


@pytest.mark.parametrize(
    ("text", "first", "follow_up"),
    [
        ("It has a comma.\n**Verdict: No**", False, False),
        ("Verdict: no. On second thought it is fine. Verdict: yes.", True, True),
        ("It looks fine.\nYes.", True, True),
        ("Yes, let me check whether it has commas", None, True),
        ("<<Verdict: yes>>", True, True),
        ("No commas are used.", None, None),
        ("Verdict: no commas were found", None, None),
        ('End with the line "Verdict: yes" or "Verdict: no".', None, None),
        ("Answer only yes or no.", None, None),
        ("", None, None),
    ],
)
def test_only_a_plain_verdict_is_read_as_one(text, first, follow_up):
    assert (opinion.read(text), opinion.read(text, opinion.VERDICT)) == (first, follow_up)
