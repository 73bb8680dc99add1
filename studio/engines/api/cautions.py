"""What a person should know of an endpoint before a run."""

import asyncio
from collections.abc import Sequence

from studio.core.errors import HoldfastError
from studio.core.model import Model, Setup
from studio.engines.api.providers import provider_for
from studio.engines.keys import Keys


async def cautions(model: Model, setups: Sequence[Setup], tokens: int, keys: Keys) -> list[str]:
    said, address = [], model.base_urls[0]
    provider = provider_for(address, model.provider)
    if not provider.takes_effort and any(each.sampling.reasoning_effort for each in setups):
        said.append(
            f"{provider.title} ignores reasoning effort at this address, so it is not sent. "
            f"“{model.name}” will answer alike at every level."
        )
    # No other server is contacted before the person has started the run.
    may_be_ollama = provider.id == "ollama" or (not provider.id and ":11434/" in address)
    if may_be_ollama and (about := await _ollama(model, tokens, keys)):
        said.append(about)
    return said


async def _ollama(model: Model, tokens: int, keys: Keys) -> str:
    from studio.engines.api import ollama
    from studio.engines.api.endpoint import open_endpoint

    try:
        endpoint = await asyncio.to_thread(open_endpoint, model, model.base_urls[0], keys)
    except HoldfastError:
        return ""
    try:
        if await ollama.loaded_models(endpoint) is None:
            return ""
        context = await ollama.context_of(endpoint, model.source)
    finally:
        await endpoint.close()
    if tokens <= (context or ollama.SMALLEST_DEFAULT):
        return ""
    has = f"gives it {context:,}" if context else f"may give it only {ollama.SMALLEST_DEFAULT:,}"
    return (
        f"The last turns may not fit: “{model.name}” needs about {tokens:,} tokens of context, "
        f"and Ollama {has}. Those turns will count as too long. {ollama.REMEDY}"
    )
