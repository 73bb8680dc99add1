"""What a server says that an answer used, in the spellings of the different providers."""

from studio.core.engine import Usage

_MOST = 2**40
_DEAREST = 100_000


def usage_in(body: object) -> Usage | None:
    """None where the body reports neither tokens nor a cost."""
    usage = _part(body, "usage")
    prompt, completion = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    cost = _cost(usage)
    if not prompt:
        # No prompt has no tokens: zeros stand for counts that the server does not keep.
        return Usage(None, completion or None, cost=cost) if completion or cost else None
    if total := _count(usage, "total_tokens"):
        # Gemini bills for reasoning, but counts it only in the total.
        completion = max(completion or 0, total - prompt)
    details = _part(usage, "prompt_tokens_details")
    cached = _count(details, "cached_tokens")
    cached = cached or _count(usage, "prompt_cache_hit_tokens") or cached
    written = _count(details, "cache_write_tokens") or _count(usage, "cache_creation_input_tokens")
    return Usage(prompt, completion, cached, written or 0, cost)


def _cost(usage: object) -> float | None:
    """Zero is passed over, since a proxy gives that for a model whose price it does not know."""
    cost = _amount(usage, "cost")
    if _part(usage, "is_byok") is True:
        # With the user's own key, OpenRouter's figure is only its fee.
        cost += _amount(_part(usage, "cost_details"), "upstream_inference_cost")
    return cost or None


def _part(holder: object, name: str) -> object:
    return holder.get(name) if isinstance(holder, dict) else None


def _count(holder: object, name: str) -> int | None:
    value = _part(holder, name)
    return int(value) if isinstance(value, int | float) and 0 <= value < _MOST else None


def _amount(holder: object, name: str) -> float:
    value = _part(holder, name)
    return float(value) if isinstance(value, int | float) and 0 < value < _DEAREST else 0.0
