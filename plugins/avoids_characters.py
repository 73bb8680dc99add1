"""Punctuation or other characters that a reply must not use."""

import re
from functools import lru_cache

from studio.core.language.text import counted, listed
from studio.core.scorer import Context, Field, Verdict, scorer

from ._reading import Readable, Text, forgiving

_SAME_MARK = {
    ",": "，、،",
    "!": "！¡‼",
    "?": "？¿؟",
    ";": "；؛",
    ":": "：",
    ".": "。",
    '"': "“”„«»",
    "'": "‘’",
    "(": "（",
    ")": "）",
}


class Characters(Readable):
    characters: Text = Field(title="Characters", description="Side by side, such as ,;!")

    def describe(self) -> str:
        return f"never uses {listed(_each(self.characters), 'or')}"


@scorer("avoids_characters", title="Avoids certain punctuation", cut_off="counts")
@forgiving
def avoids_characters(reply: str, params: Characters, context: Context) -> Verdict:
    """The reply uses none of the characters, such as commas or exclamation marks."""
    found = list(_pattern(params.characters, params.ifeval).finditer(reply))
    if not found:
        return Verdict(True, "Uses none of them")
    used = listed(list(dict.fromkeys(each[0] for each in found)))
    return Verdict(False, f"Uses {used} {counted(len(found), 'time')}", [m.span() for m in found])


def _each(characters: str) -> list[str]:
    return list(dict.fromkeys("".join(characters.replace("\ufe0f", "").split())))


@lru_cache(maxsize=256)
def _pattern(characters: str, ifeval: bool) -> re.Pattern[str]:
    marks = "".join(c if ifeval else c + _SAME_MARK.get(c, "") for c in _each(characters))
    return re.compile(f"[{re.escape(marks)}]", re.IGNORECASE)
