"""One base URL and its key: the only place where a request leaves the computer."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import httpx2
import openai

from studio import __version__
from studio.core.errors import Halt
from studio.core.model import Model
from studio.engines.api.address import RESPONSES, base_url, on_this_computer, url_of
from studio.engines.api.advice import ApiHalt, key_needed
from studio.engines.api.faults import Fault, FaultKind, decoded, fault_in
from studio.engines.api.providers import Provider, provider_for
from studio.engines.api.replies import Stream
from studio.engines.api.responses import ResponseStream, as_completion
from studio.engines.api.transport import connection_fault, pieces, whole
from studio.engines.keys import Key, Keys

_NOT_FOR_CHAT = re.compile(
    r"\b(embed(dings?)?|whisper|tts|transcribe|realtime|audio|dall-e|(chat)?gpt-image|imagen|veo|sora"
    r"|moderation|rerank(er)?|babbage-002|davinci-002|gpt-3.5-turbo-instruct)\b"
)
_TIMEOUT = httpx2.Timeout(None, connect=10)
_KEPT_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length")


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Without the dozen that describe this computer, which are costly to merge each time."""
        return {"Accept": "application/json", "Content-Type": "application/json"}


class Endpoint:
    def __init__(self, address: str, provider: Provider, key: Key | None) -> None:
        self.address, self.provider, self.key = address, provider, key
        self._headers = {"user-agent": f"holdfast/{__version__}"}
        if key and "?api-version=" in address and not key.secret.startswith("eyJ"):
            # At these addresses Azure takes only a signed token as a bearer.
            self._headers["api-key"] = key.secret
        elif key:
            self._headers["authorization"] = f"Bearer {key.secret}"
        self._clients: list[openai.AsyncOpenAI] = []
        try:
            self._tls = httpx2.create_ssl_context()
            self._idle = [self._new_client()]
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            raise Halt(
                f"No connection to {address} can be set up. Check the address, and the proxy and "
                "certificate settings in the environment.",
                type(error).__name__,
            ) from None

    async def chat(
        self,
        path: str,
        body: Mapping[str, Any],
        on_text: Callable[[str], None],
        on_life: Callable[[bool], None],
    ) -> Any:
        """The answer, as a chat completion. Raises Fault."""
        # The client's typed call checks and rebuilds every message of every history, which costs
        # more than all else that a turn needs, and its types reject what other providers add.
        async with self._answer(url_of(self.address, path), body) as response:
            if "event-stream" in response.headers.get("content-type", ""):
                stream = (ResponseStream if path == RESPONSES else Stream)(on_text)
                async for data in pieces(response):
                    on_life(stream.feed(data))
                return stream.body()
            parts = []
            async for data in pieces(response):
                on_life(not data.isspace())
                parts.append(data)
        answer = decoded(b"".join(parts))
        return as_completion(answer) if path == RESPONSES else answer

    async def beside_v1(self, path: str, body: Mapping[str, Any] | None) -> Any:
        """The decoded answer of the server's own API. Raises Fault."""
        async with self._answer(
            url_of(self.address, "").removesuffix("/v1") + path, body
        ) as answer:
            return decoded(await whole(answer))

    async def models(self) -> tuple[str, ...]:
        """The names of the models that it serves, less those that cannot chat."""
        path = "/models?limit=1000" if self.provider.id == "anthropic" else "/models"
        async with self._answer(url_of(self.address, path)) as answer:
            body = decoded(await whole(answer))
        # Together sends the list bare; Ollama sends null while it has no model.
        listed = (body["data"] or []) if isinstance(body, dict) and "data" in body else body
        if not isinstance(listed, list):
            raise Fault(FaultKind.ADDRESS, "The answer is not a list of models.")
        names = {
            each["id"].removeprefix("models/") if self.provider.id == "gemini" else each["id"]
            for each in listed
            if isinstance(each, dict)
            and isinstance(each.get("id"), str)
            and each["id"].isprintable()
            and each.get("type") not in ("embedding", "image", "audio", "rerank", "moderation")
            and not _NOT_FOR_CHAT.search(each["id"].lower())
        }
        return tuple(sorted(names, key=str.casefold))

    async def alive(self) -> bool:
        """Whether anything answers at all, asked in the one way that costs nothing."""
        try:
            async with asyncio.timeout(10):
                await self.models()
        except TimeoutError:
            return False
        except Fault as fault:
            return fault.kind not in (
                FaultKind.UNREACHABLE,
                FaultKind.DROPPED,
                FaultKind.UNAVAILABLE,
            )
        return True

    async def close(self) -> None:
        while self._clients:
            await self._clients.pop().close()

    def _new_client(self) -> openai.AsyncOpenAI:
        http = httpx2.AsyncClient(
            verify=self._tls,
            # A redirect would take the conversation to a place that nobody chose.
            follow_redirects=False,
            trust_env=not on_this_computer(self.address),
            event_hooks={"request": [self._sign]},
        )
        # The client never holds the key, so nothing that it logs or raises can show it.
        client = _Client(
            base_url=self.address.partition("?")[0],
            api_key="-",
            max_retries=0,
            timeout=_TIMEOUT,
            http_client=http,
        )
        self._clients.append(client)
        return client

    @asynccontextmanager
    async def _answer(
        self, url: str, body: Mapping[str, Any] | None = None
    ) -> AsyncIterator[httpx2.Response]:
        """The response to a request, with every failure of it or of reading it as a Fault."""
        # A client for each call in flight: a shared one scans all its connections twice a call.
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            # The client's annotations do not foresee a raw response that is read bit by bit.
            send: Any = client.get if body is None else partial(client.post, body=body)
            response = await send(url, cast_to=httpx2.Response, stream=True)
            try:
                yield response
            finally:
                await response.aclose()
        except openai.APIStatusError as error:
            answer = error.response
            raise fault_in(answer.status_code, answer.content, answer.headers) from None
        except (openai.APIConnectionError, httpx2.HTTPError, OSError) as error:
            raise connection_fault(error) from None
        finally:
            self._idle.append(client)

    async def _sign(self, request: httpx2.Request) -> None:
        """Replace the client's headers, which take in OPENAI_* variables meant for OpenAI."""
        headers = {name: request.headers[name] for name in _KEPT_HEADERS if name in request.headers}
        headers |= self._headers
        if self.key and self.provider.id == "anthropic" and request.method == "GET":
            # Its list of models is no part of its OpenAI-compatible layer.
            del headers["authorization"]
            headers |= {"x-api-key": self.key.secret, "anthropic-version": "2023-06-01"}
        request.headers = httpx2.Headers(headers)


def open_endpoint(model: Model, address: str, keys: Keys) -> Endpoint:
    """May wait on the keychain. Raises ApiHalt where a key is plainly missing."""
    address = base_url(address)
    provider = provider_for(address, model.provider)
    key = keys.find(address, model.provider)
    if key is None and provider.cloud:
        raise ApiHalt(FaultKind.KEY, key_needed(model, address))
    return Endpoint(address, provider, key)
