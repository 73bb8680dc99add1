"""A model's own opinion of whether its draft kept a rule: how it is asked for, and read."""

import re

OPINION = "opinion"
"""The purpose of the call that asks for it. It has the draft's round, and the rule's id as slot."""
VERDICT = "verdict"
"""The purpose of the call that follows where an opinion comes to no verdict."""
CHOICES = ("yes", "no")

_WORD = r"(yes|no)[*_\"'”’]*(?=[ \t]*(?:$|[.,;:!)(>\]–—-]|or\b))"
_VERDICT = re.compile(rf"verdict[\s:*_\"'“‘-]{{1,12}}{_WORD}", re.IGNORECASE | re.MULTILINE)
_OPENING = re.compile(rf"[\s*_\"'“‘]*{_WORD}", re.IGNORECASE | re.MULTILINE)
_BOTH = re.compile(r"\byes\W{1,4}(?:or\W{1,4})?(?:verdict\W{1,4})?no\b(?! \w)", re.IGNORECASE)


def read(text: str, purpose: str = OPINION) -> bool | None:
    """True for kept, False for broken, and None where the text does not say."""
    lines = [line for line in text.splitlines() if line.strip() and not _BOTH.search(line)]
    if verdicts := _VERDICT.findall("\n".join(lines)):
        return str(verdicts[-1]).lower() == "yes"
    if not lines:
        return None
    # Reasoning may open with "Yes, let me check", so there only a word on its own is a verdict.
    found = _OPENING.fullmatch(lines[-1].rstrip(" .!"))
    if purpose == VERDICT:
        found = found or _OPENING.match(lines[0])
    return found[1].lower() == "yes" if found else None
