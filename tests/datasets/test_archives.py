"""Zip and gzip archives and Parquet files, with their limits."""

import gzip
import json
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

from studio.core.errors import HoldfastError
from studio.datasets import limits
from tests.fakes.chat_files import messages, read

HELLO = json.dumps([{"id": "a", "messages": messages([("Hi", "Hello")])}])
CHATS = {"a": [("Hi", "Hello")]}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def parquet(path, rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path


def test_an_archive_or_a_parquet_file_reads_as_what_it_holds(tmp_path):
    (packed := tmp_path / "a.json.gz").write_bytes(gzip.compress(HELLO.encode()))
    table = parquet(tmp_path / "a.parquet", json.loads(HELLO))
    export = {"conversations.json": HELLO, "user.json": "{}", "__MACOSX/._a.json": "\0"}
    for path in (
        packed,
        table,
        zipped(tmp_path / "export.zip", export),
        zipped(tmp_path / "table.zip", {"a.parquet": table.read_bytes()}),
    ):
        assert read(path).chats == CHATS


def test_what_would_unpack_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_FREELY", 1_000_000)
    (packed := tmp_path / "a.json.gz").write_bytes(gzip.compress(b" " * 5_000_000))
    for path in (
        packed,
        zipped(tmp_path / "a.zip", {"a.json": " " * 5_000_000}),
        parquet(tmp_path / "a.parquet", [{"prompt": "x" * 5_000}] * 1_000),
    ):
        with pytest.raises(HoldfastError, match="would unpack from"):
            read(path)


def test_an_archive_inside_an_archive_is_refused(tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"a.json": HELLO}).read_bytes()
    with pytest.raises(HoldfastError, match="an archive inside an archive"):
        read(zipped(tmp_path / "outer.zip", {"a.json": inner}))


def test_the_limit_of_nesting_holds_inside_them(tmp_path):
    deep = "x"
    for _ in range(limits.NESTING + 1):
        deep = {"a": deep}
    for path in (
        zipped(tmp_path / "a.zip", {"a.json": json.dumps(deep)}),
        parquet(tmp_path / "a.parquet", [deep]),
    ):
        with pytest.raises(HoldfastError, match=r"deeper than the limit|cannot be read"):
            read(path)


def test_a_file_cut_short_is_named_as_damaged(tmp_path):
    (packed := tmp_path / "a.json.gz").write_bytes(gzip.compress(HELLO.encode()))
    table = parquet(tmp_path / "a.parquet", json.loads(HELLO))
    for path in (packed, table, zipped(tmp_path / "a.zip", {"a.json": HELLO})):
        path.write_bytes(path.read_bytes()[:-30])
        with pytest.raises(HoldfastError, match="is damaged"):
            read(path)
