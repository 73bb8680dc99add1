"""Reading a file, a folder or pasted text: choosing the reader, and joining several files."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from studio.core.conversation import Conversation
from studio.core.errors import HoldfastError
from studio.core.language.text import well_formed
from studio.core.rule import RuleSet
from studio.datasets import limits, own_format
from studio.datasets.casting import watched
from studio.datasets.detection import format_titles, read_grid, read_text
from studio.datasets.files.archive import gunzipped, opened_zip
from studio.datasets.files.parquet import as_json_lines
from studio.datasets.files.source import Pasted, Source
from studio.datasets.files.workbook import Workbook
from studio.datasets.layout import Layout, NoConversations, Unclear
from studio.datasets.notes import Notes
from studio.datasets.reading import FileReading, ImportState

PREVIEWED = 2_000
_UNPACKED = (".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".txt", ".parquet")
SUFFIXES = (*_UNPACKED, ".zip", ".gz", ".eval")
_HOLDING_CHATS = re.compile(r"(?:.*/)?(?:conversations(?:-\d+)?|samples/[^/]+_epoch_\d+)\.json")
"""The files that matter in ChatGPT's or Claude's export, and in an Inspect log."""
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database",
}


class DatasetReader:
    """Go through `conversations()` once. The rules and notes are whole when it ends."""

    def __init__(self, given: Path | Pasted, layout: Layout, state: ImportState) -> None:
        if layout.format not in (None, *format_titles()):
            raise HoldfastError(
                f"“{layout.format}” is no format. Choose from: {', '.join(format_titles())}."
            )
        self._given, self.layout, self.state = given, layout, state
        self.reading: FileReading | None = None
        """The first file that gave a conversation, or else the last that was tried."""
        self._found = False
        self.name = (
            given.name
            if isinstance(given, Pasted)
            else well_formed(given.name or given.absolute().name)
        )
        self.title = self.name if isinstance(given, Pasted) else Path(self.name).stem

    def conversations(self) -> Iterator[Conversation]:
        """Raises Misread, early or at the end, where they look unlike what the file holds."""
        audit = self.state.audit
        try:
            for number, each in enumerate(self._unchecked(), 1):
                audit.count(each)
                if number == PREVIEWED:
                    self._check(None)
                yield each
        except RecursionError:
            raise HoldfastError(
                f"{self.name} is nested deeper than the limit of {limits.NESTING} levels."
            ) from None
        self._check(self.state.notes)

    def _check(self, notes: Notes | None) -> None:
        if self.reading and not self.is_own_format:
            self.state.audit.check(self.name, self.reading.chosen, notes)

    def _unchecked(self) -> Iterator[Conversation]:
        given = self._given
        if isinstance(given, Path) and os.path.isdir(given):  # noqa: PTH112 (never raises)
            names = _files_in(given, self.state)
            parts = {
                name: lambda name=name: self._file(Source.of(given / name, name), well_formed(name))
                for name in names
            }
            yield from self._several("file", parts)
        else:
            yield from self._file(Source.of(given), "")
        if not self._found:
            raise NoConversations(f"{self.name} holds no conversations.")

    @property
    def is_own_format(self) -> bool:
        at = self.reading
        return at is not None and not at.part and at.layout.format == own_format.NAME

    def rules(self) -> RuleSet:
        return RuleSet(self.state.shared, {key: own for key, own in self.state.own.items() if own})

    def _several(
        self, noun: str, parts: Mapping[str, Callable[..., Iterable[Conversation]]]
    ) -> Iterator[Conversation]:
        """The conversations of each file or sheet that has any, tagged with where they were."""
        refusals = []
        for name, read in parts.items():
            try:
                for each in read():
                    yield replace(
                        each, tags={**each.tags, noun: each.tags.get(noun, well_formed(name))}
                    )
            except NoConversations as refusal:
                self.state.notes.add(f"{noun.capitalize()}s with no conversations, skipped", name)
                refusals.append(refusal)
        if refusals and len(refusals) == len(parts):
            raise refusals[-1]

    def _file(self, source: Source, part: str) -> Iterator[Conversation]:
        start = source.head(16)
        for mark, kind in _OTHER_KINDS.items():
            if start.startswith(mark):
                raise NoConversations(f"{source.name} is {kind}. Save it as xlsx, CSV or JSON.")
        if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return self._zip(source, part)
        if start.startswith(b"\x1f\x8b"):
            _refuse_nested(source)
            return self._file(gunzipped(source, self.state.progress), part)
        if start.startswith(b"PAR1"):
            source = as_json_lines(source.seekable(), self.state.progress)
        reading = self._begin(source, part)
        return self._noticed(watched(reading, read_text(reading)))

    def _zip(self, source: Source, part: str) -> Iterator[Conversation]:
        with opened_zip(whole := source.seekable()) as archive:
            if archive.is_workbook:
                yield from self._workbook(whole, part)
                return
            _refuse_nested(source)
            known = list(filter(_HOLDING_CHATS.fullmatch, archive.names))
            names = known or sorted(n for n in archive.names if n.lower().endswith(_UNPACKED))
            for name in sorted(set(archive.names) - set(names)):
                self.state.notes.add("Other files in the archive, skipped", name)
            if not names:
                raise NoConversations(f"{source.name} holds no spreadsheet, JSON or text file.")
            members = archive.sources(names)
            if known or len(members) == 1:
                for member in members:
                    yield from self._file(member, part)
                return
            yield from self._several(
                "file",
                {m.name: lambda m=m: self._file(m, f"{part} {m.name}".strip()) for m in members},
            )

    def _workbook(self, source: Source, part: str) -> Iterator[Conversation]:
        book, chosen = Workbook(source, self.state.progress), self.layout.sheet

        def sheet(name: str, label: str, state: ImportState) -> Iterator[Conversation]:
            reading = self._begin(source, label)
            reading.sheets, reading.state = book.sheets, state
            reading.settle(sheet=name, separator=None, encoding=None)
            return self._noticed(watched(reading, read_grid(reading, book.grid(name))))

        if chosen and chosen not in book.sheets:
            raise NoConversations(
                f"{source.name} has no sheet “{chosen}”. It has: {', '.join(book.sheets)}."
            )
        names = [chosen] if chosen else list(book.visible or book.sheets)
        if len(names) > 1:
            quiet = ImportState(self.state.progress, self.state.recall, self.state.replies_only)
            holding = [
                name for name in names if _has_conversations(lambda n=name: sheet(n, part, quiet))
            ]
            names = holding or [
                max(names, key=lambda name: len(list(islice(book.grid(name)("Opening"), 999))))
            ]
        for name in book.sheets:
            if name not in names and not chosen:
                self.state.notes.add(
                    "Sheets that are hidden or have no conversations, skipped", name
                )
        if len(names) == 1:
            return sheet(names[0], part, self.state)
        self.state.notes.remark(f"Read the sheets {', '.join(names)} together.")
        return self._several(
            "sheet", {n: lambda n=n: sheet(n, f"{part} {n}".strip(), self.state) for n in names}
        )

    def _begin(self, source: Source, part: str) -> FileReading:
        reading = FileReading(source, self.layout, self.state, part)
        if not self._found:
            self.reading = reading
        return reading

    def _noticed(self, found: Iterable[Conversation]) -> Iterator[Conversation]:
        for each in found:
            self._found = True
            yield each


def _refuse_nested(source: Source) -> None:
    if source.pieces:
        raise NoConversations(f"{source.name} is an archive inside an archive. Unpack it first.")


def _has_conversations(read: Callable[..., object]) -> bool:
    try:
        read()
    except NoConversations:
        return False
    except Unclear:
        pass
    return True


def _files_in(folder: Path, state: ImportState) -> list[str]:
    names: list[str] = []
    seen = 0

    def unreadable(error: OSError) -> None:
        raise HoldfastError(f"The folder {error.filename} cannot be read: {error.strerror}.")

    for above, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        seen += len(files) + len(folders)
        if seen > limits.FOLDER_FILES:
            raise HoldfastError(
                f"{folder.name} holds more than the limit of {limits.FOLDER_FILES:,} files."
            )
        for file in sorted(name for name in files if not name.startswith((".", "~$"))):
            path = Path(above, file)
            name = path.relative_to(folder).as_posix()
            if path.suffix.lower() in SUFFIXES and path.is_file():
                names.append(name)
            else:
                state.notes.add("Files of other kinds, skipped", name)
    return names
