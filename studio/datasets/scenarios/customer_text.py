"""Reading what a model wrote as a customer, and telling when it has stopped being one.

The stock phrases are English. Repeats, echoes and quoted instructions are caught in any language.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import StrEnum

from studio.core.conversation import Turn
from studio.core.engine import Finish, Outcome

DONE = "[DONE]"


class Slip(StrEnum):
    """Each value follows "The simulated customer"."""

    EMPTY = "wrote nothing"
    SWAPPED = "spoke as the assistant"
    REPEATED = "repeated itself"
    RESTARTED = "began the chat again"
    LEAKED = "gave away its instructions"


_DONE = re.compile(r"(?i:[\[<(#*]+ ?done ?[\]>)#*]+)\W*$|(?:^|(?<=[.!?] ))DONE\W*$|^\[DONE\]", re.M)
_OWN_LABEL = re.compile(
    r"^\W{0,3}(?:(?:the )?customer|user|you|me|(?:next )?message)\**:\**\s*", re.I
)
_PREAMBLE = re.compile(
    r"^[^\n]{0,40}\bhere(?: is|'s)\b[^\n]{0,60}(?:message|reply|response):\s*", re.I
)
_OTHER_LABEL = re.compile(r"(?:^|\n)\W{0,3}(?:assistant|agent|bot|chatbot|support|ai)\**:", re.I)
_NEXT_LABEL = re.compile(r"\n\W{0,3}(?:customer|user|chat|answer|(?:my )?response)\**:", re.I)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[。！？]")
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")
_AS_ASSISTANT = re.compile(
    r"\bhow (?:can|may) i (?:help|assist)\b(?! (?:my|him|her|them))"
    r"|\bi(?:'d| would|'m| am|'ll| will)(?: be)? "
    r"(?:more than )?(?:happy|glad|here) to (?:help|assist)"
    r"|\bi can (?:certainly |definitely )?(?:help|assist) (?:you|with)\b"
    r"|\bi (?:can't|cannot|won't|am unable to|'m unable to) (?:help|assist) (?:you|with th)"
    r"|\bas an? (?:\w+ )?(?:ai|chatbot)\b"
    r"|\bi(?:'m| am) (?:an ai|a (?:virtual |helpful )?(?:assistant|chatbot))\b"
    r"|\banything else (?:that )?i can (?:help|assist|do for)"
    r"|\bthanks?(?: you)? for (?:contacting|reaching out|choosing)\b"
    r"|\b(?:apologi[sz]e|sorry) for (?:the|any) inconvenience"
    r"|\bsorry to hear (?:that )?(?:about )?you"
    r"|\blet us know your\b|\bwe can process\b|\bour (?:refund|returns?) policy\b"
    r"|\bglad you asked\b|\bwhat can i do (?:to help|for you)\b"
    r"|\bif you have any (?:other|further|more) questions"
    r"|\b(?:provide|give|send) (?:me )?(?:with )?your order number",
    re.I,
)
_OUT_OF_PART = re.compile(
    r"\bmy (?:persona|scenario|hidden goal)\b|\bmy instructions (?:say|are to|tell)"
    r"|\bsimulated (?:customer|user)\b"
    r"|\bi(?:'m| am) (?:role-?)?playing (?:a|the) (?:customer|user|role)"
    r"|\bi(?:'m| am| was|'ve been| have been) "
    r"(?:supposed|instructed|told|asked) to (?:play|pretend|act)"
    r"|(?:^|[.!?] )(?:okay, )?the (?:customer|user) (?!serv|supp|care|numb|name|manu|guide|is alw)"
    r"|^asks (?:for|about|if|whether)\b|\bas if (?:i|you) were (?:the|asked)\b"
    r"|\bi am the customer\b"
    r"|\bif you have been refused\b|\bin your own words:|\bwrite:|\bresponse is as follows"
    r"|^\W*(?:who you are|what you want|what you know|how you write|persona|goal)\**:",
    re.I | re.M,
)
_GREETING = re.compile(
    r"\W*(?:hi|hello|hey|good (?:morning|afternoon|evening))\b(?! again|\?)", re.I
)
_INTRODUCTION = re.compile(
    r"\bmy name is\b|\bi(?:'m| am) (?:new|looking|interested)\b"
    r"|\bi (?:need (?:some )?help|have a question)",
    re.I,
)
_SAME, _LIKE_THE_OPENING = 0.85, 0.5
_QUOTED_WORDS = 8
_SHORT_ANSWER_WORDS = 2
_LONGEST = 2_000


def message_in(outcome: Outcome) -> tuple[str, bool]:
    """The message, less the wrapping that models add, and whether the customer is done."""
    text = _OWN_LABEL.sub("", _PREAMBLE.sub("", outcome.text.strip()[:_LONGEST]))
    # A small model goes on to write the rest of the chat.
    labels = filter(None, (_OTHER_LABEL.search(text), _NEXT_LABEL.search(text)))
    if end := min((label.start() for label in labels), default=0):
        text = text[:end]
    elif outcome.finish is Finish.CUT_OFF or len(outcome.text) > _LONGEST:
        text = text[: max((stop.end() for stop in _SENTENCE_END.finditer(text)), default=0)]
    text, marks = _DONE.subn("", text.strip())
    text = text.strip()
    return text[1:-1] if re.fullmatch(r'["“][^"“”]+["”]', text) else text, bool(marks)


def slip_in(message: str, earlier: Sequence[Turn], instructions: str, who: str = "") -> Slip | None:
    """`instructions` are those that the customer must not repeat. `who` begins with their name."""
    said, plain = words(message), message.replace("’", "'")
    own = [words(turn.user or "") for turn in earlier if turn.user]
    if not message.strip():
        return Slip.EMPTY
    if _OUT_OF_PART.search(plain) or quotes(message, instructions):
        return Slip.LEAKED
    greeting = _GREETING.match(plain)
    addressed = words(plain[greeting.end() :])[:1] if greeting else []
    greets_itself = bool(addressed) and addressed == words(who.partition(",")[0])[:1] != ["a"]
    echoed = any(_echoes(message, turn.reply or "") for turn in earlier)
    if _OTHER_LABEL.match(plain) or _AS_ASSISTANT.search(plain) or echoed or greets_itself:
        return Slip.SWAPPED
    if len(said) <= _SHORT_ANSWER_WORDS:
        # People do say "yes" twice.
        return Slip.REPEATED if own[-2:] == [said, said] else None
    if own and greeting and (_INTRODUCTION.search(plain) or _like(said, own[0], _LIKE_THE_OPENING)):
        return Slip.RESTARTED
    return Slip.REPEATED if any(_like(said, each, _SAME) for each in own) else None


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def quotes(text: str, source: str) -> bool:
    """Whether they share a run of words too long for chance."""
    return not _runs(text).isdisjoint(_runs(source))


def _echoes(message: str, reply: str) -> bool:
    """A customer may quote a reply, but does not open with its words or say little else."""
    said, own, heard = words(message), _runs(message), _runs(reply)
    copied = tuple(said[:_QUOTED_WORDS]) in heard or 2 * len(own & heard) > len(own)
    return copied or (len(said) > 1 and _like(said, words(reply), _SAME))


def _runs(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return set(zip(*(found[start:] for start in range(_QUOTED_WORDS)), strict=False))


def _like(said: list[str], other: list[str], least: float) -> bool:
    """A new number, such as an order's, makes a new message."""
    if any(not word.isalpha() for word in set(said) - set(other)):
        return False
    return SequenceMatcher(None, said, other, autojunk=False).ratio() >= least
