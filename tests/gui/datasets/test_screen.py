import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPlainTextEdit

from studio.core.conversation import Aside, Conversation, Step, Tool, Turn
from studio.core.dataset import Content
from studio.gui import places
from studio.gui.datasets.editor import ConversationDialog
from studio.gui.datasets.import_dialog import ImportDialog
from studio.gui.datasets.own_rules_dialog import OwnRulesDialog
from studio.gui.datasets.screen import DatasetsScreen
from tests.fakes.dataset_hub import dataset_hub


@pytest.fixture
def screen(drive, context, workspace, support_desk):
    prompt = (support_desk / "prompt.txt").read_text()
    workspace.datasets.import_file(support_desk / "chats.csv", "desk", prompt=prompt)
    made = drive.show(DatasetsScreen(context), 1116, 690)
    made.visit(places.Datasets())
    drive.until(lambda: made.browser.summary and made.detail.transcript.bubbles)
    return made


def choose(drive, button, *path):
    drive.click(button)
    top = menu = drive.dialog(QMenu)
    for text in path:
        action = next(each for each in menu.actions() if each.text().startswith(text))
        if menu := action.menu():
            menu.aboutToShow.emit()
    top.hide()
    action.trigger()


def ids(screen):
    return screen.workspace.datasets.browsing.ids(screen.browser.found)


def test_an_empty_library_offers_the_next_step_and_takes_a_dropped_file(
    drive, context, support_desk
):
    made = drive.show(DatasetsScreen(context))
    made.visit(places.Datasets())
    drive.find("Published sets…")
    made.visit(places.Datasets(file=support_desk / "chats.csv"))
    drive.click("Import", within=drive.dialog(ImportDialog))
    drive.until(lambda: made.browser.list.count() == 3)


def test_each_turn_shows_the_rules_in_force(screen):
    replies = [each for each in screen.detail.transcript.bubbles if each.role == "assistant"]
    # Five always apply; one more to the first reply, and one where a refund is mentioned.
    assert [each.notes[0].text[0] for each in replies] == ["6", "6", "5", "5"]
    assert "order number" in replies[1].notes[0].folded


def test_search_and_filters_narrow_the_list_and_can_be_taken_off(drive, screen):
    drive.paste(screen.browser.search, "REFUND hurt")
    drive.until(lambda: ids(screen) == ["008"])
    choose(drive, "Filter", "At least", "4 turns")
    drive.click("Show all")
    drive.until(lambda: len(ids(screen)) == 3)
    choose(drive, "Filter", "Rule", "If the customer mentions")
    drive.until(lambda: ids(screen) == ["007", "008"])


def test_an_edit_is_saved_and_can_be_undone(drive, screen, workspace):
    before = workspace.datasets.conversation("desk", "007")
    drive.click("Edit the conversation")
    dialog = drive.dialog(ConversationDialog)
    drive.paste(drive.find("User", QPlainTextEdit), "My\u00a0stove leaks.")
    drive.click("Add a side question")
    drive.paste("Side question", "Which rules hold?")
    drive.click("Save", within=dialog)
    drive.until(lambda: screen.browser.current != before)

    first, *rest = workspace.datasets.conversation("desk", "007").turns
    assert first == Turn(
        "My\u00a0stove leaks.", before.turns[0].reply, (Aside("aside", "Which rules hold?"),)
    )
    assert tuple(rest) == before.turns[1:]
    drive.click("Undo")
    drive.until(lambda: screen.browser.current == before)


def test_an_empty_reply_stays_empty_through_the_editor(drive, screen, workspace):
    before = workspace.datasets.get("desk")
    drive.click_item(screen.browser.list, 2)
    drive.click("Edit the conversation")
    drive.click("Save", within=drive.dialog(ConversationDialog))
    drive.until(lambda: not screen.findChildren(ConversationDialog))
    assert workspace.datasets.get("desk") == before


def test_an_unfinished_conversation_is_refused_and_not_lost(drive, screen):
    choose(drive, "More", "Write a conversation")
    dialog = drive.dialog(ConversationDialog)
    drive.click("Save", within=dialog)
    assert "Turn 1 of “4” is empty" in drive.until(drive.errors)[0]
    assert dialog.isVisible()


