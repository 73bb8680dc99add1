"""Drop-downs and menus whose words come from a person's files."""

from collections.abc import Callable, Iterable

from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from studio.gui.tasks import perform
from studio.gui.widgets.controls import ElidedComboBox
from studio.gui.widgets.text import literal


class ValuePicker(ElidedComboBox):
    """Calls `picked` with the value only when a person picks it."""

    def __init__(
        self,
        name: str,
        options: Iterable[tuple[str, object]],
        value: object,
        picked: Callable[[object], object],
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.offer(options, value)
        self.activated.connect(lambda: picked(self.value()))

    def offer(self, options: Iterable[tuple[str, object]], value: object) -> None:
        listed = list(options)
        self._values = [each for _, each in listed]
        self.clear()
        self.addItems([short(text, 200) for text, _ in listed])
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def value(self) -> object:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a form must not change its answers."""
        event.ignore()


def short(text: str, most: int = 60) -> str:
    line = " ".join(text[: 4 * most].split())
    return line if len(line) <= most else line[: most - 1] + "…"


def add_action(menu: QMenu, owner: QWidget, text: str, action: Callable[[], object]) -> QAction:
    return menu.addAction(literal(text), lambda: perform(owner, action))


def drop_down(menu: QMenu, under: QWidget) -> None:
    menu.popup(under.mapToGlobal(under.rect().bottomLeft()))
