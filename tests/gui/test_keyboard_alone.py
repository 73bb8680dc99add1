"""Getting things done with no mouse."""

import threading

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QSpinBox, QTabBar

from studio.core.run import State
from studio.gui import places, tasks
from studio.gui.charts.view import ChartView
from studio.gui.context import Notice
from studio.gui.diagnosis.whole_run import RunDialog
from studio.gui.review.dialog import ReviewDialog, open_review
from tests.fakes import diagnosis
from tests.fakes.judging import judged_run
from tests.fakes.replay import live_setup, make_run
from tests.gui.keys import CTRL, Key, comes_to, enter, name_a_file, press, tab_to, write


def test_keys_alone_lead_from_a_prompt_to_a_shared_report(
    drive, window, workspace, chat_server, tmp_path
):
    asks = [f"c{n},{text} {n}" for n in range(6) for text in ("Hello", "I am cross", "Bye")]
    (tmp_path / "asks.csv").write_text("\n".join(["conversation,user", *asks]))
    flowing = threading.Event()
    flowing.set()

    def reply(body):
        flowing.wait(30)
        return "Sorry, no!" if len(body["messages"]) == 6 else "Sorry, yes."

    chat_server.reply = reply
    enter(drive, "Test my prompt")
    write(drive, "System prompt", '1. Always say "sorry".\n2. Never use exclamation marks.')
    enter(drive, "Next")
    comes_to(drive, "Rules")
    press(drive, Key.Key_Return)
    tab_to(drive, "Part of the rule")
    press(drive, Key.Key_Right)
    tab_to(drive, "Starting once")
    press(drive, Key.Key_Down)
    write(drive, "Starting once: phrases", "cross")
    enter(drive, "Next")
    comes_to(drive, "From a file")
    press(drive, Key.Key_Return)
    name_a_file(drive, tmp_path / "asks.csv")
    enter(drive, "Import", "Add a model…")
    tab_to(drive, "OpenAI")
    press(drive, *[Key.Key_Down] * 2, *[Key.Key_Right] * 4)
    assert drive.find("Another server").isChecked()
    write(drive, "Address", chat_server.url)
    write(drive, "Model", "fake")
    enter(drive, "Test connection")
    drive.until(lambda: "Connected" in drive.text())
    enter(drive, "Name, price and family")
    for side in ("in", "out"):
        write(drive, f"$ per million tokens {side}", "2")
    enter(drive, "Add")
    write(drive, "Spend cap", "1.5")
    enter(drive, "Try 5 conversations first", "Run the rest")
    flowing.clear()
    asked = len(chat_server.requests)
    enter(drive, "Run")
    drive.until(lambda: len(chat_server.requests) > asked)
    comes_to(drive, "Pause")
    press(drive, Key.Key_Return)
    drive.until(lambda: not tasks.unfinished())
    # A run looks for the wish to pause five times a second, and must not end before it has.
    chat_server.latency = 0.3
    flowing.set()
    drive.until(lambda: workspace.runs.all()[0].state is State.PAUSED)
    comes_to(drive, "Resume")
    press(drive, Key.Key_Return)
    [run] = drive.until(lambda: [r for r in workspace.runs.all() if r.state is State.FINISHED])
    assert (run.plan.spend_cap, len(chat_server.requests)) == (1.5, 1 + 6 * 3)

    view = drive.find(kind=ChartView)
    drive.until(lambda: view.chart and [p.groups for p in view.chart.series[0].points] == [6] * 3)
    # The first rule starts with the second turn.
    assert [p.n for p in view.chart.series[0].points] == [6, 12, 12]
    tab_to(drive, view.canvas)
    press(drive, *[Key.Key_Right] * 3, Key.Key_Return)
    drive.find("Show all")
    listing = drive.find("Conversations behind the selection")
    tab_to(drive, listing)
    assert [each.row() for each in listing.selectionModel().selectedRows()] == [0]
    press(drive, Key.Key_Return)
    enter(drive, "Mark as kept", "Override")
    comes_to(drive, "Mark as broken")
    assert window.navigator.here().turn == 3
    QTest.keyClick(QApplication.focusWidget(), Key.Key_E, CTRL)
    enter(drive, "Save…")
    name_a_file(drive, tmp_path / "report.html")
    drive.find("Open")
    assert "Sorry, no!" in (tmp_path / "report.html").read_text()
    assert drive.clicks == 0


