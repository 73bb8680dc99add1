"""A drop-down list that can be refilled during a live run without disturbing the person."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import QComboBox

from studio.gui.widgets.controls import ElidedComboBox
from studio.gui.widgets.text import tip


@dataclass(frozen=True, slots=True)
class Option:
    value: str
    text: str
    help: str = ""
    enabled: bool = True


class ChartPicker(ElidedComboBox):
    def __init__(self, name: str, chosen: Callable[[str], object], letters: int = 10) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setMaxVisibleItems(20)
        self._options: Sequence[Option] = ()
        self.activated.connect(lambda at: chosen(self._options[at].value))

    def offer(self, options: Sequence[Option], value: str) -> None:
        if self.view().isVisible():
            return
        if options != self._options:
            self._options = options
            self.clear()
            model = self.model()
            assert isinstance(model, QStandardItemModel)
            for at, option in enumerate(options):
                self.addItem(" ".join(option.text.split())[:120])
                self.setItemData(at, tip(option.help), Qt.ItemDataRole.ToolTipRole)
                model.item(at).setEnabled(option.enabled)
        at = next((at for at, option in enumerate(options) if option.value == value), -1)
        self.setCurrentIndex(at)
        self.setToolTip(tip(f"{options[at].text}\n{options[at].help}".strip()) if at >= 0 else "")

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 32)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
