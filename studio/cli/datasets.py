"""`holdfast show` and `holdfast datasets`: looking through datasets and changing them."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli.importing import say_imported
from studio.cli.options import (
    AsJson,
    DatasetName,
    Force,
    NewDataset,
)
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, say_table, warn
from studio.cli.variables import fill
from studio.core.conversation import Conversation
from studio.core.dataset import Dataset
from studio.core.errors import HoldfastError
from studio.datasets.search import SearchFilter
from studio.datasets.summary import not_replayable, size

if TYPE_CHECKING:
    from studio.workspace import Workspace

app = typer.Typer(help="List, summarise, edit, sample, merge, export, fetch or draft datasets.")
app.command()(fill)

Search = Annotated[str, typer.Option(help="Only those with all these words.")]
Tags = Annotated[
    list[str] | None, typer.Option("--tag", metavar="TAG=VALUE", help="Only those so tagged.")
]
Ids = Annotated[
    list[str] | None,
    typer.Option("--conversation", metavar="ID", help="Only this one. May be repeated."),
]


def show(
    dataset: DatasetName,
    as_json: AsJson = False,
    search: Search = "",
    tags: Tags = None,
    min_turns: Annotated[
        int | None, typer.Option(min=0, help="Only those this long or longer.")
    ] = None,
    max_turns: Annotated[
        int | None, typer.Option(min=0, help="Only those this long or shorter.")
    ] = None,
    rule: Annotated[
        str, typer.Option(help="Only those where the rule with this wording applies.")
    ] = "",
    limit: Annotated[int | None, typer.Option(min=0, help="Only the first so many.")] = None,
) -> None:
    """Print a dataset's conversations."""
    with open_workspace() as workspace:
        found = workspace.datasets.browsing.search(
            dataset, SearchFilter(search, _pairs(tags), min_turns, max_turns, rule)
        )
        count = len(found) if limit is None else min(limit, len(found))
        for start in range(0, count, 500):
            page = workspace.datasets.browsing.page(found, start, min(500, count - start))
            if as_json:
                say_json(map(_plain, page))
            else:
                say("\n".join(line for each in page for line in in_words(each)))


def _plain(conversation: Conversation) -> dict[str, object]:
    turns = [
        {"user": turn.user, "reply": turn.reply}
        | ({"asides": [asdict(aside) for aside in turn.asides]} if turn.asides else {})
        | ({"steps": [step.as_json for step in turn.steps]} if turn.steps else {})
        | ({"reasoning": turn.reasoning} if turn.reasoning else {})
        for turn in conversation.turns
    ]
    return {
        "id": conversation.id,
        "group": conversation.group,
        "system": conversation.system,
        "tags": dict(conversation.tags),
        "turns": turns,
    } | ({"scenario": asdict(conversation.scenario)} if conversation.scenario else {})


def in_words(conversation: Conversation) -> Iterator[str]:
    yield "  ".join([f"# {conversation.id}", *(f"{k}={v}" for k, v in conversation.tags.items())])
    if conversation.system:
        yield f"System: {conversation.system}"
    if scenario := conversation.scenario:
        yield from (f"{heading}: {text}" for heading, text in scenario.lines)
    for turn in (each for each in conversation.turns if each.user or not scenario):
        steps = (("Step", f"{each.tool} {each.arguments}"[:200].strip()) for each in turn.steps)
        said = (("User", turn.user), *steps, ("Assistant", turn.reply))
        yield from (f"{who}: {text}" for who, text in said if text is not None)
        yield from (f"Aside ({aside.name}): {aside.text}" for aside in turn.asides)
    yield ""


def _pairs(texts: list[str] | None) -> dict[str, str]:
    for text in texts or ():
        if "=" not in text:
            raise HoldfastError(f"A tag is given as TAG=VALUE, not “{text}”.")
    return {key: value for key, _, value in (text.partition("=") for text in texts or ())}


def _chosen(
    workspace: "Workspace", dataset: str, search: str, tags: list[str] | None, ids: list[str] | None
) -> list[str] | None:
    """None where nothing narrows it down."""
    if not (search or tags):
        return ids or None
    found = workspace.datasets.browsing.ids(
        workspace.datasets.browsing.search(dataset, SearchFilter(search, _pairs(tags)))
    )
    found = [each for each in found if not ids or each in ids]
    if not found:
        raise HoldfastError(f"No conversation in “{dataset}” matches.")
    return found


def say_saved(dataset: Dataset) -> None:
    say(f"Saved “{dataset.name}”: {size(dataset)}.")


@app.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_datasets(as_json)


@app.command("list")
def list_datasets(as_json: AsJson = False) -> None:
    """Every dataset, the newest first."""
    with open_workspace() as workspace:
        found = workspace.datasets.all()
    headings = ("name", "conversations", "turns", "replies", "rules", "origin")
    rows = [
        (d.name, d.conversation_count, d.turn_count, d.recorded_count, d.rule_count, d.about.origin)
        for d in found
    ]
    if as_json:
        say_json(dict(zip(headings, row, strict=True)) for row in rows)
    else:
        say_table(headings, rows)


