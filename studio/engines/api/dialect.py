"""The parameters that one model accepts, learnt from what it rejects."""

import re
from dataclasses import dataclass
from typing import Any

from studio.core.conversation import Message
from studio.core.engine import Request
from studio.core.model import Sampling
from studio.engines.api import responses, shapes
from studio.engines.api.address import CHAT, RESPONSES
from studio.engines.api.faults import Fault, FaultKind
from studio.engines.api.providers import Provider
from studio.engines.api.tool_calls import chat_messages, offered

LIMITS = ("max_tokens", "max_completion_tokens")

# Where a message names several, as in "not both temperature and top_p", the first here goes.
_OPTIONAL = (
    *("stream_options", "seed", "random_seed", "top_p", "temperature"),
    *("reasoning_effort", "reasoning", "include"),
)
_OTHER_NAMES = {"thinking": "reasoning_effort", "Encrypted": "include"}
"""The words by which servers blame a parameter without naming it."""
_RESPONSES_ONLY = re.compile(
    r"v1/responses|not a chat model|chatCompletion operation does not work|Responses API"
)
_UNKNOWN_TOOLS = re.compile(r"(unrecogni[sz]ed|unknown|unexpected)[\w ]*\W+tools\b", re.I)
_COMPLAINT = re.compile(
    r"support|unknown|unrecogni[sz]ed|unexpected|permitted|allowed|invalid|must|only|deprecated"
    r"|cannot|should|too large|expected|>",
    re.IGNORECASE,
)
_BOUND = re.compile(r"(?:at most|or equal to|[^-]>|\[1,|maximum (?:value )?(?:of|is)) `?(\d{3,7})")


@dataclass(frozen=True, slots=True)
class WireRequest:
    path: str
    body: dict[str, Any]
    parameters: dict[str, Any]
    messages: list[Message]
    notes: tuple[str, ...]
    """How it departs from what was asked for."""

    @property
    def limit(self) -> int:
        return next(
            int(self.body[name]) for name in (*LIMITS, responses.LIMIT) if name in self.body
        )


class Dialect:
    def __init__(self, provider: Provider, path: str = CHAT) -> None:
        self._provider, self._path = provider, path
        self._old_style_tools = False
        self._limit_field = provider.limit_field
        self._most_tokens: int | None = None
        self._dropped: set[str] = set()
        self._reshapings: set[shapes.Reshaping] = set()

    def parameters(
        self, sampling: Sampling, *, stream: bool, tools: bool = False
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
        if sampling.reasoning_effort and not provider.takes_effort:
            notes.append(f"{provider.title} ignores reasoning effort here, so none was sent.")
        elif sampling.reasoning_effort:
            wanted["reasoning_effort"] = sampling.reasoning_effort
        if stream and "stream" not in self._dropped:
            wanted |= {"stream": True, "stream_options": {"include_usage": True}}
        if self._path == RESPONSES:
            wanted = _for_responses(wanted, tools=tools)
            notes.append("The model was asked through the Responses API, which takes no seed.")
        for name in sorted(self._dropped & wanted.keys()):
            value = wanted.pop(name)
            if name not in ("stream_options", "include"):
                notes.append(f"The model rejects {name} = {value}, so it used its own default.")
        return wanted | dict(provider.extras), tuple(notes)

    def wire(self, model: str, request: Request, *, stream: bool) -> WireRequest:
        sent, said = self.parameters(request.sampling, stream=stream, tools=bool(request.tools))
        shaped, notes = list(request.messages), list(said)
        for each in shapes.RESHAPINGS:
            if each in self._reshapings and (changed := each.apply(shaped)) != shaped:
                shaped = changed
                notes.append(each.note)
        if self._path == RESPONSES:
            talk = responses.conversation_fields(shaped, request.tools)
        else:
            old = self._old_style_tools
            talk = {"messages": chat_messages(shaped, old_style=old)}
            talk |= offered(request.tools, old_style=old)
        return WireRequest(self._path, {"model": model, **talk, **sent}, sent, shaped, tuple(notes))

    def adapt(self, fault: Fault, wire: WireRequest) -> bool:
        """Learn from a refusal of this request. True where the next will differ from it."""
        sent = wire.body
        refused = (FaultKind.REJECTED, FaultKind.ADDRESS, FaultKind.MODEL, FaultKind.NO_TOOLS)
        if wire.path == CHAT and fault.kind in refused and _RESPONSES_ONLY.search(fault.said):
            self._path = RESPONSES
            return True
        if fault.kind is not FaultKind.REJECTED:
            return False
        if wire.path == CHAT and "tools" in sent and _UNKNOWN_TOOLS.search(fault.said):
            self._old_style_tools = True
            return True
        if reshaping := shapes.needed(fault.said, wire.messages):
            self._reshapings.add(reshaping)
            return True
        said = fault.said if _COMPLAINT.search(fault.said) else ""
        for blamed in (fault.field, said):
            named = {_OTHER_NAMES.get(each, each) for each in re.findall(r"\w+", blamed)}
            named &= sent.keys()
            if name := next((each for each in (*_OPTIONAL, "stream") if each in named), None):
                self._dropped.add(name)
                return True
            if name := next((each for each in (*LIMITS, responses.LIMIT) if each in named), None):
                return self._adapt_limit(fault.said.partition(": ")[2], name, sent[name])
        return False

    def _adapt_limit(self, said: str, field: str, asked: int) -> bool:
        """The limit may be lowered or renamed, but is never left out: it bounds the spend."""
        bound = _BOUND.search(said)
        if bound and responses.LEAST_TOKENS <= int(bound[1]) < asked:
            self._most_tokens = int(bound[1])
            return True
        if field != self._provider.limit_field:
            return False
        if re.search(r"support|unknown|unrecogni|unexpected|permitted|instead", said, re.I):
            self._limit_field = LIMITS[1 - LIMITS.index(field)]
            return True
        return False


def _for_responses(chat: dict[str, Any], *, tools: bool) -> dict[str, Any]:
    limit = next(chat[name] for name in LIMITS if name in chat)
    wanted: dict[str, Any] = {responses.LIMIT: max(limit, responses.LEAST_TOKENS)}
    wanted |= {name: chat[name] for name in ("temperature", "top_p", "stream") if name in chat}
    if effort := chat.get("reasoning_effort"):
        wanted["reasoning"] = {"effort": effort}
    if tools:
        wanted["include"] = ["reasoning.encrypted_content"]
    return wanted
