"""Reading a run's rows as arrays, a chunk at a time, and keeping each full chunk packed."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studio.core.errors import Halt
from studio.core.results.table import Ints
from studio.store.database import Database

CHUNK = 1 << 15

Arrays = list[NDArray[Any]]


@dataclass(frozen=True, slots=True)
class ChunkedTable:
    table: str
    kind: str
    """The table and a number, which goes up whenever the arrays change their meaning."""
    read: Callable[[Database, int, int, int], Arrays]
    """Of a run's id, and the ids that the chunk starts after and ends at."""


def integers(db: Database, columns: Sequence[str], source: str, *parameters: int) -> list[Ints]:
    """Columns of whole numbers, sorted by the first, with no Python object for each row."""
    joined = ", ".join(f"group_concat({column})" for column in columns)
    [texts] = db.rows(f"SELECT {joined} FROM {source}", parameters)
    arrays = [np.fromstring(text or "", dtype=np.intp, sep=",") for text in texts]
    order = np.argsort(arrays[0], kind="stable")
    return [each[order] for each in arrays]


def chunks(
    db: Database, source: ChunkedTable, run_id: int, edition: int, after: int
) -> Iterator[tuple[int, Arrays]]:
    """(the id that a chunk ends at, its arrays), from an id up to the rows there are now."""
    rest = f"FROM {source.table} WHERE run_id = ? AND id > ?"
    # Only chunks counted from the first row will ever be asked for again.
    aligned = after == 0
    while True:
        key = [run_id, edition, source.kind, after]
        packed = aligned and db.row(
            """SELECT until_id, arrays FROM packed_rows
               WHERE run_id = ? AND edition = ? AND kind = ? AND after_id = ?""",
            key,
        )
        if packed:
            after = packed[0]
            yield after, _unpacked(packed[1])
            continue
        full = db.value(f"SELECT id {rest} ORDER BY id LIMIT 1 OFFSET {CHUNK - 1}", [run_id, after])
        until = full or db.value(f"SELECT max(id) {rest}", [run_id, after])
        if until is None:
            return
        arrays = source.read(db, run_id, after, until)
        if full and aligned:
            _keep(db, [*key, until, _packed(arrays)])
        yield until, arrays
        if not full:
            return
        after = until


def revise(db: Database, run_id: int, table: str, ids: Sequence[int]) -> None:
    """In the transaction that changed these rows: begin a new edition of the run.

    It takes over each packed chunk that holds none of them.
    """
    db.write(
        """DELETE FROM packed_rows WHERE run_id = ?1 AND (
               edition != (SELECT edition FROM runs WHERE id = ?1)
               OR kind LIKE ?2 || ' %' AND EXISTS (
                   SELECT 1 FROM json_each(?3) WHERE value > after_id AND value <= until_id))""",
        [run_id, table, json.dumps(ids)],
    )
    db.write("UPDATE packed_rows SET edition = edition + 1 WHERE run_id = ?", [run_id])
    db.write("UPDATE runs SET edition = edition + 1 WHERE id = ?", [run_id])


def _keep(db: Database, row: list[Any]) -> None:
    # A workspace that is read-only or full still shows its results.
    with suppress(Halt), db.transaction():
        db.write("DELETE FROM packed_rows WHERE run_id = ? AND edition < ?", row[:2])
        db.write(
            """INSERT OR IGNORE INTO packed_rows
               SELECT id, edition, ?3, ?4, ?5, ?6 FROM runs WHERE id = ?1 AND edition = ?2""",
            row,
        )


def _packed(arrays: Arrays) -> bytes:
    file = io.BytesIO()
    for each in arrays:
        if each.dtype == np.intp and len(each):
            each = each.astype(np.min_scalar_type(-int(np.abs(each).max()) - 1))
        np.save(file, each, allow_pickle=False)
    return file.getvalue()


def _unpacked(data: bytes) -> Arrays:
    file, arrays = io.BytesIO(data), []
    while file.tell() < len(data):
        arrays.append(np.load(file, allow_pickle=False))
    return arrays
