"""`holdfast generate` and `studies`."""

import shlex
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from studio.cli.terminal import open_workspace, progress_bar, say, say_table, warn
from studio.core.errors import HoldfastError
from studio.core.language.text import counted


def generate(
    study: Annotated[str, typer.Argument(metavar="STUDY", help="`holdfast studies` lists them.")],
    name: Annotated[str | None, typer.Option(help="For the dataset; else the study's.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same dataset.")] = 0,
    quick: Annotated[
        bool, typer.Option("--quick", help="A size that takes minutes on a laptop.")
    ] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="OPTION=VALUE",
            help="`holdfast studies STUDY` lists the options. May be repeated.",
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="DATASET", help="For a study of your own rules and chats."),
    ] = None,
) -> None:
    """Make a dataset from one of the built-in studies."""
    options = dict(map(setting, settings or ()))
    with open_workspace() as workspace, progress_bar() as progress:
        made = workspace.studies.generate(
            study, name, seed=seed, quick=quick, options=options, source=source, progress=progress
        )
    size = f"{counted(made.conversation_count, 'conversation')}, {counted(made.turn_count, 'turn')}"
    say(f"Generated “{made.name}”: {size}.")
    advice = made.about.advice
    offered = {"temperature": advice.temperature, "top-p": advice.top_p, "repeats": advice.repeats}
    flags = "".join(f" --{flag} {value}" for flag, value in offered.items() if value is not None)
    warn(f"To run it: holdfast run {shlex.quote(made.name)} --model SPEC{flags}")
    if advice.strategies:
        compared = " ".join(f"--strategy {each}" for each in ("plain", *advice.strategies))
        warn(f"To try remedies too, add: {compared}")
    if advice.note:
        warn(advice.note)


def setting(text: str) -> tuple[str, str]:
    option, equals, value = text.partition("=")
    if not equals:
        raise HoldfastError(f"--set takes OPTION=VALUE, not “{text}”.")
    return option.strip(), value.strip()


def studies(
    study: Annotated[
        str | None, typer.Argument(metavar="[STUDY]", help="Show this one's options.")
    ] = None,
) -> None:
    """List the built-in studies, or the options of one."""
    with open_workspace() as workspace:
        if study is None:
            rows = ((each.name, each.description) for each in workspace.studies.all())
            say_table(("study", "what it measures"), rows)
            return
        found = workspace.studies.get(study)
    say(f"{found.title}\n{found.description}")
    if found.after:
        say(f"After {found.after}.")
    if fields := found.schema.get("properties"):
        say()
        say_table(("option", "default", "values", "meaning"), map(_option_row, fields.items()))
    if form := found.contribution:
        say(f"\nA {form.noun} of your own, for `holdfast add-to-study {found.name}`:")
        fields = {
            name: (_allowed(field), field["title"])
            for part in (form.given, form.written)
            for name, field in part.model_json_schema()["properties"].items()
        }
        say_table(("field", "values", "meaning"), ((name, *row) for name, row in fields.items()))


def _option_row(option: tuple[str, Mapping[str, Any]]) -> tuple[str, ...]:
    from studio.studies.options import spelt

    name, field = option
    default = field.get("default")
    meaning = field.get("description", field.get("title", ""))
    return name, "" if default is None else spelt(default), _allowed(field), meaning


def _allowed(field: Mapping[str, Any]) -> str:
    field = field.get("anyOf", [field])[0]
    if field.get("type") == "array":
        return f"any of {_allowed(field['items'])}"
    if "enum" in field:
        return ", ".join(map(str, field["enum"]))
    if "minimum" in field and "maximum" in field:
        return f"{field['minimum']} to {field['maximum']}"
    return "true, false" if field.get("type") == "boolean" else str(field.get("type", ""))
