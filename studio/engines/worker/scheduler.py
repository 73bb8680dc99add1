"""Continuous batching: many jobs a step, shared prefixes computed once, and caches kept."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from studio.core.engine import Finish, Outcome
from studio.engines.worker.backend import Decoder, Logits, Piece
from studio.engines.worker.jobs import DecodingJob, GenerationJob
from studio.engines.worker.prefixes import WORTH_SAVING, SavedPrefixes

GRACE = 0.15
"""Seconds for which a slot is held for its conversation's next turn."""
BLOCK = 64
"""In repeatable mode prompts are computed, and reused, only in whole blocks of this many tokens.
Every sum is then made in the same order, whatever the cache happened to hold."""
_WORTH_WAITING = 2
_LEAST_STEP = 32
SHRUNK = "Memory ran short, so fewer conversations were run at a time."


@dataclass(slots=True)
class _Slot:
    number: int
    tokens: list[int] = field(default_factory=list)
    job: DecodingJob | None = None
    thread: str = ""
    freed: float = float("-inf")
    fork: int = 0
    """Where its prompt parts from another that could not be copied, and so is to be saved."""


def common_length(first: list[int], second: list[int]) -> int:
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


class Scheduler:
    def __init__(
        self, decoder: Decoder, done: Callable[[int, Outcome], None], *, repeatable: bool = False
    ) -> None:
        self._decoder = decoder
        self._done = done
        self._block = BLOCK if repeatable else 1
        self._most = 1 if repeatable else decoder.slots
        self._step_tokens = decoder.step_tokens
        self._slots = [_Slot(number) for number in range(self._most)]
        self._waiting: list[DecodingJob] = []
        self._saves = decoder.saves_prefixes and not repeatable
        self._prefixes = SavedPrefixes()

    @property
    def capacity(self) -> int:
        return len(self._slots)

    @property
    def idle(self) -> bool:
        return not self._waiting and not any(slot.job for slot in self._slots)

    def add(self, job: DecodingJob) -> None:
        if job.needs > job.context:
            self._done(job.id, job.overflow(job.needs))
        else:
            self._waiting.append(job)

    def withdraw(self, id: int) -> None:
        self._waiting = [job for job in self._waiting if job.id != id]
        for slot in self._slots:
            if slot.job and slot.job.id == id:
                self._release(slot, slot.job)

    def step(self) -> bool:
        """Advance every job that has a slot. False where there was none."""
        self._admit()
        began = time.perf_counter()
        try:
            planned = self._plan()
            if not planned:
                return False
            logits = self._decoder.forward([piece for _, piece in planned])
        except MemoryError:
            logits = None
        if logits is None:
            # Outside the handler, whose traceback would keep the failed step's memory alive.
            self._shrink()
            return True
        row, sound = 0, True
        each_token = (time.perf_counter() - began) / sum(len(each.tokens) for _, each in planned)
        for job, piece in planned:
            job.seconds += each_token * len(piece.tokens)
            job.batch = max(job.batch, len(planned))
            sound &= self._advance(job, piece, logits, row)
            row += piece.scored
        if not sound:
            # NaN in a cache would outlast any mask, and spoil the slot's next conversation.
            self._start_over(self.capacity)
        return True

    def _advance(self, job: DecodingJob, piece: Piece, logits: Logits, first_row: int) -> bool:
        """False where the numbers have broken down."""
        slot = self._slots[piece.slot]
        slot.tokens += piece.tokens
        job.prefilled += max(0, min(piece.end, len(job.prompt.tokens)) - piece.start)
        for index in range(piece.scored):
            if index and (slot.job is None or job.tokens[-1] != piece.tokens[-1]):
                del slot.tokens[self._decoder.keep(slot.number, piece.end - 1) :]
            elif logits.best(first_row + index) is None:
                self._fail(slot, "Numbers out of range", "The model's arithmetic broke down (NaN).")
                return False
            elif outcome := job.advance(logits, first_row + index):
                self._release(slot, job)
                self._done(job.id, outcome)
        return True

    def _admit(self) -> None:
        free = [slot for slot in self._slots if slot.job is None]
        if not free or not self._waiting:
            return
        for job in list(self._waiting):
            own = [slot for slot in free if slot.thread and slot.thread == job.request.thread]
            if own:
                self._seat(job, max(own, key=lambda s: common_length(s.tokens, job.tokens)), free)
        now = time.monotonic()
        spare = [slot for slot in free if not slot.thread or now - slot.freed >= GRACE]
        spare.sort(key=lambda slot: slot.freed if slot.thread else float("-inf"))
        for job, slot in zip(list(self._waiting), spare, strict=False):
            self._seat(job, slot, free)

    def _seat(self, job: DecodingJob, slot: _Slot, free: list[_Slot]) -> None:
        self._waiting.remove(job)
        free.remove(slot)
        slot.job, slot.thread, job.aligned = job, job.request.thread, False
        slot.fork = 0

    def _plan(self) -> list[tuple[DecodingJob, Piece]]:
        planned: list[tuple[DecodingJob, Piece]] = []
        reading: list[DecodingJob] = []
        writing: list[tuple[_Slot, DecodingJob]] = []
        room = self._step_tokens
        seated = [(slot, slot.job) for slot in self._slots if slot.job]
        self._save_forks()
        for slot, job in sorted(seated, key=lambda pair: pair[1].id):
            if job.aligned and len(job.tokens) - len(slot.tokens) == 1:
                writing.append((slot, job))
            elif room > 0:
                self._reuse(slot, job)
                # What an earlier job is about to compute can be copied a step from now.
                shared = len(slot.tokens) + _WORTH_WAITING
                if shared < len(job.tokens) and any(
                    other.tokens[shared - 1 : shared] == job.tokens[shared - 1 : shared]
                    and other.tokens[:shared] == job.tokens[:shared]
                    for other in reading
                ):
                    continue
                reading.append(job)
                size = room if self._block == 1 else self._block
                start = len(slot.tokens)
                size = min(size, slot.fork - start) if slot.fork > start else size
                room -= min(size, len(job.tokens) - start)
                tokens, last = job.tokens[start : start + size], start + size >= len(job.tokens)
                planned.append((job, Piece(slot.number, start, tokens, int(last))))
        return sorted(planned + self._next_tokens(writing), key=lambda pair: pair[1].slot)

    def _next_tokens(
        self, writing: list[tuple[_Slot, DecodingJob]]
    ) -> list[tuple[DecodingJob, Piece]]:
        """All take a guess along or none does, since pieces of one length are computed together."""
        guesses: dict[int, tuple[int, float]] = {}
        needed = self._decoder.luck_needed([len(slot.tokens) for slot, _ in writing])
        if needed is not None and self._block == 1:
            guesses = {
                job.id: job.lookup.guess() for _, job in writing if isinstance(job, GenerationJob)
            }
            if sum(luck for _, luck in guesses.values()) < needed * len(writing):
                guesses = {}
        planned = []
        for slot, job in writing:
            tokens = job.tokens[-1:] + ([guesses[job.id][0]] if job.id in guesses else [])
            planned.append((job, Piece(slot.number, len(slot.tokens), tokens, len(tokens))))
        return planned

    def _reuse(self, slot: _Slot, job: DecodingJob) -> None:
        """Make the slot hold the longest beginning of the job's tokens that any slot holds."""
        wanted, own = job.tokens[:-1], 0
        if not job.aligned:
            own = common_length(slot.tokens, wanted)
            del slot.tokens[self._decoder.keep(slot.number, own - own % self._block) :]
            job.aligned = True
        donor, best = None, len(slot.tokens)
        for other in self._slots:
            promising = best < len(wanted) and other.tokens[best : best + 1] == [wanted[best]]
            if promising and (length := common_length(other.tokens, wanted)) > best:
                donor, best = other, length
        if donor:
            held = self._decoder.copy(donor.number, slot.number, len(slot.tokens), best)
            slot.tokens = wanted[:held]
        if saved := self._prefixes.longest(wanted, len(slot.tokens)):
            self._decoder.restore(slot.number, self._prefixes.states[saved])
            slot.tokens = list(saved)
        if self._saves and max(own, best) >= len(slot.tokens) + WORTH_SAVING:
            slot.fork = max(own, best) if slot.fork <= len(slot.tokens) else slot.fork

    def _save_forks(self) -> None:
        for slot in self._slots:
            if slot.fork and slot.fork == len(slot.tokens):
                slot.fork = 0
                if (tokens := tuple(slot.tokens)) not in self._prefixes.states:
                    self._prefixes.add(tokens, self._decoder.save(slot.number))

    def _release(self, slot: _Slot, job: DecodingJob) -> None:
        slot.job, slot.freed = None, time.monotonic()
        if self._block > 1:
            del slot.tokens[len(job.prompt.tokens) :]

    def _fail(self, slot: _Slot, cause: str, error: str) -> None:
        if job := slot.job:
            self._release(slot, job)
            self._done(job.id, job.outcome(finish=Finish.ERROR, cause=cause, error=error))

    def _shrink(self) -> None:
        if self.capacity > 1 or (self._step_tokens > _LEAST_STEP and self._block == 1):
            self._step_tokens = max(_LEAST_STEP, self._step_tokens // 2)
            self._start_over(max(1, self.capacity // 2))
            if self._waiting:
                self._waiting[0].notes += (SHRUNK,)
            return
        self._fail(
            self._slots[0],
            "Out of memory",
            "There is not enough memory for this conversation, even by itself. Close other "
            "programs, or use a smaller model or a shorter history.",
        )
        self._step_tokens = self._decoder.step_tokens
        self._start_over(self._most)

    def _start_over(self, slots: int) -> None:
        """Empty the cache. Jobs keep what they have written, and wait for a slot again."""
        self._waiting[:0] = [slot.job for slot in self._slots if slot.job]
        self._slots = [_Slot(number) for number in range(slots)]
        self._prefixes = SavedPrefixes()
        self._decoder.reset(slots)
