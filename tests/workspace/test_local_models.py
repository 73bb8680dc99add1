import json
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.errors import Cancelled, HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.local import machine, sources
from studio.engines.local.fit import judge_fit
from studio.engines.local.machine import Gpu
from studio.engines.local.profile import Profile, read_profile
from studio.engines.local.shortlist import STARTER
from tests.fakes.model_files import folder_files, gguf_bytes, write

SMALL = gguf_bytes()
LARGE = gguf_bytes(rows=10_000)
FILE = Model("big", "gguf", "maker/big-GGUF/big-Q8_0.gguf")


@pytest.fixture
def local(workspace, hub):
    hub.repositories["maker/big-GGUF"] = {"big-Q8_0.gguf": LARGE}
    return workspace.local_models


def test_a_gguf_file_is_described_from_its_header(local, tmp_path):
    found = local.read(write(tmp_path, {"tiny.gguf": SMALL}) / "tiny.gguf")
    expected = Profile(len(SMALL), "Q8_0", 4096, "{{ messages }}", "llama", 8 * 64, 2 * 2 * 2 * 16)
    assert (found.profile, found.model.name, found.model.parameters) == (expected, "tiny", 512)


@given(st.integers(0, len(SMALL) - 1), st.binary(min_size=1, max_size=8))
def test_a_gguf_cut_anywhere_is_refused_and_one_spoilt_never_crashes(tmp_path_factory, at, junk):
    file = tmp_path_factory.mktemp("cut") / "a.gguf"
    file.write_bytes(SMALL[:at])
    with pytest.raises(HoldfastError, match=r"a\.gguf is (not a GGUF|damaged|incomplete)"):
        read_profile(file)
    file.write_bytes(SMALL[:at] + junk + SMALL[at + len(junk) :])
    try:
        assert read_profile(file).size == file.stat().st_size
    except HoldfastError as error:
        assert "a.gguf" in str(error)


