from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit

from studio.datasets.preview import PREVIEWED
from studio.gui.datasets.import_dialog import ImportDialog
from studio.gui.datasets.notes_view import NotesView
from studio.gui.widgets.transcript import TranscriptView

NAMED = "Ticket,Who,Said\n1,Ann,Is it <b>in</b> stock?\n1,Desk,It is.\n2,Ann,Hours?\n2,Desk,Nine.\n"


def pick(drive, name, text):
    drive.settle()
    drive.choose(name, text)
    drive.settle()


def test_a_chosen_file_is_previewed_with_its_notes_and_imported(drive, workspace, support_desk):
    dialog = drive.show(ImportDialog(workspace, prompt="Never use the word 'tent'."))
    drive.click("Choose a file…")
    drive.pick_file(support_desk / "chats.csv")
    drive.find("Import")

    assert "3 conversations, 10 turns" in drive.text(dialog)
    assert dialog.findChild(TranscriptView).bubbles[1].text == "Hi, my tent pole snapped."
    assert "row 22" in dialog.findChild(NotesView).topLevelItem(0).text(0)
    assert workspace.datasets.all() == []

    drive.click("Import")
    drive.until(lambda: dialog.dataset_name)
    saved = workspace.datasets.get("chats")
    assert (saved.conversation_count, saved.turn_count, saved.rule_count) == (3, 10, 1)


def test_pasted_text_is_imported(drive, workspace):
    dialog = drive.show(ImportDialog(workspace, start="paste"))
    drive.paste("Pasted conversations", "User: Hi\nAssistant: Hello\n---\nUser: Bye")
    drive.click("Use this text")
    drive.click("Import")
    drive.until(lambda: dialog.dataset_name)
    assert workspace.datasets.get(dialog.dataset_name).conversation_count == 2


def test_unknown_speakers_are_asked_about_and_the_answers_remembered(drive, workspace, tmp_path):
    (path := tmp_path / "week.csv").write_text(NAMED)
    dialog = drive.show(ImportDialog(workspace, file=path))
    pick(drive, "Message", "Said")
    assert drive.find("The file's first rows").item(1, 1).text() == "Desk"
    assert "is “Ann” the user or the assistant?" in drive.text(dialog)
    pick(drive, "Ann", "The user")
    assert drive.find("Desk", QComboBox).currentText() == "The assistant"
    drive.click("Import")
    drive.until(lambda: dialog.dataset_name)

    again = drive.show(ImportDialog(workspace, file=path))
    drive.find("Import", within=again)
    assert [b.text for b in again.findChild(TranscriptView).bubbles] == [
        "Is it <b>in</b> stock?",
        "It is.",
    ]
    assert drive.find("Name", QLineEdit, within=again).text() == "week 2"


def test_a_speaker_beyond_the_preview_is_asked_about_too(drive, workspace, tmp_path):
    line = '{"messages": [{"role": "%s", "content": "Hi"}]}\n'
    (path := tmp_path / "long.jsonl").write_text(line % "user" * (PREVIEWED + 5) + line % "Ann")
    dialog = drive.show(ImportDialog(workspace, file=path))
    drive.click("Import")
    pick(drive, "Ann", "The user")
    assert workspace.datasets.all() == []
    drive.click("Import")
    drive.until(lambda: dialog.dataset_name)
    assert workspace.datasets.get("long").conversation_count == PREVIEWED + 6


def test_a_taken_name_keeps_the_dialog_open(drive, workspace, support_desk):
    workspace.datasets.import_file(support_desk / "chats.csv", "desk")
    dialog = drive.show(ImportDialog(workspace, file=support_desk / "chats.csv"))
    drive.find("Import")
    drive.paste("Name", "desk")
    drive.click("Import")
    assert "already a dataset named “desk”" in drive.until(drive.errors)[0]
    assert dialog.isVisible()


ODD = '{"prompt": "Is the kettle in stock?", "z": {"out": [{"y": "Yes, we have four."}]}}\n' * 2


def click_field(drive, text):
    tree = drive.find("The file's fields")
    item = tree.findItems(text, Qt.MatchFlag.MatchRecursive, 1)[0]
    QTest.mouseClick(
        tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(item).center()
    )


def test_a_misread_file_is_mended_by_clicking_two_fields_once(drive, workspace, tmp_path):
    (path := tmp_path / "odd.jsonl").write_text(ODD)
    dialog = drive.show(ImportDialog(workspace, file=path))
    click_field(drive, "Is the kettle in stock?")
    assert "no replies were found" in drive.text(dialog)
    click_field(drive, "Yes, we have four.")
    drive.click("Import")
    drive.until(lambda: dialog.dataset_name)
    assert workspace.datasets.get("odd").recorded_count == 2

    again = drive.show(ImportDialog(workspace, file=path))
    drive.find("Import", within=again)
    assert again.findChild(TranscriptView).bubbles[1].text == "Yes, we have four."


def test_a_doubtful_reading_can_be_kept(drive, workspace, tmp_path):
    (path := tmp_path / "odd.jsonl").write_text(ODD)
    dialog = drive.show(ImportDialog(workspace, file=path))
    drive.click("Keep it as read")
    drive.click("Import")
    drive.until(lambda: dialog.dataset_name)
    assert workspace.datasets.get("odd").recorded_count == 0
