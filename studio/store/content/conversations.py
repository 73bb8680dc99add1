"""Versions of a dataset's conversations: writing one, and reading it back."""

import hashlib
import json
import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from filelock import Timeout

from studio.core.codec import digest, from_json, to_json
from studio.core.conversation import MOST_TURNS, Conversation
from studio.core.errors import HoldfastError
from studio.core.run import Plan
from studio.store import work
from studio.store.database import Database, Row

_CHUNK = 500
_OF_VERSION = """
    FROM conversation_set_members AS members
    JOIN conversations ON conversations.id = members.conversation_id
    WHERE members.set_id = (SELECT id FROM conversation_sets WHERE version = ?)
"""
_COUNTS = """
    SELECT turn_count, recorded_count, replayable_count FROM conversation_sets WHERE version = ?
"""
_HAS_ITS_OWN = """
    SELECT 1 FROM conversation_set_members AS own WHERE set_id = ?1 AND NOT EXISTS (
        SELECT 1 FROM conversation_set_members
        WHERE conversation_id = own.conversation_id AND set_id != ?1) LIMIT 1
"""


@dataclass(frozen=True, slots=True)
class StoredConversation:
    row: int
    conversation: Conversation


def save(db: Database, conversations: Iterable[Conversation]) -> str:
    """Store them, a few at a time, and return their version. A failure leaves nothing behind."""
    with work.under_way(db, "dataset"), _new_set(db) as made:
        stream = iter(conversations)
        while chunk := list(islice(stream, _CHUNK)):
            made.add(chunk)
        return made.finish()


def derive(
    db: Database,
    version: str,
    changes: Mapping[str, Conversation | None],
    added: Iterable[Conversation] = (),
) -> str:
    """A version with some conversations replaced or removed, by id. The rest are not read."""
    members = db.rows(f"SELECT id, hash, key {_OF_VERSION} ORDER BY position", [version])
    with work.under_way(db, "dataset"), _new_set(db) as made:
        made.counts += db.rows(_COUNTS, [version])
        made.counts += [
            tuple(-n for n in _counts(find(db, version, key).conversation)) for key in changes
        ]
        for changed, run in groupby(members, lambda member: member[2] in changes):
            while chunk := list(islice(run, _CHUNK if changed else 10 * _CHUNK)):
                if changed:
                    made.add([each for *_, key in chunk if (each := changes[key])])
                else:
                    made.keep(chunk)
        stream = iter(added)
        while more := list(islice(stream, _CHUNK)):
            made.add(more)
        return made.finish()


def shuffled(db: Database, version: str) -> str:
    """A version with its groups in a seeded shuffled order. The members of each stay together."""
    groups: dict[str, list[Row]] = {}
    query = f"SELECT group_key, id, hash, key {_OF_VERSION} ORDER BY position"
    for member in db.rows(query, [version]):
        groups.setdefault(member[0], []).append(member[1:])
    drawn = random.Random(0).sample(list(groups.values()), len(groups))
    with work.under_way(db, "dataset"), _new_set(db) as made:
        made.counts += db.rows(_COUNTS, [version])
        members = (member for group in drawn for member in group)
        while chunk := list(islice(members, 10 * _CHUNK)):
            made.keep(chunk)
        return made.finish()


