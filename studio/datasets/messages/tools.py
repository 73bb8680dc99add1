"""The definitions of the tools that a model was offered, in any provider's spelling."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from studio.core.conversation import Tool
from studio.datasets.paths import first, opened
from studio.datasets.record import as_text, field, keys_among
from studio.datasets.vocabulary import words

KEYS = words("tools functions tool_config available_tools tool_definitions")
_AROUND = words(
    "request request_body body input inputs config kwargs extra invocation_params attributes llm"
)
_WRAPPERS = words("tools function_declarations function tool_spec tool json_schema")
_SCHEMAS = words("parameters input_schema parameters_json_schema")


def tools_in(record: Mapping[str, Any]) -> tuple[Tool, ...]:
    keys = tuple(record)
    listed = [record[key] for key in keys_among(keys, KEYS)]
    if "gen_ai" in record:
        listed.append(first(record, ("gen_ai.tool.definitions",)))
    if found := {tool.name: tool for tool in _defined(listed)}:
        return tuple(found.values())
    inner = (opened(record[key]) for key in keys_among(keys, _AROUND))
    return next(filter(None, (tools_in(each) for each in inner if isinstance(each, dict))), ())


def _defined(value: Any) -> Iterator[Tool]:
    value = opened(value)
    if isinstance(value, list):
        for each in value:
            yield from _defined(each)
    elif isinstance(value, dict):
        name, schema = field(value, ("name",)), opened(field(value, _SCHEMAS))
        if isinstance(name, str) and name:
            schema = opened(schema.get("json", schema)) if isinstance(schema, dict) else None
            parameters = json.loads(json.dumps(schema)) if isinstance(schema, dict) else {}
            yield Tool(name, as_text(field(value, ("description",))), parameters)
        else:
            yield from _defined(field(value, _WRAPPERS))
