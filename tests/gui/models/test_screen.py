import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit, QRadioButton

from studio.core.model import Model, Price
from studio.engines.local.shortlist import STARTER
from studio.gui import places
from studio.gui.models.local_status import LocalStatus
from studio.gui.models.screen import ModelsScreen
from tests.fakes.chat_server import completion
from tests.gui.access import tab_round

KEY = "sk-planted-0123456789abcdefXYZ"


@pytest.fixture
def screen(drive, context):
    made = drive.show(ModelsScreen(context), 1116, 720)
    made.visit(places.Models())
    yield made
    drive.wait(made.chat.wind_down())


@pytest.fixture
def card(drive, workspace, chat_server, screen):
    workspace.models.add(workspace.models.resolve(chat_server.spec()))
    screen.visit(places.Models())
    return drive.until(lambda: screen.cards.get("fake"))


def says(drive, words):
    drive.until(lambda: words in drive.text())


def test_a_model_is_added_with_a_pasted_key_after_a_wrong_one_is_explained(
    drive, screen, workspace, chat_server
):
    chat_server.key, chat_server.models = KEY, ["only-one"]
    drive.click("Add your first model")
    drive.click("vLLM")
    drive.paste("Address", chat_server.url)
    drive.paste("API key", "sk-wrong-wrong-wrong")
    drive.click("List models")
    says(drive, "refused the API key")
    drive.paste("API key", f" {KEY} ")
    drive.click("List models")
    drive.click("Test connection")
    says(drive, "Connected")
    drive.click("Add")

    drive.until(lambda: "only-one" in screen.cards)
    assert workspace.models.all() == [
        Model("only-one", "api", "only-one", (chat_server.url,), "vllm")
    ]
    assert "Key in memory" in drive.text()
    drive.click("Test connection")
    says(drive, "Ready")
    assert KEY not in drive.text()


def test_a_key_typed_for_one_provider_is_cleared_on_choosing_another(drive, screen):
    drive.click("Add a model")
    drive.paste("API key", KEY)
    drive.click("Groq")
    assert drive.find("API key", QLineEdit).text() == ""


def test_tab_comes_to_the_chosen_provider_and_arrows_stay_among_them(drive, card):
    drive.click("Change")
    [radio] = [each for each in tab_round(drive.dialog()) if isinstance(each, QRadioButton)]
    assert radio.text() == "Another server"
    radio.setFocus()
    QTest.keyClick(radio, Qt.Key.Key_Left)
    assert drive.find("SGLang").hasFocus() and "30000" in drive.find("Address").text()


def test_a_bad_price_is_explained_in_place_and_a_good_one_is_saved(drive, card, workspace):
    assert "Price unknown" in drive.text(card)
    drive.click("Edit price")
    drive.paste("$ per million tokens in", "2.5")
    drive.click("Save")
    says(drive, "Give both prices")
    drive.paste("$ per million tokens out", "10")
    drive.paste("Family", "Llama 3")
    drive.find("Training stage", QComboBox).setCurrentText("Base")
    drive.click("Save")
    says(drive, "$2.50 in, $10.00 out")
    saved = workspace.models.get("fake")
    assert (saved.price, saved.family, saved.stage) == (Price(2.5, 10), "Llama 3", "base")


def test_a_removed_model_comes_back_on_undo(drive, context, screen, card, workspace):
    notices, before = [], workspace.models.all()
    context.noticed.connect(notices.append)
    drive.click("Remove")
    drive.until(lambda: notices and not screen.cards)
    assert workspace.models.all() == []
    drive.wait(notices[0].on_action())
    assert workspace.models.all() == before


def test_new_run_starts_from_the_cards_model(drive, context, card):
    drive.click("New run")
    assert context.visited == [places.NewRun(model="fake")]


def say(drive, screen, text):
    before = len(screen.chat.transcript.bubbles)
    drive.paste("Message", text)
    drive.click("Send")
    drive.until(lambda: len(screen.chat.transcript.bubbles) == before + 2)
    drive.find("Send")


def test_the_chat_sends_its_history_without_the_reasoning(drive, screen, card, chat_server):
    chat_server.script.append(completion("Hello <b>you</b>", reasoning_content="Hm."))
    drive.click("System prompt")
    drive.paste("System prompt text", "Be brief.")
    say(drive, screen, "Hi")
    say(drive, screen, "Again")
    assert chat_server.requests[-1].texts == ["Be brief.", "Hi", "Hello <b>you</b>", "Again"]
    bubbles = screen.chat.transcript.bubbles
    assert bubbles[1].notes[0].folded == "Hm."
    assert bubbles[3].text == "You said: Again"


def test_a_message_that_fails_goes_back_in_the_box_and_works_once_put_right(
    drive, screen, card, chat_server, workspace
):
    chat_server.key = KEY
    drive.paste("Message", "Hi")
    drive.click("Send")
    says(drive, "needs an API key")
    assert screen.chat.field.text() == "Hi"
    workspace.models.set_key(card.standing.model, KEY)
    say(drive, screen, "Hi")
    assert screen.chat.transcript.bubbles[1].text == "You said: Hi"


def test_stop_gives_up_on_a_reply_that_is_slow(drive, screen, card, chat_server):
    chat_server.latency = 600
    drive.paste("Message", "Hi")
    drive.click("Send")
    drive.until(lambda: chat_server.requests)
    drive.click("Stop")
    drive.find("Send")
    assert (screen.chat.field.text(), screen.chat.transcript.bubbles) == ("Hi", [])


def test_the_starter_model_is_saved_and_fetched_in_one_click(drive, screen, workspace, monkeypatch):
    fetched = []
    monkeypatch.setattr(LocalStatus, "download", lambda status: fetched.append(status))
    drive.click("Get the starter model")
    drive.until(lambda: fetched)
    assert workspace.models.all() == [STARTER]
    assert fetched == [screen.cards[STARTER.name].status]


@pytest.mark.model
def test_a_dropped_gguf_file_is_added(drive, screen, workspace, smol_gguf):
    screen.visit(places.Models(file=smol_gguf))
    drive.click("Add")
    drive.until(lambda: screen.cards)
    assert [(each.kind, each.source) for each in workspace.models.all()] == [
        ("gguf", str(smol_gguf))
    ]
