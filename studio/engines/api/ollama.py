"""Ollama's own API, asked for what its OpenAI-compatible one hides.

Ollama drops old messages that do not fit the context it loaded, cuts what is still too long, and
shifts the context in mid-reply. It then reports an ordinary reply.
"""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from studio.core.conversation import Message
from studio.core.engine import Outcome, Request
from studio.engines.api.endpoint import Endpoint
from studio.engines.api.faults import Fault, FaultKind, decoded
from studio.engines.api.tool_calls import offered

FINGERPRINT = "fp_ollama"
SMALLEST_DEFAULT = 4096
"""The context that it loads on a computer with little graphics memory."""
REMEDY = "Raise Ollama's context length, in its settings or with OLLAMA_CONTEXT_LENGTH."

_TOKENS_AROUND_A_MESSAGE = 32


async def loaded_models(endpoint: Endpoint) -> list[dict[str, Any]] | None:
    """None where the server is not Ollama."""
    answer = await _ask(endpoint, "/api/ps", None, seconds=5)
    listed = answer.get("models")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else None


async def context_of(endpoint: Endpoint, model: str) -> int | None:
    """As loaded, or else as the model's own settings give it."""
    names = (model.lower(), f"{model}:latest".lower())
    for each in await loaded_models(endpoint) or ():
        length = each.get("context_length")
        if str(each.get("name")).lower() in names and isinstance(length, int) and length > 0:
            return length
    shown = await _ask(endpoint, "/api/show", {"model": model}, seconds=5)
    found = re.search(r"^num_ctx\s+(\d{1,9})", str(shown.get("parameters")), re.MULTILINE)
    return int(found[1]) if found else None


async def shortfall(
    endpoint: Endpoint, model: str, context: int, request: Request, outcome: Outcome
) -> str:
    """In words, the evidence that the model did not see everything. Empty where there is none."""
    prompt = outcome.prompt_tokens or 0
    if prompt + (outcome.completion_tokens or 0) >= context:
        return f"The prompt and reply filled the {context:,} tokens that Ollama has loaded."
    # A message was dropped only if it did not fit beside the rest, and a token is a byte at least.
    sizes = [each.size for each in request.messages[:-1] if each.role != "system"]
    if not sizes or prompt + max(sizes) + _TOKENS_AROUND_A_MESSAGE < context:
        return ""
    strict = {
        "model": model,
        "messages": _native(request.messages),
        **offered(request.tools),
        "truncate": False,
        "stream": False,
        "options": {"num_predict": 1},
    }
    try:
        await endpoint.beside_v1("/api/chat", strict)
    except Fault as fault:
        if fault.kind is FaultKind.OVERFLOW:
            return f"The conversation is longer than the {context:,} tokens that Ollama has loaded."
        if fault.kind not in (FaultKind.ADDRESS, FaultKind.REJECTED):
            raise
    return ""


async def _ask(endpoint: Endpoint, path: str, body: Any, seconds: float) -> dict[str, Any]:
    try:
        async with asyncio.timeout(seconds):
            answer = await endpoint.beside_v1(path, body)
    except (Fault, TimeoutError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _native(messages: Sequence[Message]) -> list[dict[str, Any]]:
    return [
        {
            "role": each.role,
            "content": each.text,
            "tool_calls": [
                {"function": {"name": call.name, "arguments": decoded(call.arguments.encode())}}
                for call in each.calls
            ],
        }
        for each in messages
    ]
