from dataclasses import replace

import numpy as np
import pytest

from studio.core.errors import HoldfastError
from studio.core.model import RECORDED, Setup
from studio.core.results.view import Filter, View
from tests.fakes.results import store, table

WORSE, BETTER = table(np.tile([1.0, 0.0], (30, 1))), table(np.ones((30, 2)))


def test_runs_of_a_reworded_prompt_are_paired_and_keep_apart_by_name_and_colour(workspace):
    store(workspace, "old", WORSE)
    store(workspace, "new", BETTER, system="Be very brief.")
    chart = workspace.results.chart(["old", "new"])
    assert [(each.name, each.colour) for each in chart.series] == [("A (old)", 0), ("A (new)", 1)]
    gap = workspace.results.compare(["old", "new"], "A (old)", "A (new)").gap
    assert (gap.difference, gap.groups, gap.clear) == (0.5, 30, True)


def test_other_conversations_that_happen_to_share_ids_are_not_paired(workspace):
    store(workspace, "old", WORSE)
    store(workspace, "new", BETTER, asks="Something else")
    found = workspace.results.compare(["old", "new"], "A (old)", "A (new)")
    assert found.gap.difference is None and "cannot be compared" in found.verdict


def test_a_persons_correction_moves_the_figure_and_its_withdrawal_moves_it_back(workspace):
    store(workspace, "r", WORSE)
    at_two = lambda: workspace.results.chart("r").series[0].points[1].mean  # noqa: E731
    exhibit = workspace.results.evidence("r").exhibits[0]
    assert (exhibit.turn, exhibit.reason, at_two()) == (2, "It says “Unfortunately”.", 0)
    workspace.review.override("r", exhibit.call, "r0", kept=True)
    assert at_two() == 1 / 30
    workspace.review.withdraw("r", exhibit.call, "r0")
    assert at_two() == 0


def test_a_change_to_one_of_two_runs_moves_its_figure_and_does_not_rebuild_the_other(workspace):
    store(workspace, "old", WORSE)
    store(workspace, "new", WORSE, system="Be very brief.")
    both = ["old", "new"]
    before = workspace.results.table(both)
    exhibit = workspace.results.evidence("new").exhibits[0]
    workspace.review.override("new", exhibit.call, "r0", kept=True)
    assert [each.points[1].mean for each in workspace.results.chart(both).series] == [0, 1 / 30]
    assert workspace.results.table(both).cases[0] is before.cases[0]
    assert workspace.results.offers(both).conversations == 30


def test_the_context_of_recorded_replies_is_estimated_and_said_to_be(workspace):
    made = table([[1, 0]], setups={"A": Setup("A", RECORDED)})
    store(workspace, "r", made, system="s" * 388, asks="q" * 400)
    chart = workspace.results.chart("r", View(x="context"))
    # 388 + 404 characters come before the first reply, and 4 + 404 more before the second.
    assert [(p.label, p.mean) for p in chart.series[0].points] == [("180–199", 1), ("300–319", 0)]
    assert "four characters" in chart.notes[0]


def test_views_list_the_datasets_own_first_and_the_saved_last(workspace):
    own = View("The study's chart", x="rule")
    store(workspace, "r", WORSE, views=(own,))
    store(workspace, "other", BETTER)
    mine = View("Mine", filters=(Filter("turn", ("2",)),))
    workspace.results.save_view("r", replace(mine, lenient=True))
    workspace.results.save_view(["r", "other"], mine)
    workspace.runs.rename("other", "renamed")
    first, *_, last = listed = workspace.results.views("r")
    assert (first.view, last.view, last.others) == (own, mine, ("renamed",))
    assert sum(each.saved for each in listed) == 1
    workspace.results.delete_view("r", "Mine")
    assert not any(each.saved for each in workspace.results.views("r"))


def test_a_view_that_cannot_be_drawn_is_not_saved(workspace):
    store(workspace, "r", WORSE)
    with pytest.raises(HoldfastError, match="no axis or tag “mood”"):
        workspace.results.save_view("r", View("Mine", x="mood"))
    assert not any(each.saved for each in workspace.results.views("r"))
