"""The parameters that one model accepts, learnt from what it rejects."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from studio.core.conversation import Message
from studio.core.model import Sampling
from studio.engines.api import shapes
from studio.engines.api.faults import Fault
from studio.engines.api.providers import Provider

LIMITS = ("max_tokens", "max_completion_tokens")

# Where a message names several, as in "not both temperature and top_p", the first here goes.
_OPTIONAL = ("stream_options", "seed", "random_seed", "top_p", "temperature", "reasoning_effort")
_COMPLAINT = re.compile(
    r"support|unknown|unrecogni[sz]ed|unexpected|permitted|allowed|invalid|must|only|deprecated"
    r"|cannot|should|too large|expected|>",
    re.IGNORECASE,
)
_BOUND = re.compile(r"(?:at most|or equal to|[^-]>|\[1,|maximum (?:value )?(?:of|is)) `?(\d{3,7})")


class Dialect:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._limit_field = provider.limit_field
        self._most_tokens: int | None = None
        self._dropped: set[str] = set()
        self._reshapings: set[shapes.Reshaping] = set()

    def parameters(
        self, sampling: Sampling, *, stream: bool
    ) -> tuple[dict[str, Any], tuple[str, ...]]:
        """What to send, and notes on how that departs from what was asked for."""
        provider, notes = self._provider, []
        limit = min(sampling.max_tokens, self._most_tokens or sampling.max_tokens)
        if limit < sampling.max_tokens:
            notes.append(f"The model writes at most {limit:,} tokens, so that was the limit.")
        if self._limit_field != provider.limit_field:
            notes.append(f"The model rejects {provider.limit_field}; {self._limit_field} was sent.")
        temperature = min(sampling.temperature, provider.hottest)
        if temperature < sampling.temperature:
            notes.append(f"{provider.title} allows a temperature of at most {temperature:g}.")
        wanted: dict[str, Any] = {self._limit_field: limit, "temperature": temperature}
        # Some servers default to less than 1, which matters as soon as they sample.
        if sampling.top_p != 1 or (temperature > 0 and (provider.own_top_p or not provider.cloud)):
            wanted["top_p"] = sampling.top_p
        if provider.seed_field:
            wanted[provider.seed_field] = sampling.seed
        if sampling.reasoning_effort:
            wanted["reasoning_effort"] = sampling.reasoning_effort
        if stream and "stream" not in self._dropped:
            wanted |= {"stream": True, "stream_options": {"include_usage": True}}
        for name in sorted(self._dropped & wanted.keys()):
            value = wanted.pop(name)
            if name != "stream_options":
                notes.append(f"The model rejects {name} = {value}, so it used its own default.")
        return wanted | dict(provider.extras), tuple(notes)

    def messages(self, messages: Sequence[Message]) -> tuple[list[dict[str, str]], tuple[str, ...]]:
        shaped, notes = list(messages), []
        for each in shapes.RESHAPINGS:
            if each in self._reshapings and (changed := each.apply(shaped)) != shaped:
                shaped = changed
                notes.append(each.note)
        return [{"role": each.role, "content": each.text} for each in shaped], tuple(notes)

    def adapt(self, fault: Fault, sent: Mapping[str, Any]) -> bool:
        """Learn from a rejection of this body. True where the next body will differ from it."""
        messages = [Message(each["role"], each["content"]) for each in sent["messages"]]
        if reshaping := shapes.needed(fault.said, messages):
            self._reshapings.add(reshaping)
            return True
        said = fault.said if _COMPLAINT.search(fault.said) else ""
        for blamed in (fault.field, said):
            named = set(re.findall(r"\w+", blamed)) & sent.keys()
            if name := next((each for each in (*_OPTIONAL, "stream") if each in named), None):
                self._dropped.add(name)
                return True
            if name := next((each for each in LIMITS if each in named), None):
                return self._adapt_limit(fault.said.partition(": ")[2], name, sent[name])
        return False

    def _adapt_limit(self, said: str, field: str, asked: int) -> bool:
        """The limit may be lowered or renamed, but is never left out: it bounds the spend."""
        bound = _BOUND.search(said)
        if bound and 0 < int(bound[1]) < asked:
            self._most_tokens = int(bound[1])
            return True
        if field != self._provider.limit_field:
            return False
        if re.search(r"support|unknown|unrecogni|unexpected|permitted|instead", said, re.I):
            self._limit_field = LIMITS[1 - LIMITS.index(field)]
            return True
        return False
