"""Testing a model, with the result in one sentence."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from studio.core.errors import Cancelled, HoldfastError
from studio.core.progress import Progress
from studio.engines.check import ConnectionCheck
from studio.gui.widgets.controls import Button
from studio.gui.widgets.panels import Banner
from studio.gui.widgets.text import tip

T = TypeVar("T")


class ConnectionBanner(Banner):
    """Says what is being asked of a server, with a way to stop it, and then how it went."""

    def __init__(self) -> None:
        stop = Button("Stop", lambda: self.clear(), kind="quiet")
        super().__init__("", "accent", stop)
        self._stop = stop
        self._progress = Progress()
        stop.hide()

    def clear(self) -> None:
        """Also drops an answer still to come, which would be about other settings."""
        self._progress.cancel()
        self.tell("")

    def tell(self, text: str, details: str = "", *, good: bool = False) -> None:
        self._stop.hide()
        self.say(text, "good" if good else "bad")
        self.setToolTip(tip(details))

    async def asking(self, text: str, work: Callable[[Progress], T]) -> T | None:
        """None where it failed, which is then on show, or was stopped."""
        self.clear()
        progress = self._progress = Progress()
        self.say(text, "accent")
        self._stop.show()
        try:
            result = await asyncio.to_thread(work, progress)
            progress.check()
        except Cancelled:
            return None
        except HoldfastError as error:
            if not progress.cancelled:
                self.tell(str(error), error.details)
            return None
        finally:
            progress.cancel()
        return result

    async def testing(self, work: Callable[[Progress], ConnectionCheck]) -> ConnectionCheck | None:
        check = await self.asking("Asking for a few words…", work)
        if check:
            self.tell("\n".join((check.message, *check.notes)), check.details, good=check.ok)
        return check
