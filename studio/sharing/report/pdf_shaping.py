"""Scripts whose letters change with their neighbours, such as Devanagari, shaped by HarfBuzz.

They are drawn as outlines, since ReportLab embeds only some kinds of font, and by letter.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import uharfbuzz as hb
from reportlab.pdfgen.canvas import FILL_NON_ZERO

_PICTURES = {"CBDT", "sbix", "COLR", "SVG "}
_SHAPING = {"GSUB", "GPOS", "morx"}


@dataclass(frozen=True, slots=True)
class Shaped:
    font: Any
    glyphs: tuple[tuple[int, int, int], ...]
    """Each with its place across and up, in the font's units."""
    width: float
    """At a size of one point."""

    def draw(self, canvas: Any, x: float, y: float, size: float) -> None:
        scale = size / self.font.face.upem
        for glyph, across, up in self.glyphs:
            # A form is stored once, however often it is drawn. It takes the colour in use.
            form = f"glyph{id(self.font)}.{glyph}"
            if not canvas.hasForm(form):
                reach = 8 * self.font.face.upem
                canvas.beginForm(form, -reach, -reach, reach, reach)
                _outline(canvas, self.font, glyph)
                canvas.endForm()
            canvas.saveState()
            canvas.transform(scale, 0, 0, scale, x + across * scale, y + up * scale)
            canvas.doForm(form)
            canvas.restoreState()


@cache
def ranked(files: Sequence[Path], bold: bool) -> tuple[Any, ...]:
    """The fonts that have outlines, from the plainest of this weight."""

    def rank(font: Any, name: str) -> tuple[bool, bool, float, bool, int]:
        style = font.get_style_value
        weight = abs(style(hb.StyleTag.WEIGHT) - (700 if bold else 400))
        slanted = bool(style(hb.StyleTag.ITALIC))
        return not _shapes(font), slanted, weight, not name.startswith("NotoSans"), len(name)

    found = []
    for file in files:
        try:
            face = hb.Face(hb.Blob.from_file_path(file))
        except hb.HarfBuzzError:
            continue
        # Apple's LastResort has a placeholder for every letter.
        if face.glyph_count and not _PICTURES & {*face.table_tags} and file.stem != "LastResort":
            found.append((hb.Font(face), file.stem))
    return tuple(font for font, _ in sorted(found, key=lambda each: rank(*each)))


def can_set(font: Any, letters: str) -> bool:
    """A font without tables for shaping would put vowel signs in the wrong places."""
    if not all(font.get_nominal_glyph(ord(letter)) for letter in letters):
        return False
    return _shapes(font) or not any(unicodedata.category(each)[0] == "M" for each in letters)


def script_of(text: str) -> str:
    return str(_buffer(text).script)


@lru_cache(maxsize=1 << 12)
def shape(text: str, font: Any) -> Shaped:
    """The text is of one script, and runs from the left."""
    buffer, glyphs, x = _buffer(text), [], 0
    hb.shape(font, buffer)
    for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        glyphs.append((glyph.codepoint, x + place.x_offset, place.y_offset))
        x += place.x_advance
    return Shaped(font, tuple(glyphs), x / font.face.upem)


def _shapes(font: Any) -> bool:
    return bool(_SHAPING & {*font.face.table_tags})


def _buffer(text: str) -> Any:
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    return buffer


def _outline(canvas: Any, font: Any, glyph: int) -> None:
    path, pen = canvas.beginPath(), hb.DrawFuncs()
    # With no function for quadratic curves, HarfBuzz gives them as cubic ones, as a PDF has.
    pen.set_move_to_func(lambda x, y, _: path.moveTo(x, y))
    pen.set_line_to_func(lambda x, y, _: path.lineTo(x, y))
    pen.set_cubic_to_func(lambda *points: path.curveTo(*points[:6]))
    pen.set_close_path_func(lambda _: path.close())
    font.draw_glyph(glyph, pen, None)
    if path.getCode():
        canvas.drawPath(path, stroke=0, fill=1, fillMode=FILL_NON_ZERO)
