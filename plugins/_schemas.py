"""Checking a value against a JSON schema, with nothing downloaded and no pattern left to hang."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator

from studio.core.errors import HoldfastError
from studio.core.scorer import Field

from ._patterns import matches

_REPEATED_GROUP = re.compile(r"\)[*+{]")


def _usable(schema: object) -> object:
    schema = json.dumps(schema) if isinstance(schema, dict) else schema
    if isinstance(schema, str) and schema.strip():
        _validator(schema)
    return schema


Schema = Annotated[
    str, BeforeValidator(_usable), Field(title="JSON schema", json_schema_extra={"multiline": True})
]


def misfit(value: object, schema: str) -> str:
    """Where and how it does not fit, to follow the word "schema". Empty where it fits."""
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    try:
        fault = best_match(_validator(schema).iter_errors(value))
    except Unresolvable as error:
        message = f"The schema refers to “{error.ref}”, which is not in it. Nothing is downloaded."
        raise HoldfastError(message) from error
    if fault is None:
        return ""
    place = f" at {fault.json_path.removeprefix('$.')}" if fault.absolute_path else ""
    return f"{place}: {fault.message[:200]}"


@lru_cache(maxsize=64)
def _validator(text: str) -> Any:
    from jsonschema import SchemaError, validators
    from referencing import Registry

    try:
        schema = json.loads(text, object_hook=_without_slow_keys)
        if not isinstance(schema, dict):
            raise ValueError("it must be a JSON object")
        draft = validators.validator_for(schema, validators.Draft202012Validator)
        draft.check_schema(schema)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from error
    except SchemaError as error:
        raise ValueError(f"it is not a valid schema: {error.message}") from error
    # With its draft named, a reference to the root would go back to the draft's own patterns.
    schema.pop("$schema", None)
    return validators.extend(draft, {"pattern": _timed_pattern})(schema, registry=Registry())


def _timed_pattern(validator: Any, pattern: str, value: object, schema: Any) -> Iterator[Any]:
    from jsonschema import ValidationError

    if isinstance(value, str) and not matches(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _without_slow_keys(part: dict[str, Any]) -> dict[str, Any]:
    """The library matches property names itself, with no time limit."""
    patterns = part.get("patternProperties")
    if isinstance(patterns, dict) and any(map(_REPEATED_GROUP.search, patterns)):
        raise ValueError("a pattern in patternProperties may not repeat a group")
    return part
