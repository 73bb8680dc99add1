import pytest

from studio.analysis.charts import framing
from studio.diagnosis.charts import BROKEN, KEPT, Sample, attention_by_turn


def test_attention_has_a_t_interval_and_an_axis_that_shows_small_shares():
    kept = [Sample(KEPT, 2, f"c{n}", share) for n, share in enumerate((0.04, 0.05, 0.06))]
    chart = attention_by_turn([Sample(BROKEN, 5, "c0", 0.01), *kept], ())
    [many], [one] = (series.points for series in chart.series)
    # Student's t with two degrees of freedom is 4.303.
    half = 4.303 * 0.01 / 3**0.5
    assert (many.mean, many.low, many.high) == pytest.approx(
        (0.05, 0.05 - half, 0.05 + half), abs=1e-5
    )
    assert (one.x, one.mean, one.low) == (5, 0.01, None)
    assert chart.series_title and "no proof" in framing.caption(chart)
    assert framing.value_scale(chart).high <= 0.1
