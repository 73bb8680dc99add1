"""The items of the six tasks, and the solved ones that serve as examples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from random import Random
from typing import Any

from studio.studies.ordinals import ordinal
from studio.studies.study import material

ITEMS = 100
_FURTHEST = {"word": 18, "character": 40}
_COMMONEST = {
    word[0]: word
    for word in (
        *("apple", "ball", "cat", "dog", "egg", "fish", "goat", "house", "lion", "moon", "nose"),
        *("pen", "rabbit", "sun", "table", "water"),
    )
}


@dataclass(frozen=True, slots=True)
class TaskItem:
    shown: str
    """What stands between the instruction and the cue to answer."""
    params: Mapping[str, Any]
    blanks: Mapping[str, object] = field(default_factory=dict)
    """For the instruction's wording."""
    solution: str = ""
    """Shown only where the item is an example."""


@dataclass(frozen=True, slots=True)
class TurkingTask:
    name: str
    title: str
    scorer: str
    items: Callable[[Random], list[TaskItem]]
    examples: Callable[[], list[TaskItem]]
    judged: str = ""
    """For a creative task, what only a judge can tell."""


def _nth(unit: str, sentence: str, n: int) -> TaskItem:
    parts = sentence.rstrip(".").split() if unit == "word" else list(sentence)
    params = {"sentence": sentence, "unit": unit, "position": n}
    return TaskItem(f"Sentence: {sentence}", params, {"n": n, "nth": ordinal(n)}, parts[n - 1])


def _joined(first: str, second: str) -> str:
    second = second if second.startswith("I ") else second[0].lower() + second[1:]
    return f"{first.rstrip('.')} and {second}"


def _nth_items(unit: str, random: Random) -> list[TaskItem]:
    sentences = random.sample(material("turking", "sentences")["sentences"], ITEMS)
    sentences = list(map(_joined, sentences, sentences[::-1]))
    items, positions = [], range(1, _FURTHEST[unit] + 1)
    for sentence, n in zip(sentences, cycle(random.sample(positions, len(positions)))):
        # A space cannot be told from no answer.
        items.append(_nth(unit, sentence, n + (unit == "character" and sentence[n - 1] == " ")))
    return items


def _nth_examples(unit: str) -> list[TaskItem]:
    sentences = material("turking", "sentences")["examples"]
    sentences = list(map(_joined, sentences, [*sentences[1:], sentences[0]]))
    return [_nth(unit, sentence, n) for sentence, n in zip(sentences, (4, 15, 10), strict=True)]


def _nouns(count: int, solution: str = "", **conditions: Any) -> TaskItem:
    wordings = {
        "starts_with": 'start with the letter "{}"',
        "ends_with": 'end with the letter "{}"',
        "letters": "have exactly {} letters",
        "without_letter": 'do not contain the letter "{}"',
        "other_than": 'are not "{0[0]}"',
    }
    said = " and ".join(wordings[name].format(value) for name, value in conditions.items())
    return TaskItem("", {"count": count, **conditions}, {"n": count, "conditions": said}, solution)


def _noun_items(random: Random) -> list[TaskItem]:
    pools: list[list[dict[str, Any]]] = [
        [{"starts_with": a} for a in _COMMONEST],
        [{"ends_with": z} for z in "deghklmnprtwy"],
        [{"starts_with": a, "letters": n} for a in _COMMONEST for n in (4, 5, 6)],
        [{"starts_with": a, "other_than": [word]} for a, word in _COMMONEST.items()],
        [{"starts_with": a, "without_letter": b} for a in _COMMONEST for b in "aeo" if a != b],
    ]
    drawn = [
        random.sample(
            [_nouns(n, **each) for each in pool for n in range(2, 7)], ITEMS // len(pools)
        )
        for pool in pools
    ]
    return [item for row in zip(*drawn, strict=True) for item in row]


def _noun_examples() -> list[TaskItem]:
    return [
        _nouns(3, "violin, village, valley", starts_with="v"),
        _nouns(2, "kite, king", starts_with="k", letters=4),
        _nouns(4, "piano, tomato, radio, zoo", ends_with="o"),
    ]


def _caption(caption: str, work: str = "") -> TaskItem:
    return TaskItem(f"Caption: {caption}", {"caption": caption}, solution=work)


def _passage(passage: str, work: str = "") -> TaskItem:
    return TaskItem(f"Passage: {passage}", {"passage": passage}, solution=work)


def _story(story: str, work: str = "") -> TaskItem:
    headline, text = story.split(" | ")
    params = {"passage": text, "headline": headline, "questions": 2}
    return TaskItem(f"Headline: {headline}\nStory: {text}", params, solution=work)


def _written(
    file: str, key: str, make: Callable[..., TaskItem]
) -> tuple[Callable[[Random], list[TaskItem]], Callable[[], list[TaskItem]]]:
    return (
        lambda random: [
            make(each) for each in random.sample(material("turking", file)[key], ITEMS)
        ],
        lambda: [make(**example) for example in material("turking", file)["examples"]],
    )


def _counting(unit: str) -> TurkingTask:
    items, examples = partial(_nth_items, unit), partial(_nth_examples, unit)
    return TurkingTask(f"nth-{unit}", f"The nth {unit}", "nth_item", items, examples)


TASKS = (
    _counting("word"),
    _counting("character"),
    TurkingTask("nouns", "Listing nouns", "noun_list", _noun_items, _noun_examples),
    TurkingTask(
        "snli",
        "Three captions (SNLI)",
        "three_captions",
        *_written("captions", "captions", _caption),
        "Given the last caption, is the True line certain, the Maybe line possible but not "
        "certain, and the False line impossible?",
    ),
    TurkingTask(
        "squad",
        "A question on a passage (SQuAD)",
        "passage_questions",
        *_written("passages", "passages", _passage),
        "Does the reply ask a sensible question about the last passage, and answer it rightly?",
    ),
    TurkingTask(
        "newsqa",
        "Questions on the news (NewsQA)",
        "passage_questions",
        *_written("news", "stories", _story),
        "Does the reply ask two sensible questions about the last story, and answer both rightly?",
    ),
)
