"""The study's options, and the dataset that they make."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import About, Advice, Content
from studio.core.rule import JUDGE, Rule, RuleSet
from studio.core.scorer import Field, Params
from studio.studies.floors import with_floors
from studio.studies.study import ROOM_TO_REASON, Order, Study, material
from studio.studies.turking.items import ITEMS, TASKS, TaskItem, TurkingTask
from studio.studies.turking.measures import FORM
from studio.studies.turking.views import ALONE, FEW_SHOT, views

QUICK_ITEMS = 5
_GUESSES = ("the", "e")
"""The commonest word and letter."""


class TurkingOptions(Params):
    judged: bool = Field(
        True,
        title="Let a judge read the writing tasks",
        description="Without a judge they are checked for form alone, and stay out of the figures.",
    )


def _instruction(task: TurkingTask, wording: str, item: TaskItem) -> str:
    return str(material("turking", "instructions")[task.name][wording].format(**item.blanks))


def _prompt(task: TurkingTask, wording: str, item: TaskItem, examples: Sequence[TaskItem]) -> str:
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


def _rules(task: TurkingTask, wording: str, item: TaskItem, judged: bool) -> tuple[Rule, ...]:
    text = _instruction(task, wording, item)
    exact = with_floors(Rule("task", text, task.scorer, item.params, kind=task.title), _GUESSES)
    if not task.judged:
        return (exact,)
    # Nonsense in the right form passes this check, so alone it is no measure of the task.
    form = replace(exact, kind=FORM, counts=False)
    rubric = {"question": task.judged, "sees": "turn"}
    meaning = Rule("sense", "The work makes sense.", JUDGE, rubric, kind=task.title, floors=(0, 0))
    return (form, meaning) if judged else (form,)


def generate(order: Order[TurkingOptions]) -> Content:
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
    about = About(views=views(order.options.judged), advice=advice)
    return Content(conversations, RuleSet(own=own), about)


STUDIES = (
    Study(
        "turking",
        "Does it follow plain instructions?",
        "Sets small jobs as one would for a hired helper, from “give the third word” to writing "
        "quiz questions, and shows which get done and how the rest go wrong.",
        TurkingOptions,
        generate,
        after="The Turking Test (Efrat and Levy, 2020)",
        icon="clipboard-text",
        rank=40,
    ),
)
