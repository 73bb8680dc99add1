"""Whether a conversation of a given length fits a model's context, and this computer's memory."""

from dataclasses import dataclass
from typing import Literal

from studio.engines.local.machine import Gpu
from studio.engines.local.profile import Profile
from studio.engines.local.wording import in_bytes

_WORKING_SPACE = 500_000_000
_GPU_SHARE = 0.95


@dataclass(frozen=True, slots=True)
class Fit:
    verdict: Literal["fits", "tight", "too_long", "too_big", "unknown"]
    sentence: str


def bytes_needed(
    kind: str, profile: Profile, width: int, tokens: int, conversations: int = 1
) -> int:
    """`width` is the bytes of each number that is not quantised."""
    weights = profile.size if kind == "gguf" else width * profile.parameters
    return weights + width * profile.cached(tokens) * conversations + _WORKING_SPACE


def judge_fit(
    kind: str, profile: Profile, tokens: int, context: int | None, free: int, gpu: Gpu | None
) -> Fit:
    """`free` is of main memory, and `gpu` one that the engine can use."""
    if context and tokens > context:
        return Fit(
            "too_long",
            f"The last turn may need {tokens:,} tokens, and the model's context holds "
            f"{context:,}. Turns that do not fit are recorded as overflow, never trimmed.",
        )

    def needed(width: int) -> int:
        return bytes_needed(kind, profile, width, tokens)

    def sentence(lead: str, width: int, there: str) -> str:
        return f"{lead}: {tokens:,} tokens need about {in_bytes(needed(width))}, and {there}."

    spare = f"{in_bytes(free)} of memory is free"
    if gpu and gpu.memory:
        there = f"the GPU has {in_bytes(gpu.memory)}"
        if needed(2) <= _GPU_SHARE * gpu.memory:
            return Fit("fits", sentence("Fits", 2, there))
        if kind == "gguf" and needed(2) <= gpu.memory + free:
            return Fit("tight", sentence("Will run partly on the CPU, slowly", 2, there))
        return Fit("too_big", sentence("Does not fit", 2, there))
    width = 4 if kind == "torch" and gpu is None else 2
    if needed(width) <= 0.8 * free:
        return Fit("fits", sentence("Fits", width, spare))
    if needed(2) <= free:
        return Fit("tight", sentence("Barely fits, so it will be slow", 2, spare))
    return Fit("too_big", sentence("Does not fit", 2, spare))
