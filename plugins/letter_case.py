"""A reply all in lower case, or all in capitals."""

import re
from typing import Literal

from studio.core.language.text import counted
from studio.core.scorer import Context, Field, Verdict, scorer

from ._languages import language_name, sampled_language
from ._prose import without_code_or_links
from ._reading import Readable, forgiving

_LETTERS = re.compile(r"[^\W\d_]+")
_NAMES = {"lower": "lower case", "upper": "capitals"}


class LetterCase(Readable):
    case: Literal["lower", "upper"] = Field(
        "lower", title="All in", json_schema_extra={"labels": ["Lower case", "Capitals"]}
    )

    def describe(self) -> str:
        return f"all in {_NAMES[self.case]}{', and in English' if self.ifeval else ''}"


@scorer("letter_case", title="All lower case or all capitals", cut_off="counts")
@forgiving
def letter_case(reply: str, params: LetterCase, context: Context) -> Verdict:
    """Every letter of the reply, outside code and links, is lower case, or is a capital."""
    text, name = reply if params.ifeval else without_code_or_links(reply), _NAMES[params.case]
    if not (text.islower() if params.case == "lower" else text.isupper()):
        wrong = str.isupper if params.case == "lower" else str.islower
        spans = [found.span() for found in _LETTERS.finditer(text) if any(map(wrong, found[0]))]
        if spans:
            return Verdict(False, f"{counted(len(spans), 'word')} not in {name}", spans)
        if params.ifeval:
            return Verdict(False, f"No letters in {name}")
    if params.ifeval and (language := sampled_language(reply)) not in ("en", None):
        return Verdict(False, f"All in {name}, but reads as {language_name(str(language))}")
    return Verdict(True, f"All in {name}")
