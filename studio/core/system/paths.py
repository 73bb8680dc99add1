"""Where Holdfast's own files and the user's files are."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parents[2]


def shipped(folder: Literal["resources", "plugins"]) -> Path:
    """Beside the package in a checkout; inside it in a wheel or a frozen app."""
    inside = _PACKAGE / "_shipped" / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def data_folder() -> Path:
    return user_data_path("Holdfast", appauthor=False)


def default_workspace() -> Path:
    named = os.environ.get("HOLDFAST_WORKSPACE")
    return Path(named).expanduser() if named else data_folder() / "workspace.db"


def user_plugin_folders() -> tuple[Path, ...]:
    """The user's plugin folders, which need not exist yet."""
    named = os.environ.get("HOLDFAST_PLUGINS")
    return (data_folder() / "plugins", *([Path(named).expanduser()] if named else []))
