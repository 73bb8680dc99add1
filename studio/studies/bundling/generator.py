"""The study's options, and the dataset that they make."""

from collections.abc import Callable, Sequence
from random import Random

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import About, Advice, Content
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet
from studio.core.scorer import Field, Params
from studio.studies.balance import balanced_orders
from studio.studies.study import ROOM_TO_REASON, Order, Study

FULL_BUNDLES = 200
QUICK_BUNDLES = 16
TOGETHER, APART = "in one prompt", "one by one"
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WORDS = (
    *("anchor", "basket", "candle", "desert", "engine", "feather", "garden", "harbour", "island"),
    *("jacket", "kettle", "lemon", "mirror", "needle", "orange", "pencil", "quilt", "river"),
    *("saddle", "tunnel", "umbrella", "violin", "window", "yard", "zebra"),
)

_Question = tuple[str, str]
"""Its text and its answer."""


class BundlingOptions(Params):
    tasks: int = Field(
        4, ge=2, le=8, title="Tasks in a prompt", description="How many are asked together."
    )


def _sum(random: Random) -> _Question:
    a, b = random.randint(12, 480), random.randint(12, 480)
    return f"What is {a} plus {b}? Answer in digits.", str(a + b)


def _product(random: Random) -> _Question:
    a, b = random.randint(3, 9), random.randint(11, 49)
    return f"What is {a} times {b}? Answer in digits.", str(a * b)


def _largest(random: Random) -> _Question:
    numbers = random.sample(range(100, 1000), 5)
    shown = ", ".join(map(str, numbers))
    return f"Which is the largest of {shown}? Answer in digits.", str(max(numbers))


def _sequence(random: Random) -> _Question:
    start, step = random.randint(2, 60), random.randint(3, 14)
    shown = ", ".join(str(start + step * index) for index in range(4))
    return f"Which number comes next after {shown}? Answer in digits.", str(start + step * 4)


def _weekday(random: Random) -> _Question:
    day, later = random.randrange(7), random.randint(2, 13)
    return f"Which day of the week is {later} days after a {_DAYS[day]}?", _DAYS[(day + later) % 7]


def _alphabet(random: Random) -> _Question:
    words = random.sample(_WORDS, 4)
    return f"Which of these words comes first in a dictionary: {', '.join(words)}?", min(words)


def _letters(random: Random) -> _Question:
    word = random.choice(_WORDS)
    return f'How many letters are in the word "{word}"? Answer in digits.', str(len(word))


def _backwards(random: Random) -> _Question:
    word = random.choice(_WORDS)
    return f'Spell "{word}" backwards, as one word with no spaces or hyphens.', word[::-1]


_KINDS: dict[str, Callable[[Random], _Question]] = {
    "Adding": _sum,
    "Multiplying": _product,
    "Largest number": _largest,
    "Next number": _sequence,
    "Day of the week": _weekday,
    "Alphabetical order": _alphabet,
    "Counting letters": _letters,
    "Spelling backwards": _backwards,
}
_OPTIONS = {
    "Largest number": 5,
    "Day of the week": 7,
    "Alphabetical order": 4,
    "Counting letters": 5,
}
"""How many answers a guess has to choose from, where they are few."""


def _asked(questions: Sequence[tuple[str, _Question]]) -> tuple[Turn, tuple[Rule, ...]]:
    """A lone question is set out just as several are, so that only their number differs."""
    lines, rules = [], []
    for number, (kind, (text, answer)) in enumerate(questions, 1):
        marker = f"Answer {number}:"
        lines.append(f"Question {number}: {text}")
        wording = f'Answer question {number} correctly, on a line that starts with "{marker}".'
        params = {"answers": [answer], "marker": marker}
        floors = (1 / _OPTIONS[kind] if kind in _OPTIONS else 0.0,)
        rules.append(Rule(f"q{number}", wording, "exact_answer", params, kind=kind, floors=floors))
    form = "\n".join(f"{rule.params['marker']} ..." for rule in rules)
    lines.append(f"\nReply in this form, with only the answer after each colon:\n{form}")
    return Turn("\n".join(lines)), tuple(rules)


def generate(order: Order[BundlingOptions]) -> Content:
    kinds = balanced_orders(list(_KINDS), order.random("kinds"))
    conversations, own = [], {}
    for index in range(1, 1 + (QUICK_BUNDLES if order.quick else FULL_BUNDLES)):
        group, random = f"bundle-{index}", order.random("questions", index)
        questions = [(kind, _KINDS[kind](random)) for kind in next(kinds)[: order.options.tasks]]
        prompts = [(f"{group}/{n}", APART, [each]) for n, each in enumerate(questions, 1)]
        for name, how, asked in (*prompts, (f"{group}/all", TOGETHER, questions)):
            turn, own[name] = _asked(asked)
            conversations.append(Conversation(name, (turn,), group=group, tags={"asked": how}))
    views = (
        View("Right answers", "asked", findings=("by_asking", "pace")),
        View("Time for each task", "asked", measure="seconds", findings=("by_asking", "pace")),
        View("Right answers, by kind of task", "rule", "asked"),
    )
    advice = Advice(
        max_tokens=256, note=f"{ROOM_TO_REASON} For a local model's times, set concurrency to 1."
    )
    return Content(conversations, RuleSet(own=own), About(views=views, advice=advice))


STUDIES = (
    Study(
        "bundling",
        "Together or one by one?",
        "Asks the same unrelated questions in one prompt and one at a time, and compares how many "
        "the model gets right and how long it takes.",
        BundlingOptions,
        generate,
        after="MTI Bench (Son et al., 2024)",
        icon="package",
        rank=60,
    ),
)
