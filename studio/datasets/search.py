"""A Filter on conversations, and the fast test of its words."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from studio.core.language.text import well_formed

_TERM = re.compile(r'["“]([^"”]+)["”]|(\S+)')
# What folding may have made of one letter, such as ß, and all that is not plain ASCII.
_UNSURE = re.compile(r"ss|f[fil]+|i\u0307|[^a-z0-9 ]")
_FIELDS = "id turns user reply asides name text choices system group tags steps tool arguments "
_FIELDS += "result reasoning"


@dataclass(frozen=True, slots=True)
class SearchFilter:
    """A conversation passes if every part that is set agrees."""

    text: str = ""
    """Words that must all occur, in any case, anywhere. A quoted phrase counts as one."""
    tags: Mapping[str, str] = field(default_factory=dict)
    min_turns: int | None = None
    max_turns: int | None = None
    rule: str = ""
    """The label of a rule that applies, or may apply, to some turn."""


EVERYTHING = SearchFilter()


class Words:
    """Tests a conversation's stored JSON, parsing it only where its syntax could mislead."""

    def __init__(self, text: str) -> None:
        found = _TERM.findall(_folded(well_formed(text)))
        self.terms = [phrase or word for phrase, word in found]
        self._spelled = [json.dumps(term, ensure_ascii=False)[1:-1] for term in self.terms]
        # "user" is also a field's name, and "now" is also in the JSON for a newline and "ow".
        self._like_syntax = any(
            t in _FIELDS or not t.replace(" ", "").isalpha() for t in self.terms
        )
        self._like_escape = [f"\\{each}" for each in self._spelled if each[0] in "bfnrtu"]

    @property
    def stems(self) -> list[str]:
        """ASCII that any match must hold, by which the store can pass over most conversations."""
        found = (max(_UNSURE.split(term), key=len)[:100] for term in self.terms[:20])
        return [stem for stem in found if stem]

    def occur_in(self, body: str) -> bool:
        folded = _folded(body)
        for each in self._spelled:
            if each not in folded:
                return False
        if self._like_syntax or "\\u" in body or any(each in folded for each in self._like_escape):
            text = _folded(_texts(from_json(body)))
            return all(term in text for term in self.terms)
        return True


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _texts(plain: dict[str, Any]) -> str:
    texts = [plain["id"], plain.get("system", ""), *plain.get("tags", {}).values()]
    for turn in plain["turns"]:
        texts += turn.get("user", ""), turn.get("reply", ""), turn.get("reasoning", "")
        texts += [text for step in turn.get("steps", ()) for text in step.values()]
        texts += [aside["text"] for aside in turn.get("asides", ())]
    return "\0".join(texts)
