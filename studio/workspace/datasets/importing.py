"""Bringing Datasets in from files and from Hugging Face, and writing them out."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike
from pathlib import Path

from studio.core.codec import from_json, to_json
from studio.core.conversation import Conversation
from studio.core.dataset import About, Content, Dataset
from studio.core.errors import Cancelled, HoldfastError
from studio.core.language import variables
from studio.core.language.text import well_formed
from studio.core.progress import Progress
from studio.core.rule import Rule, RuleSet
from studio.core.system.files import writing
from studio.datasets import own_format, published
from studio.datasets.editing import apart_from
from studio.datasets.files.source import Pasted
from studio.datasets.layout import GUESSED, Layout, NoConversations
from studio.datasets.notes import Note
from studio.datasets.preview import ImportPreview, preview_of
from studio.datasets.published import Published
from studio.datasets.reader import PREVIEWED, DatasetReader
from studio.datasets.reading import ImportState
from studio.datasets.replies import attach
from studio.datasets.summary import not_replayable
from studio.store.content import conversations, layouts
from studio.workspace.datasets.adoption import adopted
from studio.workspace.datasets.keeping import SavedDatasets

Given = str | PathLike[str] | Pasted
"""A file, a folder, or pasted text."""


@dataclass(frozen=True, slots=True)
class Imported:
    dataset: Dataset
    notes: tuple[Note, ...]


class Importing:
    def __init__(self, datasets: SavedDatasets) -> None:
        self._datasets = datasets
        self._db = datasets.db

    def preview(
        self,
        source: Given,
        *,
        layout: Layout = GUESSED,
        replies: Given | None = None,
        fresh: bool = False,
        progress: Progress | None = None,
    ) -> ImportPreview:
        """What `import_file` would make of it. A fault is part of the answer, and is not raised."""
        reader = self._reader(source, layout, fresh, progress)
        found: list[Conversation] = []
        fault = None
        try:
            for each in islice(self._stream(reader, replies), PREVIEWED + 1):
                found.append(each)
        except Cancelled:
            raise
        except HoldfastError as error:
            fault = error
        return preview_of(reader, found, fault)

    def import_file(
        self,
        source: Given,
        name: str | None = None,
        *,
        prompt: str | None = None,
        rules: Sequence[Rule] | None = None,
        values: Mapping[str, str] | None = None,
        replies: Given | None = None,
        layout: Layout = GUESSED,
        fresh: bool = False,
        progress: Progress | None = None,
    ) -> Imported:
        """Save all of it or nothing.

        `prompt` becomes each conversation's system prompt and, unless `rules` are given, the
        rules. Its variables are filled from `values`, or else from a column of the same name.
        The choices in `layout` are remembered for files with the same columns; `fresh` sets
        aside what was remembered.
        """
        reader = self._reader(source, layout, fresh, progress)
        notes = reader.state.notes
        stream = adopted(reader, self._stream(reader, replies))
        values = values or {}
        if values and prompt is None:
            raise HoldfastError("Values are for the variables of a prompt, and none was given.")
        if prompt is not None:
            if not prompt.strip():
                raise HoldfastError("The system prompt is empty.")
            variables.check_used(values, prompt)
            reader.state.audit.expects_json = "json" in prompt.lower()
            stream = _prompted(stream, well_formed(prompt), values, reader)
            rules = _suggested(prompt, values) if rules is None else rules
            rules = variables.in_rules(rules, values)

        def rest() -> tuple[RuleSet, About]:
            found, about = reader.rules(), reader.state.about
            if rules is not None:
                if found.shared:
                    notes.remark("The file's shared rules were replaced by the prompt's.")
                found = RuleSet(
                    tuple(rules), {key: apart_from(rules, own) for key, own in found.own.items()}
                )
            # A file in our own format tells its origin itself, even where that is none.
            return found, about if reader.is_own_format else replace(about, origin=reader.name)

        made = self._datasets.add_stream(self._datasets.free_name(name, reader.title), stream, rest)
        if reading := reader.reading:
            headed = reading.layout.separator and reading.layout.header_row
            for signature, choices in (
                (reading.signature, reading.chosen.mapping),
                (headed and reading.first_line, reading.saved_as),
            ):
                if signature and (fresh or choices != GUESSED):
                    layouts.remember(self._db, signature, to_json(choices))
        if lacking := not_replayable(made.conversation_count, made.replayable_count):
            notes.remark(lacking)
        return Imported(made, notes.all())

    def update_from(self, name: str, source: Given, progress: Progress | None = None) -> Imported:
        """Take a file's conversations and rules in place of the dataset's own, as one edit."""
        before, reader = self._datasets.get(name), self._reader(source, GUESSED, False, progress)
        version = conversations.save(self._db, adopted(reader, reader.conversations()))
        found = reader.rules()
        if not reader.is_own_format:
            found = RuleSet(self._datasets.rules(name).shared, found.own)
        made = self._datasets.change(before, f"Update from {reader.name}", version, found)
        return Imported(made, reader.state.notes.all())

    def read_prompt(self, path: str | PathLike[str]) -> str:
        """From a text file, a Word document, a web page or a configuration: the prompt alone."""
        from studio.prompts.files import read_prompt

        return read_prompt(Path(path))

    def export(
        self,
        name: str,
        path: str | PathLike[str],
        progress: Progress | None = None,
        *,
        force: bool = False,
    ) -> None:
        """Write Holdfast's own text format, which imports back unchanged."""
        path = Path(path)
        if path.suffix.lower() != ".json":
            raise HoldfastError(f"A dataset is exported as JSON. Name the file {path.stem}.json.")
        content = self._datasets.content(name, progress, "Writing")
        with (
            writing(path, own_format.DATASET_FILE, force=force) as draft,
            draft.open("w", encoding="utf-8", newline="\n") as file,
        ):
            file.writelines(own_format.write(content))

    def published(self) -> tuple[Published, ...]:
        return published.every()

    def fetch(
        self, which: str, name: str | None = None, progress: Progress | None = None
    ) -> Imported:
        """Download one of the `published` sets from Hugging Face, and import it."""
        wanted, progress = published.published(which), progress or Progress()
        name = self._datasets.free_name(name, wanted.title)
        about = About(wanted.description, f"Hugging Face: {wanted.repository}", wanted.credit)
        progress.report(f"Finding {wanted.title}")
        with tempfile.TemporaryDirectory() as folder:
            for file in published.data_files(wanted):
                path = published.download(wanted, file, Path(folder), progress)
                reader = self._reader(path, Layout(format=wanted.name), True, progress)
                try:
                    found = list(adopted(reader, reader.conversations()))
                except NoConversations:
                    continue
                study = reader.state.about
                about = replace(about, views=study.views, advice=study.advice)
                made = self._datasets.add(name, Content(found, reader.rules(), about))
                return Imported(made, reader.state.notes.all())
        raise HoldfastError(
            f"{wanted.repository} no longer has a file that Holdfast can read. Get the set as "
            "JSON, and import the file."
        )

    def _reader(
        self, source: Given, layout: Layout, fresh: bool, progress: Progress | None
    ) -> DatasetReader:
        def recall(signature: str) -> Layout | None:
            body = None if fresh else layouts.recall(self._db, signature)
            return from_json(Layout, body) if body else None

        given = source if isinstance(source, Pasted) else Path(source).expanduser()
        return DatasetReader(given, layout, ImportState(progress or Progress(), recall))

    def _stream(self, reader: DatasetReader, replies: Given | None) -> Iterator[Conversation]:
        if replies is None:
            yield from reader.conversations()
            return
        chosen = reader.layout
        second = self._reader(replies, Layout(as_is=chosen.as_is), False, reader.state.progress)
        second.state.replies_only = True
        asked, answers = list(reader.conversations()), list(second.conversations())
        reader.state.notes.adopt(second.state.notes, second.name)
        own_ids = not (reader.state.numbered or second.state.numbered)
        yield from attach(
            asked,
            answers,
            second.name,
            reader.state.notes,
            own_ids=own_ids,
            unmatched=chosen.unmatched,
            only_last=reader.state.about.advice.only_last_turn,
        )


def _suggested(prompt: str, values: Mapping[str, str]) -> tuple[Rule, ...]:
    from studio.prompts.offline import suggest_rules

    return suggest_rules(variables.filled(prompt, values))


def _prompted(
    stream: Iterable[Conversation], prompt: str, values: Mapping[str, str], reader: DatasetReader
) -> Iterator[Conversation]:
    typed = set(map(variables.key, values))
    wanted = [name for name in variables.names(prompt) if variables.key(name) not in typed]
    for each in stream:
        system = variables.filled(prompt, {**each.tags, **values})
        for name in wanted:
            if variables.key(name) not in map(variables.key, each.tags):
                reader.state.notes.add(f"Conversations with no value for “{name}”", each.id)
        if each.system and each.system.strip() not in (prompt.strip(), system.strip()):
            reader.state.notes.add("Conversations whose own system prompt was replaced", each.id)
        yield replace(each, system=system)
