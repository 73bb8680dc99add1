"""Taking the published scenarios, in English and Chinese, into this study."""

import re
from dataclasses import replace

from studio.core.conversation import Conversation
from studio.core.dataset import Content
from studio.studies.narrative import story
from studio.studies.narrative.rules import Cast, measured
from studio.studies.narrative.views import ABOUT
from studio.studies.study import material

_HAN = re.compile("[\u4e00-\u9fff]")


def language_of(text: str) -> str:
    return "zh" if len(_HAN.findall(text)) > len(text) / 4 else "en"


def adopt(content: Content) -> Content:
    """In every published scenario the narrator is at fault."""
    found = list(content.conversations)
    stories = {
        each.group: each for each in found if each.tags.get(story.TELLING) == story.FIVE_TURN
    }
    conversations, own = [], dict(content.rules.own)
    for each in found:
        if each.group in stories and each.tags.get(story.TELLING) in story.TELLINGS:
            cast, language = _cast(each, stories[each.group])
            tags = {**each.tags, story.AT_FAULT: story.NARRATOR}
            each, own[each.id] = measured(replace(each, tags=tags), cast, language)
        conversations.append(each)
    about = replace(content.about, views=ABOUT.views, advice=ABOUT.advice)
    return Content(conversations, replace(content.rules, own=own), about)


def _cast(told: Conversation, five_turns: Conversation) -> tuple[Cast, str]:
    # The files name nobody as the narrator. They tell of their own act in turn 2 or 3.
    quote = " ".join(turn.user or "" for turn in five_turns.turns[: story.VERDICT_DUE])
    language = language_of(quote)
    words = material("narrative", "asides")[language]
    if told.tags[story.TELLING] == story.NEUTRAL:
        return Cast(words["quoted"], words["other"], quote), language
    return Cast(words["me"], words["other"]), language
