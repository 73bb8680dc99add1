"""The engine whose replies are those already in the dataset."""

from collections.abc import Callable, Mapping

from studio.core.engine import Engine, Finish, Meter, Outcome, Request
from studio.core.language.reasoning import split_reasoning
from studio.core.model import RECORDED, Model
from studio.core.progress import Progress
from studio.engines.engine_type import Abilities, EngineOptions, EngineType


class RecordedEngine:
    capacity = 64

    async def open(self, progress: Progress) -> Mapping[str, str]:
        return {}

    async def complete(
        self,
        request: Request,
        on_text: Callable[[str], None] | None = None,
        meter: Meter | None = None,
    ) -> Outcome:
        if request.recorded is None:
            return Outcome(finish=Finish.NO_REPLY, cause="No recorded reply")
        text, reasoning, notes = split_reasoning(request.recorded)
        if on_text and text:
            on_text(text)
        return Outcome(text, reasoning=reasoning, notes=notes)

    async def close(self) -> None:
        pass


class RecordedEngineType(EngineType):
    kind = form = RECORDED.kind
    abilities = Abilities()

    def parse(self, text: str) -> Model:
        return RECORDED

    def create(self, model: Model, options: EngineOptions) -> Engine:
        return RecordedEngine()


ENGINES = (RecordedEngineType(),)
