"""Writing a run from elsewhere into the workspace, or only the labels that are new in it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from studio.core.call import BranchKind, Call, CallKey
from studio.core.codec import to_json
from studio.core.language import names
from studio.core.rule import RuleSet
from studio.core.run import Run, Wording
from studio.core.score import Status
from studio.store import sent, work
from studio.store.content import conversations, rules
from studio.store.database import Database
from studio.store.execution import branches, calls, runs, views
from studio.store.execution.calls import ThreadRows
from studio.store.transfer import origins
from studio.store.transfer.origins import Origin
from studio.store.transfer.records import CallRecord, Package, RunRecord, ScoreRecord
from studio.store.verdicts import scores

T = TypeVar("T")
_CHUNK = 300
_INSERT_SCORE = """
    INSERT INTO scores (run_id, call_id, rule_id, status, value, lenient, by_person, author_id,
                        created, label, spans, reason)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""


def _chunks(items: Iterable[T]) -> Iterator[list[T]]:
    stream = iter(items)
    while chunk := list(islice(stream, _CHUNK)):
        yield chunk


class _Names:
    """The rows that a package's names and indexes stand for in one run."""

    def __init__(self, db: Database, run_id: int, version: str, package: Package) -> None:
        self.run_id = run_id
        self.setups = runs.setup_rows(db, run_id)
        self.conversations = conversations.rows_by_key(db, version)
        self.rules: list[int] = []
        for chunk in _chunks(package.rules):
            with db.transaction():
                self.rules += [rules.add_one(db, rule) for rule in chunk]
        self._db = db
        self._authors = package.run.authors
        self._author_rows: dict[int, int] = {}

    def place(self, key: CallKey) -> ThreadRows:
        thread = key.thread
        if thread.setup not in self.setups or thread.conversation not in self.conversations:
            raise ValueError(f"a call is of “{thread.setup}” on “{thread.conversation}”")
        row, turns = self.conversations[thread.conversation]
        if not 1 <= key.turn <= turns or thread.repeat < 1 or key.round < 0:
            raise ValueError(f"a call is of turn {key.turn} of “{thread.conversation}”")
        return ThreadRows(self.run_id, self.setups[thread.setup], row)

    def add_scores(self, found: Iterable[tuple[int, ScoreRecord]]) -> None:
        self._db.write_many(_INSERT_SCORE, [self._row(call_id, score) for call_id, score in found])

    def _row(self, call_id: int, score: ScoreRecord) -> tuple[object, ...]:
        if score.status is Status.SCORED and score.value is None:
            raise ValueError("a score has no value")
        author = self._authors[score.author]
        if score.author not in self._author_rows:
            self._author_rows[score.author] = scores.author_row(self._db, author)
        return (
            *(self.run_id, call_id, self.rules[score.rule], scores.CODES[score.status]),
            *(score.value, score.lenient, score.overrides and author.kind == "person"),
            *(self._author_rows[score.author], score.created, score.label),
            *(json.dumps(score.spans) if score.spans else "", score.reason),
        )


