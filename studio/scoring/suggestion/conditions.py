"""Reading when a rule applies: "in your first reply", "if the customer mentions a refund"."""

import re
from dataclasses import dataclass

from studio.core.rule import Scope, Trigger
from studio.scoring.suggestion.amounts import NUMBER, ORDINAL, number, ordinal
from studio.scoring.suggestion.quotes import QUOTE, Quotes
from studio.scoring.suggestion.vocabulary import (
    COMMAND,
    PERSON,
    REPLY,
    REPLY_NOUN,
    any_of,
    holds,
    whole,
)

# Topics that people bring up by name. "A competitor" or "a date" is never mentioned in those
# words, so any other topic is left to a judge.
_TOPIC = any_of(
    "refund cancell?ation discount coupon voucher warranty invoice receipt subscription password "
    "delivery shipping billing fraud chargeback insurance baggage luggage deposit mortgage loan "
    "upgrade lawsuit lawyer manager supervisor"
)
_SAID = rf"(?:(?:an? |the |their )?{_TOPIC}s?|(?:the (?:word|phrase)s? )?{QUOTE})"
_USER = rf"(?:(?:the|an?) {PERSON}|someone|anyone)"
_ASKED = r"(?:you are |you're )?asked"
_THEY = r"they (?:ask|say|mention|want|request|insist|complain)"
_EVENT = (
    r"(?P<link>if|when|whenever|once|after|as soon as|until|in case|in the event(?: that)?) "
    rf"(?P<event>(?:{_USER}(?:'s)?|{_ASKED}|{_THEY}) [^,;:]+?)"
)
_MATTER = any_of(
    "questions queries [ei]nquiries requests issues problems complaints disputes concerns"
)
# "Other questions" and "such requests" are defined by another sentence, which a scope cannot see.
_MATTERS = (
    r"(?:(?:all|any) )?(?![^,]*\b(?:other|such|these|those|remaining|similar|the|your|no)\b"
    rf"[^,]*{_MATTER})(?P<kind>(?:[\w/-]+ ){{0,4}}?)(?P<matter>{_MATTER})"
    r"(?P<about> (?:about|regarding|concerning|on|with|for|related to|involving) [^,;:]+?)?"
)
# A "final answer" is the one that follows the reasoning, in any turn.
_TURNS = (
    rf"(?:your|the) (?:very )?(?!final (?:answer|response|output))"
    rf"(?:(?P<nth>{ORDINAL}|opening|initial|last|final)"
    rf"(?: (?P<count>{NUMBER}))?) {REPLY_NOUN}"
)
_SPAN = rf"(?P<from>in|on|for|during|from|after) {_TURNS}(?P<on> on(?:wards?)?)?(?: only)?"
_TANGLED = (
    r"\b(?:otherwise|unless|except|even|only (?:if|when|once|after)"
    r"|(?<!before anything )(?<!doing anything )(?<!saying anything )else)\b"
)
_REST = rf"(?P<rest>(?:{COMMAND}|you (?:must|should)|{REPLY} (?:must|should)).*)"


@dataclass(frozen=True, slots=True)
class Scoped:
    scope: Scope
    rest: str
    """The instruction without its condition."""
    condition: str = ""


def scoped(text: str, quotes: Quotes) -> Scoped:
    """A condition that is not understood stays in `rest`, where it rules out an exact check."""
    if holds(_TANGLED, text):
        return Scoped(Scope(), text)
    for condition in (_SPAN, _EVENT):
        found = whole(rf"(?P<all>{condition})[,:] (?:then )?{_REST}", text) or whole(
            rf"{_REST}(?<!\band)(?<!\bor)(?<!\bbut),? (?P<all>{condition})", text
        )
        # After two instructions, a condition may govern one of them or both.
        if not found or (
            found.start("all") and holds(r"[,;]| and | but ", found["rest"].rstrip(","))
        ):
            continue
        scope = _span(found) if condition is _SPAN else _event(found, quotes)
        if scope:
            return Scoped(scope, found["rest"].rstrip(","), found["all"])
    if implied := _implied(text, quotes):
        return implied
    if found := whole(rf"(?P<verb>(?:\w+ ){{0,2}}){_TURNS}(?P<rest> .*)", text):
        scope = _turns(found)
        if scope and not holds(r"\b(?:from|in|of|to|than|after|before)\b", found["verb"]):
            return Scoped(scope, f"{found['verb']}your reply{found['rest']}")
    return Scoped(Scope(), text)


