from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from studio.analysis.charts import query
from studio.analysis.charts.chart import Curve
from studio.core.results.view import View
from studio.sharing.report import figures, page, transcripts
from tests.fakes import results
from tests.fakes.exports import pdf_text


def test_a_large_report_keeps_the_most_broken_and_names_the_rest(workspace, tmp_path, monkeypatch):
    outcomes = np.ones((60, 2))
    outcomes[57], outcomes[41, 1] = 0, 0
    results.store(workspace, "r", results.table(outcomes), system="x" * 10_000)
    monkeypatch.setattr(page, "CONVERSATION_BYTES", 25_000)
    done = workspace.sharing.export("r", tmp_path / "r.html")
    text = done.path.read_text()
    assert "holds the 2 conversations" in done.notes[0] and "leaves out 58" in text
    assert text.count("Question c57?") == text.count("Question c41?") == 2
    assert f"<p>{', '.join(f'c{n}' for n in range(60) if n not in (41, 57))}</p>" in text


def test_every_chart_that_a_run_offers_can_be_saved_into_both_reports(workspace, tmp_path):
    rng = np.random.default_rng(0)
    made = {name: results.fading(rng, 12, 3, [0.9, 0.7, 0.8], [0.1] * 3) for name in "AB"}
    made["B"][:, 1] = results.CUT
    results.store(workspace, "r", results.table(made))
    views = [each.view for each in workspace.results.views("r")]
    views += [View("Against", baseline="A"), View("Fit", overlays=("exponential",))]
    for view in views:
        workspace.results.save_view("r", view)
    drawn = [view.title for view in views if not workspace.results.chart("r", view).empty]
    web = workspace.sharing.export("r", tmp_path / "r.html").path.read_text()
    paper = pdf_text(workspace.sharing.export("r", tmp_path / "r.pdf").path)
    assert len(drawn) > 12 and [t for t in drawn if t not in web or t not in paper] == []


def test_a_line_is_drawn_to_scale_and_never_across_a_gap():
    outcomes = np.array([[1, 1, results.CUT, 0, 0], [1, 0, results.CUT, 1, 0]])
    [trace] = figures.plot(query.chart(results.table(outcomes), View())).traces
    assert [[y for _, y in line] for line in trace.lines] == [[1, 0.5], [0.5, 0]]


@given(st.text(max_size=12), st.lists(st.lists(st.tuples(*[st.integers(-3, 15)] * 2), max_size=3)))
def test_marking_keeps_the_text_and_gives_each_letter_the_breaks_that_cover_it(text, spans):
    pieces = transcripts.pieces(text, spans)
    assert "".join(piece for piece, _ in pieces) == text
    marked = {(n, at) for at, own in enumerate(m for p, m in pieces for _ in p) for n in own}
    covered = {(n, at) for n, own in enumerate(spans) for a, b in own for at in range(a, b)}
    assert marked == {(n, at) for n, at in covered if 0 <= at < len(text)}


def test_dots_with_the_same_figure_stand_side_by_side_and_a_long_line_keeps_some():
    made = results.table({"A": np.ones((2, 60)), "B": np.ones((2, 60)), "C": np.zeros((2, 60))})
    traces = figures.plot(query.chart(made, View())).traces
    assert [{dot.aside for dot in each.dots} for each in traces] == [{-0.5}, {0.5}, {0}]
    assert all(len(each.dots) == 10 for each in traces)


def test_each_kind_of_fit_has_its_own_dash_and_its_note_says_whose_it_is():
    chart = query.chart(results.table({"A": [[1, 0]], "B": [[1, 1]]}), View())
    one = Curve("One", "A", 0, (1, 2), (1, 0), "good")
    curves = (one, replace(one, series="B", note="poor"), replace(one, name="Two", note=""))
    chart = replace(chart, curves=(*curves, Curve("Three", "B", 1, note="too few")))
    keys = figures.dashes(chart)
    assert list(keys) == ["One", "Two"] and keys["One"] != keys["Two"]
    assert [t.dash for t in figures.plot(chart).traces if t.dashed] == [
        keys[c.name] for c in curves
    ]
    assert figures.caption(chart).endswith("One: good for A; poor for B. Three: too few for B.")


def test_a_profile_is_captioned_as_the_bars_that_it_is_drawn_as():
    chart = query.chart(results.table(np.ones((4, 1, 3))), View(x="rule", kind="profile"))
    assert figures.caption(chart) == figures.caption(replace(chart, kind="bars"))
    assert "Thin lines" in figures.caption(chart)


def test_a_caption_says_what_an_unusual_measure_is_and_what_a_falling_line_starts_from():
    chart = query.chart(results.table([[1, 0, 0], [0, 0, 0]]), View(measure="unbroken"))
    assert "no break so far" in figures.caption(chart)
    assert figures.caption(chart).endswith("A line starts from 2 conversations.")


def test_bars_of_a_difference_mark_their_zero():
    made = results.table({"A": [[[1, 0]]] * 40, "B": [[[0, 1]]] * 40})
    chart = query.chart(made, View(x="rule", baseline="A"))
    assert figures.ruler(chart) == ((0, "−100"), (0.5, "0"), (1, "+100"))
