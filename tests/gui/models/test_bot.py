import json

from PySide6.QtWidgets import QApplication, QListWidget, QTabBar

from studio.gui import places
from studio.gui.models.screen import ModelsScreen
from tests.fakes.bot_server import TOKEN, Bot
from tests.gui.test_every_screen import faults_of


def test_a_bot_is_added_by_mouse_from_a_copied_curl_command(drive, context, workspace, chat_server):
    bot = Bot(chat_server)
    screen = drive.show(ModelsScreen(context), 1116, 720)
    screen.visit(places.Models())
    drive.click("Add your first model")
    tabs = drive.find(kind=QTabBar)
    drive.click(tabs, tabs.tabRect(2).center())
    assert faults_of(drive.dialog(), set()) == []
    QApplication.clipboard().setText(bot.curl)
    drive.click("Paste a curl command")
    drive.click("Send a test message")
    answer = drive.find("The bot's answer", QListWidget)
    assert "is my reply" in answer.item(0).text()
    drive.click_item(answer, 0)
    drive.settle()
    assert faults_of(drive.dialog(), set()) == []
    drive.click("Add")

    [card] = drive.until(lambda: list(screen.cards.values()))
    saved = json.loads(card.standing.model.definition)
    paths = [saved[each] for each in ("reply", "session", "steps")]
    assert paths == ["data.answer", "conversation_id", "data.steps"]
    assert saved["body"] == {"query": "{{message}}", "user": "qa", "conversation_id": "{{session}}"}
    assert "Make it the helper" not in drive.text()

    # Saving it unchanged keeps the secret, which the form no longer shows.
    drive.click("Change")
    assert TOKEN not in drive.find("Headers").toPlainText()
    drive.click("Save")
    drive.until(lambda: QApplication.activeModalWidget() is None)
    assert workspace.models.test(workspace.models.all()[0]).ok
    assert not any(
        TOKEN.encode() in each.read_bytes()
        for each in workspace.path.parent.glob("*.db*")
        if each.is_file()
    )
    drive.wait(screen.chat.wind_down())