@app.command()
def summary(dataset: DatasetName) -> None:
    """Counts, lengths, tokens and tags."""
    with open_workspace() as workspace:
        found = workspace.datasets.browsing.summary(dataset)
    about = found.dataset.about
    for name, value in (*found.lines(), ("Origin", about.origin), ("Credit", about.credit)):
        if value:
            say(f"{name}: {value}")
    for tag, counts in found.tags.items():
        shown = [f"{value[:40]} ({count:,})" for value, count in list(counts.items())[:12]]
        say(f"Tag {tag}: {', '.join(shown)}{', …' if len(counts) > 12 else ''}")
    if lacking := not_replayable(found.dataset.conversation_count, found.dataset.replayable_count):
        say(lacking)


@app.command()
def export(
    dataset: DatasetName,
    file: Annotated[Path, typer.Argument(help="A .json file.")],
    force: Force = False,
) -> None:
    """Write a dataset as text that diffs well and imports back unchanged."""
    with open_workspace() as workspace, progress_bar() as progress:
        workspace.datasets.export(dataset, file, progress, force=force)
    warn(f"Wrote {file}.")


@app.command()
def update(
    dataset: DatasetName, file: Annotated[Path, typer.Argument(help="An edited export.")]
) -> None:
    """Replace a dataset's conversations and rules with a file's, as an edit that can be undone."""
    with open_workspace() as workspace, progress_bar() as progress:
        made = workspace.datasets.importing.update_from(dataset, file, progress)
    say_imported(made)


@app.command()
def fetch(
    which: Annotated[
        str | None, typer.Argument(metavar="[SET]", help="Left out, lists them.")
    ] = None,
    name: NewDataset = None,
) -> None:
    """Download a published set from Hugging Face."""
    with open_workspace() as workspace:
        if which is None:
            say_table(
                ("set", "credit"),
                ((p.name, p.credit) for p in workspace.datasets.importing.published()),
            )
            return
        with progress_bar() as progress:
            made = workspace.datasets.importing.fetch(which, name, progress)
    say_imported(made)


@app.command()
def duplicate(dataset: DatasetName, name: NewDataset = None) -> None:
    """Make a copy to edit."""
    with open_workspace() as workspace:
        say_saved(workspace.datasets.duplicate(dataset, name))


@app.command()
def merge(
    datasets: Annotated[list[str], typer.Argument(metavar="DATASET...")], name: NewDataset = None
) -> None:
    """Make one new dataset of several."""
    with open_workspace() as workspace, progress_bar() as progress:
        made = workspace.datasets.editing.merge(datasets, name, progress)
    say_saved(made)


@app.command()
def sample(
    dataset: DatasetName,
    count: Annotated[int, typer.Argument(help="Groups stay whole, so there may be a few more.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same sample.")] = 0,
    name: NewDataset = None,
    search: Search = "",
    tags: Tags = None,
) -> None:
    """Make a new dataset of a random sample."""
    with open_workspace() as workspace:
        among = _chosen(workspace, dataset, search, tags, None)
        say_saved(workspace.datasets.editing.sample(dataset, count, seed, name, among))


@app.command()
def tag(
    dataset: DatasetName,
    values: Annotated[list[str], typer.Argument(metavar="TAG=VALUE...", help="TAG= removes it.")],
    search: Search = "",
    tags: Tags = None,
    ids: Ids = None,
) -> None:
    """Tag all of a dataset's conversations, or some."""
    with open_workspace() as workspace, progress_bar() as progress:
        chosen = _chosen(workspace, dataset, search, tags, ids)
        made = workspace.datasets.editing.tag(dataset, _pairs(values), chosen, progress)
    say_saved(made)


@app.command()
def remove_conversations(
    dataset: DatasetName, search: Search = "", tags: Tags = None, ids: Ids = None
) -> None:
    """Take some conversations out of a dataset."""
    with open_workspace() as workspace:
        chosen = _chosen(workspace, dataset, search, tags, ids)
        if chosen is None:
            raise HoldfastError("Say which to remove, with --conversation, --tag or --search.")
        say_saved(workspace.datasets.editing.remove_conversations(dataset, chosen))


@app.command()
def undo(dataset: DatasetName) -> None:
    """Take back the last edit."""
    with open_workspace() as workspace:
        say(f"Undone: {workspace.datasets.editing.undo(dataset)}.")


@app.command()
def redo(dataset: DatasetName) -> None:
    """Make an undone edit again."""
    with open_workspace() as workspace:
        say(f"Redone: {workspace.datasets.editing.redo(dataset)}.")


@app.command()
def rename(dataset: DatasetName, new_name: str) -> None:
    """Give a dataset another name."""
    with open_workspace() as workspace:
        workspace.datasets.rename(dataset, new_name)


@app.command()
def delete(dataset: DatasetName) -> None:
    """Delete a dataset for good. Its runs stay whole."""
    with open_workspace() as workspace:
        workspace.datasets.delete(dataset)
