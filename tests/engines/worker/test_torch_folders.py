"""Folders as today's models are published: with eyes, a processor's template, or few bits."""

import json

import pytest

torch = pytest.importorskip("torch")

import transformers  # noqa: E402
from safetensors.torch import load_file, save_file  # noqa: E402

from studio.engines.local.profile import read_profile  # noqa: E402
from studio.engines.worker.protocol import Load  # noqa: E402
from studio.engines.worker.torch_backend import open_backend  # noqa: E402
from tests.fakes.checked_decoder import Checked  # noqa: E402
from tests.fakes.random_model import TEMPLATE, TINY, random_model, save_tokenizer  # noqa: E402

TEXT = {**TINY, "head_dim": 16, "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}
SLIDING = {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention"]}
EYES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
EYES |= {"num_attention_heads": 2, "image_size": 8, "patch_size": 4}
QWEN_EYES = {"hidden_size": 16, "intermediate_size": 16, "depth": 1, "num_heads": 2}
QWEN_EYES |= {"out_hidden_size": 32, "num_position_embeddings": 4}
THREE_AXES = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 2, 2]}
LINEAR = {"layer_types": ["linear_attention", "full_attention"]}
LINEAR |= {"linear_key_head_dim": 8, "linear_value_head_dim": 8}
PER_LAYER = {"global_head_dim": 16, "vocab_size_per_layer_input": 64}
SEEING = {
    "mistral3": ({"model_type": "ministral3"}, {**EYES, "model_type": "pixtral"}),
    "qwen3_vl": ({"rope_parameters": THREE_AXES}, {**QWEN_EYES, "deepstack_visual_indexes": [0]}),
    "qwen3_5": (LINEAR, QWEN_EYES),
    "gemma3": (SLIDING, EYES),
    "gemma4": ({**SLIDING, **PER_LAYER}, None),
}


@pytest.fixture(autouse=True)
def gradients_as_they_were():
    with torch.set_grad_enabled(torch.is_grad_enabled()):
        yield


def opened(folder):
    return open_backend(Load("torch", str(folder), 2**32, 1, device="cpu"))


@pytest.mark.parametrize("architecture", SEEING)
def test_a_model_that_also_sees_images_is_batched_with_its_template(architecture, tmp_path):
    text, eyes = SEEING[architecture]
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        architecture, text_config={**TEXT, **text}, vision_config=eyes
    )
    model = transformers.AutoModelForImageTextToText.from_config(config).eval()
    model.save_pretrained(tmp_path)
    save_tokenizer(tmp_path, 64, ["a"])
    (tmp_path / "chat_template.jinja").unlink()
    (tmp_path / "chat_template.json").write_text(json.dumps({"chat_template": TEMPLATE}))
    backend = opened(tmp_path)
    assert backend.facts["decoding"] == "batched"
    assert backend.vocabulary.template == read_profile(tmp_path).template == TEMPLATE
    Checked(backend.decoder, model).mix_conversations()


def _as_fp8(name, weights):
    if not name.endswith("_proj.weight"):
        return {name: weights}, weights
    small = (weights * 4).to(torch.float8_e4m3fn)
    scales = torch.full([size // 16 for size in weights.shape], 0.25)
    return {name: small, f"{name}_scale_inv": scales}, small.float() / 4


def _as_mxfp4(name, weights):
    if not name.endswith(("experts.gate_up_proj", "experts.down_proj")):
        return {name: weights}, weights
    experts, inputs, outputs = weights.shape
    codes = torch.randint(16, (experts, outputs, inputs // 32, 32))
    # The format's sixteen values, two to a byte, and for each block 2 ** (124 - 127).
    values = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    meant = torch.cat([values, -values])[codes].flatten(2).transpose(1, 2) / 8
    blocks = (codes[..., ::2] + 16 * codes[..., 1::2]).to(torch.uint8)
    scales = torch.full(blocks.shape[:3], 124, dtype=torch.uint8)
    return {f"{name}_blocks": blocks, f"{name}_scales": scales}, meant


@pytest.mark.parametrize(
    ("architecture", "shape", "settings", "store"),
    [
        ("qwen3", {}, {"quant_method": "fp8", "weight_block_size": [16, 16]}, _as_fp8),
        (
            "gpt_oss",
            {"num_local_experts": 2, "num_experts_per_tok": 2},
            {"quant_method": "mxfp4"},
            _as_mxfp4,
        ),
    ],
)
def test_weights_in_few_bits_give_the_scores_of_the_numbers_they_stand_for(
    architecture, shape, settings, store, tmp_path
):
    shape = {**TINY, **shape, "head_dim": 8, "intermediate_size": 32, "initializer_range": 0.15}
    model = random_model(architecture, **shape)
    model.save_pretrained(tmp_path)
    save_tokenizer(tmp_path, 64)
    stored, meant = {}, {}
    for name, weights in load_file(tmp_path / "model.safetensors").items():
        parts, meant[name] = store(name, weights.clone())
        stored |= parts
    save_file(stored, tmp_path / "model.safetensors", {"format": "pt"})
    config = {**json.loads((tmp_path / "config.json").read_text()), "quantization_config": settings}
    (tmp_path / "config.json").write_text(json.dumps(config))
    model.load_state_dict(meant)
    backend = opened(tmp_path)
    assert (backend.facts["decoding"], backend.facts["dtype"]) == ("batched", "bfloat16")
    assert read_profile(tmp_path).parameters == model.num_parameters()
    # The scores have a spread of 0.85.
    Checked(backend.decoder, model, tolerance=0.1).step({0: 9, 1: 4})
