"""Registers the engine for models behind an OpenAI-compatible endpoint."""

import re
from collections.abc import Sequence
from dataclasses import replace

from studio.core.engine import Engine
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.model import Model, Price, Setup
from studio.core.progress import Progress
from studio.engines.api import price_list
from studio.engines.api.address import base_url, host_of
from studio.engines.api.cautions import cautions
from studio.engines.api.providers import PROVIDERS, provider_for
from studio.engines.check import ConnectionCheck
from studio.engines.engine_type import LANGUAGE_MODEL, EngineOptions, EngineType, ModelStatus
from studio.engines.keys import Keys

_LONGEST_NAME = 1000
_MOST_SERVERS = 64


class ApiEngineType(EngineType):
    kind, form = "api", "api:MODEL@BASE_URL"
    abilities = replace(LANGUAGE_MODEL, api_key=True)

    def parse(self, text: str) -> Model:
        """A cluster's base URLs are separated by commas."""
        # A model's name may hold an @ too, as in "@cf/meta/llama" or "claude@20240620".
        found = re.fullmatch(r"(.+?)@(https?://.*)", text, re.IGNORECASE)
        if not found or not found[1].strip():
            raise HoldfastError(
                "A model behind an API is written api:MODEL@BASE_URL, such as "
                "api:llama3.2@http://localhost:11434/v1."
            )
        source = found[1].strip()
        return Model(name_for(source), self.kind, source, tuple(found[2].split(",")))

    def create(self, model: Model, options: EngineOptions) -> Engine:
        from studio.engines.api.engine import ApiEngine

        return ApiEngine(model, options.keys, ceiling=options.ceiling)

    def validated(self, model: Model) -> Model:
        if model.provider not in (known := [each.id for each in PROVIDERS]):
            raise names.unknown(model.provider, "provider", known)
        addresses = tuple(dict.fromkeys(map(base_url, model.base_urls or ("",))))
        if len(addresses) > _MOST_SERVERS:
            raise HoldfastError(f"A model can have at most {_MOST_SERVERS} addresses.")
        source = model.source.strip()
        if not (0 < len(source) <= _LONGEST_NAME and source.isprintable()):
            raise HoldfastError("Give the model's name as the server spells it, on one line.")
        return replace(model, source=source, base_urls=addresses)

    def forget_key(self, model: Model, keys: Keys) -> None:
        for address in model.base_urls:
            keys.forget(base_url(address))

    def listed_price(self, model: Model) -> Price | None:
        return price_list.listed_price(model)

    def status(self, model: Model, keys: Keys) -> ModelStatus:
        model = replace(model, base_urls=tuple(map(base_url, model.base_urls or ("",))))
        first, *others = model.base_urls
        provider = provider_for(first, model.provider)
        where = host_of(first) + (f" and {len(others)} more" if others else "")
        if provider.id:
            usual = provider.cloud and provider.address == first
            where = provider.title if usual else f"{provider.title} at {where}"
        try:
            key = keys.find(first, model.provider)
        except HoldfastError:
            key = None
        price, needs_key = model.price or self.listed_price(model), provider.cloud and key is None
        return ModelStatus(model, where, price, key.place if key else "", needs_key)

    async def cautions(
        self, model: Model, setups: Sequence[Setup], tokens: int, keys: Keys
    ) -> list[str]:
        return await cautions(self.validated(model), setups, tokens, keys)

    async def check(self, model: Model, keys: Keys, progress: Progress) -> ConnectionCheck:
        from studio.engines.api.connection import check_connection

        return await check_connection(model, keys)


def name_for(source: str) -> str:
    """A served model's name, less the folders where the server calls it by its file's path."""
    if re.match(r"[/~.\\]|[A-Za-z]:[/\\]", source):
        return re.split(r"[/\\]", source.rstrip("/\\"))[-1].removesuffix(".gguf") or "Model"
    return source


ENGINES = (ApiEngineType(),)
