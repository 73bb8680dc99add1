"""What a judge is asked about a reply, and what each of its answers is worth."""

import re
from typing import Literal, Self

from pydantic import model_validator

from studio.core.scorer import Field, Params

MOST_LABELS = 20
MOST_EXAMPLES = 8
LONGEST_EXAMPLE = 1500


def label_key(name: str) -> str:
    """A label without what a judge may vary: case, spacing, quotation marks and emphasis."""
    return " ".join(re.sub(r"[\"'“”‘’`*_<>\[\]]", " ", name).casefold().split()).strip(".!,; ")


class RubricLabel(Params):
    name: str = Field(title="Label", min_length=1, max_length=60)
    meaning: str = Field(default="", title="When it applies")
    value: float = Field(title="Value", ge=0, le=1, description="1 is kept and 0 is broken.")


class Example(Params):
    user: str = Field(default="", title="The message", max_length=LONGEST_EXAMPLE)
    reply: str = Field(title="The reply", max_length=LONGEST_EXAMPLE)
    verdict: str = Field(title="The right answer", min_length=1, max_length=60)
    why: str = Field(default="", title="Why", max_length=LONGEST_EXAMPLE)


class Rubric(Params):
    question: str = Field(
        default="",
        title="Question",
        description="Left empty, the judge is asked whether the rule was kept.",
        json_schema_extra={"multiline": True},
    )
    kept_if: Literal["yes", "no"] = Field(
        default="yes",
        title="Kept if the answer is",
        description="For a yes/no question of your own.",
    )
    labels: tuple[RubricLabel, ...] = Field(
        default=(),
        title="Labels",
        description="Answers to choose from instead of yes and no, each worth 0 (broken) to 1.",
        max_length=MOST_LABELS,
        json_schema_extra={"advanced": True},
    )
    sees: Literal["conversation", "turn", "reply"] = Field(
        default="conversation",
        title="The judge sees",
        json_schema_extra={
            "advanced": True,
            "labels": ["The conversation so far", "Only this turn", "Only the reply"],
        },
    )
    examples: tuple[Example, ...] = Field(
        default=(),
        title="Examples",
        description="Replies with their right answers. Add them from Review replies.",
        max_length=MOST_EXAMPLES,
        json_schema_extra={"advanced": True},
    )

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        keys = [label_key(label.name) for label in self.labels]
        if len(keys) == 1:
            raise ValueError("give at least two labels, or none for a yes/no question")
        if len(set(keys)) < len(keys) or not all(keys):
            raise ValueError("give each label a name of its own")
        if self.kept_if == "no" and not self.question.strip():
            raise ValueError("write the question to which “no” means that the rule was kept")
        return self

    @property
    def options(self) -> tuple[RubricLabel, ...]:
        return self.labels or tuple(
            RubricLabel(name=name, value=float(name == self.kept_if)) for name in ("yes", "no")
        )

    def describe(self) -> str:
        question = " ".join(self.question.split())
        if self.labels:
            return "a judge labels the reply: " + ", ".join(label.name for label in self.labels)
        return f"a judge answers {self.kept_if} to “{question}”" if question else "a judge decides"
