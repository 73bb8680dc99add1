"""Base URLs: one spelling for each, and never a secret in one."""

import ipaddress
import re
from urllib.parse import urlsplit

from studio.core.errors import HoldfastError
from studio.engines.api.providers import provider_for

CHAT, RESPONSES = "/chat/completions", "/responses"

_LONGEST = 2000
_USUAL_PORTS = {"http": 80, "https": 443}


def base_url(text: str) -> str:
    """The address in its one spelling. No message repeats it, since it may hold a key."""
    text = text.strip()
    try:
        parts = urlsplit(text)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        sound = bool(host) and parts.scheme in _USUAL_PORTS and text.isprintable()
    except ValueError:
        sound = False
    if not sound or " " in text or len(text) > _LONGEST:
        raise HoldfastError(
            "That is no server address. One looks like https://api.openai.com/v1 or "
            "http://localhost:11434/v1."
        )
    versioned = re.fullmatch(r"api-version=[\w.-]{1,40}", parts.query, re.ASCII)
    if "@" in parts.netloc or (parts.query and not versioned) or parts.fragment:
        raise HoldfastError(
            "An address is saved and shared with results, so it cannot hold a user name, a "
            "password or anything after “?”. Leave that part out, and give the key separately."
        )
    origin = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}"
    if port is not None and port != _USUAL_PORTS[parts.scheme]:
        origin += f":{port}"
    path = parts.path.rstrip("/").removesuffix(CHAT)
    if not path and provider_for(origin).id == "azure":
        # Azure's portal shows the resource's root, under which the API has this path.
        path = "/openai/v1"
    return origin + path + (f"?{parts.query}" if versioned else "")


def url_of(address: str, path: str) -> str:
    """Of one of the API's paths. Azure's addresses end in a query, and may name a deployment."""
    root, mark, query = address.partition("?")
    root = root.removesuffix(RESPONSES)
    if path != CHAT:
        root = re.sub(r"(?<=/openai)/deployments/[^/]+$", "", root)
    return root + path + mark + query


def deployment_in(address: str) -> str:
    found = re.search(r"/openai/deployments/([^/?]+)", address)
    return found[1] if found else ""


def host_of(address: str) -> str:
    return urlsplit(address).netloc


def on_this_computer(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
