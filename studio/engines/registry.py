"""The engines. A module here, or a folder's `registration.py`, adds its `ENGINES` tuple."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec

import studio.engines
from studio.core.engine import Engine
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.model import Model
from studio.engines.engine_type import Abilities, EngineOptions, EngineType
from studio.engines.keys import Keys


@cache
def engine_types() -> Mapping[str, EngineType]:
    found = pkgutil.iter_modules(studio.engines.__path__, "studio.engines.")
    modules = (f"{each.name}.registration" if each.ispkg else each.name for each in found)
    return {
        each.kind: each
        for module in filter(find_spec, modules)
        for each in getattr(importlib.import_module(module), "ENGINES", ())
    }


def engine_type(model: Model) -> EngineType:
    if model.kind not in engine_types():
        raise names.unknown(model.kind, "engine", engine_types())
    return engine_types()[model.kind]


def abilities(model: Model) -> Abilities:
    """None at all for an engine that is not here, as a newer version's bundle may name."""
    found = engine_types().get(model.kind)
    return found.abilities_of(model) if found else Abilities()


def require_any_prompt(model: Model, job: str, choose: str = "for that") -> None:
    """Raises where the model cannot be asked whatever a job needs, such as to "judge"."""
    if not abilities(model).any_prompt:
        what = f"“{model.name}” only answers its users, so it" if model.live else "Recorded replies"
        raise HoldfastError(f"{what} cannot {job}. Choose a model {choose}.")


def create_engine(
    model: Model, keys: Keys, *, repeatable: bool = False, ceiling: int | None = None
) -> Engine:
    """An engine that is not yet open. `ceiling` is the most calls that it may have in flight."""
    return engine_type(model).create(model, EngineOptions(keys, repeatable, ceiling))
