"""Calls: each one committed as it finishes, with the messages that it sent."""

import json
import time
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from studio.core.call import (
    JUDGING,
    OF_OTHER_MODELS,
    TOOL_RESULT,
    USER,
    BranchKind,
    Call,
    CallKey,
    Thread,
)
from studio.core.conversation import Message, ResultSource, Step
from studio.core.engine import Finish, Outcome
from studio.core.language.text import counted
from studio.core.model import Price
from studio.core.run import Failure, Tally
from studio.core.tools import ToolCall
from studio.store import sent
from studio.store.arrays import chunks
from studio.store.database import Database, Row

_OWN = f"(branch = '' OR branch LIKE '{BranchKind.FAILED}%')"
_ENDS_THE_CHAT = f"(purpose = '{USER}' AND finish = 'no_reply' AND branch = '')"
_TURNS_FORGONE = f"""iif({_ENDS_THE_CHAT},
    (SELECT turn_count FROM conversations WHERE id = conversation_id) - turn + 1, 0)"""
SELECT = """
    SELECT calls.id, setups.name, conversations.key, repeat, branch, turn, round, purpose, slot,
           final, cost, calls.created, text, finish, cause, prompt_tokens, completion_tokens,
           cached_tokens, calls.seconds, detail, cost_bound, prompt
    FROM calls
    JOIN setups ON setups.id = setup_id
    JOIN conversations ON conversations.id = conversation_id
"""


@dataclass(frozen=True, slots=True)
class ThreadRows:
    """The rows of the run, setup and conversation that a Thread names."""

    run: int
    setup: int
    conversation: int


def call_of(row: Row) -> Call:
    call_id, setup, conversation, repeat, branch, turn, round_, purpose, slot = row[:9]
    final, cost, created, text, finish, cause, prompt, completion, cached, seconds = row[9:19]
    detail = json.loads(row[19]) if row[19] != "{}" else {}
    outcome = Outcome(
        text=text,
        finish=Finish(finish),
        reasoning=detail.get("reasoning", ""),
        cause=cause,
        error=detail.get("error", ""),
        prompt_tokens=prompt,
        completion_tokens=completion,
        cached_tokens=cached,
        seconds=seconds,
        sent=detail.get("sent", {}),
        notes=tuple(detail.get("notes", ())),
        probabilities=detail.get("probabilities", {}),
        served=detail.get("served", ""),
        user=detail.get("user"),
        calls=tuple(ToolCall(**each) for each in detail.get("calls", ())),
        steps=tuple(map(_step, detail.get("steps", ()))),
        reports_steps=detail.get("reports_steps", False),
    )
    key = CallKey(Thread(setup, conversation, repeat, branch), turn, round_, purpose, slot)
    return Call(call_id, key, outcome, bool(final), cost, created)


def _step(kept: dict[str, Any]) -> Step:
    return Step(
        kept["tool"], kept["arguments"], kept["result"], ResultSource(kept.get("source", ""))
    )


def _detail(outcome: Outcome) -> str:
    parts = {
        "reasoning": outcome.reasoning,
        "error": outcome.error,
        "sent": dict(outcome.sent),
        "notes": outcome.notes,
        "probabilities": dict(outcome.probabilities),
        "served": outcome.served,
        "user": outcome.user,
        "calls": [asdict(each) for each in outcome.calls],
        "steps": [each.as_json for each in outcome.steps],
        "reports_steps": outcome.reports_steps,
    }
    return json.dumps({name: part for name, part in parts.items() if part})


def add(
    db: Database,
    place: ThreadRows,
    key: CallKey,
    outcome: Outcome,
    messages: Sequence[Message] = (),
    *,
    cost: float | None = None,
    cost_bound: float | None = None,
) -> Call:
    call = Call(0, key, outcome, False, cost, time.time())
    with db.transaction():
        row = insert(db, place, call, cost_bound, sent.add(db, place.run, messages))
    return Call(row, key, outcome, False, cost, call.created)


