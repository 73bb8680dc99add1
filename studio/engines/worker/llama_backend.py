"""Loads a GGUF file through llama.cpp, with as many layers on the GPU as it has room for."""

import ctypes
import json
import re
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import Any, ClassVar, NoReturn

import llama_cpp as llama
from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from studio.core.errors import HoldfastError
from studio.engines.worker.backend import TYPICAL_TOKENS, Backend, CacheSize, slots_that_fit
from studio.engines.worker.llama_decoder import MOST_SLOTS, LlamaDecoder
from studio.engines.worker.protocol import Load
from studio.engines.worker.trial import load_backends

_ALL_LAYERS = 999
_TROUBLE = (3, 4)
"""ggml's levels for warnings and errors."""
_loading_log: list[str] | None = []


def _hear(level: int, text: bytes, _: object) -> None:
    line = text.decode(errors="replace")
    if _loading_log is not None:
        _loading_log.append(line)
    elif level in _TROUBLE and sys.stderr:
        sys.stderr.write(line)


# llama.cpp holds only a pointer to this, and its log is the one place that names the device.
_LOGGER = llama.llama_log_callback(_hear)


class _Generation(Extension):
    """Templates mark the assistant's text with this tag for training. It changes nothing."""

    tags: ClassVar[set[str]] = {"generation"}  # type: ignore[misc]

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


class LlamaVocabulary:
    def __init__(self, model: Any) -> None:
        self._vocab = vocab = llama.llama_model_get_vocab(model)
        self.size: int = llama.llama_vocab_n_tokens(vocab)
        every = range(self.size)
        self.stops = frozenset(n for n in every if llama.llama_vocab_is_eog(vocab, n))
        self.controls = frozenset(
            self._spelling(n) for n in every if llama.llama_vocab_is_control(vocab, n)
        )
        bos = llama.llama_vocab_bos(vocab)
        self.start = [bos] if bos >= 0 and llama.llama_vocab_get_add_bos(vocab) else []
        stored = llama.llama_model_chat_template(model, None)
        self.template: str | None = stored.decode(errors="replace") if stored else None

        # The same dialect as transformers', in which these templates are written.
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[loopcontrols, _Generation]
        )
        jinja.filters["tojson"] = lambda value, **options: json.dumps(
            value, **{"ensure_ascii": False, **options}
        )
        jinja.globals.update(
            raise_exception=_refuse,
            strftime_now=lambda form: datetime.now().strftime(form),
            bos_token=self._spelling(bos),
            eos_token=self._spelling(llama.llama_vocab_eos(vocab)),
            tools=None,
            documents=None,
        )
        self._compiled = jinja.from_string(self.template or "")

    def render(self, messages: list[dict[str, Any]], **variables: Any) -> str:
        text = self._compiled.render(messages=messages, add_generation_prompt=True, **variables)
        # Converters may strip the opening token from the template, and leave it to this flag.
        opening = "".join(map(self._spelling, self.start))
        return text if text.startswith(opening) else opening + text

    def encode(self, text: str, *, controls: bool) -> list[int]:
        data = text.encode()
        tokens = (llama.llama_token * (3 * len(data) + 8))()
        count = llama.llama_tokenize(
            self._vocab, data, len(data), tokens, len(tokens), False, controls
        )
        return list(tokens[:count])

    def decode(self, tokens: Sequence[int]) -> str:
        piece = ctypes.create_string_buffer(1024)
        data = bytearray()
        for token in tokens:
            size = llama.llama_token_to_piece(self._vocab, token, piece, len(piece), 0, True)
            data += ctypes.string_at(piece, max(0, size))
        text = data.decode(errors="replace")
        spaced = llama.llama_vocab_type(self._vocab) == llama.LLAMA_VOCAB_TYPE_SPM
        return text.removeprefix(" ") if spaced else text

    def _spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return str(llama.llama_vocab_get_text(self._vocab, token).decode(errors="replace"))


