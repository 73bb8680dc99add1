"""A Parquet file's rows as lines of JSON, so that every format and limit of JSON holds for it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.datasets import limits
from studio.datasets.files.archive import check_unpacked
from studio.datasets.files.source import Source

_BATCH = 256


def as_json_lines(source: Source, progress: Progress) -> Source:
    size = _unpacked_size(source, progress)

    def pieces() -> Iterator[bytes]:
        with _opened(source) as file:
            for batch in file.iter_batches(_BATCH, use_threads=False):
                rows = batch.to_pylist(maps_as_pydicts="lossy")
                rows = [{name: _plain(cell) for name, cell in row.items()} for row in rows]
                yield "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()

    return Source(source.name, size, pieces=pieces, encoding="utf-8")


def _plain(value: Any) -> Any:
    """Parquet pads each object with the fields of all others, as nulls. Pictures are bytes."""
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [_plain(inner) for inner in value]
    if isinstance(value, bytes):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)


def _unpacked_size(source: Source, progress: Progress) -> int:
    """Found before anything is spelled out, as one long text may be repeated at no cost."""
    import pyarrow
    import pyarrow.compute

    with _opened(source) as file:
        about, leaves = file.metadata, list(file.schema)
        if len(leaves) > limits.COLUMNS:
            raise HoldfastError(f"{source.name} has over {limits.COLUMNS:,} fields.")
        if any(each.max_definition_level > 2 * limits.NESTING for each in leaves):
            raise HoldfastError(
                f"{source.name} is nested deeper than the limit of {limits.NESTING} levels."
            )
        groups = [about.row_group(n) for n in range(about.num_row_groups)]
        check_unpacked(source, sum(each.total_byte_size for each in groups))
        size = sum(
            group.column(n).num_values * max(4, leaf.length)
            for group in groups
            for n, leaf in enumerate(leaves)
        )
        check_unpacked(source, size)

    def spelled_out(array: Any) -> int:
        if pyarrow.types.is_dictionary(array.type):
            lengths = pyarrow.compute.binary_length(array.dictionary).take(array.indices)
            return int(pyarrow.compute.sum(lengths).as_py() or 0)
        if pyarrow.types.is_struct(array.type):
            return sum(map(spelled_out, array.flatten()))
        return spelled_out(array.values) if pyarrow.types.is_nested(array.type) else 0

    texts = [each.path for each in leaves if each.physical_type == "BYTE_ARRAY"]
    with _opened(source, read_dictionary=texts) as file:
        for group in range(len(groups)):
            for batch in file.iter_batches(row_groups=[group], use_threads=False):
                check_unpacked(source, size := size + sum(map(spelled_out, batch.columns)))
                progress.report(f"Checking {source.name}")
    return size


@contextmanager
def _opened(source: Source, **options: Any) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    with source.open() as stream:
        try:
            yield pyarrow.parquet.ParquetFile(stream, **options)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise HoldfastError(
                f"{source.name} is damaged, or is Parquet of a kind that cannot be read. Export "
                "it again, or save it as JSON Lines.",
                str(error),
            ) from None
