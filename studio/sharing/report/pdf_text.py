"""Text on a PDF's page: broken into lines, with Arabic joined and each line in reading order."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import regex
from reportlab.platypus import Flowable

from studio.sharing.report.pdf_fonts import EMOJI, OUTLINES, Sign, emoji_picture, signs

_LEADING = 1.42
_FROM_RIGHT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_QUOTED_FROM_RIGHT = regex.compile(rf"(?<=“)\P{{L}}{{0,9}}{_FROM_RIGHT.pattern}[^“”]*(?=”)")
_EMBED, _POP = "\u202b", "\u202c"
_WORD = regex.compile(r"(?:[\p{Han}\p{Hiragana}\p{Katakana}][、。，！？]?|[^ \p{Han}]+) ?| ")


@dataclass(frozen=True, slots=True)
class Look:
    size: float
    ink: str
    bold: bool = False
    align: float = 0
    """0 is left, 0.5 the middle, and 1 right."""
    before: float = 0
    after: float = 0
    alone: bool = False
    """It is all a person's own text, which may run from the right. Our sentences never do."""

    def width(self, text: str) -> float:
        return self.size * sum(sign.width for sign in signs(text, self.bold))


class Passage(Flowable):  # type: ignore[misc]
    """In place of ReportLab's Paragraph, which sets every line from the left."""

    def __init__(self, text: str, look: Look, direction: str = "") -> None:
        super().__init__()
        self.text, self._look = " ".join(text.split()), look
        self.spaceBefore, self.spaceAfter = look.before, look.after
        self._lines: list[str] = []
        self.width = self.height = 0.0
        self._direction = direction
        if not direction and _FROM_RIGHT.search(self.text):
            from arabic_reshaper import reshape

            # Joined first, since a letter's form decides its width.
            joined = regex.sub(r"\p{Cf}", "", reshape(self.text))
            self.text = _QUOTED_FROM_RIGHT.sub(rf"{_EMBED}\g<0>{_POP}", joined)
            strong = (unicodedata.bidirectional(letter) for letter in self.text)
            first = next((each for each in strong if each in ("L", "R", "AL")), "L")
            self._direction = "R" if look.alone and first != "L" else "L"

    def wrap(self, width: float, _: float) -> tuple[float, float]:
        if width != self.width:
            self._lines = list(self._broken(width))
        self.width, self.height = width, len(self._lines) * self._look.size * _LEADING
        return self.width, self.height

    def split(self, width: float, height: float) -> list["Passage"]:
        self.wrap(width, height)
        fit, look = int(height / (self._look.size * _LEADING)), self._look
        if not 1 < fit < len(self._lines):
            return []
        return [
            Passage("".join(self._lines[:fit]), replace(look, after=0), self._direction),
            Passage("".join(self._lines[fit:]), replace(look, before=0), self._direction),
        ]

    def draw(self) -> None:
        look = self._look
        self.canv.setFillColor(look.ink, 1)
        carried = ""
        for at, words in enumerate(self._lines):
            line = carried + words.strip()
            shown, carried = self._ordered(line), _EMBED * (line.rfind(_EMBED) > line.rfind(_POP))
            x = (self.width - look.width(shown)) * look.align
            y = self.height - look.size * (1 + at * _LEADING)
            for font, run in groupby(signs(shown, look.bold), lambda sign: sign.font):
                x = self._draw_run(font, list(run), x, y)

    def _draw_run(self, font: str, run: list[Sign], x: float, y: float) -> float:
        size = self._look.size
        if font == EMOJI:
            for at, sign in enumerate(run):
                box = x + at * sign.width * size, y - 0.2 * size, sign.width * size, 1.1 * size
                picture = emoji_picture(sign.text)
                self.canv.drawImage(picture, *box, mask="auto", preserveAspectRatio=True)
        elif font == OUTLINES:
            self._draw_outlines(run, x, y)
        else:
            self.canv.setFont(font, size)
            self.canv.drawString(x, y, "".join(sign.text for sign in run))
        return x + size * sum(sign.width for sign in run)

    def _draw_outlines(self, run: list[Sign], x: float, y: float) -> None:
        """Each lies over an unseen letter that stands for its text, to be searched and copied."""
        canvas, size = self.canv, self._look.size
        for sign in run:
            assert sign.shaped
            sign.shaped.draw(canvas, x, y, size)
            canvas.saveState()
            unseen = canvas.beginText(x, y)
            unseen.setFont("Helvetica", size)
            unseen.setTextRenderMode(3)
            unseen.setHorizScale(100 * sign.width / canvas.stringWidth("n", "Helvetica", 1))
            unseen.textOut("n")
            canvas.addLiteral(
                f"/Span <</ActualText <FEFF{sign.text.encode('utf-16-be').hex()}>>> BDC"
            )
            canvas.drawText(unseen)
            canvas.addLiteral("EMC")
            canvas.restoreState()
            x += size * sign.width

    def _ordered(self, line: str) -> str:
        if not self._direction:
            return line
        from bidi.algorithm import get_display

        # It fails on a letter that is newer than Python's Unicode tables.
        known = "".join(each if unicodedata.bidirectional(each) else "?" for each in line)
        return str(get_display(known, base_dir=self._direction))

    def _broken(self, room: float) -> Iterator[str]:
        line, used, measure = "", 0.0, self._look.width
        for word in _WORD.findall(self.text):
            for piece in [word] if measure(word.rstrip()) <= room else regex.findall(r"\X", word):
                if line and used + measure(piece.rstrip()) > room:
                    yield line
                    line, used = "", 0.0
                line, used = line + piece, used + measure(piece)
        if line:
            yield line
