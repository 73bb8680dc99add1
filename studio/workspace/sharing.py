"""`Workspace.sharing`: exports, bundles from elsewhere, and backups."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.run import Plan
from studio.core.system.files import writing
from studio.core.variants import for_models
from studio.sharing.bundle.opening import Opened, open_bundle
from studio.sharing.formats import ExportFormat, format_of
from studio.sharing.outgoing import Outgoing, Terms
from studio.sharing.preview import ExportPreview, preview, privacy_notes
from studio.store import work
from studio.store.execution import runs
from studio.store.maintenance import backups
from studio.store.transfer import origins
from studio.store.transfer.origins import Origin
from studio.workspace.cut_offs import settle_cut_offs
from studio.workspace.results import ResultsApi, RunNames
from studio.workspace.services import Services


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path
    notes: tuple[str, ...]
    """What the sender should know, such as that a report left conversations out."""
    privacy: tuple[str, ...] = ()
    """Which personal details left, and which were held back."""


class SharingApi:
    def __init__(self, services: Services, results: ResultsApi) -> None:
        self._services = services
        self._db = services.db
        self._grader = services.grader
        self._results = results

    def export(
        self,
        run: RunNames,
        path: str | PathLike[str],
        terms: Terms | None = None,
        progress: Progress | None = None,
        *,
        force: bool = False,
    ) -> Exported:
        """Write a run, or several, in the format that the file's suffix names.

        Without `force`, the only file that it replaces is an earlier export in that format.
        """
        path, progress = self._outside(path), progress or Progress()
        with work.under_way(self._db, "export"):
            kind = format_of(path)
            leaving = self._outgoing(run, kind, terms, progress)
            with writing(path, kind.output, force=force) as draft:
                notes = kind.write(leaving, draft, progress)
            return Exported(path, notes, privacy_notes(leaving, kind))

    def preview(
        self, run: RunNames, path: str | PathLike[str], terms: Terms | None = None
    ) -> ExportPreview:
        """What `export` would let go. Nothing is written, and a bare suffix will do as the path."""
        kind = format_of(Path(path))
        return preview(self._outgoing(run, kind, terms, Progress()), kind)

    def open_bundle(self, path: str | PathLike[str], progress: Progress | None = None) -> Opened:
        """Add its runs and their datasets. Of a run that is here already, only new labels."""
        opened = open_bundle(self._db, Path(path), progress or Progress())
        settle_cut_offs(self._services, (r.id for r in opened.runs if r.name in opened.added))
        return opened

    def origin(self, run: str) -> Origin | None:
        """None for a run that was made in this workspace."""
        return origins.of_run(self._db, runs.get(self._db, run).id)

    def dataset_of(self, run: str) -> str:
        """A dataset with just the run's conversations and rules, added if there is none now."""
        found = runs.get(self._db, run)
        found.check_whole()
        return origins.dataset_of(self._db, found.id, found.dataset, found.about)

    def plan_again(self, run: str, models: Sequence[Model], judge: Model | None = None) -> Plan:
        """The run's plan for other models. None of its own is kept, and neither is its judge."""
        found = runs.get(self._db, run)
        plan = found.plan
        setups = for_models(plan.setups, models, found.about.advice)
        return Plan(setups, plan.repeats, plan.limit, judge)

    def backup(
        self, path: str | PathLike[str], progress: Progress | None = None, *, force: bool = False
    ) -> None:
        """Copy the whole workspace, as it is at one moment, to one file. Keys are not in it.

        Without `force`, the only file that it replaces is an earlier backup of this workspace.
        """
        backups.back_up(self._db, self._outside(path), progress or Progress(), force=force)

    def restore(self, path: str | PathLike[str], progress: Progress | None = None) -> Path:
        """Put a backup in place of all that is here. Returns a new backup of what was replaced."""
        replaced = backups.restore(self._db, self._outside(path), progress or Progress())
        settle_cut_offs(self._services)
        return replaced

    def _outside(self, given: str | PathLike[str]) -> Path:
        path, own = Path(given), self._db.path
        if path.resolve() in (own, *(Path(f"{own}-{part}") for part in ("wal", "shm"))):
            raise HoldfastError(f"{path} is the open workspace itself. Choose another file.")
        if path.is_dir():
            raise HoldfastError(f"{path} is a folder. Name a file.")
        return path

    def _outgoing(
        self, run: RunNames, kind: ExportFormat, terms: Terms | None, progress: Progress
    ) -> Outgoing:
        names = [run] if isinstance(run, str) else list(dict.fromkeys(run))
        if not names:
            raise HoldfastError("Name a run to export.")
        found = [runs.get(self._db, name) for name in names]
        return Outgoing(
            self._db,
            self._grader,
            found,
            terms or Terms(),
            kind.usual_text,
            lambda view: self._results.table(names, view, progress),
        )
