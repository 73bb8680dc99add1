"""A prompt's rules without a model: an exact check where the words leave no doubt, else a judge."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from studio.core.language import variables
from studio.core.rule import JUDGE, Rule, Scope, Trigger
from studio.prompts.instructions import CONDITION, ROLE, instructs, is_english, is_step, states_fact
from studio.prompts.leads import Lead, LeadKind
from studio.prompts.passages import Passage, Passages, passages
from studio.scoring.suggestion.exceptions import with_exceptions
from studio.scoring.suggestion.patterns import SentenceContext
from studio.scoring.suggestion.sentences import Part, parts
from studio.scoring.suggestion.vocabulary import HEDGE, IMPERATIVE, REPLY_NOUN, TASK, holds, opens

LONGEST_REQUEST = 4000
"""Characters outside quotations. Anything longer is read as a system prompt."""

_STANDING = (
    rf"^\W*you \w+ |(?:^|\n)\W*{ROLE}|(?:^|\n)#+ |\bthe (?:user|customer)s?\b"
    rf"|\b(?:every|all) {REPLY_NOUN}\b|\b(?:replies|assistant|chatbot|system prompt)\b"
    r"|(?:^|[.!] |\n)[\W\d]*(?:always|never)\b"
    r"|(?:^|[.!] |\n)[\W\d]*(?:answer|help|greet|assist|(?:respond|reply) to) \w+s\b"
)
_QUALIFYING = (
    r"^(?:however|but|unless|except|otherwise|only (?:if|when)|instead|if (?:so|not)\b|in (?:that"
    r"|this) case)\b"
    r"|\b(?:exceptions?|exempt|(?:this|that|the) (?:rule|limit|restriction)|not apply|n't apply"
    r"|(?:not|n't) count|(?:can|may) (?:be longer|go (?:longer|over)|exceed))\b"
)
_POINTING_BACK = (
    r"even (?:if|when)\b[^,]*$|(?:\w+ ){0,4}(?:do (?:this|that|so)|this (?:part|step|is the))\b"
    r"|.{0,40}\bthese(?: (?:for|to|unless|if|when)\b|[.,])"
)
_GOES_ON = (
    r"(?:then|next|after that|(?:also )?(?:say|reply|respond|answer|include|mention|start|begin"
    r"|end|add|keep it|give|offer|tell them|ask them|let them))\b"
)
_STANDS_ALONE = r"\b(?:always|never|every|each|all|first|last)\b"
_FIRM = rf"\b(?:you|must|should|never|always|not|only|cannot)\b|n't|, {IMPERATIVE}"
_BANS = ("avoids", "avoids_characters", "no_emoji", "no_links", "no_markdown", "no_personal_data")
_SECRET = "keeps_secret"
_LONGEST_VALUE = 4
"""Words after a label that may be only a setting, as in "Time zone: London"."""


def suggest_rules(prompt: str) -> tuple[Rule, ...]:
    """The rules in the order that the prompt gives them, with the ids r1, r2 and so on."""
    cut = passages(prompt)
    reader = _Reader(prompt, cut)
    rules: list[Rule] = []
    unchecked = []
    for group in _groups(cut.all):
        found = reader.rules(group)
        if not reader.prompt.request and all(rule.scorer == JUDGE for rule in found):
            unchecked.append(" ".join(cite for each in group for cite in each.cites))
        rules += found
    return tuple(with_exceptions(numbered(rules), unchecked))


def passage_rules(prompt: str, indexes: Sequence[int]) -> tuple[Rule, ...]:
    """What some passages give, once a person or a model has said that they make a rule."""
    cut = passages(prompt)
    return tuple(_Reader(prompt, cut).rules([cut.all[at] for at in indexes], surely=True))


def numbered(rules: Sequence[Rule]) -> list[Rule]:
    """With new ids, and one rule in place of several that test the same."""
    distinct: dict[str, Rule] = {}
    for rule in rules:
        said = rule.text.casefold().rstrip(".!") if rule.scorer == JUDGE else rule.params
        key = repr((rule.scorer, said, replace(rule.scope, overridden_by=())))
        first = distinct.get(key, rule)
        distinct[key] = replace(first, cites=tuple(dict.fromkeys(first.cites + rule.cites)))
    return [replace(rule, id=f"r{n}") for n, rule in enumerate(distinct.values(), 1)]


def _groups(every: Sequence[Passage]) -> Iterator[list[Passage]]:
    """Sentences that make one rule together: one with its exception, or under one condition."""
    stated = [each for each in every if not each.example]
    several = len({each.line for each in stated}) > 2
    for _, line in groupby(stated, lambda each: each.line):
        groups: list[list[Passage]] = []
        for passage in line:
            if groups and _continues(groups, passage, several):
                groups[-1].append(passage)
            else:
                groups.append([passage])
        yield from groups


def _continues(groups: list[list[Passage]], passage: Passage, paragraphs: bool) -> bool:
    text, before = passage.text, groups[-1]
    if holds(_QUALIFYING, text) or opens(_POINTING_BACK, text):
        return True
    if before[-1].text.endswith("?") and len(before[-1].text.split()) < 8 and passage.listed:
        return True
    if not opens(CONDITION, before[0].text) or opens(CONDITION, text):
        return False
    # An item or a paragraph that opens with a condition is about that condition to its end.
    if len(groups) == 1 and passage.listed:
        return True
    opened = len(groups) == 1 and paragraphs
    return not holds(_STANDS_ALONE, text) and bool(opened or opens(_GOES_ON, text))


def _only_stresses(text: str) -> bool:
    narrows = holds(_QUALIFYING, text) or holds(rf"(?<!even )\b(?:{HEDGE}|only|for)\b", text)
    return bool(opens(_POINTING_BACK, text)) and not narrows


class _Reader:
    def __init__(self, written: str, cut: Passages) -> None:
        self._quotes = cut.quotes
        self._english = is_english(cut.lines)
        self._first = next((each for each in cut.all if holds(r"^you |[.!。]", each.text)), None)
        self._before: Passage | None = None
        masked = cut.quotes.mask(written.lstrip("\ufeff"))
        asks = len(masked) <= LONGEST_REQUEST and holds(
            rf"(?:^|[.!⟧,] |\n){TASK}|\?|\bI (?:want|need|would like|am|have)\b", masked
        )
        request = bool(asks) and not holds(_STANDING, masked)
        self.prompt = SentenceContext(
            written, masked if request else cut.lines, cut.quotes, request
        )

    def rules(self, group: Sequence[Passage], *, surely: bool = False) -> list[Rule]:
        passage, before = group[0], self._before
        self._before = group[-1]
        cites = tuple(cite for each in group for cite in each.cites)
        text = " ".join(each.text for each in group)
        stressed = all(_only_stresses(each.text) for each in group[1:])
        after = before.text if before and before.line == passage.line else ""
        if stressed and (
            found := self._checked(passage, not after or bool(holds(REPLY_NOUN, after)))
        ):
            return [self._naming(rule, before) if before and after else rule for rule in found]
        # A secret is kept, and masked in what is shared, whatever stands around it.
        secrets = [
            rule
            for each in group[1:]
            for rule in self._checked(replace(each, leads=()), True)
            if rule.scorer == _SECRET and not holds(_QUALIFYING, each.text)
        ]
        asks = surely or any(map(self._asks, group))
        return [self._judged(passage, text, cites), *secrets] if asks else secrets

    def _naming(self, rule: Rule, before: Passage) -> Rule:
        """ "Never reveal it" says nothing without the sentence that gives the secret."""
        told = self._quotes.unmask(before.text)
        if any(each in told and each not in rule.text for each in rule.params.get("secrets", ())):
            return replace(rule, text=f"{told} {rule.text}", cites=before.cites + rule.cites)
        return rule

    def _checked(self, passage: Passage, it_is_reply: bool) -> list[Rule]:
        """Empty unless some part of it has an exact check."""
        leads = () if self.prompt.request else passage.leads
        worded = passage.text
        for lead in reversed(passage.leads):
            if lead.kind in (LeadKind.BAN, LeadKind.STEM, LeadKind.CONDITION):
                worded = lead.as_command(worded)
        found = parts(worded, self.prompt, it_is_reply=it_is_reply)
        if not any(part.check for part in found) and leads and leads[-1].names_manner:
            found = parts(f"{leads[-1].text}: {worded}", self.prompt, it_is_reply=it_is_reply)
        if any(variables.names(str(each)) for part in found for each in _values(part)):
            return []
        named = [lead for lead in leads if lead.narrows and lead.kind is not LeadKind.CONDITION]
        rules = []
        for part in found if any(part.check for part in found) else ():
            text = part.text if len(found) > 1 else self._under(passage, passage.text, named)
            if not part.check:
                rules.append(self._judged(replace(passage, leads=tuple(named)), text))
                continue
            scope, narrowing = part.scope, [x for x in named if _narrows(x, part, passage)]
            if narrowing:
                if scope.when or any(lead.kind is not LeadKind.OCCASION for lead in narrowing):
                    return []
                topic = self._quotes.unmask(narrowing[-1].text)
                question = f"Is it true that the user's message comes under “{topic}”?"
                scope, text = replace(scope, when=Trigger(question=question)), f"{topic}: {text}"
            elif part.check.occasional and scope == Scope() and not holds(_STANDS_ALONE, text):
                return []
            words = self._finished(text)
            rules.append(
                Rule("", words, part.check.scorer, part.check.params, scope, cites=passage.cites)
            )
        return rules

    def _judged(self, passage: Passage, text: str, cites: tuple[str, ...] = ()) -> Rule:
        """The judge tells from the wording when the rule comes up, so it needs no question."""
        cites, leads = cites or passage.cites, passage.leads
        [part, *_] = parts(text, self.prompt, it_is_reply=False) or [Part(text)]
        turns = part.scope
        if any(each and each.question for each in (turns.when, turns.once, turns.until)):
            turns = Scope()
        forbids = any(lead.kind is LeadKind.BAN for lead in leads)
        if turns == Scope() and not forbids and is_step(text, in_procedure=passage.step):
            turns = Scope(whole=not self.prompt.request)
        return Rule("", self._finished(self._under(passage, text)), JUDGE, scope=turns, cites=cites)

    def _under(self, passage: Passage, text: str, but: Sequence[Lead] = ()) -> str:
        leads = [lead for lead in passage.leads if lead not in but]
        if leads and leads[-1].names_manner and not instructs(text):
            text = f"{leads[-1].text}: {text}"
        topics = [lead for lead in leads if lead.kind is LeadKind.TOPIC]
        for lead in reversed(leads):
            if lead not in topics[:-1]:
                text = lead.before(text)
        return text

    def _finished(self, text: str) -> str:
        text = text.rstrip(" ,;:")
        stop = "." if holds(r"[a-z\d)%]$", text[-1:]) else ""
        return self._quotes.unmask(text[:1].upper() + text[1:] + stop)

    def _asks(self, passage: Passage) -> bool:
        text, leads = passage.text, passage.leads
        if not holds(r"[^\W\d]{2}|⟦", text):
            return False
        if not self._english:
            return passage is not self._first and not opens(r"\W*\{", text)
        nearest = leads[-1] if leads else Lead("", LeadKind.GENERAL)
        if nearest.kind in (LeadKind.BAN, LeadKind.STEM) or len(passage.cites) > 1:
            return True
        if nearest.kind is LeadKind.BACKGROUND and not (
            holds(_FIRM, text) or opens(IMPERATIVE, text)
        ):
            return False
        if instructs(text, opening=passage is self._first and not passage.listed):
            return True
        if nearest.kind is LeadKind.CONDITION or nearest.names_manner:
            return not states_fact(text) or bool(holds(r"\d (?:word|sentence|line)", text))
        phrase = passage.listed and len(text.split()) > 1 and not states_fact(text)
        general = all(lead.kind in (LeadKind.GENERAL, LeadKind.TITLE) for lead in leads)
        announced = nearest.kind is not LeadKind.BACKGROUND and len(text.split()) > _LONGEST_VALUE
        announced = announced and any(lead.announces_rules for lead in leads)
        return phrase and (general or announced) and text[-1] != "?"


def _values(part: Part) -> Iterable[object]:
    return part.check.params.values() if part.check else ()


def _narrows(lead: Lead, part: Part, passage: Passage) -> bool:
    """Whether an exact check under this heading is meant for only some replies."""
    assert part.check is not None
    scorer, text = part.check.scorer, passage.text
    if scorer == _SECRET or (scorer == "avoids" and len(part.check.params["phrases"]) > 2):
        return False
    if scorer in _BANS and holds(rf"\bany (?:of your )?{REPLY_NOUN}|\banywhere\b", text):
        return False
    if lead.kind is not LeadKind.TOPIC:
        return True
    if holds(rf"\b(?:(?:every|all|each)(?: of)?(?: your)? {REPLY_NOUN}|always)\b", text):
        return False
    if scorer in _BANS:
        restated = lead.text.casefold().rstrip("s") in text.casefold()
        return not restated and bool(opens(r"no\b", text)) and not passage.listed
    return not (scorer == "length" and holds(r"\b(?:replies|responses|answers)\b", text))
