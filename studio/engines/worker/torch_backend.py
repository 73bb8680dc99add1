"""Loads a Hugging Face folder on the best device, running none of the model's own code."""

import json
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers

from studio.core.errors import HoldfastError
from studio.engines.worker.backend import Backend, Decoder, slots_that_fit
from studio.engines.worker.protocol import Load
from studio.engines.worker.torch_attention import attend
from studio.engines.worker.torch_packed import PackedDecoder
from studio.engines.worker.torch_plain import PlainDecoder, memory_errors
from studio.engines.worker.trial import best_device

_SAFELY = {"local_files_only": True, "trust_remote_code": False}
_TURN_ENDS = (
    *("<|im_end|>", "<|eot_id|>", "<end_of_turn>", "<turn|>", "<|end|>", "<|END_OF_TURN_TOKEN|>"),
)
_UNPACKED = {"fp8": "FineGrainedFP8Config", "mxfp4": "Mxfp4Config"}
"""As stored, these would fetch kernels from the hub. So they are widened to 16 bits."""
_UNSTATED_CONTEXT = 2048


class TorchVocabulary:
    def __init__(self, tokenizer: Any, model: Any) -> None:
        self._tokenizer = tokenizer
        self.template = tokenizer.get_chat_template() if tokenizer.chat_template else None
        added = tokenizer.added_tokens_decoder
        self.controls = frozenset(str(token) for token in added.values() if token.special)
        stops = set()
        for given in (model.generation_config.eos_token_id, tokenizer.eos_token_id):
            stops |= set(given if isinstance(given, list) else [given]) - {None}
        # Many folders name only the end of a document, though their template ends a turn otherwise.
        template = self.template or ""
        if "<|channel|>" not in template:
            ends = [end for end in _TURN_ENDS if end in template]
            stops |= {number for number, token in added.items() if str(token) in ends}
        self.stops = frozenset(stops)
        bos = tokenizer.bos_token_id
        self.start = [bos] if tokenizer.encode("a")[:1] == [bos] else []

    def render(self, messages: list[dict[str, Any]], **variables: Any) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, **variables
            )
        )

    def encode(self, text: str, *, controls: bool) -> list[int]:
        return list(
            self._tokenizer.encode(
                text, add_special_tokens=False, split_special_tokens=not controls, verbose=False
            )
        )

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False))


def open_backend(load: Load) -> Backend:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(load.threads)
    torch.set_grad_enabled(False)
    # cuDNN's attention plans anew for each length of cache, which here is at every step.
    torch.backends.cuda.enable_cudnn_sdp(False)
    if load.repeatable:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)

    device = torch.device(load.device or best_device(torch))
    model = _read_model(load, device)
    tokenizer = read_tokenizer(load.path)
    vocabulary = TorchVocabulary(tokenizer, model)
    if not vocabulary.encode("a", controls=False):
        raise HoldfastError("Its tokenizer files are missing.")
    context = _context(model.config.get_text_config(), tokenizer, load.context)
    decoder = choose_decoder(model, load, context)
    name = f" ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else ""
    facts = {
        "engine": f"torch {torch.__version__}, transformers {transformers.__version__}",
        "device": device.type.upper() + name,
        "dtype": str(model.dtype).removeprefix("torch."),
        "architecture": model.config.model_type,
        "parameters": str(model.num_parameters()),
        "decoding": "batched" if isinstance(decoder, PackedDecoder) else "one at a time",
    }
    return Backend(vocabulary, decoder, context, facts, partial(attend, model, tokenizer, context))


def read_tokenizer(folder: str) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_SAFELY)
    own = Path(folder) / "tokenizer.json"
    # This class splits text as GPT-2 does, whatever the model's own file says. SmolLM2 would be
    # given tokens that it never writes, and its cache would not match its own replies.
    if type(tokenizer).__name__ == "GPT2Tokenizer" and own.is_file():
        splitter = tokenizers.Tokenizer.from_file(str(own)).pre_tokenizer
        tokenizer.backend_tokenizer.pre_tokenizer = splitter
    # A model that also sees images may keep its template where only its processor looks.
    if not tokenizer.chat_template and (file := own.with_name("chat_template.json")).is_file():
        tokenizer.chat_template = json.loads(file.read_bytes()).get("chat_template")
    return tokenizer


