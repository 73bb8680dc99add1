"""The writing tasks that the rules are laid on."""

from dataclasses import dataclass
from itertools import chain
from random import Random

from studio.studies.study import material


@dataclass(frozen=True, slots=True)
class WritingTask:
    id: str
    genre: str
    text: str
    forbidden: tuple[str, ...]
    required: tuple[str, ...]
    repeated: str


def shuffled(random: Random) -> list[WritingTask]:
    """Every task, a genre at a time in rotation, so that the first few are varied."""
    genres = [
        random.sample([_task(genre, n, line) for n, line in enumerate(lines, 1)], len(lines))
        for genre, lines in material("many_rules", "tasks").items()
    ]
    return list(chain.from_iterable(zip(*genres, strict=True)))


def _task(genre: str, number: int, line: str) -> WritingTask:
    text, forbidden, required, repeated = line.split(" | ")
    return WritingTask(
        f"{genre}-{number}",
        genre,
        text,
        tuple(forbidden.split()),
        tuple(required.split()),
        repeated,
    )
