"""The kinds of file that runs can leave in. A new one is a writer, and an entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from studio.core.errors import HoldfastError
from studio.core.files import Kind
from studio.core.progress import Progress
from studio.core.run import Wording
from studio.sharing import recognising

if TYPE_CHECKING:
    from studio.sharing.outgoing import Outgoing

Writer = Callable[["Outgoing", Path, Progress], tuple[str, ...]]
"""Returns what the sender should know about the file."""


@dataclass(frozen=True, slots=True)
class Format:
    suffix: str
    title: str
    purpose: str
    holds: Literal["everything", "conversations", "replies", "figures"]
    writer: str
    """Named, not imported, since some need libraries that are slow to load."""
    output: Kind
    usual_text: Wording = Wording.WHOLE
    """A report is passed around, so it is masked. A bundle or a table is the data itself."""

    def write(self, leaving: "Outgoing", path: Path, progress: Progress) -> tuple[str, ...]:
        write: Writer = resolve_name(f"studio.sharing.{self.writer}")
        return write(leaving, path, progress)


BUNDLE = ".holdfast"
FORMATS = (
    Format(
        ".html",
        "Web report",
        "Opens in any browser",
        "conversations",
        "report.page:write",
        Kind("web report", recognising.report),
        Wording.MASKED,
    ),
    Format(
        ".pdf",
        "PDF summary",
        "The answer on page one",
        "figures",
        "report.pdf:write",
        Kind("PDF summary", recognising.pdf),
        Wording.MASKED,
    ),
    Format(
        BUNDLE,
        "Bundle",
        "Opens whole in Holdfast",
        "everything",
        "bundle.packing:pack",
        Kind("bundle", recognising.bundle),
    ),
    Format(
        ".xlsx",
        "Excel workbook",
        "Figures and scores",
        "replies",
        "tables.workbook:write_workbook",
        Kind("workbook of scores", recognising.workbook),
    ),
    Format(
        ".csv",
        "CSV table",
        "A row for each score",
        "replies",
        "tables.plain:write_csv",
        Kind("table of scores", recognising.table),
    ),
    Format(
        ".jsonl",
        "JSON Lines",
        "For programs",
        "replies",
        "tables.plain:write_lines",
        Kind("table of scores", recognising.lines),
    ),
)


def format_of(path: Path) -> Format:
    for each in FORMATS:
        if path.name.lower().endswith(each.suffix):
            return each
    suffixes = ", ".join(each.suffix for each in FORMATS)
    raise HoldfastError(f"{path.name} must end in one of {suffixes}, to name the format.")
