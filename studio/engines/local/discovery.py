"""Finds the models that are already on this computer, to be used where they lie."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.local import sources
from studio.engines.local.profile import Profile, read_profile

DEEPEST = 6
"""How many folders down a search goes."""
_OLLAMA_WEIGHTS = "application/vnd.ollama.image.model"


@dataclass(frozen=True, slots=True)
class FoundModel:
    model: Model
    place: str
    """Hugging Face cache, LM Studio, Ollama, On disk, or the folder that was searched."""
    profile: Profile


def described(model: Model, profile: Profile) -> Model:
    """The model, with what its files say filled in."""
    return replace(
        model,
        parameters=model.parameters or profile.parameters,
        stage=model.stage or ("base" if profile.template is None else ""),
    )


def model_at(path: Path) -> Model:
    if path.is_dir():
        return Model(path.name, "torch", str(path))
    return Model(sources.gguf_name(path.name), "gguf", str(path))


def discover(progress: Progress, known: Iterable[Model] = ()) -> list[FoundModel]:
    """Where Hugging Face, LM Studio and Ollama keep theirs, and beside the known ones."""
    candidates = [("Hugging Face cache", model) for model in _in_hub_cache(progress)]
    for folder in _lm_studio_folders():
        candidates += [("LM Studio", model) for model in _under(folder, progress)]
    for folder in _ollama_folders():
        candidates += [("Ollama", model) for model in _in_ollama(folder)]
    paths = [Path(model.source) for model in known if model.local]
    for folder in dict.fromkeys(path.parent for path in paths if path.is_absolute()):
        # That may be a whole home folder, so the search goes only one folder down.
        beside = _under(folder, progress, 1)
        candidates += [("On disk", model) for model in beside if Path(model.source) not in paths]
    return _readable(candidates, progress)


def search(folder: Path, progress: Progress) -> list[FoundModel]:
    if not folder.is_dir():
        raise HoldfastError(f"There is no folder at {folder}.")
    models = [*_under(folder.absolute(), progress), *_in_ollama(folder.absolute())]
    return _readable([(str(folder), model) for model in models], progress)


def _readable(candidates: list[tuple[str, Model]], progress: Progress) -> list[FoundModel]:
    found: dict[Path, FoundModel] = {}
    for done, (place, model) in enumerate(candidates):
        progress.report("Reading models", done, len(candidates))
        with contextlib.suppress(HoldfastError, OSError):
            path = sources.locate(model)
            if path and path.resolve() not in found and (profile := read_profile(path)).writes:
                found[path.resolve()] = FoundModel(described(model, profile), place, profile)
    return sorted(found.values(), key=lambda each: each.model.name.casefold())


def _under(top: Path, progress: Progress, deepest: int = DEEPEST) -> Iterator[Model]:
    for folder, inner, names in os.walk(top, followlinks=True):
        progress.report("Looking for models")
        here = Path(folder)
        deep = len(here.relative_to(top).parts) >= deepest
        inner[:] = [] if deep else sorted(name for name in inner if not name.startswith("."))
        if "config.json" in names:
            model = model_at(here)
            cached = here.parent.name == "snapshots"
            yield replace(model, name=here.parents[1].name.split("--")[-1]) if cached else model
        for name in sorted(names):
            if name.lower().endswith(".gguf") and sources.shards(name)[0] == name:
                yield model_at(here / name)


def _in_hub_cache(progress: Progress) -> Iterator[Model]:
    for folder in sorted(sources.hub_cache().glob("models--*")):
        repository = folder.name.removeprefix("models--").replace("--", "/")
        yield Model(repository.rpartition("/")[2], "torch", repository)
        for snapshot in sources.snapshots(repository):
            yield from (model for model in _under(snapshot, progress) if model.kind == "gguf")


def _lm_studio_folders() -> list[Path]:
    home = Path.home()
    folders = [home / ".lmstudio" / "models", home / ".cache" / "lm-studio" / "models"]
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        settings = json.loads((home / ".lmstudio" / "settings.json").read_bytes())
        folders.append(Path(settings["downloadsFolder"]))
    return [folder for folder in folders if folder.is_absolute()]


def _ollama_folders() -> list[Path]:
    named = os.environ.get("OLLAMA_MODELS")
    usual = [Path.home() / ".ollama" / "models", Path("/usr/share/ollama/.ollama/models")]
    return [Path(named).expanduser(), *usual] if named else usual


def _in_ollama(folder: Path) -> list[Model]:
    """Ollama names its files by their hashes, and keeps a manifest for each model's name."""
    models = []
    with contextlib.suppress(OSError):
        for manifest in sorted(folder.glob("manifests/*/*/*/*")):
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                for layer in json.loads(manifest.read_bytes())["layers"]:
                    if layer["mediaType"] == _OLLAMA_WEIGHTS:
                        blob = folder / "blobs" / Path(layer["digest"].replace(":", "-")).name
                        name = f"{manifest.parent.name}:{manifest.name}"
                        models.append(Model(name, "gguf", str(blob)))
    return models
