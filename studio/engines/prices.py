"""What a model's tokens cost."""

from datetime import UTC, datetime

from studio.core.engine import Usage
from studio.core.model import FREE, Model, Price
from studio.engines.api.price_list import at_rate, followed_entry
from studio.engines.registry import engine_type

_CACHE_WRITE_SURCHARGE = 0.25
"""What OpenAI and Anthropic add for a token that they write to their cache."""


def price_of(model: Model) -> Price | None:
    """None is unknown. Where the price changes with the hour, it is the dearest."""
    return model.price or engine_type(model).listed_price(model)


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
    if listing := followed_entry(model, price):
        rate = listing.entry.get_prices(when or datetime.now(UTC))
        return at_rate(rate, prompt, completion, cached, written)
    return price.of(prompt + written * _CACHE_WRITE_SURCHARGE, completion)


def most_cost(model: Model, prompt_tokens: int, completion_tokens: int) -> float | None:
    """Of so many tokens at the dearest hour, with the prompt written to the cache or not."""
    if (price := price_of(model)) is None:
        return None
    if listing := followed_entry(model, price):
        return max(
            at_rate(rate, prompt_tokens, completion_tokens, 0, written)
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
