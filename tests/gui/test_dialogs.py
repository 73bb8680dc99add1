import asyncio
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from studio.gui.dialogs import PromptDialog, choose_save_path
from studio.gui.tasks import unfinished
from studio.gui.widgets.controls import named
from studio.gui.widgets.layout import column, scrolling
from tests.fakes.replay import make_run
from tests.gui.access import tab_round
from tests.walk.watch import take_census

Key = Qt.Key


def opened(drive, *content, **options):
    dialog = PromptDialog(None, "Title", *content, **options)
    dialog.answers = []
    dialog.finished.connect(dialog.answers.append)
    drive.shown.append(dialog)
    dialog.open()
    assert QTest.qWaitForWindowActive(dialog)
    return dialog


def press(*keys):
    for key in keys:
        QTest.keyClick(QApplication.focusWidget(), key)


@pytest.mark.parametrize(
    ("keys", "danger", "accepted"),
    [
        ((Key.Key_Return,), False, 1),
        ((Key.Key_Escape,), False, 0),
        ((Key.Key_Tab, Key.Key_Return), False, 0),
        ((Key.Key_Return,), True, 0),
        ((Key.Key_Tab, Key.Key_Return), True, 1),
        ((Key.Key_Tab, Key.Key_Space), True, 1),
    ],
)
def test_enter_presses_the_button_in_focus_which_starts_as_the_safe_one(
    drive, keys, danger, accepted
):
    dialog = opened(drive, danger=danger)
    press(*keys)
    assert dialog.answers == [accepted]


def test_the_enter_that_picks_from_a_drop_down_list_does_not_accept_the_dialog(drive):
    box = QComboBox()
    box.addItems(["a", "b"])
    dialog = opened(drive, box)
    box.setFocus()
    for key in (Key.Key_Space, Key.Key_Down, Key.Key_Return):
        QTest.keyClick(dialog.windowHandle(), key)
    assert (box.currentText(), QApplication.activePopupWidget(), dialog.answers) == ("b", None, [])


def test_a_field_added_later_is_tabbed_to_where_it_stands(drive):
    form = column(named(QLineEdit(), "early"))
    dialog = opened(drive, form)
    form.insertWidget(0, named(QLineEdit(), "late"))
    drive.settle()
    stops = [each.accessibleName() or each.text() for each in tab_round(dialog)]
    assert stops == ["Cancel", "OK", "late", "early"]


def test_a_dialog_larger_than_the_screen_scrolls_with_its_buttons_in_sight(drive):
    fields = [QLineEdit() for _ in range(40)]
    dialog = opened(drive, *fields)
    screen = dialog.screen().availableGeometry()
    drive.until(lambda: screen.contains(dialog.frameGeometry()))
    drive.settle()
    assert not dialog.accept_button.visibleRegion().isEmpty()
    assert fields[-1].visibleRegion().isEmpty()
    press(*[Key.Key_Tab] * 39)
    assert fields[-1].hasFocus() and not fields[-1].visibleRegion().isEmpty()


@pytest.mark.parametrize("kind", [QComboBox, QSpinBox])
def test_the_wheel_does_not_change_a_field_in_a_form_that_scrolls(drive, kind):
    field, tall = kind(), QWidget(minimumHeight=2000)
    field.addItems(["a", "b"]) if kind is QComboBox else field.setValue(5)
    drive.show(scrolling(column(field, tall)), 300, 300)
    drive.settle()
    at, none = QPointF(5, 5), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    down = QWheelEvent(
        at, at, QPoint(), QPoint(0, -120), *none, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(field, down)
    assert field.currentText() == "a" if kind is QComboBox else field.value() == 5
    assert not down.isAccepted()


@pytest.mark.parametrize("words", ["About Holdfast", "Share a result…"])
def test_a_dialog_that_was_closed_leaves_nothing_behind(drive, window, workspace, words):
    make_run(workspace)
    [action] = [a for a in window.findChildren(QAction) if a.text().replace("&", "") == words]

    def left_after_a_look():
        action.trigger()
        drive.dialog().reject()
        drive.until(lambda: not window.findChildren(QDialog) and not unfinished())
        return {kind: n for kind, n in take_census(0).kinds.items() if kind.endswith("NoneType")}

    assert left_after_a_look() == left_after_a_look()


def test_a_file_is_not_offered_for_saving_where_holdfast_is_installed(drive, tmp_path, monkeypatch):
    (clone := tmp_path / "clone").mkdir()
    monkeypatch.setattr(sys, "prefix", str(clone / ".venv"))
    QFileDialog().setDirectory(str(clone))
    saving = asyncio.ensure_future(choose_save_path(drive.show(QWidget()), "Save", "a.html"))
    drive.dialog(QFileDialog).accept()
    assert drive.wait(saving).parent in (Path.home(), Path.home() / "Documents")
