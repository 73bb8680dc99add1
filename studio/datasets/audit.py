"""Comparing what was read with what the file holds, so that a misreading is asked about."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from studio.core.conversation import Conversation, Turn
from studio.datasets.layout import Layout, Misread
from studio.datasets.notes import Notes
from studio.datasets.paths import spelled, texts
from studio.datasets.record import unpacked
from studio.datasets.vocabulary import is_annotation

_FIRST_RECORDS, _FIRST_CHARACTERS, _THEN_EVERY = 200, 1_000_000, 997
_MUCH, _MUCH_WITH_ONE_SIDE, _WORTH_A_NOTE = 0.4, 0.15, 0.1
"""Shares of the prose."""
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{5}")
_THREE_WORDS = re.compile(r"[^\W\d_]{2}\S{0,30}\s\S{1,30}\s\S{0,30}[^\W\d_]{2}")
_TAG = re.compile(r"<[^<>]{1,500}>")
_HINT = (
    "Name the right ones with --user-field and --reply-field, or add --as-is to import what "
    "was read."
)


@dataclass(frozen=True, slots=True)
class Leftover:
    """The prose under one field that is in no message."""

    path: str
    example: str
    place: str
    nested_in_annotation: bool


class Audit:
    """Messages are all counted. Prose is compared in the first records, and a few after them."""

    def __init__(self) -> None:
        self.expects_json = False
        self._records = self._kept = 0
        self._excused: list[Any] = []
        self._seen: set[int] = set()
        self._leftovers: dict[str, Leftover] = {}
        self._sizes: Counter[str] = Counter()
        self._said, self._empty, self._json = [0, 0], [0, 0], [0, 0]
        """For the user, and for the assistant."""
        self._json_example = ["", ""]

    @property
    def is_due(self) -> bool:
        """Whether the next record is one of those compared."""
        early = self._records < _FIRST_RECORDS and self._kept < _FIRST_CHARACTERS
        return early or self._records % _THEN_EVERY == 0

    def excuse(self, content: Any) -> None:
        if self.is_due:
            self._excused.append(content)

    def compare(self, held: Any, place: str, turns: Iterable[Turn], *also: str | None) -> None:
        """One record of the file, against the turns and whatever else was made of it."""
        if self.is_due:
            said = list(filter(None, _spoken(turns)))
            self._kept += sum(map(len, said))
            known = [*said, *filter(None, also), *(text for _, text in texts(self._excused))]
            self._gather(held, place, known)
            self._excused = []
        self._records += 1

    def count(self, conversation: Conversation) -> None:
        for turn in conversation.turns[:1] if conversation.scenario else conversation.turns:
            user, reply = turn.user, turn.reply
            # Nearly every turn is like this, and a million messages feel each step.
            if user and reply and user[0].isalnum() and reply[0].isalnum():
                self._said[0] += 1
                self._said[1] += 1
                continue
            for side, text in ((0, user), (1, reply)):
                if text is not None:
                    self._said[side] += 1
                    if not text or text.isspace():
                        self._empty[side] += 1
                    elif text[0] in "[{" and _wraps_prose(text):
                        asked_for = f"{conversation.system} {turn.user}" if side else ""
                        self._json[side] += "json" not in asked_for.lower()
                        self._json_example[side] = self._json_example[side] or text

    def check(self, name: str, chosen: Layout, notes: Notes | None) -> None:
        """Raises Misread. What is not worth stopping for goes into the notes."""
        one_sided = not all(
            said - empty for said, empty in zip(self._said, self._empty, strict=True)
        )
        leftovers = [
            self._leftovers[path]
            for path, _ in self._sizes.most_common()
            if one_sided or not self._leftovers[path].nested_in_annotation
        ]
        unused = sum(self._sizes[each.path] for each in leftovers)
        share = unused / max(1, unused + self._kept)
        shown = " ".join(
            f"Under “{each.path}” ({each.place}): “{_short(each.example)}”"
            for each in leftovers[:3]
        )
        doubt = self._of_messages(bool(leftovers))
        much = _MUCH_WITH_ONE_SIDE if one_sided else _MUCH
        if not doubt and share >= much and not chosen.names_the_text:
            doubt = "much of its text is in no message."
            if one_sided:
                lacking = "messages from the user" if self._said[1] else "replies"
                doubt = f"no {lacking} were found, and some of its text is left over."
        if doubt and not chosen.as_is:
            question = "Which fields hold the user's text and the reply?"
            raise Misread(" ".join(filter(None, (f"{name}: {doubt}", shown, question))), _HINT)
        if notes and share >= _WORTH_A_NOTE:
            notes.remark(f"Some text is in no message. {shown}")

    def _of_messages(self, has_leftovers: bool) -> str:
        if not any(self._said):
            return "no message that was read has any text."
        if 2 * sum(self._empty) > sum(self._said):
            return f"{sum(self._empty):,} of the {sum(self._said):,} messages read are empty."
        for side, noun in enumerate(("user's messages", "replies")):
            said, empty, wrapped = self._said[side], self._empty[side], self._json[side]
            if 2 * empty > said and (has_leftovers or empty == said > 2):
                return f"{empty:,} of the {said:,} {noun} read are empty."
            if 2 * wrapped > said and not (side and self.expects_json):
                example = _short(self._json_example[side])
                return f"{wrapped:,} of the {said:,} {noun} read are JSON, such as “{example}”."
        return ""

    def _gather(self, held: Any, place: str, known: list[str]) -> None:
        exact = set(known)
        pairs: set[tuple[str, str]] | None = None
        for route, text in texts(held):
            names = [step for step in route if isinstance(step, str)] or [""]
            if text in exact or is_annotation(names[-1]) or not is_prose(text):
                continue
            if pairs is None:
                pairs = {pair for each in known for pair in _pairs(each)}
            # A copy may have been reworded a little: lower-cased, masked, or put in a template.
            own = _pairs(text)
            if 2 * len(own & pairs) >= len(own) or hash(text) in self._seen:
                continue
            self._seen.add(hash(text))
            path = spelled(route)
            self._sizes[path] += len(text)
            self._leftovers.setdefault(
                path, Leftover(path, text, place, any(map(is_annotation, names)))
            )


def is_prose(text: str) -> bool:
    return bool(_THREE_WORDS.search(text[:400]) or _UNSPACED.search(text[:400]))


def _spoken(turns: Iterable[Turn]) -> Iterator[str | None]:
    for turn in turns:
        yield from (turn.user, turn.reply, turn.reasoning)
        for step in turn.steps:
            yield from (text for _, text in texts([step.arguments, step.result]))


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_WORD.findall(_TAG.sub(" ", text).casefold())))


def _wraps_prose(text: str) -> bool:
    """A reply of plain data, such as {"intent": "refund"}, may be just what was wanted."""
    value = unpacked(text)
    return value is not text and any(
        is_prose(inner) or route[-1:] in (("content",), ("text",)) for route, inner in texts(value)
    )


def _short(text: str) -> str:
    line = " ".join(text[:400].split())
    return line if len(line) <= 90 else f"{line[:89]}…"
