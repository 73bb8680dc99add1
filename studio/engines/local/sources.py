"""From a Model's source to its files on this computer. Never uses the network."""

import json
import os
import re
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.core.model import Model

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/((?:\w[\w.+-]*/)*\w[\w.+-]*\.gguf)", re.ASCII)
_SHARD = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")
TOKENIZERS = ("tokenizer.json", "tokenizer.model", "vocab.json")


def hub_cache() -> Path:
    """Where huggingface_hub keeps models, found without the cost of importing it."""
    if named := os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE"):
        return Path(named).expanduser()
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return Path(os.environ.get("HF_HOME") or caches / "huggingface").expanduser() / "hub"


def repository_folder(repository: str) -> Path:
    return hub_cache() / f"models--{repository.replace('/', '--')}"


def snapshots(repository: str) -> list[Path]:
    """Its cached revisions: that of the main branch, then the rest from the newest."""
    folder = repository_folder(repository)
    reference = folder / "refs" / "main"
    main = reference.read_text().strip() if reference.is_file() else ""
    found = [each for each in folder.glob("snapshots/*") if each.is_dir()]
    return sorted(found, key=lambda each: (each.name != main, -each.stat().st_mtime))


def hub_address(model: Model) -> tuple[str, str] | None:
    """The repository, and for a GGUF the file in it, where the source reads as the hub's."""
    if model.kind == "gguf":
        found = _HUB_FILE.fullmatch(model.source)
        return (found[1], found[2]) if found else None
    return (model.source, "") if _HUB_ID.fullmatch(model.source) else None


def shards(name: str) -> list[str]:
    """The names of all parts of a GGUF file, which is mostly just the one."""
    found = _SHARD.search(name)
    if not found:
        return [name]
    return [_SHARD.sub(f"-{n + 1:05}-of-{found[2]}", name) for n in range(int(found[2]))] or [name]


def gguf_name(file: str) -> str:
    """What to call the model in a GGUF file."""
    return _SHARD.sub("", file.rpartition("/")[2]).removesuffix(".gguf") or file


def weight_files(path: Path) -> list[Path]:
    """The files that should hold the weights, whether or not they are there."""
    if not path.is_dir():
        return [path.with_name(name) for name in shards(path.name)]
    index = path / "model.safetensors.index.json"
    if (path / "model.safetensors").exists() or not index.exists():
        return [path / "model.safetensors"]
    try:
        return [
            path / name for name in sorted({*json.loads(index.read_bytes())["weight_map"].values()})
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise HoldfastError(f"{index} is damaged. Download the model again.", str(error)) from error


def lacking(path: Path) -> list[str]:
    """The names of the files without which it cannot run."""
    names = [file.name for file in weight_files(path) if not file.is_file()]
    if path.is_dir():
        names += [] if (path / "config.json").is_file() else ["config.json"]
        names += [] if any((path / each).is_file() for each in TOKENIZERS) else [TOKENIZERS[0]]
    return names


def locate(model: Model) -> Path | None:
    """Its file or folder. None where it has yet to be downloaded."""
    path = Path(os.path.expanduser(model.source))  # noqa: PTH111 (Path's own raises on ~nobody)
    what = "GGUF file" if model.kind == "gguf" else "model folder"
    if model.source and os.path.exists(path):  # noqa: PTH110 (Path's own raises on a long name)
        if path.is_dir() == (model.kind == "gguf"):
            raise HoldfastError(f"{path} is not a {what}.")
        if missing := lacking(path):
            if path.is_dir() and any(path.glob("*.bin")) and not any(path.glob("*.safetensors")):
                raise HoldfastError(pickled(str(path)))
            raise HoldfastError(f"The model at {path} lacks {', '.join(missing)}.")
        return weight_files(path)[0].absolute() if model.kind == "gguf" else path.absolute()
    address = hub_address(model)
    if address is None:
        raise HoldfastError(f"There is no {what} at {path}. It may have been moved or deleted.")
    candidates = (snapshot / address[1] for snapshot in snapshots(address[0]))
    return next((each for each in candidates if not lacking(each)), None)


def pickled(name: str) -> str:
    return (
        f"{name} has its weights only as pickles, which can run code when they are opened, so "
        "Holdfast does not open them. Use a safetensors or GGUF version of the model."
    )
