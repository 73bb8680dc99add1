"""The spend cap: nothing is sent unless the worst that it and all in flight can cost fits."""

import asyncio
from collections import Counter

from studio.core.engine import Request
from studio.core.errors import Halt
from studio.core.language.text import dollars
from studio.core.model import Model
from studio.core.run import Plan, Run
from studio.engines.prices import most_cost
from studio.running.planning import is_same
from studio.store.database import Database
from studio.store.execution import calls, runs, spending

ERRAND_CAP = 10.0
"""US dollars for one job outside a run, where the model's price is known."""
_TOKENS_AROUND_A_MESSAGE = 16
_OVERRUN_MARGIN = 2
"""Reasoning that ignores the limit varies, so room is kept for twice the dearest seen."""


def worst_case(model: Model, request: Request) -> float | None:
    """No tokenizer makes more than one token of a byte. None where the price is unknown."""
    prompt = request.size + _TOKENS_AROUND_A_MESSAGE * len(request.messages)
    return most_cost(model, prompt, request.sampling.max_tokens)


def price_past_calls(db: Database, run: Run, plan: Plan) -> None:
    """Where the plan knows a price that the run did not, what was spent counts from now on."""
    rows = runs.setup_rows(db, run.id)
    prices = {setup.name: setup.model.price for setup in plan.setups}
    old, new = run.plan.judge, plan.judge
    for setup in run.plan.setups:
        if setup.model.price is None and (price := prices[setup.name]):
            calls.set_price(db, run.id, rows[setup.name], price, judging=False)
        if old and old.price is None and new and new.price and is_same(old, new):
            calls.set_price(db, run.id, rows[setup.name], new.price, judging=True)


class Budget:
    """What is spent is read from the store, so it counts what any process has paid for the run."""

    def __init__(self, db: Database, run: Run | None, own_cap: float | None = None) -> None:
        """`own_cap` is for the work from now on, in place of the run's cap."""
        self._db, self._run_id = db, run.id if run else None
        self._cap = own_cap or (run.plan.spend_cap if run else None)
        self._remedy = "Raise the run's cap to go on." if run else "Ask again to carry on."
        self._spent = self._overrun = self._reserved = 0.0
        self._last_call = 0
        self._in_flight: Counter[Model] = Counter()
        self._answers: Counter[Model] = Counter()
        self._settled = asyncio.Event()
        self._read()
        if own_cap:
            self._spent = 0.0

    async def reserve(self, model: Model, bound: float | None) -> float:
        """Wait for room, and return what to `release`. Raises Halt where there will be none."""
        if self._cap is None or bound == 0:
            return 0.0
        if bound is None:
            raise Halt(
                f"The price of “{model.name}” is unknown, so the spend cap of "
                f"{dollars(self._cap)} could not be kept. Set its price in Models."
            )
        self._read()
        while True:
            most = bound + _OVERRUN_MARGIN * self._overrun
            # A model may bill past its limit, so its first answers come before many are asked.
            known = self._in_flight[model] <= self._answers[model]
            if known and self._spent + self._reserved + most <= self._cap:
                break
            if not self._in_flight.total():
                raise Halt(
                    f"The next call could pass the spend cap of {dollars(self._cap)}; "
                    f"{dollars(self._spent)} is spent. {self._remedy}"
                )
            self._settled.clear()
            await self._settled.wait()
        self._reserved += most
        self._in_flight[model] += 1
        return most

    def release(self, model: Model, reserved: float, *, answered: bool) -> None:
        """Once what the attempt cost is in the store."""
        if not reserved:
            return
        self._in_flight[model] -= 1
        self._reserved = self._reserved - reserved if self._in_flight.total() else 0.0
        self._answers[model] += answered
        self._settled.set()
        self._read()

    def _read(self) -> None:
        if self._cap is not None:
            found = spending.since(self._db, self._run_id, self._last_call)
            self._spent += found.most
            self._overrun = max(self._overrun, found.overrun)
            self._last_call = found.last_call
