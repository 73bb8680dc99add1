"""The decoder for any architecture: one conversation at a time, on the model's own cache."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from studio.engines.worker.backend import Piece, Scores

_CACHE_NAMES = ("cache", "past_key_values", "cache_params", "state")
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "not enough memory", "alloc_failed")


@contextmanager
def memory_errors() -> Iterator[None]:
    """Each device has its own way of saying it."""
    try:
        yield
    except RuntimeError as error:
        if any(words in str(error).lower() for words in _OUT_OF_MEMORY):
            raise MemoryError(str(error)) from None
        raise


class TorchLogits:
    """Fetches from the device only what is asked for."""

    def __init__(self, rows: Any) -> None:
        self._rows = rows
        top, index = rows.max(dim=-1)
        self._best: list[int] = torch.where(top.isfinite(), index, -1).tolist()

    def best(self, row: int) -> int | None:
        return self._best[row] if self._best[row] >= 0 else None

    def scores(self, row: int) -> Scores:
        return cast(Scores, self._rows[row].float().cpu().numpy())


def switch_length(config: Any) -> int | None:
    """The length past which the model encodes every position anew (Phi's "longrope")."""
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") != "longrope":
        return None
    name = "original_max_position_embeddings"
    return int(rope.get(name) or getattr(config, name))


def cache_name(model: Any) -> str | None:
    """What this model, in this version of transformers, calls its cache."""
    accepted = inspect.signature(model.forward).parameters
    return next((name for name in _CACHE_NAMES if name in accepted), None)


class PlainDecoder:
    slots = 1
    step_tokens = 2**30
    """A prompt is read whole, since recurrent layers cannot all take one in parts."""
    saves_prefixes = False

    def __init__(self, model: Any) -> None:
        self._model = model
        accepted = inspect.signature(model.forward).parameters
        self._cache_name = cache_name(model)
        self._options = {"logits_to_keep": 1} if "logits_to_keep" in accepted else {}
        self._switch = switch_length(model.config.get_text_config())
        self._tokens: list[int] = []
        self._cache: Any = None

    def luck_needed(self, lengths: Sequence[int]) -> None:
        return None

    def keep(self, slot: int, length: int) -> int:
        switched = self._switch is not None and length <= self._switch < len(self._tokens)
        if switched or not length or not self._croppable():
            self.reset(1)
        elif length < len(self._tokens):
            self._cache.crop(length - len(self._tokens))
            del self._tokens[length:]
        return len(self._tokens)

    def copy(self, source: int, target: int, start: int, end: int) -> int:
        return start

    def save(self, slot: int) -> Any:
        raise NotImplementedError

    def restore(self, slot: int, saved: Any) -> None:
        raise NotImplementedError

    def forward(self, pieces: Sequence[Piece]) -> TorchLogits:
        (piece,) = pieces
        self._tokens += piece.tokens
        switched = self._switch is not None and piece.start <= self._switch < piece.end
        if switched or (len(piece.tokens) > 1 and not self._croppable()):
            self._cache = None
        tokens = self._tokens if self._cache is None else piece.tokens
        options: dict[str, Any] = dict(self._options)
        if self._cache_name:
            options |= {self._cache_name: self._cache, "use_cache": True}
        with memory_errors(), torch.inference_mode():
            ids = torch.tensor([tokens], device=self._model.device)
            output = self._model(input_ids=ids, **options)
            self._cache = output.get(self._cache_name)
            return TorchLogits(output.logits[:, -1])

    def reset(self, slots: int) -> None:
        self._tokens, self._cache = [], None

    def _croppable(self) -> bool:
        """Sliding windows and recurrent states have forgotten what a crop would bring back."""
        return type(self._cache) is DynamicCache and all(
            type(layer) is DynamicLayer for layer in self._cache.layers
        )
