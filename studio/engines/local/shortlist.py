"""A few openly licensed models to begin with. None of them is gated."""

from dataclasses import dataclass, replace
from importlib.util import find_spec

from studio.core.model import Model
from studio.engines.local.profile import Profile

STARTER = Model(
    "SmolLM2-360M-Instruct",
    "torch",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    parameters=361_821_120,
    family="SmolLM2",
)
STARTER_PROFILE = Profile(
    size=723_674_912,
    quantisation="BF16",
    context_length=8192,
    template="",
    architecture="llama",
    parameters=361_821_120,
    cache_values=2 * 32 * 5 * 64,
)
"""What its files say, so that its size and fit can be given before it is downloaded."""
_STARTER_REPOSITORY = STARTER.source

if not find_spec("torch"):
    # As in the double-click app, and before any engine is set up: llama.cpp is the smaller one.
    _STARTER_REPOSITORY += "-GGUF"
    _FILE = f"{_STARTER_REPOSITORY}/smollm2-360m-instruct-q8_0.gguf"
    STARTER = replace(STARTER, kind="gguf", source=_FILE)
    STARTER_PROFILE = replace(STARTER_PROFILE, size=386_000_000, quantisation="Q8_0")


@dataclass(frozen=True, slots=True)
class Suggestion:
    repository: str
    remark: str


SUGGESTIONS = (
    Suggestion(_STARTER_REPOSITORY, "The starter model. Runs on any laptop."),
    Suggestion(
        "ggml-org/SmolLM3-3B-GGUF",
        "A rough judge for a computer with no GPU. It finds plain breaks, with many false alarms.",
    ),
    Suggestion(
        "unsloth/Qwen3.5-9B-GGUF",
        "A judge for a GPU with 8 GB, chosen on its published scores and untested in Holdfast.",
    ),
    Suggestion("HuggingFaceTB/SmolLM2-135M-Instruct", "The smallest, for trying things out."),
    Suggestion("Qwen/Qwen2.5-1.5B-Instruct-GGUF", "Small, and still quick without a GPU."),
    Suggestion("Qwen/Qwen3-4B-GGUF", "Reasons before it answers, so allow it more tokens."),
    Suggestion("openai-community/gpt2", "A base model, never taught to follow instructions."),
)
