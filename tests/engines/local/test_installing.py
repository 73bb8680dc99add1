"""The real pip, in a scratch environment, against a loopback index."""

import shutil
import socket
import sys
import tomllib
from pathlib import Path

import pytest

from studio.core.errors import Cancelled, HoldfastError
from studio.core.progress import Progress
from studio.engines.local import installing, machine
from studio.engines.local.builds import suitable
from studio.engines.local.machine import Gpu
from tests.fakes.wheel_index import wheel_index

RTX = Gpu("RTX 4070", "nvidia", 8 * 2**30, 581, 8.9)
TORCH = """
from types import SimpleNamespace as Has
cuda = Has(is_available=lambda: True)
ones = lambda count, device: Has(sum=lambda: Has(item=lambda: count))
"""


@pytest.fixture
def index(monkeypatch, tmp_path):
    with wheel_index(monkeypatch, tmp_path) as served:
        yield served


@pytest.mark.parametrize(
    ("gpu", "gguf", "torch"),
    [
        (None, "cpu source", "cpu plain"),
        (RTX, "cu130 cu124 vulkan cpu source", "cu130 cu126 cpu plain"),
        (Gpu("1060", "nvidia", None, 581, 6.1), "cu124 vulkan cpu source", "cu126 cpu plain"),
        (Gpu("3060", "nvidia", None, 535, 8.6), "cu121 vulkan cpu source", "cu126 cpu plain"),
        (
            Gpu("5070", "nvidia", None, 581, 12.0),
            "cu130 cu124 vulkan cpu source",
            "cu130 cpu plain",
        ),
        (Gpu("M3", "apple"), "metal cpu source", "plain"),
        (Gpu("AMD", "amd"), "vulkan cpu source", "rocm7.2 rocm7.1 cpu plain"),
    ],
)
def test_builds_are_tried_from_the_best_that_the_card_and_driver_allow(gpu, gguf, torch):
    tried = [" ".join(each.name for each in suitable(kind, gpu)) for kind in ("gguf", "torch")]
    assert tried == [gguf, torch]


def test_what_is_set_up_is_what_the_extras_ask_for():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))
    extras = project["project"]["optional-dependencies"]
    assert {kind: tuple(extras[kind]) for kind in ("gguf", "torch")} == installing.REQUIREMENTS


def test_a_cuda_build_gets_its_libraries_and_shows_its_progress(index, monkeypatch):
    monkeypatch.setattr(machine, "gpu", lambda: RTX)
    finds_cuda = "'cu13' in str(dict(__import__('os').environ))"
    needs = ["small", "absent; extra == 'server'"]
    index.publish_llama("cu130", "cuda", gpu=finds_cuda, needs=needs)
    index.publish("simple", "small", "1", {"small.py": ""})
    for name, library in (("cuda-runtime", "cudart"), ("cublas", "cublas")):
        index.publish(
            "simple", f"nvidia-{name}", "13.0", {f"nvidia/cu13/lib/lib{library}.so.13": ""}
        )
    assert installing.installation("gguf").sentence == "Not installed."
    steps = []
    said = installing.install("gguf", Progress(steps.append))
    assert said == ["Installed llama.cpp in the CUDA 13 build. It runs on the GPU."]
    assert installing.installation("gguf").sentence == "Ready, on the RTX 4070."
    assert (index.site / "small.py").exists()
    last = [each for each in steps if each.label == "Downloading llama-cpp-python"][-1]
    assert last.done == last.total > 600_000
    index.requests.clear()
    assert "already set up" in installing.install("gguf", Progress())[0] and not index.requests


def test_a_build_that_does_not_work_never_replaces_one_that_does(index, monkeypatch):
    monkeypatch.setattr(machine, "gpu", lambda: Gpu("AMD", "amd"))
    monkeypatch.setattr(shutil, "which", lambda _: None)
    index.publish_llama("cpu")
    assert installing.install("gguf", Progress()) == [
        "The Vulkan build was passed over: it is not published for this system and Python.",
        "Installed llama.cpp in the CPU build. It runs on the CPU.",
    ]
    index.publish_llama("vulkan", "vulkan", start="raise OSError('no libvulkan')")
    with pytest.raises(HoldfastError, match=r"left as it is.*does not run on this") as refused:
        installing.install("gguf", Progress())
    assert "no libvulkan" in refused.value.details
    assert [each.name for each in index.site.glob("llama_cpp/lib/*")] == ["libggml-cpu.so"]
    assert installing.installation("gguf").sentence == "Ready, but only on the CPU."
    with pytest.raises(HoldfastError, match=r"no C\+\+ compiler"):
        monkeypatch.setattr(sys, "platform", "linux")
        installing.install("gguf", Progress(), "source")


def test_with_no_connection_it_says_to_get_one(index, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HOLDFAST_LLAMA_INDEX", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(HoldfastError, match=r"could not be downloaded.*Check the connection"):
            installing.install("gguf", Progress(), "cpu")


def test_a_version_that_pips_settings_rule_out_is_told_as_such(index, monkeypatch, tmp_path):
    index.publish_llama("cpu")
    (pins := tmp_path / "pins.txt").write_text("llama-cpp-python==0.1")
    monkeypatch.setenv("PIP_CONSTRAINT", str(pins))
    with pytest.raises(HoldfastError, match="that pip's settings allow") as refused:
        installing.install("gguf", Progress(), "cpu")
    assert "connection" not in str(refused.value)


def test_a_costly_last_resort_is_told_beforehand(monkeypatch):
    def plan(kind, gpu):
        return installing.Installation(kind, False, "", tuple(suitable(kind, gpu))).plan

    monkeypatch.setattr(sys, "platform", "linux")
    assert "compiles one" in plan("gguf", None) and "several GB" in plan("torch", None)
    assert plan("torch", RTX) == "Will download the CUDA 13 build."


def test_torch_comes_from_its_own_index_and_can_be_cancelled(index, monkeypatch):
    monkeypatch.setattr(machine, "gpu", lambda: RTX)
    files = {"torch/__init__.py": TORCH, "torch/lib/libtorch_cuda.so": bytes(600_000)}
    index.publish("torch/cu130", "torch", "2.13.0+cu130", files)
    for name in ("transformers", "accelerate"):
        index.publish("simple", name, "5", {f"{name}.py": ""})
    progress = Progress(lambda step: step.in_bytes and progress.cancel())
    with pytest.raises(Cancelled):
        installing.install("torch", progress)
    assert not (index.site / "torch").exists()
    installing.install("torch", Progress())
    assert installing.installation("torch").sentence == "Ready, on the RTX 4070."


def test_the_double_click_app_never_speaks_of_pip_or_of_setting_up(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(machine, "find_spec", lambda _: None)
    monkeypatch.setattr(machine, "gpu", lambda: RTX)
    monkeypatch.delenv("HOLDFAST_DEVICE", raising=False)
    advice = machine.missing_engine("torch") + machine.unused_gpu("gguf", "CPU")
    assert "GGUF version" in advice and "driver" in advice
    assert "pip" not in advice and "Set up" not in advice
    with pytest.raises(HoldfastError, match="takes no other"):
        installing.install("torch", Progress())
