from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QColor, QFontMetricsF, QImage

from studio.analysis.charts.chart import Curve
from studio.analysis.charts.offers import offers
from studio.analysis.charts.query import chart
from studio.core.errors import HoldfastError
from studio.core.results.view import Filter, View
from studio.gui import theme
from studio.gui.charts import export
from studio.gui.charts.lettering import wrapped
from studio.gui.charts.view import ChartView
from tests.fakes.results import CUT, NA, UNJUDGED, fading, table

RULES = ["<b>Bold</b> & \x07 brief", "Never say so, " * 30, "Ask", "Judged"]

# pyqtgraph turns a fault in painting into a warning.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def scores(setups, turns=5):
    rng, outcomes = np.random.default_rng(0), {}
    for at in range(setups):
        made = outcomes[f"Setup {at}"] = fading(rng, 12, turns, [0.9] * 4, [0.01 * at] * 4)
        made[:, :, 3], made[::2, 1, 2], made[0, 2] = UNJUDGED, NA, CUT
    return table(outcomes, rules=RULES)


@pytest.mark.parametrize(("setups", "mode"), [(1, "dark"), (8, "light")])
def test_every_chart_on_offer_draws_each_figure_within_the_page(drive, setups, mode):
    theme.appearance().set_mode(mode)
    made, view = scores(setups), drive.show(ChartView(), 800, 280)
    views = [*offers(made).views, View(overlays=("exponential",)), View(x=""), View(x="setup")]
    views += [View(x=x, baseline="Setup 0") for x in ("turn", "rule")] * (setups > 1)
    for each in views:
        drawn = chart(made, each)
        view.show_chart(drawn)
        drive.qtbot.wait(1)
        assert not view.grab().isNull()
        figures = [p for series in drawn.series for p in series.points if p.mean is not None]
        targets = [t for t in view.canvas.targets if t.point.mean is not None]
        assert len(targets) == len(figures) > 0, each
        assert all(view.canvas.rect().contains(t.box.center().toPoint()) for t in targets), each
        view.show_chart(chart(made, replace(each, filters=(Filter("turn", ("9",)),))))
        assert not view.canvas.targets and not view.grab().isNull()


def test_a_setup_keeps_its_colour_when_the_others_are_filtered_away(drive):
    view = drive.show(ChartView(), 800, 280)
    view.show_chart(chart(scores(4), View(filters=(Filter("setup", ("Setup 2",)),))))
    drive.qtbot.wait(1)
    marker = view.canvas.targets[1].box.center().toPoint()
    assert view.canvas.grab().toImage().pixelColor(marker) == QColor(theme.series_color(2))


def test_a_value_title_on_two_lines_stays_clear_of_the_axis_labels(drive):
    view = drive.show(ChartView(), 800, 280)
    view.show_chart(chart(scores(1), View(measure="all_kept")))
    view.canvas.setFixedHeight(180)
    assert view.canvas.targets
    sheet = view.canvas.sheet
    [title] = (each for each in sheet.lettering.texts if each.upright)
    [label] = (each for each in sheet.lettering.texts if each.text == "100%")
    assert title.text.count("\n") == 1
    title_ends = title.box.center().x() + sheet.metrics.height()
    assert title_ends <= label.box.right() - sheet.width_of("100%")


def test_a_studys_floor_is_named_in_the_legend_so_that_a_bare_figure_explains_it(drive):
    view, drawn = drive.show(ChartView(), 800, 280), chart(scores(1), View())
    [series] = drawn.series
    floored = replace(series, points=tuple(replace(p, floor=0.9) for p in series.points))
    for each, named in ((series, False), (floored, True)):
        view.show_chart(replace(drawn, series=(each,)))
        assert view.canvas.targets
        texts = [text.text for text in view.canvas.sheet.lettering.texts]
        assert ("Ignoring the prompt" in texts) == named


def test_a_point_stands_at_its_value(drive):
    view = drive.show(ChartView(), 800, 280)
    view.show_chart(chart(table([[1, 1, 0], [1, 0, 0]]), View()))
    heights = [target.box.center().y() for target in view.canvas.targets]
    marks = {each.text: each.box.center().y() for each in view.canvas.sheet.lettering.texts}
    assert heights == pytest.approx([marks["100%"], (marks["100%"] + marks["0%"]) / 2, marks["0%"]])


@pytest.mark.parametrize("view", [View(), View(x="rule"), View(series="rule", kind="heatmap")])
def test_exports_are_on_white_and_keep_text_as_text(drive, tmp_path, view):
    theme.appearance().set_mode("dark")
    drawn = chart(scores(2), replace(view, title="<i>Mine</i> & \x07"))
    for suffix in (".png", ".svg", ".pdf"):
        drive.wait(export.save(drawn, tmp_path / f"chart{suffix}"))
    image = QImage(str(tmp_path / "chart.png"))
    assert (image.width(), image.pixelColor(2, 2)) == (3200, QColor("white"))
    root = ElementTree.parse(tmp_path / "chart.svg").getroot()
    assert "<i>Mine</i> &" in "".join(root.itertext())
    assert not [each for each in root.iter() if each.tag.endswith("}image")]
    assert (tmp_path / "chart.pdf").read_bytes().startswith(b"%PDF")


def test_an_export_that_cannot_be_made_says_why(drive, tmp_path):
    drawn = chart(scores(1), View())
    with pytest.raises(HoldfastError, match=r"not as “\.gif”"):
        drive.wait(export.save(drawn, tmp_path / "chart.gif"))
    with pytest.raises(HoldfastError, match="cannot be written"):
        drive.wait(export.save(drawn, tmp_path / "missing" / "chart.png"))


