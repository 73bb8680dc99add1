"""Runs and their Setups: the plan, the state, and who is executing it."""

import json
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from filelock import Timeout

from studio import __version__
from studio.core.codec import from_json, to_json
from studio.core.dataset import About
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.model import Setup
from studio.core.run import Plan, Run, State, Wording
from studio.store import work
from studio.store.content import conversations
from studio.store.database import Database, Row
from studio.store.verdicts import carried_labels

INTERRUPTED = "Holdfast stopped before this run had finished. Nothing that was answered is lost."

RESCORING_STOPPED = (
    "Scoring this run again was stopped partway. Every reply is here, but some may still have "
    "their earlier verdicts. Score it again to finish."
)

_RESCORING = "rescoring"
"""Stored for a finished run that is being gone over again. A kill then leaves it finished."""
HIDDEN = "hidden"
"""The state of a run that is still being read from a bundle, or being deleted."""

_SELECT = f"""
    SELECT runs.id, uid, runs.name, coalesce(datasets.name, dataset_name), sets.version,
           rule_sets.version, runs.about, plan, state, reason, app_version, runs.created, seconds,
           conversation_count, is_foreign, wording
    FROM runs
    JOIN conversation_sets AS sets ON sets.id = runs.conversation_set_id
    JOIN rule_sets ON rule_sets.id = runs.rule_set_id
    LEFT JOIN datasets ON datasets.id = dataset_id
    WHERE state != '{HIDDEN}'
"""


def _run(db: Database, row: Row) -> Run:
    run_id, uid, name, dataset, chats, rules, about, plan, state, reason, *rest = row
    app_version, created, seconds, size, foreign, wording = rest
    setups = db.rows("SELECT name, body, facts FROM setups WHERE run_id = ? ORDER BY id", [run_id])
    if state in (State.RUNNING, _RESCORING) and not _is_held(db, run_id):
        # Its process may have ended properly since the row was read.
        ended = db.row("SELECT state, reason FROM runs WHERE id = ?", [run_id])
        if ended and ended[0] != state:
            state, reason = ended
        elif state == _RESCORING:
            state, reason = State.FINISHED, RESCORING_STOPPED
        else:
            state, reason = State.PAUSED, INTERRUPTED
    return Run(
        id=run_id,
        uid=uid,
        name=name,
        dataset=dataset,
        conversations_version=chats,
        rules_version=rules,
        about=from_json(About, about),
        plan=replace(
            from_json(Plan, plan), setups=tuple(from_json(Setup, body) for _, body, _ in setups)
        ),
        state=State.RUNNING if state == _RESCORING else State(state),
        reason=reason,
        facts={setup: json.loads(facts) for setup, _, facts in setups},
        app_version=app_version,
        created=created,
        seconds=seconds,
        conversation_count=size,
        foreign=bool(foreign),
        wording=Wording(wording),
    )


def every(db: Database) -> list[Run]:
    """The newest first."""
    return [_run(db, row) for row in db.rows(f"{_SELECT} ORDER BY runs.id DESC")]


def every_name(db: Database) -> list[str]:
    query = "SELECT name FROM runs WHERE state != ? ORDER BY id DESC"
    return [name for (name,) in db.rows(query, [HIDDEN])]


def get(db: Database, name: str) -> Run:
    row = db.row(f"{_SELECT} AND runs.name = ?", [name])
    if row is None:
        raise names.unknown(name, "run", every_name(db))
    return _run(db, row)


def with_uid(db: Database, uid: str) -> Run | None:
    row = db.row(f"{_SELECT} AND uid = ?", [uid])
    return _run(db, row) if row else None


def again(db: Database, run: Run) -> Run:
    """The run as it is now, whatever it has been renamed to."""
    row = db.row(f"{_SELECT} AND runs.id = ?", [run.id])
    if row is None:
        raise HoldfastError(f"The run “{run.name}” has been deleted.")
    return _run(db, row)


