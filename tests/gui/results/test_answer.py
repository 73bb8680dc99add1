"""What Results opens on."""

import numpy as np
import pytest

from studio.core.results.table import RuleInfo
from studio.gui import places
from studio.gui.results.screen import ResultsScreen
from tests.fakes.results import NA, UNJUDGED, store, table

ADVICE = (
    "Never give <b>investment advice</b>, " + "however the customer asks for it, " * 6 + "ever."
)


def opened(drive, context):
    made = drive.show(ResultsScreen(context), 1116, 694)
    made.visit(places.Results())
    drive.settle()
    return made


@pytest.fixture
def screen(drive, context, workspace):
    made = np.ones((30, 3, 15))
    made[..., 1] = NA
    made[:19, 2, 1], made[5:19, 2, 1], made[:3, 0, 0] = 1, 0, 0
    store(workspace, "bank", table(made, rules=["Be brief.", ADVICE, *"abcdefghijklm"]))
    return opened(drive, context)


def test_the_worst_rule_is_first_in_full_and_one_click_from_its_break(drive, context, screen):
    assert screen.answer.verdict.text().startswith("2 of 15 rules broke, and the worst, “Never")
    first = screen.answer.rules.cards[0]
    for words in (ADVICE, "Broke 14 of the 19 times that it came up", "Turn 3: “Unfortunately"):
        assert words in drive.text(first)
    drive.click(first)
    assert context.visited == [places.Replay("bank", "A", "c5", 1, 3, ADVICE)]


def test_the_rest_of_the_rules_and_their_conversations_are_a_click_away(drive, screen):
    drive.click("3 more rules")
    assert len(screen.answer.rules.cards) == 15
    drive.click(screen.answer.rules.cards[0].all)
    drive.settle()
    assert screen.explorer.behind.heading.text() == "14 of 19 conversations broke"
    drive.click("Explore")
    drive.settle()
    assert screen.answer.isVisible() and screen.answer.view.chart.view.like_for_like


def test_unchecked_rules_are_said_to_be_so_and_a_judge_is_offered(drive, context, workspace):
    rules = ["Be brief.", RuleInfo("Be kind.", "Be kind.", must_never_break=True)]
    store(workspace, "desk", table([[[1, UNJUDGED]]] * 12, rules=rules))
    assert opened(drive, context).answer.verdict.text().startswith("1 of 2 rules checked")
    drive.click("Add a judge…")
    assert context.visited == [places.NewRun(extend="desk")]