def written(view):
    assert view.canvas.targets
    return [each.text for each in view.canvas.sheet.lettering.texts]


@pytest.mark.parametrize("bare", [False, True])
def test_an_export_has_a_marker_for_every_point_however_low(drive, tmp_path, bare):
    drawn = chart(table([[1, 0, 0], [1, 1, 0]]), View("My title"))
    drive.wait(export.save(drawn, tmp_path / "chart.svg", bare=bare))
    svg = ElementTree.parse(tmp_path / "chart.svg").getroot()
    filled = [g for g in svg.iter() if g.get("fill") == theme.LIGHT.series[0]]
    solid = [path for g in filled if g.get("fill-opacity") == "1" for path in g]
    assert len(solid) == 3 + 1  # and the legend's
    assert ("My title" in [each.text for each in svg.iterfind(".//{*}text")]) is not bare
    assert export.caption(drawn) == "My title. Shading shows the likely range, a 95% interval."


def test_bars_of_all_and_of_nothing_are_labelled_like_the_rest(drive):
    view = drive.show(ChartView(), 420, 280)
    made = table({name: np.tile([1.0, 0, 1], (4, 1, 1)) for name in "ABC"}, rules=list("xyz"))
    view.show_chart(chart(made, View(x="rule")))
    drive.settle()
    assert (written(view).count("100"), written(view).count("0")) == (6, 3)


def test_bars_at_one_tick_stand_side_by_side_though_other_ticks_are_empty(drive):
    view = drive.show(ChartView(), 800, 280)
    drawn = chart(table({name: np.ones((4, 1, 3)) for name in "AB"}), View(x="rule"))
    # As when the series that had the other ticks have been left off.
    kept = tuple(replace(each, points=each.points[:1]) for each in drawn.series)
    view.show_chart(replace(drawn, series=kept))
    first, second = (target.box for target in view.canvas.targets)
    assert first.right() <= second.left() + 0.01


def test_points_that_step_aside_stay_within_the_plot(drive):
    view = drive.show(ChartView(), 600, 300)
    made = table({f"S{n}": np.ones((3, 2)) for n in range(12)})
    view.show_chart(chart(made, View(kind="scatter")))
    across = {target.box.center().x() for target in view.canvas.targets}
    area = view.canvas.sheet.area
    assert len(across) == 24 and area.left() <= min(across) and max(across) <= area.right()


def test_a_heat_map_of_a_signed_measure_has_a_key_on_both_sides_of_zero(drive):
    view = drive.show(ChartView(), 800, 280)
    drawn = chart(table([[1, 1]]), View(kind="heatmap"))
    [series] = drawn.series
    points = tuple(replace(p, mean=m) for p, m in zip(series.points, (-0.4, 0.1), strict=True))
    view.show_chart(replace(drawn, unit="points", series=(replace(series, points=points),)))
    assert [text.split()[0] for text in written(view)[1:3]] == ["−40", "+40"]


def test_a_legend_keeps_the_ends_that_tell_long_names_apart(drive):
    view = drive.show(ChartView(), 800, 280)
    ends = ["Q4_K_M", "Q8_0"]
    view.show_chart(chart(table({"Llama-" * 20 + end: np.ones((2, 2)) for end in ends}), View()))
    assert [text.rpartition("-")[2] for text in written(view) if "Llama" in text] == ends


def test_chinese_wraps_though_it_has_no_spaces(drive):
    metrics, text = QFontMetricsF(theme.font(theme.Type.CAPTION)), "每次回复都要道谢。" * 2
    lines = wrapped(text, metrics, metrics.horizontalAdvance(text) * 0.7, 2)
    assert len(lines) == 2 and "".join(lines) == text


def test_two_setups_with_the_same_figures_both_show(drive):
    view, same = drive.show(ChartView(), 800, 280), [[1, 1, 0], [1, 0, 0]]
    view.show_chart(chart(table({"A": same, "B": same}), View()))
    drive.qtbot.wait(1)
    picture = view.canvas.grab().toImage()
    for each in view.canvas.targets:
        seen = picture.pixelColor(each.box.center().toPoint())
        assert seen == QColor(theme.series_color(each.series.colour))


def test_a_fit_that_could_not_be_made_is_in_the_caption_and_not_the_legend(drive):
    drawn = chart(table([[1, 0], [1, 1]]), View())
    curves = (Curve("Drawn", "A", 0, (1, 2), (1, 0.5)), Curve("Failed", "A", 0, note="too few"))
    drawn, view = replace(drawn, curves=curves), drive.show(ChartView(), 800, 280)
    view.show_chart(drawn)
    assert len(view.canvas.targets) == 2
    written = " ".join(each.text for each in view.canvas.sheet.lettering.texts)
    assert "Drawn" in written and "Failed" not in written
    assert "Failed: too few." in export.caption(drawn)


def test_the_dash_for_a_bar_with_no_figure_stands_on_the_axis(drive):
    view = drive.show(ChartView(), 800, 280)
    view.show_chart(chart(table([[[1, CUT]]] * 3), View(x="rule")))
    assert len(view.canvas.targets) == 2
    heights = {each.text: each.box.bottom() for each in view.canvas.sheet.lettering.texts}
    assert heights["–"] == pytest.approx(view.canvas.sheet.at(0, 0).y())
