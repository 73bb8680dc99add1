"""A fault in one sentence for a person: what is wrong, and what to do about it."""

import os

from studio.core.errors import Halt
from studio.core.model import Model
from studio.engines.api.address import host_of
from studio.engines.api.faults import Fault, FaultKind
from studio.engines.api.providers import provider_for
from studio.engines.api.redaction import without_key
from studio.engines.api.timeouts import VARIABLE
from studio.engines.keys import (
    GENERAL_VARIABLE,
    KEYCHAIN,
    MEMORY,
    SERVERS_VARIABLE,
    Key,
    variables_for,
)

_QUOTED = 500


class ApiHalt(Halt):
    """A Halt that says which kind of fault caused it."""

    def __init__(self, kind: FaultKind, message: str, details: str = "") -> None:
        super().__init__(message, details)
        self.kind = kind


def halt_for_fault(fault: Fault, model: Model, address: str, key: Key | None) -> ApiHalt:
    return ApiHalt(fault.kind, _advice(fault, model, address, key), quoted(fault, key))


def quoted(fault: Fault, key: Key | None) -> str:
    """What the server said, on one line and fit to store."""
    said = without_key(fault.said, key.secret if key else "")
    said = "".join(each for each in " ".join(said.split()) if each.isprintable())
    return said if len(said) <= _QUOTED else said[:_QUOTED] + "…"


def key_needed(model: Model, address: str) -> str:
    variables = variables_for(address, model.provider)
    other_way = f", or set {' or '.join(variables)}" if variables else ""
    if GENERAL_VARIABLE in variables and os.environ.get(GENERAL_VARIABLE, "").strip():
        other_way = (
            f". {GENERAL_VARIABLE} was not sent, since it may be another server's: if it is for "
            f"this one, set {SERVERS_VARIABLE}={host_of(address)}"
        )
    return (
        f"{_who(model, address)} needs an API key. Enter one under Models or with "
        f"“holdfast models key”{other_way}."
    )


def _advice(fault: Fault, model: Model, address: str, key: Key | None) -> str:
    who = _who(model, address)
    match fault.kind:
        case FaultKind.KEY if key is None:
            return key_needed(model, address)
        case FaultKind.KEY if key:
            place = "" if key.place in (KEYCHAIN, MEMORY) else f" in {key.place}"
            return (
                f"{who} refused the API key{place}. Check that it is whole, is for this provider "
                "and model, and has not been revoked."
            )
        case FaultKind.CREDIT:
            return (
                f"The account at {who} has no credit or quota left. Add credit, or wait until "
                "the quota is renewed."
            )
        case FaultKind.MODEL:
            return f"{who} has no chat model named “{model.source}” for you. Check the name."
        case FaultKind.ADDRESS | FaultKind.MALFORMED:
            hint = "" if "/v1" in address or "?" in address else "; most end in /v1"
            return f"{address} does not answer as a model's API does. Check the address{hint}."
        case FaultKind.CERTIFICATE:
            return (
                f"The certificate of {who} is not trusted. Check the address, or name your "
                "organisation's certificate file in SSL_CERT_FILE."
            )
        case FaultKind.UNREACHABLE | FaultKind.DROPPED:
            return (
                f"{address} cannot be reached. Check the address, your network and that the "
                "server is running."
            )
        case FaultKind.TIMEOUT:
            return (
                f"{who} does not answer in time. Check the server, or allow it more seconds "
                f"in {VARIABLE}."
            )
        case FaultKind.BUSY:
            minutes = round((fault.wait or 0) / 60)
            when = f"in {minutes:,} minutes" if minutes > 1 else "later"
            return f"{who} is turning calls away: its rate limit is reached. Try again {when}."
        case FaultKind.OVER_RATE_LIMIT:
            return (
                f"These requests are larger than your rate limit at {who} allows in a minute. "
                "Lower the token limit of a reply, or raise the account's rate limit."
            )
        case FaultKind.NO_TOOLS:
            return (
                f"“{model.source}” at {who} cannot call tools. Choose another model, or run "
                f"without tools. {quoted(fault, key)}"
            )
        case FaultKind.UNAVAILABLE | FaultKind.SERVER:
            return f"{who} keeps failing on its own side. Try again later."
    return f"{who} would not take the request. {quoted(fault, key)}"


def _who(model: Model, address: str) -> str:
    provider = provider_for(address, model.provider)
    return provider.title if provider.cloud else host_of(address)
