"""Keeping a bot's secrets apart from its definition, which is saved with every run."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus

from studio.core.errors import HoldfastError
from studio.engines.bot.definition import BotDefinition, read_definition
from studio.engines.bot.placeholders import SECRET
from studio.engines.keys import KEYCHAIN, MEMORY, Keys

PROVIDER = "bot"
"""A model with a provider is never given HOLDFAST_API_KEY, nor keeps it from another."""

_PLAIN_HEADERS = ("accept", "accept-language", "content-type", "origin", "user-agent")
_SECRET_FIELD = re.compile(
    r"(key|token|secret|password|signature|credentials?|authorization)$|^(auth|code|sig|jwt)$", re.I
)
_AROUND_PLACEHOLDERS = re.compile(r"(\{\{[^{}]*\}\})")

Secrets = Mapping[str, str]
"""By the names of their placeholders."""


def split_secrets(bot: BotDefinition) -> tuple[BotDefinition, Secrets]:
    """Takes out every header but the plainest, and each field that is named like a secret."""
    secrets: dict[str, str] = {}
    taken = bot.placeholders

    def hidden(name: str, text: str, *, quoted: bool = False) -> str:
        parts = _AROUND_PLACEHOLDERS.split(text)
        for at in range(0, len(parts), 2):
            if parts[at].strip():
                label = SECRET + re.sub(r"[^\w-]", "", name)
                while label in secrets or label in taken:
                    label += "-"
                secrets[label] = unquote_plus(parts[at]) if quoted else parts[at]
                parts[at] = f"{{{{{label}}}}}"
        return "".join(parts)

    def in_body(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: in_body(part, key) for key, part in value.items()}
        if isinstance(value, list):
            return [in_body(part, name) for part in value]
        secret = isinstance(value, str) and _SECRET_FIELD.search(name)
        return hidden(name, value) if secret else value

    def in_query(found: re.Match[str]) -> str:
        secret = _SECRET_FIELD.search(found[1])
        return f"{found[1]}={hidden(found[1], found[2], quoted=True)}" if secret else found[0]

    headers = {
        name: value if name.lower() in _PLAIN_HEADERS else hidden(name, value)
        for name, value in bot.headers.items()
    }
    url, start = (
        re.sub(r"(?<=[?&])([^=&#]+)=([^&#]*)", in_query, each) for each in (bot.url, bot.start)
    )
    return replace(bot, url=url, start=start, headers=headers, body=in_body(bot.body)), secrets


def secret_names(bot: BotDefinition) -> set[str]:
    return {name for name in bot.placeholders if name.startswith(SECRET)}


def find_secrets(bot: BotDefinition, keys: Keys) -> tuple[Secrets, str]:
    """And where they were. They belong to one server, and are not found for another."""
    if (
        bot.secrets_id
        and (key := keys.find(keychain_entry(bot), PROVIDER))
        and key.place in (KEYCHAIN, MEMORY)
    ):
        return json.loads(key.secret), key.place
    if bot.secrets_file:
        try:
            in_file = read_definition(Path(bot.secrets_file))
        except HoldfastError:
            return {}, ""
        if in_file.origin == bot.origin and (secrets := split_secrets(in_file)[1]):
            return secrets, Path(bot.secrets_file).name
    return {}, ""


def keep_secrets(bot: BotDefinition, secrets: Secrets, keys: Keys) -> None:
    if needed := {name: secrets[name] for name in secret_names(bot) & secrets.keys()}:
        keys.keep(keychain_entry(bot), json.dumps(needed))


def keychain_entry(bot: BotDefinition) -> str:
    """Two bots may share an address and differ only in their keys."""
    return f"{bot.origin}/#bot-{bot.secrets_id}"
