from dataclasses import replace

from studio.gui.home.preview import CurvePreview
from tests.fakes.replay import make_run


def test_the_ninth_setup_is_not_drawn_like_the_first(drive, workspace):
    make_run(workspace)
    chart, preview = workspace.results.chart("first"), drive.show(CurvePreview(), 400, 240)
    pictures = []
    for colour in (0, 0, 8):
        preview.show_chart(replace(chart, series=(replace(chart.series[0], colour=colour),)))
        pictures.append(preview.grab().toImage())
    assert pictures[0] == pictures[1] != pictures[2]
