"""The price list that ships in genai-prices."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import TYPE_CHECKING

from studio.core.model import FREE, Model, Price
from studio.engines.api.address import on_this_computer
from studio.engines.api.providers import provider_for

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

# Few enough to fall in the lowest tier, where long prompts are dearer.
_TOKENS = 1000


@dataclass(frozen=True, slots=True)
class PriceListEntry:
    """A model's entry in the price list."""

    entry: "ModelInfo"
    rates: tuple["ModelPrice", ...]
    """Each that applies at some hour of the day."""
    prices: tuple[Price, ...]
    """Each rate's price for a short prompt with nothing cached."""


def listed_price(model: Model) -> Price | None:
    """None is unknown. Where the price changes with the hour, it is the dearest."""
    if not model.base_urls:
        return None
    provider = provider_for(model.base_urls[0], model.provider)
    # A server on this computer may be a proxy, so only a preset makes it free.
    if provider.id and not provider.cloud and all(map(on_this_computer, model.base_urls)):
        # Ollama passes a model with this suffix on to its paid service.
        return None if model.source.endswith("cloud") else FREE
    if (listing := _listing_of(model)) is None:
        return None
    price = max(listing.prices, key=lambda each: each.of(1, 1))
    # The list also gives no price for models that it merely knows of.
    return None if price == FREE and not model.source.endswith(":free") else price


def followed_entry(model: Model, price: Price) -> PriceListEntry | None:
    """The list's entry, unless the price is the user's own."""
    listing = _listing_of(model) if price != FREE else None
    return listing if listing and price in listing.prices else None


def _listing_of(model: Model) -> PriceListEntry | None:
    if not model.base_urls:
        return None
    address = model.base_urls[0]
    provider = provider_for(address, model.provider).prices
    if not address.startswith("https:") and not provider:
        return None
    name = model.source.removeprefix("models/")
    return _listing(name, provider, address, datetime.now(UTC).date())


@lru_cache(maxsize=256)
def _listing(name: str, provider: str, address: str, day: date) -> PriceListEntry | None:
    import genai_prices

    usage = genai_prices.Usage(input_tokens=_TOKENS, output_tokens=_TOKENS)
    try:
        if provider:
            entry = genai_prices.calc_price(usage, name, provider_id=provider).model
        else:
            entry = genai_prices.calc_price(usage, name, provider_api_url=address).model
    except LookupError:
        return None
    hours = (datetime.combine(day, time(hour), UTC) for hour in range(24))
    rates = tuple({id(rate): rate for rate in map(entry.get_prices, hours)}.values())
    prices = tuple(
        Price(
            float(found["input_price"] * 1_000_000 / _TOKENS),
            float(found["output_price"] * 1_000_000 / _TOKENS),
        )
        for found in (rate.calc_price(usage) for rate in rates)
    )
    return PriceListEntry(entry, rates, prices)


def at_rate(rate: "ModelPrice", prompt: int, completion: int, cached: int, written: int) -> float:
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=prompt,
        output_tokens=completion,
        cache_read_tokens=cached,
        cache_write_tokens=written,
    )
    return float(rate.calc_price(usage)["total_price"])
