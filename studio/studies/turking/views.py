"""The study's default charts: of all six tasks with a judge, and else of the three exact ones."""

from collections.abc import Iterator
from dataclasses import replace

from studio.core.results.view import Filter, View
from studio.studies.turking.items import TASKS
from studio.studies.turking.measures import FORM

ALONE, FEW_SHOT = "instruction alone", "few-shot"
_ALONE = Filter("examples", (ALONE,))
_WRITING = (
    "“snli” asks for a true, a possible and a false caption, “squad” for a question on a passage, "
    "and “newsqa” for two on a news story."
)


def _of_tasks(rules: tuple[str, ...], headline: str, about: str) -> Iterator[View]:
    counted = Filter("rule", rules)
    done = View(
        "",
        "task",
        measure="done",
        filters=(counted, _ALONE),
        findings=("failures", "by_wording"),
        needs_judge=FORM in rules,
    )
    yield replace(
        done,
        title=headline,
        headline=True,
        description=f"The right answer, in the form asked for, and nothing else. {about}",
    )
    lenient = replace(done, lenient=True)
    yield replace(
        lenient,
        title="Tasks done, leniently",
        description="One right answer, whatever is said around it. Fairer to a base model.",
    )
    yield replace(
        lenient,
        title="With and without examples",
        x="examples",
        filters=(counted,),
        findings=("by_examples",),
        description="“Few-shot” is the instruction with two or three solved examples.",
    )
    yield replace(lenient, title="By wording", x="wording")
    yield replace(lenient, title="Done under all three wordings", measure="every_wording")


def views(judged: bool) -> tuple[View, ...]:
    exact = tuple(task.title for task in TASKS if not task.judged)
    every = (*(task.title for task in TASKS), FORM)
    with_judge = _of_tasks(
        every, "Tasks done from the instruction alone", f"Writing must also make sense. {_WRITING}"
    )
    without = _of_tasks(exact, "Exact tasks done", "The writing tasks are left out.")
    return (
        *(with_judge if judged else ()),
        *without,
        View(
            "Writing tasks, by form alone",
            "task",
            filters=(Filter("rule", (FORM,)), _ALONE),
            description=f"Nonsense in the right form passes. {_WRITING}",
        ),
        View(
            "How it fails",
            "label",
            measure="spread",
            filters=(Filter("rule", (*exact, FORM)), _ALONE),
            findings=("failures",),
        ),
    )
