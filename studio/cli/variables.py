"""Filling a prompt's variables on the command line, and asking before a run with any left."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli.options import DatasetName
from studio.cli.terminal import open_workspace, progress_bar, say, warn
from studio.core.errors import HoldfastError
from studio.core.language import variables
from studio.core.run import Plan, Run

if TYPE_CHECKING:
    from studio.workspace import Workspace

Values = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="Fill a variable of the prompt. May be repeated."
    ),
]
AllowUnfilled = Annotated[
    bool, typer.Option("--allow-unfilled", help="Send variables with no value as they stand.")
]


def values_of(texts: list[str] | None, flag: str = "--set") -> dict[str, str]:
    values = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not (equals and variables.key(name)):
            raise HoldfastError(f"{flag} takes a variable's name, = and its value, not “{text}”.")
        values[name.strip("{}$ ")] = value
    return values


def filled_prompts(prompts: dict[str, str], texts: list[str] | None) -> dict[str, str]:
    """The reworded prompts of a run. A dataset's own are filled once, and not for each run."""
    values = values_of(texts)
    if values and not prompts:
        raise HoldfastError(
            "Here --set fills a --prompt file. For the dataset's own prompt, use: "
            "holdfast datasets fill DATASET --set NAME=VALUE"
        )
    variables.check_used(values, *prompts.values())
    return {name: variables.filled(text, values) for name, text in prompts.items()}


def fill(
    dataset: DatasetName,
    values: Values = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=COLUMN", help="Fill a variable from a column. May be repeated."),
    ] = None,
) -> None:
    """Fill the variables that are still blank in a dataset's system prompts."""
    if not (values or column):
        raise HoldfastError("Say what to fill in: --set NAME=VALUE, or --column NAME=COLUMN.")
    with open_workspace() as workspace, progress_bar() as progress:
        workspace.datasets.filling.fill(
            dataset, values_of(values), values_of(column, "--column"), progress
        )
    say(f"Filled in “{dataset}”. To take that back: holdfast datasets undo {shlex.quote(dataset)}")


def confirm_blanks(workspace: "Workspace", dataset: str | Run, plan: Plan, allowed: bool) -> None:
    """Where nobody can be asked, the answer is no."""
    blanks = workspace.datasets.filling.blanks(dataset, plan)
    if not blanks.names:
        return
    problem = variables.unfilled(blanks.names)
    if allowed or sys.stdin.isatty():
        warn(problem)
        if allowed or typer.confirm("Run anyway?", err=True):
            return
        problem = "Nothing was run."
    how = f"--set {shlex.quote(f'{blanks.names[0]}=VALUE')}"
    if blanks.of_dataset:
        name = dataset if isinstance(dataset, str) else dataset.dataset
        how = f"holdfast datasets fill {shlex.quote(name)} {how}"
    how += "" if isinstance(dataset, str) else " and start a new run"
    raise HoldfastError(f"{problem} Fill each with {how}, or add --allow-unfilled.")
