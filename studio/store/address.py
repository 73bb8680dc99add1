"""A file's address as SQLite reads it."""

from pathlib import PurePath


def address_of(path: PurePath) -> str:
    """SQLite refuses a host in an address, so that of a Windows share goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else f"file:////{uri.removeprefix('file://')}"
