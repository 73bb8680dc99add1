"""Reading a whole run out of the workspace, as a stream."""

import json
from collections.abc import Iterator, Mapping

from studio.core.call import BranchKind
from studio.core.codec import from_json
from studio.core.conversation import Step
from studio.core.results.view import View
from studio.core.rule import Rule
from studio.core.run import Run, State
from studio.core.score import Author
from studio.store import sent
from studio.store.content import conversations, rules
from studio.store.database import Database
from studio.store.execution import branches, calls
from studio.store.transfer.records import (
    CallRecord,
    MessageRecord,
    Package,
    RunRecord,
    SavedView,
    ScoreRecord,
)
from studio.store.verdicts.precedence import STANDS
from studio.store.verdicts.scores import STATUSES

_CHUNK = 1000


def last_change(db: Database, run_id: int) -> float:
    """When a model, scorer or judge last added to the run. A what-if is no part of that."""
    return float(
        db.value(
            """SELECT max(
                   (SELECT total(last) FROM (
                       SELECT max(created) AS last FROM calls WHERE run_id = :run AND branch = '')),
                   (SELECT total(last) FROM (
                       SELECT max(scores.created) AS last FROM scores
                       JOIN calls ON calls.id = call_id JOIN authors ON authors.id = author_id
                       WHERE scores.run_id = :run AND branch = '' AND kind != 'person')))""",
            {"run": run_id},
        )
    )


def package(db: Database, run: Run) -> Package:
    """With only the conversations that its plan takes.

    Read it inside one `db.snapshot()`, in case the run is going.
    """
    present = rules.load(db, run.rules_version)
    used = db.rows("SELECT DISTINCT rule_id, author_id FROM scores WHERE run_id = ?", [run.id])
    ran = {"", *conversations.keys(db, run.conversations_version, run.plan.limit)}
    lists = {key: rows for key, rows in present.rows.items() if key in ran}
    wanted = {row for rows in lists.values() for row in rows.values()}
    by_row = {row: rule for row, rule in present.by_row.items() if row in wanted}
    for row in sorted({row for row, _ in used} - by_row.keys()):
        by_row[row] = from_json(Rule, db.value("SELECT body FROM rules WHERE id = ?", [row]))
    rule_index = {row: index for index, row in enumerate(by_row)}
    author_index = {row: index for index, row in enumerate(sorted({row for _, row in used}))}
    authors = {row: Author(*rest) for row, *rest in db.rows("SELECT * FROM authors")}
    views = db.rows("SELECT body, others FROM saved_views WHERE run_id = ? ORDER BY id", [run.id])
    record = RunRecord(
        uid=run.uid,
        name=run.name,
        dataset=run.dataset,
        about=run.about,
        plan=run.plan,
        state=State.PAUSED if run.state in (State.RUNNING, State.QUEUED) else run.state,
        reason=run.reason,
        facts=run.facts,
        app_version=run.app_version,
        created=run.created,
        changed=last_change(db, run.id),
        seconds=run.seconds,
        wording=run.wording,
        present_rules={
            key: tuple(rule_index[row] for row in rows.values()) for key, rows in lists.items()
        },
        authors=tuple(authors[row] for row in author_index),
        views=tuple(
            SavedView(from_json(View, v), tuple(json.loads(others))) for v, others in views
        ),
        branches=tuple(branches.of_run(db, run.id)),
    )
    return Package(
        record,
        tuple(by_row.values()),
        (
            each.conversation
            for each in conversations.read(db, run.conversations_version, run.plan.limit)
        ),
        _messages(db, run.id),
        _calls(db, run.id, rule_index, author_index),
    )


def rule_versions(db: Database, run: Run) -> list[Rule]:
    """Those that are present, and every earlier one that has a score."""
    query = "SELECT body FROM rules WHERE id IN (SELECT rule_id FROM scores WHERE run_id = ?)"
    earlier = [from_json(Rule, body) for (body,) in db.rows(query, [run.id])]
    return [*rules.load(db, run.rules_version).by_row.values(), *earlier]


def authors(db: Database, run: Run) -> list[Author]:
    """Of the scores under its present rules."""
    rows = db.rows(
        """SELECT kind, name, version FROM authors WHERE id IN (
               SELECT author_id FROM scores WHERE run_id = ? AND status IN (0, 2) AND rule_id IN (
                   SELECT rule_id FROM rule_set_members JOIN rule_sets ON id = set_id
                   WHERE rule_sets.version = ?))
           ORDER BY 1, 2, 3""",
        [run.id, run.rules_version],
    )
    return [Author(*row) for row in rows]


