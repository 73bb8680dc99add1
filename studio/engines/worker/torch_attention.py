"""Measuring attention a few positions at a time, so that memory grows only with the length."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from studio.core.conversation import Message
from studio.core.errors import HoldfastError
from studio.core.results.attention import SINK, TEMPLATE, Attention, Token
from studio.core.score import Span
from studio.engines.worker.prompting import Prompter, RenderedPrompt
from studio.engines.worker.torch_plain import cache_name, memory_errors, switch_length

_MOST_WEIGHTS = 2**24
"""How many attention weights may be held at a time."""
_MOST_ROWS = 256
_OPEN, _CLOSE = "\U0010ffe0", "\U0010ffe1"
_MARKS = re.compile(f"[{_OPEN}{_CLOSE}]")
_NONE = "This kind of model gives no attention weights that can be measured."


def attend(
    model: Any, tokenizer: Any, context: int, prompter: Prompter, messages: Sequence[Message]
) -> Attention:
    """The last message is the reply, which the model is taken through as if it had written it."""
    *before, reply = messages
    prompt = prompter.prompt(before)
    written = prompter.vocabulary.encode(reply.text, controls=False)
    if not written:
        raise HoldfastError("The reply is empty, so there is no attention to show.")
    ids = [*prompt.tokens, *written[:-1]]
    if len(ids) > context:
        raise HoldfastError(f"It takes {len(ids):,} tokens, and the context holds {context:,}.")
    places = _places(
        _spans(tokenizer, prompt.text, prompt.tokens), _whereabouts(prompter, before, prompt)
    )
    places += [(len(before), span) for span in _spans(tokenizer, reply.text, written)[:-1]]
    places[0] = (SINK, (0, 0))
    try:
        with memory_errors():
            weights = mean_weights(model, ids, len(prompt.tokens) - 1)
    except MemoryError:
        raise HoldfastError("There is not enough memory to measure its attention.") from None
    heads = np.zeros((*weights.shape[:2], len(messages) + 2))
    np.add.at(heads.T, [part for part, _ in places], weights.T)
    shares = weights.mean(axis=(0, 1)).tolist()
    tokens = tuple(Token(*place, share) for place, share in zip(places, shares, strict=True))
    return Attention(tuple(messages), tokens, heads)


def mean_weights(model: Any, ids: list[int], first: int) -> Any:
    """Shaped (layer, head, token): the mean of the attention rows from position `first` on."""
    config, name = model.config.get_text_config(), cache_name(model.base_model)
    # A recurrent layer cannot be relied on to take a text in pieces.
    if name is None or getattr(model, "_is_stateful", False):
        raise HoldfastError(_NONE)
    if (switch := switch_length(config)) and len(ids) > switch:
        raise HoldfastError(f"This model's attention can be measured only up to {switch:,} tokens.")
    room = _MOST_WEIGHTS // (config.num_attention_heads * len(ids))
    own = model.config._attn_implementation
    cache, total, start = None, None, 0
    model.set_attn_implementation("eager")
    try:
        with torch.inference_mode():
            while start < len(ids):
                # Only the rows that are wanted are held for all layers at once.
                wanted = start >= first
                rows = max(1, min(_MOST_ROWS, room // config.num_hidden_layers if wanted else room))
                end = min(start + rows, len(ids) if wanted else first)
                output = model.base_model(
                    input_ids=torch.tensor([ids[start:end]], device=model.device),
                    use_cache=True,
                    output_attentions=wanted,
                    **{name: cache},
                )
                cache, start = output.get(name), end
                if not wanted:
                    continue
                layers = [each for each in output.get("attentions") or () if each is not None]
                if not layers or cache is None:
                    raise HoldfastError(_NONE)
                if total is None:
                    total = torch.zeros(len(layers), layers[0].shape[1], len(ids))
                for sums, layer in zip(total, layers, strict=True):
                    # A sliding window keeps only the latest keys.
                    sums[:, end - layer.shape[-1] : end] += layer[0].float().sum(dim=1).cpu()
    finally:
        model.set_attn_implementation(own)
    assert total is not None
    return total.numpy() / (len(ids) - first)


def _spans(tokenizer: Any, text: str, ids: list[int]) -> list[Span]:
    """Where in the text each token stands."""
    found = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    extra = len(ids) - len(found["input_ids"])
    if "offset_mapping" in found and extra >= 0 and ids[extra:] == found["input_ids"]:
        return [(0, 0)] * extra + [(a, b) for a, b in found["offset_mapping"]]
    # A message that spells out a control token is tokenized in pieces, which is slower to follow.
    if tokenizer.decode(ids, clean_up_tokenization_spaces=False) != text:
        raise HoldfastError("This model's tokens cannot be matched to the text.")
    ends = [
        len(tokenizer.decode(ids[:count], clean_up_tokenization_spaces=False))
        for count in range(len(ids) + 1)
    ]
    return list(pairwise(ends))


def _whereabouts(
    prompter: Prompter, messages: Sequence[Message], prompt: RenderedPrompt
) -> list[tuple[int, int, Span]]:
    """Of each message with text: its index, the blank space that it starts with, and its span.

    Searching for the text would find a short message in the template's own words. So the prompt is
    made again with marks around each.
    """
    said = [at for at, each in enumerate(messages) if each.text.strip()]
    marked = list(messages)
    for at in said:
        core = messages[at].text.strip()
        marked[at] = Message(
            messages[at].role, messages[at].text.replace(core, _OPEN + core + _CLOSE, 1)
        )
    text = prompter.prompt(marked).text
    edges = [found.start() - count for count, found in enumerate(_MARKS.finditer(text))]
    if _MARKS.sub("", text) != prompt.text or len(edges) != 2 * len(said):
        raise HoldfastError(
            "The chat template rewrites the messages, so they cannot be told apart."
        )
    return [
        (at, len(messages[at].text) - len(messages[at].text.lstrip()), span)
        for at, span in zip(said, zip(edges[::2], edges[1::2], strict=True), strict=True)
    ]


def _places(spans: list[Span], messages: list[tuple[int, int, Span]]) -> list[tuple[int, Span]]:
    places: list[tuple[int, Span]] = []
    at = 0
    for a, b in spans:
        while at < len(messages) and messages[at][2][1] <= a:
            at += 1
        if at < len(messages) and b > messages[at][2][0]:
            index, blank, (start, end) = messages[at]
            places.append((index, (max(a, start) - start + blank, min(b, end) - start + blank)))
        else:
            places.append((TEMPLATE, (0, 0)))
    return places
