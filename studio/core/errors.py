"""Failures whose message is written for the person using Holdfast."""

from pathlib import Path


class HoldfastError(Exception):
    """Says what happened and what to do. `details` is for the folded part of the message."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class Halt(HoldfastError):
    """No further call can succeed until a person acts, so the run pauses with this reason."""


class Damaged(Halt):
    """The workspace's file is broken, and only a restore will mend it."""

    def __init__(self, path: Path, details: str = "") -> None:
        way = "with “Restore a backup” in the File menu or with “holdfast restore”"
        super().__init__(f"{path} is damaged. Restore a backup of it, {way}.", details)
        self.path = path


class WouldReplace(HoldfastError):
    """A file of another kind is in the way."""

    def __init__(self, why: str) -> None:
        super().__init__(f"{why}, so it was left as it is. Name another file, or add --force.")
        self.why = why


class Cancelled(HoldfastError):
    """The person stopped the work."""

    def __init__(self, message: str = "Cancelled.", details: str = "") -> None:
        super().__init__(message, details)
