"""The scores that version 0.1.0 left out of the figures because their reply was cut off."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from studio.core.codec import from_json
from studio.core.rule import Rule
from studio.core.score import Status
from studio.core.scorer import Verdict
from studio.store.database import Database
from studio.store.verdicts.scores import CODES

_SCORED, _CUT_OFF = CODES[Status.SCORED], CODES[Status.CUT_OFF]


@dataclass(frozen=True, slots=True)
class LeftOut:
    row: int
    rule: Rule
    reply: str
    verdict: Verdict


def runs_to_settle(db: Database) -> list[int]:
    return [run_id for (run_id,) in db.rows("SELECT run_id FROM unsettled_runs")]


def left_out(db: Database, run_id: int) -> list[LeftOut]:
    """A scorer's last word on each cut-off reply that had something to read."""
    rows = db.rows(
        f"""SELECT scores.id, body, text, value, reason, spans, lenient, label
            FROM scores JOIN calls ON calls.id = call_id JOIN rules ON rules.id = rule_id
            JOIN authors ON authors.id = author_id
            WHERE scores.run_id = ? AND status = {_CUT_OFF} AND value IS NOT NULL
              AND authors.kind = 'scorer' AND scores.id = (
                  SELECT max(id) FROM scores AS rival WHERE rival.call_id = scores.call_id
                  AND rival.rule_id = scores.rule_id AND NOT rival.by_person)
              -- An empty reply keeps no rule, which tells it from one whose text was withheld.
              AND (trim(text, char(9, 10, 13, 32)) != '' OR EXISTS (
                  SELECT 1 FROM scores AS other WHERE other.call_id = calls.id AND value > 0))""",
        [run_id],
    )
    rules = {body: from_json(Rule, body) for body in {row[1] for row in rows}}
    return [
        LeftOut(row, rules[body], text, Verdict(value, reason, json.loads(spans or "[]"), *rest))
        for row, body, text, value, reason, spans, *rest in rows
    ]


def settle(db: Database, run_id: int, counting: Sequence[LeftOut]) -> None:
    """Append these again as scored, and with them what a person said in their place.

    They keep their dates, by which a bundle of the run is known to hold nothing new.
    """
    kept = "run_id, call_id, rule_id, value, lenient, by_person, author_id, created, label, spans"
    with db.transaction():
        db.write(
            f"""INSERT INTO scores (status, {kept}, reason)
                SELECT {_SCORED}, {kept}, reason FROM scores
                WHERE status = {_CUT_OFF} AND id IN (
                    SELECT value FROM json_each(?1)
                    UNION
                    SELECT max(theirs.id) FROM scores AS ours
                    JOIN scores AS theirs USING (call_id, rule_id)
                    WHERE ours.id IN (SELECT value FROM json_each(?1))
                      AND theirs.by_person AND theirs.id NOT IN withdrawals
                    GROUP BY ours.id)
                ORDER BY id""",
            [json.dumps([each.row for each in counting])],
        )
        db.write("DELETE FROM unsettled_runs WHERE run_id = ?", [run_id])
