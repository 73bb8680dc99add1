"""Text in which each message starts with its speaker, as in "User: hello"."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from studio.core.conversation import Conversation, Turn
from studio.datasets.assembly import assemble, conversation
from studio.datasets.casting import cast
from studio.datasets.files.encoding import lines
from studio.datasets.layout import NoConversations
from studio.datasets.reading import FileReading
from studio.datasets.speakers import SURE, known_side
from studio.datasets.vocabulary import plain

NAME = "transcript"
TITLE = "Text with “User:” and “Assistant:” lines"
_TIME = r"[\[(]?\d[\d/.:, T-]{3,24}(?:[AaPp][Mm])?[\])]?"
_LABEL = re.compile(
    rf"[ \t\xa0]{{0,8}}(?:#{{1,4}} |> )?(?:{_TIME}[ -]{{0,3}})?\*{{0,2}}"
    rf"([^\W\d_][\w .'()-]{{0,30}}?)(?: said)?(?: {_TIME})?\*{{0,2}}[ \xa0]?[:：](?:\*\*)?(?!//)"
)
_DIVIDER = re.compile(r"\s*(?:[-=*_]{3,}|[-=# ]*(?:conversation|chat) #?\d+[-=#: ]*)\s*", re.I)


def looks_like(head: str) -> bool:
    """Whether a speaker opens one of the first lines, before any that could head a table."""
    for line in [each for each in head.split("\n", 60)[:60] if each.strip()][:8]:
        if (label := _LABEL.match(line)) and known_side(label[1]):
            return True
        if sum(map(line.count, ",;\t|")) and not label and len(line.split()) < 8:
            return False
    return False


def has_labels(head: str) -> bool:
    """Whether it opens with a name and a colon, and has another, though neither is familiar."""
    found = [_LABEL.match(line) for line in head.lstrip("\n").split("\n")]
    return bool(found[0]) and len({label[1] for label in found if label}) > 1


def is_dialogue(text: str) -> bool:
    """Whether a speaker opens it, and both sides speak in it."""
    found = [_LABEL.match(line) for line in text.lstrip().split("\n", 200)[:200]]
    sides = {known_side(label[1]) for label in found if label and _is_sure(label[1])}
    return bool(found[0] and _is_sure(found[0][1])) and sides >= {"user", "assistant"}


def speakers_in(reading: FileReading, text: str) -> list[str]:
    """Of each message in turn."""
    speakers = _speakers(reading, text)
    labels = (found[1].strip() for line in text.split("\n") if (found := _LABEL.match(line)))
    return [each for each in labels if plain(each) in speakers or _is_sure(each)]


def read_transcript(reading: FileReading, head: str) -> Iterator[Conversation]:
    reading.settle(format=NAME)
    text = lines(reading.source, reading.layout.encoding or "", reading.state.progress)
    place = "line {:,}".format
    speakers = _speakers(reading, head)
    cast(reading, [speakers_in(reading, head)])
    reading.scripted = "assistant" not in reading.speakers.values()
    for said in _split(reading, text, speakers, place):
        system, turns = assemble(reading, said, place)
        yield from conversation(reading, place(said[0][2]), "", turns, system)


def one_conversation(
    reading: FileReading, text: str, place: str
) -> tuple[str | None, tuple[Turn, ...]]:
    """The system prompt and the turns of a transcript that is known to be a single one."""
    parts = _split(
        reading, io.StringIO(text, newline=None), _speakers(reading, text), lambda _: place
    )
    return assemble(reading, chain.from_iterable(parts), lambda _: place)


def _split(
    reading: FileReading, text: Iterable[str], speakers: set[str], place: Callable[[int], str]
) -> Iterator[list[tuple[str, str, int]]]:
    """Each conversation's (speaker, text, line number)."""
    messages: list[tuple[str, list[str], int]] = []
    divider: list[str] = []

    def ended() -> list[list[tuple[str, str, int]]]:
        said = [(speaker, "".join(text).strip(), number) for speaker, text, number in messages]
        messages.clear()
        return [said] if said else []

    for number, line in enumerate(text, 1):
        label = _LABEL.match(line)
        if label and (plain(label[1]) in speakers or _is_sure(label[1])):
            # A rule across the page ends a conversation only if the next one starts under it.
            if divider and reading.side(label[1].strip()) not in ("assistant", "staff"):
                yield from ended()
            divider = []
            messages.append((label[1].strip(), [line[label.end() :]], number))
        elif _DIVIDER.fullmatch(line[:200]) or (divider and line.isspace()):
            divider.append(line)
        elif messages:
            messages[-1][1].extend([*divider, line])
            divider = []
        elif line.strip():
            reading.note("Lines before the first speaker, skipped", place(number))
    yield from ended()


def _is_sure(label: str) -> bool:
    """True of "Agent" or "Agent (Maria)", but not of a "Customer number" line."""
    return plain(re.sub(r"\(.*|\d+", "", label)) in SURE


def _speakers(reading: FileReading, head: str) -> set[str]:
    """The other labels that start a message. "Answer:" inside an assistant's reply does not."""
    labels = Counter(m[1] for line in head.split("\n") if (m := _LABEL.match(line)))
    if not labels:
        raise NoConversations(
            f"{reading.at('')} names no speakers. Start each message with “User:” or “Assistant:”."
        )
    chosen = {plain(name) for name in reading.layout.roles}
    heard = {known_side(label) for label in labels if _is_sure(label)}
    for side in {"user", "assistant"} - heard:
        if label := next(
            (each for each, _ in labels.most_common() if known_side(each) == side), ""
        ):
            chosen.add(plain(label))
            heard.add(known_side(label))
    # A side that no familiar word names goes by a name, which has to be asked about.
    unknown = [each for each, _ in labels.most_common() if not known_side(each)]
    for label in unknown[: len({"user", "assistant"} - heard)]:
        reading.side(label)
        chosen.add(plain(label))
    return chosen
