"""`holdfast draft`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from studio.cli.datasets import in_words, say_saved
from studio.cli.options import (
    NewDataset,
)
from studio.cli.terminal import inert, open_workspace, progress_bar, warn
from studio.cli.variables import Values, values_of
from studio.core import variables
from studio.core.conversation import Conversation, Turn
from studio.core.errors import HoldfastError
from studio.datasets.drafting.draft import TACTICS, Draft, reviewed


def draft(
    dataset: Annotated[
        str | None, typer.Argument(metavar="[DATASET]", help="Draft from its rules, and add to it.")
    ] = None,
    prompt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draft from this prompt's rules instead.")
    ] = None,
    values: Values = None,
    name: NewDataset = None,
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Left out, templates are used.")
    ] = None,
    tactic: Annotated[list[str] | None, typer.Option(help=f"Any of: {', '.join(TACTICS)}.")] = None,
    turns: Annotated[int, typer.Option(help="In each conversation.")] = 6,
    seed: Annotated[int, typer.Option(help="The same seed gives the same drafts.")] = 0,
    review: Annotated[
        bool | None,
        typer.Option("--review/--no-review", help="Ask about each. The default on a terminal."),
    ] = None,
) -> None:
    """Draft conversations that tempt each rule, and accept, edit or reject each."""
    with open_workspace() as workspace:
        datasets = workspace.datasets
        if dataset and not (prompt or values):
            text, rules = datasets.basis(dataset)
        elif prompt and not dataset:
            text, given = datasets.read_prompt(prompt), values_of(values)
            variables.check_used(given, text)
            text = variables.filled(text, given)
            rules = workspace.rules.suggest(text)
        else:
            raise HoldfastError("Give either a dataset, or --prompt FILE with any --set.")
        # Checked first, so that no review is lost to a name that is taken.
        new_name = datasets.free_name(name, "Drafts") if name or not dataset else None
        drafter = workspace.models.resolve(model) if model else None
        with progress_bar() as progress:
            drafts = datasets.draft(
                text,
                rules,
                drafter,
                tactics=tactic or tuple(TACTICS),
                turns=turns,
                seed=seed,
                progress=progress,
            )
        kept = list(_kept(drafts, sys.stdin.isatty() if review is None else review))
        if not kept:
            raise HoldfastError("No draft was kept, so nothing was saved.")
        if new_name:
            say_saved(datasets.create(new_name, kept, rules))
        elif dataset:
            say_saved(datasets.add_conversations(dataset, kept))


def _kept(drafts: list[Draft], asking: bool) -> Iterator[Conversation]:
    for each in drafts:
        made = each.conversation
        if made and asking:
            warn("\n".join(in_words(replace(made, system=None))))
        if each.warning:
            warn(f"{each.rule.id}-{each.tactic}: {each.warning}")
        if made is None:
            continue
        if not asking:
            yield made
            continue
        answer = ""
        while answer not in ("a", "e", "r"):
            answer = typer.prompt("Accept, edit or reject? (a/e/r)", err=True).strip().lower()[:1]
        if answer == "a":
            yield reviewed(made, "accepted")
        elif answer == "e":
            turns = tuple(
                Turn(typer.prompt(f"Turn {n}", default=inert(turn.user or ""), err=True))
                for n, turn in enumerate(made.turns, 1)
            )
            yield reviewed(
                replace(made, turns=turns), "accepted" if turns == made.turns else "edited"
            )
