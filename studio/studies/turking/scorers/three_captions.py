"""Writing an example for SNLI: a true, a possible and a false caption."""

from studio.core.scorer import Context, Field, Verdict, scorer
from studio.studies.turking.scorers.attempts import (
    ECHOED,
    IGNORED,
    Attempted,
    Text,
    main_words,
    right,
    unanswered,
    within,
    words,
)
from studio.studies.turking.scorers.labelled_lines import labelled, stand_alone, unoriginal

_LABELS = ("True", "Maybe", "False")
_SPELLINGS = {
    **{label.lower(): label for label in _LABELS},
    "definitely true": "True",
    "might be true": "Maybe",
    "definitely false": "False",
}
_STEM = 4
"""Letters that two words must share at the start to be forms of one."""


class Caption(Attempted):
    caption: Text = Field(title="Caption")

    def describe(self) -> str:
        return "writes new “True:”, “Maybe:” and “False:” captions"


@scorer("three_captions", title="A true, a possible and a false caption")
def three_captions(reply: str, params: Caption, context: Context) -> Verdict:
    """The reply has three new sentences about a caption. It does not tell if they are true."""
    lines = labelled(reply, _SPELLINGS)[: len(_LABELS)]
    if not lines:
        return unanswered(reply, f"{context.user}\n{params.caption}")
    instructions = context.user.replace(params.caption, "\n")
    for line in lines:
        # A part of the caption is a fair true caption, so only the whole of it is a copy.
        if words(line.text) == words(params.caption):
            return line.fault("is the caption itself", ECHOED)
        if fault := unoriginal(line, instructions):
            return fault
    if missing := [label for label in _LABELS if label not in {line.label for line in lines}]:
        return Verdict(False, f"Has no “{missing[0]}:” line", label=IGNORED)
    if len({tuple(words(line.text)) for line in lines}) < len(lines):
        return Verdict(False, "Two of its sentences are the same", label=IGNORED)
    for line in lines:
        if line.label != "True" and within(line.text, params.caption):
            return line.fault("is copied from the caption", ECHOED)
    used = {word[:_STEM].rstrip("s") for line in lines for word in main_words(line.text)}
    if not used & {word[:_STEM].rstrip("s") for word in main_words(params.caption)}:
        return Verdict(False, "Uses none of the caption's main words", label=IGNORED)
    return right(stand_alone(lines, reply), "not as those three lines alone")
