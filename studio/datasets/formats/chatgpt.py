"""ChatGPT's export: a tree of messages, of which the branch last seen is the conversation."""

from collections.abc import Iterator
from typing import Any

from studio.core.conversation import Conversation
from studio.datasets.assembly import assemble, conversation
from studio.datasets.messages.lists import Said
from studio.datasets.messages.markup import without_citations
from studio.datasets.messages.parts import LoggedToolCall, Reasoning, ToolResult, text_of
from studio.datasets.messages.trees import branch
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text, field

NAME = "chatgpt"
TITLE = "ChatGPT export"
_SEEN = (None, "text", "multimodal_text")


def matches(record: Record) -> bool:
    tree = record.data.get("mapping")
    return isinstance(tree, dict) and any(
        isinstance(n, dict) and "message" in n for n in tree.values()
    )


def read(record: Record, reading: FileReading) -> list[Conversation]:
    place = record.place
    nodes = branch(reading, record.data["mapping"], record.text("current_node"), place)
    messages = _said(nodes, reading, place)
    system, turns = assemble(reading, messages, lambda n: f"{place} message {n}")
    own = record.id_key()
    tags = record.tags({"mapping", "current_node", "id", own}, lists=False)
    return conversation(reading, place, record.text(own), turns, system, tags)


def _said(nodes: list[dict[str, Any]], reading: FileReading, place: str) -> Iterator[Said]:
    messages = (_object(node["message"]) for node in nodes if node.get("message"))
    for number, message in enumerate(messages, 1):
        author, content, about = (
            _object(message.get(k)) for k in ("author", "content", "metadata")
        )
        role, kind = as_text(author.get("role")), content.get("content_type")
        text = text_of(field(content, ("parts", "text", "result")))
        custom = [content.get(key) for key in ("user_profile", "user_instructions")]
        if not any(custom):
            custom = list(_object(about.get("user_context_message_data")).values())
        if any(custom):
            yield from (("system", as_text(each), number) for each in custom if each)
        elif kind == "thoughts":
            yield role, Reasoning(text_of(content.get("thoughts")) or text), number
        elif role == "tool":
            yield role, ToolResult("", as_text(author.get("name")), text), number
        elif (tool := message.get("recipient")) not in (None, "all"):
            yield role, LoggedToolCall("", as_text(tool), text), number
        elif kind not in _SEEN or (
            about.get("is_visually_hidden_from_conversation") and text and role != "system"
        ):
            reading.note("Messages that ChatGPT did not show, skipped", f"{place} message {number}")
        # An export has empty messages wherever the app kept a place for one.
        elif text or role == "user":
            yield role, without_citations(text) if role == "assistant" else text, number


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
