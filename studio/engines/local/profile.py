"""What a model's files say about it, read without loading it or running any of it."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from studio.core.errors import HoldfastError
from studio.engines.local import layers
from studio.engines.local.gguf_header import incomplete, read_header
from studio.engines.local.sources import weight_files

_LONGEST_HEADER = 100_000_000
_BEYOND_WINDOW = 512
_WRITERS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")
_NOT_PARAMETERS = (".attn.bias", ".attention.bias", ".masked_bias", "_scales", "_scale_inv")
"""The attention masks that GPT-2 and its kin store, and the scales of quantised weights."""


@dataclass(frozen=True, slots=True)
class Profile:
    size: int
    """Bytes of weights on disk."""
    quantisation: str
    context_length: int | None
    template: str | None
    """The chat template. None for a base model."""
    architecture: str
    parameters: int
    cache_values: int
    """How many numbers the cache holds for each token, in the layers that keep every token."""
    writes: bool = True
    """False for what cannot answer a chat, such as an embedding model or an image projector."""
    window_values: int = 0
    """The same for the sliding layers."""
    window: int = 0

    def cached(self, tokens: int) -> int:
        """The numbers in one conversation's cache."""
        kept = min(tokens, self.window + _BEYOND_WINDOW)
        return self.cache_values * tokens + self.window_values * kept


def read_profile(path: Path) -> Profile:
    """Raises HoldfastError where the files are unreadable, damaged or cut short."""
    try:
        return _of_folder(path) if path.is_dir() else _of_gguf(path)
    except OSError as error:
        raise HoldfastError(
            f"{error.filename or path} cannot be read: {error.strerror}."
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise HoldfastError(
            f"The model at {path} is damaged or incomplete. Download it again.", repr(error)
        ) from error


def _of_gguf(path: Path) -> Profile:
    from gguf.constants import LlamaFileType

    files = weight_files(path)
    headers = [read_header(file) for file in files]
    values = headers[0].values
    architecture = str(values.get("general.architecture", ""))

    def own(key: str) -> int:
        value = values.get(f"{architecture}.{key}") or 0
        return int(max(value) if isinstance(value, list) else value)

    full, sliding, window = layers.of_gguf(values, architecture)
    names = {kind.value: kind.name.partition("_")[2] for kind in LlamaFileType}
    template = values.get("tokenizer.chat_template")
    return Profile(
        size=sum(file.stat().st_size for file in files),
        quantisation=names.get(values.get("general.file_type"), ""),
        context_length=own("context_length") or None,
        template=str(template) if template else None,
        architecture=architecture,
        parameters=sum(header.parameters for header in headers),
        cache_values=full,
        window_values=sliding,
        window=window,
        writes="tokenizer.ggml.model" in values
        and values.get(f"{architecture}.attention.causal", True)
        and own("pooling_type") == 0,
    )


def _of_folder(folder: Path) -> Profile:
    config = _json(folder / "config.json")
    text = config.get("text_config") or config

    def own(*names: str) -> int:
        return next((text[name] for name in names if isinstance(text.get(name), int)), 0)

    files = weight_files(folder)
    types = sum(map(_count_by_type, files), Counter[str]())
    full, sliding, window = layers.of_config(text)
    kinds = config.get("architectures") or _WRITERS
    method = (config.get("quantization_config") or {}).get("quant_method")
    return Profile(
        size=sum(file.stat().st_size for file in files),
        quantisation=str(method or types.most_common(1)[0][0]),
        context_length=own("max_position_embeddings", "n_positions", "max_seq_len") or None,
        template=_template(folder),
        architecture=str(config.get("model_type", "")),
        parameters=types.total(),
        cache_values=full,
        window_values=sliding,
        window=window,
        # "quantization" marks a folder made for Apple's MLX, which torch cannot read.
        writes=any(kind.endswith(_WRITERS) for kind in kinds)
        and not config.get("is_encoder_decoder")
        and "quantization" not in config,
    )


def _json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes()) if file.exists() else {}
    except (ValueError, RecursionError) as error:
        raise HoldfastError(f"{file} is not valid JSON.", str(error)) from error


def _template(folder: Path) -> str | None:
    if (file := folder / "chat_template.jinja").exists():
        return file.read_text(encoding="utf-8")
    found = _json(folder / "tokenizer_config.json").get("chat_template")
    found = found or _json(folder / "chat_template.json").get("chat_template")
    if isinstance(found, list):
        found = {each["name"]: each["template"] for each in found}.get("default")
    return str(found) if found else None


def _count_by_type(file: Path) -> Counter[str]:
    """The parameters of each type in a safetensors file."""
    with file.open("rb") as stream:
        size = int.from_bytes(stream.read(8), "little")
        if size > _LONGEST_HEADER:
            raise ValueError(f"{file.name} has a header of {size:,} bytes")
        tensors = json.loads(stream.read(size))
    tensors.pop("__metadata__", None)
    end = 8 + size + max(each["data_offsets"][1] for each in tensors.values())
    if (found := file.stat().st_size) < end:
        raise incomplete(file, found, end)
    counts = Counter[str]()
    for name, each in tensors.items():
        if not name.endswith(_NOT_PARAMETERS):
            # MXFP4 has two in each byte of its blocks.
            packed = 2 if name.endswith("_blocks") else 1
            counts[each["dtype"]] += packed * math.prod(each["shape"])
    return counts
