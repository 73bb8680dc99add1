"""Reading a sentence clause by clause. A clause gets a check only if it is wholly understood."""

import re
from dataclasses import dataclass, replace

from studio.scoring.suggestion import counting, forms, phrasing
from studio.scoring.suggestion.patterns import REPLY as MARK
from studio.scoring.suggestion.patterns import SentenceContext, SuggestedCheck
from studio.scoring.suggestion.quotes import QUOTE
from studio.scoring.suggestion.vocabulary import (
    HEDGE,
    IMPERATIVE,
    NEGATION,
    PERSON,
    REPLY,
    REPLY_NOUN,
    TASK,
    WORK,
    any_of,
    compiled,
    holds,
    opens,
    whole,
)

MOST_PIECES = 40

_WORDINGS = (*counting.WORDINGS, *phrasing.WORDINGS, *forms.WORDINGS)
_JOINT = r"[,;]? (?:and|but|or|nor|then) |[,;:] | [-–—]+ |—"
_TASK_JOINT = r"| (?=(?:with|without|that|which|using|in|of|only|entirely|separated|wrapped"
_TASK_JOINT += r"|about|on|for|making) )"
_FILLER = any_of(
    "please also always additionally finally explicitly then and but remember_to "
    "(?:make|making|be)_sure(?:_to|_that)? ensure(?:_that)? (?:do_not|don't)_forget_to "
    "i_(?:want|would_like|need)(?:_for"
    "|_you_to)? at_the_end_of_§ in_particular that which basically in_other_words "
    ""
    "(?:you|§)(?:_(?:must|should|shall|will|needs?_to|ha(?:ve|s)_to|are_to|to)(?!_?(?:not"
    "|n't|never)))?"
    "(?!_length) (?:must|should)(?!_?(?:not|n't|never))"
)
_LEAD = rf"(?:{_FILLER},? ){{0,6}}(?:(?:(?:use|contains?|include|have|with) (?=no ))?"
_LEAD += rf"(?P<not>{NEGATION})(?! (?:more|less|fewer|longer|shorter) than) (?:ever )?)?"
_ANYWHERE = (
    r",? \b(?:(?:anywhere )?(?:in|throughout|within|to|for|per) §(?! (?:to|at)\b)|at all(?: times)?"
    r"|whatsoever|anywhere|ever|under any circumstances?|of any kind|no matter what"
    r"|every time)(?![\w'])"
    r"|^(?:in|throughout|for) §,? | at the end$"
)
_ASIDE = (
    r"(?:because|since|so|as (?:the|it|they|this)|to (?:keep|help|make|highlight|express)"
    r"|even (?:if|when|though)|regardless|no other|nothing else|it(?:'s| is) read)\b"
)
_MORE_TO_IT = rf"\b(?:{HEDGE}|but|(?:al)?though|long as)\b|;|(?:,| and) {IMPERATIVE}"
_BANNED = r"(.+) (?:is|are) (?:strictly )?(?:not allowed|not permitted|forbidden|prohibited|banned)"
_EXAMPLE = (
    r"(?:such as|for example|i\.e|e\.g|like|using the (?:following )?format"
    r"|in the following form)\b"
)
_SHOWN = ("bullets", "placeholders", "highlights", "title", "capital_words")
"""Checks of a form, which an example illustrates. An example after "no links" may narrow it."""


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    joint: str
    """What joins it to the clause before."""
    check: SuggestedCheck | None = None
    negated: bool = False


def clauses(sentence: str, prompt: SentenceContext, *, it_is_reply: bool) -> list[Clause]:
    """The clauses that are rules. With no check among them, the sentence must be judged whole."""
    task = prompt.request and bool(opens(TASK, sentence))
    sentence = _without_asides(sentence, prompt)
    pieces = compiled(f"({_JOINT}{_TASK_JOINT if task else ''})").split(sentence)
    count = len(pieces) // 2 + 1
    readings = count * (count + 1) // 2
    if count > MOST_PIECES or readings > prompt.readings_left:
        return []
    prompt.readings_left -= readings
    found: list[Clause] = []
    start = 0
    while start < len(pieces):
        joint = pieces[start - 1] if start else ""
        before = found[-1] if found else None
        it = it_is_reply and (prompt.request or all(each.check for each in found))
        for end in range(len(pieces), start, -2):
            listed = bool(holds(r"\bn?or\b", "".join(pieces[max(start - 1, 0) :: 2])))
            clause = _read("".join(pieces[start:end]), joint, before, listed, prompt, it)
            if clause.check:
                break
        if clause.check is None and before and before.check is None:
            found[-1] = replace(before, text=before.text + joint + clause.text)
        else:
            found.append(clause)
        start = end + 1
    return found if _stand_alone(found, prompt, task) else []


