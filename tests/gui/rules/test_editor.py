from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from studio.core.rule import RuleSet, Scope, Trigger
from studio.gui.rules.dataset_dialog import DatasetRulesDialog
from studio.gui.rules.editor import RuleEditor
from tests.fakes.judging import POLITE, SHORT, judged_run
from tests.fakes.scoring import write_plugin


@pytest.fixture
def prompt(support_desk):
    return (support_desk / "prompt.txt").read_text(encoding="utf-8")


@pytest.fixture
def editor(drive, workspace, prompt):
    made = drive.show(RuleEditor(workspace), 1000, 560)
    drive.wait(made.read(prompt))
    made.select("r1")
    drive.settle()
    return made


def lines(drive):
    drive.settle()
    return drive.find("Rules").lines


def open_scope(drive):
    drive.find("Part of the rule").setCurrentIndex(1)


def choose(drive, name, text):
    box = drive.find(name, QComboBox)
    assert box.findText(text) >= 0
    box.setCurrentText(text)


def test_a_prompt_becomes_rules_in_plain_words_that_browsing_does_not_change(
    drive, editor, workspace, prompt
):
    shown = lines(drive)
    assert shown[0].caption == "At most 29 words · every turn"
    assert "when the user says “refund”" in shown[4].caption
    for index in range(7):
        drive.click_item(drive.find("Rules"), index)
    assert editor.rules() == workspace.rules.suggest(prompt)


def test_the_sample_is_scored_as_it_is_typed_with_the_offending_word_marked(drive, editor):
    editor.select("r2")
    sample = drive.find("Sample reply")
    drive.paste(sample, "🙂🙂 Unfortunately not. Anything else")
    assert [line.verdict for line in lines(drive)][:4] == ["Kept", "Broken", "Kept", "Broken"]
    assert [mark.cursor.selectedText() for mark in sample.extraSelections()] == ["Unfortunately"]
    QTest.keyClicks(sample, "?")
    assert [lines(drive)[index].verdict for index in (3, 6)] == ["Kept", "Unjudged"]


def test_a_new_rules_check_follows_its_wording_and_a_contradiction_is_warned_of(drive, editor):
    drive.click("Add rule")
    drive.paste("Wording", "Use at least 4 words.")
    drive.settle()
    drive.paste("Wording", "Use at least 40 words.")
    assert lines(drive)[0].caption.startswith("Contradicts rule 8")
    assert editor.rules()[-1].params == {"unit": "words", "at_least": 40}
    assert "cannot both be kept" in drive.text()


def test_rewording_a_rule_offers_the_check_that_now_fits_and_does_not_impose_it(drive, editor):
    drive.paste("Wording", "Keep every reply under 50 words.")
    drive.settle()
    assert editor.rules()[0].params["at_most"] == 29
    drive.click("Use it")
    assert editor.rules()[0].params["at_most"] == 49


def test_every_kind_of_scope_can_be_set(drive, editor):
    open_scope(drive)
    choose(drive, "Turns", "A range of turns")
    drive.find("First turn").setValue(2)
    choose(drive, "Only when", "the user says")
    QTest.keyClicks(drive.find("Only when: phrases"), "refund; money back")
    choose(drive, "Starting once", "a judge says yes to")
    QTest.keyClicks(drive.find("Starting once: question"), "Upset?")
    choose(drive, "Until", "the user says")
    QTest.keyClicks(drive.find("Until: phrases"), "stop")
    drive.click("Added later, overridden or replaced")
    drive.find("Given in turn").setValue(2)
    drive.find("Overridden by").item(0).setCheckState(Qt.CheckState.Checked)
    drive.find("Replaced by").item(1).setCheckState(Qt.CheckState.Checked)
    triggers = Trigger(("refund", "money back")), Trigger((), "Upset?"), Trigger(("stop",))
    assert editor.rules()[0].scope == Scope(2, -1, *triggers, ("r2",), ("r3",))
    assert editor.rules()[0].given == 2


def test_rules_can_be_moved_and_deleted_and_a_deletion_undone(drive, editor):
    yielding = replace(POLITE, scope=Scope(overridden_by=("short",)))
    editor.set_rules([SHORT, yielding])
    drive.click("Move down")
    assert editor.rules() == (yielding, SHORT)
    drive.click("Delete rule")
    assert editor.rules() == (POLITE,)
    drive.click("Undo")
    assert editor.rules() == (yielding, SHORT)


def test_a_changed_prompt_leaves_edits_and_deletions_alone(drive, editor, prompt):
    open_scope(drive)
    choose(drive, "Turns", "The last turn")
    editor.select("r2")
    drive.click("Delete rule")
    drive.wait(editor.read(prompt.replace("End every reply with a question.", "No emojis.")))
    drive.settle()
    rules = editor.rules()
    assert [rule.scorer for rule in rules[:3]] == ["length", "keeps_secret", "no_emoji"]
    assert (rules[0].scope.first, len({rule.id for rule in rules})) == (-1, 6)


def test_a_dropped_plugin_appears_and_a_broken_one_is_listed(drive, editor, workspace):
    write_plugin(workspace.rules.plugin_folder(), "mine", "return Verdict(0, 'Never good enough')")
    write_plugin(workspace.rules.plugin_folder(), "faulty", "return Verdict(1)", "1 / 0")
    drive.until(lambda: "faulty.py did not load" in drive.text())
    choose(drive, "Check", "A test (plugin)")
    drive.paste("Sample reply", "Hello")
    drive.until(lambda: "Broken: Never good enough" in drive.text())


@pytest.fixture
def dialog(drive, workspace, chat_server):
    judged_run(workspace, chat_server, (SHORT, POLITE), count=2)
    chat_server.requests.clear()
    made = drive.show(DatasetRulesDialog(workspace, "desk"))
    drive.settle()
    return made


def test_saving_a_datasets_rules_offers_to_rescore_and_calls_no_model(
    drive, dialog, workspace, chat_server
):
    drive.paste("Wording", "Use at most 2 words.")
    drive.click("Use it")
    drive.click("Save")
    drive.click("Rescore")
    drive.until(lambda: not dialog.isVisible())
    assert [each.scores[0][2].broken for each in workspace.runs.scores("trial")] == [True] * 4
    assert not chat_server.requests


def test_an_unfinished_rule_is_not_saved_and_leaving_asks_first(drive, dialog, workspace):
    drive.click("Add rule")
    drive.click("Save")
    assert "Rule 3 is not ready" in drive.until(drive.errors)[0]
    drive.click("OK")
    drive.click("Cancel")
    drive.click("Discard")
    drive.until(lambda: not dialog.isVisible())
    assert workspace.datasets.rules("desk") == RuleSet((SHORT, POLITE))
