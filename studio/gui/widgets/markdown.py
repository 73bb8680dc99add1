"""Markdown into a Qt document without passing through HTML, with spans of the source marked.

Links, images and HTML are left as the text that they are: nothing is fetched, and nothing that
the model wrote is hidden from someone who is judging it.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextTable,
    QTextTableFormat,
)

from studio.core.score import Span
from studio.gui.theme import Space, Type, colors, font

_LONGEST_MARKDOWN = 50_000
_INDENT = 20


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return parser.disable(["link", "image", "autolink", "reference", "entity", "text_join"])


def write_text(cursor: QTextCursor, text: str, spans: Sequence[Span] = (), *, raw: bool) -> None:
    """Write at the cursor. Text is left raw where rendering would hide words or a marked part."""
    # The parser rewrites these two, which would shift the spans.
    shifts = bool(spans) and ("\r" in text or "\0" in text)
    if not raw and not shifts and len(text) <= _LONGEST_MARKDOWN:
        tokens = _parser().parse(text)
        if _letters(text) <= sum(map(_letters_kept, tokens)):
            start, writer = cursor.position(), _Writer(cursor, text, spans)
            writer.markdown(tokens)
            if not writer.unseen:
                return
            cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
            cursor.setBlockFormat(QTextBlockFormat())
    _Writer(cursor, text, spans).put(text, QTextCharFormat())


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _letters_kept(token: Token) -> int:
    """The parser drops a row's extra cells, words after a fence's language, and deep nesting."""
    return _letters(token.content) + _letters("".join(token.info.split()[:1]))


class _Writer:
    def __init__(self, cursor: QTextCursor, source: str, spans: Sequence[Span]) -> None:
        self._cursor, self._source = cursor, source
        self._marked = bytearray(len(source))
        self._spans = [(max(a, 0), min(b, len(source))) for a, b in spans]
        for start, end in self._spans:
            if start < end:
                self._marked[start:end] = b"\1" * (end - start)
        self._shown = bytearray(len(source))
        self._at = 0
        self._fresh = True
        self._depth = 0
        self._bullet = ""

    @property
    def unseen(self) -> bool:
        """Whether a span begins or ends in markup, as one about the markup itself does."""
        for start, end in self._spans:
            part = self._source[start:end]
            if part.strip():
                first = start + len(part) - len(part.lstrip())
                if not (self._shown[first] and self._shown[start + len(part.rstrip()) - 1]):
                    return True
        return False

    def put(self, text: str, style: QTextCharFormat) -> None:
        """Write the source's next stretch that reads `text`."""
        start = self._source.find(text, self._at) if self._spans else -1
        if start < 0:
            self._cursor.insertText(text, style)
            return
        self._at = start + len(text)
        self._shown[start : self._at] = b"\1" * len(text)
        marks = self._marked[start : self._at]
        marked = QTextCharFormat(style)
        marked.setBackground(QColor(colors().mark))
        marked.setUnderlineStyle(QTextCharFormat.UnderlineStyle.SingleUnderline)
        marked.setUnderlineColor(QColor(colors().bad))
        edges = [i for i in range(len(text)) if i == 0 or marks[i] != marks[i - 1]]
        for left, right in pairwise([*edges, len(text)]):
            self._cursor.insertText(text[left:right], marked if marks[left] else style)

    def markdown(self, tokens: Sequence[Token]) -> None:
        lines = self._source.split("\n")
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        style, table, cell = QTextCharFormat(), None, 0
        for token in tokens:
            if token.map and self._spans:
                self._at = max(self._at, starts[token.map[0]])
            match token.type:
                case "bullet_list_open" | "ordered_list_open" | "blockquote_open":
                    self._depth += 1
                case "bullet_list_close" | "ordered_list_close" | "blockquote_close":
                    self._depth -= 1
                case "list_item_open":
                    self._bullet = f"{token.info}{token.markup} " if token.info else "•  "
                case "list_item_close" if self._bullet:
                    self._block()
                case "paragraph_open" | "heading_open":
                    self._block(tight=token.hidden)
                    style = _style(bold=token.type == "heading_open")
                case "fence" | "code_block":
                    if token.type == "fence" and token.map and self._spans:
                        self._at = starts[token.map[0] + 1]
                    self._code(token.content)
                case "hr":
                    self._block()
                    self._cursor.insertText("———", _style())
                case "table_open":
                    table, cell = self._table(), -1
                case "tr_open" if table is not None and cell >= 0:
                    table.appendRows(1)
                    cell = -1
                case "th_open" | "td_open" if table is not None:
                    cell += 1
                    if cell == table.columns():
                        table.appendColumns(1)
                    self._cursor.setPosition(table.cellAt(table.rows() - 1, cell).firstPosition())
                    style = _style(bold=token.type == "th_open")
                case "table_close":
                    self._cursor.movePosition(QTextCursor.MoveOperation.End)
                    self._fresh = True
                case "inline":
                    self._inline(token, style)

    def _block(self, *, tight: bool = False) -> None:
        block = QTextBlockFormat()
        block.setLeftMargin(self._depth * _INDENT)
        if self._bullet:
            block.setTextIndent(4 - _INDENT)
        if self._fresh:
            self._cursor.setBlockFormat(block)
        else:
            block.setTopMargin(2 if tight else Space.S)
            self._cursor.insertBlock(block, QTextCharFormat())
        self._cursor.insertText(self._bullet, QTextCharFormat())
        self._fresh, self._bullet = False, ""

    def _code(self, code: str) -> None:
        self._block()
        for number, line in enumerate(code.rstrip("\n").split("\n")):
            if number:
                self._cursor.insertText("\u2028", _style())
            self.put(line, _style(code=True))

    def _table(self) -> QTextTable:
        shape = QTextTableFormat()
        shape.setBorderCollapse(True)
        shape.setBorder(1)
        shape.setBorderBrush(QColor(colors().outline))
        shape.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
        shape.setCellPadding(Space.XS)
        shape.setTopMargin(Space.S)
        shape.setBottomMargin(Space.S)
        return self._cursor.insertTable(1, 1, shape)

    def _inline(self, inline: Token, base: QTextCharFormat) -> None:
        if self._spans:
            # Past any list number, which the text might repeat.
            self._at = max(self._at, self._source.find(inline.content.split("\n")[0], self._at))
        styles = [base]
        for token in inline.children or ():
            if token.nesting > 0:
                style = QTextCharFormat(styles[-1])
                style.merge(_style(bold=token.tag == "strong"))
                style.setFontItalic(style.fontItalic() or token.tag == "em")
                style.setFontStrikeOut(style.fontStrikeOut() or token.tag == "s")
                styles.append(style)
            elif token.nesting < 0:
                styles.pop()
            elif token.type in ("softbreak", "hardbreak"):
                self._cursor.insertText("\u2028", styles[-1])
            elif token.type == "code_inline":
                self.put(token.content, _style(code=True))
            else:
                self.put(token.content, styles[-1])


def _style(*, bold: bool = False, code: bool = False) -> QTextCharFormat:
    style = QTextCharFormat()
    if bold:
        style.setFontWeight(QFont.Weight.DemiBold)
    if code:
        style.setFont(font(Type.CAPTION, mono=True))
        style.setBackground(QColor(colors().sunken))
    return style