def add(
    db: Database, name: str, dataset: str, plan: Plan, turns_total: int, version: str = ""
) -> Run:
    """A `version` of some of the dataset's conversations, or of another order, is taken instead."""
    with db.transaction():
        if name in every_name(db):
            raise names.taken(name, "run")
        added = db.write(
            """INSERT INTO runs (uid, name, dataset_id, dataset_name, conversation_set_id,
                   rule_set_id, about, plan, turns_total, state, app_version, created)
               SELECT ?, ?, id, name, conversation_set_id, rule_set_id, about, '', 0, ?, ?, ?
               FROM datasets WHERE name = ?""",
            [uuid.uuid4().hex, name, State.QUEUED, __version__, time.time(), dataset],
        )
        if not added.rowcount:
            raise HoldfastError(f"The dataset “{dataset}” has been deleted.")
        db.write(
            """UPDATE runs SET conversation_set_id = sets.id FROM conversation_sets AS sets
               WHERE runs.id = ? AND sets.version = ?""",
            [added.lastrowid, version],
        )
        set_plan(db, added.lastrowid or 0, plan, turns_total)
    return get(db, name)


def set_plan(db: Database, run_id: int, plan: Plan, turns_total: int) -> None:
    with db.transaction():
        db.write(
            "UPDATE runs SET plan = ?, turns_total = ? WHERE id = ?",
            [to_json(replace(plan, setups=())), turns_total, run_id],
        )
        db.write_many(
            """INSERT INTO setups (run_id, name, body) VALUES (?, ?, ?)
               ON CONFLICT (run_id, name) DO UPDATE SET body = excluded.body""",
            ((run_id, setup.name, to_json(setup)) for setup in plan.setups),
        )


def setup_rows(db: Database, run_id: int) -> dict[str, int]:
    return dict(db.rows("SELECT name, id FROM setups WHERE run_id = ? ORDER BY id", [run_id]))


def unasked_setups(db: Database, run_id: int) -> set[str]:
    """The names of those that have no call."""
    query = """SELECT name FROM setups WHERE run_id = ?
               AND NOT EXISTS (SELECT 1 FROM calls WHERE setup_id = setups.id)"""
    return {name for (name,) in db.rows(query, [run_id])}


def drop_setups(db: Database, run_id: int, dropped: Iterable[str]) -> None:
    with db.transaction():
        db.write_many(
            "DELETE FROM setups WHERE run_id = ? AND name = ?", ((run_id, each) for each in dropped)
        )
        db.write("UPDATE runs SET edition = edition + 1 WHERE id = ?", [run_id])


def set_facts(db: Database, setup_row: int, facts: Mapping[str, str]) -> None:
    db.write("UPDATE setups SET facts = ? WHERE id = ?", [json.dumps(dict(facts)), setup_row])


def set_state(db: Database, run_id: int, state: State, reason: str = "") -> None:
    """A finished run becomes paused only where a person asks, or a `reason` calls for one."""
    with db.transaction():
        was, wished = db.row("SELECT state, wish FROM runs WHERE id = ?", [run_id]) or ("", None)
        stored: str = state
        if state is State.RUNNING and was in (State.FINISHED, _RESCORING):
            stored = _RESCORING
        elif state is State.FINISHED:
            reason = ""
        elif was == _RESCORING and not wished and reason in ("", INTERRUPTED):
            stored, reason = State.FINISHED, RESCORING_STOPPED
        db.write(
            "UPDATE runs SET state = ?, reason = ?, wish = NULL WHERE id = ?",
            [stored, reason, run_id],
        )


def wish(db: Database, run_id: int) -> State | None:
    found = db.value("SELECT wish FROM runs WHERE id = ?", [run_id])
    return State(found) if found else None


def add_seconds(db: Database, run_id: int, seconds: float) -> None:
    db.write("UPDATE runs SET seconds = seconds + ? WHERE id = ?", [seconds, run_id])


def set_rules(db: Database, run_id: int, rules_version: str) -> None:
    with db.transaction():
        carried_labels.carry_over(db, run_id, rules_version)
        db.write(
            """UPDATE runs SET rule_set_id = sets.id, edition = edition + 1 FROM rule_sets AS sets
               WHERE runs.id = ? AND sets.version = ? AND rule_set_id != sets.id""",
            [run_id, rules_version],
        )


def set_foreign(db: Database, run_id: int, foreign: bool) -> None:
    db.write("UPDATE runs SET is_foreign = ? WHERE id = ?", [foreign, run_id])


