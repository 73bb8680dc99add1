"""`holdfast scorers`."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from studio.cli.terminal import open_workspace, say, say_json, say_table, warn
from studio.core.errors import HoldfastError
from studio.core.scorer import ScorerInfo
from studio.core.system.paths import user_plugin_folders


def scorers(
    name: Annotated[
        str | None, typer.Argument(metavar="[SCORER]", help="Show this one's parameters.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="A JSON line for each scorer and each failed plugin.")
    ] = False,
) -> None:
    """List the scorers, and the plugins that failed to load."""
    with open_workspace() as workspace:
        found, failures = workspace.rules.scorers(), workspace.rules.plugin_failures()
    if name is not None:
        found, failures = tuple(each for each in found if each.name == name), ()
        if not found:
            raise HoldfastError(
                f"There is no scorer named “{name}”. `holdfast scorers` lists them."
            )
    if as_json:
        say_json(map(_as_json, found))
        say_json({"name": None, "file": str(each.path), "error": each.message} for each in failures)
    elif name is not None:
        _show(found[0])
    else:
        rows = ((s.name, "built in" if s.built_in else s.path.name, s.title) for s in found)
        say_table(("scorer", "from", "checks"), rows)
        if failures:
            say("\nThese plugins failed to load:")
        for failure in failures:
            say(f"{failure.path}: {failure.message}")
        warn(f"\nPut your own scorers in {' or '.join(map(str, user_plugin_folders()))}")


def _as_json(scorer: ScorerInfo) -> dict[str, object]:
    return {
        "name": scorer.name,
        "title": scorer.title,
        "description": scorer.description,
        "version": scorer.version,
        "built_in": scorer.built_in,
        "params": scorer.schema,
        "file": str(scorer.path),
        "error": None,
    }


def _show(scorer: ScorerInfo) -> None:
    say(f"{scorer.title} (version {scorer.version})\n{scorer.description}")
    required = scorer.schema.get("required", ())
    rows = [
        (name, "required" if name in required else json.dumps(field.get("default")), _about(field))
        for name, field in scorer.schema.get("properties", {}).items()
    ]
    if rows:
        say()
        say_table(("parameter", "default", "meaning"), rows)


def _about(field: Mapping[str, Any]) -> str:
    choices = f": {', '.join(map(str, field['enum']))}" if "enum" in field else ""
    return f"{field.get('title', '')}{choices}. {field.get('description', '')}".strip(". ")
