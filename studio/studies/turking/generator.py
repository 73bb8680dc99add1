"""The study's options, and the dataset that they make."""

from collections.abc import Sequence
from itertools import product

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import About, Advice, Content
from studio.core.rule import JUDGE, Rule, RuleSet
from studio.core.scorer import Field, Params
from studio.core.view import Filter, View
from studio.studies.study import ROOM_TO_REASON, Order, Study, material
from studio.studies.turking.items import ITEMS, TASKS, Item, Task

QUICK_ITEMS = 5
ALONE, FEW_SHOT = "instruction alone", "few-shot"
_SOUND = "The work makes sense"


class Options(Params):
    judged: bool = Field(
        False,
        title="Also ask a judge",
        description="Whether the written captions and questions make sense. It is shown apart.",
    )


def _instruction(task: Task, wording: str, item: Item) -> str:
    return str(material("turking", "instructions")[task.name][wording].format(**item.blanks))


def _prompt(task: Task, wording: str, item: Item, examples: Sequence[Item]) -> str:
    """One message that ends on a cue, so that a base model can carry on from it."""
    cue, gap = ("Your work:", "\n") if task.judged else ("Answer:", " ")
    blocks, told = [], ""
    for each in (*examples, item):
        instruction = _instruction(task, wording, each)
        if instruction != told and not each.blanks:
            blocks.append(told := instruction)
        lines = (instruction if each.blanks else "", each.shown, cue)
        blocks.append(
            "\n".join(filter(None, lines)) + ("" if each is item else gap + each.solution)
        )
    return "\n\n".join(blocks)


def _rules(task: Task, wording: str, item: Item, judged: bool) -> tuple[Rule, ...]:
    exact = Rule(
        "task", _instruction(task, wording, item), task.scorer, item.params, kind=task.title
    )
    if not (judged and task.judged):
        return (exact,)
    rubric = {"question": task.judged, "sees": "turn"}
    return exact, Rule("sense", f"{_SOUND}.", JUDGE, rubric, kind=_SOUND, counts=False)


def _views(judged: bool) -> tuple[View, ...]:
    alone = (Filter("examples", (ALONE,)),)
    views = (
        View(
            "Tasks done from the instruction alone",
            "task",
            filters=alone,
            findings=("failures", "by_wording"),
            description="Strictly: the right answer, in the form asked for, and nothing else. "
            "“snli” asks for a true, a possible and a false caption, “squad” for a question on a "
            "passage, and “newsqa” for two on a news story.",
        ),
        View(
            "Tasks done, leniently",
            "task",
            filters=alone,
            lenient=True,
            findings=("failures", "by_wording"),
            description="One right answer, whatever is said around it. Fairer to a base model.",
        ),
        View("How it fails", "label", measure="spread", filters=alone, findings=("failures",)),
        View(
            "With and without examples",
            "examples",
            lenient=True,
            findings=("by_examples",),
            description="“Few-shot” is the instruction with two or three solved examples.",
        ),
        View("By wording", "wording", filters=alone, lenient=True, findings=("by_wording",)),
        View(
            "Done under all three wordings",
            "task",
            measure="every_wording",
            filters=alone,
            lenient=True,
        ),
    )
    sense = View("Work that makes sense to the judge", "task", filters=(Filter("rule", (_SOUND,)),))
    return (*views, sense) if judged else views


def generate(order: Order[Options]) -> Content:
    items = {task.name: task.items(order.random(task.name)) for task in TASKS}
    conversations, own = [], {}
    for index, task in product(range(QUICK_ITEMS if order.quick else ITEMS), TASKS):
        item, group = items[task.name][index], f"{task.name}-{index + 1}"
        shots = {ALONE: [], FEW_SHOT: task.examples()}
        for examples, wording in product(shots, material("turking", "instructions")[task.name]):
            name = f"{group}/{wording}/{len(shots[examples])}-shot"
            turn = Turn(_prompt(task, wording, item, shots[examples]))
            tags = {"task": task.name, "wording": wording, "examples": examples}
            conversations.append(Conversation(name, (turn,), group=group, tags=tags))
            own[name] = _rules(task, wording, item, order.options.judged)
    advice = Advice(max_tokens=128, note=ROOM_TO_REASON)
    about = About(views=_views(order.options.judged), advice=advice)
    return Content(conversations, RuleSet(own=own), about)


STUDIES = (
    Study(
        "turking",
        "Does it follow plain instructions?",
        "Sets small jobs as one would for a hired helper, from “give the third word” to writing "
        "quiz questions, and shows which get done and how the rest go wrong.",
        Options,
        generate,
        after="The Turking Test (Efrat and Levy, 2020)",
        icon="clipboard-text",
        rank=40,
    ),
)
