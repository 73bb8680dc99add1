"""The queries behind human review: what is left to label, what was labelled, and withdrawing."""

import json
from collections.abc import Mapping, Sequence

from studio.core.call import Call
from studio.core.errors import HoldfastError
from studio.core.run import Run
from studio.core.score import Author
from studio.store.arrays import chunks
from studio.store.database import Database
from studio.store.execution import calls
from studio.store.verdicts import scores
from studio.store.verdicts.precedence import PREVAILS, STANDS

BLIND = Author("person", "reviewer", "blind")
"""Signs a label given without sight of the setup or of any verdict."""
INFORMED = Author("person", "reviewer")

_PRIME = 2_147_483_647
_MIXED = f"((call_id * 1103515245 + rule_id * 40503 + 12345) % {_PRIME})"
_FROM = """FROM scores JOIN calls ON calls.id = call_id
    JOIN conversations ON conversations.id = conversation_id
    JOIN runs ON runs.id = calls.run_id
    JOIN rule_set_members AS members ON members.set_id = runs.rule_set_id
        AND members.conversation IN ('', conversations.key) AND members.rule_id = scores.rule_id
    WHERE final AND branch = '' AND scores.rule_id IN (SELECT value FROM json_each(:rules))"""
_JUDGED = "author_id IN (SELECT id FROM authors WHERE kind = 'judge')"
_BLIND_AUTHORS = f"(SELECT id FROM authors WHERE kind = 'person' AND version = '{BLIND.version}')"
_SAME = "rival.call_id = scores.call_id AND rival.rule_id = scores.rule_id"


def is_blind(author: Author) -> bool:
    """By any name, since a label that came in a bundle has its sender's."""
    return (author.kind, author.version) == (BLIND.kind, BLIND.version)


def unlabelled(
    db: Database, setup_row: int, rule_rows: Sequence[int], limit: int, *, not_up: bool = False
) -> list[tuple[int, int]]:
    """(call id, rule row) of whole replies that no person has scored, in a fixed random order.

    With `not_up`, those where the judge said that the rule did not come up; else the others.
    """
    which = f"status = 1 AND {_JUDGED}" if not_up else "status IN (0, 6)"
    rows = db.rows(
        f"""SELECT call_id, rule_id FROM (
                SELECT call_id, scores.rule_id AS rule_id {_FROM}
                  AND setup_id = :setup AND {which} AND finish = 'complete'
                  AND trim(text, char(9, 10, 13, 32)) != '' AND NOT by_person
                  AND {PREVAILS}
            ) ORDER BY {_MIXED} * {_MIXED} % {_PRIME} LIMIT :limit""",
        {"setup": setup_row, "rules": json.dumps(rule_rows), "limit": limit},
    )
    return [(call_id, rule_row) for call_id, rule_row in rows]


def labelled(
    db: Database, run_id: int, rule_rows: Sequence[int]
) -> list[tuple[int, int, int, str]]:
    """(call id, rule row, setup row, group) of all that has a blind label, the oldest first."""
    rows = db.rows(
        f"""SELECT call_id, scores.rule_id, setup_id, group_key {_FROM}
              AND scores.run_id = :run AND {STANDS} AND author_id IN {_BLIND_AUTHORS}
            GROUP BY 1, 2 ORDER BY min(scores.id)""",
        {"run": run_id, "rules": json.dumps(rule_rows)},
    )
    return [(call_id, rule_row, setup_row, group) for call_id, rule_row, setup_row, group in rows]


def verdict_counts(
    db: Database, run_id: int, rule_rows: Sequence[int]
) -> list[tuple[int, str, bool, int, int]]:
    """(setup row, group, overridden, 0 kept or 1 broken or 2 did not come up, how many).

    Each is the judge's verdict, unless a person overrode one that has no blind label.
    """
    standing = f"{_SAME} AND rival.id NOT IN withdrawals"
    rows = db.rows(
        f"""SELECT setup_id, group_key, by_person, iif(status = 1, 2, value < 1), count(*) {_FROM}
              AND scores.run_id = :run AND status IN (0, 1) AND (by_person OR {_JUDGED})
              AND scores.id = (SELECT max(id) FROM scores AS rival WHERE {standing}
                  AND rival.by_person = (
                      SELECT max(rival.by_person) AND NOT max(rival.author_id IN {_BLIND_AUTHORS})
                      FROM scores AS rival WHERE {standing}))
            GROUP BY 1, 2, 3, 4""",
        {"run": run_id, "rules": json.dumps(rule_rows)},
    )
    return [(setup, group, bool(own), kind, count) for setup, group, own, kind, count in rows]


def carry_over(db: Database, run_id: int, rule_rows: Mapping[int, int]) -> None:
    """Give a rule's new version the people's verdicts on its old one, as overrides."""
    with db.transaction():
        for old, new in rule_rows.items():
            db.write(
                f"""INSERT INTO scores (run_id, call_id, rule_id, status, value, lenient, by_person,
                        author_id, created, label, spans, reason)
                    SELECT run_id, call_id, ?, status, value, lenient, 1, ?, created, label, spans,
                        reason
                    FROM scores WHERE run_id = ? AND rule_id = ? AND {STANDS} ORDER BY id""",
                [new, scores.author_row(db, INFORMED), run_id, old],
            )


def call(db: Database, run: Run, call_id: int) -> Call:
    query = "SELECT run_id = ? FROM calls WHERE id = ?"
    known = 0 < call_id < 2**63 and db.value(query, [run.id, call_id])
    if (found := calls.get(db, call_id) if known else None) is None:
        raise HoldfastError(f"The run “{run.name}” has no reply with the id {call_id}.")
    return found


def withdraw(db: Database, run_id: int, call_id: int, rule_row: int) -> None:
    """A person's scores stay in the history, but lose their precedence to the machine's last."""
    with db.transaction():
        last = scores.last_by_machine(db, [call_id], [rule_row]).get((call_id, rule_row))
        if last is None:
            return
        if changed := db.write(
            f"""INSERT INTO withdrawals
                SELECT id FROM scores WHERE call_id = ? AND rule_id = ? AND {STANDS}
                RETURNING score_id""",
            [call_id, rule_row],
        ).fetchall():
            scores.append(db, run_id, [(call_id, rule_row, last)])
            chunks.revise(db, run_id, "scores", [row for (row,) in changed])
