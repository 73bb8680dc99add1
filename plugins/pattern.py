"""A regular expression."""

import re
from typing import Literal

from pydantic import field_validator

from studio.core.language.text import listed
from studio.core.scorer import Context, Field, Params, Verdict, scorer

from ._patterns import compiled, matches
from ._phrase_params import MatchCase

_VERBS = {"present": "has a match for", "absent": "has no match for", "whole": "wholly matches"}
_LOOKS_AT_THE_END = re.compile(r"(?<![\\\[])\$(?![^\[]*\])|\\[Zz]|\(\?!")


class Pattern(Params):
    pattern: str = Field(min_length=1, title="Regular expression", description=r"Such as #\d{6}")
    expect: Literal["present", "absent", "whole"] = Field(
        "present",
        title="It must",
        json_schema_extra={"labels": ["Match somewhere", "Match nowhere", "Match the whole reply"]},
    )
    match_case: MatchCase = True

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        compiled(pattern)
        return pattern

    def describe(self) -> str:
        return f"{_VERBS[self.expect]} the pattern {self.pattern}"


def _settled(reply: str, params: Pattern, verdict: Verdict) -> bool:
    return params.expect == "absent" and not _LOOKS_AT_THE_END.search(params.pattern)


@scorer("pattern", title="Pattern", cut_off=_settled)
def pattern(reply: str, params: Pattern, context: Context) -> Verdict:
    """A regular expression matches somewhere in the reply, nowhere in it, or all of it."""
    if params.expect == "whole":
        if matches(params.pattern, reply.strip(), params.match_case, whole=True):
            return Verdict(True, "The whole reply matches the pattern")
        return Verdict(False, "The reply as a whole does not match the pattern", [(0, len(reply))])
    spans = matches(params.pattern, reply, params.match_case)
    wanted = params.expect == "present"
    if not spans:
        return Verdict(not wanted, "Nothing matches the pattern")
    reason = f"{listed([reply[slice(*spans[0])]])} matches the pattern"
    return Verdict(wanted, reason, () if wanted else spans)
