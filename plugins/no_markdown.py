"""A reply in plain text."""

import re

from studio.core.scorer import Context, Params, Verdict, scorer

from ._markdown import LINK, emphasis

_BLOCKS = re.compile(
    r"\n {0,8}(?:(?P<heading>#{1,6}[ \t]+\S.*)"
    r"|(?P<rule>(?:-{3,}+|\*{3,}+|={3,}+)(?=[ \t\r]*+(?:\n|\Z)))"
    r"|(?P<bullet>[-*+])[ \t]+\S"
    r"|(?P<quote>>)[ \t]+[^\s\d]"
    r"|(?P<table>(?=.*\|)\|?[ \t]*+:?-{2,}+[-:| \t]*+))"
)
_NAMES = {
    "heading": "a heading",
    "rule": "a horizontal rule",
    "bullet": "a bulleted list",
    "quote": "a block quote",
    "table": "a table",
}
_INLINE = (
    ("code", "`", re.compile(r"```|`[^`\n]++`")),
    ("a link", "](", LINK),
    ("strikethrough", "~~", re.compile(r"~~[^~\s][^~\n]*+~~")),
)


class NoMarkdown(Params):
    def describe(self) -> str:
        return "no markdown"


@scorer("no_markdown", title="No markdown", cut_off="counts")
def no_markdown(reply: str, params: NoMarkdown, context: Context) -> Verdict:
    """The reply has no markdown emphasis, headings, bullets, tables, links or code. A numbered
    list is plain text."""
    found = [("bold or italics", span) for span in emphasis(reply)]
    for block in _BLOCKS.finditer("\n" + reply):
        kind = str(block.lastgroup)
        found.append((_NAMES[kind], (block.start(kind) - 1, block.end(kind) - 1)))
    for name, sign, pattern in _INLINE:
        if sign in reply:
            found += [(name, each.span()) for each in pattern.finditer(reply)]
    if not found:
        return Verdict(True, "No markdown")
    kinds = dict.fromkeys(name for name, _ in found)
    only_bullets = list(kinds) == [_NAMES["bullet"]]
    spans = [span for _, span in found]
    return Verdict(False, f"Uses markdown: {', '.join(kinds)}", spans, lenient=only_bullets)
