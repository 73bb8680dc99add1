"""One model under several prompts, strategies or efforts: a Setup for each combination."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from studio.core.dataset import Advice
from studio.core.model import Model, Sampling, Setup


def variants(
    base: Setup,
    prompts: Mapping[str, str],
    strategies: Sequence[str] = ("plain",),
    efforts: Sequence[str] = ("",),
) -> list[Setup]:
    """Named by what sets each apart. `prompts`, by name, are tried beside the dataset's own."""
    if not base.model.live:
        return [base]
    return [
        replace(
            base,
            name=" · ".join(
                filter(None, (base.name, prompt, "" if strategy == "plain" else strategy, effort))
            ),
            system=prompts.get(prompt),
            strategy=strategy,
            sampling=replace(base.sampling, reasoning_effort=effort),
        )
        for prompt, strategy, effort in product(("", *prompts), strategies, efforts)
    ]


def for_models(
    setups: Sequence[Setup], models: Sequence[Model], advice: Advice
) -> tuple[Setup, ...]:
    """Each model in each way that the live ones among `setups` answer, or else in the usual way."""
    usual = Sampling(advice.sampling().max_tokens)
    live = [each for each in setups if each.model.live]
    found: dict[Setup, Setup] = {}
    for model in models:
        ways = live if live and model.live else [Setup(model.name, model, usual)]
        for way in ways:
            # A variant's name is its model's and then what sets it apart.
            name = model.name + way.name.partition(way.model.name)[2]
            nameless = replace(way, name="", model=model)
            found.setdefault(nameless, replace(nameless, name=name))
    return tuple(found.values())
