"""What the window is made of: its screens, menu commands, ways in, and where dropped files go.

Each part is imported when it is first used, which keeps the launch quick.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal

from PySide6.QtWidgets import QWidget

from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import choose_file
from studio.gui.sharing import files, restoring
from studio.gui.tasks import spawn
from studio.sharing.formats import BUNDLE

Start = Callable[[WindowContext, QWidget], object]
"""A function or coroutine function of the context and a parent for its dialogs."""


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    icon: str
    screens: dict[type[places.Place], str]
    """The class of the screen for each kind of place. The sidebar opens the first."""


@dataclass(frozen=True, slots=True)
class Command:
    menu: Literal["File", "View", "Tools", "Help"]
    text: str
    start: Start
    shortcut: str = ""


@dataclass(frozen=True, slots=True)
class WayIn:
    """A card on Home."""

    icon: str
    title: str
    text: str
    start: Start


def lazily(name: str) -> Start:
    """The function at "module:name"."""
    return lambda context, parent: resolve_name(name)(context, parent)


def going_to(place: places.Place) -> Start:
    return lambda context, _: context.go(place)


def is_bundle(path: Path) -> bool:
    return path.suffix.lower() == BUNDLE


def open_path(context: WindowContext, path: Path, parent: QWidget) -> None:
    """Send a dropped or opened file to the screen that takes its kind."""
    if is_bundle(path):
        spawn(parent, files.open_bundle(context, parent, path))
    elif path.suffix.lower() == ".gguf" or (path / "config.json").is_file():
        context.go(places.Models(file=path))
    else:
        context.go(places.Datasets(file=path))


async def _open_file(context: WindowContext, parent: QWidget) -> None:
    if path := await choose_file(parent, "Open chats, a dataset, a model or a shared result"):
        open_path(context, path, parent)


SECTIONS = (
    Section(
        "Home",
        "house",
        {
            places.Home: "studio.gui.home.screen:HomeScreen",
            places.PromptTest: "studio.gui.home.prompt_test:PromptTestScreen",
            places.Studies: "studio.gui.studies.screen:StudiesScreen",
        },
    ),
    Section("Prompts", "note-pencil", {places.Prompts: "studio.gui.prompts.screen:PromptsScreen"}),
    Section("Datasets", "chats", {places.Datasets: "studio.gui.datasets.screen:DatasetsScreen"}),
    Section("Models", "cube", {places.Models: "studio.gui.models.screen:ModelsScreen"}),
    Section(
        "Runs",
        "play-circle",
        {
            places.Runs: "studio.gui.runs.screen:RunsScreen",
            places.NewRun: "studio.gui.runs.new_run:NewRunScreen",
        },
    ),
    Section("Results", "chart-line", {places.Results: "studio.gui.results.screen:ResultsScreen"}),
    Section("Replay", "film-strip", {places.Replay: "studio.gui.replay.screen:ReplayScreen"}),
)

COMMANDS = (
    Command("File", "&Test my prompt…", going_to(places.PromptTest()), "Ctrl+T"),
    Command("File", "Run a &study…", going_to(places.Studies())),
    Command("File", "&New run…", going_to(places.NewRun()), "Ctrl+N"),
    Command("File", "&Open…", _open_file, "Ctrl+O"),
    Command("File", "S&hare a result…", lazily("studio.gui.sharing.dialog:share"), "Ctrl+E"),
    Command("File", "&Back up the workspace…", files.back_up),
    Command("File", "&Restore a backup…", restoring.restore),
    Command("Tools", "&Review replies…", lazily("studio.gui.review.dialog:open_review")),
)

WAYS_IN = (
    WayIn(
        "checks",
        "Test my prompt",
        "Paste a system prompt, add some chats, and see which rules break and at which turn.",
        going_to(places.PromptTest()),
    ),
    WayIn(
        "flask",
        "Run a study",
        "Put a model through a ready-made test from the research, with no chats of your own.",
        going_to(places.Studies()),
    ),
    WayIn(
        "folder-open",
        "Open a shared result",
        "Look through a .holdfast file that a colleague sent, or run it with your own model.",
        files.choose_bundle,
    ),
)
