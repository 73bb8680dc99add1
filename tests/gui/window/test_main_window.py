import asyncio
import os
import signal
import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from studio.core.dataset import Content
from studio.core.run import Plan, State
from studio.gui import places, tasks, theme
from studio.gui.parts import SECTIONS, open_path
from studio.gui.window.main_window import MainWindow
from studio.workspace import Workspace
from tests.fakes.narrative import write_published
from tests.fakes.replay import CHATS, live_setup, make_run
from tests.gui import access


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    plain = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *plain))


@pytest.mark.parametrize("filled", [False, True])
def test_every_screen_opens_fits_a_small_display_and_names_its_controls(
    drive, window, workspace, filled
):
    if filled:
        make_run(workspace)
    for kind in (kind for section in SECTIONS for kind in section.screens):
        window.context.go(kind())
        drive.settle()
        assert type(window.navigator.here()) is kind and not drive.errors()
        assert [*access.misfits(window, 1280, 720), *access.unnamed(window)] == [], kind


def test_back_and_forward_retrace_the_way(drive, window):
    for words in ("Runs", "Runs", "Replay", "Back", "Back"):
        drive.click(words)
    assert window.navigator.here() == places.Home() and not window.menus.back.isEnabled()
    drive.click("Forward")
    assert isinstance(window.navigator.here(), places.Runs)
    drive.click("Home")
    assert not window.menus.forward.isEnabled()


def test_a_shortcut_opens_a_section(drive, window):
    window.activateWindow()
    drive.until(window.isActiveWindow)
    QTest.keyClick(window, Qt.Key.Key_7, Qt.KeyboardModifier.ControlModifier)
    assert isinstance(window.navigator.here(), places.Replay)


def test_the_theme_and_the_size_are_remembered(drive, window, workspace):
    drive.click("Switch between light and dark")
    window.resize(700, 500)
    size = window.size()
    window.close()
    theme.appearance().set_mode("light")
    again = MainWindow(workspace)
    drive.shown.append(again)
    assert theme.colors() is theme.DARK and again.size() == size
    drive.wait(again.wind_down())


def test_a_file_goes_to_the_screen_for_its_kind(context, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    paths = [tmp_path / "Model.GGUF", tmp_path, tmp_path / "chats.csv"]
    for path in paths:
        open_path(context, path, None)
    kinds = (places.Models, places.Models, places.Datasets)
    assert context.visited == [kind(file=path) for kind, path in zip(kinds, paths, strict=True)]


def test_dropped_chats_are_imported_and_a_dropped_prompt_is_read(
    drive, window, workspace, support_desk
):
    drop(window, support_desk / "chats.csv")
    drive.click("Import")
    drive.until(workspace.datasets.all)
    window.context.go(places.PromptTest())
    drop(window, support_desk / "prompt.txt")
    box = drive.find("System prompt", within=window)
    drive.until(lambda: "MAPLE-4471" in box.toPlainText())


def test_a_run_made_elsewhere_appears_by_itself(drive, window):
    with Workspace() as elsewhere:
        make_run(elsewhere)
    drive.click("first")
    assert window.navigator.here().run == "first"


def test_quitting_awaits_each_hook_even_after_one_fails(drive, window, caplog):
    done = []

    async def fails():
        raise OSError

    async def finishes():
        await asyncio.sleep(0.01)
        done.append(True)

    window.context.before_quit(fails)
    window.context.before_quit(finishes)
    drive.wait(window.wind_down())
    window.context.quit_hooks.clear()
    caplog.clear()
    assert done == [True]


_RESUMING = """
import sys
from studio.gui import app
opened = app.MainWindow
app.MainWindow = lambda workspace: (workspace.runs.start("slow"), opened(workspace))[1]
sys.exit(app.main())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a signal cannot ask a process to quit there")
def test_quitting_the_app_pauses_a_live_run_and_says_nothing(drive, workspace, chat_server):
    workspace.datasets.add("desk", Content(CHATS))
    workspace.runs.create(
        "desk", Plan((live_setup(workspace, chat_server),), 50, concurrency=1), "slow"
    )
    chat_server.latency = 0.3
    with subprocess.Popen(
        [sys.executable, "-c", _RESUMING], stderr=subprocess.PIPE, text=True
    ) as app:
        try:
            drive.until(lambda: len(chat_server.requests) > 3, 120)
            app.send_signal(signal.SIGTERM)
            said = app.communicate(timeout=120)[1]
        finally:
            app.kill()
    run = workspace.runs.get("slow")
    assert (app.returncode, run.state, run.reason) == (0, State.PAUSED, "")
    assert workspace.runs.tally("slow").calls == len(chat_server.requests)
    assert [line for line in said.splitlines() if "This plugin does not" not in line] == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    bare = {name: value for name, value in os.environ.items() if name not in hidden}
    ended = subprocess.run(
        [sys.executable, "-m", "studio"], env=bare, capture_output=True, text=True
    )
    assert ended.returncode == 1 and ended.stderr.startswith("There is no display")


def test_of_two_first_visits_in_quick_succession_the_later_is_shown(drive, window):
    window.welcome()
    window.context.go(places.Runs())
    window.context.go(places.Models())
    drive.until(lambda: type(window.navigator.here()) is places.Models)
    window.context.go(places.Runs())
    window.context.go(places.Home())
    drive.until(lambda: not tasks.unfinished(), seconds=120)
    assert type(window.navigator.here()) is places.Home


@pytest.mark.parametrize("place", [places.Home(), places.Datasets(), places.Models()])
def test_the_narrative_studys_published_folder_can_be_dropped_anywhere(
    drive, window, workspace, tmp_path, place
):
    window.context.go(place)
    drive.settle()
    drop(window, write_published(tmp_path))
    drive.click("Import")
    [made] = drive.until(workspace.datasets.all)
    assert made.conversation_count == 2 * 3
    assert made.about.headline.measure == "fair_verdicts"


def test_a_small_window_folds_its_sidebar_and_a_smaller_one_scrolls(drive, window, workspace):
    make_run(workspace)
    window.context.go(places.Replay("first"))
    drive.find("Rules by turn")
    window.resize(960, 510)
    drive.settle()
    assert not drive.find("Datasets").text() and list(access.misfits(window, 960, 510)) == []
    window.resize(640, 400)
    drive.settle()
    assert "What QWidget holds has to be scrolled" in access.misfits(window, 640, 400)
    assert window.size().toTuple() == (640, 400)
