"""Runs a model's recurrent layers over a packed step, each conversation from its own state.

Such layers, as Qwen3.5 and LFM2 have between those of attention, mix neighbouring tokens. So the
step's row is cut into its pieces for them, and pieces of one length go through together.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from transformers.cache_utils import DynamicCache

from studio.engines.worker.backend import Piece
from studio.engines.worker.torch_cache import SlotCache
from studio.engines.worker.torch_plain import cache_name

_Batch = tuple[Any, Any, bool]
"""Where its tokens are in the step, its slots, and whether those have a state to go on from."""


class RecurrentLayers:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._own_cache = DynamicCache(config=model.config)
        self._blanks = {
            number: layer
            for number, layer in enumerate(self._own_cache.layers)
            if hasattr(layer, "conv_states") and not hasattr(layer, "keys")
        }
        takers = {
            module: name
            for module in model.modules()
            if getattr(module, "layer_idx", None) in self._blanks and (name := cache_name(module))
        }
        # A block may pass the cache on to the layer within it, which is the one that mixes.
        self._mixers = {
            module: name
            for module, name in takers.items()
            if sum(inner in takers for inner in module.modules()) == 1
        }

    @contextmanager
    def over(self, pieces: Sequence[Piece], cache: SlotCache) -> Iterator[None]:
        batches = self._batches(pieces) if self._mixers else []
        for module in self._mixers:
            module.forward = partial(self._mix, module, module.forward, batches, cache)
        try:
            yield
        finally:
            for module in self._mixers:
                del module.forward

    def _batches(self, pieces: Sequence[Piece]) -> list[_Batch]:
        alike: dict[tuple[int, bool], list[list[int]]] = {}
        at = 0
        for piece in pieces:
            places = range(at, at := at + len(piece.tokens))
            alike.setdefault((len(places), piece.start > 0), []).append([piece.slot, *places])
        tables = {key: torch.tensor(rows, device=self._model.device) for key, rows in alike.items()}
        return [(table[:, 1:], table[:, 0], begun) for (_, begun), table in tables.items()]

    def _mix(
        self,
        module: Any,
        forward: Callable[..., Any],
        batches: list[_Batch],
        cache: SlotCache,
        /,
        hidden_states: Any,
        **_: Any,
    ) -> Any:
        number, mixed = module.layer_idx, torch.empty_like(hidden_states)
        for places, slots, begun in batches:
            layer = self._own_cache.layers[number] = copy.deepcopy(self._blanks[number])
            kinds = {
                "conv": (layer.conv_states, layer.update_conv_state),
                "recurrent": (layer.recurrent_states, layer.update_recurrent_state),
            }
            for kind, (states, update) in kinds.items():
                for index in states:
                    if begun and (number, kind, index) in cache.states:
                        update(cache.states[number, kind, index][slots], index)
            found = forward(hidden_states[0, places], **{self._mixers[module]: self._own_cache})
            mixed[0, places] = found.to(mixed.dtype)
            for kind, (states, _update) in kinds.items():
                for index, state in states.items():
                    if state is None:
                        continue
                    if (name := (number, kind, index)) not in cache.states:
                        cache.states[name] = state.new_zeros(cache.extent.slots, *state.shape[1:])
                    cache.states[name][slots] = state
        self._own_cache.layers[number] = self._blanks[number]
        return mixed
