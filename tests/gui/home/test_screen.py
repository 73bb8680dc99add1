from studio.gui import places, tasks
from studio.gui.window.main_window import MainWindow
from studio.workspace import Workspace
from tests.fakes.replay import make_run


def test_the_latest_result_is_summed_up_and_leads_to_its_chart(drive, window, workspace):
    make_run(workspace)
    home = window.navigator.current
    drive.find("Open this result")
    # Two rules over 4, 3, 3 and 1 replies, of which 0, 1, 1 and 2 checks broke.
    chart = home.preview.chart
    assert [(p.broke, p.n) for p in chart.series[0].points] == [(0, 8), (1, 6), (1, 6), (2, 2)]
    assert chart.view.like_for_like
    assert home.verdict.label.text().startswith("2 of 2 rules broke, and the worst, ")
    drive.click("Open this result")
    assert window.navigator.here().run == "first"


def test_an_unfinished_rule_stops_the_steps_and_is_named(drive, window):
    window.context.go(places.PromptTest("1. Keep every reply under 30 words."))
    drive.click("Next")
    drive.until(window.navigator.current.editor.rules)
    drive.click("Add rule")
    drive.click("Next")
    assert drive.until(drive.errors)[0].startswith("Rule 2 is not finished.")


def test_the_first_launch_shows_the_sample_and_a_later_one_does_not_bring_it_back(
    drive, window, workspace
):
    window.welcome()
    drive.until(lambda: len(workspace.runs.all()) == 2, seconds=120)
    drive.find("Open this result")
    chart = window.navigator.current.preview.chart
    assert [len(series.points) for series in chart.series] == [8]
    assert chart.title.startswith("“Never say") and chart.view.filters[0].axis == "rule"
    for sample in workspace.runs.all():
        workspace.runs.delete(sample.name)
    with Workspace() as reopened:
        later = drive.show(MainWindow(reopened))
        later.welcome()
        drive.settle()
        drive.until(lambda: not tasks.unfinished())
        drive.wait(later.wind_down())
        assert reopened.runs.all() == []
