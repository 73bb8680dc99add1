"""Looking through a version of conversations: narrowing it down, its tags, a page of it."""

import json
from collections.abc import Iterator, Mapping, Sequence

from studio.core.codec import from_json
from studio.core.conversation import Conversation
from studio.store.database import Database, Row

_SCAN = 2_000
_MEMBERS = """
    FROM conversation_set_members AS members
    CROSS JOIN conversations ON conversations.id = members.conversation_id
"""
_IN_VERSION = "members.set_id = (SELECT id FROM conversation_sets WHERE version = :version)"


def scan(
    db: Database,
    version: str,
    size: int,
    tags: Mapping[str, str],
    turns: tuple[int, int],
    stems: Sequence[str],
    *,
    bodies: bool,
) -> Iterator[tuple[int, list[Row]]]:
    """In stretches: how far it has come, and the (position, id, JSON) of those that fit."""
    tagged = """AND (SELECT count(*) FROM json_each(tags) AS held JOIN json_each(:tags) AS wanted
                     ON held.key = wanted.key AND held.value = wanted.value) = :count"""
    likes = {f"stem{n}": f"%{stem}%" for n, stem in enumerate(stems)}
    worded = "".join(f"AND body LIKE :{name} " for name in likes)
    query = f"""SELECT position, conversations.key, {"body" if bodies else "''"} {_MEMBERS}
        WHERE {_IN_VERSION} AND position >= :start AND position < :start + {_SCAN}
        AND turn_count BETWEEN :fewest AND :most {tagged if tags else ""} {worded}
        ORDER BY position"""
    fixed = {"version": version, "tags": json.dumps(dict(tags)), "count": len(tags), **likes}
    for start in range(0, size, _SCAN):
        yield start, db.rows(query, {**fixed, "start": start, "fewest": turns[0], "most": turns[1]})


def at(db: Database, version: str, positions: Sequence[int]) -> list[Conversation]:
    """In the dataset's order."""
    rows = db.rows(
        f"""SELECT body {_MEMBERS} WHERE {_IN_VERSION}
            AND position IN (SELECT value FROM json_each(:positions)) ORDER BY position""",
        {"version": version, "positions": json.dumps(list(positions))},
    )
    return [from_json(Conversation, body) for (body,) in rows]


def position(db: Database, version: str, key: str) -> int | None:
    found: int | None = db.value(
        f"""SELECT position FROM conversations
            CROSS JOIN conversation_set_members AS members ON conversation_id = conversations.id
            WHERE key = :key AND {_IN_VERSION}""",
        {"version": version, "key": key},
    )
    return found


def outline(db: Database, version: str) -> list[Row]:
    """The (id, group) of each, in order."""
    return db.rows(
        f"SELECT key, group_key {_MEMBERS} WHERE {_IN_VERSION} ORDER BY position",
        {"version": version},
    )


def lengths(db: Database, version: str) -> dict[int, int]:
    """How many conversations have each number of turns."""
    query = f"SELECT turn_count, count(*) {_MEMBERS} WHERE {_IN_VERSION} GROUP BY 1 ORDER BY 1"
    return dict(db.rows(query, {"version": version}))


def tag_counts(db: Database, version: str, most: int) -> dict[str, dict[str, int]]:
    """The commonest values of each tag, and how many conversations have each."""
    found: dict[str, dict[str, int]] = {}
    for tag, value, count in db.rows(
        f"""SELECT tag, value, n FROM (
                SELECT held.key AS tag, held.value AS value, count(*) AS n, row_number() OVER (
                    PARTITION BY held.key ORDER BY count(*) DESC, held.value
                ) AS rank
                {_MEMBERS} CROSS JOIN json_each(tags) AS held WHERE {_IN_VERSION} GROUP BY 1, 2
            ) WHERE rank <= :most ORDER BY tag, rank""",
        {"version": version, "most": most},
    ):
        found.setdefault(tag, {})[value] = count
    return found