def insert(
    db: Database, place: ThreadRows, call: Call, cost_bound: float | None, prompt: str | None
) -> int:
    """Store it under a new id, which is returned."""
    key, outcome = call.key, call.outcome
    added = db.write(
        """INSERT INTO calls (run_id, setup_id, conversation_id, repeat, branch, turn, round,
               purpose, slot, finish, cause, prompt_tokens, completion_tokens, cached_tokens,
               seconds, final, cost, cost_bound, created, prompt, detail, text)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            *(place.run, place.setup, place.conversation),
            *(key.thread.repeat, key.thread.branch, key.turn, key.round, key.purpose, key.slot),
            *(outcome.finish.value, outcome.cause, outcome.prompt_tokens),
            *(outcome.completion_tokens, outcome.cached_tokens, outcome.seconds),
            *(call.final, call.cost, cost_bound, call.created, prompt),
            *(_detail(outcome), outcome.text),
        ],
    )
    return added.lastrowid or 0


def get(db: Database, call_id: int) -> Call | None:
    row = db.row(f"{SELECT} WHERE calls.id = ?", [call_id])
    return call_of(row) if row else None


def of_thread(db: Database, place: ThreadRows, repeat: int, branch: str = "") -> list[Call]:
    """Of every purpose, by turn and then as they were made."""
    rows = db.rows(
        f"""{SELECT} WHERE setup_id = ? AND conversation_id = ? AND repeat = ? AND branch = ?
            ORDER BY turn, calls.id""",
        [place.setup, place.conversation, repeat, branch],
    )
    return [call_of(row) for row in rows]


def finals(db: Database, setup_row: int, conversation_rows: Sequence[int]) -> list[Call]:
    """Of these conversations in the order given, then by repeat and turn, a reply first."""
    rows = db.rows(
        f"""{SELECT} JOIN json_each(?) AS wanted ON wanted.value = conversation_id
            WHERE setup_id = ? AND conversation_id IN (SELECT value FROM json_each(?1))
              AND branch = '' AND final
            ORDER BY wanted.key, repeat, turn, purpose != 'reply', slot""",
        [json.dumps(conversation_rows), setup_row],
    )
    return [call_of(row) for row in rows]


def mark_final(db: Database, call_ids: Iterable[int]) -> None:
    db.write_many("UPDATE calls SET final = 1 WHERE id = ?", ((each,) for each in call_ids))


def finals_by_thread(db: Database, setup_row: int) -> dict[tuple[int, int], int]:
    """For each (conversation row, repeat) that has any calls, how many of them are final.

    The turns after a simulated customer has left count too, since none of them is due.
    """
    rows = db.rows(
        f"""SELECT conversation_id, repeat, sum(final + {_TURNS_FORGONE}) FROM calls
           WHERE setup_id = ? AND branch = '' GROUP BY 1, 2""",
        [setup_row],
    )
    return {(conversation, repeat): finals for conversation, repeat, finals in rows}


def judge_call(db: Database, run_id: int, request_hash: str) -> tuple[Call, bool] | None:
    """An earlier answer to the same judge request, and whether it is this run's own.

    What came in a bundle is never trusted to answer for another run.
    """
    row = db.row(
        f"""SELECT calls.id, run_id = :run FROM calls JOIN runs ON runs.id = run_id
            WHERE purpose = '{JUDGING}' AND slot = :hash AND branch = ''
              AND (run_id = :run OR (finish != 'error' AND NOT is_foreign))
            ORDER BY run_id = :run DESC, calls.id DESC LIMIT 1""",
        {"run": run_id, "hash": request_hash},
    )
    call = get(db, row[0]) if row else None
    return (call, bool(row[1])) if row and call else None


def set_aside(key: CallKey) -> CallKey:
    """A key under which an attempt at this call counts for its cost alone."""
    branch = (BranchKind.SIDE_COST if key.thread.branch else BranchKind.FAILED) + uuid.uuid4().hex
    return replace(key, thread=replace(key.thread, branch=branch))


def supersede(db: Database, run_id: int, call_id: int) -> None:
    """Make a judge's answer missing again. Its cost stays counted."""
    with db.transaction():
        db.write(f"UPDATE calls SET branch = '{BranchKind.FAILED}' || id WHERE id = ?", [call_id])
        chunks.revise(db, run_id, "calls", [call_id])


def set_thread_aside(db: Database, place: ThreadRows, repeat: int) -> None:
    """Make all the calls of one pass missing again. Their cost stays counted."""
    with db.transaction():
        moved = db.write(
            f"""UPDATE calls SET branch = '{BranchKind.FAILED}' || id, final = 0
                WHERE setup_id = ? AND conversation_id = ? AND repeat = ? AND branch = ''
                RETURNING id""",
            [place.setup, place.conversation, repeat],
        ).fetchall()
        if moved:
            chunks.revise(db, place.run, "calls", [row for (row,) in moved])


def set_failures_aside(
    db: Database, run_id: int, *, cause: str | None = None, purpose: str | None = None
) -> int:
    """Make failed calls missing again, so that resuming retries them. Returns how many."""
    with db.transaction():
        moved = db.write(
            f"""UPDATE calls SET branch = '{BranchKind.FAILED}' || id, final = 0
                WHERE run_id = :run AND branch = ''
                  AND (finish = 'error' OR finish = 'overflow' AND purpose IN {USER, TOOL_RESULT})
                  AND (:cause IS NULL OR cause = :cause)
                  AND (:purpose IS NULL OR purpose = :purpose)
                RETURNING id""",
            {"run": run_id, "cause": cause, "purpose": purpose},
        ).fetchall()
        if moved:
            chunks.revise(db, run_id, "calls", [row for (row,) in moved])
    return len(moved)


def set_price(db: Database, run_id: int, setup_row: int, price: Price, *, judging: bool) -> None:
    """Give a cost to a setup's calls, or to its judge's, that have tokens counted but none."""
    with db.transaction():
        priced = db.write(
            f"""UPDATE calls SET cost = prompt_tokens * ? + completion_tokens * ?
                WHERE setup_id = ? AND (purpose = '{JUDGING}') = ? AND cost IS NULL AND {_OWN}
                  AND purpose NOT IN {USER, TOOL_RESULT}
                RETURNING id""",
            [price.of(1, 0), price.of(0, 1), setup_row, judging],
        ).fetchall()
        if priced:
            chunks.revise(db, run_id, "calls", [row for (row,) in priced])


def tally(db: Database, run_id: int) -> Tally:
    [(done, made, tokens, spend, unpriced, failed, forgone, customers, spoiled)] = db.rows(
        f"""SELECT total(final AND purpose = 'reply' AND branch = ''), count(prompt),
                  total(completion_tokens), total(cost), count(*) - count(cost),
                  total(finish IN ('error', 'overflow') AND branch = ''),
                  total({_TURNS_FORGONE}), total(iif(purpose = '{USER}', cost, 0)),
                  total({_ENDS_THE_CHAT} AND cause != '')
           FROM calls WHERE run_id = ? AND {_OWN}""",
        [run_id],
    )
    total = db.value("SELECT turns_total FROM runs WHERE id = ?", [run_id]) or 0
    failures = _failures(db, run_id) if failed else ()
    side = db.value(f"SELECT total(cost) FROM calls WHERE run_id = ? AND NOT {_OWN}", [run_id])
    counts = (int(done), total - int(forgone), made, int(tokens))
    return Tally(*counts, spend, unpriced, failures, side, customers, int(spoiled))


def _failures(db: Database, run_id: int) -> tuple[Failure, ...]:
    # A call that was never sent only passes on an earlier failure.
    rows = db.rows(
        """SELECT cause, count(*), coalesce(json_extract(detail, '$.error'), ''), finish = 'error'
           FROM calls
           WHERE run_id = ? AND branch = '' AND finish IN ('error', 'overflow')
             AND prompt IS NOT NULL
           GROUP BY cause, finish ORDER BY 2 DESC""",
        [run_id],
    )
    return tuple(Failure(cause, count, error, bool(retry)) for cause, count, error, retry in rows)


@dataclass(frozen=True, slots=True)
class Pace:
    """How a model did in a finished run here."""

    reply_tokens: float | None
    """As charged, so with any reasoning."""
    reply_bytes: float | None
    """Of the text alone, which is all that later turns carry."""
    same_conversations: bool
    call_seconds: float
    """From asking to the answer."""
    run_seconds_per_call: float
    """Of a local model, whose calls share the time of their batch."""
    calls_a_turn: float


def pace(db: Database, source: str, conversations: str, *, judging: bool = False) -> Pace | None:
    """From its last run on this version of the conversations, or else from its last run."""
    same = "conversation_set_id IS (SELECT id FROM conversation_sets WHERE version = ?)"
    setups = (
        "SELECT setups.id FROM setups JOIN runs ON runs.id = run_id WHERE state = 'finished' "
        f"AND NOT is_foreign AND json_extract({{}}) = ? "
        f"ORDER BY {same} DESC, setups.id DESC LIMIT 5"
    ).format("plan, '$.judge.source'" if judging else "body, '$.model.source'")
    row = db.row(
        f"""SELECT avg(iif(purpose IN ('reply', 'judge'), completion_tokens, NULL)),
                   avg(iif(purpose = 'reply', length(CAST(text AS BLOB)), NULL)),
                   {same} AS same,
                   avg(calls.seconds),
                   min(max(max(calls.created) - min(calls.created - calls.seconds),
                           sum(calls.seconds)), runs.seconds) / count(*),
                   1.0 * count(*)
                       / count(DISTINCT json_array(setup_id, conversation_id, repeat, turn))
            FROM calls JOIN runs ON runs.id = run_id
            WHERE setup_id IN ({setups}) AND (purpose = 'judge') = ? AND branch = ''
              AND prompt IS NOT NULL AND finish IN ('complete', 'cut_off')
            GROUP BY run_id ORDER BY same DESC, run_id DESC LIMIT 1""",
        [conversations, source, conversations, judging],
    )
    return Pace(*row) if row else None


def notes(db: Database, run_id: int) -> dict[str, tuple[str, ...]]:
    """By setup, the distinct things that its engine said a reader of the result should know."""
    found: dict[str, tuple[str, ...]] = {}
    for setup, note in db.rows(
        f"""SELECT DISTINCT setups.name, note.value
           FROM calls JOIN setups ON setups.id = setup_id, json_each(detail, '$.notes') AS note
           WHERE calls.run_id = ? AND branch = '' AND purpose NOT IN {OF_OTHER_MODELS}
             AND instr(detail, '"notes"') LIMIT 40""",
        [run_id],
    ):
        found[setup] = (*found.get(setup, ()), note)
    for setup, cause, count in db.rows(
        f"""SELECT setups.name, cause, count(*) FROM calls JOIN setups ON setups.id = setup_id
            WHERE calls.run_id = ? AND {_ENDS_THE_CHAT} AND cause != '' GROUP BY 1, 2""",
        [run_id],
    ):
        note = f"{cause} in {counted(count, 'chat')}, where nothing further was sent or scored."
        found[setup] = (*found.get(setup, ()), note)
    return found


def last_sent(db: Database, setup_row: int) -> dict[str, object]:
    """The parameters that the setup's latest reply was really asked with."""
    found = db.value(
        """SELECT json_extract(detail, '$.sent') FROM calls WHERE id = (
               SELECT max(id) FROM calls
               WHERE setup_id = ? AND branch = '' AND purpose = 'reply' AND prompt IS NOT NULL
           )""",
        [setup_row],
    )
    return dict(json.loads(found or "{}"))