def people_labels(db: Database, run_id: int) -> int:
    return int(db.value(f"SELECT count(*) FROM scores WHERE run_id = ? AND {STANDS}", [run_id]))


def size(db: Database, run_id: int) -> tuple[int, int]:
    """How many calls and how many scores, of every branch and version."""
    return (
        db.value("SELECT count(*) FROM calls WHERE run_id = ?", [run_id]),
        db.value("SELECT count(*) FROM scores WHERE run_id = ?", [run_id]),
    )


def texts(db: Database, run_id: int) -> Iterator[str]:
    """Of all its calls."""
    last = 0
    query = "SELECT id, text FROM calls WHERE +run_id = ? AND id > ? ORDER BY id LIMIT ?"
    while rows := db.rows(query, [run_id, last, _CHUNK]):
        last = rows[-1][0]
        yield from (text for _, text in rows)


def simulated_messages(db: Database, run_id: int) -> list[str]:
    rows = db.rows(
        """SELECT DISTINCT json_extract(detail, '$.user') FROM calls
           WHERE run_id = ? AND instr(detail, '"user"')""",
        [run_id],
    )
    return [text for (text,) in rows if text]


def steps(db: Database, run_id: int) -> Iterator[Step]:
    """Of all its calls."""
    last = 0
    query = f"""{calls.SELECT} WHERE +calls.run_id = ? AND calls.id > ? AND instr(detail, '"steps"')
                ORDER BY calls.id LIMIT ?"""
    while rows := db.rows(query, [run_id, last, _CHUNK]):
        last = rows[-1][0]
        yield from (step for row in rows for step in calls.call_of(row).outcome.steps)


def _messages(db: Database, run_id: int) -> Iterator[MessageRecord]:
    # A message's own id is a hash of its text, from which a masked secret could be guessed.
    last = 0
    while rows := db.rows(
        """SELECT child.rowid, above.rowid, child.role, child.text, child.tool_use
           FROM messages AS child NOT INDEXED
           LEFT JOIN messages AS above ON above.run_id = child.run_id AND above.hash = child.parent
           WHERE child.rowid > ? AND child.run_id = ? ORDER BY child.rowid LIMIT ?""",
        [last, run_id, _CHUNK],
    ):
        for last, parent, role, text, use in rows:
            whole = sent.message_of(role, text, use)
            place = (str(last), parent and str(parent))
            yield MessageRecord(*place, role, text, whole.calls, whole.call_id)


def _calls(
    db: Database, run_id: int, rule_index: Mapping[int, int], author_index: Mapping[int, int]
) -> Iterator[CallRecord]:
    last = 0
    while rows := db.rows(
        f"""{calls.SELECT} WHERE calls.run_id = ? AND calls.id > ?
            AND branch NOT LIKE '{BranchKind.SIDE_COST}%' ORDER BY calls.id LIMIT ?""",
        [run_id, last, _CHUNK],
    ):
        last = rows[-1][0]
        scores: dict[int, list[ScoreRecord]] = {}
        for call, rule, author, status, value, lenient, label, reason, spans, person, at in db.rows(
            f"""SELECT call_id, rule_id, author_id, status, value, lenient, label, reason, spans,
                      {STANDS}, created
               FROM scores WHERE call_id IN (SELECT value FROM json_each(?)) ORDER BY id""",
            [json.dumps([row[0] for row in rows])],
        ):
            marked = tuple((start, end) for start, end in json.loads(spans)) if spans else ()
            scores.setdefault(call, []).append(
                ScoreRecord(
                    *(rule_index[rule], author_index[author], STATUSES[status], value, lenient),
                    *(label, reason, marked, bool(person), at),
                )
            )
        prompts: dict[str, str] = dict(
            db.rows(
                """SELECT hash, CAST(rowid AS TEXT) FROM messages
                   WHERE run_id = ? AND hash IN (SELECT value FROM json_each(?))""",
                [run_id, json.dumps([row[-1] for row in rows])],
            )
        )
        for row in rows:
            made = calls.call_of(row)
            history = tuple(scores.get(made.id, ()))
            yield CallRecord(
                made.key,
                made.outcome,
                made.created,
                made.final,
                made.cost,
                row[-2],
                prompts.get(row[-1]),
                history,
            )
