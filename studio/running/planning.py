"""Checking a Plan against its dataset before anything is called."""

import math
from collections.abc import Sequence
from dataclasses import replace

from studio.core.dataset import Advice, Dataset
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.language.text import well_formed
from studio.core.model import History, Model, Setup
from studio.core.run import MOST_CONCURRENCY, MOST_REPEATS, MOST_TOKENS, Plan
from studio.engines.prices import price_of
from studio.engines.registry import abilities, require_any_prompt
from studio.running import strategies


def settled(plan: Plan, advice: Advice, saved: Sequence[Model] = ()) -> Plan:
    """The plan as it is stored: within its limits, with today's prices and distinct names.

    A model of unknown price takes that of the same model among those `saved`.
    """
    if not plan.setups:
        raise HoldfastError("A run needs at least one model.")
    _within("The number of repeats", plan.repeats, 1, MOST_REPEATS)
    _within("The number of conversations", plan.limit, 1, 1 << 40)
    _within("Concurrency", plan.concurrency, 1, MOST_CONCURRENCY)
    setups: list[Setup] = []
    for setup in plan.setups:
        name = names.unused(names.checked(setup.name, "setup"), [each.name for each in setups])
        setup = replace(setup, history=_settled_history(setup.history, advice))
        setups.append(_settled_setup(replace(setup, name=name, model=_priced(setup.model, saved))))
    if plan.judge:
        require_any_prompt(plan.judge, "judge")
    judge, helper = (each and _priced(each, saved) for each in (plan.judge, plan.helper))
    plan = replace(plan, setups=tuple(setups), judge=judge, helper=helper)
    _check_cap(plan)
    return replace(plan, shuffled=plan.shuffled or plan.until_clear)


def _settled_history(history: History, advice: Advice) -> History:
    if history.only_last or (history.only_last is None and advice.only_last_turn):
        return replace(history, replies="recorded", only_last=True)
    return history if advice.only_last_turn else replace(history, only_last=None)


def _settled_setup(setup: Setup) -> Setup:
    sampling = setup.sampling
    _within("The token limit", sampling.max_tokens, 1, MOST_TOKENS)
    _within("The temperature", sampling.temperature, 0, 2)
    _within("Top-p", sampling.top_p, 0.001, 1)
    _within("The number of earlier turns shown", setup.history.last_turns, 0, 1 << 30)
    strategies.named(setup.strategy)
    setup = replace(setup, system=setup.system and well_formed(setup.system))
    if setup.model.live:
        _check_abilities(setup)
        return setup
    if setup.strategy != "plain" or setup.system is not None:
        raise HoldfastError(
            "Recorded replies are already written, so they cannot follow another prompt or "
            "strategy. Choose a model for that."
        )
    return replace(setup, history=History("recorded", only_last=setup.history.only_last))


def _check_abilities(setup: Setup) -> None:
    model, can = setup.model, abilities(setup.model)
    if setup.strategy != "plain":
        require_any_prompt(model, "follow a strategy")
    if setup.system is not None and not can.system_prompt:
        raise HoldfastError(
            f"“{model.name}” has its own instructions, so it cannot be tried with another prompt. "
            "If its API takes one, put {{system}} in its body."
        )
    if can.keeps_session and setup.history != History():
        raise HoldfastError(
            f"“{model.name}” remembers each conversation for itself, so it cannot be given "
            "recorded replies or a shortened history. Use its own whole history."
        )


def _priced(model: Model, saved: Sequence[Model]) -> Model:
    prices = (price_of(each) for each in (model, *saved) if is_same(each, model))
    return replace(model, price=next(filter(None, prices), None))


def is_same(one: Model | None, other: Model | None) -> bool:
    """Whether both are one model in one place, whatever their names and prices."""
    if one is None or other is None:
        return one is other
    return (one.kind, one.source, one.base_urls) == (other.kind, other.source, other.base_urls)


def _within(what: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        bounds = f"at least {low}" if high > MOST_TOKENS else f"from {low} to {high:,}"
        raise HoldfastError(f"{what} must be {bounds}, not {value}.")


def _check_cap(plan: Plan) -> None:
    if plan.spend_cap is None:
        return
    if not (math.isfinite(plan.spend_cap) and plan.spend_cap > 0):
        raise HoldfastError(f"The spend cap must be more than $0, not {plan.spend_cap}.")
    for model in plan.models:
        if model.price is None:
            raise HoldfastError(
                f"The price of “{model.name}” is unknown, so a spend cap could not be kept. "
                "Set its price in Models, or run without a cap."
            )


def check_fits(plan: Plan, dataset: Dataset) -> None:
    """Refuse a setup that could answer nothing in this dataset."""
    if plan.until_clear and len(plan.setups) < 2:
        raise HoldfastError("Stopping when it is clear needs two models or prompts to compare.")
    for setup in plan.setups:
        if not setup.model.live:
            if not dataset.recorded_count:
                raise HoldfastError(
                    f"“{dataset.name}” has no recorded replies. Choose a model to answer it."
                )
        elif not dataset.replayable_count:
            raise HoldfastError(
                f"“{dataset.name}” lacks the user's later messages, so it cannot be replayed "
                "live. Score its recorded replies instead."
            )
        elif (
            setup.history.replies == "recorded"
            and not dataset.recorded_count
            and dataset.turn_count > dataset.conversation_count
        ):
            raise HoldfastError(
                f"“{dataset.name}” has no recorded replies to use as history. Use live history"
                + ", and answer every turn." * bool(setup.history.only_last)
            )


def check_extends(plan: Plan, old: Plan) -> None:
    """A run may grow, but what it has done must keep its meaning."""
    for before in old.setups:
        now = next((setup for setup in plan.setups if setup.name == before.name), None)
        if (
            now is None
            or replace(now, model=replace(now.model, price=before.model.price)) != before
        ):
            raise HoldfastError(
                f"The setup “{before.name}” cannot be changed or removed once it is in a run. "
                "Add a setup beside it."
            )
    if plan.repeats < old.repeats or (plan.limit or math.inf) < (old.limit or math.inf):
        raise HoldfastError("A run can take more repeats and conversations, but not fewer.")


def carrying_on(plan: Plan, old: Plan) -> Plan:
    """With what was fixed when the run was made. Taking every conversation undoes an early stop."""
    return replace(
        plan,
        shuffled=old.shuffled,
        until_clear=old.until_clear,
        stopped_early=old.stopped_early and plan.limit is not None,
        blind=old.blind,
    )


def dispensable(plan: Plan, unasked: set[str]) -> list[str]:
    """The models that have been asked nothing, unless the run has no other."""
    every = dict.fromkeys(setup.model.name for setup in plan.setups)
    asked = {setup.model.name for setup in plan.setups if setup.name not in unasked}
    return [name for name in every if name not in asked and len(every) > 1]


def without(plan: Plan, model: str, unasked: set[str]) -> Plan:
    every = list(dict.fromkeys(setup.model.name for setup in plan.setups))
    if model not in every:
        raise names.unknown(model, "model", every)
    if model not in dispensable(plan, unasked):
        why = "it has already been asked, and its calls stay on record"
        raise HoldfastError(
            f"“{model}” cannot be left out: {why if len(every) > 1 else 'the run has no other'}."
        )
    return replace(plan, setups=tuple(each for each in plan.setups if each.model.name != model))


def adds_work(plan: Plan, old: Plan) -> bool:
    """A cap, a price or a concurrency alone leaves a finished run finished."""
    sizes = {(len(each.setups), each.repeats, each.limit) for each in (plan, old)}
    return len(sizes) > 1 or not is_same(plan.judge, old.judge)
