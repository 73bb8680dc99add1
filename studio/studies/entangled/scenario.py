"""What every category has in common: a state that the user changes, and asks about."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar


@dataclass(frozen=True, slots=True)
class Told:
    """An instruction, in the user's words."""

    text: str
    turn: int


@dataclass(frozen=True, slots=True)
class EntangledQuestion:
    text: str
    reference: str
    under: Sequence[Told]
    """The instructions that it tests, which become the rule's wording."""
    params: Mapping[str, Any]
    scorer: str = "answer_key"
    guess: float = 0.0
    """What a guess would score. Next to nothing, where the answer is a set or a number."""


class EntangledScenario(ABC):
    changes_as_it_asks: ClassVar[bool] = False
    """Whether each question comes in one message with a change."""
    marks_answers: ClassVar[bool] = True
    """Whether the model is told that it may reason first, and then write "Answer:"."""

    def __init__(self, words: Mapping[str, Any], random: Random) -> None:
        self.words = words
        self.random = random
        self.turn = 1

    @abstractmethod
    def opening(self) -> str:
        """Says enough for a question to be asked in the next turn."""

    @abstractmethod
    def change(self) -> str: ...

    @abstractmethod
    def question(self) -> EntangledQuestion: ...

    def can_spare_a_question(self) -> bool:
        """Whether one may be asked now, and another be left for the last turn."""
        return True

    def say(self, what: str, **blanks: object) -> str:
        """One of the family's ways to say it."""
        text: str = self.random.choice(self.words[what]).format(**{**self.words, **blanks})
        return text[0].upper() + text[1:] if text[1] != "(" else text

    def tell(self, what: str, **blanks: object) -> Told:
        return Told(self.say(what, **blanks), self.turn)


def in_words(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def naming(right: Sequence[str], among: Iterable[str]) -> dict[str, Any]:
    """The answer key for these, and none of the others."""
    return {"say": list(right), "decoys": [each for each in among if each not in right]}
