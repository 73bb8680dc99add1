"""Messages that name their parents: the one branch that was last seen."""

from collections.abc import Mapping
from typing import Any

from studio.datasets import vocabulary
from studio.datasets.reading import FileReading
from studio.datasets.record import as_text, field

BRANCHES = "Conversations whose edited or regenerated branches are left out"


def branch(
    reading: FileReading, tree: Mapping[str, Any], current: str, place: str
) -> list[dict[str, Any]]:
    """The nodes from the root down to `current`, or else down to the last leaf."""
    nodes = {key: node if isinstance(node, dict) else {} for key, node in tree.items()}
    parents = {key: _parent(node) for key, node in nodes.items()}
    if not (at := current):
        inner = set(parents.values())
        at = next((key for key in reversed(nodes) if key not in inner), next(iter(nodes)))
    path: dict[str, dict[str, Any]] = {}
    while at:
        if at in path or at not in nodes:
            raise reading.error(place, f"its tree of messages is broken at “{at}”.")
        path[at], at = nodes[at], parents[at]
    if others := [n for key, n in nodes.items() if key not in path and n.get("message", n)]:
        reading.leave_out(BRANCHES, place, others)
    return list(reversed(path.values()))


def on_last_branch(reading: FileReading, items: list[Any], place: str) -> list[Any]:
    """A list as it is, unless it is a tree in which some message was answered twice."""
    if len(items) < 3 or not all(isinstance(each, dict) and _parent(each) for each in items[1:]):
        return items
    if not isinstance(items[0], dict):
        return items
    nodes = {as_text(field(each, vocabulary.MESSAGE_ID)): each for each in items}
    parents = {key: _parent(node) for key, node in nodes.items()}
    # Under a post, all the answers may name the post.
    forks = len(set(parents.values()))
    if len(nodes) < len(items) or forks == len(nodes) or (forks <= 2 < len(nodes) - 1):
        return items
    path, at = {}, next(reversed(nodes))
    while at in nodes and at not in path:
        path[at], at = nodes[at], parents[at]
    if len(path) < 2:
        return items
    reading.leave_out(BRANCHES, place, [n for key, n in nodes.items() if key not in path])
    return list(reversed(path.values()))


def _parent(node: Mapping[str, Any]) -> str:
    return as_text(field(node, vocabulary.PARENT))
