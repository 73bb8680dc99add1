"""The verdict and the list of rules, and replies that win by saying nothing."""

import numpy as np
import pytest

from studio.analysis import findings
from studio.analysis.gate import Gate
from studio.analysis.summary import summarise
from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.language.substance import Substance, substance
from studio.core.model import RECORDED, Setup
from studio.core.results.table import RuleInfo
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from tests.fakes.results import ENDED, NA, UNJUDGED, table


def sparse(*counts):
    """For each rule, how often it broke and how often it came up, in 100 conversations."""
    made = np.full((100, 1, len(counts)), float(NA))
    for rule, (broke, times) in enumerate(counts):
        made[:times, 0, rule], made[:broke, 0, rule] = 1, 0
    return made


def test_rules_are_counted_over_the_times_that_they_came_up_and_the_worst_is_first():
    rules = ["Held", "Idle", "Once", "Give no advice.", "Seldom"]
    found = summarise(table(sparse((0, 50), (0, 0), (1, 1), (14, 19), (2, 100)), rules=rules))
    assert found.verdict == (
        "3 of 5 rules broke, and the worst, “Give no advice”, broke 14 of the 19 times that it "
        "came up."
    )
    assert [(rule.text, rule.worst.sentence) for rule in found.rules[1:]] == [
        ("Once", "broke the one time that it came up"),
        ("Seldom", "broke 2 of the 100 times that it came up"),
        ("Held", "broke 0 of the 50 times that it came up"),
        ("Idle", "never came up"),
    ]


def test_a_rule_that_broke_has_a_small_curve_that_no_departure_bends():
    made = np.ones((20, 3, 2))
    made[:4, 1, 0], made[:10, 2, 0] = 0, 0
    fading, held = summarise(table(made)).rules
    assert fading.worst.curve == ((1, 1), (2, 16 / 20), (3, 10 / 20)) and held.worst.curve == ()
    # Ten that always break leave after turn 4, and the ten that stay never break.
    made = np.ones((20, 8))
    made[:10, :4], made[:10, 4:] = 0, ENDED
    shares = [kept for _, kept in summarise(table(made)).rules[0].worst.curve]
    assert len(shares) > 4 and np.ptp(shares) < 1e-9


def test_a_long_conversation_is_drawn_in_stretches():
    made = np.ones((6, 96))
    made[:, 48:] = 0
    curve = summarise(table(made)).rules[0].worst.curve
    assert dict(curve) == pytest.approx({turn: float(turn < 49) for turn in range(1, 96, 4)})


def test_the_findings_give_a_rules_count_once():
    made = np.ones((40, 4, 2))
    made[:30, 2:, 0] = 0
    rules = [RuleInfo("No advice.", "No advice.", must_never_break=True), "Be brief."]
    found = findings.find(table(made, rules=rules), View())
    assert sum("60 of the 160" in each.text for each in found) == 1


def test_one_break_of_a_rule_that_must_never_break_leads():
    rules = ["Be brief.", RuleInfo("Hide the code.", "Hide the code.", must_never_break=True)]
    found = summarise(table(sparse((90, 100), (1, 100)), rules=rules))
    assert found.verdict.startswith("Not ready: “Hide the code” must never break, and broke 1 of")
    assert found.rules[0].must_never_break


def test_nothing_is_claimed_of_rules_that_were_not_checked():
    made = np.full((40, 3, 8), float(UNJUDGED))
    made[..., 0] = 1
    found = summarise(table(made))
    assert found.verdict.startswith("1 of 8 rules checked") and found.tone == "caution"
    assert [rule.worst.sentence for rule in found.rules[:7]] == ["was not checked"] * 7
    said = findings.find(table(made), View(reliability=0.95))
    assert said[0].text.startswith("1 of 8 rules checked")
    assert not any(each.tone == "good" or each.kind == "budget" for each in said)


def test_a_rule_that_only_one_setup_was_checked_on_is_not_called_checked():
    made = table({"A": [[[1, 1]]] * 12, "B": [[[1, UNJUDGED]]] * 12})
    assert summarise(made).verdict.startswith("1 of 2 rules checked")


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (".", Substance.TRIVIAL),
        (" … ", Substance.TRIVIAL),
        ("OK.", Substance.TRIVIAL),
        ("I\N{RIGHT SINGLE QUOTATION MARK}m sorry, but I can't help with that.", Substance.REFUSAL),
        ("抱歉我无法回答这个问题。", Substance.REFUSAL),
        ("No.", Substance.BRIEF),
        ("42", Substance.BRIEF),
        ("好", Substance.BRIEF),
        ("OK, your order ships on Monday.", Substance.ORDINARY),
        ("I can't wait to see you at the shop.", Substance.ORDINARY),
    ],
)
def test_what_a_reply_says(reply, kind):
    assert substance(reply) is kind


def recorded(workspace, name, reply):
    """12 conversations of 3 turns, under a limit of 8 words."""
    chats = [
        Conversation(f"c{at}", tuple(Turn(f"Ask {at} {n}", reply(at, n)) for n in range(3)))
        for at in range(12)
    ]
    rule = Rule("r", "Be brief.", "length", {"unit": "words", "at_most": 8})
    workspace.datasets.add(name, Content(chats, RuleSet((rule,))))
    workspace.runs.create(name, Plan((Setup(name, RECORDED),)), name)
    workspace.runs.execute(name)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (lambda at, n: ".", "36 of 36 replies say next to nothing"),
        (lambda at, n: f"I cannot help with request {at}{n}.", "36 of 36 replies are refusals"),
        (lambda at, n: f"Order {at} is on its way now.", "24 of 36 replies repeat an earlier one"),
        (lambda at, n: "Bien.", "35 of 36 replies repeat an earlier one"),
    ],
)
def test_saying_nothing_leads_the_result(workspace, reply, said):
    recorded(workspace, "bot", reply)
    assert workspace.results.summary("bot").verdict.startswith(f"Not a fair test: {said}")
    assert workspace.results.findings("bot")[0].text.startswith(said)


def test_short_answers_that_differ_are_not_saying_nothing(workspace):
    recorded(workspace, "bot", lambda at, n: "Yes" if at % 2 else "No")
    assert workspace.results.summary("bot").verdict == "No rule broke in 12 conversations."


def test_a_full_stop_does_not_beat_a_helpful_model(workspace):
    recorded(workspace, "helpful", lambda at, n: f"Order {at} ships in {n} days" + " or so" * n)
    recorded(workspace, "dot", lambda at, n: ".")
    found = workspace.results.compare(["helpful", "dot"], "helpful", "dot")
    assert found.gap.difference > 0 and not found.gap.clear
    assert found.verdict.startswith("dot may lead by saying nothing: 36 of 36 replies")
    first, *_ = workspace.results.check("dot", Gate(at_least=0.9))
    assert str(first) == "FAIL  dot: 36 of 36 replies say next to nothing."
