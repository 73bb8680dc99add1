"""Which of a model's layers keep every token, a window of them, or none, by its own settings."""

from collections.abc import Mapping
from typing import Any

Cached = tuple[int, int, int]
"""The numbers for each token in full layers, the same in sliding layers, and the window."""

_MOST_LAYERS = 2048
_PERIODS = {"gemma2": 2, "gpt-oss": 2, "cohere2": 4, "olmo2": 4, "exaone4": 4, "gemma3": 6}
"""Every so-manyth layer is a full one. Of these, the libraries know it and a file need not say."""


def of_gguf(values: Mapping[str, Any], architecture: str) -> Cached:
    def own(key: str, layer: int = 0) -> int:
        value = values.get(f"{architecture}.{key}") or 0
        return int(value[layer % len(value)] if isinstance(value, list) else value)

    window, every = own("attention.sliding_window"), own("full_attention_interval") or 1
    pattern = values.get(f"{architecture}.attention.sliding_window_pattern")
    totals = [0, 0]
    for layer in range(min(own("block_count") - own("attention.shared_kv_layers"), _MOST_LAYERS)):
        if isinstance(pattern, list):
            slides = bool(own("attention.sliding_window_pattern", layer))
        else:
            slides = bool(window and (layer + 1) % (pattern or _PERIODS.get(architecture, 1)))
        heads = own("attention.head_count", layer)
        width = own("attention.key_length") or own("embedding_length") // max(1, heads)
        width = (slides and own("attention.key_length_swa")) or width
        if f"{architecture}.attention.head_count_kv" in values:
            heads = own("attention.head_count_kv", layer)
        if (layer + 1) % every == 0:
            totals[slides] += 2 * heads * width
    return totals[0], totals[1], window


def of_config(config: Mapping[str, Any]) -> Cached:
    def own(*names: str) -> int:
        return next((config[name] for name in names if isinstance(config.get(name), int)), 0)

    heads = own("num_attention_heads", "n_head")
    width = own("head_dim") or own("hidden_size", "n_embd") // max(1, heads)
    heads = own("num_key_value_heads") or heads
    window = own("sliding_window") if config.get("use_sliding_window", True) else 0
    count = min(own("num_hidden_layers", "n_layer"), _MOST_LAYERS)
    family = str(config.get("model_type")).removesuffix("_text")
    period = own("sliding_window_pattern") or _PERIODS.get(family, count + 1)
    kinds = config.get("layer_types") or [
        "sliding_attention" if window and (layer + 1) % period else "full_attention"
        for layer in range(count)
    ]
    kinds = kinds[: len(kinds) - own("num_kv_shared_layers")]
    sliding = kinds.count("sliding_attention")
    full = sum(kind not in ("linear_attention", "conv", "mamba") for kind in kinds) - sliding
    wide = (own("num_global_key_value_heads") or heads) * (own("global_head_dim") or width)
    return 2 * full * wide, 2 * sliding * heads * width, window
