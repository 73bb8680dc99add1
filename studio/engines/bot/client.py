"""One exchange with a bot: the only place where its requests leave the computer."""

import json
import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import urlencode

import httpx2

from studio import __version__
from studio.core.conversation import Message
from studio.core.errors import Halt
from studio.engines.api.address import on_this_computer
from studio.engines.api.faults import Fault, FaultKind, retry_after
from studio.engines.api.redaction import reply_without_key, without_key
from studio.engines.api.transport import connection_fault, pieces
from studio.engines.bot.answers import BotAnswer, read_answer
from studio.engines.bot.credentials import Secrets, secret_names
from studio.engines.bot.curl import FORM
from studio.engines.bot.definition import BotDefinition
from studio.engines.bot.placeholders import (
    SECRET,
    Values,
    filled,
    filled_address,
    filled_text,
)

_QUOTED = 500
_CONTENT = re.compile(rb"^(?!:|event:|data: *(\{\})?\s*$)\s*\S", re.MULTILINE)
"""A line that is more than a keep-alive."""
_BY_STATUS = {
    **dict.fromkeys((401, 403), FaultKind.KEY),
    **dict.fromkeys((*range(300, 400), 404, 405, 410), FaultKind.ADDRESS),
    **dict.fromkeys((408, 409, 425), FaultKind.SERVER),
    402: FaultKind.CREDIT,
    429: FaultKind.BUSY,
}


@dataclass(slots=True)
class BotSession:
    """What ties one conversation's requests together."""

    id: str | int | None
    """None until the server has issued one."""
    cookies: dict[str, str] = field(default_factory=dict)
    turns: int = 0
    """How many it has answered."""


class BotClient:
    def __init__(self, bot: BotDefinition, secrets: Secrets) -> None:
        if missing := sorted(secret_names(bot) - secrets.keys()):
            raise Halt(
                f"The bot's {missing[0].removeprefix(SECRET)} is not on this computer. Enter it "
                "again, by changing the bot under Models."
            )
        self._bot, self._secrets = bot, secrets
        self._names = bot.placeholders
        self._http = httpx2.AsyncClient(
            # A redirect would take the conversation to a place that nobody chose.
            follow_redirects=False,
            trust_env=not on_this_computer(bot.origin),
            timeout=httpx2.Timeout(None, connect=10),
            headers={"user-agent": f"holdfast/{__version__}"},
            # Cookies belong to one conversation, so the client itself keeps none.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        )

    def new_session(self) -> BotSession:
        return BotSession(None if self._bot.session else str(uuid.uuid4()))

    async def send(
        self, messages: Sequence[Message], session: BotSession, on_life: Callable[[bool], None]
    ) -> BotAnswer:
        """Sends the last message, which is the user's. Raises Fault."""
        bot = self._bot
        said = [each for each in messages if each.role in ("user", "assistant") and not each.calls]
        system = "\n\n".join(each.text for each in messages if each.role == "system")
        values: dict[str, Any] = {
            **self._secrets,
            "message": said[-1].text,
            "history": said[:-1] if "message" in self._names else said,
            "system": system,
            "session": session.id,
        }
        if bot.start and session.id is None:
            opened = await self._exchange("POST", bot.start, {}, values, session, on_life)
            values["session"] = session.id = self._issued(opened, session)
        answer = await self._exchange(bot.method, bot.url, bot.body, values, session, on_life)
        if "session" in self._names:
            session.id = self._issued(answer, session)
        return answer

    def without_secrets(self, text: str, *, reply: bool = False) -> str:
        """An error is also put on one line, and shortened."""
        hide = reply_without_key if reply else without_key
        for secret in self._secrets.values():
            # "Bearer" is no secret, and a server quotes the token without it.
            for part in secret.split()[-1:] if " " in secret and ";" not in secret else [secret]:
                text = hide(text, part)
        if reply:
            return text
        return "".join(filter(str.isprintable, " ".join(text.split())))[:_QUOTED]

    async def close(self) -> None:
        await self._http.aclose()

    def _issued(self, answer: BotAnswer, session: BotSession) -> str | int | None:
        """A server that answers with another id, under the name it was sent by, has issued it."""
        body = self._bot.body if isinstance(self._bot.body, dict) else {}
        sent_as = (json.dumps(name) for name, value in body.items() if value == "{{session}}")
        path = self._bot.session or next(sent_as, "")
        found = (answer.session(path) if path else None) or session.id
        if found is not None and not (str(found).isascii() and str(found).isprintable()):
            raise Fault(FaultKind.MALFORMED, "The session id is not plain text.")
        return found

    async def _exchange(
        self,
        method: str,
        url: str,
        body: Any,
        values: Values,
        session: BotSession,
        on_life: Callable[[bool], None],
    ) -> BotAnswer:
        headers = self._headers(values, session)
        content = None
        if body is not None:
            data = filled(body, values)
            as_form = FORM in headers.setdefault("content-type", "application/json")
            content = urlencode(data) if as_form and isinstance(data, dict) else json.dumps(data)
        try:
            address = filled_address(url, values)
            async with self._http.stream(method, address, content=content, headers=headers) as got:
                received = bytearray()
                async for piece in pieces(got):
                    on_life(bool(_CONTENT.search(piece)))
                    received += piece
        except (httpx2.HTTPError, OSError) as error:
            raise connection_fault(error) from None
        except httpx2.InvalidURL as error:
            raise Fault(FaultKind.REJECTED, str(error)) from None
        text = received.decode(got.encoding or "utf-8", errors="replace").removeprefix("\ufeff")
        if not got.is_success:
            raise _refusal(got, text)
        session.cookies |= {each.name: each.value or "" for each in got.cookies.jar}
        return read_answer(text, dict(got.headers))

    def _headers(self, values: Values, session: BotSession) -> dict[str, str]:
        given = self._bot.headers.items()
        headers = {name.lower(): filled_text(text, values).strip() for name, text in given}
        if session.cookies:
            pasted = (each.strip().partition("=") for each in headers.get("cookie", "").split(";"))
            cookies = {name: value for name, _, value in pasted if name} | session.cookies
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        return {name: value for name, value in headers.items() if value}


def _refusal(answer: httpx2.Response, text: str) -> Fault:
    status, wait = answer.status_code, retry_after(answer.headers, "")
    kind = _BY_STATUS.get(status, FaultKind.REJECTED if status < 500 else FaultKind.SERVER)
    if answer.is_redirect:
        text = f"It redirects to {answer.headers.get('location', '').partition('?')[0]}"
    return Fault(kind, f"HTTP {status}: {text[:20_000]}", wait)