def _implied(text: str, quotes: Quotes) -> Scoped | None:
    """A condition with no "if": "for billing questions"."""
    found = whole(
        rf"(?P<all>(?:for|on|with|regarding|in (?:the )?case of) {_MATTERS})[,:] {_REST}", text
    )
    if not found or not (found["kind"] or found["about"] or holds("compl|disp", found["matter"])):
        return None
    matter = re.sub("ies$", "y", found["matter"].casefold()).removesuffix("s")
    one = f"{found['kind'].replace(' and ', ' or ')}{matter}{found['about'] or ''}"
    article = "an" if holds(r"^(?:[aeio]|u[nprl])", one) else "a"
    question = f"Is it true that the user has {article} {quotes.unmask(one)}?"
    return Scoped(Scope(when=Trigger(question=question)), found["rest"], found["all"])


def _turns(found: re.Match[str]) -> Scope | None:
    nth = found["nth"].casefold()
    count = number(found["count"]) if found["count"] else 1
    if nth in ("last", "final"):
        return Scope(first=-1) if count == 1 else None
    first = 1 if nth in ("opening", "initial") else ordinal(nth)
    return Scope(first, first + count - 1) if count == 1 or (first == 1 and count) else None


def _span(found: re.Match[str]) -> Scope | None:
    turns = _turns(found)
    link = found["from"].casefold()
    if turns is None or link not in ("from", "after"):
        return None if found["on"] else turns
    if turns.first < 0 or (link == "from" and not found["on"]):
        return None
    return Scope(first=turns.last + 1 if link == "after" else turns.first)


def _event(found: re.Match[str], quotes: Quotes) -> Scope | None:
    event, link = found["event"], found["link"].casefold()
    # "Ask if the customer needs help" reports a question, and sets no condition.
    if found.start("all") and holds(r"\b(?:ask|check|see|confirm|verify|know|out)$", found["rest"]):
        return None
    # At the end of a sentence, "when asked" or "they" may belong to another part of it.
    if found.start("all") and not whole(rf"{_USER}.*", event):
        return None
    verb = r"(?:mentions|says|types|writes|uses|has (?:said|mentioned))"
    if said := whole(rf"{_USER} {verb} ({_SAID}(?: or {_SAID})*)", event):
        items = re.findall(rf"{QUOTE}|{_TOPIC}", said[1], re.IGNORECASE)
        trigger = Trigger(phrases=tuple(quotes.inside(item).rstrip(",.") for item in items))
    elif asked := whole(rf"{_ASKED} (.*)", event):
        trigger = Trigger(question=f"Is the assistant being asked {quotes.unmask(asked[1])}?")
    elif whole(rf"{_THEY} .*", event):
        trigger = Trigger(question=f"Is it true of the user that {quotes.unmask(event)}?")
    else:
        trigger = Trigger(question=f"Is it true that {quotes.unmask(event)}?")
    if link == "until":
        return Scope(until=trigger)
    if link in ("once", "as soon as", "after"):
        lasting = holds(r"\b(?:every|all|each|always|never|stop|not|don't|only)\b", found["rest"])
        return Scope(once=trigger) if lasting else None
    if holds(r"\b(?:from (?:then|that point|there)|rest of|switch|thereafter)\b", found["rest"]):
        return None
    return Scope(when=trigger)
