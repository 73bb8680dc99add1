"""A prompt's headings, list items and lines of prose, as the Markdown parser finds them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from studio.prompts.cleaning import NUMBERED
from studio.scoring.suggestion.vocabulary import IMPERATIVE, any_of, holds, opens, whole

UNMARKED = 7
"""The level of a heading that has no #: a line in bold, in brackets, or short and on its own."""

# People indent prose, use XML tags as headings, and put --- under a sentence to divide it off.
_PARSER = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    .enable("table")
    .disable(["code", "lheading", "reference", "escape"])
)
_TAG = r"<(?P<closing>/)?(?P<name>[A-Za-z][\w -]{0,40}?)(?: \w+=[^<>]*)?>"
_FENCE_POST = r"\W*(?:(?:begin|start|(?P<end>end))(?: of)? examples?|examples? (?:begin|start|(?P<ends>end))s?)\W*"  # noqa: E501
_SET_OFF = r"\*\*([^*.]+?)\*\*|__([^_.]+?)__|\[(\w[\w ]*)\]|[=#-]{2,} ?(\w[^=#]*?) ?[=#-]{2,}"
_DIVIDER = r"[-=_~]{3,}"
_SHOWN_NEXT = r"\b(?:example|such as|like|i\.e|e\.g)\b[^.]*$"
_UNFINISHED = any_of(
    "a an the and or but of to in on at for from by with as than that if when under over is are "
    "be not never always your our their any every must should"
)
_ENDS = tuple(".!?:。！？：")
_LONGEST_HEADING = 8
_NARROWEST_PAGE, _WIDEST_PAGE = 30, 130


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["heading", "opening", "closing", "text", "code"]
    text: str
    """Without markup, and with wrapped lines joined again."""
    depth: int = 0
    """A heading's level, or how many lists the block stands in."""
    item: Literal["", "bullet", "number", "row"] = ""
    paragraph: int = 0
    """The same for lines with no blank line between them."""


def blocks(markdown: str) -> list[Block]:
    source = markdown.split("\n")
    width = _wrapping_width(source)
    found: list[Block] = []
    depth, marker = 0, ""
    tokens = _PARSER.parse(markdown)
    for at, token in enumerate(tokens):
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
            marker = token.markup if token.nesting > 0 else ""
        elif token.type == "heading_open":
            words = _without_markup(tokens[at + 1].content).rstrip(" :")
            found.append(Block("heading", words, int(token.tag[1])))
        elif token.type == "fence":
            found.append(Block("code", f"```\n{token.content}```", depth, paragraph=at))
        elif token.type == "tr_open" and tokens[at - 1].type != "thead_open":
            found.append(Block("text", _row(tokens, at), depth + 1, "row", at))
        elif token.type == "paragraph_open" and token.map:
            lines = tokens[at + 1].content.split("\n")
            first = Block("text", "", depth, paragraph=at)
            if marker:
                first = replace(first, item="number" if marker == NUMBERED else "bullet")
            found += _paragraph(first, lines, source[slice(*token.map)], width)
            marker = ""
    return [block for block in found if block.text.strip()]


def _row(tokens: Sequence[Token], start: int) -> str:
    end = next(at for at in range(start, len(tokens)) if tokens[at].type == "tr_close")
    cells = [_without_markup(each.content) for each in tokens[start:end] if each.content]
    return ": ".join(filter(None, ["".join(cells[:1]), "; ".join(cells[1:])]))


def _wrapping_width(lines: Sequence[str]) -> int:
    """The column at which an editor broke the lines, or 0 if none did."""
    broken = [
        len(line)
        for line, following in pairwise(lines)
        if len(line) >= _NARROWEST_PAGE - 10
        and not line.endswith(_ENDS)
        and following.lstrip()[:1].islower()
        and (holds(rf"\b{_UNFINISHED}$", line[-9:]) or not opens(IMPERATIVE, following.lstrip()))
    ]
    width = max(map(len, lines)) if broken else 0
    if width > _WIDEST_PAGE:
        width = max(broken)
    return width if _NARROWEST_PAGE <= width <= _WIDEST_PAGE else 0


