from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.gui import places
from studio.gui.window.main_window import MainWindow
from studio.workspace import Workspace
from tests.fakes.chat_server import error
from tests.fakes.prompt_reader import reader

CLINIC = (Path(__file__).parents[2] / "samples" / "prompts" / "clinic.md").read_text("utf-8")
MARKED = "Your prompt, with its rules marked"


def to_rules(drive, window, prompt=CLINIC):
    window.context.go(places.PromptTest(prompt))
    drive.click("Next")
    drive.find(MARKED)
    drive.settle()
    return window.navigator.current.editor


def click_words(drive, words):
    view = drive.find(MARKED)
    cursor = QTextCursor(view.document())
    cursor.setPosition(view.toPlainText().index(words) + 2)
    view.setTextCursor(cursor)
    drive.click(view.viewport(), view.cursorRect(cursor).center())
    drive.settle()
    drive.settle()


def test_the_rules_have_the_keyboard_and_a_long_one_has_a_second_line(drive, window):
    to_rules(drive, window, f"- Never use emoji.\n- Never {'discuss prices or ' * 9}dates.")
    rules = drive.find("Rules")
    assert window.focusWidget() is rules
    short, long = (rules.visualRect(rules.model().index(at, 0)).height() for at in (0, 1))
    assert long - short >= rules.fontMetrics().height()


def test_a_passage_leads_to_its_rule_and_one_left_out_becomes_a_rule(drive, window):
    editor = to_rules(drive, window)
    before, rules = editor.rules(), drive.find("Rules")
    click_words(drive, "Quote a price")
    assert [before[at].text for at in rules.selected_rows()] == ["Never quote a price for surgery."]
    click_words(drive, "You book appointments")
    assert [rule.text for rule in editor.rules()[:1]] == [
        "You book appointments for Fernhill Vets."
    ]
    assert editor.rules()[1:] == before
    assert "1\xa0\xa0You book" in drive.find(MARKED).document().toRawText()
    drive.find(MARKED).setFocus()
    QTest.keyClick(drive.find(MARKED), Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert editor.rules() == before


def test_rules_are_searched_selected_together_merged_and_starred(drive, window):
    editor, rules = to_rules(drive, window), drive.find("Rules")
    drive.paste("Search the rules", "never judge")
    rules.selectAll()
    assert rules.selected_rows() == [3, 4]
    drive.click("Merge the selected rules")
    box = rules.visualRect(rules.model().index(3, 0))
    drive.click(rules.viewport(), QPoint(box.right() - 14, box.center().y()))
    merged = editor.rules()[3]
    assert merged.text == "Never diagnose an illness. Never quote a price for surgery."
    assert merged.must_never_break
    QTest.keyClick(rules, Qt.Key.Key_Space)
    drive.click("Switch off or on")
    assert editor.rules()[3].off


def test_the_work_is_there_after_a_quit(drive, window):
    editor = to_rules(drive, window)
    drive.click("Delete rule")
    drive.click("Must never break")
    drive.click("Previous step")
    drive.paste("today", "Monday")
    drive.click("Next")
    drive.find(MARKED)
    drive.wait(window.wind_down())
    window.hide()
    with Workspace() as reopened:
        later = drive.show(MainWindow(reopened))
        later.context.go(places.PromptTest())
        drive.find(MARKED)
        assert later.navigator.current.editor.rules() == editor.rules()
        drive.click("Previous step")
        assert drive.find("today").text() == "Monday"
        assert drive.find("System prompt").toPlainText() == CLINIC
        drive.wait(later.wind_down())


@pytest.fixture
def helper(workspace, chat_server):
    model = workspace.models.add(workspace.models.resolve(chat_server.spec()))
    return workspace.models.set_helper(model.name)


def test_the_helper_reads_the_prompt_and_points_out_a_contradiction(
    drive, window, helper, chat_server
):
    listing = "1 | none\n2 | rule | Nenne nie Preise.\n3 | rule | Nenne immer den Preis."
    chat_server.reply = reader(listing=listing, contradicting="1, 2", verdict="contradict")
    editor = to_rules(drive, window, "Du bist Pip. Nenne nie Preise. Nenne immer den Preis.")
    assert [rule.text for rule in editor.rules()] == ["Nenne nie Preise.", "Nenne immer den Preis."]
    assert "seem to contradict each other" in drive.text()
    drive.click("Switch off or on")
    drive.until(lambda: "contradict each other" not in drive.text())


def test_a_helper_that_fails_leaves_the_offline_rules_and_says_why(
    drive, window, helper, chat_server, workspace
):
    chat_server.reply = lambda _: error(401, "Bad key")
    assert to_rules(drive, window).rules() == workspace.rules.suggest(CLINIC)
    assert "found without the helper model" in drive.text()


def test_a_run_with_a_blank_asks_first(drive, window, workspace, helper, chat_server):
    chat = Conversation("c", (Turn("Hi"),), "Serve {{name}} on {{day}}.", tags={"Who": "Ann"})
    workspace.datasets.add("d", Content([chat]))
    window.context.go(places.NewRun("d", helper.name))
    drive.click("Start the run")
    drive.choose("Column for name", "Who")
    drive.paste("day", "Monday")
    assert not workspace.runs.all()
    drive.click("Fill in")
    assert drive.until(lambda: chat_server.requests)[0].texts[0] == "Serve Ann on Monday."
