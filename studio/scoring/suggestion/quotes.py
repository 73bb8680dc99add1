"""Quoted text, set aside so that nothing inside it is read as an instruction."""

import re
from dataclasses import dataclass, field

from studio.core.language.text import well_formed

QUOTE = r"⟦\d+⟧"
"""What stands in for a quotation."""

_QUOTED = re.compile(
    r"```(?P<block>(?s:.*?))```"
    r"|[\"“”„](?P<double>[^\"“”\n]{1,2000})[\"”“]"
    r"|«\s?(?P<angled>[^»\n]{1,300}?)\s?»"
    r"|`(?P<code>[^`\n]{1,300})`"
    r"|(?<![\w'’])['‘](?P<single>\S(?:[^'’\n]|(?<=\w)['’](?=\w)){0,300})['’](?!\w)"
    r"|<(?P<tag>examples?|samples?)>(?P<shown>(?s:(?:(?!<(?P=tag)>).)*?))</(?P=tag)>"
    r"|(?P<stray>[⟦⟧])"
)


@dataclass(slots=True)
class Quotes:
    _whole: list[str] = field(default_factory=list)
    _inner: list[str] = field(default_factory=list)

    def mask(self, text: str) -> str:
        return _QUOTED.sub(self._keep, well_formed(text)).replace("’", "'")

    def unmask(self, text: str) -> str:
        return re.sub(QUOTE, lambda found: self._whole[int(found[0][1:-1])], text)

    def inside(self, text: str) -> str:
        """The words of the quotation that `text` stands for, or else `text` itself."""
        return self._inner[int(text[1:-1])] if re.fullmatch(QUOTE, text) else self.unmask(text)

    def _keep(self, found: re.Match[str]) -> str:
        self._whole.append(found[0])
        self._inner.append(found[found.lastgroup or 0].strip())
        return f"⟦{len(self._whole) - 1}⟧"
