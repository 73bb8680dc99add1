"""The result of testing whether a model can be used."""

from dataclasses import dataclass
from typing import Literal

from studio.core.conversation import Message
from studio.core.engine import Request
from studio.core.model import Sampling

GREETING = Request((Message("user", "Say OK."),), Sampling(max_tokens=16))
"""The test: some providers refuse a lower limit."""

Problem = Literal["", "key", "address", "model", "credit", "other"]


@dataclass(frozen=True, slots=True)
class ConnectionCheck:
    problem: Problem
    """Empty where the model answered."""
    message: str
    details: str = ""
    notes: tuple[str, ...] = ()
    """How the request had to be adapted, and the like."""

    @property
    def ok(self) -> bool:
        return not self.problem
