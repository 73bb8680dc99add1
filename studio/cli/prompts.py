"""`holdfast prompts`: versions, their history, and running one again."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli.options import AsJson, SpendCap
from studio.cli.running import execute
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, say_table, warn
from studio.cli.variables import AllowUnfilled, Values, confirm_blanks, filled_prompts
from studio.core.language.text import counted

if TYPE_CHECKING:
    from studio.workspace import Workspace

app = typer.Typer(help="A prompt's versions and their history.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="PROMPT", help="The prompt's name.")]
Version = Annotated[int | None, typer.Option(help="A version's number. The latest by default.")]


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the prompts. Each dataset whose conversations share a system prompt has one."""
    with open_workspace() as workspace:
        found = workspace.prompts.all()
    if as_json:
        say_json(
            {"name": p.name, "version": p.current.number, "datasets": [*p.datasets]} for p in found
        )
    else:
        rows = ((p.name, p.current.number, ", ".join(p.datasets), len(p.runs)) for p in found)
        say_table(("prompt", "version", "datasets", "runs"), rows)


@app.command()
def show(name: Name, version: Version = None) -> None:
    """Print a version's text."""
    with open_workspace() as workspace:
        say(workspace.prompts.get(name).version(version).text)


@app.command()
def versions(name: Name, as_json: AsJson = False) -> None:
    """Each version with its note, and what it changed in the text and the rules."""
    from studio.prompts.diff import diff
    from studio.prompts.revision import between

    with open_workspace() as workspace:
        every = workspace.prompts.get(name).versions
    if as_json:
        say_json({"version": v.number, "note": v.note, "prompt": v.text} for v in every)
        return
    for before, each in zip((None, *every), every, strict=False):
        say(f"Version {each.number}" + f": {each.note}" * bool(each.note))
        if before:
            changes = (change.sentence for change in between(before.rules, each.rules))
            for line in (*diff(before.text, each.text), *changes):
                say(f"    {line}")


@app.command()
def save(
    name: Name,
    file: Annotated[Path, typer.Argument(help="The new wording.")],
    note: Annotated[str, typer.Option(help="Why it changed.")] = "",
    values: Values = None,
    keep_rules: Annotated[
        bool, typer.Option("--keep-rules", help="Leave the rules as they are.")
    ] = False,
) -> None:
    """Save the next version, which later runs are given. The rules follow its changed passages."""
    with open_workspace() as workspace:
        text = filled_prompts({name: workspace.datasets.importing.read_prompt(file)}, values)[name]
        accepted = () if keep_rules else workspace.prompts.proposals(name, text)
        with progress_bar() as progress:
            saved = workspace.prompts.save(name, text, note, accepted, progress)
    for each in accepted:
        say(f"{each.id}: {each.sentence}")
    say(f"Saved version {saved.number} of “{name}”.")
    if accepted:
        warn(f"To hold earlier runs to these rules: holdfast prompts rescore {shlex.quote(name)}")


@app.command()
def history(name: Name, as_json: AsJson = False) -> None:
    """Every run of the prompt, with how each rule and each regression chat fared."""
    with open_workspace() as workspace, progress_bar() as progress:
        found = workspace.prompts.timeline(name, progress)
    rows = [(r, e, e.rules[r.id]) for r in found.rules for e in found.entries if r.id in e.rules]
    if as_json:
        say_json(
            {"rule": rule.id, "run": entry.run.name, "setup": entry.setup.name}
            | {"version": entry.version, "broke": how.broke, "times": how.times}
            | {"earlier_wording": how.earlier_wording}
            for rule, entry, how in rows
        )
        return
    say_table(
        ("rule", "run", "setup", "prompt", "result"),
        (
            (
                r.text,
                e.run.name,
                e.setup.name,
                e.wording,
                f"{s}{' (as worded then)' * s.earlier_wording}",
            )
            for r, e, s in rows
        ),
    )
    for chat in found.regressions:
        say(f"Regression chat “{chat.id}”: {chat.standing or 'not yet run'}.")


@app.command()
def rescore(name: Name) -> None:
    """Score the prompt's earlier runs under its present rules, so that versions compare fairly."""
    with open_workspace() as workspace, progress_bar() as progress:
        done = workspace.prompts.rescore(name, progress)
    say(f"Rescored {counted(len(done), 'run')}.")


@app.command()
def again(
    name: Name,
    version: Version = None,
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="In place of the last run's models.")
    ] = None,
    dataset: Annotated[str | None, typer.Option(help="By default the one last run.")] = None,
    spend_cap: SpendCap = None,
    allow_unfilled: AllowUnfilled = False,
) -> None:
    """Run the prompt as it was last run, and say what got worse and what got better."""
    with open_workspace() as workspace:
        chosen = workspace.models.resolve(model) if model else None
        planned = workspace.prompts.plan_again(name, version, chosen, dataset)
        left = spend_cap or planned[0].plan.spend_cap
        for each in planned:
            confirm_blanks(workspace, each.dataset, each.plan, allow_unfilled)
        for each in planned:
            plan = replace(each.plan, spend_cap=left)
            expected = workspace.runs.estimate(each.dataset, plan)
            made = workspace.prompts.create_run(replace(each, plan=plan))
            warn(" ".join((f"Running “{made.name}”: {expected}.", *expected.cautions)))
            execute(workspace, made.name)
            _say_changes(workspace, made.name)
            left = left and left - workspace.runs.tally(made.name).spend


def _say_changes(workspace: "Workspace", run: str) -> None:
    from studio.analysis.comparing import changes

    if not (since := workspace.prompts.changes(run)):
        say("No earlier run took these conversations, so there is nothing to set it against.")
    for found in since.values():
        say(found.verdict)
        for each in changes.listed(found):
            say(f"  {each.way}: {' '.join(each.text.split())} ({each.counts.lower()})")


@app.command()
def rename(name: Name, new_name: Annotated[str, typer.Argument(help="Its new name.")]) -> None:
    """Rename a prompt."""
    with open_workspace() as workspace:
        workspace.prompts.rename(name, new_name)


@app.command()
def delete(name: Name) -> None:
    """Delete a prompt's versions and notes. Its datasets and runs stay."""
    with open_workspace() as workspace:
        workspace.prompts.delete(name)
