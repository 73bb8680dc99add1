"""This computer: its memory, its processors, its GPU, and which engines are installed."""

import contextlib
import os
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from studio.core.errors import HoldfastError

ENGINE_NAMES = {"gguf": "llama.cpp", "torch": "torch"}
_PACKAGES = {"torch": ("torch", "transformers"), "gguf": ("llama_cpp",)}
_TITLES = {"torch": "Hugging Face models", "gguf": "GGUF files"}
_CGROUP = Path("/sys/fs/cgroup")


@dataclass(frozen=True, slots=True)
class Gpu:
    name: str
    maker: str
    """One of nvidia, apple and amd."""
    memory: int | None = None
    """Bytes of its own. None where it shares the main memory, or does not say."""
    driver: int = 0
    """The major version of NVIDIA's driver."""
    capability: float = 0.0
    """NVIDIA's compute capability."""


def frozen() -> bool:
    """Whether this is the double-click app, which has no pip."""
    return bool(getattr(sys, "frozen", False))


def _set_up(kind: str) -> str:
    return f"choose “Set up local models” in Models, or run “holdfast models setup {kind}”"


def missing_engine(kind: str) -> str:
    """What to do before this kind of model can run. Empty where it can."""
    if all(find_spec(name) for name in _PACKAGES[kind]):
        return ""
    if frozen():
        return (
            f"This app cannot run {_TITLES[kind]}. Use a GGUF version of the model, or Holdfast's "
            "Python package."
        )
    return f"{_TITLES[kind]} need an engine that is not installed yet. To add it, {_set_up(kind)}."


def require_engine(kind: str) -> None:
    if advice := missing_engine(kind):
        raise HoldfastError(advice)


def free_memory() -> int:
    import psutil

    free = int(psutil.virtual_memory().available)
    # In a container, the system's figure is the host's.
    with contextlib.suppress(OSError, ValueError, KeyError):
        used = dict(line.split() for line in (_CGROUP / "memory.stat").read_text().splitlines())
        free = min(free, int((_CGROUP / "memory.max").read_text()) - int(used["anon"]))
    return free


def threads() -> int:
    for name in ("HOLDFAST_THREADS", "OMP_NUM_THREADS"):
        if (given := os.environ.get(name, "")).isdecimal() and int(given):
            return int(given)
    import psutil

    count = os.cpu_count() or 1
    # A core's second hardware thread slows these sums, unless the machine has next to no others.
    count = max(psutil.cpu_count(logical=False) or count, min(count, 2))
    if hasattr(os, "sched_getaffinity"):
        count = min(count, len(os.sched_getaffinity(0)))
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
        count = min(count, max(1, quota // period))
    return int(count)


def chosen_device() -> str:
    """The device that the user insists on. Empty leaves it to the engine."""
    return os.environ.get("HOLDFAST_DEVICE", "").strip().lower()


@cache
def gpu() -> Gpu | None:
    """Asked of the system and not of an engine, whose build may be blind to it."""
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return Gpu("Apple silicon GPU", "apple")
    name, _, memory = (part.strip() for part in _nvidia("name,memory.total").rpartition(","))
    if name:
        # An old driver knows no compute_cap, and would refuse the whole question.
        found = re.match(r"(\d+)[\d.]*, *(\d+\.\d)", _nvidia("driver_version,compute_cap"))
        cuda = (int(found[1]), float(found[2])) if found else (0, 0.0)
        return Gpu(name, "nvidia", int(memory) * 2**20 if memory.isdecimal() else None, *cuda)
    for file in Path("/sys/class/drm").glob("card*/device/mem_info_vram_total"):
        with contextlib.suppress(OSError, ValueError):
            return Gpu("AMD GPU", "amd", int(file.read_text()))
    return None


def _nvidia(fields: str) -> str:
    """Of the first card. Empty where there is none."""
    if tool := shutil.which("nvidia-smi"):
        with contextlib.suppress(OSError, IndexError, subprocess.SubprocessError):
            return subprocess.check_output(
                [tool, f"--query-gpu={fields}", "--format=csv,noheader,nounits"],
                encoding="utf-8",
                errors="replace",
                timeout=5,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ).splitlines()[0]
    return ""


def library_path(kind: str) -> dict[str, str]:
    """The variable by which llama.cpp finds CUDA's libraries where pip put them."""
    spec = find_spec("nvidia") if kind == "gguf" else None
    folders = {
        str(file.parent)
        for root in getattr(spec, "submodule_search_locations", None) or ()
        for pattern in ("*cudart*", "*cublas*")
        for file in Path(root).rglob(pattern)
        if {".so", ".dll"} & set(file.suffixes)
    }
    name = "PATH" if sys.platform == "win32" else "LD_LIBRARY_PATH"
    paths = filter(None, [*sorted(folders), os.environ.get(name)])
    return {name: os.pathsep.join(paths)} if folders else {}


def usable_gpu(kind: str) -> Gpu | None:
    """The GPU, if the engine's files show that it was built for one. Imports no engine."""
    spec = find_spec(_PACKAGES[kind][0])
    if (found := gpu()) is None or not spec or not spec.origin or chosen_device() == "cpu":
        return None
    if kind == "torch" and found.maker == "apple":
        return found
    libraries = " ".join(file.name for file in Path(spec.origin).parent.glob("lib/*"))
    own = {"nvidia": "cuda", "amd": "hip", "apple": "metal"}[found.maker]
    return found if re.search(f"(torch_|ggml-)({own}|vulkan)", libraries) else None


def unused_gpu(kind: str, device: str) -> str:
    """Says so, with the remedy, where a model runs on the CPU beside an idle GPU."""
    if not device.startswith("CPU") or chosen_device() == "cpu" or (found := gpu()) is None:
        return ""
    remedy = "Update the GPU's driver" + (
        "" if frozen() else f" if it is old, then {_set_up(kind)}"
    )
    return (
        f"This computer has a GPU ({found.name}), but {ENGINE_NAMES[kind]} cannot use it as it is "
        f"installed, so the model runs on the CPU. {remedy}."
    )
