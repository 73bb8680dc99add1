"""Uses the window with no mouse: each key goes to whatever has the focus."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

Key = Qt.Key
CTRL, ALT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier


def press(drive, *keys, held=Qt.KeyboardModifier.NoModifier):
    for key in keys:
        popup = QApplication.activePopupWidget()
        target = (popup.focusWidget() or popup) if popup else QApplication.focusWidget()
        QTest.keyClick(target, key, held)
        drive.settle()


def activate(drive, top):
    """As a window manager would."""
    top.activateWindow()
    drive.until(lambda: QApplication.activeWindow() is top)


def tab_to(drive, target):
    drive.settle()
    widget = drive.find(target) if isinstance(target, str) else target
    activate(drive, widget.window())
    for _ in range(80):
        if not widget.hasFocus():
            QTest.keyClick(QApplication.focusWidget(), Key.Key_Tab)
    assert widget.hasFocus()


def enter(drive, *names):
    for name in names:
        tab_to(drive, name)
        press(drive, Key.Key_Return)


def write(drive, name, text):
    tab_to(drive, name)
    QTest.keyClick(QApplication.focusWidget(), Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    for at, line in enumerate(text.split("\n")):
        press(drive, *[Key.Key_Return] * bool(at))
        QTest.keyClicks(QApplication.focusWidget(), line)


def hold(drive, key):
    """What a key sends once it has been down for a moment."""
    repeat = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, "", True)
    QApplication.sendEvent(QApplication.focusWidget(), repeat)
    drive.settle()


def name_a_file(drive, path):
    activate(drive, drive.dialog(QFileDialog))
    field = QApplication.focusWidget()
    QTest.keyClicks(field, str(path))
    QTest.keyClick(field, Key.Key_Return)


def comes_to(drive, target):
    """The focus gets there with no Tab."""
    widget = drive.find(target) if isinstance(target, str) else target
    activate(drive, widget.window())
    drive.until(widget.hasFocus, 5)


def pick(drive, button, *entries):
    """From the menu of a button, and on through its submenus."""
    tab_to(drive, button)
    reached = []

    def go_down():
        for words in entries:
            menu = QApplication.activePopupWidget()
            for _ in menu.actions():
                if _marked(menu) != words:
                    QTest.keyClick(menu, Key.Key_Down)
            reached.append(_marked(menu))
            QTest.keyClick(menu, Key.Key_Return)

    # Some menus run a loop of their own, so the key that opens one returns only once it closes.
    QTimer.singleShot(0, go_down)
    press(drive, Key.Key_Return)
    drive.until(lambda: reached)
    assert tuple(reached) == entries


def _marked(menu):
    return menu.activeAction() and menu.activeAction().text().replace("&", "")
