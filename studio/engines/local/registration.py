"""Registers the two engines that run a model's files on this computer."""

from dataclasses import replace
from pathlib import Path

from studio.core.engine import Engine
from studio.core.model import Model
from studio.engines.engine_type import LANGUAGE_MODEL, EngineOptions, EngineType


class _LocalEngineType(EngineType):
    def create(self, model: Model, options: EngineOptions) -> Engine:
        from studio.engines.local.engine import LocalEngine

        return LocalEngine(model, repeatable=options.repeatable, ceiling=options.ceiling)


class GgufEngineType(_LocalEngineType):
    kind, form = "gguf", "gguf:FILE"
    abilities = LANGUAGE_MODEL

    def parse(self, text: str) -> Model:
        path = Path(text).expanduser()
        # Not resolved: in Hugging Face's cache a link leads to a file named by its hash.
        return Model(path.stem, self.kind, str(path.absolute()))


class TorchEngineType(_LocalEngineType):
    kind, form = "torch", "torch:HUB_ID_OR_FOLDER"
    abilities = replace(LANGUAGE_MODEL, attention=True)

    def parse(self, text: str) -> Model:
        path = Path(text).expanduser()
        source = str(path.resolve()) if path.is_dir() else text
        return Model(Path(source).name or "Model", self.kind, source)


ENGINES = (GgufEngineType(), TorchEngineType())
