"""Blotting out secrets, credentials and personal details."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from studio.core.engine import Outcome
from studio.core.errors import HoldfastError
from studio.core.rule import Rule
from studio.core.score import Span, Status
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from studio.sharing.personal import patterns
from studio.sharing.personal.fields import Holds
from studio.sharing.personal.known import KnownValues

BLOT = "•"
_SECRET = "keeps_secret"
# The scorer wants to be sure that a number is a phone's. Here, doubt is reason enough.
_LONG_NUMBER = re.compile(r"(?<![\w.])(?!\d{4}-\d\d-\d\d \d\d:)\+?\d(?:[ ().-]{0,2}\d){8,}")
_MAY_BE_CONTACT = re.compile(r"[@＠]|[\[(]at[\])]|\d(?:\D{0,2}\d){6}", re.IGNORECASE)
_CONTACT = Rule("personal", "", "no_personal_data")


def details(grader: Grader, text: str) -> Iterator[tuple[Holds, Span]]:
    """Those that are surely personal, going by their form."""
    yield from patterns.find(text)
    if _MAY_BE_CONTACT.search(text):
        for span in _marked(grader, _CONTACT, text):
            yield "contact details", span


def _marked(grader: Grader, rule: Rule, text: str) -> Iterator[Span]:
    # A scorer marks only so many places at a time.
    while text.strip():
        [[score]] = grader.grade([Job.sample([rule], Outcome(text))])
        if score.status is not Status.SCORED:
            raise HoldfastError(f"The text could not be masked, so nothing left. {score.reason}")
        yield from score.spans
        text, before = _blotted(text, score.spans), text
        if text == before:
            return


def _blotted(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [text[done:start], BLOT * (end - max(start, done))]
            done = end
    return "".join(pieces) + text[done:]


class Mask:
    """Keeps each text's length, so that marked spans stay where they were."""

    def __init__(
        self, grader: Grader, rules: Iterable[Rule], also: Iterable[str], known: KnownValues
    ) -> None:
        secrets = {s for rule in rules for s in _secrets_of(rule)}
        self.secrets = tuple(sorted(filter(str.strip, secrets | set(also))))
        self._grader, self._known = grader, known
        self._secret = Rule("secret", "", _SECRET, {"secrets": list(self.secrets)})
        self._pseudonyms: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self.text = lru_cache(maxsize=4096)(self._text)

    def _text(self, text: str) -> str:
        found = (*details(self._grader, text), *self._known.find(text))
        numbers = (each.span() for each in _LONG_NUMBER.finditer(text))
        return _blotted(text, (*(span for _, span in found), *numbers, *self._secrets_in(text)))

    def title(self, text: str) -> str:
        """For a model's name or address: a long number is a version, and Claude is no customer."""
        found = [span for _, span in self._known.find(text, least_words=2)]
        found += _marked(self._grader, _CONTACT, text)
        return _blotted(text, (*found, *self._secrets_in(text)))

    def _secrets_in(self, text: str) -> Iterable[Span]:
        return _marked(self._grader, self._secret, text) if self.secrets else ()

    def name(self, name: str, *, title: bool = False) -> str:
        """For what figures are grouped by: two names that differ still differ when masked."""
        if name not in self._pseudonyms:
            masked = self.title(name) if title else self.text(name)
            if masked != name:
                self._uses[masked] += 1
                masked += f" #{self._uses[masked]}" * (self._uses[masked] > 1)
            self._pseudonyms[name] = masked
        return self._pseudonyms[name]

    def deep(self, value: Any) -> Any:
        """Every string in a JSON value."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Mapping):
            return {key: self.deep(each) for key, each in value.items()}
        return [self.deep(each) for each in value] if isinstance(value, list | tuple) else value


def _secrets_of(rule: Rule) -> list[str]:
    found = rule.params.get("secrets")
    return (
        [each for each in found if isinstance(each, str)] if isinstance(found, list | tuple) else []
    )
