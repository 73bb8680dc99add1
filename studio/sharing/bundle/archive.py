"""A bundle as a file: a zip of JSON Lines under a manifest of checksums. Nothing is extracted."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from studio import __version__
from studio.core.codec import from_json, to_json
from studio.core.errors import HoldfastError
from studio.core.progress import Progress

T = TypeVar("T")

FORMAT = 1
MOST_BYTES = 16_000_000_000
MOST_LINE_BYTES = 64_000_000
MOST_RUNS = 1000
_MANIFEST = "manifest.json"
_BLOCK = 1 << 20


@dataclass(frozen=True, slots=True)
class Member:
    bytes: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Manifest:
    holdfast_bundle: int
    """The version of the format."""
    app_version: str
    runs: int
    files: Mapping[str, Member]
    sender: str = ""


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._files: dict[str, Member] = {}

    def add(self, name: str, rows: Iterable[object]) -> None:
        checksum, size = hashlib.sha256(), 0
        with self._archive.open(name, "w", force_zip64=True) as file:
            for row in rows:
                line = to_json(row).encode() + b"\n"
                if len(line) > MOST_LINE_BYTES:
                    raise HoldfastError(f"A row of {name} is over a bundle's limit of 64 MB.")
                checksum.update(line)
                size += file.write(line)
        self._files[name] = Member(size, checksum.hexdigest())

    def finish(self, runs: int, sender: str) -> None:
        if runs > MOST_RUNS or sum(each.bytes for each in self._files.values()) > MOST_BYTES:
            raise HoldfastError("That is more than one bundle can hold. Export fewer runs at once.")
        manifest = Manifest(FORMAT, __version__, runs, self._files, sender)
        self._archive.writestr(_MANIFEST, to_json(manifest))


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive:
        yield Writer(archive)


class BundleReader:
    def __init__(self, archive: zipfile.ZipFile, name: str, progress: Progress) -> None:
        self._archive = archive
        self._name = name
        self._progress = progress
        self._done = 0
        self.manifest = self._read_manifest()
        self._total = sum(each.bytes for each in self.manifest.files.values())
        self._verify()

    def rows(self, name: str, kind: type[T]) -> Iterator[T]:
        if name not in self.manifest.files:
            raise ValueError(f"it lacks {name}")
        with self._archive.open(name) as file:
            for number, line in enumerate(iter(lambda: file.readline(MOST_LINE_BYTES), b""), 1):
                if not line.endswith(b"\n"):
                    raise ValueError(f"line {number} of {name} is unfinished, or over 64 MB")
                self._advance("Opening the bundle", len(line))
                try:
                    yield from_json(kind, line)
                except ValidationError as error:
                    first = error.errors()[0]
                    place = ".".join(map(str, first["loc"]))[:80]
                    raise ValueError(f"line {number} of {name}: {place} {first['msg']}") from error

    def _advance(self, label: str, size: int) -> None:
        before, self._done = self._done, self._done + size
        if before // _BLOCK != self._done // _BLOCK:
            self._progress.report(label, self._done, self._total, in_bytes=True)

    def _read_manifest(self) -> Manifest:
        members = self._archive.infolist()
        if sum(each.file_size for each in members) > MOST_BYTES:
            raise HoldfastError(f"{self._name} unpacks to more than a bundle's limit of 16 GB.")
        plain = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if any(each.compress_type not in plain or each.flag_bits & 1 for each in members):
            raise ValueError("it has been packed again in another way")
        if _MANIFEST not in self._archive.namelist():
            raise HoldfastError(f"{self._name} is a zip file, but not a Holdfast bundle.")
        with self._archive.open(_MANIFEST) as file:
            text = file.read(_BLOCK)
        # The version is read first, since a later format may differ in all else.
        said = json.loads(text)
        version = said.get("holdfast_bundle") if isinstance(said, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise HoldfastError(
                f"{self._name} was saved by a newer version of Holdfast. Update to open it."
            )
        try:
            manifest = from_json(Manifest, text)
        except ValidationError:
            raise ValueError("its manifest cannot be read") from None
        if {name.partition("/")[0] for name in manifest.files} != {
            str(number) for number in range(1, min(manifest.runs, MOST_RUNS + 1) + 1)
        } or not 1 <= manifest.runs <= MOST_RUNS:
            raise ValueError("its manifest does not match its runs")
        return manifest

    def _verify(self) -> None:
        sizes = {each.filename: each.file_size for each in self._archive.infolist()}
        for name, expected in self.manifest.files.items():
            if sizes.get(name) != expected.bytes:
                raise ValueError(f"{name} is missing, or is not the size that it was")
            checksum = hashlib.sha256()
            with self._archive.open(name) as file:
                while block := file.read(_BLOCK):
                    checksum.update(block)
                    self._advance("Checking the bundle", len(block))
            if checksum.hexdigest() != expected.sha256:
                raise ValueError(f"{name} does not match its checksum")
        self._done = 0


@contextmanager
def reading(path: Path, progress: Progress) -> Iterator[BundleReader]:
    """A ValueError or LookupError in the block is reported as damage to the bundle."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield BundleReader(archive, path.name, progress)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise HoldfastError(
            f"{path.name} is not a whole bundle: it may have been cut short on its way here. "
            "Ask for it again. Nothing was imported.",
            str(error),
        ) from error
    except OSError as error:
        raise HoldfastError(f"{path} cannot be read: {error.strerror or error}.") from error
    except (ValueError, LookupError, RecursionError) as error:
        why = error if type(error) is ValueError else "it contradicts itself"
        raise HoldfastError(
            f"{path.name} is damaged or has been altered: {why}. Nothing was imported.", repr(error)
        ) from error
