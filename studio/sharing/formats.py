"""The kinds of file that runs can leave in. A new one is a writer, and an entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.core.run import Wording
from studio.core.system.files import OutputKind
from studio.sharing import recognising

if TYPE_CHECKING:
    from studio.sharing.outgoing import Outgoing

Writer = Callable[["Outgoing", Path, Progress], tuple[str, ...]]
"""Returns what the sender should know about the file."""


@dataclass(frozen=True, slots=True)
class ExportFormat:
    suffix: str
    title: str
    purpose: str
    holds: Literal["everything", "conversations", "replies", "figures"]
    writer: str
    """Named, not imported, since some need libraries that are slow to load."""
    output: OutputKind
    usual_text: Wording = Wording.WHOLE
    """A report is passed around, so it is masked. A bundle or a table is the data itself."""

    def write(self, leaving: "Outgoing", path: Path, progress: Progress) -> tuple[str, ...]:
        write: Writer = resolve_name(f"studio.sharing.{self.writer}")
        return write(leaving, path, progress)


BUNDLE = ".holdfast"
FORMATS = (
    ExportFormat(
        ".html",
        "Web report",
        "Opens in any browser",
        "conversations",
        "report.page:write",
        OutputKind("web report", recognising.report),
        Wording.MASKED,
    ),
    ExportFormat(
        ".pdf",
        "PDF summary",
        "The answer on page one",
        "figures",
        "report.pdf:write",
        OutputKind("PDF summary", recognising.pdf),
        Wording.MASKED,
    ),
    ExportFormat(
        BUNDLE,
        "Bundle",
        "Opens whole in Holdfast",
        "everything",
        "bundle.packing:pack",
        OutputKind("bundle", recognising.bundle),
    ),
    ExportFormat(
        ".xlsx",
        "Excel workbook",
        "Figures and scores",
        "replies",
        "tables.workbook:write_workbook",
        OutputKind("workbook of scores", recognising.workbook),
    ),
    ExportFormat(
        ".csv",
        "CSV table",
        "A row for each score",
        "replies",
        "tables.plain:write_csv",
        OutputKind("table of scores", recognising.table),
    ),
    ExportFormat(
        ".jsonl",
        "JSON Lines",
        "For programs",
        "replies",
        "tables.plain:write_lines",
        OutputKind("table of scores", recognising.lines),
    ),
)


def format_of(path: Path) -> ExportFormat:
    for each in FORMATS:
        if path.name.lower().endswith(each.suffix):
            return each
    suffixes = ", ".join(each.suffix for each in FORMATS)
    raise HoldfastError(f"{path.name} must end in one of {suffixes}, to name the format.")
