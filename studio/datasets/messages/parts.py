"""What one message holds: text, reasoning, tool calls and results, in any provider's spelling."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from studio.datasets import vocabulary
from studio.datasets.paths import opened
from studio.datasets.record import as_text, field, key_among, keys_among, unpacked
from studio.datasets.vocabulary import plain, words


@dataclass(frozen=True, slots=True)
class LoggedToolCall:
    id: str
    tool: str
    arguments: str


@dataclass(frozen=True, slots=True)
class ToolResult:
    id: str
    tool: str
    text: str


@dataclass(frozen=True, slots=True)
class Reasoning:
    text: str


@dataclass(frozen=True, slots=True)
class Attachment:
    """A picture, a sound, a file, or anything else that is no text."""


Working = LoggedToolCall | ToolResult | Reasoning
Part = str | Working | Attachment

CONTENT = ("content", *vocabulary.TEXT, *words("contents content_blocks steps blocks"))
_PART_TEXT = (*words("text content value refusal transcript"), *CONTENT)
_CALL_ID = words("tool_call_id call_id tool_use_id tool_call_request_id id")
_TOOL = words("name tool_name tool function_name function")
_ARGUMENTS = words("arguments args input input_parameters parameters params tool_input")
_RESULT = words("content output result response results")
CALL_LISTS = words("tool_calls function_call tool_invocations tools_called")
_RETRIEVED = words(
    "retrieval_context retrieved_contexts retrieved_context retrieved_documents retrieved_docs "
    "retrieved_chunks source_documents contexts documents citations sources"
)
_DOCUMENT_TEXT = (*words("page_content document_content document chunk snippet passage"), *CONTENT)
ATTACHED = (*CALL_LISTS, *_RETRIEVED, "reasoningcontent")
_CALLS = words("function_call tool_use tool_call tool_call_request tool_invocation")
_RESULTS = words(
    "function_response function_call_output tool_result tool_call_result tool_call_response"
)
_THOUGHTS = words("reasoning thinking thought reasoning_content redacted_thinking thoughts")
_THOUGHT_TEXT = (*_THOUGHTS, *words("reasoning_text text content summary"))
_THOUGHT_FLAGS = words("thought is_thought")
_DOCUMENTS = words("document search_result")
_NOT_CONTENT = words("debug_info_block step-start status citation_block tool_status")
EXTRAS = (*ATTACHED, *_THOUGHTS, *_THOUGHT_FLAGS, *_CALL_ID[:-1], "toolname")
"""The fields of a message, beside its speaker and its text, that are read."""


def is_working(item: Mapping[str, Any]) -> bool:
    """Whether it is a call, a result or reasoning that stands in a list of messages by itself."""
    kind = _kind(item)
    return kind in _THOUGHTS or _is_call(kind) or _is_result(kind)


def message_parts(message: Mapping[str, Any], content: Any) -> Iterator[Part]:
    inner = field(message, ("additionalkwargs",))
    holders = (message, inner) if isinstance(inner, dict) else (message,)
    for holder in holders:
        if isinstance(thought := field(holder, _THOUGHTS), str | list | dict):
            yield Reasoning(text_of(thought))
    if field(message, _THOUGHT_FLAGS) is True:
        yield Reasoning(text_of(content))
    else:
        yield from parts(content)
    context = field(message, ("context",))
    yield from _documents(context if isinstance(context, dict) else message)
    # LangChain keeps a second copy of the calls, in OpenAI's spelling.
    yield from next(filter(None, (list(_calls(holder)) for holder in holders)), [])


def attached(record: Mapping[str, Any]) -> list[Working]:
    """The reasoning, documents and calls that a record keeps beside its reply."""
    thought = text_of(field(record, ("reasoningcontent",)))
    return [*[Reasoning(thought)] * bool(thought), *_documents(record), *_calls(record)]


def _calls(holder: Mapping[str, Any]) -> Iterator[Working]:
    listed = (holder[key] for key in keys_among(tuple(holder), CALL_LISTS))
    calls = unpacked(next(filter(None, listed), []))
    for call in calls if isinstance(calls, list) else [calls]:
        if isinstance(call, dict):
            yield from _call(opened(call))


def _documents(holder: Mapping[str, Any]) -> Iterator[Working]:
    for key in keys_among(tuple(holder), _RETRIEVED):
        listed = unpacked(holder[key])
        # A lone text under so loose a name as "sources" may be anything.
        alone = [listed] if plain(key).startswith("retriev") else []
        for each in listed if isinstance(listed, list) else alone:
            title = _named(each, ("title", "source", "url", "id")) if isinstance(each, dict) else ""
            if text := text_of(field(each, _DOCUMENT_TEXT) if isinstance(each, dict) else each):
                yield from _document(title, text)


def _document(title: str, text: str) -> Iterator[Working]:
    own = f"document {title}"
    yield LoggedToolCall(own, "document", title)
    yield ToolResult(own, "document", text)


def parts(content: Any) -> Iterator[Part]:
    if isinstance(content, list):
        for each in content:
            yield from parts(each)
    elif isinstance(content, dict):
        yield from _part(opened(content))
    elif content is not None:
        yield as_text(content)


def text_of(content: Any) -> str:
    found = (each.text if isinstance(each, Reasoning) else each for each in parts(content))
    return "\n".join(each for each in found if isinstance(each, str))


def tool_parts(speaker: str, message: Mapping[str, Any], content: Any) -> list[Working]:
    """What a message from a tool holds, whether its parts say that they are results or not."""
    marked = [each for each in parts(content) if isinstance(each, LoggedToolCall | ToolResult)]
    # What a tool returns may well have a name and arguments of its own.
    is_result = field(message, _CALL_ID[:-1]) or plain(speaker).endswith(("result", "response"))
    call = None if is_result else spelled_call(as_text(content))
    return [*marked, *_calls(message)] or [call or _result(message, content)]


def _result(message: Mapping[str, Any], content: Any) -> ToolResult:
    """What a tool returned: its text, or its JSON where it is data."""
    match content:
        case [{"json": data}]:
            content = data
        case [{"text": str()}, *_] if all(
            isinstance(each, dict) and each.keys() <= {"text", "type", "id"} for each in content
        ):
            content = text_of(content)
    return ToolResult(_named(message, _CALL_ID), _named(message, _TOOL), as_text(content))


def spelled_call(text: str) -> LoggedToolCall | None:
    """The call in a message whose whole text is one, as in ShareGPT's `function_call`."""
    call = unpacked(text)
    if isinstance(call, dict) and field(call, _TOOL) and key_among(tuple(call), _ARGUMENTS):
        return LoggedToolCall("", _named(call, _TOOL), as_text(field(call, _ARGUMENTS)))
    return None


