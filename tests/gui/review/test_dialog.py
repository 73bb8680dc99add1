import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTabBar, QWidget

from studio.gui.review.dialog import ReviewDialog, open_review
from studio.workspace.review import ReviewApi
from tests.fakes.judging import honest_label, judged_run


@pytest.fixture
def dialog(drive, context, workspace, chat_server):
    judged_run(workspace, chat_server)
    drive.wait(open_review(context, drive.show(QWidget())))
    made = drive.dialog(ReviewDialog)
    made.activateWindow()
    assert QTest.qWaitForWindowActive(made)
    return made


def reply(drive):
    return drive.find("Conversation").bubbles[-1].text


def press(key):
    QTest.keyClick(QApplication.focusWidget(), key)


def test_a_sitting_by_keyboard_is_blind_and_ends_in_the_agreement(drive, dialog, context):
    for _ in range(40):
        key = "1" if honest_label(reply(drive)) == "kept" else "2"
        assert not any(word in drive.text(dialog) for word in ("Alpha", "Beta", "insults", "Kappa"))
        press(key)
    drive.until(lambda: "Nothing left to label" in drive.text(dialog))
    dialog.findChild(QTabBar).setCurrentIndex(1)
    drive.until(lambda: "on 30 of 40 labels. Kappa is 0.50" in drive.text(dialog))
    assert "10 disagreements" in drive.text(dialog)
    drive.click("Open in Replay")
    assert (context.visited[0].run, context.visited[0].setup) == ("trial", "Beta")


def test_a_note_may_hold_digits_and_a_slip_can_be_corrected(drive, dialog, workspace):
    first = workspace.review.queue("trial")[0]
    assert reply(drive) == first.reply
    press("n")
    QTest.keyClicks(QApplication.focusWidget(), "see line 2")
    press(Qt.Key.Key_Return)
    press("1")
    press(Qt.Key.Key_Left)
    press("2")
    drive.click("Done")

    def labels():
        past = workspace.review.history("trial", first.call_id, "polite")
        return [(e.score.value, e.score.reason) for e in past if e.score.author.kind == "person"]

    drive.until(lambda: labels() == [(1, "see line 2"), (0, "see line 2")])


def test_labels_that_are_slow_to_save_do_not_end_the_sitting_early(drive, dialog, monkeypatch):
    drive.find("Conversation")
    disk = threading.Event()
    monkeypatch.setattr(ReviewApi, "label", lambda *_: disk.wait(30))
    for _ in range(40):
        drive.until(lambda: "Picking replies" not in drive.text(dialog))
        assert "Nothing left to label" not in drive.text(dialog)
        press("1")
    disk.set()
    drive.until(lambda: "Nothing left to label" in drive.text(dialog))
