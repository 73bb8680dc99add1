"""Versions of a dataset's rules: writing one, and reading it back."""

from collections.abc import Mapping
from dataclasses import dataclass

from studio.core.codec import digest, from_json, to_json
from studio.core.rule import Rule, RuleSet
from studio.store.database import Database


@dataclass(frozen=True, slots=True)
class StoredRules:
    rules: RuleSet
    by_row: Mapping[int, Rule]
    rows: Mapping[str, Mapping[str, int]]
    """By conversation id ("" for the shared rules), then by rule id."""

    def row(self, conversation: str, rule_id: str) -> int:
        """The row under which scores of this version of the rule are kept."""
        return self.rows[""].get(rule_id) or self.rows[conversation][rule_id]


def save(db: Database, rules: RuleSet) -> str:
    """Store them, and return their version."""
    bodies: dict[str, str] = {}
    members: list[tuple[str, int, str]] = []
    for conversation, own in (("", rules.shared), *sorted(rules.own.items())):
        for position, rule in enumerate(own, len(rules.shared) + 1 if conversation else 1):
            body = to_json(rule)
            hashed = digest(body)
            bodies[hashed] = body
            members.append((conversation, position, hashed))
    version = digest(*(part for key, _, hashed in members for part in (key, hashed)))
    with db.transaction():
        added = db.write(
            "INSERT OR IGNORE INTO rule_sets (version, rule_count) VALUES (?, ?)",
            [version, len(members)],
        )
        if added.rowcount:
            db.write_many("INSERT OR IGNORE INTO rules (hash, body) VALUES (?, ?)", bodies.items())
            db.write_many(
                """INSERT INTO rule_set_members (set_id, conversation, position, rule_id)
                   SELECT ?, ?, ?, id FROM rules WHERE hash = ?""",
                ((added.lastrowid, *member) for member in members),
            )
    return version


def load(db: Database, version: str, conversation: str | None = None) -> StoredRules:
    """All of a version's rules, or only those of one conversation."""
    only = "" if conversation is None else "AND conversation IN ('', :conversation)"
    by_row: dict[int, Rule] = {}
    rows: dict[str, dict[str, int]] = {"": {}}
    for key, row, body in db.rows(
        f"""SELECT conversation, rule_id, body FROM rule_set_members
            JOIN rules ON rules.id = rule_id
            WHERE set_id = (SELECT id FROM rule_sets WHERE version = :version) {only}
            ORDER BY conversation, position""",
        {"version": version, "conversation": conversation},
    ):
        if row not in by_row:
            by_row[row] = from_json(Rule, body)
        rows.setdefault(key, {})[by_row[row].id] = row
    lists = {key: tuple(by_row[row] for row in found.values()) for key, found in rows.items()}
    return StoredRules(RuleSet(lists.pop(""), lists), by_row, rows)


def add_one(db: Database, rule: Rule) -> int:
    """The row of this version of a rule, whether or not a set holds it."""
    body = to_json(rule)
    db.write("INSERT OR IGNORE INTO rules (hash, body) VALUES (?, ?)", [digest(body), body])
    return int(db.value("SELECT id FROM rules WHERE hash = ?", [digest(body)]))
