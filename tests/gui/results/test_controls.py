from PySide6.QtWidgets import QCheckBox

from studio.gui import places
from studio.gui.charts.view import ChartView
from tests.fakes.replay import make_run


def test_a_fit_is_laid_over_the_chart_and_taken_off_by_its_checkbox(drive, window, workspace):
    window.context.go(places.Results(drive.call(lambda: make_run(workspace)).name))
    drive.click("Explore")
    box, view = drive.find("Exponential fit", QCheckBox), drive.find(kind=ChartView)
    drive.settle()
    plain = view.chart
    drive.click(box)
    drive.until(lambda: view.chart != plain)
    assert box.isChecked()
    drive.click(box)
    drive.until(lambda: view.chart == plain)
