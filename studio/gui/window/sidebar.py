"""The list of sections down the left of the window."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QBoxLayout, QButtonGroup, QFrame

from studio.gui.parts import SECTIONS
from studio.gui.theme import Space, app_icon
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.text import Label, tip


class Sidebar(QFrame):
    chosen = Signal(int)

    def __init__(self, back: QAction, forward: QAction, switch_theme: QAction) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        logo = Label()
        logo.setPixmap(app_icon().pixmap(QSize(24, 24), self.devicePixelRatio()))
        self._name = Label("Holdfast", "heading")
        brand = row(logo, self._name, STRETCH, margin=Space.S)

        self._group = QButtonGroup(self)
        for index, section in enumerate(SECTIONS):
            button = Button("", partial(self.chosen.emit, index), icon=section.icon)
            button.setAccessibleName(section.title)
            button.setIconSize(QSize(18, 18))
            button.setCheckable(True)
            self._group.addButton(button, index)

        self._foot = row(
            _button_for(back, "arrow-left", "Back"),
            _button_for(forward, "arrow-right", "Forward"),
            _button_for(switch_theme, "circle-half", "Switch between light and dark"),
            spacing=0,
        )
        self._foot.insertStretch(2)
        buttons = self._group.buttons()
        self.setLayout(
            column(brand, Space.S, *buttons, STRETCH, self._foot, spacing=2, margin=Space.S)
        )
        self.set_narrow(False)

    def set_narrow(self, narrow: bool) -> None:
        """Icons alone, which leaves a small window's width to its screen."""
        self.setFixedWidth(58 if narrow else 164)
        self._name.setVisible(not narrow)
        ways = QBoxLayout.Direction
        self._foot.setDirection(ways.TopToBottom if narrow else ways.LeftToRight)
        for tool in self.findChildren(IconButton):
            self._foot.setAlignment(tool, Qt.AlignmentFlag.AlignCenter)
        for button in self._group.buttons():
            button.setText("" if narrow else f" {button.accessibleName()}")
            button.setToolTip(tip(button.accessibleName()) if narrow else "")

    def mark(self, index: int) -> None:
        self._group.button(index).setChecked(True)


def _button_for(action: QAction, icon: str, name: str) -> IconButton:
    button = IconButton(icon, name, action.trigger)
    button.setEnabled(action.isEnabled())
    action.enabledChanged.connect(button.setEnabled)
    return button
