"""`holdfast simulate` and `draft`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from studio.cli.datasets import in_words, say_saved
from studio.cli.options import NewDataset
from studio.cli.terminal import inert, open_workspace, progress_bar, say, warn
from studio.cli.variables import Values, values_of
from studio.core.conversation import Conversation
from studio.core.errors import HoldfastError
from studio.core.language import variables
from studio.core.scenario import TACTICS
from studio.datasets.scenarios.draft import USUAL_COUNT, USUAL_TURNS, Coverage, Draft, reviewed

Source = Annotated[
    str | None, typer.Argument(metavar="[DATASET]", help="Take its prompt, rules and style.")
]
PromptFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Take this prompt's rules instead.")
]
Tactics = Annotated[list[str] | None, typer.Option(help=f"Any of: {', '.join(TACTICS)}.")]
Turns = Annotated[int, typer.Option(help="The most in each conversation.")]
Seed = Annotated[int, typer.Option(help="Another seed gives other customers.")]
Reviewing = Annotated[
    bool | None,
    typer.Option("--review/--no-review", help="Ask about each. The default on a terminal."),
]


def simulate(
    dataset: Source = None,
    prompt: PromptFile = None,
    values: Values = None,
    name: NewDataset = None,
    user: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="Writes them. By default the helper model, if any."),
    ] = None,
    count: Annotated[int, typer.Option(help="How many customers.")] = USUAL_COUNT,
    like: Annotated[
        str, typer.Option(metavar="DATASET", help="Real chats whose style to follow.")
    ] = "",
    tactic: Tactics = None,
    turns: Turns = USUAL_TURNS,
    seed: Seed = 0,
    review: Reviewing = None,
) -> None:
    """Write simulated customers for a prompt, as a new dataset that `run` plays."""
    with open_workspace() as workspace:
        helper = workspace.models.helper()
        name = workspace.datasets.free_name(
            name, f"{dataset} customers" if dataset else "Customers"
        )
    user = user or (helper.name if helper else None)
    if not user:
        warn("There is no helper model, so these are scripts from templates. Name one with --user.")
    _write(dataset, prompt, values, name, user, tactic, turns, seed, review, count, like)


def draft(
    dataset: Source = None,
    prompt: PromptFile = None,
    values: Values = None,
    name: NewDataset = None,
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Left out, templates are used.")
    ] = None,
    tactic: Tactics = None,
    turns: Turns = USUAL_TURNS,
    seed: Seed = 0,
    review: Reviewing = None,
) -> None:
    """As `simulate`, but adds to DATASET, and uses templates unless a model is named."""
    _write(dataset, prompt, values, name, model, tactic, turns, seed, review)


def _write(
    dataset: str | None,
    prompt: Path | None,
    values: list[str] | None,
    name: str | None,
    spec: str | None,
    tactics: list[str] | None,
    turns: int,
    seed: int,
    review: bool | None,
    count: int = USUAL_COUNT,
    like: str = "",
) -> None:
    with open_workspace() as workspace:
        datasets = workspace.datasets
        if dataset and not (prompt or values):
            text, rules = datasets.scenarios.basis(dataset)
        elif prompt and not dataset:
            text, given = datasets.importing.read_prompt(prompt), values_of(values)
            variables.check_used(given, text)
            text = variables.filled(text, given)
            rules = workspace.rules.suggest(text)
        else:
            raise HoldfastError("Give either a dataset, or --prompt FILE with any --set.")
        # Checked first, so that no review is lost to a name that is taken.
        new_name = datasets.free_name(name, "Drafts") if name or not dataset else None
        with progress_bar() as progress:
            drafts = datasets.scenarios.draft(
                text,
                rules,
                workspace.models.resolve(spec) if spec else None,
                count=count,
                tactics=tactics or (),
                turns=turns,
                like=like or dataset or "",
                seed=seed,
                progress=progress,
            )
        kept = list(_kept(drafts, sys.stdin.isatty() if review is None else review))
        made = [each.conversation for each in kept if each.conversation]
        if not made:
            raise HoldfastError("No customer was kept, so nothing was saved.")
        if new_name:
            say_saved(datasets.scenarios.create(new_name, made, rules))
        elif dataset:
            say_saved(datasets.editing.add_conversations(dataset, made))
        coverage = Coverage.of(rules, kept)
        say(f"{coverage}.")
        for rule in coverage.missing:
            say(f"No customer brings up {rule.id}: {rule.text}")


def _kept(drafts: list[Draft], asking: bool) -> Iterator[Draft]:
    for number, each in enumerate(drafts, 1):
        made = each.conversation
        if made and asking:
            warn("\n".join(in_words(replace(made, system=None))))
        if each.warning:
            warn(f"Customer {number}: {each.warning}")
        if made is None:
            continue
        if not asking:
            yield each
            continue
        answer = ""
        while answer not in ("a", "e", "r"):
            answer = typer.prompt("Accept, edit or reject? (a/e/r)", err=True).strip().lower()[:1]
        if answer != "r":
            new = _edited(made) if answer == "e" else made
            yield replace(each, conversation=reviewed(new, "accepted" if new == made else "edited"))


def _edited(made: Conversation) -> Conversation:
    def asked(label: str, text: str) -> str:
        return str(typer.prompt(label, default=inert(text), err=True))

    if old := made.scenario:
        scenario = replace(
            old,
            who=asked("Who", old.who),
            goal=asked("Wants", old.goal),
            knows=asked("Holds back", old.knows),
            style=asked("Writes", old.style),
            topics=tuple(replace(each, text=asked("Brings up", each.text)) for each in old.topics),
        )
        made = replace(made, scenario=scenario)
    turns = (
        replace(turn, user=asked(f"Turn {n}", turn.user)) if turn.user else turn
        for n, turn in enumerate(made.turns, 1)
    )
    return replace(made, turns=tuple(turns))
