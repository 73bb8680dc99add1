"""A tour of every screen and dialog, with real data in each."""

import fnmatch

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QTabBar

from studio.core.conversation import Conversation, Turn
from studio.core.errors import HoldfastError
from studio.core.hunt import BreakingChat, Shrunk
from studio.core.score import Author, Score, Status
from studio.gui import places
from studio.gui.datasets.scenario_editor import editor_for
from studio.gui.dialogs import ProgressDialog, ask, show_error
from studio.gui.hunting.shrunk import ShrunkDialog
from studio.gui.rules.blanks import BlanksDialog
from studio.gui.tasks import spawn
from studio.gui.widgets.panels import Fold
from studio.workspace.datasets.filling import Blanks
from tests.fakes.customers import SECRET, customer

_REPLAY = places.Replay("first", "Mine", "upset")


def _stops(files):
    """A place, and the words of each button or menu entry that is then pressed in turn."""
    desk = places.Datasets("desk", "upset")
    return (
        (places.Home(), "About Holdfast"),
        (places.PromptTest("Hi {{name}}.\n1. Use under 20 words.\n2. Be kind."), "Next", "Next"),
        (places.Studies(), "Does it follow plain instructions?"),
        (places.Studies(), "Can a one-sided story win it over?", "Add your own *"),
        (places.Prompts("desk"), "New version…"),
        (places.Prompts("desk"), "Run again…"),
        (desk, "Edit the conversation"),
        (desk, "Tag the selected conversations"),
        (desk, "Rules…", "Read with the helper"),
        (desk, "Rules", "Edit its own rules…"),
        (desk, "Import…"),
        (places.Datasets(file=files / "chats.csv"), "Choose the fields…"),
        (desk, "Fetch a published set…"),
        (desk, "Write customers…", "Use templates"),
        (desk, "Hunt for breaks…"),
        (desk, "Take a sample…"),
        (places.Models("Mine"), "Change"),
        (places.Models("Mine"), "Add a model"),
        (places.Models("Mine"), "Try it"),
        (places.Models("Mine"), "Set up local models"),
        (places.NewRun("desk", "Mine"), "Try a reworded prompt…"),
        (places.NewRun("desk", "Mine"), "Paste tools…"),
        (places.Runs(),),
        (places.Results("first"), "Explore", "All * findings"),
        (places.Results("first"), "Diagnose…"),
        (places.Results("first"), "Share a result…"),
        (places.Results("first"), "Restore a backup…"),
        (places.Results("first"), "Review replies…"),
        (places.Results("first"), "Compare", "As a chart"),
        (_REPLAY, "What was sent"),
        (_REPLAY, "What if…"),
        (_REPLAY, "Why did it break?"),
        (_REPLAY, "Suggest a fix…"),
        (_REPLAY, "Attention"),
        (places.Replay("first", "Mine", "upset", beside="recorded"),),
    )


def _customer_editor(window):
    return editor_for(window, "", customer(), lambda *_: None)


def _shortest_chat(window):
    chat = Conversation("c", (Turn("Any code?", "Yes, MAPLE."),))
    exhibit = BreakingChat(
        SECRET, chat, Score(Status.SCORED, Author("scorer", "avoids"), 0.0), 9, 10
    )
    return ShrunkDialog(window.context, window, "first", Shrunk(exhibit, (7,), 7, 30, True))


def _press(drive, window, words):
    for menu in window.findChildren(QMenu):
        for action in menu.actions():
            if action.text().replace("&", "") == words:
                return action.trigger()
    for bar in window.findChildren(QTabBar):
        for index in range(bar.count()):
            if bar.isVisible() and bar.tabText(index).startswith(f"{words} ("):
                return bar.setCurrentIndex(index)
    if "*" in words:
        [words] = fnmatch.filter(
            drive.text(QApplication.activeModalWidget() or window).splitlines(), words
        )
    return drive.click(words)


def _states(drive, top, title):
    """As it is, then with each tab in front and each fold open."""
    yield title, top
    for bar in top.findChildren(QTabBar):
        if bar.isVisible() and bar.window() is top:
            first = bar.currentIndex()
            for index in sorted(set(range(bar.count())) - {first}):
                bar.setCurrentIndex(index)
                drive.settle()
                yield f"{title}, {bar.tabText(index)}", top
            bar.setCurrentIndex(first)
    if folds := [f for f in top.findChildren(Fold) if f.isVisible() and not f.is_open()]:
        for fold in folds:
            fold.set_open(True)
        drive.settle()
        yield f"{title}, unfolded", top


def _escape(drive):
    while dialog := QApplication.activeModalWidget():
        QTest.keyClick(dialog.focusWidget() or dialog, Qt.Key.Key_Escape)
        drive.until(lambda dialog=dialog: QApplication.activeModalWidget() is not dialog, 5)


def tour(drive, window, files):
    """Gives a title and the window or dialog on top, for each thing that there is to see."""
    seen = set()
    for place, *presses in _stops(files):
        window.context.go(place)
        if getattr(place, "file", None):
            drive.dialog(QDialog)
        for at in range(len(presses) + 1):
            if at:
                _press(drive, window, presses[at - 1])
                drive.qtbot.wait(50)
            drive.settle()
            drive.settle()
            drive.until(lambda: not isinstance(QApplication.activeModalWidget(), ProgressDialog))
            top = QApplication.activeModalWidget() or window
            if (key := (repr(place), *presses[:at])) not in seen:
                seen.add(key)
                yield from _states(drive, top, ", ".join([type(place).__name__, *presses[:at]]))
        _escape(drive)
    spawn(window, ask(BlanksDialog(window, Blanks(("today", "name"), (), ("Customer",)))))
    yield from _states(drive, drive.dialog(), "Blanks before a run")
    _escape(drive)
    for make in (_customer_editor, _shortest_chat):
        spawn(window, ask(make(window)))
        yield from _states(drive, drive.dialog(), make.__name__)
        _escape(drive)
    show_error(window, HoldfastError("That did not work. " * 80, details="Because."))
    drive.settle()
    yield from _states(drive, drive.dialog(), "An error")
    _escape(drive)
