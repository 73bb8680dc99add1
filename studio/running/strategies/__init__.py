"""The Strategies. A `STRATEGIES` tuple in a module here, or in a study's, adds to the list."""

import importlib
import pkgutil
from functools import cache

from studio.core import study_parts
from studio.core.language import names
from studio.core.strategy import Strategy


@cache
def _by_name() -> dict[str, Strategy]:
    modules = sorted((m.name for m in pkgutil.iter_modules(__path__)), key=lambda n: n != "plain")
    usual = (importlib.import_module(f"{__name__}.{module}") for module in modules)
    return {
        strategy.name: strategy
        for module in (*usual, *study_parts.modules("strategies"))
        for strategy in getattr(module, "STRATEGIES", ())
    }


def every() -> tuple[Strategy, ...]:
    """Plain comes first."""
    return tuple(_by_name().values())


def named(name: str) -> Strategy:
    if name not in _by_name():
        raise names.unknown(name, "strategy", _by_name())
    return _by_name()[name]
