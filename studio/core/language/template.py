"""A Template: a prompt as its author keeps it, with the values that were typed for its blanks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from studio.core.language import variables

_TOKEN = re.compile(r"\w+(?:[.,]\d+)*|\s+|.")


@dataclass(frozen=True, slots=True)
class Template:
    text: str
    values: Mapping[str, str] = field(default_factory=dict)

    @property
    def filled(self) -> str:
        return variables.filled(self.text, self.values)

    def used(self) -> "Template":
        """Without the values that fill nothing."""
        keys = set(map(variables.key, variables.names(self.text)))
        return Template(
            self.text, {n: v for n, v in self.values.items() if variables.key(n) in keys}
        )

    def following(self, edited: str) -> "Template":
        """For an edit of the filled text: a blank comes back wherever its value is untouched."""
        if not self.values:
            return Template(edited)
        tokens: list[str] = []
        blanks, done = [], 0
        for _, start, end in variables.find(self.text):
            tokens += _TOKEN.findall(self.text[done:start])
            value = _TOKEN.findall(variables.filled(self.text[start:end], self.values))
            blanks.append((len(tokens), len(value), self.text[start:end]))
            tokens, done = tokens + value, end
        tokens += _TOKEN.findall(self.text[done:])
        new = _TOKEN.findall(edited)
        for old_at, new_at, size in SequenceMatcher(None, tokens, new).get_matching_blocks():
            for at, length, blank in blanks:
                if length and old_at <= at and at + length <= old_at + size:
                    place = new_at + at - old_at
                    new[place : place + length] = [blank, *[""] * (length - 1)]
        found = Template("".join(new), self.values)
        return found if found.filled == edited else Template(edited, self.values)
