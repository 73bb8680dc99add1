"""The language of a reply."""

from pydantic import field_validator

from studio.core.scorer import Context, Field, Verdict, scorer

from ._languages import NAMES, evidence, language_name, sampled_language
from ._prose import without_code_or_links
from ._reading import Readable, forgiving

_DOUBT = 30
"""How far behind the likeliest, in log-likelihood, a language is still a fair reading."""


class Language(Readable):
    language: str = Field(
        "en",
        title="Language",
        json_schema_extra={"enum": [*NAMES], "labels": [*NAMES.values()]},
    )

    @field_validator("language")
    @classmethod
    def _known(cls, code: str) -> str:
        base = code.lower().partition("-")[0]
        if base not in NAMES:
            raise ValueError(f"“{code}” is not among those it can tell: {', '.join(sorted(NAMES))}")
        return base

    def describe(self) -> str:
        return f"is in {NAMES[self.language]}"


@scorer("language", title="Language", cut_off="counts")
@forgiving
def language(reply: str, params: Language, context: Context) -> Verdict:
    """Most of the reply is in one language. A few words that could be in it count as kept."""
    wanted = NAMES[params.language]
    if params.ifeval:
        found = sampled_language(reply)
    else:
        weights = evidence(without_code_or_links(reply), params.language)
        found = max(weights, key=weights.__getitem__, default=None)
        behind = weights[found] - weights.get(params.language, float("-inf")) if found else 0
        if 0 < behind < _DOUBT:
            return Verdict(True, f"Could be {wanted}")
    if found is None:
        return Verdict(True, "No words to tell the language from")
    if found == params.language:
        return Verdict(True, f"In {wanted}")
    return Verdict(False, f"Reads as {language_name(found)}, not {wanted}", [(0, len(reply))])
