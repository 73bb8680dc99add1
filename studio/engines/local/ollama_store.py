"""The models that Ollama has downloaded, which are run through Ollama.

Their weights are GGUF files, but it keeps their templates apart, in a language of its own, and
some need its own engine.
"""

import contextlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from studio.core.model import Model
from studio.engines.api.providers import provider_for

_LAYER = "application/vnd.ollama.image."
_BARE_TEMPLATE = re.compile(r"\s*(\{\{-?\s*\.Prompt\s*-?\}\})?\s*")


@dataclass(frozen=True, slots=True)
class OllamaModel:
    model: Model
    weights: Path
    template: str | None
    """None where it hands the model a prompt as it stands."""


def folders() -> list[Path]:
    named = os.environ.get("OLLAMA_MODELS")
    usual = [Path.home() / ".ollama" / "models", Path("/usr/share/ollama/.ollama/models")]
    return [Path(named).expanduser(), *usual] if named else usual


def models_in(folder: Path) -> list[OllamaModel]:
    """Ollama names its files by their hashes, and keeps a manifest for each model's name."""
    found = []
    with contextlib.suppress(OSError):
        for manifest in sorted(folder.glob("manifests/*/*/*/*")):
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                found.append(_read(folder, manifest))
    return found


def owner_of(file: Path) -> OllamaModel | None:
    """The model whose weights are in this file, if it is one of Ollama's."""
    stored = models_in(file.parent.parent) if file.parent.name == "blobs" else ()
    return next((each for each in stored if each.weights == file), None)


def misread(file: Path, own_template: str | None) -> str:
    """What to do instead, where the file by itself would be taken for a base model."""
    owner = None if own_template else owner_of(file)
    if owner is None or owner.template is None:
        return ""
    return (
        f"This file is Ollama's “{owner.model.name}”, whose chat template only Ollama can read. "
        f"Add it again in Models, or use api:{owner.model.source}@{owner.model.base_urls[0]}."
    )


def _read(folder: Path, manifest: Path) -> OllamaModel:
    def blob(layer: dict[str, str]) -> Path:
        return folder / "blobs" / Path(layer["digest"].replace(":", "-")).name

    listed = json.loads(manifest.read_bytes())
    layers = {each["mediaType"].removeprefix(_LAYER): blob(each) for each in listed["layers"]}
    template = layers["template"].read_text("utf-8", "replace") if "template" in layers else ""
    with contextlib.suppress(OSError, ValueError, LookupError):
        # Newer models name a template that is built into Ollama.
        template = json.loads(blob(listed["config"]).read_bytes())["renderer"] or template
    host, owner, name, tag = manifest.parts[-4:]
    short = f"{host}/{owner}/{name}:{tag}".removeprefix("registry.ollama.ai/")
    short = short.removeprefix("library/")
    model = Model(short, "api", short, (_address(),), provider="ollama")
    bare = _BARE_TEMPLATE.fullmatch(template)
    return OllamaModel(model, layers["model"], None if bare else template)


def _address() -> str:
    """The files are on this computer, so of OLLAMA_HOST only the port counts."""
    usual = urlsplit(provider_for("", "ollama").address)
    port = re.search(r":(\d{1,5})/?$", os.environ.get("OLLAMA_HOST", "").strip())
    return (usual._replace(netloc=f"{usual.hostname}:{port[1]}") if port else usual).geturl()
