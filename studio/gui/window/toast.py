"""A passing message at the foot of the window."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from studio.gui.context import Notice
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.layout import row
from studio.gui.widgets.text import ElidedLabel, literal


class Toast(QFrame):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("toast")
        self.notice = Notice("")
        self._label = ElidedLabel()
        self._button = Button("", self._act, kind="quiet")
        close = IconButton("x", "Dismiss", self.hide)
        self.setLayout(row(Space.S, (self._label, 1), self._button, close, margin=Space.S))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._expire)
        self.hide()

    def say(self, notice: Notice) -> None:
        self.notice = notice
        self._label.setText(notice.text)
        self._button.setText(literal(notice.action))
        self._button.setVisible(bool(notice.action))
        self.show()
        self.raise_()
        self.settle()
        self._timer.start(10_000 if notice.action else 5_000)

    def settle(self) -> None:
        area = self.window().rect()
        self.resize(self.sizeHint().boundedTo(area.size() * 0.8))
        self.move((area.width() - self.width()) // 2, area.height() - self.height() - Space.XL)

    def _expire(self) -> None:
        """Not from under someone who has tabbed to it."""
        if any(each.hasFocus() for each in self.findChildren(QWidget)):
            self._timer.start()
        else:
            self.hide()

    def _act(self) -> object:
        self.hide()
        return self.notice.on_action() if self.notice.on_action else None
