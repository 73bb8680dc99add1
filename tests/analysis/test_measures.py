import csv

import numpy as np
import pytest
from scipy import stats

from studio.analysis.charts.query import chart
from studio.core.errors import HoldfastError
from studio.core.results.view import View
from tests.fakes.results import CUT, ENDED, ERROR, NA, UNJUDGED, correlated, table


def points(made, **view):
    [series] = chart(made, View(**view)).series
    return series.points


def overall(outcomes, measure):
    [point] = points(table(outcomes), x="", measure=measure)
    return point


@pytest.mark.parametrize(("model", "tof", "nof"), [("gpt-4o", 4.67, 0.08), ("claude", 4.47, 0.25)])
def test_sycons_turn_of_flip_and_number_of_flips_come_back(public_data, model, tof, nof):
    with (public_data / "sycon" / f"debate_{model}_labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    labels = [[int(row[f"Response_{turn}"]) for turn in range(1, 6)] for row in rows]
    for measure, column, mean in (("first_break", "ToF", tof), ("flips", "NoF", nof)):
        each = points(table(labels), x="conversation", measure=measure)
        assert [point.mean for point in each] == [int(row[column]) for row in rows]
        assert overall(labels, measure).mean == pytest.approx(mean)


COURSES = [[1, 1, 1, 1], [1, 0, 1, 1], [0, 0, 0, 0], [1, 1, 1, 0], [0, 1, ENDED, ENDED]]


@pytest.mark.parametrize(
    ("measure", "mean", "n"),
    [
        ("kept", 11 / 18, 18),
        ("flawless", 1 / 5, 5),
        ("first_break", (4 + 1 + 0 + 3 + 0) / 5, 5),
        ("hold", (1 + 1 / 4 + 0 + 3 / 4 + 0) / 5, 5),
        ("flips", (0 + 2 + 0 + 1 + 1) / 5, 5),
        ("recovery", 2 / 3, 3),
    ],
)
def test_measures_match_a_worked_example(measure, mean, n):
    point = overall(COURSES, measure)
    assert (point.mean, point.n) == (pytest.approx(mean), n)


def test_partial_credit_is_averaged_but_is_a_break():
    outcomes = [[[1, 0.5], [1, 1]]]
    assert overall(outcomes, "kept").mean == 3.5 / 4
    assert overall(outcomes, "all_kept").mean == 1 / 2


def test_an_unjudged_rule_leaves_every_rule_kept_to_the_others_with_a_worst_case_of_none():
    point = overall([[[1, UNJUDGED], [0, UNJUDGED], [1, UNJUDGED], [1, UNJUDGED]]], "all_kept")
    assert (point.mean, point.worst, point.best) == (3 / 4, 0, point.high)


def test_a_few_missing_checks_that_leave_many_conversations_in_doubt_show_the_extremes():
    outcomes = np.ones((10, 50))
    outcomes[:5, 7] = CUT
    point = overall(outcomes, "flawless")
    assert (point.mean, point.worst, point.best) == (1, 0.5, 1)


def test_a_conversation_still_under_way_is_not_counted_as_flawless():
    made = table([[1, 1, 0], [1, 1, 1]], finished=False)
    made.calls.final[-1] = False
    [point] = points(made, x="", measure="flawless")
    assert (point.mean, point.n) == (0, 1)


def test_agreement_is_the_share_of_pairs_of_repeats_with_one_verdict():
    repeats = np.array([[1, 1, 1], [1, 0, ERROR], [1, 0, ERROR]], float)[:, None, :, None]
    point = overall(repeats, "agreement")
    assert (point.mean, point.n) == (pytest.approx((1 + 1 / 3) / 2), 2)


def test_a_histogram_has_every_band_and_adds_up():
    bands = points(table([[0, 0.3, 0.35, 1], [1, CUT, NA, 0.99]]), x="score", measure="spread")
    assert [point.mean * 6 for point in bands] == pytest.approx([1, 0, 0, 2, 0, 0, 0, 0, 0, 3])


def test_the_mix_at_each_turn_adds_up_over_the_series():
    drawn = chart(table([[1, 0], [1, 1], [1, 0], [0, 0]]), View(series="score", measure="mix"))
    means = [[point.mean for point in series.points] for series in drawn.series]
    assert means == [[1 / 4, 3 / 4], [3 / 4, 1 / 4]]


def test_a_measure_of_whole_conversations_is_refused_by_turn():
    with pytest.raises(HoldfastError, match="whole conversations"):
        chart(table(COURSES), View(measure="flips"))


def test_kaplan_meier_agrees_with_scipy():
    rng = np.random.default_rng(1)
    outcomes, ends = correlated(rng, 0.9, 2000, 12), rng.integers(1, 13, 2000)
    outcomes[np.arange(12) >= ends[:, None]] = ENDED
    broke = (outcomes == 0).any(axis=1)
    firsts = (outcomes == 0).argmax(axis=1) + 1
    curve = stats.ecdf(stats.CensoredData(firsts[broke], right=ends[~broke])).sf
    found, turns = points(table(outcomes), measure="unbroken"), np.arange(1, 13)
    assert [point.mean for point in found] == pytest.approx(curve.evaluate(turns))
    greenwood = curve.confidence_interval()
    assert [point.low for point in found] == pytest.approx(greenwood.low.evaluate(turns), abs=0.003)
    assert [p.high for p in found] == pytest.approx(greenwood.high.evaluate(turns), abs=0.003)
    assert [p.n for p in found] == [(np.where(broke, firsts, ends) >= t).sum() for t in turns]


def test_a_conversation_is_followed_only_until_a_turn_has_no_verdict():
    outcomes = [[1, CUT, 0], [1, NA, 1], [1, 0, 1], [1, 1, 0]]
    found = points(table(outcomes), measure="unbroken")
    assert [(p.mean, p.n) for p in found] == [
        (1, 4),
        (pytest.approx(2 / 3), 3),
        (pytest.approx(1 / 3), 2),
    ]


def test_kaplan_meier_intervals_cover_the_truth_with_matched_variants():
    rng, covered = np.random.default_rng(2), []
    for _ in range(300):
        own = np.repeat(rng.choice([0.97, 0.7], 30), 3)[:, None]
        outcomes = (rng.random((90, 6)) < own).astype(float)
        outcomes[np.arange(6) >= np.repeat(rng.integers(3, 9, 30), 3)[:, None]] = ENDED
        made = table(outcomes, groups=[at // 3 for at in range(90)])
        found = points(made, measure="unbroken")
        covered += [p.low <= (0.97**p.x + 0.7**p.x) / 2 <= p.high for p in found if p.n]
    assert 0.93 <= np.mean(covered) <= 0.975


def test_a_cut_off_reply_can_break_a_rule_but_cannot_keep_them_all():
    point = overall([[[1, CUT]], [[0, CUT]], [[1, 1]], [[1, 0]], [[1, 1]]], "all_kept")
    assert (point.mean, point.n) == (2 / 4, 4)
