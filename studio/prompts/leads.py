"""What a heading, a label or a line that ends in a colon means for the text under it."""

from dataclasses import dataclass
from enum import Enum, auto

from studio.prompts.instructions import CONDITION, instructs
from studio.scoring.suggestion.vocabulary import IMPERATIVE, any_of, holds, opens, whole


class LeadKind(Enum):
    TITLE = auto()
    GENERAL = auto()
    """Such as "Style". Like a title, it changes nothing."""
    BACKGROUND = auto()
    """It announces facts, so a mere phrase under it is no rule."""
    EXAMPLE = auto()
    BAN = auto()
    STEM = auto()
    """The start of a sentence that each item ends, such as "You must"."""
    CONDITION = auto()
    OCCASION = auto()
    """Something that happens in only some conversations, such as "Refunds"."""
    TOPIC = auto()
    """It may be an occasion, or only a name for some general rules."""
    INSTRUCTION = auto()


_GENERAL = any_of(
    "style tone voice format formatting outputs? responses? repl(?:y|ies) answers? length "
    "language general persona personality character role identity behaviou?rs? conduct manners? "
    "communication writing safety security privacy confidentiality compliance constraints? "
    "restrictions? limits? limitations boundaries guardrails principles important critical "
    "overall overview objectives? goals? purpose mission assistant (?:chat)?bot prompt gpt ai "
    "remember reminders? brevity misc miscellaneous global basics? talk speak write respond "
    "behave sound summary introduction etiquette"
)
_PLAIN = any_of(
    "rules? guidelines? guidance instructions? requirements? required notes? nb polic(?:y|ies) "
    "system tasks? core key hard strict main other additional more your our the these and & of "
    "follow following must you always do dos do's don'?ts please here are is in all cases? every "
    "at times to keep mind directives also obey below with for each conversation ground house "
    "golden special edge final brand company content service support customer interaction aim "
    "things what how tips best practices standards expectations responsibilities duties scope "
    r"warning mandatory priority very extra edge section part \d+ agent operating job work we"
)
_OCCASION = any_of(
    r"refund\w* returns? exchanges? book(?:ing)?s? reservations? appointments? cancel\w* "
    r"reschedul\w+ modify\w* billing payments? invoices? pricing orders? shipping deliver\w+ "
    r"complaints? emergenc\w+ crisis urgent escalat\w+ hand-?(?:off|over)s? troubleshoot\w+ "
    r"onboarding checkout claims? disputes? off-topic out-of-scope angry upset abus\w+ handling "
    r"warrant(?:y|ies) requests [ei]nquiries questions issues"
)
_BACKGROUND = any_of(
    "about background context facts? information info details knowledge products? services menu "
    "prices hours contacts? locations? tools functions capabilities features faqs? profile data "
    "glossary definitions variables audience client user"
)
_FORBIDDING = (
    r"(?:(?:things|what|topics) )?(?:(?:you|the \w+) (?:must |should |will |may |can )?)?"
    r"(?:never|not|do not|don'?ts?|cannot|not to do|to avoid|avoid|forbidden|prohibited"
    r"|not allowed)(?: ever)?(?: do)?(?: any of)?(?: the following| these)?(?: things)?"
    r"|(?:forbidden|prohibited|banned|disallowed|off-limits) \w+(?: (?:and|or) \w+)?"
    r"|\w+ (?:to avoid|(?:never|not) to \w+|to never \w+)"
)
_STEM = r"(?:you (?:must|should|will)(?: always)?|always|(?:make|be) sure to|remember to)"
_SHOWING = r"\b(?:examples?|samples?|few-shot|for instance|e\.g)\b|\b(?:such as|like(?: this)?)$"
_ALWAYS = (
    r"(?:(?:when|while|before) (?:you )?(?:respond|answer|reply|writ|speak|talk|interact|chat"
    r"|communicat|help|assist)\w*(?: (?:to |with )?(?:the |a )?(?:user|customer|question)s?)?"
    r"|(?:for|during) (?:all|every|each|the) (?:\w+ )?"
    r"(?:repl|respons|answer|messag|conversation)\w*)"
    r"(?:,.*)?"
)
_ANNOUNCING = r"\b(?:rules|guidelines|instructions|principles|constraints|requirements|in mind)\b"
_SEQUENCE = r"\b(?:steps?|stages|procedure|process|workflow|flow|sequence|in (?:this )?order)\b"
_LONGEST_NAME = 5


