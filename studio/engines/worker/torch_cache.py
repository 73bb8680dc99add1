"""What the batched torch decoder remembers of each conversation, in one slot for each."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from studio.engines.worker.backend import CacheSize, Extent, Piece

REACH = 512
"""How many tokens a sliding layer keeps beyond its window. That is the longest piece that it can
read at once, and the furthest that it can be wound back."""


@dataclass(slots=True)
class LayerCache:
    parts: list[Any]
    """Keys and values, each shaped (slot, head, position, width)."""
    ring: int | None
    """Of a sliding layer, the number of cells after which a position overwrites an older one."""


@dataclass(frozen=True, slots=True)
class SavedSlot:
    tensors: list[Any]
    length: int
    furthest: int


class SlotCache:
    def __init__(self) -> None:
        self.extent = Extent()
        self.layers: dict[int, LayerCache] = {}
        self.states: dict[object, Any] = {}
        """Of recurrent layers, each shaped (slot, ...)."""
        self._held = Counter[int]()
        self._furthest = Counter[int]()

    @property
    def size(self) -> CacheSize:
        by_ring = Counter[int | None]()
        for layer in self.layers.values():
            by_ring[layer.ring] += sum(part[0, :, 0].nbytes for part in layer.parts)
        by_ring[1] = sum(state[0].nbytes for state in self.states.values())
        bounded = tuple((cost, ring) for ring, cost in by_ring.items() if ring and cost)
        return CacheSize(by_ring[None], bounded)

    def add_layer(self, number: int, key: Any, value: Any, window: int | None) -> None:
        ring = window + REACH if window else None
        length = min(self.extent.length, ring or self.extent.length)
        parts = [
            each.new_zeros(self.extent.slots, each.shape[1], length, each.shape[3])
            for each in (key, value)
        ]
        self.layers[number] = LayerCache(parts, ring)

    def grow(self, extent: Extent) -> None:
        """A tensor at a time, so that the cache is never held twice."""
        had, self.extent = self.extent, extent
        for layer in self.layers.values():
            length = min(extent.length, layer.ring or extent.length)
            for index, old in enumerate(layer.parts):
                layer.parts[index] = old.new_zeros(extent.slots, old.shape[1], length, old.shape[3])
                layer.parts[index][: had.slots, :, : old.shape[2]] = old
        for name, old in self.states.items():
            self.states[name] = old.new_zeros(extent.slots, *old.shape[1:])
            self.states[name][: had.slots] = old

    def wrote(self, piece: Piece) -> None:
        self._held[piece.slot] = piece.end
        self._furthest[piece.slot] = max(self._furthest[piece.slot], piece.end)

    def recalls(self, slot: int, length: int) -> bool:
        """Whether the slot still has all that the token after its first `length` would read."""
        if length == self._held[slot]:
            return True
        furthest = self._furthest[slot]
        whole = all(furthest <= (layer.ring or furthest) for layer in self.layers.values())
        return not self.states and (whole or furthest - length <= REACH)

    def keep(self, slot: int, length: int) -> int:
        if not length or not self.recalls(slot, length):
            length = self._furthest[slot] = 0
        self._held[slot] = length
        return length

    def copy(self, source: int, target: int, start: int, end: int) -> None:
        furthest = self._furthest[source]
        pairs = (self._views(slot, start, end, furthest) for slot in (target, source))
        for into, view in zip(*pairs, strict=True):
            into.copy_(view)
        self._held[target], self._furthest[target] = end, furthest

    def save(self, slot: int) -> SavedSlot:
        length, furthest = self._held[slot], self._furthest[slot]
        views = self._views(slot, 0, length, furthest)
        return SavedSlot([view.to("cpu", copy=True) for view in views], length, furthest)

    def restore(self, slot: int, saved: SavedSlot) -> None:
        views = self._views(slot, 0, saved.length, saved.furthest)
        for into, tensor in zip(views, saved.tensors, strict=True):
            into.copy_(tensor)
        self._held[slot], self._furthest[slot] = saved.length, saved.furthest

    def _views(self, slot: int, start: int, end: int, furthest: int) -> list[Any]:
        """Of all that holds these positions. A ring may have them in any cell that was written."""
        return [
            part[slot, :, :furthest] if layer.ring else part[slot, :, start:end]
            for layer in self.layers.values()
            for part in layer.parts
        ] + [state[slot] for state in self.states.values()]
