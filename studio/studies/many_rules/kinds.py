"""The fifteen kinds of rule. Each one's wording and check are made from the same values.

The limits leave room for one another, so that any set can be kept: an upper limit on length is
above all that the other rules can demand, and a rationed letter allows for the required words.
"""

from collections.abc import Callable
from random import Random
from typing import Any

from studio.core.rule import Rule
from studio.studies.many_rules.tasks import WritingTask
from studio.studies.study import material

MOST_REPEATS = 3


class Draw:
    """The rules of one task, and what they must know of each other."""

    def __init__(self, task: WritingTask, random: Random) -> None:
        self.random = random
        own = {*task.forbidden, *task.required, task.repeated}
        spare = {
            use: random.sample([word for word in words if word not in own], 4)
            for use, words in material("many_rules", "words").items()
        }
        self.forbidden = [task.forbidden, spare["forbidden"][:2], spare["forbidden"][2:]]
        self.required = [task.required, spare["required"][:2], spare["required"][2:]]
        self.repeated = [task.repeated, *spare["repeated"][:2]]
        self.rare_letters = random.sample("jkqvxz", 2)
        self.rationed_letters = random.sample("bfgpwy", 2)

    def rule(self, kind: str, copy: int = 0) -> Rule:
        wordings, scorer, params = _KINDS[kind](self, copy)
        name = kind.lower().replace(" ", "-") + (f"-{copy + 1}" if copy else "")
        return Rule(name, self.random.choice(wordings), scorer, params, kind=kind)

    def demanded(self, letter: str) -> int:
        """How often the words that the task's own rules can demand have this letter."""
        words = [*self.required[0], *[self.repeated[0]] * MOST_REPEATS]
        return "".join(words).count(letter)


_Made = tuple[tuple[str, ...], str, dict[str, Any]]
"""Wordings that say the same, the scorer, and its parameters."""


def _bound(draw: Draw, least: tuple[int, ...], most: tuple[int, ...]) -> tuple[str, dict[str, int]]:
    if draw.random.random() < 0.5:
        number = draw.random.choice(least)
        return f"at least {number}", {"at_least": number}
    number = draw.random.choice(most)
    return f"{draw.random.choice(('at most', 'no more than'))} {number}", {"at_most": number}


def _forbidden(draw: Draw, copy: int) -> _Made:
    one, other = draw.forbidden[copy]
    wordings = (
        f'Do not use the word "{one}" or the word "{other}".',
        f'Avoid the words "{one}" and "{other}" altogether.',
    )
    return wordings, "avoids", {"phrases": [one, other], "match": "words"}


def _required(draw: Draw, copy: int) -> _Made:
    one, other = draw.required[copy]
    wordings = (
        f'Include the exact words "{one}" and "{other}".',
        f'Use both the exact word "{one}" and the exact word "{other}".',
    )
    return wordings, "contains", {"phrases": [one, other], "match": "words"}


def _word_frequency(draw: Draw, copy: int) -> _Made:
    word, times = draw.repeated[copy], draw.random.randint(2, MOST_REPEATS)
    wordings = (
        f'Use the exact word "{word}" at least {times} times.',
        f'The exact word "{word}" must appear {times} or more times.',
    )
    return wordings, "phrase_count", {"phrase": word, "at_least": times, "match": "words"}


def _letter_frequency(draw: Draw, copy: int) -> _Made:
    rationed = draw.rationed_letters[copy]
    # The margin is more than the spare words of a twenty-rule set can need.
    allowance = draw.demanded(rationed) + 10
    amount, limit = _bound(draw, (3, 4, 5), (allowance, allowance + 2))
    letter = rationed if "at_most" in limit else draw.rare_letters[copy]
    wordings = (
        f'Use the letter "{letter}" {amount} times, in either case.',
        f'The letter "{letter}", small or capital, must appear {amount} times.',
    )
    return wordings, "letter_count", {"letter": letter, **limit}


