"""One sentence's parts, each with an exact check where its words leave no doubt."""

from dataclasses import dataclass

from studio.core.rule import Scope
from studio.scoring.suggestion.clauses import Clause, clauses
from studio.scoring.suggestion.conditions import scoped
from studio.scoring.suggestion.patterns import SentenceContext, SuggestedCheck
from studio.scoring.suggestion.phrasing import ban_list
from studio.scoring.suggestion.spotting import spotted
from studio.scoring.suggestion.vocabulary import COMMAND, TASK, opens

LONGEST_SENTENCE = 600
"""Characters outside quotations. A longer sentence is left to the judge, unless it lists bans."""


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    check: SuggestedCheck | None = None
    scope: Scope = Scope()


def parts(text: str, prompt: SentenceContext, *, it_is_reply: bool) -> list[Part]:
    """A sentence with no exact check in it is one part."""
    sentence = text.rstrip(".!?:; ")
    if banned := ban_list(sentence, prompt):
        return [Part(text, banned)]
    if len(sentence) > LONGEST_SENTENCE:
        return [Part(text)]
    condition = scoped(sentence, prompt.quotes)
    read = clauses(condition.rest, prompt, it_is_reply=it_is_reply or prompt.request)
    if prompt.request and condition.rest == sentence:
        exact = [clause.check for clause in read if clause.check]
        for words, check in spotted(sentence, prompt):
            if not any(_same_subject(check, other) for other in exact):
                exact.append(check)
                read = [*(read or [Clause(sentence, "")]), Clause(words, "", check)]
    if not any(clause.check for clause in read):
        return [Part(text, None, condition.scope)]
    kept = [each for each in read if each.check or opens(COMMAND + "|" + TASK, each.text)]
    if len(kept) == 1:
        return [Part(text, kept[0].check, condition.scope)]
    lead = f"{condition.condition}, " if condition.condition else ""
    return [Part(f"{lead}{each.text.rstrip('.')}.", each.check, condition.scope) for each in kept]


def _same_subject(one: SuggestedCheck, other: SuggestedCheck) -> bool:
    names = ("unit", "phrase", "phrases", "letter", "divider")
    return one.scorer == other.scorer and all(
        one.params.get(n) == other.params.get(n) for n in names
    )
