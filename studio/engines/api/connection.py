"""Listing an endpoint's models, and testing that a model answers."""

import asyncio
from dataclasses import replace
from difflib import get_close_matches

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.api.advice import ApiHalt, halt_for_fault
from studio.engines.api.endpoint import open_endpoint
from studio.engines.api.engine import ApiEngine
from studio.engines.api.faults import Fault, FaultKind
from studio.engines.api.retries import INTERACTIVE_RETRIES
from studio.engines.check import GREETING, ConnectionCheck, Problem
from studio.engines.keys import Keys

_PROBLEMS: dict[FaultKind, Problem] = {
    FaultKind.KEY: "key",
    FaultKind.CREDIT: "credit",
    FaultKind.MODEL: "model",
    FaultKind.ADDRESS: "address",
    FaultKind.CERTIFICATE: "address",
    FaultKind.UNREACHABLE: "address",
    FaultKind.DROPPED: "address",
    FaultKind.MALFORMED: "address",
}


async def served_models(model: Model, keys: Keys) -> tuple[str, ...]:
    """The names that the model's first address offers."""
    endpoint = await asyncio.to_thread(open_endpoint, model, model.base_urls[0], keys)
    try:
        async with asyncio.timeout(20):
            return await endpoint.models()
    except TimeoutError:
        raise halt_for_fault(
            Fault(FaultKind.TIMEOUT), model, endpoint.address, endpoint.key
        ) from None
    except Fault as fault:
        raise halt_for_fault(fault, model, endpoint.address, endpoint.key) from None
    finally:
        await endpoint.close()


async def check_connection(model: Model, keys: Keys) -> ConnectionCheck:
    """Ask each address for a few tokens: only a real request shows that there is credit."""
    for address in model.base_urls:
        check = await _check_one(replace(model, base_urls=(address,)), keys)
        if not check.ok:
            return check
    if len(model.base_urls) > 1:
        return replace(check, message=f"Connected: all {len(model.base_urls)} servers answered.")
    return check


async def _check_one(model: Model, keys: Keys) -> ConnectionCheck:
    engine = ApiEngine(model, keys, retries=INTERACTIVE_RETRIES)
    try:
        await engine.open(Progress())
        outcome = await engine.complete(GREETING)
    except ApiHalt as stop:
        problem, message = _PROBLEMS.get(stop.kind, "other"), str(stop)
        if stop.kind in (FaultKind.MODEL, FaultKind.ADDRESS):
            names = await _names(model, keys)
            if names and model.source not in names:
                near = get_close_matches(model.source, names, cutoff=0.4) or names[:3]
                offer = " or ".join(f"“{name}”" for name in near)
                problem = "model"
                message = f"The server has no model named “{model.source}”. Did you mean {offer}?"
        return ConnectionCheck(problem, message, stop.details)
    finally:
        await engine.close()
    if outcome.cause == FaultKind.MALFORMED.value:
        message = f"{model.base_urls[0]} does not answer as a model's API does. Check the address."
        return ConnectionCheck("address", message, outcome.error)
    if not outcome.answered:
        return ConnectionCheck(
            "other", f"The server is there, but the test failed: {outcome.error}"
        )
    notes = outcome.notes
    names = await _names(model, keys)
    if len(names) == 1 and model.source not in names:
        # A server of one model answers to any name, so a wrong one would label the results.
        notes = (f"The server lists only “{names[0]}”, so that may be what answered.", *notes)
    return ConnectionCheck(
        "", f"Connected: the model answered in {outcome.seconds:.1f} s.", notes=notes
    )


async def _names(model: Model, keys: Keys) -> tuple[str, ...]:
    try:
        return await served_models(model, keys)
    except HoldfastError:
        return ()
