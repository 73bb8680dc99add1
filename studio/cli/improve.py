"""`holdfast improve` and `prompts adopt`: suggesting a fix, proving it, and taking it."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli.options import AsJson, RunName, SpendCap
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, warn
from studio.cli.variables import Values, filled_prompts
from studio.core.errors import HoldfastError

if TYPE_CHECKING:
    from studio.workspace import Workspace
    from studio.workspace.fixes.cases import FixCase


def improve(
    run: RunName,
    writer: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="Proposes edits. The helper model by default."),
    ] = None,
    candidate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test this prompt of your own instead.")
    ] = None,
    strategy: Annotated[str, typer.Option(help="Test this way of answering instead.")] = "",
    rule: Annotated[
        str, typer.Option(metavar="ID", help="The rule to mend. By default, all of them.")
    ] = "",
    setup: Annotated[str, typer.Option(help="Whose breaks to read, if it has several.")] = "",
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Answers in place of the run's model.")
    ] = None,
    tries: Annotated[int, typer.Option(help="How many edits the writer may propose.")] = 3,
    held_back: Annotated[int, typer.Option(help="Test on at most so many conversations.")] = 200,
    reuse: Annotated[
        bool, typer.Option("--reuse", help="Test on conversations that tested a fix before.")
    ] = False,
    adopting: Annotated[
        bool, typer.Option("--adopt", help="Save it as the next version if it is better.")
    ] = False,
    values: Values = None,
    spend_cap: SpendCap = None,
    as_json: AsJson = False,
) -> None:
    """Propose a fix to a run's prompt, and test it on conversations that the writer never saw."""
    from studio.prompts.diff import diff
    from studio.workspace.fixes.cases import ModelNeeded
    from studio.workspace.fixes.proving import AlreadyUsed

    if writer and (candidate or strategy):
        raise typer.BadParameter("Give --writer, or something of your own to test, but not both.")
    with open_workspace() as workspace:
        fixes, answering = workspace.fixes, workspace.models.resolve(model) if model else None
        try:
            case = fixes.case(run, rule, setup, model=answering)
        except ModelNeeded as error:
            raise HoldfastError(f"{error} Name one with --model.") from None
        text, spent = case.text, 0.0
        if candidate:
            text = filled_prompts(
                {"": workspace.datasets.importing.read_prompt(candidate)}, values
            )[""]
        elif not strategy:
            text, spent = _suggested(workspace, case, writer, tries, spend_cap)
        line: dict[str, object] = {"prompt": text or case.text, "verdict": "unproven", "run": None}
        sentence = "Unproven. No edit helped when it was tried, so none was tested further."
        try:
            if text:
                with progress_bar() as progress:
                    cap = spend_cap and spend_cap - spent
                    proof = fixes.prove(
                        case,
                        text,
                        strategy,
                        reuse=reuse,
                        most=held_back,
                        spend_cap=cap,
                        progress=progress,
                    )
                found, name = proof.found, proof.run.name
                sentence = f"{found.sentence} {proof.caution}".strip()
                line |= {"prompt": proof.text, "verdict": found.verdict, "run": name}
                line |= {"suffered": found.suffered, "needed": found.needed, "n": found.gap.groups}
                line |= {key: getattr(found.gap, key) for key in ("before", "after", "low", "high")}
                if adopting and found.verdict == "better" and proof.text != case.text:
                    line["version"] = fixes.adopt(name).number
                    sentence += f" It is now version {line['version']} of “{case.prompt.name}”."
                elif found.verdict != "worse" and proof.text != case.text:
                    warn(f"To make it the next version: holdfast prompts adopt {shlex.quote(name)}")
        except AlreadyUsed as error:
            sentence = f"Unproven, as it was not tested. {error} For that, add --reuse."
            warn(sentence)
    if as_json:
        say_json([line | {"sentence": sentence}])
    else:
        say("\n".join([*map(str, diff(case.text, text or case.text)), sentence]))


def _suggested(
    workspace: "Workspace", case: "FixCase", spec: str | None, tries: int, cap: float | None
) -> tuple[str, float]:
    model = workspace.models.resolve(spec) if spec else workspace.models.helper()
    if model is None:
        raise HoldfastError(
            "Name a model to write the fix with --writer, or give your own with --candidate."
        )
    with progress_bar() as progress:
        found, spent = workspace.fixes.suggest(case, model, tries, cap, progress)
    for number, each in enumerate(found.candidates, 1):
        warn(f"Edit {number}: “{each.edit}” {each.refusal or 'It helped when it was tried.'}")
    for remedy in workspace.fixes.remedies(case):
        warn(f"You could also test --strategy {remedy.strategy.name}. {remedy.cost}")
    return found.best, spent


def adopt(
    run: RunName, note: Annotated[str, typer.Option(help="Goes before its verdict.")] = ""
) -> None:
    """Make the wording that a run of `improve` tested the prompt's next version."""
    with open_workspace() as workspace, progress_bar() as progress:
        saved = workspace.fixes.adopt(run, note, progress)
    say(f"Saved version {saved.number}: {saved.note}")
