"""What a model's tokens cost, from the price list that ships in genai-prices."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import TYPE_CHECKING

from studio.core.engine import Usage
from studio.core.model import Model, Price
from studio.engines.api.address import on_this_computer
from studio.engines.api.providers import provider_for

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

FREE = Price(0.0, 0.0)

# Few enough to fall in the lowest tier, where long prompts are dearer.
_TOKENS = 1000
_CACHE_WRITE_SURCHARGE = 0.25
"""What OpenAI and Anthropic add for a token that they write to their cache."""


@dataclass(frozen=True, slots=True)
class _Listing:
    """A model's entry in the price list."""

    entry: "ModelInfo"
    rates: tuple["ModelPrice", ...]
    """Each that applies at some hour of the day."""
    prices: tuple[Price, ...]
    """Each rate's price for a short prompt with nothing cached."""


def price_of(model: Model) -> Price | None:
    """None is unknown. Where the price changes with the hour, it is the dearest."""
    if model.price is not None:
        return model.price
    if model.kind != "api":
        return FREE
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


def cost_of(model: Model, usage: Usage, when: datetime | None = None) -> float | None:
    """Of one answer: what the server says, or else its tokens at that hour's rate."""
    price, prompt, completion = price_of(model), usage.prompt_tokens, usage.completion_tokens
    if usage.cost is not None:
        return usage.cost
    if price == FREE:
        return 0.0
    if price is None or prompt is None or completion is None:
        return None
    cached = min(usage.cached_tokens or 0, prompt)
    written = min(usage.cache_write_tokens, prompt - cached)
    if listing := _followed(model, price):
        rate = listing.entry.get_prices(when or datetime.now(UTC))
        return _at_rate(rate, prompt, completion, cached, written)
    return price.of(prompt + written * _CACHE_WRITE_SURCHARGE, completion)


def most_cost(model: Model, prompt_tokens: int, completion_tokens: int) -> float | None:
    """Of so many tokens at the dearest hour, with the prompt written to the cache or not."""
    if (price := price_of(model)) is None:
        return None
    if listing := _followed(model, price):
        return max(
            _at_rate(rate, prompt_tokens, completion_tokens, 0, written)
            for rate in listing.rates
            for written in (0, prompt_tokens)
        )
    return price.of(prompt_tokens, completion_tokens)


def price_in_words(price: Price | None) -> str:
    if price is None:
        return "Price unknown"
    if price == FREE:
        return "Free"
    prompt, completion = (
        f"${each:,.2f}" if round(each, 2) == each else f"${each:.4g}"
        for each in (price.prompt, price.completion)
    )
    return f"{prompt} in, {completion} out per million tokens"


def _followed(model: Model, price: Price) -> _Listing | None:
    """The list's entry, unless the price is the user's own."""
    listing = _listing_of(model) if price != FREE else None
    return listing if listing and price in listing.prices else None


def _listing_of(model: Model) -> _Listing | None:
    if not model.base_urls:
        return None
    address = model.base_urls[0]
    provider = provider_for(address, model.provider).prices
    if not address.startswith("https:") and not provider:
        return None
    name = model.source.removeprefix("models/")
    return _listing(name, provider, address, datetime.now(UTC).date())


@lru_cache(maxsize=256)
def _listing(name: str, provider: str, address: str, day: date) -> _Listing | None:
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
    return _Listing(entry, rates, prices)


def _at_rate(rate: "ModelPrice", prompt: int, completion: int, cached: int, written: int) -> float:
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=prompt,
        output_tokens=completion,
        cache_read_tokens=cached,
        cache_write_tokens=written,
    )
    return float(rate.calc_price(usage)["total_price"])
