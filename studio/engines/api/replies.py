"""An Outcome from a chat completion, whole or streamed."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from studio.core.codec import digest
from studio.core.engine import Finish, Outcome, Usage
from studio.core.language.reasoning import may_open_reasoning, split_reasoning
from studio.core.language.text import well_formed
from studio.engines.api.faults import Fault, FaultKind, decoded, fault_in
from studio.engines.api.tool_calls import add_streamed, calls_in
from studio.engines.api.usage import usage_in

NO_COUNTS = "The server gave no token counts, so neither cost nor a shortened history can be seen."
REFUSED = "The model refused; its refusal is scored as its reply."
ONLY_REASONING = "The model wrote reasoning and no reply."

_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_FILTERED = ("content_filter", "safety", "recitation", "prohibited_content", "blocklist")
_OF_THE_WHOLE = ("usage", "model", "system_fingerprint")
_BROKEN = ("error", "abort", "insufficient_system_resource")


def outcome_of(body: Any, limit: int, *, tools: bool = False) -> Outcome:
    """Raises Fault where the body is no reply. `limit` is the most tokens that were allowed,
    and `tools` whether any were offered."""
    with _billed_for(body):
        return _outcome(body, limit, tools)


@contextmanager
def _billed_for(body: Any) -> Iterator[None]:
    """A fault in here carries the usage that the body has by then."""
    try:
        yield
    except Fault as fault:
        fault.usage = usage_in(body)
        raise


def _outcome(body: Any, limit: int, tools: bool) -> Outcome:
    _raise_error_in(body)
    choice = _first_choice(body)
    message = choice.get("message")
    stopped = str(choice.get("finish_reason") or "").lower()
    if stopped in _BROKEN:
        raise Fault(FaultKind.SERVER, f"The server gave up on the reply ({stopped}).")
    filtered = stopped.startswith(_FILTERED)
    if not isinstance(message, dict):
        if not (filtered or stopped in _CUT_OFF):
            raise Fault(FaultKind.MALFORMED, "The answer holds no message.")
        message = {}
    content, thought = _parts(message)
    text, inline, said = split_reasoning(well_formed(content))
    reasoning = "\n\n".join(filter(None, (well_formed(thought).strip(), inline)))
    usage = usage_in(body) or Usage()
    prompt, completion, cached = usage.prompt_tokens, usage.completion_tokens, usage.cached_tokens
    notes = [NO_COUNTS] if prompt is None else []
    notes += said
    finish, cause, error, calls = Finish.COMPLETE, "", "", calls_in(message)
    if not text and isinstance(refusal := message.get("refusal"), str) and refusal:
        text = well_formed(refusal)
        notes.append(REFUSED)
    elif filtered:
        # What a filter let through is not what the model would have said.
        finish, cause = Finish.ERROR, FaultKind.FILTERED.value
        error = "The provider's content filter stopped the reply."
    elif stopped in _CUT_OFF or (not stopped and (completion or 0) >= limit):
        finish, calls = Finish.CUT_OFF, ()
    elif not text and not tools and (calls or message.get("tool_calls")):
        finish, cause = Finish.ERROR, "Called a tool"
        error = "The model called a tool instead of replying, though it was offered none."
    elif not calls and not text and (message.get("tool_calls") or stopped.endswith("_calls")):
        raise Fault(FaultKind.MALFORMED, "The answer holds a tool call that names no tool.")
    elif not (text or calls or stopped) and message.get("content") is None:
        raise Fault(FaultKind.MALFORMED, "The answer holds neither a reply nor a reason for none.")
    if reasoning and not (text or calls):
        notes.append(ONLY_REASONING)
    # A hash, since some servers name a model by the path of its file.
    served = digest(ascii(body["model"]))[:12] if body.get("model") else ""
    said = (text, finish, reasoning, cause, error)
    return Outcome(
        *said, prompt, completion, cached, notes=tuple(notes), served=served, calls=calls
    )


class Stream:
    """Puts server-sent events together into the body that a plain request would have had."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._pending = b""
        self._message: dict[str, Any] = {"content": "", "reasoning": "", "refusal": ""}
        self._body: dict[str, Any] = {}
        self._stopped: object = None
        self._done = False
        self._shown = ""

    def feed(self, data: bytes) -> bool:
        """True where the reply grew."""
        grew = False
        *lines, self._pending = (self._pending + data).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (payload := line[5:].strip()):
                if payload == b"[DONE]":
                    self._done = True
                else:
                    with _billed_for(self._body):
                        grew |= self._add(decoded(payload))
        return grew

    def body(self) -> dict[str, Any]:
        self.feed(b"\n")
        if not (self._done or self._stopped):
            with _billed_for(self._body):
                raise Fault(FaultKind.DROPPED, "The reply broke off.")
        choice = {"message": self._message, "finish_reason": self._stopped}
        return {**self._body, "choices": [choice]}

    def _add(self, chunk: Any) -> bool:
        if isinstance(chunk, dict):
            self._body |= {name: chunk[name] for name in _OF_THE_WHOLE if chunk.get(name)}
        _raise_error_in(chunk)
        choice = _first_choice(chunk)
        self._stopped = choice.get("finish_reason") or self._stopped
        if isinstance(delta := choice.get("delta"), dict):
            content, thought = _parts(delta)
            self._message["content"] += content
            self._message["reasoning"] += thought
            self._message["refusal"] += str(delta.get("refusal") or "")
            self._show(self._message["content"])
            if delta.get("reasoning_content"):
                self._message["reasoning_content"] = self._message["reasoning"]
            return add_streamed(self._message, delta) or bool(content or thought)
        return False

    def _show(self, content: str) -> None:
        text = "" if may_open_reasoning(content) else split_reasoning(content).reply
        if len(text) > len(self._shown) and text.startswith(self._shown):
            self._on_text(well_formed(text[len(self._shown) :]))
            self._shown = text


def _raise_error_in(body: Any) -> None:
    if not isinstance(body, dict):
        raise Fault(FaultKind.MALFORMED, "The answer is not the JSON of a chat completion.")
    for part in (body, _first_choice(body)):
        if part.get("error") or part.get("object") == "error":
            raise fault_in(200, json.dumps({"error": part.get("error") or part}).encode(), {})


def _first_choice(body: dict[str, Any]) -> dict[str, Any]:
    choices = body.get("choices")
    first = choices[0] if isinstance(choices, list) and choices else None
    return first if isinstance(first, dict) else {}


def _parts(message: dict[str, Any]) -> tuple[str, str]:
    """The content and the reasoning. Mistral sends both as a list of typed pieces."""
    content = message.get("content")
    thought = message.get("reasoning_content") or message.get("reasoning")
    if isinstance(content, list):
        pieces = [piece for piece in content if isinstance(piece, dict)]
        thought = thought or "".join(_joined(piece.get("thinking")) for piece in pieces)
    elif not isinstance(content, str | None):
        raise Fault(FaultKind.MALFORMED, "The reply is not text.")
    return _joined(content), _joined(thought)


def _joined(value: object) -> str:
    if isinstance(value, list):
        texts = (piece.get("text") if isinstance(piece, dict) else piece for piece in value)
        return "".join(text for text in texts if isinstance(text, str))
    return value if isinstance(value, str) else ""