def test_a_button_that_is_spent_keeps_the_focus_from_its_neighbour(drive, window, workspace):
    window.context.go(places.PromptTest("1. Be kind.\n2. Be brief."))
    enter(drive, "Next", "Move down")
    press(drive, Key.Key_Return)
    rules = window.navigator.current.editor.rules()
    assert [rule.text for rule in rules] == ["Be brief.", "Be kind."]
    press(drive, Key.Key_Tab)
    assert drive.find("Delete rule").hasFocus()


def test_the_copy_keys_copy_the_chart_in_focus(drive, window, workspace):
    make_run(workspace)
    window.context.go(places.Results("first"))
    drive.click("Explore")
    drive.find("Copy the chart")
    view = drive.find(kind=ChartView)
    tab_to(drive, drive.until(lambda: view.canvas))
    QApplication.clipboard().clear()
    press(drive, Key.Key_C, held=CTRL)
    drive.until(lambda: QApplication.clipboard().image().width() == 3200, 5)


def test_a_notice_stays_while_its_button_has_the_focus(drive, window):
    window.toast.say(Notice("Saved.", "Open"))
    for name, stays in (("Open", True), ("Test my prompt", False)):
        tab_to(drive, name)
        window.toast._timer.timeout.emit()
        assert window.toast.isVisible() == stays


def test_arabic_starts_on_the_right_of_an_edit_box(drive, window):
    for text, half in (("مرحبا", 1), ("Hello", 0)):
        window.context.go(places.PromptTest(text))
        box = drive.find("System prompt", QPlainTextEdit)
        drive.settle()
        assert box.cursorRect().x() * 2 // box.width() == half


def test_the_grid_reaches_every_cell_of_both_sides(drive, window, workspace, chat_server):
    make_run(workspace, live_setup(workspace, chat_server))
    window.context.go(
        places.Replay("first", "recorded", "calm", turn=1, rule="sorry", beside="live")
    )
    tab_to(drive, drive.find("Rules by turn"))
    inspector, reached = window.navigator.current.inspector, []
    for key in (Key.Key_Right, Key.Key_Down, Key.Key_Space, Key.Key_Space):
        press(drive, key)
        cell = inspector.focus.cell
        reached.append((cell.call.key.thread.setup, cell.call.key.turn, cell.rule.id))
    assert reached == [
        ("recorded", 2, "sorry"),
        ("recorded", 2, "short"),
        ("live", 2, "short"),
        ("recorded", 2, "short"),
    ]


def test_the_arrows_turn_the_tabs_of_a_review(drive, window, workspace, chat_server):
    judged_run(workspace, chat_server, count=2)
    drive.wait(open_review(window.context, window))
    drive.find("Skip")
    tabs = drive.dialog(ReviewDialog).findChild(QTabBar)
    tab_to(drive, tabs)
    press(drive, Key.Key_Right)
    assert tabs.tabText(tabs.currentIndex()) == "Agreement"


def test_enter_in_a_field_does_not_start_a_paid_diagnosis(drive, window, workspace, chat_server):
    drive.call(lambda: diagnosis.make_run(workspace, chat_server, diagnosis.forgetful))
    window.context.go(places.Results("first"))
    drive.click("Diagnose…")
    drive.dialog(RunDialog)
    button, pressed = drive.find("Ask the model"), []
    button.clicked.connect(pressed.append)
    tab_to(drive, drive.find("Sample", QSpinBox))
    press(drive, Key.Key_Return)
    assert not pressed
