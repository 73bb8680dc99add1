"""Making one call: within the budget, and stored the moment that it finishes."""

from dataclasses import dataclass, replace

from studio.core.call import Call, CallKey
from studio.core.engine import Engine, Finish, Outcome, Request, Usage
from studio.core.model import Model
from studio.core.text import well_formed
from studio.engines.prices import cost_of
from studio.running.spend import Budget, worst_case
from studio.running.stop import Stop
from studio.store import calls
from studio.store.calls import Place
from studio.store.database import Database


@dataclass(frozen=True, slots=True)
class Caller:
    db: Database
    model: Model
    engine: Engine
    budget: Budget
    stop: Stop

    async def call(self, place: Place, key: CallKey, request: Request) -> Call:
        self.stop.check()
        meter = _Meter(self, place, key, worst_case(self.model, request))
        answered = False
        try:
            await meter.reserve()
            outcome = storable(await self.engine.complete(request, meter=meter))
            cost, answered = meter.cost(outcome), outcome.answered
            return calls.add(
                self.db, place, key, outcome, request.messages, cost=cost, cost_bound=meter.bound
            )
        finally:
            meter.release(answered=answered)


@dataclass(slots=True)
class _Meter:
    """Holds room under the cap for one attempt at a time."""

    caller: Caller
    place: Place
    key: CallKey
    bound: float | None
    reserved: float | None = None
    usage: Usage | None = None

    async def reserve(self) -> None:
        if self.reserved is None:
            self.reserved = await self.caller.budget.reserve(self.caller.model, self.bound)
            self.caller.stop.check()

    def used(self, usage: Usage | None) -> None:
        self.usage = usage

    def wasted(self, usage: Usage | None, cause: str) -> None:
        usage = usage or Usage()
        cost = cost_of(self.caller.model, usage)
        if cost == 0:
            return
        outcome = Outcome(
            finish=Finish.ERROR,
            cause=cause,
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            cached_tokens=usage.cached_tokens,
        )
        key = calls.set_aside(self.key)
        calls.add(self.caller.db, self.place, key, outcome, cost=cost, cost_bound=self.bound)
        self.release(answered=False)

    def cost(self, outcome: Outcome) -> float | None:
        """Of the attempt that was kept. None where the price, or a reply's usage, is unknown."""
        usage = self.usage or Usage(outcome.prompt_tokens, outcome.completion_tokens)
        if not (outcome.answered or self.usage or outcome.completion_tokens):
            return 0.0
        return cost_of(self.caller.model, usage)

    def release(self, *, answered: bool) -> None:
        reserved, self.reserved = self.reserved, None
        self.caller.budget.release(self.caller.model, reserved or 0.0, answered=answered)


def storable(outcome: Outcome) -> Outcome:
    """JSON from a server can carry a lone surrogate, which SQLite refuses."""
    texts = (outcome.text, outcome.reasoning, outcome.error, outcome.cause)
    if all(text.isascii() for text in texts):
        return outcome
    text, reasoning, error, cause = map(well_formed, texts)
    return replace(outcome, text=text, reasoning=reasoning, error=error, cause=cause)
