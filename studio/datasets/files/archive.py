"""The files inside a zip or gzip archive, read in place if they are of a safe size."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath

from studio.core.errors import HoldfastError
from studio.core.language.text import well_formed
from studio.core.progress import Progress
from studio.datasets import limits
from studio.datasets.files.source import Source

# Inspect packs its logs with Zstandard, which zipfile reads from Python 3.14 on.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_ENCRYPTED = 1
_PIECE = 1 << 18
_ZSTANDARD_PIECE = 1 << 12
"""zipfile unpacks all that it is given of such a member, whatever size the member claims."""


class Archive:
    def __init__(self, source: Source, opened: zipfile.ZipFile) -> None:
        self._source, self._opened = source, opened
        listed = opened.infolist()
        if len(listed) > limits.ARCHIVE_FILES:
            raise HoldfastError(
                f"{source.name} holds more than the limit of {limits.ARCHIVE_FILES:,} files."
            )
        self._members = {
            well_formed(each.filename): each
            for each in listed
            if not each.is_dir()
            and not any(
                part.startswith((".", "__", "~$")) for part in PurePosixPath(each.filename).parts
            )
        }
        self.names = list(self._members)
        self.is_workbook = any(
            name.lower() in ("xl/workbook.xml", "workbook.xml") for name in self.names
        )

    def sources(self, names: list[str]) -> list[Source]:
        members = [self._members[name] for name in names]
        check_unpacked(self._source, sum(each.file_size for each in members))
        if any(
            each.flag_bits & _ENCRYPTED or each.compress_type not in _METHODS for each in members
        ):
            raise HoldfastError(
                f"{self._source.name} has a password, or is packed in an unusual way. Unpack it, "
                "and import the folder."
            )
        return [
            Source(name, each.file_size, pieces=partial(self._pieces, each))
            for name, each in zip(names, members, strict=True)
        ]

    def _pieces(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        size = _ZSTANDARD_PIECE if member.compress_type == zipfile.ZIP_ZSTANDARD else _PIECE
        with _undamaged(self._source), self._opened.open(member) as stream:
            while piece := stream.read(size):
                yield piece


@contextmanager
def opened_zip(source: Source) -> Iterator[Archive]:
    with source.open() as stream:
        with _undamaged(source):
            opened = zipfile.ZipFile(stream)
        with opened:
            yield Archive(source, opened)


def gunzipped(source: Source, progress: Progress) -> Source:
    def pieces() -> Iterator[bytes]:
        with source.open() as stream, _undamaged(source), gzip.open(stream) as unpacked:
            while piece := unpacked.read(_PIECE):
                yield piece

    size = 0
    for piece in pieces():
        check_unpacked(source, size := size + len(piece))
        progress.report(f"Checking {source.name}")
    return Source(source.name.removesuffix(".gz"), size, pieces=pieces)


def check_unpacked(source: Source, size: int) -> None:
    allowed = max(limits.UNPACKED_FREELY, source.size * limits.UNPACKED_RATIO)
    if size > min(limits.FILE_BYTES, allowed):
        raise HoldfastError(
            f"{source.name} would unpack from {source.size / 1e6:,.1f} MB to {size / 1e6:,.0f} MB "
            f"or more. The limit is {limits.UNPACKED_RATIO} times its size, and "
            f"{limits.FILE_BYTES / 1e9:.0f} GB. If it is a real export, import it unpacked."
        )


@contextmanager
def _undamaged(source: Source) -> Iterator[None]:
    faults = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, ZstdError, EOFError, ValueError)
    try:
        yield
    except (*faults, NotImplementedError) as error:
        raise HoldfastError(
            f"{source.name} is damaged or cut short. Save or download it again.", str(error)
        ) from None
