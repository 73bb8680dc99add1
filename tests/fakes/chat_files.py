"""Writing chats in the shapes that people have them, and reading them with no workspace."""

import csv
import io
import json
from dataclasses import dataclass

import xlsxwriter

from studio.datasets.files.source import Pasted
from studio.datasets.layout import Layout
from studio.datasets.reader import DatasetReader
from studio.datasets.reading import ImportState


@dataclass
class Read:
    conversations: list
    rules: object
    notes: list

    @property
    def chats(self):
        return {c.id: [(t.user, t.reply) for t in c.turns] for c in self.conversations}

    def noted(self, words):
        return next((line for line in self.notes if words in line), None)


def read(source, **choices):
    """A path, text as though pasted, or anything else as its JSON."""
    if isinstance(source, list | dict):
        source = json.dumps(source)
    reader = DatasetReader(
        Pasted(source) if isinstance(source, str) else source, Layout(**choices), ImportState()
    )
    found = list(reader.conversations())
    return Read(found, reader.rules(), [note.line() for note in reader.state.notes.all()])


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def json_lines(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(
        path, {"strings_to_formulas": False, "strings_to_urls": False}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
    return path


def messages(turns, keys=("role", "content"), roles=("user", "assistant")):
    return [
        dict(zip(keys, said, strict=True))
        for turn in turns
        for said in zip(roles, turn, strict=True)
        if said[1] is not None
    ]
