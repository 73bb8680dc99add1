"""Lists of messages: telling one from any other list, and reading who said what in it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from studio.datasets import vocabulary
from studio.datasets.messages import parts
from studio.datasets.messages.authors import refined, speaker_of
from studio.datasets.messages.markup import unfolded
from studio.datasets.messages.trees import BRANCHES, on_last_branch
from studio.datasets.paths import first, opened
from studio.datasets.reading import FileReading
from studio.datasets.record import as_text, field, key_among, unpacked
from studio.datasets.speakers import SURE, known_side
from studio.datasets.vocabulary import plain, words

USUAL_KEYS = words(
    "messages conversations conversation turns dialogue dialog chat history chat_history "
    "conversation_history chat_messages contents exchanges original"
)
_WRAPPERS = words("message data kwargs")
_EVENT = re.compile(r"gen_ai\.(?:(\w+)\.message|choice)")
_DEEPEST = 6
Said = tuple[str, str | parts.Working | None, int]


def unwrapped(item: Any) -> Any:
    """A message out of whatever its program wraps around it."""
    item = opened(item)
    if not isinstance(item, dict) or "role" in item:
        return item
    match item:
        case {"versions": [_, *_] as versions}:
            at = item.get("currentlySelected")
            return versions[at if isinstance(at, int) and 0 <= at < len(versions) else -1]
        case {"id": [*_, str(name)], "kwargs": dict(inner)} if "Message" in name:
            return {"role": name.partition("Message")[0], **inner}
        case {"name": str(name), "attributes": held} if event := _EVENT.fullmatch(name):
            inner = opened(held)
            if isinstance(inner, dict):
                inner = opened(first(inner, ("gen_ai.event.content",)) or inner)
                content = opened(first(inner, ("content", "message.content", "message")))
                own = {key: first(inner, (key, f"message.{key}")) for key in ("id", "tool_calls")}
                return {"role": event[1] or "assistant", "content": content, **own}
    inner = field(item, _WRAPPERS)
    if isinstance(inner, dict) and (speaker := speaker_of(inner) or speaker_of(item)):
        outer = {key: value for key, value in item.items() if value is not inner}
        return {**outer, **inner, "role": speaker} if _text_key(inner) else item
    return item


def is_message(item: Any) -> bool:
    if isinstance(item := unwrapped(item), list):
        return len(item) == 2 and _is_speaker(item[0]) and isinstance(item[1], str)
    if not isinstance(item, dict) or speaker_of(item) is None:
        return False
    if text := _text_key(item):
        return not (isinstance(item[text], list) and any(map(_has_role, item[text][:5])))
    return bool(key_among(tuple(item), parts.CALL_LISTS))


def is_message_list(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value[:8]))


def message_lists(
    data: Mapping[str, Any], prefix: str = "", depth: int = 1
) -> dict[str, list[Any]]:
    """Each list of messages, or of user and reply pairs, by its dotted name."""
    found = {}
    for key, value in data.items():
        value = _as_rows(unpacked(value))
        if isinstance(value, dict) and depth < _DEEPEST:
            found.update(message_lists(value, f"{prefix}{key}.", depth + 1))
        elif is_message_list(value) or (
            plain(key) in USUAL_KEYS and key != "conversations" and is_pair_list(value)
        ):
            found[prefix + key] = value
    return found


def _as_rows(value: Any) -> Any:
    """Hugging Face may keep a list of messages as a list for each of their fields."""
    if not (isinstance(value, dict) and _has_role(value) and _text_key(value)):
        return value
    sizes = {len(each) if isinstance(each, list) else -1 for each in value.values()}
    if len(sizes) > 1 or -1 in sizes:
        return value
    return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]


def is_pair_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and _is_pair(value[0])


def said(reading: FileReading, items: list[Any], place: str) -> Iterator[Said]:
    """(speaker, text, number) for each message, after any reasoning or tool traffic in it."""
    for number, item in enumerate(on_last_branch(reading, items, place), 1):
        match item:
            case {"role": str(speaker), "content": str(text)} if (
                len(item) == 2 and text and text[0] != "[" and "<details" not in text
            ):
                yield speaker, text, number
                continue
            case {"versions": [_, _, *_] as versions}:
                reading.leave_out(BRANCHES, f"{place} message {number}", versions)
        item = unwrapped(item)
        if isinstance(item, dict) and not _has_role(item) and parts.is_working(item):
            yield from _heard(reading, "assistant", parts.parts(item), place, number)
        elif isinstance(item, dict) and (named := _speaker(item)) is not None:
            yield from _message(reading, refined(named, item), item, place, number)
        elif isinstance(item, list) and is_message(item):
            yield item[0], item[1], number
        elif isinstance(item, list) and _is_pair(item):
            yield "user", item[0], number
            yield "assistant", None if item[1] is None else as_text(item[1]), number
        elif _is_pair(item):
            yield from _pair(reading, item, place, number)
        elif isinstance(item, dict) and item and not field(item, parts.CONTENT):
            reading.note("Events that are no message, skipped", f"{place} message {number}")
        else:
            raise reading.error(f"{place}, message {number}", "it needs a role and a text.")


def _message(
    reading: FileReading, speaker: str, item: Mapping[str, Any], place: str, number: int
) -> Iterator[Said]:
    text = _text_key(item)
    content = item.get(text)
    if reading.html and not content and not key_among(tuple(item), parts.CALL_LISTS):
        reading.note("Events that are no message, skipped", f"{place} message {number}")
    elif reading.side(speaker) == "tool":
        for part in parts.tool_parts(speaker, item, content):
            yield speaker, part, number
    else:
        found = parts.message_parts(item, _parts_in(content))
        yield from _heard(reading, speaker, found, place, number)


def _parts_in(content: Any) -> Any:
    """A store with a column of text keeps a list of parts as JSON."""
    match unpacked(content):
        case [{"type": str(kind)} as part, *_] as listed if "text" in kind or parts.is_working(
            part
        ):
            return listed
    return content


def _pair(reading: FileReading, item: Mapping[str, Any], place: str, number: int) -> Iterator[Said]:
    user, reply = (key_among(tuple(item), w) for w in (vocabulary.USER, vocabulary.REPLY))
    if user:
        yield from _heard(reading, "user", parts.parts(item[user]), place, number)
    if reply or len(item) > 1:
        found = parts.message_parts(item, item.get(reply))
        yield from _heard(reading, "assistant", found, place, number)


def _heard(
    reading: FileReading, speaker: str, found: Iterable[parts.Part], place: str, number: int
) -> Iterator[Said]:
    """One message's workings, and then its text as one. Workings alone are no empty message."""
    texts: list[str] = []
    worked = attached = False
    for whole in found:
        folded = isinstance(whole, str) and "<details" in whole and known_side(speaker) != "user"
        for part in unfolded(str(whole)) if folded else (whole,):
            if isinstance(part, str):
                texts.append(part)
            elif isinstance(part, parts.Attachment):
                attached = True
                here = f"{place} message {number}"
                reading.note("Parts of messages that are not text, skipped", here)
            else:
                worked = True
                yield speaker, part, number
    text = "\n".join(texts)
    if text.strip() or not worked:
        yield speaker, text if texts or attached else None, number


def _speaker(item: Mapping[str, Any]) -> str | None:
    speaker = speaker_of(item)
    if not _text_key(item):
        return None if _is_pair(item) else speaker
    kind = field(item, ("type",))
    return kind if speaker is None and isinstance(kind, str) and not _is_pair(item) else speaker


def _text_key(item: Mapping[str, Any]) -> str:
    """Of several usual fields, the first that holds anything."""
    keys = tuple(item)
    key = key_among(keys, parts.CONTENT)
    if key and not item[key]:
        return key_among(tuple(each for each in keys if item[each]), parts.CONTENT) or key
    return key


def _has_role(item: Any) -> bool:
    return isinstance(item, dict) and bool(key_among(tuple(item), vocabulary.ROLE))


def _is_speaker(text: Any) -> bool:
    """In a pair, where the first may as well be a short message."""
    if not isinstance(text, str) or len(text) > 20:
        return False
    return plain(text) in SURE or known_side(text) == "tool"


def _is_pair(item: Any) -> bool:
    if isinstance(item, dict):
        sides = vocabulary.USER + vocabulary.REPLY if len(item) == 1 else vocabulary.USER
        return bool(key_among(tuple(item), sides))
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str)