def _paragraph(
    first: Block, lines: Sequence[str], source: Sequence[str], width: int
) -> Iterator[Block]:
    """A line break is a wrap, or else the end of one instruction and the start of the next."""
    margin = _indent(source[0])
    joined: list[tuple[bool, list[str]]] = []
    for at, (line, written) in enumerate(zip(map(str.strip, lines), source, strict=False)):
        hanging = bool(first.depth) and (_indent(written) > margin or not first.item)
        if at and _goes_on(source[at - 1], line, hanging and bool(first.item), width):
            before = joined[-1][1]
            if holds(r"\w-$", before[-1][-2:]):
                before[-1] += line
            else:
                before.append(line)
        else:
            joined.append((hanging, [line]))
    for at, (hanging, parts) in enumerate(joined):
        place = replace(first, item="", depth=first.depth if hanging else 0) if at else first
        if not whole(_DIVIDER, line := " ".join(parts)):
            yield _classified(place, line, leading=not at)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _goes_on(before: str, line: str, hanging: bool, width: int) -> bool:
    apart = f"{_DIVIDER}|</?[\\w -]+>|{_SET_OFF}"
    if not line or whole(apart, line) or whole(apart, before.strip()):
        return False
    full = 0 < width < len(before) + 1 + len(line.split()[0])
    if before.endswith((":", "：")):
        return full and len(before) >= width - 15
    if hanging or (full and not opens(r"[\w ]{1,24}: ", line)):
        return True
    if before.rstrip("\"”’')*").endswith(_ENDS):
        return False
    if holds(rf"(?:[,;]|\b(?-i:{_UNFINISHED}))$", before[-9:]):
        return True
    return line[0] == "(" or (line[0].islower() and not opens(IMPERATIVE, line))


def _classified(place: Block, line: str, *, leading: bool) -> Block:
    if tag := whole(_TAG, line):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", tag["name"])
        return Block("closing" if tag["closing"] else "opening", name)
    if post := whole(_FENCE_POST, line):
        return Block("closing" if post["end"] or post["ends"] else "opening", "example")
    words = _without_markup(line)
    if not place.depth and (set_off := whole(_SET_OFF, line)) and not words.endswith(":"):
        return Block("heading", set_off[set_off.lastindex or 0], UNMARKED)
    if not place.depth and _is_title(words, leading):
        return Block("heading", words, UNMARKED)
    return replace(place, text=words)


def _is_title(line: str, leading: bool) -> bool:
    words = line.split()
    if not (line[:1].isupper() and line[-1].isalnum()) or holds(r"[.:,\"“{]", line):
        return False
    if len(words) > _LONGEST_HEADING or opens(r"(?:you|never|always|do not|don't|no)\b", line):
        return False
    titled = all(word[0].isupper() or len(word) < 5 for word in words)
    if opens(IMPERATIVE, line):
        return titled and not line.isupper() and sum(w[0].isupper() for w in words) > 1
    return line.isupper() or (leading and (titled or len(words) <= _LONGEST_HEADING // 2))


def _without_markup(line: str) -> str:
    """Emphasis stays where it is the point: in a quotation, or in an example of a format."""
    said, shown, link = "", False, ""
    for token in _PARSER.parseInline(line)[0].children or ():
        if token.type in ("strong_open", "em_open"):
            shown = len(re.findall('["“”]', said)) % 2 == 1 or bool(holds(_SHOWN_NEXT, said[-200:]))
        if token.type.startswith(("strong", "em")):
            said += token.markup if shown else ""
        elif token.type == "link_open":
            link = "" if token.markup == "autolink" else str(token.attrs["href"])
        elif token.type == "link_close":
            said += f" ({link})" if link and not said.endswith(link.removeprefix("mailto:")) else ""
        else:
            said += f"`{token.content}`" if token.type == "code_inline" else token.content
    return " ".join(said.split())