def _part(part: Mapping[str, Any]) -> Iterator[Part]:
    kind, keys = _kind(part), tuple(part)
    style = part.get("style")
    if kind in _NOT_CONTENT:
        return
    if (
        kind in _THOUGHTS
        or field(part, _THOUGHT_FLAGS) is True
        or (isinstance(style, dict) and _kind(style) in _THOUGHTS)
    ):
        texts = (part[key] for word in _THOUGHT_TEXT if (key := key_among(keys, (word,))))
        if not part.get("redacted"):
            yield Reasoning(text_of(next((t for t in texts if t and t is not True), "")))
    elif isinstance(inner := field(part, _CALLS), dict):
        yield from _call(inner)
    elif isinstance(inner := field(part, _RESULTS), dict):
        yield _result(inner, field(inner, _RESULT))
    elif _is_result(kind):
        yield _result(part, field(part, _RESULT))
    elif _is_call(kind):
        yield from _call(part)
    elif kind in _DOCUMENTS:
        source = part.get("source")
        text = source.get("data") if isinstance(source, dict) and _kind(source) == "text" else None
        if text := text or text_of(field(part, _PART_TEXT)):
            yield from _document(_named(part, ("title",)), as_text(text))
        else:
            yield Attachment()
    elif kind in ("blob", "file", "uri", "image", "audio"):
        yield Attachment()
    elif key := key_among(keys, (*_PART_TEXT, "messagecontent")):
        yield from parts(part[key])
    elif key := key_among(keys, _THOUGHT_TEXT):
        yield Reasoning(text_of(part[key]))
    else:
        yield Attachment()


def _call(call: Mapping[str, Any]) -> Iterator[Working]:
    own = _named(call, _CALL_ID)
    inner = field(call, ("function", "custom", *_CALLS))
    if isinstance(inner, dict):
        yield from _call({"id": own, **inner} if own else inner)
        return
    tool = _named(call, _TOOL) or _named(call, ("type",)).removeprefix("tool-")
    yield LoggedToolCall(own, tool, as_text(field(call, (*_ARGUMENTS, "action"))))
    # Some keep the result beside the call.
    if (result := field(call, _RESULT[1:])) is not None:
        yield ToolResult(own, tool, as_text(result))


def _kind(part: Mapping[str, Any]) -> str:
    kind = field(part, ("type", "contenttype", "partkind"))
    return plain(kind) if isinstance(kind, str) and len(kind) < 80 else ""


def _is_result(kind: str) -> bool:
    return kind in _RESULTS or kind.endswith(("toolresult", "calloutput", "toolreturn"))


def _is_call(kind: str) -> bool:
    return (
        kind in _CALLS
        or kind.endswith(("tooluse", "toolcall", "searchcall", "mcpcall"))
        or (kind.startswith("tool") and kind != "tool" and not _is_result(kind))
    )


def _named(holder: Mapping[str, Any], wanted: tuple[str, ...]) -> str:
    value = field(holder, wanted)
    return "" if isinstance(value, dict | list) else as_text(value)
