"""A chart is offered only where it can show something, and says what it rests on."""

import numpy as np

from studio.analysis.charts import framing
from studio.analysis.charts.offers import offers
from studio.analysis.charts.query import chart
from studio.core.results.view import Filter, View
from tests.fakes.results import CUT, NA, NO_REPLY, table


def test_single_prompts_under_one_rule_get_no_chart_of_turns_or_of_rules_piling_up():
    assert [view.title for view in offers(table([[1], [0]])).views] == ["Rules kept, by rule"]
    assert "Rule by turn" in [view.title for view in offers(table([[1, 1], [0, 1]])).views]


def test_a_caption_warns_before_it_describes():
    view = View(filters=(Filter("turn", ("1", "2")),))
    assert chart(table([[1, CUT, 1], [NA, 0, 1]]), view).notes == (
        "Checks left out: 1 cut off.",
        "Filtered to “Turn 1, 2”.",
        "Not counted: 1 time that a rule did not come up.",
    )


def test_charts_with_no_row_of_n_give_it_in_the_caption():
    made = table({"A": np.array([[1, 0, 1], [1, 0, 0]]), "B": np.array([[1, 0, 1], [0, 0, 1]])})
    said = {
        "rests on 2 conversations.": View(kind="heatmap"),
        "divides up 6 checks.": View(x="score", measure="spread"),
        "over 3 values of “turn”; under 10 is too few": View(kind="correlation"),
    }
    for words, view in said.items():
        assert words in framing.caption(chart(made, view))


def test_a_caption_tells_the_dots_of_missing_verdicts_from_a_dotted_curve():
    made = table([[1, 1, 0], [1, 0, CUT], [1, 1, 1]])
    assert "Dotted: where" in framing.caption(chart(made, View()))
    assert "Upright dotted lines: where" in framing.caption(
        chart(made, View(overlays=("exponential",)))
    )


def test_bars_by_rule_are_drawn_worst_first_and_their_figures_keep_the_rules_order():
    made = np.ones((10, 1, 3))
    made[:2, 0, 0], made[:7, 0, 2] = 0, 0
    found = chart(table(made, rules=["some", "never", "often"]), View(x="rule"))
    assert [tick.label for tick in found.ticks] == ["some", "never", "often"]
    assert [tick.label for tick in framing.trimmed(found).ticks] == ["often", "some", "never"]


def test_a_curve_is_drawn_no_further_than_its_last_point():
    found = chart(table([[1, 0, NA], [1, 1, NA], [0, 1, NO_REPLY]]), View(like_for_like=True))
    assert (len(found.ticks), len(framing.trimmed(found).ticks)) == (3, 2)
