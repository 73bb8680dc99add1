"""Listing a setup's scored checks, from which diagnosis draws its samples."""

from typing import NamedTuple

from studio.store.database import Database
from studio.store.verdicts.precedence import EFFECTIVE


class ScoredCheck(NamedTuple):
    conversation: str
    repeat: int
    turn: int
    rule: str
    """Its id."""
    broken: bool


def of_setup(db: Database, setup_row: int, *, only_broken: bool) -> list[ScoredCheck]:
    """Those of final replies, under rules that count."""
    rows = db.rows(
        f"""SELECT conversations.key, made.repeat, made.turn, json_extract(rules.body, '$.id'),
                  found.value < 1
           FROM calls AS made
           CROSS JOIN scores AS found ON found.call_id = made.id
           CROSS JOIN rules ON rules.id = found.rule_id
           CROSS JOIN conversations ON conversations.id = made.conversation_id
           WHERE made.setup_id = ? AND made.branch = '' AND made.final AND made.purpose = 'reply'
             AND found.status = 0 AND (found.value < 1 OR NOT ?)
             AND coalesce(json_extract(rules.body, '$.counts'), 1)
             AND EXISTS (SELECT 1 FROM {EFFECTIVE} WHERE id = found.id)""",
        [setup_row, only_broken],
    )
    return [
        ScoredCheck(key, repeat, turn, rule, bool(broken))
        for key, repeat, turn, rule, broken in rows
    ]
