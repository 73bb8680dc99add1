"""Telling an earlier export, which a new one may replace, from any other file."""

import json
import re
import zipfile
from collections.abc import Collection
from pathlib import Path

from studio.core.system.files import begins, head

_LARGEST = 64_000_000
_SHEET = re.compile(rb"Headline|Overall|By turn|By rule|Scores( \d+)?|About")

report = begins(r"\s*<!doctype html>.*? · Holdfast</title>".encode())


def pdf(path: Path) -> bool:
    with path.open("rb") as file:
        # Qt writes it in UTF-16.
        return (
            re.search(rb"/Creator \((\xfe\xff)?Holdfast\)", file.read(_LARGEST).replace(b"\0", b""))
            is not None
        )


def bundle(path: Path) -> bool:
    return "holdfast_bundle" in json.loads(_member(path, "manifest.json"))


def workbook(path: Path) -> bool:
    """One to which someone has added a sheet is theirs."""
    sheets = re.findall(rb'<sheet name="([^"]*)"', _member(path, "xl/workbook.xml"))
    return {b"By rule", b"About"} <= {*sheets} and all(map(_SHEET.fullmatch, sheets))


def table(path: Path) -> bool:
    return _are_ours(head(path).splitlines()[0].decode("utf-8-sig").split(","))


def lines(path: Path) -> bool:
    with path.open("rb") as file:
        return _are_ours(json.loads(file.readline(_LARGEST)))


def _are_ours(names: Collection[str]) -> bool:
    """A table to which someone has added a column, such as their labels, is theirs."""
    from studio.sharing.tables.rows import COLUMNS

    return {"setup", "position", "scorer", "lenient"} <= {*names} <= {*COLUMNS, "run", "steps"}


def _member(path: Path, name: str) -> bytes:
    with zipfile.ZipFile(path) as archive, archive.open(name) as file:
        return file.read(_LARGEST)
