"""What differs between two wordings, with signs in the margin as well as colour."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from studio.gui import theme
from studio.prompts.diff import DiffLine

_INDENT = 18


class DiffView(QTextEdit):
    def __init__(self, name: str = "What changes") -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(name)
        self._lines: Sequence[DiffLine] = ()
        theme.appearance().changed.connect(self._draw)

    def show_lines(self, lines: Sequence[DiffLine]) -> None:
        if lines != self._lines:
            self._lines = lines
            self._draw()

    def _draw(self) -> None:
        colors = theme.colors()
        self.clear()
        cursor = QTextCursor(self.document())
        for at, line in enumerate(self._lines):
            block, plain = QTextBlockFormat(), QTextCharFormat()
            block.setLeftMargin(_INDENT)
            block.setTextIndent(-_INDENT)
            block.setBottomMargin(2)
            if soft := {"+": colors.good_soft, "-": colors.bad_soft}.get(line.sign):
                block.setBackground(QColor(soft))
            plain.setForeground(QColor(colors.muted if line.sign == "…" else colors.text))
            if at:
                cursor.insertBlock()
            cursor.setBlockFormat(block)
            sign, marked = QTextCharFormat(plain), QTextCharFormat(plain)
            sign.setFont(theme.font(theme.Type.BODY, mono=True))
            marked.setFontWeight(QFont.Weight.Bold)
            marked.setFontStrikeOut(line.sign == "-")
            cursor.insertText(f"{line.sign.replace('-', '−')} ", sign)
            done = 0
            for start, end in line.changed:
                cursor.insertText(line.text[done:start], plain)
                cursor.insertText(line.text[start:end], marked)
                done = end
            cursor.insertText(line.text[done:], plain)
        self.moveCursor(QTextCursor.MoveOperation.Start)
