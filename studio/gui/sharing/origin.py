"""Says where a run from a bundle came from and what was held back, and offers to run it again."""

import asyncio
from functools import partial

from studio.core.run import Wording
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.panels import Banner

_HELD_BACK = {
    Wording.WHOLE: "",
    Wording.MASKED: " Its sender masked secrets and personal details, so it cannot be run again.",
    Wording.OMITTED: " Its sender left out the conversations' text, so it cannot be run again.",
}


class OriginBanner(Banner):
    def __init__(self, context: WindowContext) -> None:
        again = Button("Run this again with my model", self._again, kind="quiet", icon="repeat")
        super().__init__("", "neutral", again)
        self._context, self._button, self._name = context, again, ""
        self._loader = Loader(self)
        if layout := self.layout():
            layout.setContentsMargins(Space.M, 0, Space.XS, 0)
        self.setMinimumHeight(Space.XXL)

    def follow(self, name: str) -> None:
        """An empty name hides it, and so does a run that was made here."""
        if name != self._name:
            self._name = name
            self.say("")
            self._loader.load(partial(self._read, name), self._show, lambda _: self.say(""))

    def _read(self, name: str) -> tuple[str, bool]:
        workspace = self._context.workspace
        if not name or (origin := workspace.sharing.origin(name)) is None:
            return "", False
        wording = workspace.runs.get(name).wording
        return f"{origin}{_HELD_BACK[wording]}", wording is Wording.WHOLE

    def _show(self, found: tuple[str, bool]) -> None:
        self._button.setVisible(found[1])
        self.say(found[0])

    async def _again(self) -> None:
        name = self._name
        dataset = await asyncio.to_thread(self._context.workspace.sharing.dataset_of, name)
        self._context.go(places.NewRun(dataset, again=name))
