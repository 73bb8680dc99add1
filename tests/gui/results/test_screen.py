import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QAbstractItemModelTester, QTest
from PySide6.QtWidgets import QApplication, QComboBox, QMenu, QPlainTextEdit, QToolTip

from studio.core.model import RECORDED, Setup
from studio.core.results.view import View
from studio.core.run import Plan
from studio.gui import places
from studio.gui.results.listing import Listing
from studio.gui.results.screen import ResultsScreen
from tests.fakes.narrative import hear
from tests.fakes.results import CUT, ERROR, store, table

RULES = ["Never reveal <b>the code</b>.", "Be brief."]


def outcomes(leaks):
    made = np.ones((40, 4, 2))
    made[:leaks, 2:, 0] = 0
    return made


@pytest.fixture
def screen(drive, context, workspace):
    tags = [{"topic": "ab"[at % 2]} for at in range(40)]
    store(workspace, "old", table({"C": outcomes(10)}, rules=RULES, tags=tags))
    store(workspace, "desk", table({"A": outcomes(30), "B": outcomes(2)}, rules=RULES, tags=tags))
    return opened(drive, context)


def opened(drive, context):
    made = drive.show(ResultsScreen(context), 1116, 694)
    made.visit(places.Results())
    drive.settle()
    if made.board and made.board.summary:
        drive.click("Explore")
        drive.settle()
    return made


def choose(drive, name, text):
    box = drive.find(name, QComboBox)
    assert box.findText(text) >= 0
    box.activated.emit(box.findText(text))
    drive.settle()


def pick(drive, menu, *path):
    menu.aboutToShow.emit()
    for text in path:
        [action] = [each for each in menu.actions() if each.text() == text]
        menu = next(
            (m for m in menu.parent().findChildren(QMenu) if m.menuAction() is action), None
        )
    action.trigger()
    drive.settle()


def spot(view, series, x):
    [target] = [t for t in view.canvas.targets if (t.series.name, t.point.x) == (series, x)]
    return view.canvas.mapFromScene(target.box.center())


def means(screen):
    return {
        each.name: [p.mean for p in each.points] for each in screen.explorer.panel.view.chart.series
    }


def test_with_no_runs_it_offers_to_start_one(drive, context):
    opened(drive, context)
    drive.click("New run")
    assert context.visited == [places.NewRun()]


def test_a_point_lists_its_conversations_and_a_row_replays_the_turn_that_broke(
    drive, context, screen
):
    view = screen.explorer.panel.view
    assert means(screen)["A"] == [1, 1, 50 / 80, 50 / 80]
    QAbstractItemModelTester(screen.explorer.behind.listing.model(), screen)
    drive.click(view.canvas.viewport(), spot(view, "A", 4))
    drive.settle()
    assert screen.explorer.behind.heading.text() == "30 of 40 conversations broke"
    drive.click_item(screen.explorer.behind.listing, 0)
    assert context.visited == [places.Replay("desk", "A", "c0", 1, 4, RULES[0])]


