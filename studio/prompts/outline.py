"""Nesting a prompt's blocks under the headings, tags and lead-ins that govern them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from studio.prompts.blocks import Block

_DEEPEST = 30
_SHORT_ITEM = 6


@dataclass(slots=True)
class Node:
    block: Block
    children: list["Node"] = field(default_factory=list)


def outline(blocks: Sequence[Block]) -> list[Node]:
    top: list[Node] = []
    path: list[Node] = []
    for block in blocks:
        if block.kind == "closing":
            tags = [at for at, node in enumerate(path) if node.block.kind == "opening"]
            same = [at for at in tags if path[at].block.text.casefold() == block.text.casefold()]
            del path[(same or [len(path)])[-1] :]
            continue
        while path and not _governs(path[-1], block):
            path.pop()
        node = Node(block)
        (path[-1].children if path else top).append(node)
        if block.kind != "code" and len(path) < _DEEPEST:
            path.append(node)
    return top


def introduces(block: Block) -> bool:
    """Whether its last sentence is finished by what stands under it."""
    brief = len(block.text.split()) <= _SHORT_ITEM and block.text[-1].isalnum()
    return block.text.endswith((":", "：")) or bool(block.item and brief)


def _governs(node: Node, block: Block) -> bool:
    lead = node.block
    if lead.kind == "opening":
        return True
    if lead.kind == "heading":
        return block.kind != "heading" or block.depth > lead.depth
    if block.kind in ("heading", "opening"):
        return False
    colon = lead.text.endswith((":", "："))
    if block.depth != lead.depth:
        return block.depth > lead.depth and (colon or bool(lead.item))
    first = node.children[0].block if node.children else block
    if not colon or first.depth > lead.depth:
        return False
    if lead.item:
        return block.item != lead.item
    return block.paragraph == first.paragraph and not block.text.endswith(":")
