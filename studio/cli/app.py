"""The `holdfast` command: its list of commands, and one plain message for any failure."""

import io
import os
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated

import typer

from studio import __version__
from studio.cli import (
    contributing,
    customers,
    datasets,
    diagnosis,
    hunting,
    importing,
    improve,
    local_models,
    models,
    pipeline,
    prompts,
    replay,
    results,
    review,
    rules,
    running,
    runs,
    scorers,
    sharing,
    studies,
)
from studio.cli.terminal import say, warn
from studio.core.errors import HoldfastError

app = typer.Typer(
    help="Shows whether a language model keeps to its instructions, and where it lets go. "
    "With no command, opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("generate")(studies.generate)
app.command("studies")(studies.studies)
app.command("add-to-study")(contributing.add_to_study)
app.command("import")(importing.import_)
app.command("show")(datasets.show)
app.add_typer(datasets.app, name="datasets")
app.command("improve")(improve.improve)
prompts.app.command()(improve.adopt)
app.add_typer(prompts.app, name="prompts")
app.command("simulate")(customers.simulate)
app.command("draft")(customers.draft)
app.command("run")(running.run)
app.command("resume")(running.resume)
app.command("rescore")(running.rescore)
app.add_typer(runs.app, name="runs")
app.command("results")(results.results)
app.command("findings")(results.findings)
app.command("compare")(results.compare)
app.command("views")(results.views)
for command in (local_models.setup, local_models.find, local_models.download, local_models.show):
    models.app.command()(command)
app.add_typer(models.app, name="models")
app.add_typer(rules.app, name="rules")
app.add_typer(review.app, name="review")
app.command("scorers")(scorers.scorers)
app.command("replay")(replay.replay)
app.command("what-if")(replay.what_if)
app.command("hunt")(hunting.hunt)
app.command("shrink")(hunting.shrink)
app.command("diagnose")(diagnosis.diagnose)
app.command("attention")(diagnosis.attention)
app.command("export")(sharing.export)
app.command("rerun")(running.rerun)
app.command("check")(pipeline.check)
app.command("backup")(sharing.backup)
app.command("restore")(sharing.restore)


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"Holdfast {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(list(arguments), prog_name="holdfast")
    except SystemExit as ended:
        return ended.code if isinstance(ended.code, int) else int(ended.code is not None)
    except Exception as error:
        if os.environ.get("HOLDFAST_DEBUG"):
            traceback.print_exc()
        warn(_explained(error))
        return 1
    return 0


def _explained(error: Exception) -> str:
    if isinstance(error, HoldfastError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return (
        f"Holdfast met a fault of its own ({type(error).__name__}: {error}). "
        "Set HOLDFAST_DEBUG=1 to see where."
    )
