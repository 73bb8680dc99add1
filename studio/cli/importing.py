"""`holdfast import`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from studio.cli.options import (
    NewDataset,
)
from studio.cli.sharing import open_bundle
from studio.cli.terminal import open_workspace, progress_bar, say, warn
from studio.cli.variables import Values, values_of
from studio.core.errors import HoldfastError
from studio.datasets import limits
from studio.datasets.files.encoding import whole_text
from studio.datasets.files.source import Pasted, Source
from studio.datasets.layout import Layout, Side, Unclear
from studio.datasets.notes import Note
from studio.datasets.summary import size

if TYPE_CHECKING:
    from studio.datasets.preview import ImportPreview
    from studio.workspace.datasets.importing import Imported

_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}


def _column(holds: str, *flag: str) -> Any:
    return typer.Option(*flag, metavar="COLUMN", help=f"The column that holds {holds}.")


def _field(holds: str) -> Any:
    return typer.Option(metavar="PATH", help=f"The field that holds {holds}, as in a.b[].c.")


def import_(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A file, a folder, or - for standard input.")
    ],
    name: NewDataset = None,
    prompt: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A system prompt, which also gives the rules."),
    ] = None,
    values: Values = None,
    replies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Recorded replies to attach.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="Such as table, transcript or messages.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as utf-8 or cp1252.")] = None,
    separator: Annotated[str | None, typer.Option(help="One character, or tab.")] = None,
    sheet: Annotated[str | None, typer.Option(help="Read this sheet alone.")] = None,
    header_row: Annotated[int | None, typer.Option(min=0, help="From 1; 0 for no header.")] = None,
    shape: Annotated[
        Literal["messages", "turns", "conversations"] | None,
        typer.Option(help="What the rows are."),
    ] = None,
    id_column: Annotated[str | None, _column("the conversation's id; '' for none")] = None,
    role_column: Annotated[str | None, _column("the speaker")] = None,
    text_column: Annotated[str | None, _column("the message")] = None,
    order_column: Annotated[str | None, _column("an order or a time; '' for none")] = None,
    system_column: Annotated[str | None, _column("the system prompt")] = None,
    group_column: Annotated[str | None, _column("the group")] = None,
    user_column: Annotated[list[str] | None, _column("the user's text; one for each turn")] = None,
    reply_column: Annotated[list[str] | None, _column("the reply; one for each turn")] = None,
    messages_key: Annotated[
        str | None, typer.Option(help="The JSON field with the messages.")
    ] = None,
    user_field: Annotated[str | None, _field("the user's text")] = None,
    reply_field: Annotated[str | None, _field("the reply")] = None,
    as_is: Annotated[
        bool, typer.Option("--as-is", help="Import although the file looks misread.")
    ] = False,
    unmatched: Annotated[
        Literal["position", "skip"] | None,
        typer.Option(help="For --replies that name another prompt."),
    ] = None,
    role: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=SIDE",
            help="user, assistant, system, tool, staff or skip. * is all others.",
        ),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Forget the remembered mapping.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the guesses; save nothing.")
    ] = False,
    all_notes: Annotated[bool, typer.Option("--all-notes", help="List each skipped row.")] = False,
) -> None:
    """Read conversations in any known format, or a bundle. Whatever is not named is guessed."""
    if file.suffix.lower() == ".holdfast":
        open_bundle(file, has_options=bool(name or prompt or replies or dry_run))
        return
    layout = Layout(
        format=format,
        encoding=encoding,
        separator=_SEPARATORS.get(separator or "", separator),
        sheet=sheet,
        header_row=header_row,
        shape=shape,
        id_column=id_column,
        role_column=role_column,
        text_column=text_column,
        order_column=order_column,
        system_column=system_column,
        group_column=group_column,
        user_columns=tuple(filter(None, user_column)) if user_column else None,
        reply_columns=tuple(filter(None, reply_column)) if reply_column else None,
        messages_key=messages_key,
        user_field=user_field,
        reply_field=reply_field,
        as_is=as_is or None,
        unmatched=unmatched,
        roles=dict(map(_role, role or ())),
    )
    source = _standard_input() if str(file) == "-" else file
    with open_workspace() as workspace:
        datasets = workspace.datasets
        if dry_run:
            _say_guesses(
                datasets.importing.preview(source, layout=layout, replies=replies, fresh=fresh),
                all_notes,
            )
            return
        text = datasets.importing.read_prompt(prompt) if prompt else None
        try:
            with progress_bar() as progress:
                made = datasets.import_file(
                    source,
                    name,
                    prompt=text,
                    values=values_of(values),
                    replies=replies,
                    layout=layout,
                    fresh=fresh,
                    progress=progress,
                )
        except Unclear as question:
            raise HoldfastError(f"{question} {question.hint}".strip()) from None
    say_imported(made, all_notes)


def say_imported(made: "Imported", all_notes: bool = False) -> None:
    _warn_of(made.notes, all_notes)
    say(f"Imported “{made.dataset.name}”: {size(made.dataset)}.")
    if made.dataset.about.credit:
        warn(f"Credit: {made.dataset.about.credit}")


def _warn_of(notes: tuple[Note, ...], all_notes: bool) -> None:
    for note in notes:
        warn(note.line(len(note.places)) if all_notes else note.line())


def _say_guesses(preview: "ImportPreview", all_notes: bool) -> None:
    for choice, value in asdict(preview.layout).items():
        if value and choice not in ("roles", "opener"):
            shown = ", ".join(value) if isinstance(value, tuple) else str(value)
            say(f"{choice.replace('_', ' ')}: {'tab' if shown == chr(9) else shown}")
    for speaker, side in preview.speakers.items():
        say(f"role: {speaker}={side or '?'}")
    _warn_of(preview.notes, all_notes)
    if preview.problem:
        hint = preview.question.hint if preview.question else ""
        raise HoldfastError(f"{preview.problem} {hint}".strip())
    say(f"conversations: {'' if preview.complete else 'over '}{len(preview.conversations):,}")


def _standard_input() -> Pasted:
    return Pasted(
        whole_text(Source.piped("Standard input", sys.stdin.buffer), limits.LINE_CHARACTERS)
    )


def _role(text: str) -> tuple[str, Side]:
    speaker, equals, side = text.rpartition("=")
    for known in get_args(Side):
        if equals and side.strip().lower() == known:
            return speaker, known
    raise HoldfastError(
        f"--role takes NAME=user, assistant, system, tool, staff or skip, not “{text}”."
    )
