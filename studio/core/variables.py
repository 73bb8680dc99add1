"""The blanks in a prompt, such as {{name}}: finding them, and filling them in."""

import re
from collections.abc import Iterable, Iterator, Mapping

from studio.core.errors import HoldfastError
from studio.core.text import listed

_NAME = r"[^\W\d][\w.-]{0,60}"
_SPACED = r"[^\W\d][\w. -]{0,60}?"
_SHOUTED = r"[A-Z][A-Z\d]{0,30}(?:_[A-Z\d]{1,30}){1,6}"
_SURE = (
    rf"\{{\{{\{{ *({_SPACED}) *\}}\}}\}}",
    rf"\$?\{{\{{-? *[$.]?({_SPACED}) *(?:\|[^{{}}\n]{{1,100}})?-?\}}\}}",
    rf"\$\{{({_NAME})\}}",
    rf"%\(({_NAME})\)s",
    rf"<%= *({_NAME}) *%>",
)
_LIKELY = (
    rf"(?<![\w\\}}])\{{({_NAME})\}}",
    rf"\[\[ *({_SPACED}) *\]\]",
    rf"\[({_SHOUTED}|(?i:(?:company|business|brand|customer|client|user|product) name))\](?!\()",
    rf"(?<!\w)\$({_SHOUTED})\b",
    r"%([A-Z][A-Z\d_]{2,60})%",
)
"""These also stand in examples of code and of formats, so they count only outside backticks."""
_VARIABLE = re.compile("|".join(_SURE + _LIKELY))
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_KEYWORDS = ("else", "end", "this")


class Unfilled(HoldfastError):
    """A model was about to be sent a prompt with blanks in it."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        super().__init__(
            f"The system prompt still has blanks for {listed(self.names)}, and the model would be "
            "sent them as they stand."
        )


def find(text: str) -> Iterator[tuple[str, int, int]]:
    """Each variable's name, start and end."""
    without_code = _CODE.sub(lambda code: " " * len(code[0]), text)
    for found in _VARIABLE.finditer(text):
        form = found.lastindex or 0
        in_code = without_code[found.start()] == " "
        if found[form] not in _KEYWORDS and (form <= len(_SURE) or not in_code):
            yield found[form], *found.span()


def names(*texts: str) -> tuple[str, ...]:
    """In order of first use. Spellings that one value would fill count as one."""
    first: dict[str, str] = {}
    for text in texts:
        for name, _, _ in find(text):
            first.setdefault(key(name), name)
    return tuple(first.values())


def key(name: str) -> str:
    """The same for a column "Customer name" and the variable `customer_name`."""
    return re.sub(r"[\W_]", "", name.casefold())


def filled(text: str, values: Mapping[str, str]) -> str:
    """A variable with no value stays. A value is put in as it is, and is not searched again."""
    if not values:
        return text
    by_key = {key(name): value for name, value in values.items()}
    pieces, done = [], 0
    for name, start, end in find(text):
        if key(name) in by_key:
            pieces += [text[done:start], by_key[key(name)]]
            done = end
    return "".join(pieces) + text[done:]


def check_used(values: Iterable[str], *texts: str) -> None:
    """A value for a variable that is not there is a slip of the pen."""
    known = names(*texts)
    for name in values:
        if key(name) not in map(key, known):
            has = f"It has {listed(known)}." if known else "It has none to fill."
            raise HoldfastError(f"The prompt has no variable “{name}”. {has}")
