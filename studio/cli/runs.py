"""`holdfast runs`: listing, inspecting, stopping, renaming and deleting runs."""

from dataclasses import asdict

import typer

from studio.cli.options import (
    AsJson,
    RunName,
)
from studio.cli.terminal import open_workspace, say, say_json, say_table

app = typer.Typer(help="List, inspect, pause, cancel, rename or delete runs.")


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_runs(as_json)


@app.command("list")
def list_runs(as_json: AsJson = False) -> None:
    """Every run, the newest first."""
    with open_workspace() as workspace:
        found = [(run, workspace.runs.tally(run.name)) for run in workspace.runs.all()]
    if as_json:
        say_json(
            {"name": r.name, "dataset": r.dataset, "state": r.state, "reason": r.reason} | asdict(t)
            for r, t in found
        )
        return
    say_table(
        ("run", "dataset", "state", "turns", "spend"),
        (
            (run.name, run.dataset, run.state, f"{t.turns_done:,} of {t.turns_total:,}", t.spent)
            for run, t in found
        ),
    )


@app.command()
def show(run: RunName) -> None:
    """A run's settings, what its engines reported, its failures by cause, and its verdict."""
    with open_workspace() as workspace:
        say(workspace.runs.describe(run))
        if verdict := workspace.fixes.verdict(run):
            say(f"\n{verdict.text}")


@app.command()
def pause(run: RunName) -> None:
    """Pause a run, in whichever window or terminal it is going."""
    with open_workspace() as workspace:
        workspace.runs.pause(run)


@app.command()
def cancel(run: RunName) -> None:
    """Stop a run at once. What was answered is kept."""
    with open_workspace() as workspace:
        workspace.runs.cancel(run)


@app.command()
def allow(run: RunName) -> None:
    """Let a run from a bundle contact the models and addresses that it names."""
    with open_workspace() as workspace:
        workspace.runs.allow(run)


@app.command()
def rename(run: RunName, new_name: str) -> None:
    """Give a run another name."""
    with open_workspace() as workspace:
        workspace.runs.rename(run, new_name)


@app.command()
def delete(run: RunName) -> None:
    """Delete a run with its replies and scores, for good."""
    with open_workspace() as workspace:
        workspace.runs.delete(run)


@app.command()
def strategies() -> None:
    """The ways in which a turn can be answered."""
    with open_workspace() as workspace:
        found = workspace.runs.strategies()
    say_table(("strategy", "what it does"), ((each.name, each.description) for each in found))
