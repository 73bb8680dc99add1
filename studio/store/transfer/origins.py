"""Where a run that came in a bundle came from, and the dataset on which to run it again."""

import time
from dataclasses import dataclass

from studio.core.dataset import About
from studio.core.language import names
from studio.store.content import datasets
from studio.store.database import Database


@dataclass(frozen=True, slots=True)
class Origin:
    file: str
    """The bundle's name. Empty for the sample that comes with Holdfast."""
    sender: str
    """As the bundle gives it, which proves nothing. It may be empty."""
    opened: float

    def __str__(self) -> str:
        if not self.file:
            return "This sample came with Holdfast."
        day = time.strftime("%d %b %Y", time.localtime(self.opened)).lstrip("0")
        signed = f", signed “{self.sender}”" if self.sender else ""
        return f"Opened from {self.file} on {day}{signed}."


def add(db: Database, run_id: int, origin: Origin) -> None:
    row = [run_id, origin.file, origin.sender, origin.opened]
    db.write("INSERT INTO arrivals VALUES (?, ?, ?, ?)", row)


def of_run(db: Database, run_id: int) -> Origin | None:
    row = db.row("SELECT file, sender, opened FROM arrivals WHERE run_id = ?", [run_id])
    return Origin(*row) if row else None


def dataset_of(db: Database, run_id: int, name: str, about: About) -> str:
    """The name of a dataset with just what the run has, made if there is none."""
    with db.transaction():
        [versions] = db.rows(
            """SELECT sets.version, rule_sets.version FROM runs
               JOIN conversation_sets AS sets ON sets.id = conversation_set_id
               JOIN rule_sets ON rule_sets.id = rule_set_id WHERE runs.id = ?""",
            [run_id],
        )
        every = datasets.every(db)
        for each in sorted(every, key=lambda each: each.name != name):
            same = (each.conversations_version, each.rules_version) == versions
            if same and each.name.startswith(name):
                return each.name
        name = names.unused(name, [each.name for each in every])
        datasets.add(db, name, versions[0], versions[1], about)
        return name
