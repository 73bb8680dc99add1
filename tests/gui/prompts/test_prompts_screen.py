from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication, QTabWidget

from studio.core.run import State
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
    drive.click("No new rules")
    drive.until(lambda: "Version 2 · " in drive.text())
    adopted = workspace.prompts.get("shop").current
    assert (adopted.text, len(adopted.rules)) == (FIXED, 2)
    window.context.go(places.Home())
    drive.click("Open this result")
    assert window.navigator.here().run == "first"


def test_a_prompt_keeps_its_blanks_from_the_first_paste_to_the_next_version(
    drive, window, workspace, tmp_path
):
    written = "You work for {{shop}}.\n\n- Never refund more than ${{most}}."
    (tmp_path / "chats.csv").write_text("id,user,assistant\n1,Hi,Hello\n")
    window.context.go(places.PromptTest(written))
    drive.paste("shop", "Pots")
    drive.paste("most", "100")
    for words in ("Next", "Next", "From a file"):
        drive.settle()
        drive.click(words)
    drive.pick_file(tmp_path / "chats.csv")
    drive.click("Import")
    drive.find("Start the run")
    assert workspace.prompts.proposals("chats", written) == ()
    window.context.go(places.Prompts())
    drive.click("New version…")
    assert drive.find("The new wording").toPlainText() == written
    drive.paste("most", "150")
    drive.click("Save as version 2")
    drive.until(lambda: "Version 2 · " in drive.text())
    [chat] = workspace.datasets.conversations("chats")
    assert chat.system == "You work for Pots.\n\n- Never refund more than $150."
    assert [r.text for r in workspace.prompts.rules("chats")] == ["Never refund more than $150."]
    # A fix is written into the filled text.
    drive.call(lambda: workspace.prompts.save("chats", f"{chat.system}\n- Be kind."))
    assert workspace.prompts.get("chats").template().text == f"{written}\n- Be kind."


@pytest.mark.parametrize("answer", ["Go on", "Cancel"])
def test_last_weeks_spend_cap_does_not_stop_this_weeks_run(
    drive, window, workspace, chat_server, answer
):
    bot = drive.call(lambda: open_shop(workspace, chat_server, count=2))
    shop = chat_server.reply
    chat_server.reply = lambda body: "kept" if body["model"] == "judge" else shop(body)
    judge = workspace.models.add(replace(bot, name="Judge", source="judge"))
    # One verdict may take 2,048 tokens at $2 a million, which is more than this.
    plan = replace(workspace.runs.get("first").plan, judge=judge, spend_cap=0.004)
    drive.call(lambda: workspace.runs.execute(workspace.runs.extend("first", plan).name))
    drive.call(lambda: workspace.prompts.save("shop", f"{PROMPT}- Never give legal advice."))
    window.context.go(places.Prompts())
    for words in ("Run again…", "Start the run"):
        drive.click(words)
    drive.find("Go on")
    drive.click(answer)
    drive.until(lambda: [run.state for run in workspace.runs.all()] == [State.FINISHED] * 2)
    drive.call(workspace.runs.wait)
    agreed = answer == "Go on"
    assert workspace.runs.get("first").plan.spend_cap == (0.008 if agreed else 0.004)
    assert workspace.runs.outdated("first") != agreed and not drive.errors()