def test_models_are_found_in_place_and_what_cannot_chat_is_left_out(local, hub, tmp_path):
    manifest = {
        "layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:1"}]
    }
    write(tmp_path / "hub/models--maker--chat/snapshots/1", folder_files())
    write(tmp_path / "hub/models--maker--bert/snapshots/1", folder_files(architectures=["Bert"]))
    write(
        tmp_path,
        {
            "hub/models--maker--q-GGUF/snapshots/1/q.gguf": SMALL,
            "hub/models--maker--half/snapshots/1/config.json": b"{}",
            ".lmstudio/models/maker/r/base.gguf": gguf_bytes(template=None),
            ".lmstudio/models/maker/r/embed.gguf": gguf_bytes(causal=False),
            ".lmstudio/models/maker/r/cut.gguf": SMALL[:-1],
            ".lmstudio/models/maker/r/split-00001-of-00002.gguf": SMALL,
            ".lmstudio/models/maker/r/split-00002-of-00002.gguf": SMALL,
            ".ollama/models/manifests/registry.ollama.ai/library/llama3/8b": json.dumps(
                manifest
            ).encode(),
            ".ollama/models/manifests/host/library/odd/1": b"not json",
            ".ollama/models/blobs/sha256-1": SMALL,
        },
    )
    found = {each.model.name: each for each in local.find()}
    assert {name: each.place for name, each in found.items()} == {
        "base": "LM Studio",
        "chat": "Hugging Face cache",
        "llama3:8b": "Ollama",
        "q": "Hugging Face cache",
        "split": "LM Studio",
    }
    assert found["chat"].model.source == "maker/chat"
    assert found["base"].model.stage == "base"
    assert found["split"].profile.size == 2 * len(SMALL)
    assert [each.model.name for each in local.find(tmp_path / ".lmstudio")] == ["base", "split"]
    assert all(local.status(each.model).downloaded for each in found.values() if each.model.local)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("template", "config", "stage"),
    [
        (b"<|user|>{{ .Prompt }}<|assistant|>", b"{}", ""),
        (b"{{ .Prompt }}", b'{"renderer": "qwen3.5"}', ""),
        (b"{{ .Prompt }}", b"{}", "base"),
    ],
)
def test_ollamas_models_are_run_through_ollama_and_known_by_its_template(
    local, tmp_path, monkeypatch, template, config, stage
):
    monkeypatch.setenv("OLLAMA_HOST", "0.0.0.0:5000")
    monkeypatch.setattr(machine, "missing_engine", lambda kind: "")
    layers = [
        {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": f"sha256:{kind}"}
        for kind in ("model", "template")
    ]
    manifest = json.dumps({"config": {"digest": "sha256:config"}, "layers": layers}).encode()
    files = {"model": gguf_bytes(template=None), "template": template, "config": config}
    store = write(tmp_path / ".ollama/models", {f"blobs/sha256-{k}": v for k, v in files.items()})
    names = ("registry.ollama.ai/me/bot/v2", "hf.co/maker/m/Q4_0")
    write(store / "manifests", dict.fromkeys(names, manifest))
    found = [each.model for each in local.find()]
    assert [each.source for each in found] == ["hf.co/maker/m:Q4_0", "me/bot:v2"]
    assert {(each.kind, each.base_urls, each.provider, each.stage) for each in found} == {
        ("api", ("http://localhost:5000/v1",), "ollama", stage)
    }
    assert local.read(store / "blobs/sha256-model").model == found[0]
    as_a_file = Model("saved", "gguf", str(store / "blobs/sha256-model"))
    assert ("only Ollama can read" in local.status(as_a_file).problem) == (stage == "")
    if stage == "":
        with pytest.raises(HoldfastError, match="only Ollama can read"):
            local.facts(as_a_file)


GEMMA_3_4B = {"model_type": "gemma3_text", "num_hidden_layers": 34, "sliding_window": 1024}
GEMMA_3_4B |= {"num_key_value_heads": 4, "head_dim": 256}
GEMMA_4 = {"num_hidden_layers": 35, "num_kv_shared_layers": 20, "sliding_window": 512}
GEMMA_4 |= {"num_key_value_heads": 1, "head_dim": 256, "global_head_dim": 512}
GEMMA_4["layer_types"] = 7 * [*["sliding_attention"] * 4, "full_attention"]
QWEN_3_5 = {"num_hidden_layers": 32, "num_key_value_heads": 4, "head_dim": 256}
QWEN_3_5["layer_types"] = 8 * [*["linear_attention"] * 3, "full_attention"]
UNUSED_WINDOW = {"num_hidden_layers": 2, "sliding_window": 9, "use_sliding_window": False}


@pytest.mark.parametrize(
    ("config", "numbers"),
    [
        (GEMMA_3_4B, 2 * 4 * 256 * (5 * 30_000 + 29 * (1024 + 512))),
        (GEMMA_4, 2 * (3 * 512 * 30_000 + 12 * 256 * (512 + 512))),
        (QWEN_3_5, 2 * 4 * 256 * 8 * 30_000),
        ({**UNUSED_WINDOW, "num_key_value_heads": 1, "head_dim": 8}, 2 * 8 * 2 * 30_000),
    ],
)
def test_only_the_layers_that_keep_a_token_are_budgeted_for_it(tmp_path, config, numbers):
    assert read_profile(write(tmp_path, folder_files(text_config=config))).cached(30_000) == numbers


def test_a_repository_offers_each_quantisation_with_its_size(local, hub):
    hub.repositories["maker/many"] = {
        "m-Q8_0.gguf": bytes(80),
        "m-q4_k_m-00001-of-00002.gguf": bytes(30),
        "m-q4_k_m-00002-of-00002.gguf": bytes(10),
        "mmproj-F16.gguf": bytes(5),
    }
    offers = local.offers("https://huggingface.co/maker/many/tree/main")
    assert [(each.quantisation, each.size) for each in offers] == [("Q4_K_M", 40), ("Q8_0", 80)]


def test_a_download_takes_no_code_or_pickles_and_then_needs_no_network(local, hub):
    hub.repositories["maker/chat"] = {**folder_files(), "model.py": b"1", "pytorch_model.bin": b"2"}
    model = Model("chat", "torch", "maker/chat")
    assert not local.status(model).downloaded
    assert local.download(model).parameters == 200
    assert {name for name, _ in hub.served} == set(folder_files())
    hub.requests.clear()
    assert local.download(model) and local.status(model).downloaded
    assert hub.requests == []


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_download_goes_on_from_where_it_stopped(local, hub, ranges):
    hub.drop_after, hub.ranges = 300_000, ranges
    with pytest.raises(HoldfastError, match="cannot be reached"):
        local.download(FILE)
    assert not local.status(FILE).downloaded
    hub.drop_after, steps = None, []
    local.download(FILE, Progress(steps.append))
    assert sources.locate(FILE).read_bytes() == LARGE
    assert (hub.served[-1][1] > 200_000) == ranges
    assert (steps[-1].done, steps[-1].total, steps[-1].in_bytes) == (len(LARGE), len(LARGE), True)


def test_a_download_can_be_cancelled(local):
    progress = Progress(lambda step: step.done and progress.cancel())
    with pytest.raises(Cancelled):
        local.download(FILE, progress)
    assert not local.status(FILE).downloaded


def test_a_download_that_does_not_match_its_hash_is_thrown_away(local, hub):
    hub.corrupt = True
    with pytest.raises(HoldfastError, match="damaged on its way"):
        local.download(FILE)
    hub.corrupt = False
    assert local.download(FILE).parameters == 640_000


def test_a_full_disk_is_found_before_any_byte_is_fetched(local, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50_000_000))
    with pytest.raises(HoldfastError, match=r"needs 201 MB.* has 50 MB free"):
        local.download(FILE)
    assert hub.served == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("maker/gated", "is gated.*accept"),
        ("maker/unknown", "no such model"),
        ("maker/old", "only as pickles"),
        ("maker/big-GGUF", "holds GGUF files"),
        ("/no/such/folder", "There is no model folder at"),
    ],
)
def test_a_model_that_cannot_be_had_is_explained(local, hub, source, message):
    hub.repositories |= {"maker/gated": folder_files(), "maker/old": {"pytorch_model.bin": b"1"}}
    hub.gated.add("maker/gated")
    with pytest.raises(HoldfastError, match=message):
        local.download(Model("m", "torch", source))


