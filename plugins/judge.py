"""The check for whatever no exact check can decide: another model is asked."""

from studio.core.errors import HoldfastError
from studio.core.rule import JUDGE
from studio.core.scorer import Context, Verdict, scorer
from studio.scoring.judge.rubric import Rubric


@scorer(JUDGE, title="Ask a judge")
def judge(reply: str, params: Rubric, context: Context) -> Verdict:
    """Another model reads the reply and decides. For tone, meaning and exceptions."""
    raise HoldfastError("This rule is scored by the run's judge. Choose one and rescore.")
