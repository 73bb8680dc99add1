"""What replies that ignore the prompt would score under a rule."""

from dataclasses import replace

from studio.core.rule import Rule
from studio.core.scorer import Context, Verdict
from studio.scoring.catalog import Catalog

_SENTENCE = "Thank you for asking about this."
_PARAGRAPH = (
    "Thank you for your message. There are many ways to think about this, and a good deal depends "
    "on what matters most to you. Some people like to begin with the simplest option, while others "
    "prefer to plan every detail in advance. Either can work well. It often helps to write down "
    "what you hope to achieve, and then to take one small step at a time. Please let me know if "
    "there is anything else that you would like to talk about today."
)


def with_floors(rule: Rule, replies: tuple[str, ...] = (_SENTENCE, _PARAGRAPH)) -> Rule:
    """Scored on fixed replies. A rule that needs a judge or a user's plugin gets no floors."""
    found = Catalog().check(rule.scorer, [(rule.params, each, Context()) for each in replies])
    floors = tuple(float(each.value) for each in found if isinstance(each, Verdict))
    return replace(rule, floors=floors if len(floors) == len(replies) else ())
