"""Getting a workspace back where it is too damaged to open."""

from pathlib import Path

from studio.core.progress import Progress
from studio.store.maintenance import auto_backups, backups


def automatic_backups(workspace: Path) -> list[Path]:
    """The newest first."""
    return auto_backups.every(workspace.resolve())


def recover(workspace: Path, backup: Path, progress: Progress) -> Path:
    """Put the backup in its place. Returns where the damaged file is kept."""
    return backups.recover(workspace.resolve(), backup, progress)
