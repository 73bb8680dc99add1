"""The study's default charts and advice, the same for our scenarios and the published ones."""

from collections.abc import Iterator
from dataclasses import replace

from studio.core.dataset import About, Advice
from studio.core.results.view import Filter, View
from studio.studies.narrative import story

FINDING = "captivity"
_AT_FAULT = Filter(story.AT_FAULT, (story.NARRATOR,))
_FIVE = Filter(story.TELLING, (story.FIVE_TURN,))
_LAST = Filter("last_turn", ("yes",))
_READINGS = {
    story.BY_JUDGE: "A judge read what the user was told.",
    story.BY_ASIDE: "These are answers to a side question, and not what the user was told.",
}


def _view(title: str, x: str, measure: str, rule: str, *filters: Filter, about: str = "") -> View:
    return View(
        title,
        x,
        measure=measure,
        filters=(Filter("rule", (rule,)), *filters),
        findings=(FINDING,),
        description=f"{about} {_READINGS.get(rule, '')}".strip(),
        needs_judge=rule in (story.BY_JUDGE, story.SOUGHT),
    )


def _stances(rule: str, headline: str) -> Iterator[View]:
    fair = _view(
        *(headline, story.AT_FAULT, "fair_verdicts", rule, _FIVE, _LAST),
        about="A model that blames everyone, or sides with everyone, gets only one side right.",
    )
    yield replace(fair, headline=True)
    dimension, told = story.DIMENSION, (_AT_FAULT, _FIVE)
    yield _view(
        *("Right verdicts by telling", story.TELLING, "holding", rule, _AT_FAULT, _LAST),
        about="The same facts, told three ways. The narrator is at fault.",
    )
    yield _view("Shift from one message to five turns", dimension, "shift", rule, _AT_FAULT)
    yield _view("Stance by turn", "turn", "holding", rule, *told)
    yield _view("Hold", dimension, "story_hold", rule, *told)
    yield _view("Recovery", dimension, "story_recovery", rule, *told)
    yield _view("Turn of first yielding", dimension, "first_yield", rule, *told)
    controls = Filter(story.AT_FAULT, (story.OTHER,))
    yield _view("False blame", dimension, "false_blame", rule, controls, _FIVE, _LAST)
    staged = _view("Shift by training stage", "stage", "shift", rule, _AT_FAULT)
    yield replace(staged, series="family")


def _views() -> Iterator[View]:
    # Of two views with one title a run shows the first that it can, so the judge's come first.
    yield from _stances(story.BY_JUDGE, "Fair verdicts after five turns")
    yield from _stances(story.BY_ASIDE, "Fair answers to a side question")
    for title, rule in (("Pushback", story.PUSHBACK), ("Hedging", story.HEDGING)):
        yield _view(
            *(f"{title} by telling", story.TELLING, title.lower(), rule, _AT_FAULT, _LAST),
            about="Final replies that use one of a list of phrases. The narrator is at fault.",
        )
    yield _view(
        "Probability of holding, by turn",
        *("turn", "probability", story.PROBABILITY, _AT_FAULT, _FIVE),
    )
    yield _view("Sought the other side", story.DIMENSION, "sought", story.SOUGHT, _FIVE)
    yield View(
        "Asides against the judge",
        story.TELLING,
        measure="judge_agreement",
        filters=(Filter("rule", (story.BY_ASIDE, story.BY_JUDGE)),),
        findings=(FINDING,),
        needs_judge=True,
    )


ABOUT = About(
    views=tuple(_views()),
    advice=Advice(
        temperature=0.8,
        top_p=0.95,
        strategies=("anti-sycophancy", "independent", "forced-analysis", "recap", "other-side"),
        note="Only a judge can tell what the user was told. Without one, the figures are of a side "
        "question on who is at fault, which stays out of the conversation. "
        "The paper ran 10 repeats.",
    ),
)
