"""Every provider at a glance, one click each."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from studio.engines.api.providers import Provider
from studio.gui.theme import Space

_ACROSS = 5


class ProviderChoice(QWidget):
    changed = Signal()
    picked = Signal()
    """By a click or Space, where arrow keys only pass through."""

    def __init__(self, providers: Sequence[Provider], chosen: Provider | None) -> None:
        super().__init__()
        self._providers, self._group = providers, QButtonGroup(self)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, Space.XS, 0, Space.XS)
        grid.setSpacing(Space.S)
        for at, provider in enumerate(providers):
            button = QRadioButton(provider.title)
            button.setChecked(provider.id == (chosen or providers[0]).id)
            self._group.addButton(button, at)
            grid.addWidget(button, *divmod(at, _ACROSS))
        self._group.idToggled.connect(self._toggled)
        self._group.idClicked.connect(self.picked)

    @property
    def chosen(self) -> Provider:
        return self._providers[self._group.checkedId()]

    def _toggled(self, _at: int, checked: bool) -> None:
        if checked:
            self.changed.emit()
