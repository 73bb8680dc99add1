"""The conversation, shaded by the attention that each message, or each token, gets."""

from collections.abc import Iterator

from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from studio.core.results.attention import Attention
from studio.gui.theme import Space, Type, appearance, colors, font
from studio.gui.widgets.text import tip

_DEEPEST = 0.55
"""Of the accent colour, behind which text can still be read."""


def shade(strength: float, over: str = "") -> QColor:
    """Opaque, since neighbouring tokens overlap by a pixel and would show a seam."""
    ground, ink = QColor(over or colors().surface), QColor(colors().accent)
    mix = min(1.0, max(0.0, strength))
    return QColor.fromRgbF(
        ground.redF() + (ink.redF() - ground.redF()) * mix,
        ground.greenF() + (ink.greenF() - ground.greenF()) * mix,
        ground.blueF() + (ink.blueF() - ground.blueF()) * mix,
    )


class Shading(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName("Shaded conversation")
        self.setUndoRedoEnabled(False)
        self._shown: tuple[Attention, bool] | None = None
        appearance().changed.connect(self._write)

    def show_attention(self, seen: Attention, *, by_token: bool) -> None:
        self._shown = seen, by_token
        self._write()

    def _write(self) -> None:
        if self._shown is None:
            return
        seen, by_token = self._shown
        place = self.verticalScrollBar().value()
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        last = len(seen.messages) - 1
        # The reply's own words draw so much that they would leave all the rest pale.
        if by_token:
            top = max((t.share for t in seen.tokens if 0 <= t.part < last), default=0)
        else:
            top = max(map(seen.share, range(last)))
        for part in range(last + 1):
            heading, caption, body = QTextBlockFormat(), QTextCharFormat(), QTextBlockFormat()
            heading.setTopMargin(Space.S if part else 0)
            caption.setFont(font(Type.CAPTION, bold=True))
            caption.setForeground(QColor(colors().muted))
            if part:
                cursor.insertBlock(heading)
            cursor.insertText(f"{seen.name(part)} · {seen.share(part):.1%}", caption)
            if not by_token and part < last:
                body.setBackground(shade(_DEEPEST * seen.share(part) / (top or 1)))
            cursor.insertBlock(body)
            for text, share, is_rule in _pieces(seen, part):
                style = QTextCharFormat()
                style.setFontUnderline(is_rule)
                if by_token:
                    style.setBackground(shade(_DEEPEST * min(1, share / (top or 1)) ** 0.5))
                    style.setToolTip(tip(f"{share:.2%}"))
                cursor.insertText(text.replace("\n", "\u2028"), style)
        cursor.endEditBlock()
        self.verticalScrollBar().setValue(place)


def _pieces(seen: Attention, part: int) -> Iterator[tuple[str, float, bool]]:
    """The whole text of a message, in order: each piece, its share, and whether it is the rule."""
    text, shares = seen.messages[part].text, dict[int, float]()
    for token in seen.tokens:
        if token.part == part:
            # Several tokens may make up one character.
            shares[token.span[1]] = shares.get(token.span[1], 0.0) + token.share
    start = 0
    for end in sorted({*shares, len(text)}):
        is_rule = any(at == part and start < b and a < end for at, (a, b) in seen.rule)
        yield text[start:end], shares.get(end, 0.0), is_rule
        start = end
