"""Taking a torch model through stored replies, to see where its attention goes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import cast

from studio.core.conversation import Message
from studio.core.errors import Halt, HoldfastError
from studio.core.model import Model
from studio.core.results.attention import Attention
from studio.diagnosis.cases import NO_HISTORY, WITH_TOOLS, DiagnosisCase
from studio.diagnosis.recall import locate
from studio.engines.local.engine import LocalEngine
from studio.running.session import Sessions


async def attend(
    sessions: Sessions,
    model: Model,
    cases: Sequence[DiagnosisCase],
    take: Callable[[DiagnosisCase, Attention], None],
) -> list[HoldfastError]:
    """Hand `take` the attention of each case. Returns why any reply could not be measured."""
    session, faults = sessions.of(model, ceiling=1), []
    engine = cast(LocalEngine, session.engine)

    async def work() -> None:
        await session.open()
        replies = [list(same) for _, same in groupby(cases, lambda case: case.call.id)]
        for done, same in enumerate(replies):
            sessions.progress.report("Measuring attention", done, len(replies))
            first, shown = same[0], same[0].shown()
            try:
                if not shown or first.setup.tools:
                    raise HoldfastError(WITH_TOOLS if shown else NO_HISTORY)
                found = await engine.attend((*shown, Message("assistant", first.call.outcome.text)))
            except Halt:
                raise
            except HoldfastError as error:
                faults.append(error)
                continue
            turns = (*first.turns_of(shown), first.turn)
            for case in same:
                take(case, replace(found, turns=turns, rule=locate(case.rule.text, shown)))

    async with sessions.watched() as stop:
        await stop.all_of(work())
    return faults
