from dataclasses import replace

from PySide6.QtWidgets import QApplication, QTabWidget

from studio.gui import places
from studio.gui.prompts.fix_dialog import FixDialog
from studio.gui.prompts.version_dialog import VersionDialog
from tests.fakes.shop import FIXED, PROMPT, chats, open_shop


def test_a_new_version_is_run_again_in_two_clicks_and_opens_on_what_changed(
    drive, window, workspace, chat_server
):
    drive.call(lambda: open_shop(workspace, chat_server))
    drive.call(lambda: workspace.prompts.keep_regression("shop", next(chats(1, 101)), "r2"))
    window.context.go(places.Prompts())
    drive.click("New version…")
    dialog = drive.dialog(VersionDialog)
    drive.paste("The new wording", FIXED.replace("30", "25"))
    drive.paste("Note", "Say what to do instead")
    drive.find("Save as version 2")
    assert "to “Keep every reply under 25 words.”" in drive.text(dialog)
    drive.click("Save as version 2")
    drive.until(lambda: "1 run was scored under earlier rules" in drive.text())
    drive.clicks = 0
    drive.click("Run again…")
    drive.find("Start the run")
    drive.click("Start the run")
    drive.until(lambda: "18 conversations better, 0 worse" in drive.text(), 90)
    assert drive.clicks == 2
    drive.call(workspace.runs.wait)
    window.context.go(places.Prompts())
    table = window.navigator.current.history.table
    drive.until(lambda: table.columnCount() == 2 and table.item(1, 1).text() == "held all 24")
    assert table.item(1, 0).text() == "broke 18 of 24"
    window.navigator.current.findChild(QTabWidget).setCurrentIndex(1)
    drive.click("Copy this version")
    assert QApplication.clipboard().text() == FIXED.replace("30", "25")


def test_a_weak_rule_is_fixed_proven_and_adopted(drive, window, workspace, chat_server):
    bot = drive.call(lambda: open_shop(workspace, chat_server))
    workspace.models.add(replace(bot, name="Writer", source="writer"))
    workspace.models.set_helper("Writer")
    window.context.go(places.Results("first"))
    drive.find("Suggest a fix…")
    drive.click("Suggest a fix…")
    dialog = drive.dialog(FixDialog)
    drive.paste("The prompt", PROMPT.replace("30", "300"))
    drive.until(lambda: "weakens the rule" in dialog.verdict.text())
    drive.click("Suggest an edit")
    drive.find("Test the change", within=dialog, seconds=90)
    drive.click("Test the change", within=dialog)
    drive.find("Adopt as version 2", within=dialog, seconds=90)
    assert dialog.verdict.text().startswith("Better. On 16 held-back conversations")
    drive.click("Close", within=dialog)
    drive.click("Suggest a fix…")
    dialog = drive.dialog(FixDialog)
    drive.find("Adopt as version 2", within=dialog)
    drive.click("Adopt as version 2", within=dialog)
    drive.until(lambda: "Version 2 · " in drive.text())
    assert workspace.prompts.get("shop").current.text == FIXED
