"""Both torch decoders against the model's own uncached forward pass, on many architectures."""

import copy

import pytest

torch = pytest.importorskip("torch")

from studio.engines.worker import torch_cache  # noqa: E402
from studio.engines.worker.protocol import Load  # noqa: E402
from studio.engines.worker.torch_backend import choose_decoder  # noqa: E402
from studio.engines.worker.torch_packed import PackedDecoder  # noqa: E402
from studio.engines.worker.torch_plain import PlainDecoder, memory_errors  # noqa: E402
from tests.fakes.checked_decoder import Checked  # noqa: E402
from tests.fakes.random_model import TINY, random_model  # noqa: E402

WINDOW = {"sliding_window": 5}
MIXED = {**WINDOW, "layer_types": ["sliding_attention", "full_attention"]}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
LINEAR = {
    "layer_types": ["linear_attention", "full_attention"],
    "head_dim": 16,
    **{f"linear_{part}_head_dim": 8 for part in ("key", "value")},
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
}
GEMMA_4 = {
    **WINDOW,
    "num_hidden_layers": 4,
    "layer_types": 2 * MIXED["layer_types"],
    "num_kv_shared_layers": 2,
    "head_dim": 8,
    "global_head_dim": 16,
    "vocab_size_per_layer_input": 64,
    "hidden_size_per_layer_input": 8,
}
PACKED = {
    **{name: {} for name in ("llama", "qwen3", "smollm3", "phi", "olmo2", "granite", "gpt_neox")},
    "gpt_oss": {**MIXED, "num_local_experts": 4, "num_experts_per_tok": 2, "head_dim": 8},
    "gemma4_text": GEMMA_4,
    "qwen3_5_text": LINEAR,
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 32},
    "mistral": WINDOW,
    "mixtral": {**WINDOW, "num_local_experts": 4},
    "qwen2": {**MIXED, "use_sliding_window": True},
    "qwen2_moe": {**EXPERTS, "shared_expert_intermediate_size": 16},
    "qwen3_moe": EXPERTS,
    "gemma2": {**MIXED, "attn_logit_softcapping": 2.0, "head_dim": 8},
    "gemma3_text": {**MIXED, "head_dim": 8},
    "phi3": WINDOW,
    "olmo3": MIXED,
    "cohere2": MIXED,
    "starcoder2": WINDOW,
    "gpt2": {"scale_attn_by_inverse_layer_idx": True},
}
LONG_ROPE = {
    "rope_type": "longrope",
    "rope_theta": 10000.0,
    "short_factor": [1.0] * 4,
    "long_factor": [5.0] * 4,
    "original_max_position_embeddings": 16,
}
PLAIN = {
    "bloom": {},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 5},
    "mamba": {},
    "phi3": {"rope_parameters": LONG_ROPE, "original_max_position_embeddings": 16},
}


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def check(request):
    """Makes a checked decoder, on each device that there is. The reference stays on the CPU."""

    def make(architecture, shape):
        reference = random_model(architecture, **{**TINY, **shape})
        model = copy.deepcopy(reference).to(request.param)
        return Checked(choose_decoder(model, Load("torch", "", 2**32, 1), 512), reference)

    return make


@pytest.mark.parametrize("architecture", PACKED)
def test_batched_conversations_each_score_as_if_alone(check, architecture):
    checked = check(architecture, PACKED[architecture])
    assert isinstance(checked.decoder, PackedDecoder)
    checked.mix_conversations()
    # As a GPU groups them.
    checked.decoder.padding = 256
    for slot in checked.held:
        checked.keep(slot, 0)
    checked.mix_conversations()


@pytest.mark.parametrize("architecture", PLAIN)
def test_other_architectures_take_the_plain_path_and_are_right(check, architecture):
    checked = check(architecture, PLAIN[architecture])
    assert isinstance(checked.decoder, PlainDecoder)
    for count in (14, 1, 1, 1, 1, 4, 1):
        checked.step({0: count})
    checked.keep(0, 9)
    for count in (3, 1):
        checked.step({0: count})


@pytest.mark.parametrize("architecture", ["gemma4_text", "gpt_oss", "qwen3_5_text"])
def test_a_cache_that_forgets_is_right_after_a_crop_a_copy_and_a_restore(
    check, architecture, monkeypatch
):
    monkeypatch.setattr(torch_cache, "REACH", 12)
    checked = check(architecture, PACKED[architecture])
    decoder, slides = checked.decoder, architecture != "qwen3_5_text"
    for _ in range(4):
        checked.step({0: 12, 1: 7})
    saved, held = decoder.save(0), list(checked.held[0])
    checked.held[2] = held[: decoder.copy(0, 2, 0, 36)]
    checked.held[3] = held[: decoder.copy(0, 3, 0, 30)]
    checked.keep(0, 40)
    checked.keep(1, 10)
    assert [len(checked.held[slot]) for slot in range(4)] == [40 * slides, 0, 36 * slides, 0]
    checked.step({0: 1, 1: 3, 2: 12, 3: 2})
    decoder.restore(9, saved)
    checked.held[9] = held
    checked.step({0: 2, 2: 1, 9: 5})


def test_sliding_and_shared_layers_are_budgeted_at_what_they_keep(check):
    size = check("gemma4_text", GEMMA_4).decoder.cache_size
    # Keys and values of two heads, in four bytes: one full layer 16 wide, and one sliding 8 wide.
    assert size.at(100_000) == 100_000 * 2 * 2 * 4 * 16 + (5 + 512) * 2 * 2 * 4 * 8


def test_a_small_leak_between_conversations_is_found_in_16_bits():
    def decoder(leak):
        model = random_model("llama", **TINY).to(torch.bfloat16)
        model.model.norm.register_forward_hook(lambda _, __, out: out + leak * out[:, :1])
        return choose_decoder(model, Load("torch", "", 2**32, 1), 512)

    assert isinstance(decoder(0), PackedDecoder)
    assert isinstance(decoder(0.1), PlainDecoder)


def test_an_allocation_that_torch_refuses_is_a_memory_error():
    with pytest.raises(MemoryError), memory_errors():
        torch.empty(2**58, dtype=torch.uint8)
