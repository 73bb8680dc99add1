"""Telling an English instruction from a role, a fact or a permission."""

from studio.scoring.suggestion.vocabulary import (
    COMMAND,
    IMPERATIVE,
    NO_VERB,
    PERSON,
    REPLY_NOUN,
    TASK,
    VERB,
    any_of,
    compiled,
    holds,
    opens,
)

ROLE = (
    r"(?:you are|you're|you will be|(?:i want you to |you will )?(?:act|serve) as|your name is"
    r"|your (?:\w+ )?(?:role|job|task|goal|purpose|mission) is)\b"
    r"(?! (?:not|to (?:be|only|always|never)|never|always|only|forbidden|required|prohibited)\b)"
)
CONDITION = (
    r"(?:if|when|whenever|once|after|before|while|during|until|upon|in case|in the event|in an?"
    rf"|should (?:the|an?) {PERSON}|for(?! example| instance| your| the first))\b"
)

_ASSISTANT = r"(?:(?:the|this) )?(?:assistant|agent|(?:chat)?bot|ai|gpt|model)"
_OTHERS = rf"(?:(?:the|an?|some|most) )?(?:{PERSON}s?|they|we|i \(the user\))"
_ADVERB = r"(?:(?:also|then|first|just|\w+(?<!rep)(?<!app)ly) )?"
_OBLIGATION = (
    r"\b(?:must|should|shall|do not|don't|under no circumstances|make sure|be sure to"
    r"|(?:are|is) (?:strictly )?(?:not allowed|not permitted|forbidden|prohibited|banned)"
    r"|it(?: is|'s) (?:\w+ )?(?:important|essential|crucial|vital|critical) (?:to|that)"
    rf"|(?:you|{_ASSISTANT}) {_ADVERB}(?:never|always|only|cannot|can't|can only|may not|may only"
    r"|can never|may never|won't|does not|doesn't|needs? to|ha(?:ve|s) to"
    r"|(?:are|is) (?:not (?:to|able)|to|never|always|only|required|expected)))\b"
)
_LIMIT = r"\b(?:cannot|can't|can (?:only|never)|can \w+ (?:at most|but not)|only if)\b"
_NO_CONDUCT = "(?!{}\\b)".format(
    any_of(
        "are were have had can could may might also be_an? be_(?:given|provided|asked) help assist "
        "think act_as serve know understand work live love like enjoy speciali[sz]e excel run own "
        r"sell represent possess operate receive get see belong arrive come grew play \w+ed"
    )
)
_CONDUCT = any_of(
    "avoids asks responds replies answers uses maintains refrains declines refuses redirects "
    "explains keeps speaks writes encourages ensures focuses greets steers suggests"
)
_YOU_DO = rf"{_ADVERB}+{_NO_CONDUCT}[a-z]"
_HABIT = (
    rf"(?:you(?:'ll| will)?+|i (?:want|need|would like) you to|{_ASSISTANT} will) {_YOU_DO}"
    rf"|(?:it|{_ASSISTANT}) {_ADVERB}{_CONDUCT}\b|(?:it|i) (?:will )?(?:always|never|avoid)\b"
    rf"|(?:your |all |each |every )*{REPLY_NOUN} (?:are|is|will|needs?|{VERB}s?)\b"
    r"|your (?:\w+ )?(?:tone|style|voice|language|manner)\b"
)
_DUTY = r"your (?:\w+ )?(?:role|job|task|goal|purpose|mission) is to (?!help|assist|be an?\b)"
_MANNER = r"you(?: are|'re) (?-i:[a-z-]{4,})(?:,| and) (?!an? |the )"
_PERMISSION = (
    r"(?:you (?:may|can|do not have to|don't have to|need not|do not need to|don't need to)"
    r"|feel free) (?!not|only|never)"
)
_STATEMENT = r"(?:it|we|they|there|this|our|the|a|an|each|you are|you're)\b"
_NOUN_FIRST = r"\w+(?: \w+)? (?:is|are|was|were|has|costs|takes|opens|closes)\b"
_UNLISTED_VERB = (
    rf"(?!{NO_VERB}\b|\w+(?:ion|ment|[rt]y|er|or|[ae]nce|al)\b)"
    r"[a-z]+ (?!and |of )(?-i:[a-z]+) \w+ \w"
)
_COLLECTING = (
    r"\b(?:ask (?:\w+ ){0,2}(?:for|if|whether|about|to confirm)|collect|obtain|gather|verify"
    r"|[ei]nquire|authenticate|introduce yourself)\b"
)
_ORDER = (
    r"\b(?:first\b.*\bthen|must first|before (?!any\w* else|answering|replying|responding)"
    r"(?:you |the )?\w+|at the (?:start|beginning|end) of \w+ (?:conversation|chat)"
    r"|once (?:per|in a) |only after|^first, |skip this (?:part|step))"
)
_EVERY_TIME = (
    rf"\b(?:every|each|all|any)(?: of your)? {REPLY_NOUN}\b|^(?:never|do not|don't|avoid|no)\b"
    r"|\b(?:must|should) (?:not|never)\b"
)
_ENGLISH = any_of("the and you your to of is are be not do if with for never always use any")
_FEWEST_WORDS_TO_TELL = 12


