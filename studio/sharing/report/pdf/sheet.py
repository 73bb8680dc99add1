"""Text and boxes flowing down A4 pages. Lengths are in points."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QIODevice, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextLayout,
    QTextOption,
)

from studio import __version__
from studio.core.colors import LIGHT
from studio.core.score import Span

WIDTH = 492
_LEFT, _TOP, _HEIGHT = 51, 44, 750
_FINE = 10
"""Type is set at this many times its size, since Qt rounds a font's size to whole pixels."""
LEFT, CENTRE, RIGHT = (
    Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute,
    Qt.AlignmentFlag.AlignHCenter,
    Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute,
)


@dataclass(frozen=True, slots=True)
class Style:
    size: float = 9.5
    ink: str = LIGHT.text
    bold: bool = False
    align: Qt.AlignmentFlag = LEFT


class Paragraph:
    """Plain text, broken into lines."""

    def __init__(
        self, text: str, style: Style, width: float = WIDTH, marked: Iterable[Span] = ()
    ) -> None:
        font = QFont()
        font.setPixelSize(round(style.size * _FINE))
        font.setBold(style.bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        # A reader could not search for a word that holds a ligature.
        font.setFeature(QFont.Tag("liga"), 0)
        self._text = "".join("\u2028" if c == "\n" else " " if c < " " else c for c in text)
        self._ink, self._font = QColor(style.ink), font
        self._layout = QTextLayout(self._text, font)
        option = QTextOption(style.align)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        self._layout.setTextOption(option)
        self._layout.setFormats([_mark(text, span) for span in marked])
        self._layout.setCacheEnabled(True)
        self._layout.beginLayout()
        while text and (line := self._layout.createLine()).isValid():
            line.setLineWidth(width * _FINE)
        self._layout.endLayout()
        self.leading = style.size * 1.36
        self.lines = self._layout.lineCount()
        self.height = self.lines * self.leading

    @property
    def width(self) -> float:
        """Of its first line's text."""
        return self._layout.lineAt(0).naturalTextWidth() / _FINE if self.lines else 0

    def start_of(self, line: int) -> int:
        """Its place in the text. Qt counts in UTF-16."""
        before = self._text.encode("utf-16-le")[: 2 * self._layout.lineAt(line).textStart()]
        return len(before.decode("utf-16-le"))

    def lacking(self) -> set[str]:
        """The letters that no font on this computer has."""
        if not any(0 in run.glyphIndexes() for run in self._layout.glyphRuns()):
            return set()
        letters = (each for each in set(self._text) if each.isprintable())
        return {each for each in letters if not QFontMetricsF(self._font).inFontUcs4(ord(each))}

    def draw(self, painter: QPainter, x: float, y: float, lines: range | None = None) -> None:
        painter.save()
        painter.setPen(self._ink)
        painter.translate(x, y)
        painter.scale(1 / _FINE, 1 / _FINE)
        for at, number in enumerate(range(self.lines) if lines is None else lines):
            line = self._layout.lineAt(number)
            line.draw(painter, QPointF(0, (at + 0.76) * self.leading * _FINE - line.ascent()))
        painter.restore()


def _mark(text: str, span: Span) -> QTextLayout.FormatRange:
    # Qt counts in UTF-16.
    start, end = (len(text[:at].encode("utf-16-le")) // 2 for at in span)
    made = QTextLayout.FormatRange()
    made.start, made.length = start, end - start
    look = made.format
    look.setBackground(QColor(LIGHT.mark))
    made.format = look
    return made


@dataclass(frozen=True, slots=True)
class Box:
    """Something that is never split between pages. It paints from its own top left corner."""

    height: float
    paint: Callable[[], object]


class PdfPage:
    def __init__(self, device: QIODevice, title: str, author: str) -> None:
        self._writer = writer = QPdfWriter(device)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF())
        writer.setResolution(72 * _FINE)
        writer.setTitle(title)
        writer.setAuthor(author)
        writer.setCreator("Holdfast")
        self.painter = QPainter(writer)
        self.painter.scale(_FINE, _FINE)
        self.painter.translate(_LEFT, _TOP)
        self.lacking: set[str] = set()
        self.page, self._y = 1, 0.0

    @property
    def room(self) -> float:
        return _HEIGHT - self._y

    def set(
        self,
        text: str,
        style: Style,
        width: float = WIDTH,
        marked: Sequence[Span] = (),
        *,
        lines: int = 0,
    ) -> Paragraph:
        """Past `lines`, it is cut short with an ellipsis."""
        made = Paragraph(text, style, width, marked)
        while lines and made.lines > lines:
            text = text[: max(made.start_of(lines) - 2, 0)].rstrip() + "…"
            made = Paragraph(text, style, width, marked)
        self.lacking |= made.lacking()
        return made

    def put(self, text: str, style: Style, x: float, y: float, width: float) -> None:
        """Inside a Box."""
        self.set(text, style, width).draw(self.painter, x, y)

    def fill(self, x: float, y: float, width: float, height: float, ink: QColor | str) -> None:
        self.painter.fillRect(QRectF(x, y, width, height), QColor(ink))

    def box(self, text: str, style: Style, before: float = 0, *, lines: int = 0) -> Box:
        made = self.set(text, style, lines=lines)
        return Box(made.height + before * bool(text), lambda: made.draw(self.painter, 0, before))

    def write(self, text: str, style: Style, before: float = 0) -> None:
        """It may run over any number of pages."""
        made, done = self.set(text, style), 0
        self._y += before * bool(text)
        while done < made.lines:
            self.need(min(made.height, 2 * made.leading))
            lines = range(done, min(made.lines, done + math.floor(self.room / made.leading + 1e-6)))
            made.draw(self.painter, 0, self._y, lines)
            self._y += len(lines) * made.leading
            done = lines.stop

    def heading(self, text: str) -> Box:
        return self.box(text, Style(11.5, bold=True), 13, lines=1)

    def place(self, *boxes: Box) -> None:
        """On one page, if they fit on one."""
        height = sum(each.height for each in boxes)
        self.need(height if height <= _HEIGHT else _HEIGHT / 3)
        for each in boxes:
            self.need(each.height)
            self.painter.save()
            self.painter.translate(0, self._y)
            each.paint()
            self.painter.restore()
            self._y += each.height

    def need(self, height: float) -> None:
        if height > self.room:
            self.turn_page()

    def turn_page(self) -> None:
        if self._y:
            self._foot()
            self._writer.newPage()
            self.page, self._y = self.page + 1, 0

    def finish(self) -> None:
        self._foot()
        self.painter.end()

    def _foot(self) -> None:
        words = f"Holdfast {__version__} · page {self.page}"
        self.put(words, Style(7.5, LIGHT.muted), 0, _HEIGHT + 14, WIDTH)
