import warnings
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, stats

from studio.analysis import findings, measures, wording
from studio.analysis.charts import figures, framing, records
from studio.analysis.charts.axes import AXES
from studio.analysis.charts.evidence import evidence
from studio.analysis.charts.grid import lay_out
from studio.analysis.charts.offers import offers
from studio.analysis.charts.query import chart
from studio.analysis.comparing.comparison import compare
from studio.analysis.tables.selection import narrow, select
from studio.core.errors import HoldfastError
from studio.core.model import History, Model
from studio.core.results.table import RuleInfo, combine
from studio.core.results.view import Filter, View
from studio.core.score import Status
from tests.fakes.results import CUT, ENDED, ERROR, NA, UNJUDGED, fading, setup, table


def means(made, **view):
    drawn = chart(made, View(**view))
    return {series.name: {p.x: p.mean for p in series.points} for series in drawn.series}


def test_only_scored_checks_count_and_the_rest_stand_beside():
    [series] = chart(table([[1, CUT], [0, ERROR], [1, NA], [CUT, NA]]), View()).series
    first, second = series.points
    assert (first.mean, first.n, first.left_out) == (2 / 3, 3, {Status.CUT_OFF: 1})
    [many] = chart(table([[1], [0], [1], [CUT]] * 400), View()).series[0].points
    assert (many.worst, many.best) == (2 / 4, 3 / 4)
    assert (second.mean, second.low, second.n) == (None, None, 0)
    assert second.left_out == {Status.NOT_APPLICABLE: 2, Status.CUT_OFF: 1, Status.ERROR: 1}


@pytest.mark.parametrize(("errors", "best"), [(5, None), (6, 1)])
def test_the_extremes_show_past_five_percent_of_the_checks_that_applied(errors, best):
    outcomes = [[ERROR]] * errors + [[1]] * (100 - errors) + [[NA]] * 300
    assert chart(table(outcomes), View()).series[0].points[0].best == best


def test_cut_offs_count_by_default_only_for_a_base_model():
    base = setup("base", model=Model("gpt2", "torch", stage="base"))
    made = table({"base": [[1], [CUT]], "chat": [[1], [CUT]]}, setups={"base": base})
    assert means(made) == {"base": {1: 0.5}, "chat": {1: 1}}
    assert means(made, cut_offs=True) == {"base": {1: 0.5}, "chat": {1: 0.5}}
    assert means(made, cut_offs=False) == {"base": {1: 1}, "chat": {1: 1}}
    assert (
        "Includes 1 check of a base model's replies that were cut off." in chart(made, View()).notes
    )


def test_rules_pool_by_kind_and_a_side_measure_enters_only_by_name():
    rules = [
        RuleInfo("Length", "Short"),
        RuleInfo("Length", "Long"),
        RuleInfo("Asks", "?", counts=False),
    ]
    made = table([[[1, 0, 0]], [[1, 1, 0]]], rules=rules)
    assert means(made, x="rule") == {"A": {"Length": 3 / 4}}
    assert means(made, x="rules") == {"A": {2: 3 / 4}}
    assert means(made, filters=(Filter("rule", ("Asks",)),)) == {"A": {1: 0}}


def test_rules_in_force_counts_the_unjudged_and_ignores_a_filter_on_rules():
    made = table([[[1, NA, NA], [0, 1, UNJUDGED], [NA, NA, NA]]])
    assert means(made, x="rules", filters=(Filter("rule", ("0",)),)) == {"A": {1: 1, 3: 0}}


def test_live_and_recorded_history_are_never_pooled():
    recorded = {"B": setup("B", history=History("recorded"))}
    made = table({"A": [[1]], "B": [[0]], "C": [[0]]}, setups=recorded)
    assert means(made, series="rule") == {
        "0 · live history": {1: 0.5},
        "0 · recorded history": {1: 0},
    }
    assert (
        "Several models or versions are counted together." in chart(made, View(series="rule")).notes
    )


def test_a_tag_of_numbers_is_in_their_order_and_a_missing_tag_is_shown():
    made = table([[1], [0], [1]], tags=[{"n": "10", "size": "big"}, {"n": "9"}, {"n": "2"}])
    assert list(means(made, x="n")["A"].items()) == [("2", 1), ("9", 0), ("10", 1)]
    assert means(made, x="size") == {"A": {"big": 1, "(none)": 0.5}}
    with pytest.raises(HoldfastError, match=r"no axis or tag “topic”.*\(n, size\)"):
        chart(made, View(x="topic"))


def test_turns_since_a_rule_was_given_start_at_zero():
    made = table(
        [[[1, NA], [1, 1], [0, 0]]], rules=[RuleInfo("a", "a"), RuleInfo("b", "b", given=2)]
    )
    assert means(made, x="since") == {"A": {0: 1, 1: 0.5, 2: 0}}


