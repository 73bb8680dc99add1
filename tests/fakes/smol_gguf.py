"""A real GGUF for tests and benchmarks: SmolLM2-135M-Instruct in Q8_0, converted once and kept."""

import json
import os
from pathlib import Path

import numpy as np
from filelock import FileLock

from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.local import fetching

SMOL = Model("SmolLM2 135M", "torch", "HuggingFaceTB/SmolLM2-135M-Instruct")


def smol_folder() -> Path:
    return fetching.obtain(SMOL, Progress())


def smol_gguf() -> Path:
    default = Path.home() / ".cache" / "holdfast-tests"
    folder = Path(os.environ.get("HOLDFAST_TEST_CACHE", default))
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / "SmolLM2-135M-Instruct-Q8_0.gguf"
    with FileLock(folder / "convert.lock"):
        if not target.exists():
            convert(smol_folder(), folder / "converting")
            (folder / "converting").replace(target)
    return target


def read_bfloat16(file: Path) -> dict[str, np.ndarray]:
    """Reads safetensors by hand, since numpy has no bfloat16 and torch may not be installed."""
    data = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(data[:8], "little")
    tensors = {}
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name != "__metadata__":
            assert entry["dtype"] == "BF16"
            low, high = entry["data_offsets"]
            halves = np.array(data[start + low : start + high]).view(np.uint16)
            tensors[name] = (
                (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
            )
    return tensors


def convert(folder: Path, target: Path) -> None:
    from tests.fakes.gguf_writing import token_types, write_llama

    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )

    def vocabulary(writer):
        numbers, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
        controls = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("smollm")
        writer.add_token_list(sorted(numbers, key=numbers.get))
        writer.add_token_types(token_types(len(numbers), controls))
        writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
        writer.add_chat_template(chat["chat_template"])

    tensors = read_bfloat16(folder / "model.safetensors")
    write_llama(target, "SmolLM2 135M Instruct", config, tensors, vocabulary)