@dataclass(frozen=True, slots=True)
class Lead:
    text: str
    kind: LeadKind

    @property
    def narrows(self) -> bool:
        return self.kind in (
            LeadKind.CONDITION,
            LeadKind.OCCASION,
            LeadKind.TOPIC,
            LeadKind.INSTRUCTION,
        )

    @property
    def orders_steps(self) -> bool:
        """Whether a numbered list under it is a procedure, and not just rules with numbers."""
        return self.names_sequence or (self.narrows and not holds(_ANNOUNCING, self.text))

    @property
    def names_sequence(self) -> bool:
        return bool(holds(_SEQUENCE, self.text))

    @property
    def announces_rules(self) -> bool:
        return self.kind is LeadKind.GENERAL and bool(holds(_ANNOUNCING, self.text))

    @property
    def names_moment(self) -> bool:
        """Whether it comes once in every conversation."""
        return bool(whole(r"greetings?|opening|closing|wrap[ -]up", self.text))

    @property
    def names_manner(self) -> bool:
        """Whether a mere phrase after it is a rule, as in "Tone: warm and direct"."""
        manner = "tone|style|voice|format|length|language|limit|required|behaviou?r|personality"
        return self.kind is LeadKind.GENERAL and bool(holds(rf"\b(?:{manner})\b", self.text))

    def before(self, text: str) -> str:
        """The text with as much of the lead as it needs to stand alone, in the author's words."""
        lowered = text[0].lower() + text[1:] if text[1:2].islower() else text
        if self.kind in (LeadKind.BAN, LeadKind.STEM):
            if opens(r"(?:never|do not|don't|avoid|no|always|you)\b", text):
                return text
            verb = holds(r"\b(?:never|not|don't|cannot)$", self.text) or self.kind is LeadKind.STEM
            runs_on = verb or (whole("avoid", self.text) and opens(r"\w+ing\b", text))
            return f"{self.text} {lowered}" if runs_on else f"{self.text}: {text}"
        if self.kind is LeadKind.CONDITION and "," not in self.text:
            return f"{self.text}, {lowered}"
        return f"{self.text}: {text}" if self.narrows else text

    def as_command(self, text: str) -> str:
        """As `before`, but in words that the patterns for exact checks know."""
        if self.kind is not LeadKind.BAN or opens(r"(?:never|do not|don't|avoid|no)\b", text):
            return self.before(text)
        if opens(IMPERATIVE, text):
            return f"Never {text}"
        return self.before(text) if holds(r"\b(?:topics|subjects)", self.text) else f"Avoid {text}"


def heading(text: str, *, title: bool = False) -> Lead:
    """Also for a label, as in "Tone: warm"."""
    if whole(_FORBIDDING, text):
        return Lead(text, LeadKind.BAN)
    if whole(_STEM, text):
        return Lead(text, LeadKind.STEM)
    if opens(CONDITION, text) and not whole(_ALWAYS, text):
        return Lead(text, LeadKind.CONDITION)
    if holds(_SHOWING, text) and not (title and len(text.split()) > 2):
        return Lead(text, LeadKind.EXAMPLE)
    if title or holds(r"\w (?:assistant|(?:chat)?bot|gpt|prompt)(?: v?[\d.]+)?$", text):
        return Lead(text, LeadKind.TITLE)
    plain = whole(rf"(?:{_PLAIN}(?:[ ,/_.]+|$))++", text) or whole(_ALWAYS, text)
    plain = plain or whole(rf"(?:(?:conversation|call|chat) )?{_SEQUENCE}", text)
    if not plain and holds(rf"\b{_OCCASION}\b", text):
        return Lead(text, LeadKind.OCCASION)
    if plain or holds(rf"\b{_GENERAL}\b", text):
        return Lead(text, LeadKind.GENERAL)
    return Lead(text, LeadKind.BACKGROUND if holds(rf"\b{_BACKGROUND}\b", text) else LeadKind.TOPIC)


def introduction(text: str) -> Lead:
    """A sentence that ends in a colon, without the colon."""
    named = heading(text)
    if named.kind in (LeadKind.BAN, LeadKind.STEM, LeadKind.CONDITION) or whole(_ALWAYS, text):
        return named
    if named.kind is LeadKind.EXAMPLE and not (holds(r"(?:as|like)$", text) and instructs(text)):
        return named
    if holds(_ANNOUNCING, text):
        narrowed = holds(rf"\b(?:for|on|about|when|if) .*\b{_OCCASION}\b|^{_OCCASION}\b", text)
        return Lead(text, LeadKind.OCCASION if narrowed else LeadKind.GENERAL)
    if len(text.split()) <= _LONGEST_NAME and not holds(r"\b(?:following|these)\b", text):
        if named.kind in (LeadKind.GENERAL, LeadKind.TITLE) or not instructs(text):
            return named
    elif whole(rf"(?:{_PLAIN}(?:[ ,]+|$))++", text):
        return Lead(text, LeadKind.GENERAL)
    return Lead(text, LeadKind.INSTRUCTION if instructs(text) else LeadKind.BACKGROUND)