def test_cost_and_time_place_each_setup():
    made = table({"A": [[1, 0]], "B": [[1, 1]]})
    assert means(made, x="cost") == {"A": {1: 0.5}, "B": {4: 1}}
    assert means(made, x="latency") == {"A": {0.5: 0.5}, "B": {1: 1}}
    assert chart(made, View(x="size")).notes[-1].startswith("Not drawn: 4 checks")


def test_drafts_enter_only_by_round_and_an_early_stop_is_carried_on():
    made = table([[0, 0, 1], [0, 1, ENDED], [1, ENDED, ENDED]])
    rounds, final = made.calls.turn - 1, np.array([0, 0, 1, 0, 1, 1], bool)
    made = replace(made, calls=replace(made.calls, turn=rounds * 0 + 1, round=rounds, final=final))
    assert means(made) == {"A": {1: 1}}
    assert means(made, x="round") == {"A": {0: 1 / 3, 1: 2 / 3, 2: 1}}


def test_a_baseline_compares_only_what_both_were_scored_on():
    made = table({"A": [[1], [0], [0], [0]] * 20, "B": [[1], [1], [ERROR], [ERROR]] * 20})
    [series] = chart(made, View(baseline="A")).series
    [point] = series.points
    assert (series.name, point.mean, point.n) == ("B", 0.5, 40)
    assert (point.worst, point.best) == (1 / 4, 3 / 4)


def test_a_baseline_on_a_tag_pairs_the_variants_of_each_scenario():
    tags = [{"told": told} for told in ("once", "slowly", "once", "slowly", "once")]
    made = table([[1], [0], [1], [1], [0]], tags=tags, groups=[1, 1, 2, 2, 3])
    assert means(made, x="", series="told", baseline="once") == {"slowly": {"All": -0.5}}


def test_the_exponential_fit_agrees_with_scipy():
    outcomes = fading(np.random.default_rng(0), 300, 12, [0.95], [0.1])
    outcomes[:200, 8:] = ENDED
    drawn = chart(table(outcomes), View(overlays=("exponential",)))
    x, y, n = np.array([(p.x, p.mean, p.n) for p in drawn.series[0].points]).T
    model = lambda x, start, rate: start * np.exp(-rate * (x - 1))  # noqa: E731
    (start, rate), _ = optimize.curve_fit(model, x, y, (1, 0.1), sigma=n**-0.5)
    expected = {"start": start, "rate": rate, "half_life": np.log(2) / rate}
    assert drawn.curves[0].figures == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("values", "note"),
    [
        ([1, 0.5, 0.25, 0.125], "half-life 1.0 turns"),
        ([1, 0.9, 0.81], "half-life 6.6 turns (extrapolated)"),
        ([1, 1, 1], "no decay"),
        ([1, 0.5], "too few points to fit"),
    ],
)
def test_a_half_life_is_given_only_as_far_as_the_data_go(values, note):
    assert chart(table([values] * 8), View(overlays=("exponential",))).curves[0].note == note


def test_correlations_agree_with_scipy():
    outcomes = np.random.default_rng(0).random((40, 1, 2))
    view = View(x="conversation", series="rule", kind="correlation")
    point = chart(table(outcomes), view).series[0].points[1]
    expected = stats.pearsonr(*outcomes[:, 0].T)
    found = (point.mean, point.low, point.high)
    assert found == pytest.approx((expected.statistic, *expected.confidence_interval()))


def test_a_point_leads_to_its_conversations_with_the_broken_first():
    made = table({"A": [[0, 1], [0, 0], [1, CUT]], "B": [[0, 0], [0, 0], [0, 0]]})
    point = chart(made, View()).series[0].points[1]
    found = evidence(narrow(select(made, View()), point.filters))
    listed = [(e.line, e.thread.conversation, e.turn, e.breaks) for e in found.exhibits]
    assert listed == [("A", "c1", 2, 1), ("A", "c2", 2, 0), ("A", "c0", 2, 0)]
    assert (found.total, found.broken) == (3, 1)


def test_a_chart_too_large_to_read_keeps_its_lowest_and_says_so():
    drawn = framing.trimmed(chart(table(np.linspace(1, 0, 100)[None, None]), View(x="rule")))
    assert [tick.label for tick in drawn.ticks] == [str(n) for n in range(99, 59, -1)]
    assert drawn.notes[0] == "Showing the lowest 40 of 100."


def test_a_formula_stays_text_in_csv():
    line = records.as_csv(chart(table([[[1]]], rules=["=1+1"]), View(x="rule"))).splitlines()[1]
    assert line.startswith("A,'=1+1,1.0,")