class Arrivals:
    """Writes in small transactions, but nothing shows until `publish`, and a failure undoes it.

    Raises ValueError or LookupError where a package contradicts itself.
    """

    def __init__(self, db: Database, locks: ExitStack, origin: Origin) -> None:
        self._db = db
        self._origin = origin
        self._locks = locks
        self.hidden: list[tuple[int, RunRecord]] = []
        self.versions: list[str] = []
        self._labels: list[tuple[_Names, list[tuple[int, ScoreRecord]]]] = []
        self._views: list[tuple[int, RunRecord]] = []

    def add(self, package: Package) -> None:
        db, record = self._db, package.run
        self.versions.append(version := conversations.save(db, package.conversations))
        lists = {k: tuple(package.rules[i] for i in v) for k, v in record.present_rules.items()}
        rules_version = rules.save(db, RuleSet(lists.pop("", ()), lists))
        total = conversations.turns_total(db, version, record.plan)
        with db.transaction():
            run_id = runs.add_hidden(db, record.uid, version, rules_version)
            self._locks.enter_context(db.lock(f"run-{run_id}"))
            runs.set_plan(db, run_id, record.plan, total)
        self.hidden.append((run_id, record))
        self._views.append((run_id, record))
        known = _Names(db, run_id, version, package)
        for setup, row in known.setups.items():
            runs.set_facts(db, row, record.facts.get(setup, {}))
        renamed = {
            branch.thread.branch: branches.add(
                db,
                known.place(CallKey(branch.thread, branch.change.turn)),
                branch.thread.repeat,
                branch.change,
            ).thread.branch
            for branch in record.branches
        }
        for messages in _chunks(package.messages):
            db.write_many(
                f"INSERT {sent.INSERT}",
                [
                    (run_id, m.id, m.parent, m.role, m.text, sent.tool_use(m.calls, m.call_id))
                    for m in messages
                ],
            )
        for chunk in _chunks(package.calls):
            with db.transaction():
                ids = [self._add_call(known, renamed, each, record.plan.repeats) for each in chunk]
                known.add_scores(
                    (i, score) for i, each in zip(ids, chunk, strict=True) for score in each.scores
                )

    def _add_call(
        self, known: _Names, renamed: Mapping[str, str], record: CallRecord, repeats: int
    ) -> int:
        key = record.key
        if key.thread.repeat > repeats:
            raise ValueError(f"a call is of repeat {key.thread.repeat}")
        if key.thread.kind is BranchKind.WHAT_IF:
            key = replace(key, thread=replace(key.thread, branch=renamed[key.thread.branch]))
        call = Call(0, key, record.outcome, record.final, record.cost, record.created)
        return calls.insert(self._db, known.place(key), call, record.cost_bound, record.prompt)

    def add_labels(self, run: Run, package: Package) -> tuple[int, int]:
        """Take people's scores that the run lacks. Returns how many, and how many fit nothing."""
        known = _Names(self._db, run.id, run.conversations_version, package)
        people = {i for i, author in enumerate(package.run.authors) if author.kind == "person"}
        found: list[tuple[int, ScoreRecord]] = []
        unmatched = 0
        for record in package.calls:
            labels = [score for score in record.scores if score.author in people]
            call_id = self._same_call(known, record) if labels else None
            for label in labels:
                # One score of a reply is told from the others by when it was given.
                given = self._db.rows(
                    "SELECT created, rule_id FROM scores WHERE call_id = ?", [call_id]
                )
                if any(created == label.created for created, _ in given):
                    continue
                if call_id is None or all(row != known.rules[label.rule] for _, row in given):
                    unmatched += 1
                elif label.overrides:
                    found.append((call_id, label))
        self._labels.append((known, found))
        self._views.append((run.id, package.run))
        return len(found), unmatched

    def _same_call(self, known: _Names, record: CallRecord) -> int | None:
        try:
            place = known.place(record.key)
        except ValueError:
            return None
        made = calls.of_thread(self._db, place, record.key.thread.repeat)
        return next(
            (c.id for c in made if (c.key, c.created) == (record.key, record.created)), None
        )

    def publish(self) -> None:
        db = self._db
        with db.transaction():
            for run_id, record in self.hidden:
                self._reveal(run_id, record)
            for known, found in self._labels:
                known.add_scores(found)
            for run_id, record in self._views:
                have = {listed.view.title for listed in views.of_run(db, run_id)}
                for saved in record.views:
                    if saved.view.title not in have:
                        views.save(db, run_id, saved.view, saved.others)
        self.hidden, self.versions = [], []

    def _reveal(self, run_id: int, record: RunRecord) -> None:
        db = self._db
        whole = record.wording is Wording.WHOLE
        dataset = origins.dataset_of(db, run_id, record.dataset, record.about) if whole else None
        origins.add(db, run_id, self._origin)
        db.write(
            """UPDATE runs SET name = ?, dataset_id = (SELECT id FROM datasets WHERE name = ?),
                   dataset_name = ?, about = ?, state = ?, reason = ?, wording = ?,
                   app_version = ?, seconds = ?, created = ?
               WHERE id = ?""",
            [
                *(names.unused(record.name, runs.every_name(db)), dataset, record.dataset),
                *(to_json(record.about), record.state, record.reason, record.wording),
                *(record.app_version, record.seconds, record.created, run_id),
            ],
        )


@contextmanager
def arriving(db: Database, origin: Origin) -> Iterator[Arrivals]:
    with work.under_way(db, "bundle"), db.lock("bundles"), ExitStack() as locks:
        runs.drop_abandoned(db)
        arrivals = Arrivals(db, locks, origin)
        try:
            yield arrivals
            arrivals.publish()
        except (sqlite3.IntegrityError, OverflowError) as error:
            raise ValueError("something is in it twice, or is out of range") from error
        finally:
            _undo(db, [run_id for run_id, _ in arrivals.hidden], arrivals.versions)


def _undo(db: Database, run_ids: Sequence[int], versions: Sequence[str]) -> None:
    for run_id in run_ids:
        runs.delete(db, run_id)
    for version in versions:
        conversations.release(db, version)
