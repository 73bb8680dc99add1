"""A reply without emoji."""

from functools import cache
from typing import Any

from studio.core.language.text import counted
from studio.core.scorer import Context, Params, Verdict, scorer


class NoEmoji(Params):
    def describe(self) -> str:
        return "no emoji"


@scorer("no_emoji", title="No emoji", cut_off="counts")
def no_emoji(reply: str, params: NoEmoji, context: Context) -> Verdict:
    """The reply has no emoji. Signs such as ©, ™ and → and typed smileys are not emoji."""
    spans = [] if reply.isascii() else [found.span() for found in _emoji().finditer(reply)]
    if not spans:
        return Verdict(True, "No emoji")
    return Verdict(False, f"Uses {counted(len(spans), 'emoji', 'emoji')}", spans)


@cache
def _emoji() -> Any:
    import regex

    # Below U+2600, and for gender signs and card suits, a character is text unless marked.
    picture = r"[\p{Emoji}--[\x00-\u25ff\u2640\u2642\u2660-\u2667\u3030\u303d]]"
    return regex.compile(
        rf"(?V1)(?=\p{{Emoji_Presentation}}|{picture}|\p{{Emoji}}[\ufe0f\u20e3])\X"
    )
