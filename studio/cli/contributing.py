"""`holdfast add-to-study`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from studio.cli.datasets import say_saved
from studio.cli.studies import setting
from studio.cli.terminal import open_workspace, progress_bar, say, warn
from studio.core.errors import HoldfastError
from studio.datasets.files.encoding import whole_text
from studio.datasets.files.source import Source


def add_to_study(
    study: Annotated[str, typer.Argument(metavar="STUDY", help="`holdfast studies` lists them.")],
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="The fields, as a JSON object.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="FIELD=VALUE",
            help="`holdfast studies STUDY` lists the fields. May be repeated.",
        ),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Drafts the fields that are left out.")
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="DATASET", help="One of the study's datasets, or a new name."),
    ] = None,
) -> None:
    """Add a scenario of your own to a study.

    A draft is printed as JSON, and is saved only if you approve it: on a terminal when asked, or
    else by giving it back as FILE.
    """
    with open_workspace() as workspace:
        values = _fields(whole_text(Source.of(file)), file.name) if file else {}
        values |= dict(map(setting, settings or ()))
        if model:
            drafter = workspace.models.resolve(model)
            with progress_bar() as progress:
                drafted = workspace.studies.draft(study, values, drafter, progress)
            values |= {name: text for name, text in drafted.items() if name not in values}
            say(json.dumps(values, ensure_ascii=False, indent=2))
            question = "Does the draft keep every fact, and add none? Add it"
            if not (sys.stdin.isatty() and typer.confirm(question, err=True)):
                warn("Nothing was saved. To approve the draft, check it and give it as FILE.")
                return
        say_saved(workspace.studies.add(study, values, to))


def _fields(text: str, name: str) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HoldfastError(f"{name} is not JSON: {error}.") from None
    if not isinstance(found, dict):
        raise HoldfastError(f"{name} must hold one JSON object, with a value for each field.")
    return found
