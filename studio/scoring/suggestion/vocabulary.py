"""The words in which instructions are written, as pieces of regular expressions."""

import re
from functools import lru_cache


def any_of(words: str) -> str:
    """An alternation of the words, in which a `_` is a space."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + ")"


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def whole(pattern: str, text: str) -> re.Match[str] | None:
    return compiled(pattern).fullmatch(text)


def opens(pattern: str, text: str) -> re.Match[str] | None:
    return compiled(pattern).match(text)


def holds(pattern: str, text: str) -> re.Match[str] | None:
    return compiled(pattern).search(text)


REPLY_NOUN = any_of("repl(?:y|ies) responses? answers? messages? outputs? turns?")
REPLY = (
    rf"(?:(?:(?:all|each|every|any)(?: one)?(?: of)? )?(?:(?:your|the|an?) )?"
    rf"(?:(?:entire|whole|full|single) )?{REPLY_NOUN})"
)
WORK = any_of(
    "poem essay story article post song rap letter email tweet haiku riddle joke resume itinerary "
    "summary proposal pitch review limerick template rubric advertisement ad slogan dialogue "
    "description rant thread quiz report speech rewrite critique conversation outline script "
    "explanation biography note plan document lyrics text"
)
"""What a one-off request asks for, and then calls its reply."""

PERSON = any_of(
    "user customer client visitor guest caller student player patient passenger shopper member "
    "reader person human learner child buyer employee candidate subscriber"
)
NEGATION = any_of(
    "do_not don't dont never must_not mustn't should_not shouldn't shall_not may_not cannot can't "
    "can_not will_not won't does_not doesn't (?:must|should|will)_never not_to not avoid "
    "refrain_from without no are_not_(?:allowed|permitted)_to are_forbidden_(?:to|from) "
    "under_no_circumstances(?:_(?:should|may|must)_you)? stop"
)
HEDGE = any_of(
    "unless except excepting exceptions? excluding other_than apart_from aside_from besides if "
    "when whenever while where until once_(?:the|they|you|a) otherwise however ideally preferably "
    "usually generally typically normally sometimes occasionally rarely mostly roughly "
    "approximately try aim prefer default possible necessary needed appropriate provided depending "
    "optional(?:ly)? feel_free either whichever as_long_as in_case only_after only_for"
)
"""Words that make an instruction hold only sometimes, or only roughly."""

VERB = any_of(
    "accept acknowledge act adapt add address adhere admit adopt advise aim allow answer "
    "apologi[sz]e apply ask assist assume attach avoid base be begin break bring call "
    "capitali[sz]e check choose cite clarify close collect conclude confirm consider convert "
    "correct cover create decline define deny describe direct disclose discuss double-check draft "
    "emphasi[sz]e encourage end engage ensure escalate exclude explain express finish flag focus "
    "follow format give go greet guide hand handle have help hide highlight identify ignore "
    "include inform insert introduce invite italici[sz]e keep leave let limit link list listen "
    "maintain make mark match mention mirror name note offer omit open organi[sz]e output pay "
    "point praise prefer prefix present preserve prioriti[sz]e promise promote protect provide "
    "put quote recommend redirect refer refrain refuse reject remain remember remind repeat "
    "replace reply report request respect respond restate restrict return reveal rewrite say send "
    "separate share show sign skip sound speak specify spell start state stay steer stick stop "
    "structure suggest summari[sz]e take talk teach tell thank think transfer translate treat try "
    "use validate verify wait warn welcome wrap write"
)
IMPERATIVE = (
    rf"(?:(?:please|also|then|just|first|instead|\w+ly),? ){{0,4}}"
    rf"(?:{VERB}|always|never|do not|don'?t|no|under no circumstances)\b"
)
NO_VERB = any_of(
    "the a an this that these those our your their my its his her we you they it he she i there "
    "here in on at for from by with of to as if when while after before since because although "
    "though and but or so all some most many each every both one what which who how where why "
    r"today now hello hi welcome sometimes \w+(?:[^s]s|ing|[^e]ed|ly)"
)
_OBJECT = any_of(
    "the a an your their them it all any every each to with on up out off how about what whether "
    f"yourself only {PERSON}s"
)
COMMAND = rf"(?:{IMPERATIVE}|(?!{NO_VERB}\b)[a-z]+ {_OBJECT}\b)"
"""Also takes an unlisted verb, by what follows it. Enough to make a rule, but not a check."""
TASK = (
    r"(?:(?:please|can you|could you|help me|i need you to) ){0,3}"
    + any_of(
        "write create draft compose generate make give provide plan explain describe rewrite "
        "summari[sz]e expand elaborate list tell come_up_with name suggest critique translate"
    )
    + r"\b"
)
