"""How to ask a bot: what a `bot:FILE` holds, and what a saved bot keeps."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import ValidationError

from studio.core.codec import from_json
from studio.core.errors import Halt, HoldfastError
from studio.core.model import Model
from studio.engines.api.address import base_url
from studio.engines.bot.placeholders import NAMES, PLACEHOLDER, SECRET, names_in

HEADER = "header:"
"""Begins a `session` that names a header of the answer."""

METHODS = ("POST", "GET", "PUT", "PATCH")

_LARGEST = 1_000_000
_DEEPEST = 50
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OWN_FIELDS = ("secrets_file", "secrets_id")


@dataclass(frozen=True, slots=True)
class BotDefinition:
    url: str
    body: Any = None
    reply: str = ""
    """A JMESPath into the answer, or into each event of a streamed one."""
    headers: Mapping[str, str] = field(default_factory=dict)
    method: Literal["POST", "GET", "PUT", "PATCH"] = "POST"
    session: str = ""
    """Where an answer has the id that the server issues. Empty where Holdfast makes one up."""
    start: str = ""
    """An address to which `{}` is posted to open a session, for a bot that needs that."""
    steps: str = ""
    """A JMESPath to the tool calls and documents that the bot reports."""
    secrets_file: str = ""
    secrets_id: str = ""
    """Where the values of its `{{secret:...}}` are: the keychain, else the file it came from."""

    @property
    def origin(self) -> str:
        return _origin(self.url)

    @property
    def placeholders(self) -> set[str]:
        return set(names_in([self.url, dict(self.headers), self.body]))

    @property
    def keeps_session(self) -> bool:
        """One that is sent no history may remember by a cookie, or in a way that cannot be seen."""
        return "session" in self.placeholders or "history" not in self.placeholders


def definition_of(model: Model) -> BotDefinition:
    if not model.definition:
        raise Halt(
            f"“{model.name}” is a bot that came in a bundle, so Holdfast does not contact it. "
            "If it is yours to test, add it under Models and start a new run."
        )
    return from_json(BotDefinition, model.definition)


def parsed_json(text: str | bytes, what: str) -> Any:
    if len(text) > _LARGEST:
        raise HoldfastError(f"{what} is larger than {_LARGEST // 10**6} MB.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        hint = ' A placeholder goes in quotes, as in "{{history}}".'
        bare = "{{" in error.doc[max(0, error.pos - 1) : error.pos + 2]
        raise HoldfastError(
            f"{what} is not JSON, at line {error.lineno}, column {error.colno}: {error.msg}."
            + hint * bare
        ) from None
    except (ValueError, RecursionError):
        raise HoldfastError(f"{what} is not JSON in UTF-8, or is nested too deeply.") from None


def read_definition(path: Path) -> BotDefinition:
    """With its secrets in place. No message quotes a value, which may be one of them."""
    try:
        with path.open("rb") as file:
            plain = parsed_json(file.read(_LARGEST + 1), str(path))
    except OSError as error:
        raise HoldfastError(f"{path} cannot be read: {error.strerror}.") from None
    known = [each.name for each in fields(BotDefinition) if each.name not in _OWN_FIELDS]
    if not isinstance(plain, dict):
        raise HoldfastError(f"{path} must hold one JSON object, with url, body and reply.")
    if stray := [name for name in plain if name not in known]:
        raise HoldfastError(f"{path}: a bot has no “{stray[0]}”. It has: {', '.join(known)}.")
    try:
        given = {name: value for name, value in plain.items() if value is not None}
        return checked(from_json(BotDefinition, json.dumps(given)))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise HoldfastError(f"{path}, “{place}”: {fault['msg']}.") from None
    except HoldfastError as error:
        raise HoldfastError(f"{path}: {error}") from None


def checked(bot: BotDefinition, *, needs_reply: bool = True) -> BotDefinition:
    origin = _origin(bot.url)
    if bot.start and _origin(bot.start) != origin:
        raise HoldfastError("The address that opens a session must be on the bot's own server.")
    if _depth(bot.body) > _DEEPEST:
        raise HoldfastError(f"The body is nested more than {_DEEPEST} deep.")
    used = bot.placeholders
    if stray := sorted(name for name in used if name not in NAMES and not name.startswith(SECRET)):
        known = ", ".join(f"{{{{{name}}}}}" for name in NAMES)
        raise HoldfastError(f"{{{{{stray[0]}}}}} is no placeholder. There are: {known}.")
    if not used & {"message", "history"}:
        raise HoldfastError(
            "The bot would never be sent the user's words. Put {{message}} or {{history}} in "
            "the body."
        )
    if bot.session and "session" not in used:
        raise HoldfastError("The session id would never be sent back. Put {{session}} in the body.")
    if bot.start and not bot.session:
        raise HoldfastError("Say which field of the opening answer holds the session id.")
    if needs_reply and not bot.reply.strip():
        raise HoldfastError("Say which field of the bot's answer is its reply.")
    for name, value in bot.headers.items():
        _check_header(name, value)
    _check_path("reply", bot.reply)
    _check_path("steps", bot.steps)
    _check_path("session", "" if bot.session.startswith(HEADER) else bot.session)
    return bot


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if "@" in parts.netloc:
        raise HoldfastError("The address cannot hold a password. Send that in a header.")
    sound = parts.scheme in ("http", "https") and parts.netloc and url.isprintable()
    if not sound or PLACEHOLDER.search(parts.netloc):
        raise HoldfastError("The bot's address must look like https://example.com/api/chat.")
    return base_url(f"{parts.scheme}://{parts.netloc}/-").removesuffix("/-")


def _depth(value: Any, above: int = 0) -> int:
    if above > _DEEPEST or not isinstance(value, dict | list):
        return above
    parts = value.values() if isinstance(value, dict) else value
    return max((_depth(part, above + 1) for part in parts), default=above)


def _check_header(name: str, value: str) -> None:
    if not _HEADER_NAME.fullmatch(name):
        raise HoldfastError("A header's name must be one word, such as Authorization.")
    if not (value.isascii() and value.isprintable()):
        raise HoldfastError(f"The header {name} has characters that no header can hold.")
    if set(names_in(value)) & {"message", "history", "system"}:
        raise HoldfastError(
            f"The header {name} can hold {{{{session}}}}, but no other placeholder."
        )


def _check_path(what: str, path: str) -> None:
    import jmespath

    try:
        if path:
            jmespath.compile(path)
    except (ValueError, RecursionError) as error:
        raise HoldfastError(
            f"The {what} field “{path}” is not a JMESPath, such as data.answer or "
            'messages[-1].text. A name with a hyphen or a space goes in "quotes".',
            str(error),
        ) from None