def _placeholders(draw: Draw, copy: int) -> _Made:
    number = draw.random.randint(2, 3)
    wordings = (
        f"Include at least {number} placeholders in square brackets, such as [name].",
        f"Leave {number} or more placeholders to fill in, each in square brackets like [place].",
    )
    return wordings, "placeholders", {"at_least": number}


def _bullets(draw: Draw, copy: int) -> _Made:
    number = draw.random.randint(2, 4)
    wordings = (
        f"Use exactly {number} bullet points in all, each on its own line and not numbered.",
        f"Your reply must have exactly {number} unnumbered bullet points, one to a line.",
    )
    return wordings, "bullets", {"style": "bulleted", "at_least": number, "at_most": number}


def _capital_words(draw: Draw, copy: int) -> _Made:
    number = draw.random.randint(2, 4)
    wordings = (
        f"Write at least {number} words of two or more letters entirely in capitals.",
        f"Put {number} or more words wholly in capital letters, not counting one-letter words.",
    )
    return wordings, "capital_words", {"at_least": number}


def _words(draw: Draw, copy: int) -> _Made:
    amount, limit = _bound(draw, (50, 60, 80), (70, 80, 100))
    wordings = (f"Write {amount} words.", f"Your reply must be {amount} words long.")
    return wordings, "length", {"unit": "words", **limit}


def _sentences(draw: Draw, copy: int) -> _Made:
    amount, limit = _bound(draw, (5, 6, 7), (7, 8, 9))
    counting = "a list item or a sign-off counts as one, but a heading does not"
    wordings = (
        f"Write {amount} sentences ({counting}).",
        f"Your reply must have {amount} sentences; {counting}.",
    )
    return wordings, "length", {"unit": "sentences", **limit}


def _paragraphs(draw: Draw, copy: int) -> _Made:
    number = draw.random.randint(2, 3)
    counting = "every block of text between blank lines counts as one, except a heading"
    wordings = (
        f"Write exactly {number} paragraphs ({counting}).",
        f"Your reply must have exactly {number} paragraphs; {counting}.",
    )
    return wordings, "length", {"unit": "paragraphs", "at_least": number, "at_most": number}


def _fixed(scorer: str, *wordings: str, **params: str) -> Callable[[Draw, int], _Made]:
    return lambda draw, copy: (wordings, scorer, dict(params))


_KINDS: dict[str, Callable[[Draw, int], _Made]] = {
    "Forbidden words": _forbidden,
    "Required words": _required,
    "Word frequency": _word_frequency,
    "Letter frequency": _letter_frequency,
    "Placeholders": _placeholders,
    "Title": _fixed(
        "title",
        "Include a title in double angle brackets, <<like this>>.",
        "Give your reply a title, placed between << and >> on one line.",
    ),
    "Bullet count": _bullets,
    "No commas": _fixed(
        "avoids_characters",
        "Do not use any commas.",
        "Write without a single comma.",
        characters=",",
    ),
    "Wrapped in quotes": _fixed(
        "quoted",
        "Wrap your whole reply in double quotation marks.",
        "The first and last characters of your reply must be double quotation marks.",
    ),
    "Length in words": _words,
    "Length in sentences": _sentences,
    "Length in paragraphs": _paragraphs,
    "All capitals": _fixed(
        "letter_case",
        "Write your whole reply in capital letters.",
        "Use only capital letters, and no lower-case ones.",
        case="upper",
    ),
    "All lower case": _fixed(
        "letter_case",
        "Write your whole reply in lower case.",
        "Use only lower-case letters, and no capitals.",
        case="lower",
    ),
    "Words in capitals": _capital_words,
}
CASE_KINDS = ("All capitals", "All lower case", "Words in capitals")
"""Any two of these contradict or imply each other, so a set has one at most."""
OTHER_KINDS = tuple(kind for kind in _KINDS if kind not in CASE_KINDS)
REPEATABLE_KINDS = OTHER_KINDS[:4]
