"""llama.cpp's decoder against transformers' forward pass, on the GPU where the build has one."""

import gguf
import pytest

pytest.importorskip("torch")
llama = pytest.importorskip("llama_cpp")

from studio.engines.local.profile import read_profile  # noqa: E402
from studio.engines.worker.llama_backend import open_backend  # noqa: E402
from studio.engines.worker.protocol import Load  # noqa: E402
from tests.fakes.checked_decoder import Checked  # noqa: E402
from tests.fakes.random_model import TINY, random_model, save_random_gguf  # noqa: E402

# GPU kernels want heads of a usual width.
SHAPE = {**TINY, "vocab_size": 128, "hidden_size": 256, "intermediate_size": 64}
SHAPE["initializer_range"] = 0.1


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_batched_conversations_each_score_as_if_alone(device, tmp_path):
    model = random_model("llama", **SHAPE)
    save_random_gguf(tmp_path / "m.gguf", model, quantise=False)
    backend = open_backend(Load("gguf", str(tmp_path / "m.gguf"), 2**32, 1, device=device))
    if device == "gpu" and not llama.llama_supports_gpu_offload():
        pytest.skip("this build of llama.cpp finds no GPU")
    assert (backend.facts["device"] == "CPU") == (device == "cpu")
    # The scores have a spread of 1.6, and llama.cpp keeps its cache in 16 bits.
    Checked(backend.decoder, model, tolerance=0.1).mix_conversations()


def _save_gemma(file, model):
    config, writer = model.config, gguf.GGUFWriter(file, "gemma3")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(config.head_dim)
    writer.add_value_length(config.head_dim)
    writer.add_sliding_window(config.sliding_window)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(1e6)
    writer.add_tokenizer_model("rwkv")
    writer.add_token_list(["\n", *(f"w{number}" for number in range(1, config.vocab_size))])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GEMMA3, config.num_hidden_layers)
    for name, weights in model.named_parameters():
        # Gemma's norms are stored less one.
        stored = weights.detach().numpy() + ("norm" in name)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def test_sliding_layers_keep_only_their_window_and_are_right_after_a_crop(tmp_path):
    shape = {**TINY, "num_hidden_layers": 6, "num_attention_heads": 2, "num_key_value_heads": 1}
    shape |= {"head_dim": 32, "query_pre_attn_scalar": 32, "sliding_window": 16}
    shape |= {"max_position_embeddings": 4096, "initializer_range": 0.15}
    model = random_model("gemma3_text", **shape)
    _save_gemma(tmp_path / "m.gguf", model)
    decoder = open_backend(Load("gguf", str(tmp_path / "m.gguf"), 2**32, 1, ceiling=3)).decoder
    # A layer has 128 bytes a token. One is full, and five keep 16 + 512 tokens, rounded up to 768.
    assert decoder.cache_size.at(100_000) == pytest.approx(128 * (100_000 + 5 * 768), rel=0.03)
    assert read_profile(tmp_path / "m.gguf").cached(100_000) == 64 * (100_000 + 5 * 528)

    checked = Checked(decoder, model, tolerance=0.05)
    for count in (500, 400):
        checked.step({0: count})
    saved, held = decoder.save(0), list(checked.held[0])
    checked.held[1] = held[: decoder.copy(0, 1, 0, 600)]
    decoder.restore(2, saved)
    checked.held[2] = held
    checked.keep(0, 890)
    assert len(checked.held[0]) == 890
    checked.step({0: 2, 1: 3, 2: 1})
    for slot, length in ((0, 40), (2, 700)):
        checked.keep(slot, length)
        checked.step({slot: 2})