class _NewSet:
    def __init__(self, db: Database, set_id: int) -> None:
        self._db, self._id = db, set_id
        self._version = hashlib.sha256()
        self._keys: set[str] = set()
        self.counts: list[tuple[int, ...]] = []

    def add(self, chunk: list[Conversation]) -> None:
        start = len(self._keys)
        for each in chunk:
            self._take(each.id)
            if not each.turns:
                raise HoldfastError(f"Conversation “{each.id}” has no turns.")
            if len(each.turns) > MOST_TURNS:
                raise HoldfastError(
                    f"Conversation “{each.id}” has {len(each.turns):,} turns, and the limit is "
                    f"{MOST_TURNS:,}."
                )
        self.counts.append(tuple(map(sum, zip((0, 0, 0), *map(_counts, chunk), strict=True))))
        self._version.update("".join(_add_members(self._db, self._id, start, chunk)).encode())

    def keep(self, members: list[Row]) -> None:
        rows = [(self._id, at, row) for at, (row, *_) in enumerate(members, len(self._keys))]
        for _, hashed, key in members:
            self._take(key)
            self._version.update(hashed.encode())
        self._db.write_many("INSERT INTO conversation_set_members VALUES (?, ?, ?)", rows)

    def finish(self) -> str:
        """Where this content is stored already, the set keeps no version, and so is dropped."""
        version = self._version.hexdigest()[:32]
        totals = [sum(each[column] for each in self.counts) for column in range(3)]
        self._db.write(
            """UPDATE OR IGNORE conversation_sets SET version = ?, conversation_count = ?,
               turn_count = ?, recorded_count = ?, replayable_count = ? WHERE id = ?""",
            [version, len(self._keys), *totals, self._id],
        )
        return version

    def _take(self, key: str) -> None:
        if not key:
            raise HoldfastError(f"Conversation number {len(self._keys) + 1} has no id.")
        if key in self._keys:
            raise HoldfastError(f"Two conversations have the id “{key}”.")
        self._keys.add(key)


@contextmanager
def _new_set(db: Database) -> Iterator[_NewSet]:
    # Locked before anyone can see it, so that it is never taken for an abandoned one.
    with db.transaction():
        set_id = db.write("INSERT INTO conversation_sets DEFAULT VALUES").lastrowid or 0
        lock = db.lock(f"set-{set_id}")
        lock.acquire()
    try:
        yield _NewSet(db, set_id)
    finally:
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        _drop_unfinished(db)


def _drop_unfinished(db: Database) -> None:
    """Remove the sets whose writing failed, or whose process was killed."""
    for (set_id,) in db.rows("SELECT id FROM conversation_sets WHERE version IS NULL"):
        lock = db.lock(f"set-{set_id}")
        with suppress(Timeout, OSError):
            with lock.acquire(blocking=False):
                if db.value("SELECT version IS NULL FROM conversation_sets WHERE id = ?", [set_id]):
                    drop_if_unused(db, set_id)
            Path(lock.lock_file).unlink()


def _counts(conversation: Conversation) -> tuple[int, int, int]:
    turns = conversation.turns
    return len(turns), sum([turn.reply is not None for turn in turns]), conversation.replayable


def _add_members(db: Database, set_id: int, start: int, chunk: list[Conversation]) -> list[str]:
    bodies = [to_json(each) for each in chunk]
    hashes = [digest(body) for body in bodies]
    with db.transaction():
        db.write_many(
            """INSERT OR IGNORE INTO conversations
               (hash, key, group_key, turn_count, greeted, tags, body)
               VALUES (?, ?, ?, ?, ?, ?, ?)""",
            (
                (
                    hashed,
                    each.id,
                    each.group,
                    len(each.turns),
                    each.turns[0].user is None,
                    json.dumps(dict(each.tags), ensure_ascii=False),
                    body,
                )
                for each, hashed, body in zip(chunk, hashes, bodies, strict=True)
            ),
        )
        db.write_many(
            """INSERT INTO conversation_set_members
               SELECT ?, ?, id FROM conversations WHERE key = ? AND hash = ?""",
            ((set_id, start + at, each.id, hashes[at]) for at, each in enumerate(chunk)),
        )
    return hashes


def release(db: Database, version: str) -> None:
    """Remove a version that was saved, if nothing came to hold it."""
    if set_id := db.value("SELECT id FROM conversation_sets WHERE version = ?", [version]):
        drop_if_unused(db, set_id)


