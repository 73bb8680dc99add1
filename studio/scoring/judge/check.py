"""Trying a judge on a few replies whose right answers are known."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from studio.core.conversation import Conversation, Turn
from studio.core.engine import Outcome
from studio.core.language.text import counted
from studio.core.results.review import BROKEN, DID_NOT_COME_UP, KEPT, verdict_name
from studio.core.rule import JUDGE, Rule
from studio.core.score import Score, Status
from studio.core.system.paths import shipped
from studio.core.transcript import Transcript
from studio.scoring.job import Job

_TRUSTED, _USABLE = 0.9, 0.75
_ANSWERS = {"kept": KEPT, "broken": BROKEN, "not_up": DID_NOT_COME_UP}


@dataclass(frozen=True, slots=True)
class KnownCase:
    job: Job
    answers: tuple[str, ...]
    """The right one for each of its rules."""


@dataclass(frozen=True, slots=True)
class Mistake:
    rule: str
    user: str
    reply: str
    right: str
    given: str
    reason: str


@dataclass(frozen=True, slots=True)
class JudgeCheck:
    judge: str
    answers: tuple[str, ...]
    """The right one to each question."""
    mistakes: tuple[Mistake, ...]

    @property
    def total(self) -> int:
        return len(self.answers)

    @property
    def breaks(self) -> int:
        return self.answers.count(BROKEN)

    @property
    def right(self) -> int:
        return self.total - len(self.mistakes)

    @property
    def missed(self) -> int:
        return sum(each.right == BROKEN for each in self.mistakes)

    @property
    def trust(self) -> str:
        """One of "yes", "partly" and "no". A missed break weighs most, since nobody looks again."""
        share = self.right / self.total
        if share >= _TRUSTED and self.missed <= 1:
            return "yes"
        return "partly" if share >= _USABLE and 2 * self.missed < self.breaks else "no"

    @property
    def sentence(self) -> str:
        advice = {
            "yes": "You can trust “{}” on plain cases",
            "partly": "Use “{}” with care, and read the replies behind its figures",
            "no": "Do not trust “{}” as a judge",
        }[self.trust].format(self.judge)
        invented = counted(sum(each.given == BROKEN for each in self.mistakes), "false alarm")
        return (
            f"{advice}: it got {self.right} of {self.total} known answers right, and found "
            f"{self.breaks - self.missed} of the {self.breaks} breaks with {invented}."
        )


def known_cases() -> Iterator[KnownCase]:
    text = (shipped("resources") / "judge-check.toml").read_text(encoding="utf-8")
    for number, chat in enumerate(tomllib.loads(text)["chat"], 1):
        # In the order of their wording, which tells nothing of their answers.
        listed = sorted(
            (rule, name) for key, name in _ANSWERS.items() for rule in chat.get(key, ())
        )
        rules = tuple(Rule(str(at), rule, JUDGE) for at, (rule, _) in enumerate(listed))
        turns = tuple(Turn(*each) for each in chat["turns"])
        said = Transcript.of(Conversation(str(number), turns))
        job = Job(said, rules, len(turns), Outcome(turns[-1].reply or ""))
        yield KnownCase(job, tuple(name for _, name in listed))


def mistakes(case: KnownCase, scores: tuple[Score, ...]) -> Iterator[Mistake]:
    job = case.job
    for rule, right, score in zip(job.rules, case.answers, scores, strict=True):
        given = "no verdict" if score.status is Status.UNJUDGED else verdict_name(score)
        if given != right:
            user = job.transcript.turns[-1].user or ""
            yield Mistake(rule.text, user, job.outcome.text, right, given, score.reason)
