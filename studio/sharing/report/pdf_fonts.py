"""Fonts for a PDF: for each letter, the first that has it. No display or font service is needed."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import regex
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

from studio.sharing.report import pdf_shaping

_OWN_FOLDERS = (
    *("~/.local/share/fonts", "~/.fonts", "~/Library/Fonts"),
    "~/AppData/Local/Microsoft/Windows/Fonts",
)
_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts"),
    os.environ.get("WINDIR", "C:/Windows") + "/Fonts",
    *map(os.path.expanduser, _OWN_FOLDERS),
)
_FAMILIES = (
    ("segoeui", "segoeuib"),
    ("NotoSans-Regular", "NotoSans-Bold"),
    ("Arial", "Arial Bold"),
    ("DejaVuSans", "DejaVuSans-Bold"),
    ("LiberationSans-Regular", "LiberationSans-Bold"),
    ("NotoSansArabic-Regular", "NotoSansArabic-Bold"),
    ("NotoSansHebrew-Regular", "NotoSansHebrew-Bold"),
    ("seguisym", "seguisym"),
    ("Arial Unicode", "Arial Unicode"),
)
_EAST_ASIAN = {"HYGothic-Medium": "euc_kr", "HeiseiKakuGo-W5": "euc_jp", "STSong-Light": "gbk"}
"""Fonts that a PDF reader brings itself, each with an encoding that has the same letters."""
EMOJI = "emoji"
"""Stands for the font of a sign that is a picture."""
OUTLINES = "outlines"
"""And for that of one which is shaped."""
_EMOJI = regex.compile(r"\p{Emoji_Presentation}|\p{Emoji}\uFE0F|(?![\0-\uFFFF])\p{Emoji}")
_EMOJI_FONTS = {"NotoColorEmoji": 109, "Apple Color Emoji": 96, "seguiemj": 96}
"""Each with a size that it has pictures for."""
_UNSET = regex.compile(r"(?![\p{scx=Arabic}\p{scx=Hebrew}])[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_UNSHAPED = ("Latin", "Greek", "Cyrillic", "Arabic", "Hebrew", "Han", "Hiragana", "Katakana")
_TO_SHAPE = regex.compile(
    "[^" + "".join(rf"\p{{{name}}}" for name in (*_UNSHAPED, "Hangul", "Common", "Zinh")) + "]"
)
_UNSEEN = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_NEVER_OUTLINED = regex.compile(r"[\p{C}\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
"""They have no agreed shape, or have been put in reading order a letter at a time."""


@cache
def _files() -> dict[str, Path]:
    # In this order TrueType wins a name, and ReportLab reads no other kind.
    found = (Path(folder).rglob(kind) for kind in ("*.otf", "*.tt[fc]") for folder in _FOLDERS)
    return {path.stem: path for paths in found for path in sorted(paths)}


@cache
def _loaded(stem: str) -> TTFont | None:
    try:
        # Vera comes with ReportLab, which finds it by its name.
        font = TTFont(stem, str(_files().get(stem, f"{stem}.ttf")))
    except Exception:
        return None
    pdfmetrics.registerFont(font)
    return font


@cache
def _built_in(name: str) -> str:
    pdfmetrics.registerFont(UnicodeCIDFont(name))
    return name


@cache
def _font_of(letter: str, bold: bool) -> str | None:
    # Nothing here joins Syriac or N'Ko, and wrong is worse than absent.
    if _UNSET.match(letter) or _TO_SHAPE.match(letter) or ord(letter) > 0xFFFF:
        return None
    for family in (*(f for f in _FAMILIES if f[0] in _files()), ("Vera", "VeraBd")):
        if (font := _loaded(family[bold])) and ord(letter) in font.face.charToGlyph:
            return family[bold]
    if unicodedata.east_asian_width(letter) in "WF":
        korean = unicodedata.name(letter, "").startswith("HANGUL")
        for name, encoding in list(_EAST_ASIAN.items())[not korean :]:
            if letter.encode(encoding, "ignore"):
                return _built_in(name)
    return "Symbol" if letter in "−′" else None


@cache
def _emoji_font() -> ImageFont.FreeTypeFont | None:
    for stem, size in _EMOJI_FONTS.items():
        with suppress(KeyError, OSError):
            return ImageFont.truetype(_files()[stem], size)
    return None


@lru_cache(maxsize=512)
def emoji_picture(emoji: str) -> ImageReader | None:
    """ReportLab cannot embed a colour font, so an emoji goes in as a picture."""
    if (font := _emoji_font()) is None:
        return None
    size = int(font.size)
    image = Image.new("RGBA", (5 * size, 2 * size))
    ImageDraw.Draw(image).text((0, 0), emoji, "black", font, embedded_color=True)
    return ImageReader(image.crop(box)) if (box := image.getbbox()) else None


@dataclass(frozen=True, slots=True)
class Sign:
    """What is drawn for one letter, one emoji, or letters that are shaped together."""

    text: str
    font: str
    width: float
    """At a size of one point."""
    stands_for: str = ""
    """The letter, where no font has it."""
    shaped: pdf_shaping.Shaped | None = None


def signs(text: str, bold: bool) -> Iterator[Sign]:
    clusters = text if text.isascii() else regex.findall(r"\X", text)
    for outlined, run in groupby(clusters, lambda cluster: _outlined(cluster, bold)):
        if outlined:
            shaped = pdf_shaping.shape(letters := "".join(run), outlined[0])
            yield Sign(letters, OUTLINES, shaped.width, shaped=shaped)
        else:
            for cluster in run:
                yield from _signs(cluster, bold)


@lru_cache(maxsize=1 << 14)
def _outlined(cluster: str, bold: bool) -> tuple[Any, str] | None:
    """The font and the script, where the cluster needs shaping or the usual fonts lack it."""
    letters = _UNSEEN.sub("", cluster)
    if cluster.isascii() or _EMOJI.search(cluster) or _NEVER_OUTLINED.search(letters):
        return None
    if not _TO_SHAPE.search(letters) and all(_font_of(each, bold) for each in letters):
        return None
    fonts = pdf_shaping.ranked(tuple(_files().values()), bold)
    font = next((each for each in fonts if pdf_shaping.can_set(each, letters)), None)
    return (font, pdf_shaping.script_of(letters)) if font else None


@lru_cache(maxsize=1 << 14)
def _signs(cluster: str, bold: bool) -> tuple[Sign, ...]:
    if _EMOJI.search(cluster):
        if emoji_picture(cluster):
            return (Sign(cluster, EMOJI, 1.25),)
        if name := unicodedata.name(cluster[0], ""):
            return tuple(signs(f"[{name.lower()}]", bold))
    found = []
    for letter in _UNSEEN.sub("", cluster):
        font = _font_of(letter, bold)
        shown, font, lacking = (letter, font, "") if font else ("?", _font_of("?", bold), letter)
        found.append(Sign(shown, str(font), pdfmetrics.stringWidth(shown, font, 1), lacking))
    return tuple(found)