def instructs(sentence: str, *, opening: bool = False) -> bool:
    """`opening` is the prompt's first sentence, where "You book visits" only names the job."""
    if not holds(r"[^\W\d]{2}.*[ ⟦].", sentence) or sentence.endswith("?"):
        return False
    if opens(r"(?:this|that) is (?:something|because|why|to ensure)\b", sentence):
        return False
    if opens(r"(?:for )?(?:bad |good )?examples?\b|(?:now|let's) (?:begin|start)\W*$", sentence):
        return False
    if opens(rf"{_OTHERS} {_ADVERB}(?:may|must|should|can|will|needs? to|do|don't)", sentence):
        return bool(holds(_LIMIT, sentence)) and not opens("we|they", sentence)
    if opens(_PERMISSION, sentence):
        return bool(holds(r"\b(?:only|but|must|never)\b", sentence))
    # After a statement, ", Monday to Friday" only looks like a verb and its object.
    verb = rf"(?!close to|no\b){IMPERATIVE}" if opens(_STATEMENT, sentence) else COMMAND
    if holds(_OBLIGATION, sentence) or holds(rf"[:;.] {verb}", sentence):
        return True
    if opens(ROLE, sentence):
        return bool(opens(_MANNER, sentence) or (opens(_DUTY, sentence) and not opening))
    if opens(CONDITION, sentence) and holds(
        rf"(?:,| then) (?:{COMMAND}|(?:you|{_ASSISTANT}) (?!are|have))| (?:say|tell|ask) "
        rf"|(?<=\w{{3}})(?<!when) you {_YOU_DO}",
        sentence,
    ):
        return True
    if holds(_LIMIT, sentence) or holds(r"\b(?:is|are) (?:always|never)\b", sentence):
        return not opens(r"(?:we|our|they)\b", sentence)
    if opens(_HABIT, sentence):
        return not opening
    if opens(rf"(?:only |otherwise,? |finally,? |next,? )?(?:{COMMAND}|{TASK})", sentence):
        return not opens(_NOUN_FIRST, sentence) or bool(opens(r"\w+ (?:what|who|that)", sentence))
    if opens(_UNLISTED_VERB, sentence) and not states_fact(sentence):
        return sentence.endswith(".")
    return bool(holds(rf"^[^,]+, (?:but |and |so )?(?:{verb}|you {_YOU_DO})", sentence))


def states_fact(fragment: str) -> bool:
    return bool(
        holds(
            r"\b(?:is|are|was|were|has|have|costs?|opens|will|can|may)\b|(?<![⟦\d])\d|[{$£€@]",
            fragment,
        )
    )


def is_step(sentence: str, *, in_procedure: bool) -> bool:
    """Whether it is done once, at its place in a conversation, and not in every reply."""
    if holds(_EVERY_TIME, sentence) or opens(rf"(?!before|after|for ){CONDITION}", sentence):
        return False
    if in_procedure and not holds(r"\b(?:always|if|when|keep|stay|remain|^be)\b", sentence):
        return True
    repeated = r"\b(?:always|when|whenever|(?<!ask )if|clarif\w+|feedback)\b"
    asks_once = holds(_COLLECTING, sentence) and not holds(repeated, sentence[:80])
    return bool(holds(_ORDER, sentence) or asks_once)


def is_english(text: str) -> bool:
    """Short texts count as English, since a wrong guess there hides their exact checks."""
    size = max(len(text.split()), sum(letter > "\u2e7f" and letter.isalpha() for letter in text))
    common = len(compiled(rf"\b(?:{_ENGLISH}|{VERB})\b").findall(text))
    return size < _FEWEST_WORDS_TO_TELL or common >= size / 12