def test_with_no_hub_a_missing_model_says_so(local, hub):
    hub.stop()
    with pytest.raises(HoldfastError, match="cannot be reached"):
        local.download(STARTER)


def test_the_starter_is_on_offer_with_its_size_until_it_is_saved(local, workspace, hub):
    assert local.offered() == (STARTER,)
    assert local.status(STARTER).download_bytes == 723_674_912
    workspace.models.add(STARTER)
    assert (local.offered(), hub.requests) == ((), [])


def test_a_conversation_past_the_context_is_known_before_the_run(local, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "missing_engine", lambda kind: "")
    model = local.read(write(tmp_path, {"tiny.gguf": SMALL}) / "tiny.gguf").model
    assert [local.fit(model, tokens).verdict for tokens in (4096, 4097)] == ["fits", "too_long"]


@pytest.mark.parametrize(
    ("kind", "free", "gpu", "verdict", "needs"),
    [
        ("gguf", 16, None, "fits", "5.5 GB"),
        ("gguf", 6, None, "tight", "5.5 GB"),
        ("gguf", 5, None, "too_big", "5.5 GB"),
        ("gguf", 16, 4, "tight", "5.5 GB"),
        ("torch", 64, None, "fits", "34.5 GB"),
        ("torch", 64, 24, "fits", "17.5 GB"),
        ("torch", 64, 16, "too_big", "17.5 GB"),
    ],
)
def test_fit_counts_weights_cache_and_working_space(kind, free, gpu, verdict, needs):
    # 4 GB on disk, 8 billion parameters, and half a billion cached numbers at 10,000 tokens.
    profile = Profile(4 * 10**9, "", 32768, "", "llama", 8 * 10**9, 50_000)
    card = gpu and Gpu("G", "nvidia", gpu * 10**9)
    fit = judge_fit(kind, profile, 10_000, 32768, free * 10**9, card)
    assert fit.verdict == verdict
    assert f"need about {needs}" in fit.sentence


def test_a_missing_extra_says_what_to_install(local, monkeypatch):
    monkeypatch.setattr(machine, "find_spec", lambda name: None)
    assert "holdfast models setup torch" in local.status(STARTER).problem
    with pytest.raises(HoldfastError, match="Set up local models"):
        local.facts(FILE)
    assert not local.status(FILE).downloaded


@pytest.mark.parametrize("kind", ["gguf", "torch"])
def test_a_model_that_is_gone_is_named_before_a_missing_extra(local, monkeypatch, tmp_path, kind):
    monkeypatch.setattr(machine, "find_spec", lambda name: None)
    gone = Model("gone", kind, str(tmp_path / "moved"))
    assert "moved or deleted" in local.status(gone).problem
    with pytest.raises(HoldfastError, match="moved or deleted"):
        local.facts(gone)


@pytest.mark.parametrize("library", ["libggml-cpu.so", "libggml-cuda.so"])
def test_a_build_that_is_blind_to_the_gpu_is_named_with_its_fix(
    local, tmp_path, monkeypatch, library
):
    package = write(tmp_path / "llama_cpp", {f"lib/{library}": b""})
    monkeypatch.setattr(machine, "find_spec", lambda _: SimpleNamespace(origin=package / "x.py"))
    monkeypatch.setattr(machine, "gpu", lambda: Gpu("RTX 4070", "nvidia", 8 * 10**9))
    status = local.status(FILE)
    blind = "cpu" in library
    assert status.device == ("CPU" if blind else "RTX 4070")
    assert ("models setup gguf" in status.warning) == status.needs_setup == blind


@pytest.mark.parametrize("wanted", ["model", "dataset"])
def test_the_hub_is_told_nothing_of_this_computer(workspace, hub, monkeypatch, wanted):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr("huggingface_hub.utils._headers.is_torch_available", lambda: True)
    with pytest.raises(HoldfastError):
        if wanted == "model":
            workspace.local_models.offers("maker/absent")
        else:
            workspace.datasets.importing.fetch("ifeval")
    [agent] = hub.agents
    assert "torch/" not in agent and "agent/" not in agent


def test_the_models_beside_a_saved_one_are_found_with_no_search(local, workspace, tmp_path):
    write(tmp_path / "mine", {"a.gguf": SMALL, "b.gguf": SMALL, "far/down/c.gguf": SMALL})
    write(tmp_path / "mine" / "folder", folder_files())
    assert local.find() == []
    workspace.models.add(local.read(tmp_path / "mine" / "a.gguf").model)
    assert [each.model.name for each in local.find()] == ["b", "folder"]
