"""Finding lists of messages in JSON, whatever their fields are called."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from studio.datasets import parts, vocabulary
from studio.datasets.reading import Reading
from studio.datasets.record import as_text, key_among, unpacked
from studio.datasets.vocabulary import plain, words

USUAL_KEYS = words("messages conversations conversation turns dialogue dialog chat history")
_ROLE = (*vocabulary.ROLE, "type")
_TEXT = parts.CONTENT
_DEEPEST = 3
Said = tuple[str, str | parts.Working | None, int]


def is_message(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    keys = tuple(item)
    text = key_among(keys, _TEXT)
    return bool(key_among(keys, _ROLE) and text) and not is_message_list(item[text], nested=True)


def is_message_list(value: Any, *, nested: bool = False) -> bool:
    if not isinstance(value, list):
        return False
    # The parts of one message have a type and a text too, but no role.
    return any(is_message(each) and (not nested or "type" not in each) for each in value[:5])


def _is_pair(item: Any) -> bool:
    if isinstance(item, dict):
        return bool(key_among(tuple(item), vocabulary.USER))
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str)


def message_lists(
    data: Mapping[str, Any], prefix: str = "", depth: int = 1
) -> dict[str, list[Any]]:
    """Each list of messages, or of user and reply pairs, by its dotted name."""
    found = {}
    for key, value in data.items():
        usual = plain(key) in USUAL_KEYS
        value = unpacked(value) if usual else value
        if isinstance(value, dict) and depth < _DEEPEST:
            found.update(message_lists(value, f"{prefix}{key}.", depth + 1))
        elif is_message_list(value) or (
            usual
            and key != "conversations"
            and isinstance(value, list)
            and value
            and _is_pair(value[0])
        ):
            found[prefix + key] = value
    return found


def said(reading: Reading, items: list[Any], place: str) -> Iterator[Said]:
    """(speaker, text, number) for each message that a person would have seen."""
    for number, item in enumerate(items, 1):
        keys = tuple(item) if isinstance(item, dict) else ()
        role, text = key_among(keys, _ROLE), key_among(keys, _TEXT)
        if keys and parts.is_working(item):
            yield from _heard(reading, "assistant", parts.parts(item), place, number)
        elif role and (text or not _is_pair(item)):
            speaker, content = item[role], item.get(text)
            if isinstance(speaker, dict):
                speaker = speaker.get(key_among(tuple(speaker), ("role", "type", "name")))
            speaker = as_text(speaker)
            if len(keys) == 2 and type(content) is str:
                yield speaker, content, number
            elif reading.side(speaker) == "tool":
                for part in parts.tool_parts(item, content):
                    yield speaker, part, number
            else:
                found = parts.message_parts(item, content)
                yield from _heard(reading, speaker, found, place, number)
                for extra in keys:
                    read = extra in (role, text) or plain(extra) in parts.EXTRAS
                    if not read and item[extra] is not None:
                        reading.note(f"Messages whose field “{extra}” is not kept", place)
        elif _is_pair(item):
            if keys:
                item = [item.get(key_among(keys, w)) for w in (vocabulary.USER, vocabulary.REPLY)]
            if plain(as_text(item[0])) in ("user", "assistant", "system") and not keys:
                yield item[0], as_text(item[1]), number
                continue
            yield "user", as_text(item[0]), number
            yield "assistant", None if item[1] is None else as_text(item[1]), number
        else:
            raise reading.error(f"{place}, message {number}", "it needs a role and a text.")


def _heard(
    reading: Reading, speaker: str, found: Iterable[parts.Part], place: str, number: int
) -> Iterator[Said]:
    """One message's workings, and then its text as one. Workings alone are no empty message."""
    texts: list[str] = []
    worked = attached = False
    for part in found:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, parts.Attachment):
            attached = True
            reading.note(
                "Parts of messages that are not text, skipped", f"{place} message {number}"
            )
        else:
            worked = True
            yield speaker, part, number
    text = "\n".join(texts)
    if text.strip() or not worked:
        yield speaker, text if texts or attached else None, number
