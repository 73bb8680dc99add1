"""Which of a reply's scores under one rule is in force."""

from typing import Any

STANDS = "(scores.by_person AND scores.id NOT IN withdrawals)"
"""True of a person's score that has not been withdrawn."""
ORDER = (1 << 48) - 1
"""The bits of a precedence that hold the order in which the scores were given."""


def precedence(stands: Any, order: Any) -> Any:
    """The greatest is in force: a person's last score that stands, or else the last of any.

    Queries call this on numbers, and the score table on arrays.
    """
    return stands * (ORDER + 1) + order


PREVAILS = f"""NOT EXISTS (
    SELECT 1 FROM scores AS rival
    WHERE rival.call_id = scores.call_id AND rival.rule_id = scores.rule_id
      AND rival.id != scores.id AND precedence({STANDS}, scores.id)
          < precedence({STANDS.replace("scores.", "rival.")}, rival.id))"""

EFFECTIVE = f"""(
    SELECT scores.*, members.position FROM calls
    JOIN runs ON runs.id = calls.run_id
    JOIN conversations ON conversations.id = calls.conversation_id
    JOIN scores ON scores.call_id = calls.id
    JOIN rule_set_members AS members ON members.set_id = runs.rule_set_id
        AND members.conversation IN ('', conversations.key) AND members.rule_id = scores.rule_id
    WHERE {PREVAILS})"""
"""A table of the scores in force under each run's present rules."""
