"""The built-in studies, a folder each. docs/reference/extending.md says what a folder may hold."""

from functools import cache
from typing import Any

from studio.core import study_parts
from studio.core.language import names
from studio.studies.study import Study


@cache
def _by_name() -> dict[str, Study[Any]]:
    found = [study for module in study_parts.modules("generator") for study in module.STUDIES]
    return {study.name: study for study in sorted(found, key=lambda s: (s.rank, s.name))}


def every() -> tuple[Study[Any], ...]:
    return tuple(_by_name().values())


def named(name: str) -> Study[Any]:
    if name not in _by_name():
        raise names.unknown(name, "study", _by_name())
    return _by_name()[name]
