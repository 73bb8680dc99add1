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
from studio.engines.local import ollama_store, sources
from studio.engines.local.profile import Profile, read_profile

DEEPEST = 6
"""How many folders down a search goes."""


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
    paths = [Path(model.source) for model in known if model.local]
    for folder in dict.fromkeys(path.parent for path in paths if path.is_absolute()):
        # That may be a whole home folder, so the search goes only one folder down.
        beside = _under(folder, progress, 1)
        candidates += [("On disk", model) for model in beside if Path(model.source) not in paths]
    return _by_name([*_readable(candidates, progress), *_in_ollama(ollama_store.folders())])


def search(folder: Path, progress: Progress) -> list[FoundModel]:
    if not folder.is_dir():
        raise HoldfastError(f"There is no folder at {folder}.")
    candidates = [(str(folder), model) for model in _under(folder.absolute(), progress)]
    return _by_name([*_readable(candidates, progress), *_in_ollama([folder.absolute()])])


def through_ollama(stored: ollama_store.OllamaModel) -> FoundModel:
    profile = read_profile(stored.weights)
    profile = replace(profile, template=stored.template or profile.template)
    return FoundModel(described(stored.model, profile), "Ollama", profile)


def _by_name(found: list[FoundModel]) -> list[FoundModel]:
    return sorted(found, key=lambda each: each.model.name.casefold())


def _readable(candidates: list[tuple[str, Model]], progress: Progress) -> list[FoundModel]:
    found: dict[Path, FoundModel] = {}
    for done, (place, model) in enumerate(candidates):
        progress.report("Reading models", done, len(candidates))
        with contextlib.suppress(HoldfastError, OSError):
            path = sources.locate(model)
            if path and path.resolve() not in found and (profile := read_profile(path)).writes:
                found[path.resolve()] = FoundModel(described(model, profile), place, profile)
    return list(found.values())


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


def _in_ollama(folders: list[Path]) -> list[FoundModel]:
    found: dict[str, FoundModel] = {}
    for stored in (each for folder in folders for each in ollama_store.models_in(folder)):
        with contextlib.suppress(HoldfastError):
            found.setdefault(stored.model.source, through_ollama(stored))
    return [each for each in found.values() if each.profile.writes]
