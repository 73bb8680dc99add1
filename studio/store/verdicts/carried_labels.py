"""Keeping a person's labels and overrides when a rule changes only in its importance or cites."""

from dataclasses import replace

from studio.core.codec import to_json
from studio.store.content import rules
from studio.store.database import Database
from studio.store.verdicts.precedence import STANDS

_OF_RULE = f"FROM scores WHERE run_id = ? AND rule_id = ? AND {STANDS}"
_COPIED = "run_id, call_id, status, value, lenient, by_person, author_id, created, label, spans"


def carry_over(db: Database, run_id: int, new_version: str) -> None:
    """From the run's present rules to these. Scores are kept under one exact version of a rule."""
    if not db.value(f"SELECT 1 FROM scores WHERE run_id = ? AND {STANDS} LIMIT 1", [run_id]):
        return
    old_version = db.value(
        "SELECT version FROM rule_sets JOIN runs ON rule_set_id = rule_sets.id WHERE runs.id = ?",
        [run_id],
    )
    old, new = (_rows(db, version) for version in (old_version, new_version))
    for rule in old.keys() & new.keys():
        if len(old[rule]) == len(new[rule]) == 1 and old[rule] != new[rule]:
            [source], [target] = old[rule], new[rule]
            # The rule may have had this importance before, and its labels changed since.
            db.write(f"INSERT INTO withdrawals SELECT id {_OF_RULE}", [run_id, target])
            db.write(
                f"""INSERT INTO scores (rule_id, {_COPIED}, reason)
                    SELECT ?, {_COPIED}, reason {_OF_RULE} ORDER BY id""",
                [target, run_id, source],
            )


def _rows(db: Database, version: str) -> dict[str, list[int]]:
    """By all of a rule that bears on a verdict."""
    found: dict[str, list[int]] = {}
    for row, rule in rules.load(db, version).by_row.items():
        if not rule.off:
            plain = replace(rule, importance="ordinary", cites=())
            found.setdefault(to_json(plain), []).append(row)
    return found
