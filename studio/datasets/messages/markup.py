"""Taking out of a message what its program put in: HTML, citation marks and folded blocks."""

import html
import re
from collections.abc import Iterator
from html.parser import HTMLParser

from studio.datasets.messages.parts import LoggedToolCall, Part, Reasoning, ToolResult
from studio.datasets.record import unpacked, unquoted

_PARAGRAPHS = "p|h[1-6]|blockquote|pre|table|ul|ol|hr"
_LINES = "div|li|tr"
_TAG = re.compile(
    rf"</?(?:{_PARAGRAPHS}|{_LINES}|br|a|b|i|u|em|strong|span|img|code)(?:\s[^<>]*+)?/?>", re.I
)
_ENTITY = re.compile(r"&(?:nbsp|amp|quot|lt|gt|#\d{1,6});")
_CITATION = re.compile(
    "[ ]?\ue200(?:file)?cite[^\ue200\ue201]*+\ue201"
    r"| ?【[^【】†\n]{0,40}†[^【】\n]{0,200}】| ?:contentReference\[oaicite:\d+\]\{index=\d+\}"
)
_WIDGET = re.compile("\ue200([^\ue200\ue201]*+)\ue201|[\ue200-\ue206]")
_DETAILS = re.compile(r'<details type="(reasoning|tool_calls)"([^<>]*+)>')
_ATTRIBUTE = re.compile(r'(?<!\w)(\w++)="([^"]*+)"')


def is_html(text: str) -> bool:
    """Whether all of it is, as a help desk's editor writes it."""
    return bool(_TAG.match(text.lstrip())) and text.rstrip().endswith(">")


def html_as_text(text: str) -> str:
    # Some fields are plain text already, and may mention a tag.
    if not (_TAG.search(text) and re.search(r"(?i)</\w|<br|<img", text)):
        return html.unescape(text).replace("\xa0", " ") if _ENTITY.search(text) else text
    page = _Page()
    page.feed(text)
    page.close()
    lines = (line.rstrip() for line in "".join(page.pieces).replace("\xa0", " ").split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = ["\n"]
        self._inside, self._link, self._link_start = "", "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._part(tag)
        if tag in ("script", "style", "title", "pre"):
            self._inside = tag
        elif tag == "a":
            self._link, self._link_start = dict(attrs).get("href") or "", len(self.pieces)
        elif mark := {"br": "\n", "li": "- ", "td": " ", "th": " "}.get(tag):
            self.pieces.append(mark)

    def handle_endtag(self, tag: str) -> None:
        self._part(tag)
        if tag == self._inside:
            self._inside = ""
        # A rule about links has to see where they lead.
        if tag == "a" and self._link.startswith("http"):
            if self._link.rstrip("/") not in "".join(self.pieces[self._link_start :]):
                self.pieces.append(f" ({self._link})")
            self._link = ""

    def handle_data(self, data: str) -> None:
        if not self._inside:
            data = re.sub(r"[ \t\n]+", " ", data)
            data = data.lstrip(" ") if self.pieces[-1].endswith(("\n", " ")) else data
        if data and self._inside in ("", "pre"):
            self.pieces.append(data)

    def _part(self, tag: str) -> None:
        if re.fullmatch(_PARAGRAPHS, tag):
            self.pieces.append("\n\n")
        elif re.fullmatch(_LINES, tag) and not self.pieces[-1].endswith("\n"):
            self.pieces.append("\n")


def without_citations(text: str) -> str:
    """ChatGPT's reply as it was shown: a linked name stays, and the marks go."""

    def shown(widget: re.Match[str]) -> str:
        kind, *arguments = (widget[1] or "").split("\ue202")
        match unpacked(arguments[0]) if arguments else None:
            case [_, str(name), *_] if kind.endswith("entity"):
                return name
            case str(title) if kind in ("url", "link_title"):
                return title
        return ""

    return _WIDGET.sub(shown, _CITATION.sub("", text))


def unfolded(text: str) -> Iterator[Part]:
    """Open WebUI writes reasoning and tool calls into the reply, as blocks that it shows folded."""
    at = 0
    while block := _DETAILS.search(text, at):
        end = text.find("</details>", block.end())
        end = len(text) if end < 0 else end
        if before := text[at : block.start()].strip():
            yield before
        if block[1] == "reasoning":
            body = text[block.end() : end].split("</summary>")[-1]
            yield Reasoning(re.sub(r"(?m)^> ?", "", html.unescape(body)))
        else:
            given = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(block[2])}
            own, tool = given.get("id", ""), given.get("name", "")
            yield LoggedToolCall(own, tool, unquoted(given.get("arguments", "")))
            if "result" in given:
                yield ToolResult(own, tool, unquoted(given["result"]))
        at = end + len("</details>")
    if rest := text[at:].strip() if at else text:
        yield rest
