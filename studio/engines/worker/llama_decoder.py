"""The llama.cpp decoder, on its multi-sequence API. Each slot is a sequence with its own cache."""

import ctypes
from collections.abc import Sequence
from typing import Any

import llama_cpp as llama
import numpy as np

from studio.engines.worker.backend import USUAL_LUCK_NEEDED, CacheSize, Extent, Piece, Scores

MOST_SLOTS = 32
_NO_MEMORY = (1, -2)
_WORTH_COPYING = 2


class LlamaLogits:
    def __init__(self, context: Any, places: list[int], size: int) -> None:
        self._context, self._places, self._size = context, places, size

    def best(self, row: int) -> int | None:
        scores = self.scores(row)
        token = int(scores.argmax())
        return token if np.isfinite(scores[token]) else None

    def scores(self, row: int) -> Scores:
        start = llama.llama_get_logits_ith(self._context, self._places[row])
        return np.ctypeslib.as_array(start, (self._size,))


class LlamaDecoder:
    def __init__(
        self, model: Any, context: int, room: int, threads: int, *, on_gpu: bool, whole: bool
    ) -> None:
        """`room` is the bytes for all slots. With `whole`, sliding layers keep every token."""
        self._model = model
        self._longest = context
        self._room = room
        self._threads = threads
        self._on_gpu = on_gpu
        self._whole = whole
        self._size = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model))
        self._recurrent = llama.llama_model_is_recurrent(model) or llama.llama_model_is_hybrid(
            model
        )
        self._window = llama.llama_model_n_swa(model)
        self.saves_prefixes = bool(self._recurrent or self._window)
        self.cache_size = CacheSize()
        self.slots = 1
        self.step_tokens = 2048 if on_gpu else 512
        self._batch = llama.llama_batch_init(self.step_tokens + 2 * MOST_SLOTS, 0, 1)
        self._context: Any = None
        self._extent = Extent()
        self._held = [0]

    def try_out(self, length: int) -> None:
        """Raises MemoryError where even one conversation of this length finds no room."""
        self._reserve(length)
        self.reset(self.slots)

    def luck_needed(self, lengths: Sequence[int]) -> float | None:
        if self._recurrent:
            return None
        # A right guess saves a reading of the weights and of a cache. On a processor that is
        # little where many slots share the weights and their caches are short.
        crowded = len(lengths) >= 8 and max(lengths) < 768
        return 0.65 if crowded and not self._on_gpu else USUAL_LUCK_NEEDED

    def keep(self, slot: int, length: int) -> int:
        if length < self._held[slot]:
            memory = llama.llama_get_memory(self._context)
            # A recurrent state cannot be wound back, only cleared. A sliding layer agrees to be,
            # though it may have let go of tokens that are then in its window again.
            oldest = llama.llama_memory_seq_pos_min(memory, slot) if self._window else 0
            lost = oldest > max(0, length - self._window + 1)
            if lost or not llama.llama_memory_seq_rm(memory, slot, length, -1):
                llama.llama_memory_seq_rm(memory, slot, -1, -1)
                length = 0
            self._held[slot] = length
        return self._held[slot]

    def copy(self, source: int, target: int, start: int, end: int) -> int:
        held = self._held[source]
        # A saved state has no more of a sliding layer than its window.
        forgetful = self._recurrent or 0 < self._window < held
        if end - start < _WORTH_COPYING or (forgetful and end != held):
            return start
        # llama_memory_seq_cp would copy the whole of the slot's buffer, used or not.
        self.restore(target, self.save(source))
        return self.keep(target, end)

    def save(self, slot: int) -> tuple[Any, int]:
        size = llama.llama_state_seq_get_size(self._context, slot)
        state = (ctypes.c_uint8 * size)()
        llama.llama_state_seq_get_data(self._context, state, size, slot)
        return state, self._held[slot]

    def restore(self, slot: int, saved: tuple[Any, int]) -> None:
        state, self._held[slot] = saved
        if not llama.llama_state_seq_set_data(self._context, state, len(state), slot):
            raise MemoryError

    def forward(self, pieces: Sequence[Piece]) -> LlamaLogits:
        self._reserve(max(piece.end for piece in pieces))
        batch = self._batch
        tokens, positions, counts = batch.token, batch.pos, batch.n_seq_id
        owners, wanted = batch.seq_id, batch.logits
        places, at = [], 0
        for piece in pieces:
            for position, token in enumerate(piece.tokens, piece.start):
                tokens[at], positions[at], counts[at], wanted[at] = token, position, 1, False
                owners[at][0] = piece.slot
                at += 1
            for place in range(at - piece.scored, at):
                wanted[place] = True
                places.append(place)
            self._held[piece.slot] = piece.end
        batch.n_tokens = at
        if status := llama.llama_decode(self._context, batch):
            if status in _NO_MEMORY:
                raise MemoryError
            raise RuntimeError(f"llama_decode failed with status {status}")
        return LlamaLogits(self._context, places, self._size)

    def reset(self, slots: int) -> None:
        if self._context:
            llama.llama_free(self._context)
        self.slots, self._context, self._extent, self._held = slots, None, Extent(), [0] * slots

    def _reserve(self, length: int) -> None:
        """A cache's size is fixed, so to grow, its contents move to a larger one."""
        # Every slot is there from the start: a saved state fits only the same number of them.
        most = Extent(self.slots, self._longest)
        extent = self._extent.holding(self.slots, length, most, self._room, self.cache_size)
        if extent == self._extent:
            return
        saved = {slot: self.save(slot) for slot in range(self.slots) if self._held[slot]}
        self.reset(self.slots)

        settings = llama.llama_context_default_params()
        settings.n_seq_max = extent.slots
        settings.n_ctx = extent.slots * extent.length
        settings.n_batch = self.step_tokens + 2 * self.slots
        settings.n_threads = settings.n_threads_batch = self._threads
        # One cache for all would make every token's attention wade through every conversation.
        settings.kv_unified = False
        settings.swa_full = self._whole
        settings.op_offload = self._on_gpu
        if not self._on_gpu:
            # On a processor, flash attention is the slower for short pieces.
            settings.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        self._context = llama.llama_init_from_model(self._model, settings)
        if not self._context:
            raise MemoryError
        for slot, state in saved.items():
            self.restore(slot, state)
        self._extent = extent
