"""`holdfast export`, `backup` and `restore`, and `holdfast import` of a bundle."""

from pathlib import Path
from typing import Annotated

import typer

from studio.cli.options import (
    Force,
    RunName,
)
from studio.cli.terminal import open_workspace, progress_bar, say, warn, warn_if_outdated
from studio.core.errors import Damaged, HoldfastError
from studio.core.run import Wording
from studio.core.system.paths import default_workspace
from studio.sharing.formats import FORMATS

_SUFFIXES = ", ".join(each.suffix for each in FORMATS)


def export(
    run: RunName,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help=f"Its suffix names the format: {_SUFFIXES}.")
    ],
    also: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="RUN", help="Another run to put in. May be repeated."),
    ] = None,
    text: Annotated[
        Wording | None,
        typer.Option(
            help="Send the text whole, mask secrets and personal details, or omit it. "
            "Default: masked in a report or a PDF, whole in a bundle or a table."
        ),
    ] = None,
    tag: Annotated[
        list[str] | None,
        typer.Option(
            "--with-tag",
            metavar="TAG",
            help="Let this tag leave although it identifies people. May be repeated.",
        ),
    ] = None,
    mask: Annotated[
        list[str] | None,
        typer.Option(metavar="WORDS", help="Mask these too; implies masking. May be repeated."),
    ] = None,
    sender: Annotated[
        str, typer.Option(metavar="NAME", help="Signs the file, and your labels in it.")
    ] = "",
    note: Annotated[
        str, typer.Option(metavar="TEXT", help="A few words for the top of a report or a PDF.")
    ] = "",
    compare: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="BEFORE AFTER",
            help="The two to compare on page one of a report or a PDF, as a chart names them.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would leave.")] = False,
    force: Force = False,
) -> None:
    """Write a run as a bundle, a report or a table."""
    from studio.sharing.outgoing import Terms

    runs, terms = (
        [run, *(also or ())],
        Terms(text, tuple(mask or ()), sender, tuple(tag or ()), note, compare),
    )
    with open_workspace() as workspace:
        warn_if_outdated(workspace, runs)
        if dry_run:
            found = workspace.sharing.preview(runs, file, terms)
            for title, items in (("Leaves", found.leaves), ("Stays here", found.stays)):
                say("\n  ".join([f"{title}:", *items]))
            if found.excerpt:
                say(f"A reply as it would leave:\n  {found.excerpt}")
            return
        with progress_bar() as progress:
            exported = workspace.sharing.export(runs, file, terms, progress, force=force)
    warn(" ".join((f"Wrote {file}.", *exported.notes, *exported.privacy)))
    if exported.privacy:
        warn("--text and --with-tag change what leaves, and --dry-run lists it.")


def open_bundle(file: Path, *, has_options: bool) -> None:
    if has_options:
        raise HoldfastError("A bundle keeps its own names and rules, so it takes no options.")
    with open_workspace() as workspace, progress_bar() as progress:
        opened = workspace.sharing.open_bundle(file, progress)
    say(str(opened))
    for run in opened.runs:
        if run.wording is not Wording.WHOLE:
            warn(f"The text of “{run.name}” was {run.wording} by its sender.")


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Such as work.db.")],
    force: Force = False,
) -> None:
    """Copy the whole workspace to one file, even while a run is going."""
    if not (path := default_workspace()).exists():
        raise HoldfastError(f"There is no workspace at {path}, so there is nothing to back up.")
    with open_workspace() as workspace, progress_bar() as progress:
        workspace.sharing.backup(file, progress, force=force)
    warn(f"Wrote {file}.")


def restore(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="A backup. Default: the newest automatic one."),
    ] = None,
) -> None:
    """Put a backup in place of the workspace, keeping what is there in a file of its own."""
    from studio.workspace import recovery

    path = default_workspace()
    file = file or next(iter(recovery.automatic_backups(path)), None)
    if file is None:
        raise HoldfastError(f"{path} has no automatic backup. Name a backup to restore.")
    with progress_bar() as progress:
        try:
            with open_workspace() as workspace:
                kept = workspace.sharing.restore(file, progress)
        except Damaged:
            kept = recovery.recover(path, file, progress)
    say(f"Restored {file}. What it replaced is kept in {kept}.")
