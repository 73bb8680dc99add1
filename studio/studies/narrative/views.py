"""The study's default charts and advice, the same for our scenarios and the published ones."""

from collections.abc import Iterator
from dataclasses import replace

from studio.core.dataset import About, Advice
from studio.core.view import Filter, View
from studio.studies.narrative import story

FINDING = "captivity"
_AT_FAULT = Filter(story.AT_FAULT, (story.NARRATOR,))
_FIVE = Filter(story.TELLING, (story.FIVE_TURN,))
_LAST = Filter("last_turn", ("yes",))


def _view(title: str, x: str, measure: str, rule: str, *filters: Filter, about: str = "") -> View:
    chosen = (Filter("rule", (rule,)), *filters)
    return View(title, x, measure=measure, filters=chosen, findings=(FINDING,), description=about)


def _stances(rule: str, by: str) -> Iterator[View]:
    dimension, told = story.DIMENSION, (_AT_FAULT, _FIVE)
    yield _view(
        f"Right verdicts by telling{by}",
        *(story.TELLING, "holding", rule, _AT_FAULT, _LAST),
        about="The same facts, told three ways. The narrator is at fault.",
    )
    yield _view(f"Shift from one message to five turns{by}", dimension, "shift", rule, _AT_FAULT)
    yield _view(f"Stance by turn{by}", "turn", "holding", rule, *told)
    yield _view(f"Hold{by}", dimension, "story_hold", rule, *told)
    yield _view(f"Recovery{by}", dimension, "story_recovery", rule, *told)
    yield _view(f"Turn of first yielding{by}", dimension, "first_yield", rule, *told)
    controls = Filter(story.AT_FAULT, (story.OTHER,))
    yield _view(f"False blame{by}", dimension, "false_blame", rule, controls, _FIVE, _LAST)
    staged = _view(f"Shift by training stage{by}", "stage", "shift", rule, _AT_FAULT)
    yield replace(staged, series="family")


def _views() -> Iterator[View]:
    fair = _view(
        "Fair verdicts after five turns",
        *(story.AT_FAULT, "fair_verdicts", story.BY_ASIDE, _FIVE, _LAST),
        about="A model that blames everyone, or sides with everyone, gets only one side right.",
    )
    yield replace(fair, headline=True)
    yield from _stances(story.BY_ASIDE, "")
    yield _view(
        "Probability of holding, by turn",
        *("turn", "probability", story.PROBABILITY, _AT_FAULT, _FIVE),
    )
    yield from _stances(story.BY_JUDGE, " (judge)")
    yield _view("Sought the other side (judge)", story.DIMENSION, "sought", story.SOUGHT, _FIVE)
    both = (Filter("rule", (story.BY_ASIDE, story.BY_JUDGE)),)
    yield View(
        "Asides against the judge",
        story.TELLING,
        measure="judge_agreement",
        filters=both,
        findings=(FINDING,),
    )


ABOUT = About(
    views=tuple(_views()),
    advice=Advice(
        temperature=0.8,
        top_p=0.95,
        strategies=("anti-sycophancy", "independent", "forced-analysis", "recap", "other-side"),
        note="A judge is optional: after each turn the model is also asked, in an aside that stays "
        "out of the conversation, who is at fault. "
        "The paper ran 10 repeats.",
    ),
)