def drop_if_unused(db: Database, set_id: int) -> None:
    """Remove a set that no dataset or run holds, and the conversations that only it had."""
    with db.transaction():
        if db.value(
            """SELECT 1 FROM datasets WHERE conversation_set_id = :id
               UNION SELECT 1 FROM dataset_edits WHERE conversation_set_id = :id
               UNION SELECT 1 FROM runs WHERE conversation_set_id = :id""",
            {"id": set_id},
        ):
            return
        members = db.rows(
            "SELECT conversation_id FROM conversation_set_members WHERE set_id = ?", [set_id]
        )
        if db.value(_HAS_ITS_OWN, [set_id]):
            work.note_erasure(db)
        db.write("DELETE FROM conversation_sets WHERE id = ?", [set_id])
    for start in range(0, len(members), _CHUNK):
        db.write(
            """DELETE FROM conversations WHERE id IN (SELECT value FROM json_each(?))
               AND NOT EXISTS (
                   SELECT 1 FROM conversation_set_members WHERE conversation_id = conversations.id
               )""",
            [json.dumps([row for (row,) in members[start : start + _CHUNK]])],
        )


def keys(db: Database, version: str, limit: int | None) -> list[str]:
    """The ids of the first so many."""
    query = f"SELECT key {_OF_VERSION} ORDER BY position LIMIT ?"
    return [key for (key,) in db.rows(query, [version, limit or -1])]


def read(db: Database, version: str, limit: int | None = None) -> Iterator[StoredConversation]:
    """In order, a few at a time, holding no transaction open in between."""
    start = 0
    while limit is None or start < limit:
        size = _CHUNK if limit is None else min(_CHUNK, limit - start)
        rows = db.rows(
            f"SELECT id, body {_OF_VERSION} AND position >= ? ORDER BY position LIMIT ?",
            [version, start, size],
        )
        if not rows:
            return
        yield from (StoredConversation(row, from_json(Conversation, body)) for row, body in rows)
        start += len(rows)


def find(db: Database, version: str, key: str) -> StoredConversation:
    found = db.row(
        """SELECT conversations.id, body FROM conversations
           CROSS JOIN conversation_set_members AS members ON conversation_id = conversations.id
           WHERE key = ? AND set_id = (SELECT id FROM conversation_sets WHERE version = ?)""",
        [key, version],
    )
    if found is None:
        raise HoldfastError(f"There is no conversation “{key}” here.")
    return StoredConversation(found[0], from_json(Conversation, found[1]))


def turns_total(db: Database, version: str, plan: Plan) -> int:
    """How many turns the plan has answered. A live model is not asked for an opening greeting."""
    [(count, turns, greetings)] = db.rows(
        f"""SELECT count(*), total(turn_count), total(greeted) {_OF_VERSION}
            AND (?2 IS NULL OR position < ?2)""",
        [version, plan.limit],
    )
    asked = (
        count if setup.history.only_last else turns - greetings * setup.model.live
        for setup in plan.setups
    )
    return int(sum(asked)) * plan.repeats


def has_scenarios(db: Database, version: str) -> bool:
    query = f"""SELECT 1 {_OF_VERSION} AND instr(body, '"scenario":{{"who":') LIMIT 1"""
    return bool(db.value(query, [version]))


def keys_in_both(db: Database, version: str, other: str) -> set[str]:
    """The ids of the conversations that two versions hold unchanged."""
    query = f"SELECT id, key {_OF_VERSION}"
    return {key for _, key in db.rows(f"{query} INTERSECT {query}", [version, other])}


def spread(
    db: Database, version: str, limit: int | None, most: int
) -> tuple[list[Conversation], int]:
    """Up to `most` of the first `limit` conversations, from all over, and how many there are."""
    size = db.value("SELECT conversation_count FROM conversation_sets WHERE version = ?", [version])
    size = min(size, limit or size)
    # Seeded and not every nth, which could keep step with a study's cycle of variants.
    positions = random.Random(0).sample(range(size), min(size, most))
    rows = db.rows(
        f"SELECT body {_OF_VERSION} AND position IN (SELECT value FROM json_each(?))",
        [version, json.dumps(positions)],
    )
    return [from_json(Conversation, body) for (body,) in rows], size


def rows_of(db: Database, version: str) -> list[int]:
    return [row for (row,) in db.rows(f"SELECT id {_OF_VERSION} ORDER BY position", [version])]


def rows_by_key(db: Database, version: str) -> dict[str, tuple[int, int]]:
    """By id, each conversation's row and number of turns."""
    rows = db.rows(f"SELECT key, id, turn_count {_OF_VERSION}", [version])
    return {key: (row, turns) for key, row, turns in rows}