def _without_asides(sentence: str, prompt: SentenceContext) -> str:
    """Drops reasons, and "even if", neither of which changes what is asked."""
    aside = holds(
        rf"(?:,|,? and|,? \() ?{_ASIDE}| (?:because|so that|even (?:if|when))\b", sentence
    )
    task = prompt.request and opens(TASK, sentence)
    if aside and not task and not holds(_MORE_TO_IT, sentence[aside.end() :]):
        return sentence[: aside.start()]
    return re.sub(r",? (?:and )?no other language is allowed", "", sentence)


def _read(
    text: str, joint: str, before: Clause | None, listed: bool, prompt: SentenceContext, it: bool
) -> Clause:
    body = _named(text, prompt, it)
    body = compiled(_ANYWHERE).sub(lambda found: _kept(found, body), body).strip()
    lead = opens(_LEAD, body)
    assert lead is not None
    negated, body = bool(lead["not"]), body[lead.end() :]
    if banned := None if negated else whole(_BANNED, body):
        negated, body = True, banned[1]
    # "Do not start every reply with..." allows it now and then.
    if negated and holds(
        rf"\b(?:every|all|each)(?: of)?(?: your)? {REPLY_NOUN}", text[lead.end() :]
    ):
        return Clause(text, joint)
    worded = text
    inherited = bool(before and before.check and before.negated and not lead[0])
    # A quotation after a ban is most often the text to work on, and no further thing to avoid.
    inherited = inherited and ":" not in joint and not opens(QUOTE, body)
    if inherited and ((listed and ";" not in joint) or not opens(IMPERATIVE + "|§|in ", body)):
        negated = True
        worded = f"{'Do not' if opens(IMPERATIVE, text) else 'No'} {text}"
    elif holds(r"\bn?or\b", joint) or (opens(r"\w+ing with", body) and before and not negated):
        return Clause(text, joint)
    bodies = [body]
    if example := holds(rf",? \(?{_EXAMPLE}.*", body):
        bodies.append(body[: example.start()])
    if limit := whole(r"(?:keep § (?:short|brief|concise)|be (?:brief|concise)) \((.+)\)", body):
        bodies = [limit[1]]
    if prompt.request and "(" in body:
        bodies.append(re.sub(r" \([^()]*\)", "", bodies[-1]))
    for index, each in enumerate(bodies):
        for wording in _WORDINGS:
            check = wording.check(each, negated, prompt)
            if check and (not index or prompt.request or (check.scorer in _SHOWN and not negated)):
                return Clause(worded, joint, check, negated)
    return Clause(text, joint, None, negated)


def _kept(found: re.Match[str], body: str) -> str:
    """ "To your reply" is needed where the reply is what something is put into or limited to."""
    return found[0] if body[: found.start()].casefold().endswith(("limit", "length")) else ""


def _named(text: str, prompt: SentenceContext, it: bool) -> str:
    """The text with every name for the reply replaced by one mark."""
    # Without a word such as "your", "reply" and "answer" are verbs, and only plurals are nouns.
    names = rf"(?!{REPLY_NOUN}\b){REPLY}|(?<=per ){REPLY_NOUN}|replies|responses?|answers|messages"
    if it:
        names += r"|it(?! (?:to|with) (?:any|the |\w+s$))(?<!reveal it)(?<!share it)(?<!tell it)"
    if prompt.request:
        names += rf"|(?:your|the) (?:entire |whole )?(?:blog |cover |rap )?{WORK}"
        names += r"(?! (?:[a-z]\b|⟦))(?: you write)?"
    text = compiled(rf"\b(?:{names})\b(?!')").sub(MARK, text.replace(MARK, " "))
    return text.replace("§'s", "§ is")


def _stand_alone(found: list[Clause], prompt: SentenceContext, task: bool) -> bool:
    """Whether the clauses that were not understood leave the meaning of the others as it is."""
    for index, clause in enumerate(found):
        if clause.check:
            continue
        last = index == len(found) - 1
        if task and not index:
            if not last and holds(
                rf"\b(?:each|every|{NEGATION})\b(?: \w+)?$|\beach\b", clause.text
            ):
                return False
            continue
        if holds(rf"\b{HEDGE}\b", clause.text) or holds(r"\bn?or\b", clause.joint):
            return False
        if prompt.request:
            if not last and holds(rf"\b(?:each|every|{NEGATION})\b", clause.text):
                return False
            continue
        declares = whole(phrasing.DECLARATION, clause.text)
        own = opens(rf"{IMPERATIVE}|{REPLY} (?:must|should)|you (?:are|must|should)", clause.text)
        if not (own or declares) or holds(r"\bbut\b", clause.joint):
            return False
        passes_on = rf"\b(?:{NEGATION}|to|that|{PERSON}s?|them|each|every)\b"
        if not last and not declares and holds(passes_on, clause.text):
            return False
        # After "add a title:" come the title's own rules.
        if (
            not last
            and ":" in found[index + 1].joint
            and not opens(r"be |keep §|stay ", clause.text)
        ):
            return False
    return True
