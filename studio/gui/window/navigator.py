"""The stack of screens, each built when first visited, and the history of places."""

from pkgutil import resolve_name

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QStackedWidget

from studio.gui.context import Screen, WindowContext
from studio.gui.parts import SECTIONS
from studio.gui.places import Place

_REMEMBERED = 100


class Navigator(QStackedWidget):
    arrived = Signal(int)
    """With the index of the section."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._screens: dict[type[Place], Screen] = {}
        self._kind: type[Place] | None = None
        self.behind: list[Place] = []
        self.ahead: list[Place] = []
        context.changed.connect(self._refresh)

    @property
    def current(self) -> Screen:
        assert self._kind is not None
        return self._screens[self._kind]

    def minimumSizeHint(self) -> QSize:
        """Qt would ask for the room that the largest screen needs."""
        return QSize() if self._kind is None else self.current.minimumSizeHint()

    def here(self) -> Place | None:
        return None if self._kind is None else self.current.place() or self._kind()

    def go(self, place: Place) -> None:
        self.build(place)
        here = self.here()
        if here is not None and place not in (here, type(here)()):
            self.behind = [*self.behind, here][-_REMEMBERED:]
            self.ahead.clear()
        self._show(place)

    def back(self) -> None:
        self._step(self.behind, self.ahead)

    def forward(self) -> None:
        self._step(self.ahead, self.behind)

    def _step(self, source: list[Place], sink: list[Place]) -> None:
        if source and (here := self.here()):
            sink.append(here)
            self._show(source.pop())

    def build(self, place: Place) -> None:
        kind = type(place)
        if kind not in self._screens:
            name = SECTIONS[_section_of(place)].screens[kind]
            self._screens[kind] = resolve_name(name)(self._context)
            self.addWidget(self._screens[kind])

    def _show(self, place: Place) -> None:
        self._kind = type(place)
        self.setCurrentWidget(self.current)
        self.arrived.emit(_section_of(place))
        self.current.visit(place)

    def _refresh(self) -> None:
        if self._kind is not None:
            self.current.refresh()


def _section_of(place: Place) -> int:
    return next(i for i, section in enumerate(SECTIONS) if type(place) in section.screens)
