"""Opening a bundle: adding the runs that are new, and the new labels on those that are not."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from studio.core.codec import digest
from studio.core.conversation import Conversation
from studio.core.language import names
from studio.core.language.text import counted, listed, well_formed
from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.core.run import MOST_REPEATS, Plan, Run, State, Wording
from studio.core.system.paths import shipped
from studio.sharing.bundle.archive import BundleReader, reading
from studio.store.arrays import columns
from studio.store.database import Database
from studio.store.execution import runs
from studio.store.transfer import incoming, outgoing
from studio.store.transfer.origins import Origin
from studio.store.transfer.records import CallRecord, MessageRecord, Package, RunRecord

_FULLNESS = (Wording.OMITTED, Wording.MASKED, Wording.WHOLE)


@dataclass(frozen=True, slots=True)
class Opened:
    runs: tuple[Run, ...]
    """Every run of the bundle, as it now is in the workspace."""
    added: tuple[str, ...]
    """The names of those that were not there before."""
    labels: int
    """People's labels that were merged into runs already there."""
    unmatched_labels: int
    """Labels left out, since their reply or their version of the rule is not in the run here."""

    def __str__(self) -> str:
        parts = [f"Added {listed(self.added)}."] if self.added else []
        if self.labels:
            parts.append(f"Merged {counted(self.labels, 'label')}.")
        if self.unmatched_labels:
            parts.append(
                f"Left out {counted(self.unmatched_labels, 'label')} of replies or rules that "
                "differ here."
            )
        return " ".join(parts) or "All of it is here already."


def open_bundle(db: Database, path: Path, progress: Progress) -> Opened:
    uids: list[str] = []
    new: list[str] = []
    labels = unmatched = 0
    with (
        reading(path, progress) as reader,
        incoming.arriving(db, _origin(path, reader)) as arrivals,
    ):
        for number in range(1, reader.manifest.runs + 1):
            package = _package(reader, number)
            record = package.run
            here = runs.with_uid(db, record.uid)
            if here and _holds_more(db, record, here):
                # A bundle never changes a run's replies or verdicts: the fuller one stands beside.
                record = replace(
                    record, uid=digest(record.uid, str(record.changed), record.wording)
                )
                here = runs.with_uid(db, record.uid)
            if here:
                merged, left = arrivals.add_labels(here, package)
                labels, unmatched = labels + merged, unmatched + left
            else:
                arrivals.add(replace(package, run=record))
                new.append(record.uid)
            uids.append(record.uid)
    found = tuple(run for uid in uids if (run := runs.with_uid(db, uid)))
    added = [run for run in found if run.uid in new]
    for run in added:
        columns.pack(db, run.id)
    return Opened(found, tuple(run.name for run in added), labels, unmatched)


def _origin(path: Path, reader: BundleReader) -> Origin:
    file = "" if path.is_relative_to(shipped("resources")) else well_formed(path.name)
    return Origin(file, " ".join(reader.manifest.sender.split())[: names.LONGEST], time.time())


def _holds_more(db: Database, record: RunRecord, here: Run) -> bool:
    fuller = _FULLNESS.index(record.wording) > _FULLNESS.index(here.wording)
    return fuller or record.changed > outgoing.last_change(db, here.id)


def _without_definitions(plan: Plan) -> Plan:
    """Holdfast writes none into a bundle, and no sender may aim a reader's requests with one."""
    setups = tuple(replace(s, model=replace(s.model, definition="")) for s in plan.setups)
    return replace(plan, setups=setups, judge=plan.judge and replace(plan.judge, definition=""))


def _package(reader: BundleReader, number: int) -> Package:
    [record] = reader.rows(f"{number}/run.jsonl", RunRecord)
    plan = record.plan
    if (
        not 1 <= len({setup.name for setup in plan.setups}) == len(plan.setups)
        or not 1 <= plan.repeats <= MOST_REPEATS
        or (plan.limit is not None and plan.limit < 1)
        or record.state in (State.RUNNING, State.QUEUED)
    ):
        raise ValueError(f"the plan of run {number} cannot be")
    record = replace(
        record,
        name=names.checked(record.name, "run"),
        plan=_without_definitions(plan),
        dataset=names.checked(record.dataset, "dataset"),
    )
    return Package(
        record,
        tuple(reader.rows(f"{number}/rules.jsonl", Rule)),
        reader.rows(f"{number}/conversations.jsonl", Conversation),
        reader.rows(f"{number}/messages.jsonl", MessageRecord),
        reader.rows(f"{number}/calls.jsonl", CallRecord),
    )