def open_backend(load: Load) -> Backend:
    global _loading_log
    llama.llama_log_set(_LOGGER, None)
    load_backends(llama)
    layers = _ALL_LAYERS if llama.llama_supports_gpu_offload() and load.device != "cpu" else 0
    wanted_gpu = layers > 0
    while True:
        log = _loading_log = []
        try:
            model, decoder, context = _try(load, layers, log)
            break
        except MemoryError:
            if not layers:
                raise HoldfastError(
                    "It does not fit in memory. Use a smaller model or quantisation.", "".join(log)
                ) from None
            total = re.search(r"(?:block_count\s+u32|n_layer)\s+= (\d+)", "".join(log))
            layers = min(layers, int(total[1]) if total else 0) * 3 // 4
    _loading_log = None

    description = ctypes.create_string_buffer(256)
    llama.llama_model_desc(model, description, len(description))
    facts = {
        "engine": f"llama-cpp-python {llama.__version__}",
        "device": device_in("".join(log)),
        "dtype": description.value.decode(errors="replace").split(" ", 2)[-1],
        "architecture": _stated(model, "general.architecture"),
        "parameters": str(llama.llama_model_n_params(model)),
        "decoding": "batched",
    }
    if wanted_gpu and layers != _ALL_LAYERS:
        facts["warning"] = (
            "The model does not fit in the GPU's memory, so some or all of it runs on the CPU. "
            "A smaller quantisation would be faster."
        )
    return Backend(LlamaVocabulary(model), decoder, context, facts)


def device_in(log: str) -> str:
    """Where the layers really went, according to the log of their loading."""
    layers = re.search(r"offloaded (\d+)/(\d+) layers", log)
    devices = re.findall(r"using device (\S+) \((.*?)\) (?:\(|-)", log)
    if not layers or not devices or layers[1] == "0":
        return "CPU"
    names = ", ".join(f"{kind} ({name})" for kind, name in devices)
    return names if layers[1] == layers[2] else f"{names} for {layers[1]} of {layers[2]} layers"


def cache_size_in(log: str, length: int) -> CacheSize:
    """From the log of making room for one conversation of this length.

    Only llama.cpp knows which layers slide, share a cache or are recurrent, and it tells no one.
    """
    caches = [
        (round(float(size) * 2**20 / int(cells)), int(cells))
        for size, cells in re.findall(r"size = +([\d.]+) MiB \( *([1-9]\d*) cells", log)
    ]
    growing = sum(cost for cost, cells in caches if cells >= length)
    return CacheSize(growing, tuple(each for each in caches if each[1] < length))


def _try(load: Load, layers: int, log: list[str]) -> tuple[Any, LlamaDecoder, int]:
    parameters = llama.llama_model_default_params()
    parameters.n_gpu_layers = layers
    model = llama.llama_model_load_from_file(load.path.encode(errors="surrogateescape"), parameters)
    said = "".join(log)
    if not model:
        if re.search("out of memory|(unable|failed) to allocate", said):
            raise MemoryError
        if "no backends are loaded" in said:
            raise HoldfastError("This installation of llama.cpp is incomplete. Reinstall it.", said)
        errors = re.findall(r"error loading model[^:]*: (.*)", said)
        reason = errors[-1] if errors else "the file is damaged or of a kind it does not know"
        raise HoldfastError(f"llama.cpp cannot read it: {reason}.", said[-4000:])
    architecture = _stated(model, "general.architecture")
    embeds = _stated(model, f"{architecture}.attention.causal") == "false"
    if embeds or llama.llama_model_has_encoder(model) or llama.llama_model_is_diffusion(model):
        raise HoldfastError("It is not a model that continues text.")

    own = llama.llama_model_n_ctx_train(model)
    context = min(own, load.context or own)
    on_gpu = device_in(said) != "CPU"
    free = sum(int(each) * 2**20 for each in re.findall(r"- (\d+) MiB free", said))
    memory = free if on_gpu and free and layers == _ALL_LAYERS else load.memory
    room = max(2**30, int(0.6 * (memory - llama.llama_model_size(model))))
    # Where a sliding layer reuses its cells, the order of its sums depends on what went before.
    decoder = LlamaDecoder(model, context, room, load.threads, on_gpu=on_gpu, whole=load.repeatable)
    length, before = min(context, TYPICAL_TOKENS * (2 if on_gpu else 1)), len(log)
    try:
        decoder.try_out(length)
    except MemoryError:
        llama.llama_model_free(model)
        raise
    decoder.cache_size = cache_size_in("".join(log[before:]), length)
    decoder.reset(
        slots_that_fit(
            min(MOST_SLOTS, load.ceiling or MOST_SLOTS), room, decoder.cache_size, context
        )
    )
    return model, decoder, context


def _stated(model: Any, key: str) -> str:
    value = ctypes.create_string_buffer(256)
    llama.llama_model_meta_val_str(model, key.encode(), value, len(value))
    return value.value.decode(errors="replace")
