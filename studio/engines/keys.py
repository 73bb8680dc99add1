"""API keys, each bound to one base URL: in the system keychain, the environment or memory."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.engines.api.address import base_url, host_of
from studio.engines.api.providers import owner_of

GENERAL_VARIABLE = "HOLDFAST_API_KEY"
SERVERS_VARIABLE = "HOLDFAST_API_KEY_FOR"
KEYCHAIN = "the system keychain"
MEMORY = "memory, until Holdfast closes"

_SERVICE = "Holdfast"
_LONGEST = 8000


@dataclass(frozen=True, slots=True)
class Key:
    secret: str = field(repr=False)
    place: str
    """KEYCHAIN, MEMORY or an environment variable's name."""


def checked_key(secret: str, place: str = "") -> str:
    """The key without the spaces that pasting adds, if it can go in a header."""
    secret = secret.strip()
    if not (0 < len(secret) <= _LONGEST and secret.isascii() and secret.isprintable()):
        raise HoldfastError(
            f"The key {f'in {place} ' if place else ''}is empty, too long or has characters that "
            "no key has. Copy it again, by itself."
        )
    return secret


class Keys:
    """A keychain can wait on a person to unlock it, so keep these calls off any event loop."""

    def __init__(self) -> None:
        self._memory: dict[str, str] = {}
        self._together: tuple[tuple[Model, ...], ...] = ()

    def find(self, address: str, provider: str = "") -> Key | None:
        """The key for this address.

        HOLDFAST_API_KEY names no address, so it serves only models that were given by their
        address, and of those only the server that it must have been meant for.
        """
        if key := self._own(address):
            return key
        secret = os.environ.get(GENERAL_VARIABLE, "").strip()
        if secret and not provider and self._is_meant_for(address):
            return Key(checked_key(secret, GENERAL_VARIABLE), GENERAL_VARIABLE)
        return None

    def among(self, *groups: Iterable[Model | None]) -> "Keys":
        """For work that calls all of these. The first group has first claim on the general key."""
        narrowed = Keys()
        narrowed._memory = self._memory
        narrowed._together = tuple(tuple(filter(None, group)) for group in groups)
        return narrowed

    def _is_meant_for(self, address: str) -> bool:
        if named := os.environ.get(SERVERS_VARIABLE, "").replace(",", " ").split():
            return any(_names(each, address) for each in named)
        for group in self._together:
            # The servers of one model's cluster share a key, as they do in the keychain.
            claims = {
                frozenset(_origin(each) for each in model.base_urls if not self._own(each))
                for model in group
                if not model.provider
            } - {frozenset()}
            if claims:
                return len(claims) == 1 and _origin(address) in claims.pop()
        return True

    def _own(self, address: str) -> Key | None:
        if address in self._memory:
            return Key(self._memory[address], MEMORY)
        import keyring

        # Keychains fail in ways of their own: D-Bus, Windows and macOS errors all come through.
        with suppress(Exception):
            if secret := keyring.get_password(_SERVICE, address):
                return Key(secret, KEYCHAIN)
        if (owner := owner_of(address)) and os.environ.get(owner.variable, "").strip():
            return Key(checked_key(os.environ[owner.variable], owner.variable), owner.variable)
        return None

    def keep(self, address: str, secret: str) -> str:
        """Save the key for this address, and return KEYCHAIN or MEMORY."""
        import keyring

        secret = checked_key(secret)
        with suppress(Exception):
            keyring.set_password(_SERVICE, address, secret)
            # The null keychain accepts everything and keeps nothing.
            if keyring.get_password(_SERVICE, address) == secret:
                self._memory.pop(address, None)
                return KEYCHAIN
        self._memory[address] = secret
        return MEMORY

    def forget(self, address: str) -> None:
        import keyring

        self._memory.pop(address, None)
        with suppress(Exception):
            keyring.delete_password(_SERVICE, address)

    def trying(self, addresses: tuple[str, ...], secret: str) -> "Keys":
        """Keys with this one on trial for these addresses. Nothing is saved."""
        trial = Keys()
        trial._memory = self._memory | dict.fromkeys(addresses, checked_key(secret))
        return trial


def _origin(address: str) -> str:
    return f"{address.partition(':')[0]}://{host_of(address)}"


def _names(entry: str, address: str) -> bool:
    """An entry is an address, a host with any port that it needs, or * for every server."""
    if "://" in entry:
        return _origin(base_url(entry)) == _origin(address)
    return entry.lower() in ("*", host_of(address))


def variables_for(address: str, provider: str = "") -> tuple[str, ...]:
    """The environment variables that may hold this address's key, the first to be tried first."""
    owner = owner_of(address)
    return (*([owner.variable] if owner else []), *([] if provider else [GENERAL_VARIABLE]))
