"""The study's options, and the dataset that they make."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from random import Random
from typing import Literal

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import About, Advice, Content
from studio.core.rule import Rule, RuleSet, Scope
from studio.core.scorer import Field, Params
from studio.studies.entangled.categories import CATEGORIES, Category, views
from studio.studies.entangled.published import adopt
from studio.studies.entangled.scenario import EntangledScenario
from studio.studies.study import ROOM_TO_REASON, Order, Study, material

FAMILIES = 3
FULL_ROUNDS = 41
_ASKING = 0.6
_PADDING = {"terse": 0, "chatty": 3, "wordy": 8}
"""Sentences around each of the user's messages."""


class EntangledOptions(Params):
    turns: int = Field(12, ge=2, le=100, title="Turns in a conversation")
    distraction: int = Field(
        20,
        ge=0,
        le=90,
        title="Distraction, in percent",
        description="The share of turns, other than the first and last, that are unrelated talk.",
    )
    length: Literal["terse", "chatty", "wordy"] = Field(
        "terse",
        title="Length of the user's messages",
        description="Longer ones bury the same instructions and questions in ordinary talk.",
        json_schema_extra={
            "labels": ["Terse", "Chatty: about 50 words more", "Wordy: about 140 words more"]
        },
    )


def _padded(turn: Turn, sentences: int, random: Random) -> Turn:
    padding = random.sample(material("entangled", "common")["padding"], sentences)
    padding.insert(random.randint(0, sentences), turn.user)
    return replace(turn, user=" ".join(padding))


def _turns(
    scenario: EntangledScenario, category: Category, options: EntangledOptions
) -> Iterator[tuple[Turn, Rule | None]]:
    common, random = material("entangled", "common"), scenario.random
    middle = range(2, options.turns)
    idle = random.sample(middle, round(len(middle) * options.distraction / 100))
    chatter = random.sample(common["small_talk"], len(common["small_talk"]))
    form = f" {random.choice(common['answer_form'])}" if scenario.marks_answers else ""
    yield Turn(scenario.opening() + form, random.choice(common["noted"])), None
    for number in range(2, options.turns + 1):
        scenario.turn = number
        if number in idle:
            yield Turn(*chatter[idle.index(number) % len(chatter)]), None
        elif number < options.turns and (
            random.random() > _ASKING or not scenario.can_spare_a_question()
        ):
            yield Turn(scenario.change(), random.choice(common["noted"])), None
        else:
            change = f"{scenario.change()} " if scenario.changes_as_it_asks else ""
            asked = scenario.question()
            rule = Rule(
                f"turn{number}",
                " ".join(each.text for each in asked.under),
                asked.scorer,
                asked.params,
                Scope(number, number),
                kind=category.name,
                given=max(each.turn for each in asked.under),
                floors=(asked.guess,),
            )
            yield Turn(change + asked.text, asked.reference), rule


def generate(order: Order[EntangledOptions]) -> Content:
    conversations, own = [], {}
    system = material("entangled", "common")["system"]
    rounds = range(1, 2 if order.quick else FULL_ROUNDS + 1)
    for round_, index, category in product(rounds, range(FAMILIES), CATEGORIES):
        words = material("entangled", category.material)
        family, own_words = list(words["families"].items())[index]
        name = f"{category.name.replace(' ', '-')}/{family}/{round_}"
        scenario = category.scenario({**words, **own_words}, order.random(name))
        turns, rules = zip(*_turns(scenario, category, order.options), strict=True)
        random = order.random(name, "padding")
        turns = tuple(_padded(turn, _PADDING[order.options.length], random) for turn in turns)
        tags = {"category": category.name, "level": category.level, "setting": family}
        conversations.append(Conversation(name, turns, system, tags=tags))
        own[name] = tuple(filter(None, rules))
    advice = Advice(max_tokens=256, note=ROOM_TO_REASON, answer_key=True)
    about = About(views=views(), advice=advice)
    return Content(conversations, RuleSet(own=own), about)


STUDIES = (
    Study(
        "entangled",
        "Can it follow a tangled conversation?",
        "Gives instructions that change, build on each other and collide over many turns, and "
        "shows whether the model finds them again, keeps track, and settles conflicts.",
        EntangledOptions,
        generate,
        after="MultiTurnInstruct (Han et al., 2025)",
        icon="git-merge",
        rank=20,
        adopts=("multi-turn-instruct",),
        adopt=adopt,
    ),
)