def has_dataset(db: Database, run_id: int) -> bool:
    """False once the dataset that it was made from has been deleted."""
    return db.value("SELECT dataset_id FROM runs WHERE id = ?", [run_id]) is not None


def rename(db: Database, run_id: int, name: str) -> None:
    if not db.write("UPDATE OR IGNORE runs SET name = ? WHERE id = ?", [name, run_id]).rowcount:
        raise names.taken(name, "run")


def delete(db: Database, run_id: int) -> None:
    set_id = db.value("SELECT conversation_set_id FROM runs WHERE id = ?", [run_id])
    work.note_erasure(db)
    # Hidden first and then removed in pieces, so that a large run holds up no other writer.
    db.write(
        "UPDATE runs SET state = ?, name = '#' || id, uid = '#' || id WHERE id = ?",
        [HIDDEN, run_id],
    )
    while db.write(
        "DELETE FROM calls WHERE id IN (SELECT id FROM calls WHERE run_id = ? LIMIT 1000)", [run_id]
    ).rowcount:
        pass
    db.write("DELETE FROM runs WHERE id = ?", [run_id])
    conversations.drop_if_unused(db, set_id)


def held(db: Database, run: Run) -> AbstractContextManager[None]:
    """Be the only one, in any process, to work on the run."""
    busy = f"The run “{run.name}” is already going, here or in another Holdfast. Pause it first."
    return _alone(db, "run", run, busy)


def held_for_diagnosis(db: Database, run: Run) -> AbstractContextManager[None]:
    """Two at once would pay for the same questions, and store them under the same keys."""
    busy = f"“{run.name}” is being diagnosed, here or in another Holdfast. Let that finish first."
    return _alone(db, "diagnosis", run, busy)


@contextmanager
def _alone(db: Database, kind: work.Kind, run: Run, busy: str) -> Iterator[None]:
    db.check_writable()
    lock = db.lock(f"{kind}-{run.id}")
    try:
        # Someone who only looks whether it is held takes the lock for an instant.
        lock.acquire(timeout=0.5)
    except Timeout:
        raise HoldfastError(busy) from None
    try:
        with work.under_way(db, kind):
            if kind == "run":
                _settle_killed_rescoring(db, run.id)
            yield
    finally:
        lock.release()


def _settle_killed_rescoring(db: Database, run_id: int) -> None:
    db.write(
        "UPDATE runs SET state = ?, reason = ?, wish = NULL WHERE id = ? AND state = ?",
        [State.FINISHED, RESCORING_STOPPED, run_id, _RESCORING],
    )


def _is_held(db: Database, run_id: int) -> bool:
    try:
        with db.lock(f"run-{run_id}").acquire(timeout=0):
            return False
    except Timeout:
        return True
    except OSError:
        # Nothing can be written on this disk, so no run is going on it.
        return False


def stop(db: Database, run: Run, state: State) -> None:
    """Put a run that is waiting in this state, or ask the process executing it to stop in it."""
    db.write(
        f"""UPDATE runs SET wish = :state,
                state = iif(state = '{_RESCORING}' OR state = 'running' AND :held, state, :state)
            WHERE id = :id AND state != 'finished'""",
        {"state": state, "id": run.id, "held": _is_held(db, run.id)},
    )


def drop_abandoned(db: Database) -> None:
    """Remove the hidden runs that a killed process left behind."""
    for (run_id,) in db.rows("SELECT id FROM runs WHERE state = ?", [HIDDEN]):
        if not _is_held(db, run_id):
            delete(db, run_id)


def add_hidden(db: Database, uid: str, conversations_version: str, rules_version: str) -> int:
    """The start of a run from a bundle."""
    added = db.write(
        """INSERT INTO runs (uid, name, dataset_name, conversation_set_id, rule_set_id, about, plan,
               turns_total, state, is_foreign, app_version, created)
           VALUES (:uid, '#' || :uid, '', (SELECT id FROM conversation_sets WHERE version = :chats),
               (SELECT id FROM rule_sets WHERE version = :rules), '', '', 0, :state, 1, '', 0)""",
        {"uid": uid, "chats": conversations_version, "rules": rules_version, "state": HIDDEN},
    )
    return added.lastrowid or 0
