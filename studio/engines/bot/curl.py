"""A bot's definition from a pasted curl command. Nothing is run, and no file is read."""

import base64
import re
import shlex
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

from studio.core.errors import HoldfastError
from studio.engines.bot.definition import METHODS, BotDefinition, parsed_json
from studio.engines.bot.placeholders import PLACEHOLDER

FORM = "application/x-www-form-urlencoded"

_DATA = ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json")
_AS_HEADERS = {
    **dict.fromkeys(("-b", "--cookie"), "Cookie"),
    **dict.fromkeys(("-A", "--user-agent"), "User-Agent"),
    **dict.fromkeys(("-e", "--referer"), "Referer"),
}
_WITH_A_VALUE = (
    *(*_DATA, *_AS_HEADERS, "--data-urlencode", "-H", "--header", "-X", "--request", "--url"),
    *("-u", "--user", "-F", "--form", "-o", "--output", "-m", "--max-time", "-w", "--write-out"),
    *("-c", "--cookie-jar", "--connect-timeout", "--retry", "--max-redirs", "--cacert"),
)
_CONNECTION_HEADER = re.compile(r"host|connection|content-length|accept-encoding|priority|sec-.*")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MESSAGE = re.compile(r"(user|chat)?(message|msg|query|question|input|text|prompt|content)|q")
_HISTORY = re.compile(r"(chat|message|conversation)?history|messages|conversation")
_SESSION = re.compile(r"(session|conversation|thread|chat|dialog)(id|uuid)|session|sid|sender")
_SYSTEM = re.compile(r"system(prompt|message)?|instructions")


def from_curl(command: str) -> BotDefinition:
    """With placeholders where the fields' names show what they hold."""
    url, method, headers, data = "", "", {}, []
    for option, value in _options(command):
        if option == "--url":
            url = url or value
        elif option in ("-X", "--request"):
            method = value.upper()
        elif option in ("-H", "--header"):
            name, _, text = value.partition(":")
            if not _CONNECTION_HEADER.fullmatch(name.strip().lower()):
                headers[name.strip()] = text.strip()
        elif option in _AS_HEADERS:
            headers[_AS_HEADERS[option]] = value
        elif option in ("-u", "--user"):
            headers["Authorization"] = f"Basic {base64.b64encode(value.encode()).decode()}"
        elif option in ("-F", "--form") or (option in _DATA and value.startswith("@")):
            raise HoldfastError("This command sends a file or an upload. Paste its JSON instead.")
        elif option in (*_DATA, "--data-urlencode"):
            data.append(value)
    if not url:
        raise HoldfastError("The curl command has no address.")
    body: Any = "&".join(data) or None
    if body and body.lstrip().startswith(("{", "[")):
        body = parsed_json(body, "The command's body")
    elif body:
        body = dict(parse_qsl(body, keep_blank_values=True))
        if "content-type" not in map(str.lower, headers):
            headers["Content-Type"] = FORM
    method = method or ("POST" if data else "GET")
    if method not in METHODS:
        raise HoldfastError("A bot is asked with POST, GET, PUT or PATCH.")
    guess = _PlaceholderGuess()
    body = guess.in_body(body)
    url = re.sub(r"(?<=[?&])([^=&#]+)=([^&#]*)", lambda m: f"{m[1]}={guess.of(m[1], m[2])}", url)
    headers = {name: guess.of(re.sub("(?i)^x-", "", name), text) for name, text in headers.items()}
    url = url if "://" in url else f"http://{url}"
    how: Any = method
    return BotDefinition(url, body, headers=headers, method=how, session=guess.issued)


def _options(command: str) -> Iterator[tuple[str, str]]:
    if '^"' in command:
        # As a browser copies it for Windows.
        command = re.sub(r"\^(.)", r"\1", re.sub(r"\^\r?\n", " ", command))
    command = re.sub(r"[\\^`][ \t]*\r?\n", " ", command)
    command = re.sub(r"(?<=\s)\$'((?:[^'\\]|\\.)*)'", _plainly_quoted, command)
    try:
        words = shlex.split(command.strip().removeprefix("$"))
    except ValueError:
        raise HoldfastError("The curl command has a quotation mark that is not closed.") from None
    if not words or words[0].lower() not in ("curl", "curl.exe"):
        raise HoldfastError("That is no curl command. One begins with “curl”.")
    rest = iter(words[1:])
    # A field of one line turns each continued line into a word that begins with a space.
    for word in filter(None, map(str.strip, rest)):
        if word in ("|", "&&", ";", ">"):
            return
        if joined := re.fullmatch(r"-[sSLkivNf]*([dHXubAeFom])(.*)", word, re.DOTALL):
            yield f"-{joined[1]}", joined[2] or next(rest, "")
        elif word in _WITH_A_VALUE:
            yield word, next(rest, "")
        elif not word.startswith("-"):
            yield "--url", word


def _plainly_quoted(found: re.Match[str]) -> str:
    """From bash's $'...', which browsers use for text with an apostrophe or an accent."""

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, code)

    return shlex.quote(re.sub(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", character, found[1]))


class _PlaceholderGuess:
    def __init__(self) -> None:
        self.issued = ""
        """The name of a session field that was left blank, for the server to fill."""
        self._placed: set[str] = set()

    def in_body(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.in_body(part) for part in value]
        if not isinstance(value, dict):
            return value
        here = {name: self.of(name, part) for name, part in value.items()}
        return {name: self.in_body(part) for name, part in here.items()}

    def of(self, name: str, value: Any) -> Any:
        word, text = re.sub("[_-]", "", name).lower(), isinstance(value, str)
        if text and PLACEHOLDER.search(value):
            return value
        if isinstance(value, list) and _HISTORY.fullmatch(word):
            # The bot's own instructions stay as they were pasted.
            own = [
                each for each in value if isinstance(each, dict) and each.get("role") == "system"
            ]
            return self._once("history", value) if not own else [*own, self._once("history", "")]
        if (text or value is None) and _SESSION.fullmatch(word):
            if not value and name.isidentifier():
                self.issued = name
            return self._once("session", value)
        if text and _MESSAGE.fullmatch(word) and not (word == "content" and self._placed):
            return self._once("message", value)
        return self._once("system", value) if value == "" and _SYSTEM.fullmatch(word) else value

    def _once(self, placeholder: str, otherwise: Any) -> Any:
        if placeholder in self._placed:
            return otherwise
        self._placed.add(placeholder)
        return f"{{{{{placeholder}}}}}"