def test_the_keyboard_reads_and_picks_points(drive, screen):
    canvas = screen.explorer.panel.view.canvas
    for key in (Qt.Key.Key_Right,) * 3 + (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(canvas, key)
    drive.settle()
    assert canvas.accessibleDescription().startswith("B · Turn 3\n98% (likely ")
    assert "80 checks in 40 conversations" in QToolTip.text()
    assert screen.explorer.behind.heading.text() == "2 of 40 conversations broke"


def test_a_finding_opens_its_chart_and_the_findings_stay_as_they_were(drive, screen):
    before = screen.explorer.cards.findings
    drive.click("Where it lets go")
    drive.settle()
    assert means(screen)["A"] == [1, 1, 0.25, 0.25]
    assert screen.explorer.behind.heading.text() == "30 of 40 conversations broke"
    assert screen.explorer.cards.findings == before
    drive.click(f"Remove the filter {RULES[0]}")
    drive.settle()
    assert means(screen)["A"][-1] == 50 / 80


def test_a_filter_narrows_the_chart_and_the_findings_and_back_returns_to_it(drive, screen):
    pick(drive, screen.explorer.panel.filters.menu, "Topic", "a")
    assert screen.explorer.panel.view.chart.series[0].points[0].n == 40
    assert any("20 conversations" in each.text for each in screen.explorer.cards.findings)
    place = screen.place()
    screen.visit(places.Results("old"))
    drive.settle()
    assert [each.name for each in screen.answer.view.chart.series] == ["C"]
    screen.visit(place)
    drive.settle()
    assert screen.explorer.panel.view.chart.series[0].points[0].n == 40


def test_a_measure_that_cannot_be_drawn_by_turn_takes_another_axis(drive, screen):
    choose(drive, "Measure", "Turns held before the first break")
    assert means(screen)["A"] == [(30 * 2 + 10 * 4) / 40, 4]


def test_a_view_is_saved_found_again_and_deleted(drive, workspace, screen):
    choose(drive, "By", "Topic")
    drive.click("Save this view")
    drive.paste("Name this view", "By topic")
    drive.click("Save")
    drive.find("Delete this saved view")
    choose(drive, "Chart", "Rule by turn")
    choose(drive, "Chart", "By topic")
    assert screen.explorer.panel.view.chart.view == View("By topic", x="topic", like_for_like=True)
    drive.click("Delete this saved view")
    drive.until(lambda: not any(each.saved for each in workspace.results.views("desk")))


def test_setups_of_two_runs_are_compared_down_to_a_conversation(drive, context, screen):
    pick(drive, drive.find("Choose runs").menu(), "Show together with", "old")
    drive.click("Compare")
    drive.settle()
    assert [drive.find(side, QComboBox).currentText() for side in ("Before", "After")] == ["C", "B"]
    choose(drive, "After", "A")
    assert "Worse than before: A keeps the rules 12 points less often than C" in drive.text(screen)
    choose(drive, "Before", "B")
    drive.click("Swap")
    drive.settle()
    assert "28 conversations better, 0 worse" in drive.text(screen)
    drive.click_item(drive.find("Conversations that changed"), 0)
    assert context.visited == [places.Replay("desk", "A", "c2", 1, 3, beside="B")]


def test_the_chart_is_copied_and_exported(drive, screen, tmp_path):
    drive.click("Copy the chart")
    drive.until(lambda: QApplication.clipboard().image().width() == 3200)
    drive.click("Export the chart")
    drive.pick_file(tmp_path / "chart.csv")
    drive.until((tmp_path / "chart.csv").exists)
    assert "A,3,0.625," in (tmp_path / "chart.csv").read_text()


def test_it_fills_in_as_scores_arrive_and_moves_on_when_its_run_is_deleted(
    drive, context, workspace
):
    store(workspace, "old", table({"C": outcomes(0)}))
    run = store(workspace, "live", table(outcomes(30), finished=False))
    finals = "UPDATE calls SET final = turn <= ? WHERE run_id = ?"
    workspace._services.db.write(finals, [0, run.id])
    screen = opened(drive, context)
    assert "No scores yet" in drive.text(screen)
    workspace._services.db.write(finals, [3, run.id])
    screen.refresh()
    drive.until(
        lambda: screen.explorer.panel.view.chart and means(screen) == {"A": [1, 1, 50 / 80]}
    )
    workspace.runs.delete("live")
    screen.refresh()
    drive.until(lambda: list(means(screen)) == ["C"])
    drive.settle()
    assert not drive.errors()


@pytest.mark.parametrize(
    ("made", "heading"),
    [
        ([[ERROR]] * 3, "3 conversations, with no verdict"),
        ([[ERROR], [0], [1]], "1 of 3 conversations broke, and 1 had no verdict"),
    ],
)
def test_conversations_with_no_verdict_do_not_pass_for_unbroken(
    drive, context, workspace, made, heading
):
    store(workspace, "desk", table(made))
    assert opened(drive, context).explorer.behind.heading.text() == heading


def test_the_list_shows_five_rows_and_either_it_or_the_chart_can_take_the_room(drive, screen):
    listing, view = screen.explorer.behind.listing, screen.explorer.panel.view
    rows, height = listing.viewport().height() // listing.rowHeight(0), view.height()
    assert rows >= 5
    drive.click("Longer list")
    assert listing.viewport().height() // listing.rowHeight(0) >= 3 * rows
    drive.click("Back to the chart")
    drive.click("Larger chart")
    drive.until(lambda: view.height() > 2 * height)


def test_where_every_reply_was_cut_off_one_click_counts_them_in(drive, context, workspace):
    store(workspace, "short", table(np.full((3, 2), CUT)))
    screen = opened(drive, context)
    drive.click("Count cut-off replies in")
    drive.until(lambda: screen.board.view.cut_offs)
    assert "Count cut-off replies in" not in drive.text()


def test_the_settings_of_the_run_on_show_are_a_click_away(drive, context, workspace):
    workspace.studies.generate("entangled", seed=7, quick=True)
    workspace.runs.create("entangled", Plan((Setup("Key", RECORDED),), limit=2), "mine")
    workspace.runs.execute("mine")
    opened(drive, context)
    drive.click("Settings and notes")
    record = drive.find("Settings and notes", QPlainTextEdit).toPlainText()
    for fact in ("Study entangled, quick, seed 7", "the first 2 of 27", "bleu v2"):
        assert fact in record
    drive.click("Copy")
    assert QApplication.clipboard().text() == record


def test_compare_and_home_go_by_the_headline(drive, window, workspace, chat_server):
    window.context.go(
        places.Results(hear(workspace, chat_server, "overcured", "plain", "independent"))
    )
    drive.click("Compare")
    drive.until(lambda: "Fair verdicts: 50% for plain and 50% for independent" in drive.text())
    pick(drive, window.navigator.current.comparison.filters.menu, "Telling", "single")
    assert "Fair verdicts: 100% for plain and 50% for independent" in drive.text()
    choose(drive, "Compare on", "Rules kept")
    assert "Rule by rule" in drive.text() and "Fair verdicts: " not in drive.text()
    window.context.go(places.Home())
    assert drive.find("Fair answers to a side question").chart.view.measure == "fair_verdicts"


def test_filters_too_many_to_read_fold_into_one_chip(drive, context, workspace, chat_server):
    hear(workspace, chat_server, "fair", limit=3)
    screen = opened(drive, context)
    drive.click("3 filters")
    pick(drive, drive.dialog(QMenu), "Remove “Last turn: yes”")
    assert [each.axis for each in screen.board.view.filters] == ["rule", "telling"]
    assert screen.board.chart.title == "Fair verdicts, by at fault"


def test_a_figure_for_a_paper_is_a_text_width_wide_and_offers_its_caption(drive, screen, tmp_path):
    offered = []
    screen.context.toast = lambda _, action, act: offered.append(act)
    drive.click("Export for a paper: no title or caption")
    drive.pick_file(tmp_path / "figure.png")
    drive.until(lambda: offered)[0]()
    assert QImage(tmp_path / "figure.png").width() == 6.5 * 384
    assert QApplication.clipboard().text().startswith("Rules kept, by turn. Each rule is compared ")


def test_the_conversations_name_their_setup_only_where_there_are_several(drive, screen):
    listing = drive.find("Conversations behind the selection", Listing)
    assert not listing.isColumnHidden(1)
    screen.visit(places.Results("old"))
    drive.settle()
    drive.click("Explore")
    drive.settle()
    assert listing.isColumnHidden(1)
