"""The builds of each engine that their makers publish, and which of them suit a computer."""

import os
from dataclasses import dataclass

from studio.engines.local.machine import Gpu

_INDEXES = {
    "gguf": ("HOLDFAST_LLAMA_INDEX", "https://abetlen.github.io/llama-cpp-python/whl"),
    "torch": ("HOLDFAST_TORCH_INDEX", "https://download.pytorch.org/whl"),
}
_CUDA_13 = ("nvidia-cuda-runtime==13.*", "nvidia-cublas==13.*")
_CUDA_12 = ("nvidia-cuda-runtime-cu12", "nvidia-cublas-cu12")


@dataclass(frozen=True, slots=True)
class Build:
    name: str
    """Its folder in the maker's index, unless it is PLAIN or SOURCE."""
    title: str
    for_gpu: bool = True
    libraries: tuple[str, ...] = ()
    """What it loads but does not ask for. With these, nobody need install CUDA's toolkit."""

    def index(self, kind: str) -> str | None:
        """None is the one that pip is set to use."""
        variable, usual = _INDEXES[kind]
        root = os.environ.get(variable, "").rstrip("/") or usual
        return None if self in (PLAIN, SOURCE) else f"{root}/{self.name}"


PLAIN = Build("plain", "the usual build", for_gpu=False)
SOURCE = Build("source", "a build compiled here", for_gpu=False)
_CPU = Build("cpu", "the CPU build", for_gpu=False)
BUILDS = {
    "gguf": (
        Build("cu130", "the CUDA 13 build", libraries=_CUDA_13),
        Build("cu124", "the CUDA 12.4 build", libraries=_CUDA_12),
        Build("cu121", "the CUDA 12.1 build", libraries=_CUDA_12),
        Build("metal", "the Metal build"),
        Build("vulkan", "the Vulkan build"),
        *(_CPU, SOURCE),
    ),
    "torch": (
        Build("cu130", "the CUDA 13 build"),
        Build("cu126", "the CUDA 12.6 build"),
        Build("rocm7.2", "the ROCm 7.2 build"),
        Build("rocm7.1", "the ROCm 7.1 build"),
        *(_CPU, PLAIN),
    ),
}


def suitable(kind: str, gpu: Gpu | None) -> list[Build]:
    """From the best. Each is tried until one installs and does what it should."""
    maker = gpu.maker if gpu else ""
    driver, capability = (gpu.driver, gpu.capability) if gpu else (0, 0.0)
    suits = {
        "cu130": driver >= 580 and capability >= 7.5,
        "cu126": driver >= 525 and capability < 10,
        "cu124": driver >= 550 and capability >= 6,
        "cu121": 530 <= driver < 550 and capability >= 6,
        "metal": maker == "apple",
        "vulkan": maker in ("nvidia", "amd"),
        "rocm7.2": maker == "amd",
        "rocm7.1": maker == "amd",
        # torch's usual build is the one for Apple's GPU.
        "cpu": kind == "gguf" or maker != "apple",
    }
    return [build for build in BUILDS[kind] if suits.get(build.name, True)]
