import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from studio.core.model import Model
from studio.engines.local import machine
from studio.engines.local.shortlist import STARTER
from studio.gui.models.local_page import LocalModelPage
from studio.gui.models.local_status import LocalStatus
from tests.fakes.model_files import folder_files, gguf_bytes, write


@pytest.fixture(autouse=True)
def engines_installed(monkeypatch):
    monkeypatch.setattr(machine, "missing_engine", lambda kind: "")


@pytest.fixture
def page(drive, workspace, hub, tmp_path):
    write(tmp_path, {".lmstudio/models/a/b/<b>mine.gguf": gguf_bytes()})
    shown = drive.show(LocalModelPage(workspace), 632, 420)
    drive.settle()
    return shown


def test_with_nothing_on_disk_the_starter_is_chosen(drive, workspace, hub):
    page = drive.show(LocalModelPage(workspace), 632, 420)
    drive.settle()
    assert page.model() == STARTER


def test_a_model_on_disk_is_chosen_before_the_starter_download(drive, page, hub):
    assert page.model().source.endswith("mine.gguf")
    mine = page.table.topLevelItem(1)
    assert [mine.text(n) for n in (0, 2, 3, 4, 5)] == [
        "<b>mine",
        "Q8_0",
        "4,096",
        "Chat",
        "LM Studio",
    ]
    drive.click_item(page.table, 0)
    assert page.model() == STARTER
    assert hub.requests == []


def test_a_hub_id_gives_a_choice_of_quantisation(drive, page, hub):
    hub.repositories["maker/m"] = {
        "m-Q2_K.gguf": b"1",
        "m-Q4_K_M.gguf": b"12",
        "m-Q8_0.gguf": b"123",
    }
    QTest.keyClicks(page.repository, "maker/m")
    QTest.keyClick(page.repository, Qt.Key.Key_Return)
    drive.until(page.forms.isVisible)
    assert page.model().source == "maker/m/m-Q4_K_M.gguf"
    page.forms.setCurrentIndex(2)
    assert page.model().source == "maker/m/m-Q8_0.gguf"
    QTest.keyClicks(page.repository, "x")
    assert page.model() is None
    drive.click("Look up")
    drive.until(lambda: "no such model" in page.note.text())


def test_a_chosen_file_is_selected_or_its_fault_explained(drive, page, tmp_path):
    write(tmp_path, {"good.gguf": gguf_bytes(), "cut.gguf": gguf_bytes()[:-9]})
    drive.click("Choose a file…")
    drive.pick_file(tmp_path / "good.gguf")
    drive.until(lambda: page.model() and page.model().name == "good")
    page.choose(tmp_path / "cut.gguf")
    drive.until(lambda: "is incomplete" in page.note.text())
    assert page.model() is None


def test_a_card_explains_a_gate_and_is_ready_after_its_download(drive, workspace, hub):
    hub.repositories["maker/chat"] = folder_files()
    hub.gated.add("maker/chat")
    status = drive.show(LocalStatus(workspace, Model("chat", "torch", "maker/chat")), 500, 200)
    drive.click("Download")
    drive.until(lambda: "is gated" in status.note.text())
    hub.gated.clear()
    drive.click("Download")
    drive.until(lambda: status.state.text() == "Ready")
    assert "BF16 · 2,048 tokens of context" in drive.text(status)
    assert "Fits" in drive.text(status)


def test_a_card_says_when_its_file_is_gone(drive, workspace, tmp_path):
    status = drive.show(LocalStatus(workspace, Model("m", "gguf", str(tmp_path / "m.gguf"))))
    drive.until(lambda: status.state.text() == "Cannot run")
    assert "There is no GGUF file at" in status.note.text()


@pytest.mark.model
def test_a_card_shows_the_device_that_the_model_really_loaded_on(
    drive, workspace, smol_gguf, monkeypatch
):
    pytest.importorskip("llama_cpp")
    monkeypatch.setenv("HOLDFAST_DEVICE", "cpu")
    status = drive.show(LocalStatus(workspace, Model("m", "gguf", str(smol_gguf))), 500, 200)
    drive.click("Test")
    drive.until(lambda: "Loaded on CPU, in Q8_0" in drive.text(status))