def test_conversations_are_tagged_removed_sampled_merged_and_exported(
    drive, screen, workspace, tmp_path
):
    drive.click("Tag the selected conversations")
    drive.paste("Tag", "topic")
    drive.paste("Value", "tents")
    drive.click("Apply")
    drive.until(
        lambda: screen.browser.current and screen.browser.current.tags == {"topic": "tents"}
    )
    drive.click("Remove the selected conversations")
    drive.until(lambda: ids(screen) == ["008", "009"])

    choose(drive, "More", "Take a sample")
    drive.find("Size").setValue(1)
    drive.click("Sample")
    drive.until(lambda: screen.place().name == "desk sample" and screen.browser.list.count() == 1)
    choose(drive, "More", "Merge with")
    others = drive.find("Datasets to merge")
    others.item(0).setCheckState(Qt.CheckState.Checked)
    drive.click("Merge")
    drive.until(lambda: screen.browser.list.count() == 3)

    choose(drive, "More", "Export")
    drive.pick_file(tmp_path / "out.json")
    drive.until((tmp_path / "out.json").exists)
    choose(drive, "More", "Delete")
    drive.click("Delete")
    drive.until(lambda: screen.dataset_list.count() == 2)


def test_run_goes_to_a_new_run_of_the_dataset(drive, screen, context):
    drive.click("Run")
    assert context.visited == [places.NewRun("desk")]


def test_a_long_list_is_read_by_the_page(drive, screen, workspace):
    many = (Conversation(f"c{n}", (Turn(f"Message {n}"),)) for n in range(2_500))
    workspace.datasets.add("many", Content(many))
    screen.visit(places.Datasets("many", "c1234"))
    drive.until(lambda: screen.browser.list.row() == 1234)
    screen.browser.list.choose(2_499)
    drive.until(lambda: [b.text for b in screen.detail.transcript.bubbles] == ["Message 2499"])


def test_a_published_set_is_fetched_by_one_click(drive, screen, monkeypatch):
    with dataset_hub(monkeypatch):
        choose(drive, "New dataset", "Fetch a published set")
        drive.click("Fetch IFEval")
        drive.until(lambda: screen.place().name == "IFEval")
    assert "Apache-2.0 licence" in drive.text(screen)


def test_one_conversations_own_rules_are_edited(drive, screen, workspace):
    screen.detail.setCurrentIndex(1)
    drive.click("Edit its own rules…")
    dialog = drive.dialog(OwnRulesDialog)
    dialog.editor.set_rules(workspace.rules.suggest("Never use emoji."))
    drive.click("Save", within=dialog)
    drive.until(lambda: screen.detail.tabText(1) == "Rules (8)")
    assert list(workspace.datasets.rules("desk").own) == ["007"]


def test_steps_are_folded_inside_their_turn_and_outlast_an_edit(drive, context, workspace):
    turn = Turn("Stock?", "Four.", steps=(Step("stock", "{}", "4"),), reasoning="Look.")
    workspace.datasets.add("shop", Content([Conversation("1", (turn,), tools=(Tool("stock"),))]))
    screen = drive.show(DatasetsScreen(context), 1116, 690)
    screen.visit(places.Datasets())
    drive.until(lambda: screen.detail.transcript.bubbles)
    assert [(note.text, note.folded) for note in screen.detail.transcript.bubbles[1].notes] == [
        ("Used stock", "Given: {}\nResult: 4"),
        ("Reasoning", "Look."),
    ]
    drive.click("Edit the conversation")
    drive.paste("Reply", "Five.")
    drive.click("Save", within=drive.dialog(ConversationDialog))
    drive.until(lambda: not screen.findChildren(ConversationDialog))
    [saved] = workspace.datasets.conversations("shop")
    assert saved.turns == (Turn("Stock?", "Five.", (), turn.steps, "Look."),)
    assert saved.tools == (Tool("stock"),)
