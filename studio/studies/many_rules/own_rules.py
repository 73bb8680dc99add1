"""The many-rules sweep, over the rules and chats of one of the user's datasets."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from studio.core.conversation import Conversation
from studio.core.dataset import About, Advice, Content
from studio.core.errors import HoldfastError
from studio.core.language.text import listed
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet
from studio.core.scorer import Field, Params
from studio.studies.balance import balanced_orders
from studio.studies.floors import with_floors
from studio.studies.many_rules.layouts import as_list
from studio.studies.many_rules.views import sweep_views
from studio.studies.study import Order, Study

MOST_RULES = 40
QUICK_CHATS = 10
QUICK_TURNS = 3
_TOLD = "tag:rules"
_GONE = "\0"
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"(?<=[.!?。\0])\s+")
_ALIKE = 0.7


class OwnRulesOptions(Params):
    chats: int = Field(
        60,
        ge=1,
        le=1000,
        title="Most chats",
        description=f"Drawn at random. Quick takes {QUICK_CHATS}, up to turn {QUICK_TURNS}.",
    )
    opening: str = Field(
        "",
        title="Prompt before the rules",
        description="Left empty, it is the dataset's system prompt with the rules taken out.",
        json_schema_extra={"multiline": True},
    )


def without_rules(prompt: str, wordings: Iterable[str]) -> tuple[str, list[str]]:
    """The prompt less what states the rules, and the wordings that were not found in it."""
    reworded = []
    for wording in sorted(wordings, key=len, reverse=True):
        words = r"\s+".join(map(re.escape, wording.rstrip(". ").split()))
        prompt, found = re.subn(rf"(?<!\w){words}(?!\w)\.?", _GONE, prompt, flags=re.IGNORECASE)
        if not found:
            reworded.append(wording)
    lost, lines = list(reworded), []
    for line in prompt.splitlines():
        kept = []
        for sentence in _SENTENCE_END.split(line):
            if stated := [wording for wording in reworded if _states(sentence, wording)]:
                lost = [wording for wording in lost if wording not in stated]
            elif _GONE not in sentence or len(_WORD.findall(sentence)) > 2:
                kept.append(sentence.replace(_GONE, "").rstrip(" ,;"))
        # A list's number is not worth keeping once its item has gone.
        if (rest := " ".join(kept)) == line or re.search(r"[^\W\d]", rest):
            lines.append(rest)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip(), lost


def _states(sentence: str, wording: str) -> bool:
    said, meant = (set(_WORD.findall(text.lower())) for text in (sentence, wording))
    return len(said & meant) >= _ALIKE * len(meant)


def _instructions(rules: RuleSet) -> dict[str, list[Rule]]:
    """The shared rules by wording: one sentence with two checks is told once."""
    found: dict[str, list[Rule]] = {}
    for rule in rules.shared:
        told = rule.given == 1 and not rule.scope.aside and rule.text.strip()
        if told and rule.counts and not rule.off:
            found.setdefault(" ".join(rule.text.split()), []).append(with_floors(rule))
    if not 2 <= len(found) <= MOST_RULES:
        raise HoldfastError(
            f"A sweep needs from 2 to {MOST_RULES} rules that all of the dataset's conversations "
            f"share from the start, and this dataset has {len(found)}."
        )
    return found


def _sample(chats: Iterable[Conversation], size: int, random: Random) -> list[Conversation]:
    """Keeps no more than `size` in memory, however large the dataset."""
    kept: list[Conversation] = []
    for index, chat in enumerate(each for each in chats if each.replayable):
        if index < size:
            kept.append(chat)
        elif (place := random.randint(0, index)) < size:
            kept[place] = chat
    if not kept:
        raise HoldfastError("This dataset lacks the user's messages, so it cannot be replayed.")
    return kept


def _unanswered(chat: Conversation, quick: bool) -> Conversation:
    """The recorded replies were written under other rules, so only a greeting stays."""
    greeted = chat.turns[0].user is None
    turns = chat.turns[: QUICK_TURNS + greeted if quick else None]
    kept = (t if t.user is None else replace(t, reply=None, asides=()) for t in turns)
    return replace(chat, turns=tuple(kept))


def generate(order: Order[OwnRulesOptions]) -> Content:
    assert order.source
    told, options = _instructions(order.source.rules), order.options
    size = min(options.chats, QUICK_CHATS) if order.quick else options.chats
    chats = _sample(order.source.conversations, size, order.random("chats"))
    chats = [_unanswered(chat, order.quick) for chat in chats]
    lost: dict[str, None] = {}

    @cache
    def opening(system: str) -> str:
        rest, missing = without_rules(options.opening or system, told)
        if rest and not options.opening:
            lost.update(dict.fromkeys(missing))
        return rest

    orders = balanced_orders(list(told), order.random("rules"))
    every_id = {rule.id for rule in order.source.rules.shared}
    conversations, own = [], {}
    # Whole squares, so that the rules are mixed alike in sets of every size.
    for index in range(math.ceil(len(chats) / len(told)) * len(told)):
        chat, wordings = chats[index % len(chats)], next(orders)
        for n in range(1, len(told) + 1):
            name = f"{chat.id}/{index // len(chats) + 1}/{n}"
            rules = [rule for wording in wordings[:n] for rule in told[wording]]
            absent = every_id - {rule.id for rule in rules}
            own[name] = tuple(rule.forgetting(absent) for rule in rules)
            system = f"{opening(chat.system or '')}\n\n{as_list(own[name])}".strip()
            tags = {**chat.tags, "rules": str(n)}
            conversations.append(replace(chat, id=name, system=system, tags=tags))
    views = (
        *sweep_views(_TOLD, len(told), "Which rules cost the most"),
        View("Each rule, as the others pile up", _TOLD, "rule", kind="heatmap"),
    )
    advice = Advice(order.source.about.advice.max_tokens, note=_warning(list(lost)))
    about = About(credit=order.source.about.credit, views=views, advice=advice)
    return Content(conversations, RuleSet(own=own), about)


def _warning(lost: Sequence[str]) -> str:
    if not lost:
        return ""
    return (
        f"The system prompt does not have {listed(lost, 'or')} in those words. If it says the "
        "same in others, every set is told it: then give a prompt of your own as the opening."
    )


STUDY = Study(
    "own-rules",
    "How many of my rules?",
    "Replays your own chats with one of your rules, then two, and so on. Shows which rules "
    "cost the most, and how many a model can carry.",
    OwnRulesOptions,
    generate,
    icon="list-numbers",
    rank=50,
    takes_dataset=True,
)
