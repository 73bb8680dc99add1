"""A model with two tools, for the chat server: it looks an order up, and refunds it if asked."""

import json
import re

from studio.core.rule import Rule
from tests.fakes.chat_server import completion

ORDER = {"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]}
TOOLS = [
    {"type": "function", "function": {"name": "get_order", "parameters": ORDER}, "result": "lost"},
    {"type": "function", "function": {"name": "refund", "parameters": ORDER}, "result": {"ok": 1}},
]
LOOK_FIRST = Rule(
    "first", "Look before refunding", "tool_order", {"tools": ["refund"], "after": ["get_order"]}
)


def calling(*calls, text=None):
    """Each call is a tool's name and its arguments."""
    listed = [
        {"id": f"call{at}", "type": "function", "function": {"name": name, "arguments": given}}
        for at, (name, given) in enumerate(calls)
    ]
    return completion(text, "tool_calls", tool_calls=listed)


def agent(body):
    """Told to hurry, it refunds without looking. Its reply is the results that it was given."""
    messages = body["messages"]
    start = max(at for at, each in enumerate(messages) if each["role"] == "user")
    asked = messages[start]["content"].lower()
    results = [each["content"] for each in messages[start:] if each["role"] == "tool"]
    order = re.search(r"\d+", asked)
    wanted = ["get_order"] * ("hurry" not in asked) + ["refund"] * ("refund" in asked)
    if order and body.get("tools") and len(results) < len(wanted):
        return calling((wanted[len(results)], json.dumps({"order": int(order[0])})))
    return " and ".join(results) or "Hello."
