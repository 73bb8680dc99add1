"""The batched torch decoder: all of a step's tokens in one row, padded only for attention.

Only attention and recurrent layers mix tokens, so the model runs unchanged but for those, which
here keep each conversation in its own slot. Which positions a token may see is asked of the
model's own mask function, so sliding windows come out as the model defines them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface

from studio.engines.worker import torch_cache
from studio.engines.worker.backend import USUAL_LUCK_NEEDED, CacheSize, Extent, Piece
from studio.engines.worker.grouping import Group, cells, grouped
from studio.engines.worker.torch_cache import LayerCache, SavedSlot, SlotCache
from studio.engines.worker.torch_plain import TorchLogits, memory_errors, switch_length
from studio.engines.worker.torch_recurrent import RecurrentLayers

_NAME = "holdfast"
_PASSED_ALONG = {"position_ids", "cache_position", "logits_to_keep"}
"""Tensors that reach the attention function, though attention has no use for them."""
_TRIAL = (
    ([5, 9, 14, 7, 21, 11, 40, 13, 27, 33, 19, 8], [25, 12, 36, 10, 29, 15, 22], [31]),
    ([17, 6, 30, 8], [24, 35, 16], [20]),
)
"""Two conversations, each in three pieces."""


@dataclass(frozen=True, slots=True)
class _Visibility:
    """Handed through the model in place of a mask."""

    rule: Callable[..., Any]

    def sees(self, queries: Any, keys: Any) -> Any:
        zero = queries.new_zeros(1, 1, 1, 1)
        return self.rule(zero, zero, queries, keys) & (keys <= queries) & (keys >= 0)

    def keeps_to(self, window: int, device: Any) -> bool:
        queries = torch.tensor([window, 2 * window + 1], device=device).view(1, 1, -1, 1)
        return not self.sees(queries, queries - window).any()


@dataclass(slots=True)
class _Step:
    groups: list[Group]
    positions: Any
    owners: Any
    cells: Any
    homes: Any
    masks: dict[tuple[_Visibility, int | None, int], list[Any]] = field(default_factory=dict)
    written: list[tuple[Any, Any, LayerCache]] = field(default_factory=list)

    def by_group(self, by_token: Any) -> Any:
        return by_token[self.cells].split([group.size for group in self.groups])


class PackedDecoder:
    _recurrent: RecurrentLayers
    _step: _Step

    def __init__(self, model: Any, context: int, room: int) -> None:
        self._model = model
        self._context = context
        self._room = room
        on_cpu = model.device.type == "cpu"
        self.slots = len(_TRIAL)
        self.step_tokens = 512 if on_cpu else 4096
        self.padding = 0 if on_cpu else 256
        """A processor is slowed by wasted sums, and a GPU by many small calls."""
        self.cache_size = CacheSize()
        self.saves_prefixes = False
        self._guesses = True
        self._cache = SlotCache()

    def adopt(self) -> bool:
        """Take over the model's attention, if conversations then come out as they should."""
        config, own = self._model.config.get_text_config(), self._model.config._attn_implementation
        # These change their sums only after thousands of tokens, which no short trial would show.
        if switch_length(config) or getattr(config, "attn_temperature_tuning", False):
            return False
        try:
            agrees = self._agrees()
        except Exception:  # A model that wants a real mask or cache may fail in any way.
            agrees = False
        if not agrees:
            self._model.set_attn_implementation(own)
            return False
        self.cache_size, self._guesses = self._cache.size, not self._cache.states
        if self.cache_size.bounded:
            self.saves_prefixes, self.step_tokens = True, torch_cache.REACH
        return True

    def luck_needed(self, lengths: Sequence[int]) -> float | None:
        return USUAL_LUCK_NEEDED if self._guesses else None

    def keep(self, slot: int, length: int) -> int:
        return self._cache.keep(slot, length)

    def copy(self, source: int, target: int, start: int, end: int) -> int:
        if not self._cache.recalls(source, end):
            return start
        with memory_errors(), torch.inference_mode():
            self._reserve(target + 1, end)
            self._cache.copy(source, target, start, end)
        return end

    def save(self, slot: int) -> SavedSlot:
        with memory_errors(), torch.inference_mode():
            return self._cache.save(slot)

    def restore(self, slot: int, saved: SavedSlot) -> None:
        with memory_errors(), torch.inference_mode():
            self._reserve(slot + 1, saved.length)
            self._cache.restore(slot, saved)

    def forward(self, pieces: Sequence[Piece]) -> TorchLogits:
        tokens: list[int] = []
        positions: list[int] = []
        owners: list[int] = []
        wanted: list[int] = []
        for piece in pieces:
            tokens += piece.tokens
            positions += range(piece.start, piece.end)
            owners += [piece.slot] * len(piece.tokens)
            wanted += range(len(tokens) - piece.scored, len(tokens))
            self._cache.wrote(piece)
        groups = grouped(pieces, self.padding)
        with memory_errors(), torch.inference_mode(), self._recurrent.over(pieces, self._cache):
            self._reserve(pieces[-1].slot + 1, max(positions) + 1)
            in_cells, homes = cells(groups)
            ids, at, slots, back = self._tensor([tokens, positions, owners, homes])
            self._step = _Step(groups, at, slots, self._tensor(in_cells), back)
            try:
                output = self._model(
                    input_ids=ids[None],
                    position_ids=at[None],
                    # Without a mask, transformers would guess at sequences from the positions.
                    attention_mask=torch.ones_like(ids)[None],
                    use_cache=False,
                    logits_to_keep=self._tensor(wanted or [0]),
                )
            finally:
                del self._step
            return TorchLogits(output.logits[0])

    def reset(self, slots: int) -> None:
        self.slots, self._cache = slots, SlotCache()
        if self._model.device.type == "cuda":
            torch.cuda.empty_cache()

    def _agrees(self) -> bool:
        with torch.inference_mode():
            whole = [self._tensor([[token for each in text for token in each]]) for text in _TRIAL]
            rows = [self._model(input_ids=ids, use_cache=False).logits[0, -1] for ids in whole]
        expected = torch.stack(rows).float().cpu()
        AttentionInterface.register(_NAME, self._attend)
        AttentionMaskInterface.register(
            _NAME, lambda mask_function, **_: _Visibility(mask_function)
        )
        self._model.set_attn_implementation(_NAME)
        self._recurrent = RecurrentLayers(self._model)
        found, swapped = self._trial(_TRIAL), self._trial(_TRIAL[::-1]).flip(0)
        # In 16 bits, rounding could hide a leak between conversations from the first comparison.
        # Swapping their places leaves the sums as they were, so the second can be tighter.
        loose, tight = (0.02, 0.002) if self._model.dtype == torch.float32 else (0.25, 0.05)
        return bool(
            self._cache.layers
            and (found - expected).std() <= loose * expected.std()
            and (found - swapped).std() <= tight * expected.std()
        )

    def _trial(self, texts: Sequence[Sequence[list[int]]]) -> Any:
        self.reset(len(texts))
        for step in range(len(texts[0])):
            starts = [sum(map(len, text[:step])) for text in texts]
            got = self.forward([Piece(n, starts[n], text[step], 1) for n, text in enumerate(texts)])
        return torch.stack([torch.from_numpy(got.scores(row)) for row in range(len(texts))])

    def _tensor(self, numbers: list[Any]) -> Any:
        return torch.tensor(numbers, device=self._model.device)

    def _reserve(self, slots: int, length: int) -> None:
        had, most = self._cache.extent, Extent(self.slots, self._context)
        if (extent := had.holding(slots, length, most, self._room, self.cache_size)) != had:
            self._cache.grow(extent)

    def _masks(self, visibility: _Visibility, ring: int | None, sharing: int) -> list[Any]:
        step, masks = self._step, []
        for group, positions in zip(step.groups, step.by_group(step.positions), strict=True):
            queries = positions.view(-1, 1, group.width, 1)
            length = min(group.length, ring or group.length)
            keys = torch.arange(length, device=queries.device).view(1, 1, 1, -1)
            seen = visibility.sees(queries, queries - (queries - keys) % ring if ring else keys)
            mask = torch.zeros_like(seen, dtype=self._model.dtype).masked_fill_(~seen, -torch.inf)
            masks.append(mask.repeat(1, 1, sharing, 1) if mask.shape[2] > 1 else mask)
        return masks

    def _write(
        self, key: Any, value: Any, visibility: _Visibility, given: dict[str, Any]
    ) -> LayerCache:
        step = self._step
        # Gemma 4's later layers attend to an earlier one's keys and values, which are kept once.
        for known_key, known_value, layer in step.written:
            if known_key is key and known_value is value:
                return layer
        if (number := len(step.written)) not in self._cache.layers:
            if unknown := {k for k, v in given.items() if torch.is_tensor(v)} - _PASSED_ALONG:
                raise TypeError(f"attention takes {unknown}")
            window = given.get("sliding_window")
            slides = window and visibility.keeps_to(window, key.device)
            self._cache.add_layer(number, key, value, window if slides else None)
        layer = self._cache.layers[number]
        at = step.positions % layer.ring if layer.ring else step.positions
        for part, new in zip(layer.parts, (key, value), strict=True):
            part[step.owners, :, at] = new[0].transpose(0, 1).to(part.dtype)
        step.written.append((key, value, layer))
        return layer

    def _attend(
        self,
        _module: Any,
        query: Any,
        key: Any,
        value: Any,
        attention_mask: _Visibility,
        scaling: float | None = None,
        softcap: float | None = None,
        s_aux: Any = None,
        **given: Any,
    ) -> tuple[Any, None]:
        """Each of the three is shaped (1, head, token, width)."""
        step, heads, width = self._step, key.shape[1], query.shape[3]
        sharing = query.shape[1] // heads
        layer = self._write(key, value, attention_mask, given)
        if (kind := (attention_mask, layer.ring, sharing)) not in step.masks:
            step.masks[kind] = self._masks(*kind)

        queries, outputs = step.by_group(query[0].transpose(0, 1)), []
        for group, own, mask in zip(step.groups, queries, step.masks[kind], strict=True):
            count = mask.shape[0]
            # Heads that share keys become further queries of one head, so keys are read once.
            asked = own.reshape(count, -1, heads, sharing, width)
            asked = asked.permute(0, 2, 3, 1, 4).reshape(count, heads, -1, width)
            keys, values = (part[group.slots, :, : mask.shape[3]] for part in layer.parts)
            if softcap or s_aux is not None:
                scores = asked @ keys.transpose(2, 3) * (scaling or width**-0.5)
                found = _weights(scores, mask, softcap, s_aux) @ values
            else:
                found = scaled_dot_product_attention(asked, keys, values, mask, scale=scaling)
            found = found.reshape(count, heads * sharing, -1, found.shape[3])
            outputs.append(found.transpose(1, 2).flatten(0, 1))
        return torch.cat(outputs)[step.homes][None], None


def _weights(scores: Any, mask: Any, softcap: float | None, sinks: Any) -> Any:
    """A head's sink takes a share of its attention and gives nothing back, as in gpt-oss."""
    count, heads, rows, length = scores.shape
    scores = (torch.tanh(scores / softcap) * softcap if softcap else scores) + mask
    if sinks is not None:
        column = sinks.repeat_interleave(heads * rows // len(sinks)).view(1, heads, rows, 1)
        scores = torch.cat([scores, column.expand(count, -1, -1, -1).to(scores.dtype)], dim=-1)
    return scores.softmax(-1, dtype=torch.float32)[..., :length].to(mask.dtype)
