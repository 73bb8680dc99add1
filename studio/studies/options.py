"""Reading a Study's options, as a form gives them or as they are typed."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.scorer import Params
from studio.studies.study import Options, Study


def read(study: Study[Options], given: Mapping[str, Any]) -> Options:
    """A list may be given as one text with commas, and a name with hyphens for underscores."""
    fields = study.schema.get("properties", {})
    values = {}
    for name, value in given.items():
        name = name.replace("-", "_")
        if not fields:
            raise HoldfastError(f"The study “{study.name}” has no options.")
        if name not in fields:
            raise names.unknown(name, f"{study.name} option", fields)
        if isinstance(value, str) and fields[name].get("type") == "array":
            value = [part.strip() for part in value.split(",") if part.strip()]
        values[name] = value
    try:
        return study.options.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
        reason = reason[:1].lower() + reason[1:]
        if not fault["loc"]:
            raise HoldfastError(f"These options do not go together: {reason}.") from error
        raise HoldfastError(
            f"The option “{fault['loc'][0]}” cannot be “{spelt(fault['input'])[:80]}”: {reason}."
        ) from error


def spelt(value: object) -> str:
    """A value as `--set` takes it."""
    if isinstance(value, list | tuple):
        return ",".join(map(spelt, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def changed(options: Params) -> list[str]:
    """NAME=VALUE for each option that is not at its default."""
    values = options.model_dump(mode="json", exclude_defaults=True)
    return [f"{name}={spelt(value)}" for name, value in values.items()]
