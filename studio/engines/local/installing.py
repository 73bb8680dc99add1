"""Installs the best build of an engine that works here, into the Python that Holdfast runs on.

A build is unpacked and tried in a scratch folder first, so a bad one never replaces a good one.
"""

import importlib
import os
import shutil
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.progress import Progress
from studio.core.system.paths import data_folder
from studio.engines.local import machine
from studio.engines.local.builds import BUILDS, PLAIN, SOURCE, Build, suitable
from studio.engines.local.pip_runner import UNREACHABLE, StepFailed, pip, python
from studio.engines.worker import trial

REQUIREMENTS = {
    "gguf": ("llama-cpp-python>=0.3.38",),
    "torch": ("torch>=2.11", "transformers>=5", "accelerate>=1.1"),
}
"""The extras of pyproject.toml, each with its engine first."""


@dataclass(frozen=True, slots=True)
class Installation:
    kind: str
    installed: bool
    gpu: str
    """The GPU that it can use. Empty where it runs on the CPU."""
    builds: tuple[Build, ...]
    """What setting up would try. Empty where there is nothing to gain."""

    @property
    def sentence(self) -> str:
        if not self.installed:
            return "Not installed."
        if self.gpu:
            return f"Ready, on the {self.gpu}."
        return "Ready, but only on the CPU." if self.builds else "Ready, on the CPU."

    @property
    def plan(self) -> str:
        """What setting up would do, with a last resort that costs much more than the first try."""
        if not self.builds:
            return self.sentence
        first, *others = self.builds
        said = f"Will download {first.title}."
        if SOURCE in others:
            return f"{said} If no download works, it compiles one, which takes about ten minutes."
        if PLAIN in others and not first.for_gpu and sys.platform == "linux":
            return f"{said} If that fails, it takes {PLAIN.title}, which is several GB."
        return said


def installation(kind: str) -> Installation:
    if kind not in REQUIREMENTS:
        raise names.unknown(kind, "engine", REQUIREMENTS)
    installed, gpu = not machine.missing_engine(kind), machine.usable_gpu(kind)
    builds = suitable(kind, None if machine.chosen_device() == "cpu" else machine.gpu())
    if installed:
        builds = [] if gpu else [each for each in builds if each.for_gpu]
        if builds and kind == "gguf" and shutil.which("nvcc"):
            builds.append(SOURCE)
    return Installation(kind, installed, gpu.name if gpu else "", tuple(builds))


def install(kind: str, progress: Progress, build: str = "") -> list[str]:
    """Returns, in sentences, what it passed over and why, and last what it installed."""
    if machine.frozen():
        raise HoldfastError("The app comes with its engine for GGUF files, and takes no other.")
    before, known = installation(kind), {each.name: each for each in BUILDS[kind]}
    if build and build not in known:
        raise names.unknown(build, "build", known)
    engine, said, logs = machine.ENGINE_NAMES[kind], [], []
    for each in (known[build],) if build else before.builds:
        try:
            on_gpu = _install(kind, each, progress, only_gpu=before.installed and not build)
        except StepFailed as error:
            said.append(f"{each.title[0].upper()}{each.title[1:]} was passed over: {error}.")
            logs.append(f"{each.title}:\n{error.details}")
            continue
        except OSError as error:
            raise HoldfastError(f"{engine} could not be set up: {error.strerror}.") from error
        finally:
            importlib.invalidate_caches()
        where = "GPU" if on_gpu else "CPU"
        return [*said, f"Installed {engine} in {each.title}. It runs on the {where}."]
    if not said:
        return [f"{engine} is already set up. {before.sentence}"]
    lead = f"{engine} was left as it is." if before.installed else f"{engine} could not be set up."
    if any(UNREACHABLE in each for each in said):
        said.append("Setting up needs the internet, once. Check the connection and try again.")
    raise HoldfastError(" ".join([lead, *said]), "\n".join(logs))


def _install(kind: str, build: Build, progress: Progress, *, only_gpu: bool) -> bool:
    """Returns whether it runs on a GPU."""
    requirement, *companions = REQUIREMENTS[kind]
    engine = machine.ENGINE_NAMES[kind]
    data_folder().mkdir(parents=True, exist_ok=True)
    # The system's temporary folder may be in memory, and these are gigabytes.
    with tempfile.TemporaryDirectory(dir=data_folder(), ignore_cleanup_errors=True) as scratch:
        env = {**os.environ, "TMPDIR": scratch}
        index, unpacked = build.index(kind), Path(scratch, "unpacked")
        if build is SOURCE:
            label = f"Compiling {engine}, which takes about ten minutes"
            pip(
                "wheel", ["--no-deps", "-w", scratch, requirement], label, progress, _compiling(env)
            )
        else:
            where = ["--index-url", index] if index else []
            arguments = ["--no-deps", "--only-binary", ":all:", *where, "-d", scratch, requirement]
            pip("download", arguments, f"Looking for {build.title}", progress, env)
        wheel = next(Path(scratch).glob("*.whl"))
        progress.report(f"Unpacking {engine}")
        try:
            with zipfile.ZipFile(wheel) as archive:
                for member in archive.infolist():
                    progress.check()
                    archive.extract(member, unpacked)
        except zipfile.BadZipFile as error:
            raise StepFailed("it was damaged on its way here", str(error)) from error
        needs = [
            need for each in distributions(path=[str(unpacked)]) for need in each.requires or ()
        ]
        # Some of what torch needs for a GPU is only in its own index.
        also = ["--extra-index-url", index] if index and kind == "torch" else []
        if needs := [*needs, *build.libraries]:
            pip("install", [*also, *needs], f"Installing what {engine} needs", progress, env)
        importlib.invalidate_caches()
        staged = {**env, **machine.library_path(kind), "PYTHONPATH": str(unpacked)}
        output = python([trial.__file__, kind], f"Trying {build.title}", progress, staged)
        on_gpu = "device: GPU" in output
        if (build.for_gpu or only_gpu) and not on_gpu:
            raise StepFailed("it cannot use the GPU, whose driver may be too old", output)
        shutil.rmtree(unpacked)
        replacing = ["--no-deps", "--force-reinstall", str(wheel)]
        pip("install", replacing, f"Installing {engine}", progress, env)
        if companions:
            pip("install", companions, "Installing transformers", progress, env)
    return on_gpu


def _compiling(env: dict[str, str]) -> dict[str, str]:
    if sys.platform != "win32" and not shutil.which("c++"):
        raise StepFailed("there is no C++ compiler")
    cuda = {"CMAKE_ARGS": "-DGGML_CUDA=on", "PIP_NO_CACHE_DIR": "1"} if shutil.which("nvcc") else {}
    return {"CMAKE_BUILD_PARALLEL_LEVEL": str(machine.threads()), **cuda, **env}