def choose_decoder(model: Any, load: Load, context: int) -> Decoder:
    """The batched decoder, wherever it agrees with the model's own sums."""
    room = _room(model, load)
    packed = PackedDecoder(model, context, room)
    if not packed.adopt():
        return PlainDecoder(model)
    most = 256 if model.device.type == "cuda" else 32
    packed.reset(slots_that_fit(min(most, load.ceiling or most), room, packed.cache_size, context))
    return packed


def _best_dtype(load: Load, device: Any, *, quantised: bool) -> Any:
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if device.type == "mps":
        return torch.bfloat16 if torch.backends.mps.is_macos_or_newer(14, 0) else torch.float16
    # Few processors are quick at 16-bit sums, so those are for when 32 bits would not fit.
    stored = sum(file.stat().st_size for file in Path(load.path).glob("*.safetensors"))
    tight = 2 * stored > 0.8 * load.memory
    return torch.bfloat16 if quantised or (tight and not load.repeatable) else torch.float32


def _model_class(config: Any) -> Any:
    if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        return transformers.AutoModelForCausalLM
    sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    if sees and not config.is_encoder_decoder:
        return transformers.AutoModelForImageTextToText
    raise HoldfastError("It is not a model that continues text.")


def _read_model(load: Load, device: Any) -> Any:
    try:
        config = transformers.AutoConfig.from_pretrained(load.path, **_SAFELY)
        method = (getattr(config, "quantization_config", None) or {}).get("quant_method")
        options = {}
        if method in _UNPACKED:
            unpacking = getattr(transformers, _UNPACKED[method])
            options["quantization_config"] = unpacking(dequantize=True)
        with memory_errors():
            model, report = _model_class(config).from_pretrained(
                load.path,
                dtype=_best_dtype(load, device, quantised=bool(options)),
                use_safetensors=True,
                output_loading_info=True,
                **options,
                **_SAFELY,
            )
            model = model.to(device).eval()
    except MemoryError as error:
        raise HoldfastError(
            f"It does not fit in the memory of the {device.type.upper()} device. Use a smaller "
            "model or a quantised GGUF file, or set HOLDFAST_DEVICE=cpu.",
            str(error),
        ) from error
    except Exception as error:
        if "trust_remote_code" in str(error):
            reason = "It needs its own program code, which Holdfast never runs."
        elif type(error).__name__ == "SafetensorError":
            reason = "A file of its weights is damaged or incomplete. Download it again."
        elif "does not recognize this architecture" in str(error):
            reason = f"It is of a kind that transformers {transformers.__version__} does not know."
        else:
            raise
        raise HoldfastError(reason, str(error)) from error
    if missing := sorted(report["missing_keys"]):
        # transformers would fill these with random numbers and carry on.
        raise HoldfastError("Some of its weights are missing.", ", ".join(missing))
    return model


def _context(config: Any, tokenizer: Any, asked: int | None) -> int:
    names = ("max_position_embeddings", "max_seq_len", "seq_length")
    stated = [*(getattr(config, name, None) for name in names), tokenizer.model_max_length]
    own = next((each for each in stated if isinstance(each, int) and 0 < each < 1e9), None)
    return min(own, asked or own) if own else asked or _UNSTATED_CONTEXT


def _room(model: Any, load: Load) -> int:
    """Bytes that the cache may take."""
    if model.device.type == "cuda":
        return int(0.8 * torch.cuda.mem_get_info(model.device)[0])
    memory = load.memory
    if model.device.type == "mps":
        memory = min(memory, torch.mps.recommended_max_memory())
    return int(max(2**30, 0.6 * (memory - model.get_memory_footprint())))
