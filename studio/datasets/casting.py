"""The sides of speakers that only the rest of the file can tell."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from studio.core.conversation import Conversation
from studio.datasets.layout import Side, Unclear
from studio.datasets.reading import FileReading
from studio.datasets.speakers import staff_among


def cast(reading: FileReading, sample: Iterable[Sequence[str]]) -> None:
    """From the speakers of the first conversations, each in their order."""
    asked, answering = 0, Counter[str]()
    for speakers in sample:
        before = None
        for speaker in speakers:
            side = reading.side(speaker)
            asked += side == "user"
            if side == "system" and before == "user" and not reading.chosen_side(speaker):
                answering[speaker] += 1
            before = before if side == "tool" else side
    known = reading.speakers
    if "assistant" not in known.values():
        unknown = [speaker for speaker, side in known.items() if side is None]
        # Dialogue corpora call the bot the system.
        if answering and not unknown and 2 * answering.total() >= asked:
            _take(
                reading, list(answering), "assistant", "it answers the user, and nobody else does"
            )
        elif reading.html and len(unknown) == 1 and unknown[0].isdigit() and asked:
            _take(reading, unknown, "assistant", "nobody else answers the customers")
    _take(reading, _staff(reading), "staff", "the file has a bot too")


def watched(reading: FileReading, found: Iterable[Conversation]) -> Iterator[Conversation]:
    """The conversations, unless by their end some speaker proves to be on the wrong side."""
    total = greeted = one_sided = 0
    for each in found:
        total += 1
        greeted += each.turns[0].user is None
        one_sided += len(each.turns) == 1 and None in (each.turns[0].user, each.turns[0].reply)
        yield each
    if late := _staff(reading):
        raise _asked(reading, late, "a bot speaks here too. Is {} the bot, or one of the staff?")
    opener: Side = "assistant" if 2 * greeted > total else "user"
    recalled = [
        speaker
        for speaker, side in reading.speakers.items()
        if side in ("user", "assistant") and reading.is_recalled(speaker)
    ]
    if recalled and (opener != (reading.chosen.opener or "user") or 2 * one_sided > total):
        reading.forget_roles()
        problem = "the sides remembered from an earlier file do not fit this one. Who is {} here?"
        raise _asked(reading, recalled, problem)
    if reading.chosen.roles:
        reading.chosen = replace(reading.chosen, opener=opener)


def _staff(reading: FileReading) -> list[str]:
    known = reading.speakers
    staff = staff_among(each for each, side in known.items() if side == "assistant")
    return [each for each in staff if not reading.chosen_side(each)]


def _take(reading: FileReading, speakers: list[str], side: Side, because: str) -> None:
    for speaker in speakers:
        reading.speakers[speaker] = side
        who = "one of the staff" if side == "staff" else f"the {side}"
        reading.state.notes.remark(f"Took “{speaker.strip()[:60]}” for {who}, as {because}.")


def _asked(reading: FileReading, speakers: list[str], problem: str) -> Unclear:
    names = ", ".join(f"“{each.strip()[:60]}”" for each in speakers[:5])
    question = Unclear(
        f"{reading.at('')}: {problem.format(names)}",
        "Add --role NAME=user, NAME=assistant or NAME=staff.",
    )
    question.speakers = dict.fromkeys(speakers)
    reading.speakers.update(question.speakers)
    return question
