"""ChatGPT's export: a tree of messages, of which the branch last seen is the conversation."""

from collections.abc import Iterator
from typing import Any

from studio.core.conversation import Conversation
from studio.datasets.assembly import assemble, conversation
from studio.datasets.message_lists import Said
from studio.datasets.parts import text_of
from studio.datasets.reading import Reading
from studio.datasets.record import Record, as_text

NAME = "chatgpt"
TITLE = "ChatGPT export"
_SEEN = (None, "text", "multimodal_text")


def matches(record: Record) -> bool:
    tree = record.data.get("mapping")
    return isinstance(tree, dict) and any(
        isinstance(n, dict) and "message" in n for n in tree.values()
    )


def read(record: Record, reading: Reading) -> list[Conversation]:
    place = record.place
    messages = _said(_branch(record, reading), reading, place)
    system, turns = assemble(reading, messages, lambda n: f"{place} message {n}")
    own = record.id_key()
    tags = record.tags({"mapping", "current_node", "id", own})
    return conversation(reading, place, record.text(own), turns, system, tags)


def _branch(record: Record, reading: Reading) -> list[dict[str, Any]]:
    tree = {key: _object(node) for key, node in record.data["mapping"].items()}
    at = record.text("current_node")
    if not at:
        parents = {as_text(node.get("parent")) for node in tree.values()}
        at = next((key for key in reversed(tree) if key not in parents), next(iter(tree)))
    path: dict[str, dict[str, Any]] = {}
    while at:
        if at in path or at not in tree:
            raise reading.error(record.place, f"its tree of messages is broken at “{at}”.")
        path[at] = tree[at]
        at = as_text(tree[at].get("parent"))
    if any(node.get("message") and key not in path for key, node in tree.items()):
        reading.note(
            "Conversations whose edited or regenerated branches are left out", record.place
        )
    return [_object(node["message"]) for node in reversed(path.values()) if node.get("message")]


def _said(messages: list[dict[str, Any]], reading: Reading, place: str) -> Iterator[Said]:
    for number, message in enumerate(messages, 1):
        here = f"{place} message {number}"
        role, content = (
            as_text(_object(message.get("author")).get("role")),
            _object(message.get("content")),
        )
        hidden = _object(message.get("metadata")).get("is_visually_hidden_from_conversation")
        for_a_tool = message.get("recipient") not in (None, "all")
        if content.get("content_type") not in _SEEN or for_a_tool or (hidden and role != "system"):
            reading.note("Hidden messages, reasoning and tool calls, skipped", here)
        # Every export opens with an empty system message.
        elif (text := text_of(content)) or role != "system":
            yield role, text, number


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