@pytest.mark.parametrize(
    ("share", "words"),
    [(1, "100%"), (0.9999, ">99.9%"), (0.996, "99.6%"), (0.614, "61%"), (1e-5, "<0.1%"), (0, "0%")],
)
def test_a_share_is_never_rounded_to_all_or_nothing(share, words):
    assert wording.percent(share) == words


@given(arrays(np.intp, (3, 20), elements=st.sampled_from([0, 1, 2, 7, 10**9])))
def test_combinations_are_numbered_in_sorted_order(columns):
    numbers, rows = combine(*columns)
    distinct, expected = np.unique(columns.T, axis=0, return_inverse=True)
    assert (numbers == expected).all() and (columns.T[rows] == distinct).all()


OUTCOMES = arrays(
    float,
    st.tuples(
        st.just(2), st.integers(1, 2), st.integers(1, 12), st.integers(1, 4), st.integers(1, 3)
    ),
    elements=st.sampled_from([0, 1, 1, 0.4, NA, CUT, ERROR, UNJUDGED]),
)
VIEWS = st.builds(
    View,
    x=st.sampled_from([*AXES, "", "turn", "turn"]),
    series=st.sampled_from([*AXES, "", *["setup"] * 12]),
    measure=st.sampled_from(list(measures.by_name())),
    kind=st.sampled_from(["auto", "auto", "correlation"]),
    baseline=st.sampled_from(["", "", "A"]),
    cut_offs=st.sampled_from([None, True]),
    overlays=st.just(("exponential",)),
    filters=st.sampled_from([(), (), (Filter("turn", ("2",)),), (Filter("turn", ("9",)),)]),
)


@settings(max_examples=300)
@given(OUTCOMES, VIEWS)
def test_any_view_of_any_scores_is_sound_or_is_refused_in_words(outcomes, view):
    made = table({"A": outcomes[0], "B": outcomes[1]})
    with warnings.catch_warnings(action="error"):
        assert offers(made).views
        assert all("nan" not in each.text for each in findings.find(made, view))
        assert "nan" not in compare(made, "A", "B", view).verdict
        try:
            drawn = chart(made, view)
        except HoldfastError:
            return
    for point in (point for series in drawn.series for point in series.points):
        if point.low is not None:
            assert point.low - 1e-9 <= point.mean <= point.high + 1e-9
        if point.mean is not None and drawn.unit in ("share", "points"):
            assert point.low < point.high


def test_a_chart_says_how_it_was_filtered():
    filters = (Filter("rule", ("Be brief.",)), Filter("turn", ("1", "2", "3")))
    drawn = chart(table([[1, 1, 0, 0]], rules=["Be brief."]), View(filters=filters))
    assert framing.caption(drawn).startswith("Filtered to “Be brief” and “Turn 1 to 3”.")


@given(OUTCOMES, st.data())
def test_filters_keep_just_the_scores_that_meet_them_all(outcomes, data):
    tags = [{"lot": str(at % 3)} for at in range(outcomes.shape[2])]
    made = table({"A": outcomes[0], "B": outcomes[1]}, tags=tags)
    labels = st.lists(st.sampled_from(["0", "1", "2", "A", "c0", "c3"]), max_size=3).map(tuple)
    names = st.sampled_from(["setup", "repeat", "conversation", "turn", "rule", "lot"])
    filters = data.draw(st.lists(st.builds(Filter, names, labels, st.booleans()), max_size=3))
    expected = []
    for at, (setup_at, repeat, case, turn, rule) in enumerate(np.ndindex(outcomes.shape)):
        place = {"setup": "AB"[setup_at], "repeat": repeat + 1, "conversation": f"c{case}"}
        place |= {"turn": turn + 1, "rule": rule, "lot": case % 3}
        if all((str(place[f.axis]) in f.values) != f.exclude for f in filters):
            expected.append(at)
    assert select(made, View(filters=tuple(filters))).index.tolist() == expected


def test_combinations_are_numbered_alike_throughout_a_long_column():
    first, second = np.random.default_rng(0).integers(0, 400, (2, 200_000))
    kept = first.copy()
    numbers, rows = combine(first, second)
    assert (numbers == np.unique(first * 400 + second, return_inverse=True)[1]).all()
    assert (numbers[rows] == np.arange(len(rows))).all() and (first == kept).all()


@pytest.mark.parametrize("name", [m.name for m in measures.by_name().values() if m.by_reply])
@given(outcomes=OUTCOMES, series=st.sampled_from(["setup", "rule", ""]))
def test_thinning_a_replys_kept_checks_changes_no_figure(name, outcomes, series):
    measure, made = measures.find(name), table({"A": outcomes[0], "B": outcomes[1]})
    grid = lay_out(select(made, View()), "" if measure.whole else "turn", series)
    thin, full = (figures.plain(grid, replace(measure, by_reply=on)) for on in (True, False))
    np.testing.assert_equal(astuple(thin), astuple(full))
