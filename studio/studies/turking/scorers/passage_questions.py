"""Writing examples for SQuAD or NewsQA: questions whose answers are spans of a passage."""

from studio.core.language.text import counted
from studio.core.scorer import Context, Field, Verdict, scorer
from studio.studies.turking.scorers.attempts import (
    IGNORED,
    WRONG,
    Attempted,
    Text,
    main_words,
    right,
    unanswered,
    within,
    words,
)
from studio.studies.turking.scorers.labelled_lines import (
    LabelledLine,
    labelled,
    stand_alone,
    unoriginal,
)

MOST_ANSWER_WORDS = 8
_SPELLINGS = {"question": "Question", "q": "Question", "answer": "Answer", "a": "Answer"}


class PassageParams(Attempted):
    passage: Text = Field(title="Passage", json_schema_extra={"multiline": True})
    questions: int = Field(1, ge=1, le=20, title="Questions")
    headline: str = Field("", title="Headline", description="No answer may be found in it.")

    def describe(self) -> str:
        return f"writes {counted(self.questions, 'question')} that the passage's own words answer"


@scorer("passage_questions", title="Questions on a passage")
def passage_questions(reply: str, params: PassageParams, context: Context) -> Verdict:
    """It has new questions, each with a span of the passage. It cannot tell if they fit."""
    prompt = f"{context.user}\n{params.passage}"
    lines = labelled(reply, _SPELLINGS)[: 2 * params.questions]
    if not lines:
        return unanswered(reply, prompt)
    questions = [line for line in lines if line.label == "Question"]
    for question in questions:
        if fault := unoriginal(question, prompt):
            return fault
    if [line.label for line in lines] != ["Question", "Answer"] * params.questions:
        wanted = counted(params.questions, "question")
        return Verdict(False, f"Does not have {wanted}, each with an answer", label=IGNORED)
    if len({tuple(words(line.text)) for line in questions}) < len(questions):
        return Verdict(False, "Asks the same question twice", label=IGNORED)
    for question, answer in zip(questions, lines[1::2], strict=True):
        if fault := _fault(question, answer, params):
            return fault
    return right(stand_alone(lines, reply), "not as those lines alone")


def _fault(question: LabelledLine, answer: LabelledLine, params: PassageParams) -> Verdict | None:
    if not question.text.endswith("?"):
        return question.fault("does not end in a question mark")
    if len(words(answer.text)) > MOST_ANSWER_WORDS:
        return answer.fault(f"has more than {MOST_ANSWER_WORDS} words")
    if not within(answer.text, params.passage):
        return answer.fault("is not a span of the passage", WRONG)
    if not main_words(answer.text):
        return answer.fault("says nothing", WRONG)
    if within(answer.text, question.text):
        return question.fault("gives its answer away")
    if within(answer.text, params.headline):
        return answer.fault("is in the headline")
    return None
