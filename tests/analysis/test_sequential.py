from dataclasses import replace

import numpy as np
import pytest

from studio.analysis.charts import query
from studio.analysis.comparing.comparison import compare
from studio.analysis.statistics import sequential
from studio.core.results.view import View
from tests.benchmarks.fixing import stop
from tests.fakes.results import table


def stopping(outcomes):
    made = table(outcomes)
    return replace(made, lines=tuple(replace(x, stops_when_clear=True) for x in made.lines))


def test_it_takes_eight_gains_in_a_row_to_be_sure():
    # The first stake is nothing and the rest three quarters: 1.75 ** 6 < 40 < 1.75 ** 7.
    assert [sequential.refutes(np.ones(n), np.ones(n), 0) for n in (7, 8)] == [False, True]


def test_looking_after_every_conversation_is_rarely_fooled():
    rng = np.random.default_rng(1)
    assert sum(stop(rng, 0.6, 0.6, 400)[0] in (1, -1) for _ in range(200)) <= 10


def test_the_range_holds_the_true_gap_where_conversations_differ_in_weight():
    rng, missed = np.random.default_rng(2), 0
    for _ in range(100):
        weights = rng.integers(1, 10, 80).astype(float)
        changes = (rng.random(80) < 0.7) * 1.0 - (rng.random(80) < 0.5)
        low, high = (sign * sequential.lower_bound(sign * changes, weights) for sign in (1, -1))
        missed += not low <= 0.2 <= high
    assert missed <= 5


@pytest.mark.parametrize("view", [View(x=""), View(like_for_like=True), View(measure="unbroken")])
def test_every_range_of_a_run_that_stops_is_wider(view):
    kept = np.random.default_rng(3).random((40, 3)) < 0.7
    usual, wider = (query.chart(make(kept), view).series[0].points[0] for make in (table, stopping))
    assert wider.low < usual.low < usual.high < wider.high


def test_two_setups_that_never_differ_are_called_level():
    kept = np.ones((150, 1))
    assert compare(stopping({"A": kept, "B": kept}), "A", "B").verdict.startswith("No difference")
