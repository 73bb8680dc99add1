"""How a lower layer finds what the studies add to it, without knowing any study's name."""

import importlib
import importlib.util
import pkgutil
from functools import cache
from types import ModuleType

_STUDIES = "studio.studies"


@cache
def modules(name: str) -> tuple[ModuleType, ...]:
    """The module `studio.studies.X.<name>` of each study X that has one.

    Call it on first use and never on import, since those modules import the layers below them.
    """
    folders = pkgutil.iter_modules(importlib.import_module(_STUDIES).__path__)
    paths = (f"{_STUDIES}.{folder.name}.{name}" for folder in folders if folder.ispkg)
    return tuple(importlib.import_module(path) for path in paths if importlib.util.find_spec(path))
