"""What a screen is handed, and what it must do in return."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.gui.places import Place

if TYPE_CHECKING:
    from studio.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    action: str = ""
    on_action: Callable[[], object] | None = None


class WindowContext(QObject):
    """A screen's only line to the rest of the window."""

    changed = Signal()
    """Something in the workspace has changed, here or in another process."""
    going = Signal(Place)
    noticed = Signal(Notice)

    def __init__(self, workspace: "Workspace", parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.quit_hooks: list[Callable[[], Awaitable[object]]] = []

    def go(self, place: Place) -> None:
        self.going.emit(place)

    def toast(
        self, text: str, action: str = "", on_action: Callable[[], object] | None = None
    ) -> None:
        """A passing word that something worked, with perhaps one button, such as "Undo"."""
        self.noticed.emit(Notice(text, action, on_action))

    def before_quit(self, hook: Callable[[], Awaitable[object]]) -> None:
        """Have a coroutine function awaited after the window closes, before the workspace does."""
        self.quit_hooks.append(hook)


class Screen(QWidget):
    """Built when it is first visited, and kept from then on."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.context = context
        self.workspace = context.workspace

    def visit(self, place: Place) -> None:
        """Show this place, with fresh data. Called each time the screen comes to the front."""
        self.refresh()

    def refresh(self) -> None:
        """The workspace changed while the screen is in front: twice a second in a live run."""

    def take_file(self, path: Path) -> bool:
        """Say True to handle a file dropped on the window, rather than have it sent on by kind."""
        return False

    def place(self) -> Place | None:
        """Where the screen is now, for Back to return to. None is the bare screen."""
        return None
