"""Telling from one file's content which reader it needs."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from studio.core.conversation import Conversation
from studio.datasets import formats, limits, own_format, transcript
from studio.datasets.casting import cast
from studio.datasets.files.delimited import delimited_grid
from studio.datasets.files.encoding import chunks, guess_encoding
from studio.datasets.files.source import Pasted, Source
from studio.datasets.formats import calls, chosen_fields, messages
from studio.datasets.formats.exports import Export
from studio.datasets.json_records import JsonRecords
from studio.datasets.layout import NoConversations
from studio.datasets.reading import FileReading, ImportState
from studio.datasets.record import Record
from studio.datasets.tables.rows import read_table
from studio.datasets.tables.table import Grid, Row, find_table

_JSON_START = re.compile(r"""\s*(?:\{\s*["}]|\[\s*[\[\]{"])""")
_SHOWN, _MET = 20, 500
"""The first records: those offered for choosing fields, and those searched for speakers."""
_FENCED = re.compile(r"```[^\n]*\n(.*)\n```", re.DOTALL)


def format_titles() -> dict[str, str]:
    """Each value that `Layout.format` can take, and its name for people."""
    listed = {each.NAME: each.TITLE for each in formats.known()}
    return {
        "table": "Table",
        transcript.NAME: transcript.TITLE,
        **listed,
        chosen_fields.NAME: chosen_fields.TITLE,
        own_format.NAME: own_format.TITLE,
    }


def read_text(reading: FileReading) -> Iterable[Conversation]:
    source, progress, wanted = reading.source, reading.state.progress, reading.layout.format
    encoding = source.encoding or reading.layout.encoding or guess_encoding(source)
    reading.recall_saving(encoding)
    encoding = source.encoding or reading.layout.encoding or encoding
    if not reading.layout.encoding and not encoding.startswith("utf"):
        reading.state.notes.remark(
            f"Read {source.name} as {encoding}. If letters look wrong, choose another encoding."
        )
    reading.settle(encoding=encoding)
    head = next(chunks(source, encoding, progress), "")
    if not head.strip() and source.size < 100_000:
        raise NoConversations(f"{source.name} is empty.")
    if head.lstrip().startswith("```") and source.size <= limits.LINE_CHARACTERS:
        fenced = _FENCED.fullmatch("".join(chunks(source, encoding, progress)).strip())
        if fenced:
            # The newline keeps every line's number.
            reading.source = Source.of(Pasted(f"\n{fenced[1]}", source.name))
            reading.settle(encoding="utf-8")
            head = f"\n{fenced[1][: len(head)]}"
    tabular = source.suffix in (".csv", ".tsv")
    if wanted == transcript.NAME or (not wanted and not tabular and transcript.looks_like(head)):
        return transcript.read_transcript(reading, head)
    if _JSON_START.match(head) or source.suffix in (".json", ".jsonl", ".ndjson"):
        if wanted == own_format.NAME or (not wanted and own_format.looks_like(head)):
            return own_format.read_own(reading)
        return _json(reading)
    try:
        return read_grid(reading, delimited_grid(reading, head))
    except NoConversations:
        if wanted or tabular or not transcript.has_labels(head):
            raise
        reading.columns = ()
        return transcript.read_transcript(reading, head)


def _json(reading: FileReading) -> Iterable[Conversation]:
    records = JsonRecords(reading)
    if found := _format(reading, islice(records.read(False), 2000)):
        return _each(reading, found, records.read)
    table = records.table()
    reading.recall(table.columns)
    return read_table(reading, table)


def read_grid(reading: FileReading, grid: Grid) -> Iterable[Conversation]:
    table = find_table(reading, grid)

    def records(rows: Iterable[Row]) -> Iterator[Record]:
        return (
            Record(dict(zip(table.columns, cells, strict=True)), table.place(n))
            for n, cells in rows
        )

    if found := _format(reading, records(table.sample[:_SHOWN])):
        return _each(reading, found, lambda final: records(table.rows(final)))
    return read_table(reading, table)


def _format(reading: FileReading, sample: Iterator[Record]) -> formats.DatasetFormat | None:
    top = list(islice(sample, _SHOWN))
    reading.records = [each.data for each in top]
    if top and reading.layout.header_row != 0:
        reading.recall(top[0].data)
    layout = reading.layout
    if layout.user_field or layout.reply_field:
        return chosen_fields.chosen_fields(layout)
    if (
        layout.format == "table"
        or layout.shape
        or layout.role_column
        or layout.user_columns
        or layout.reply_columns
    ):
        return None
    if layout.messages_key and not layout.format:
        return messages
    matched = filter(None, map(formats.matching, chain(top, sample)))
    if (found := next(matched, None)) is None:
        if layout.format:
            raise NoConversations(
                f"{reading.at('')} is not in the format “{format_titles()[layout.format]}”."
            )
        return None
    # A log's first call may have failed, and so have no reply to know it by.
    if found.NAME == messages.NAME and (
        any(map(calls.CALLS.matches, top)) or calls.repeat_their_history(top)
    ):
        found = calls.CALLS
    return next((each for each in formats.known() if layout.format == each.NAME), found)


def _each(
    reading: FileReading, chosen: formats.DatasetFormat, records: Callable[[bool], Iterable[Record]]
) -> Iterator[Conversation]:
    forced = reading.layout.format is not None
    reading.settle(format=chosen.NAME)
    if speakers := getattr(chosen, "speakers", None):
        _meet_speakers(reading, speakers, iter(records(False)))
    if isinstance(chosen, Export):
        yield from chosen.with_columns(reading.layout).read_all(records(True), reading)
        return
    for record in records(True):
        # One file may mix formats, as when only some conversations carry references.
        found = chosen if chosen.matches(record) else None if forced else formats.matching(record)
        if found:
            yield from found.read(record, reading)
        else:
            reading.skip(record.data, record.place)


def _meet_speakers(
    reading: FileReading,
    speakers: Callable[[Record, FileReading], Iterable[list[str]]],
    records: Iterator[Record],
) -> None:
    state, reading.state = reading.state, ImportState(reading.state.progress)
    try:
        sample = [each for record in islice(records, _MET) for each in speakers(record, reading)]
    finally:
        reading.state = state
    cast(reading, sample)
    if "assistant" not in reading.speakers.values():
        unheard = replace(reading, state=ImportState(), speakers={})
        rest = (who for record in records for each in speakers(record, unheard) for who in each)
        reading.scripted = not any(unheard.side(who) == "assistant" for who in rest)
