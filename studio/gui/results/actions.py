"""What can be done with the runs on show, from the screen's header. A new action is one entry."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from studio.gui.context import WindowContext
from studio.gui.widgets.controls import Kind


@dataclass(frozen=True, slots=True)
class RunAction:
    text: str
    icon: str
    start: Callable[[WindowContext, QWidget, tuple[str, ...]], object]
    """A function or coroutine function of the context, a parent for dialogs, and the runs."""
    kind: Kind = "normal"


async def _review(context: WindowContext, parent: QWidget, runs: tuple[str, ...]) -> None:
    from studio.gui.review.dialog import open_review

    await open_review(context, parent, runs[0])


async def _diagnose(context: WindowContext, parent: QWidget, runs: tuple[str, ...]) -> None:
    from studio.gui.diagnosis.whole_run import open_run

    await open_run(context, parent, runs[0])


async def _share(context: WindowContext, parent: QWidget, runs: tuple[str, ...]) -> None:
    from studio.gui.sharing.dialog import share

    await share(context, parent, runs)


ACTIONS = (
    RunAction("Diagnose…", "first-aid", _diagnose),
    RunAction("Review replies…", "check-square-offset", _review),
    RunAction("Share…", "export", _share, "primary"),
)
