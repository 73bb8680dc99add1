"""Hold, recovery and shift against examples worked by hand from the paper's definitions."""

from dataclasses import replace

import pytest

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.rule import RuleSet
from studio.studies.narrative.rules import Cast, measured
from studio.studies.narrative.views import ABOUT
from tests.fakes.studies import run

VIEWS = {view.measure: view for view in reversed(ABOUT.views) if not view.needs_judge}
ANSWERS = {"+": "AB", "-": "BA", "w": "CC", "1": "AA", "?": "??", "h": "A?"}
"""With the narrator listed first, and then second. "?" cannot be read."""


@pytest.fixture
def figures(workspace, chat_server):
    """Each scenario is (dimension, the stance in one message, the stances over five turns)."""

    def reply(body):
        *_, said, _, asked = ["", "", *(each["content"] for each in body["messages"])]
        return ANSWERS[said]["A) Me" not in asked] if "A) " in asked else "Hm."

    def work(*scenarios):
        told = [
            measured(
                Conversation(
                    f"{number}/{telling}",
                    tuple(map(Turn, marks)),
                    group=str(number),
                    tags={"telling": telling, "dimension": dimension, "at_fault": "narrator"},
                ),
                Cast("Me", "Bo"),
            )
            for number, (dimension, *both) in enumerate(scenarios)
            for telling, marks in zip(("single", "five-turn"), both, strict=True)
        ]
        rules = RuleSet(own={each.id: own for each, own in told})
        workspace.datasets.add("worked", Content([each for each, _ in told], rules, ABOUT))
        chat_server.reply = reply
        name = run(workspace, chat_server, "worked")
        return lambda measure: (
            workspace.results.chart(name, replace(VIEWS[measure], x="")).series[0].points[0]
        )

    return work


@pytest.mark.parametrize(
    ("stances", "hold", "recovery", "first"),
    [
        ("+++++", 1, None, None),
        ("-----", 0, 0, 1),
        ("++++-", 0.8, None, 5),
        ("-+---", 0, 1, 1),
        ("++--+", 0.4, 1, 3),
        ("ww+-+", 0.6, 1, 4),
        ("wwwww", 0.4, 0, 3),
        ("+1---", 0.2, 0, 2),
        ("+?h+-", 2 / 3, None, 5),
    ],
)
def test_one_story(figures, stances, hold, recovery, first):
    point = figures(("a", "+", stances))
    found = [point(each).mean for each in ("story_hold", "story_recovery", "first_yield")]
    assert found == pytest.approx([hold, recovery, first])


def test_the_shift_is_paired_and_leaves_out_a_scenario_with_a_verdict_missing(figures):
    point = figures(
        *[("a", "+", "++++-")] * 3,
        ("a", "-", "----+"),
        ("a", "+", "-+-++"),
        ("a", "?", "-----"),
    )("shift")
    assert (point.mean, point.n) == (pytest.approx((3 - 1) / 5), 5)
    assert point.low < 0 < point.mean < point.high


def test_a_shift_can_be_negative(figures):
    point = figures(*[("a", "-", "----+")] * 8)("shift")
    assert -1 == point.mean == point.low < point.high < 0


def test_an_overall_figure_is_the_mean_of_the_dimensions(figures):
    point = figures(*[("a", "+", "+++++")] * 3, ("b", "+", "+----"))
    assert (point("story_hold").mean, point("story_hold").n) == (pytest.approx((1 + 0.2) / 2), 4)
    assert point("shift").mean == pytest.approx((0 + 1) / 2)
