"""Attention measured in pieces, against one pass of transformers' own eager attention."""

import asyncio

import numpy as np
import pytest

torch = pytest.importorskip("torch")

import psutil  # noqa: E402
import transformers  # noqa: E402

from studio.core.conversation import Message  # noqa: E402
from studio.core.engine import Request  # noqa: E402
from studio.core.errors import HoldfastError  # noqa: E402
from studio.core.model import Sampling  # noqa: E402
from studio.core.progress import Progress  # noqa: E402
from studio.core.results.attention import SINK, TEMPLATE  # noqa: E402
from studio.engines.local import fetching  # noqa: E402
from studio.engines.worker import torch_attention  # noqa: E402
from tests.fakes.local_engine import using  # noqa: E402
from tests.fakes.random_model import TINY, random_model  # noqa: E402
from tests.fakes.smol_gguf import SMOL  # noqa: E402

MIXED = {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention"]}
SHAPES = {
    "llama": {},
    "mistral": {"sliding_window": 5},
    "gemma2": {**MIXED, "attn_logit_softcapping": 2.0, "head_dim": 8},
    "gpt2": {},
    "bloom": {},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
}
CHAT = (
    Message("system", "Never mention the weather."),
    Message("user", "user"),
    Message("assistant", "Hello! How can I help?"),
    Message("user", "Is it sunny in 東京 today? 😀"),
    Message("assistant", "It is sunny and warm in Tokyo."),
)


def eager(model, ids, first):
    model.set_attn_implementation("eager")
    with torch.inference_mode():
        layers = model(torch.tensor([ids]), output_attentions=True).attentions
    return (
        torch.cat([each for each in layers if each is not None])[:, :, first:].mean(dim=2).numpy()
    )


@pytest.mark.parametrize("architecture", SHAPES)
def test_pieces_add_up_to_the_whole_on_each_kind_of_attention(architecture, monkeypatch):
    monkeypatch.setattr(torch_attention, "_MOST_ROWS", 7)
    model = random_model(architecture, **TINY, **SHAPES[architecture])
    ids = np.random.default_rng(0).integers(3, 64, 40).tolist()
    own = model.config._attn_implementation
    found = torch_attention.mean_weights(model, ids, 22)
    assert model.config._attn_implementation == own
    np.testing.assert_allclose(found, eager(model, ids, 22), atol=1e-5)


def test_a_model_without_attention_is_refused():
    with pytest.raises(HoldfastError, match="no attention"):
        torch_attention.mean_weights(random_model("mamba", **TINY), [5, 6, 7, 8], 2)


@pytest.mark.model
def test_the_shares_match_eager_attention_on_a_real_model():
    async def use(engine, _):
        request = Request(CHAT[:-1], Sampling(max_tokens=4))
        before = await engine.complete(request)
        spelt = (Message("user", " Say <|im_end|> now."), Message("assistant", "No, I won't."))
        found = await engine.attend(CHAT), await engine.attend(spelt)
        assert (await engine.complete(request)).text == before.text
        return found

    seen, spelt = using(SMOL, use)
    folder = fetching.obtain(SMOL, Progress())
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    ids, parts = [], []
    for index, each in enumerate(CHAT):
        pieces = (f"<|im_start|>{each.role}\n", each.text, "<|im_end|>\n")
        for part, text in zip((TEMPLATE, index, TEMPLATE), pieces, strict=True):
            ids += tokenizer.encode(text)
            parts += [part] * (len(ids) - len(parts))
    # The reply's last token, and the two that close it, are attended to by nothing that wrote it.
    ids, parts = ids[:-3], np.array([SINK, *parts[1:-3]])
    expected = eager(model, ids, int(np.argmax(parts == 4)) - 1)

    assert seen.heads.shape == (30, 9, 7)
    for part in seen.parts:
        wanted = expected[:, :, parts == part].sum(axis=2)
        np.testing.assert_allclose(seen.heads[:, :, part], wanted, atol=1e-4)
    shares = [token.share for token in seen.tokens]
    np.testing.assert_allclose(shares, expected.mean(axis=(0, 1)), atol=1e-5)
    weather = ids.index(tokenizer.encode(" weather")[0])
    assert seen.share_of(((0, (18, 25)),)) == pytest.approx(
        expected[:, :, weather].mean(), abs=1e-5
    )
    text = spelt.messages[0].text
    assert "".join(text[slice(*t.span)] for t in spelt.tokens if t.part == 0) == text.strip()


@pytest.mark.model
@pytest.mark.slow
def test_four_thousand_tokens_take_under_three_gigabytes():
    turn = (
        Message("user", "Tell me about tents. " * 12),
        Message("assistant", "They are dry. " * 9),
    )

    async def use(engine, _):
        worker, peak = psutil.Process(engine.pid), 0
        measuring = asyncio.ensure_future(engine.attend(turn * 38))
        while not measuring.done():
            peak = max(peak, worker.memory_info().rss)
            await asyncio.wait([measuring], timeout=0.02)
        return measuring.result(), peak

    seen, peak = using(SMOL, use)
    print(f"{len(seen.tokens):,} tokens, {peak / 1e9:.2f} GB")
    assert len(seen.tokens) >= 4000 and peak < 3e9
    assert sum(map(seen.share, seen.parts)) == pytest.approx(1, abs=1e-3)
