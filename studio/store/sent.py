"""The messages that calls sent, as a tree: histories that begin alike share their rows."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from studio.core.codec import digest
from studio.core.conversation import Message, Role
from studio.core.tools import ToolCall
from studio.store.database import Database

INSERT = "INTO messages VALUES (?, ?, ?, ?, ?, ?)"


def tool_use(calls: Sequence[ToolCall], call_id: str) -> str:
    return json.dumps([[asdict(each) for each in calls], call_id]) if calls or call_id else ""


def message_of(role: Role, text: str, use: str) -> Message:
    calls, call_id = json.loads(use) if use else ((), "")
    return Message(role, text, tuple(ToolCall(**each) for each in calls), call_id)


def add(db: Database, run_id: int, messages: Sequence[Message]) -> str | None:
    """Returns the hash of the last."""
    rows: list[tuple[object, ...]] = []
    last = None
    for each in messages:
        use, parent = tool_use(each.calls, each.call_id), last
        last = digest(parent or "", each.role, each.text, *filter(None, [use]))
        rows.append((run_id, last, parent, each.role, each.text, use))
    for row in reversed(rows):
        if not db.write(f"INSERT OR IGNORE {INSERT}", row).rowcount:
            break
    return last


def by_call(db: Database, call_id: int) -> tuple[Message, ...]:
    """Exactly what the call sent. Empty for a recorded reply."""
    run_id, last = db.row("SELECT run_id, prompt FROM calls WHERE id = ?", [call_id]) or (0, None)
    found: dict[str, Message] = {}
    query = "SELECT parent, role, text, tool_use FROM messages WHERE run_id = ? AND hash = ?"
    # A chain from a bundle could be a ring.
    while last not in found and (row := db.row(query, [run_id, last])):
        found[last], last = message_of(*row[1:]), row[0]
    return tuple(reversed(found.values()))
