"""A scriptable OpenAI-compatible server on the loopback interface.

In a test, use the `chat_server` fixture and set its fields. As a process of its own, which prints
its base URL and serves until stdin closes: `python -m tests.fakes.chat_server --latency 0.2`.
"""

import argparse
import asyncio
import contextlib
import hashlib
import json
import random
import re
import subprocess
import sys
import threading
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE


@dataclass
class Raw:
    """An answer sent as it stands. A body that is not bytes goes as JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass
class Drop:
    """Hangs up after so many seconds, having sent these bytes."""

    after: float = 0.0
    sent: bytes = b""


@dataclass
class Trickle:
    """Sends these bytes every so many seconds, so many times, and then the body of `end`."""

    beat: bytes
    every: float
    times: int
    end: Raw


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    answer: object = None

    @property
    def texts(self):
        return [message["content"] or "" for message in self.body["messages"]]


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def completion(content, finish="stop", usage=None, **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}}
    body = {"id": "c", "object": "chat.completion", "created": 0, "model": "fake"}
    body["choices"] = [choice | {"finish_reason": finish}]
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
        body["usage"]["total_tokens"] = sum(usage)
    return Raw(200, body)


def events(*chunks, done=True):
    """A streamed answer."""
    lines = [json.dumps(chunk) for chunk in chunks] + ["[DONE]"] * done
    text = "".join(f"data: {line}\n\n" for line in lines)
    return Raw(200, text.encode(), {"content-type": "text/event-stream"})


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def echo(body):
    return "You said: " + body["messages"][-1]["content"]


def fingerprint(texts):
    """Differs for any two histories, so a reply made of it shows what it answered."""
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()[:16]


def chaos(reply, share=0.3, seed=0, stall=1.0):
    """Wraps a reply function so that this share of requests meets a fault."""
    chance = random.Random(seed)
    faults = [
        error(429, "Rate limit reached.", {"retry-after-ms": "50"}, code="rate_limit_exceeded"),
        error(500, "The server had an error."),
        Drop(after=stall),
        Drop(),
        Drop(sent=b'HTTP/1.1 200 OK\r\ncontent-length: 900\r\n\r\n{"choices": [{"mess'),
        Raw(200, b'{"choices": [{"message": {"content": "half a bo'),
    ]
    return lambda body: chance.choice(faults) if chance.random() < share else reply(body)


class ChatServer:
    """One word is one token. `reply(body)` returns text, a Raw or a Drop."""

    def __init__(self, reply=echo, *, latency=0.0, key=None, models=None, log=True):
        self.reply = reply
        self.script = deque()
        """Answers to give first, one a request."""
        self.routes = {}
        """For other paths, functions from the Received to an answer."""
        self.latency = latency
        self.key = key
        """The only key accepted. None accepts any."""
        self.models = models
        """The only model names accepted. None accepts any."""
        self.slots = None
        """Requests beyond so many at a time get a 429."""
        self.context = None
        """Prompts of more tokens are refused."""
        self.requests = [] if log else deque(maxlen=1)
        """Every request for a completion."""
        self.other_requests = [] if log else deque(maxlen=1)
        self.in_flight = self.most_in_flight = self.port = 0
        self._thread = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def spec(self, model="fake"):
        return f"api:{model}@{self.url}"

    def start(self):
        """Serve on a thread. After `stop`, it comes back on the same port."""
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self.serve(ready.set)))
        self._thread.daemon = True
        self._thread.start()
        assert ready.wait(30)
        return self

    def stop(self):
        if self._thread:
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()
            self._thread = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    async def serve(self, on_ready):
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._talk, "127.0.0.1", self.port, backlog=1024)
        self.port = server.sockets[0].getsockname()[1]
        on_ready()
        await self._stopping.wait()
        server.close()

    async def _talk(self, reader, writer):
        gone = (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*gone):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                pairs = (line.partition(":") for line in lines)
                headers = {name.lower(): value.strip() for name, _, value in pairs}
                data = await reader.readexactly(int(headers.get("content-length", 0)))
                request = Received(first.split()[1], headers, json.loads(data or "{}"))
                answer = request.answer = await self._answer(request)
                if isinstance(answer, Drop):
                    await asyncio.sleep(answer.after)
                    writer.write(answer.sent)
                    return
                if isinstance(answer, Trickle):
                    await _trickle(answer, writer)
                    return
                writer.write(_on_the_wire(answer))
                await writer.drain()

    async def _answer(self, request):
        chat = request.path == "/v1/chat/completions"
        (self.requests if chat else self.other_requests).append(request)
        if route := self.routes.get(request.path):
            answer = route(request)
            return await answer if asyncio.iscoroutine(answer) else answer
        if not chat and request.path.partition("?")[0] != "/v1/models":
            return Raw(404, b"404 page not found", {"content-type": "text/plain"})
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        given = given or request.headers.get("x-api-key", "")
        if self.key and given != self.key:
            return error(401, f"Incorrect API key provided: {given}.", code="invalid_api_key")
        if not chat:
            return Raw(200, {"data": [{"id": name} for name in self.models or ["fake"]]})
        if self.models and (name := request.body["model"]) not in self.models:
            return error(404, f"The model `{name}` does not exist.", code="model_not_found")
        if self.slots and self.in_flight >= self.slots:
            return error(429, "Too many requests at a time.", code="rate_limit_exceeded")
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.latency)
            answer = self.script.popleft() if self.script else self.reply(request.body)
            return self._complete(request, answer) if isinstance(answer, str) else answer
        finally:
            self.in_flight -= 1

    def _complete(self, request, text):
        body = request.body
        prompt = sum(len(each.split()) for each in request.texts)
        if self.context and prompt > self.context:
            message = f"This model's maximum context length is {self.context} tokens."
            return error(400, message, code="context_length_exceeded")
        words = re.findall(r"\s*\S+\s*|\s+", text)
        limit = body.get("max_tokens") or body.get("max_completion_tokens") or len(words)
        words, finish = words[:limit], "length" if len(words) > limit else "stop"
        whole = completion("".join(words), finish, (prompt, len(words)))
        if not body.get("stream"):
            return whole
        usage = [{"choices": [], "usage": whole.body["usage"]}] if "stream_options" in body else []
        return events(*(delta(content=word) for word in words), delta(finish), *usage)


async def _trickle(answer, writer):
    kind = answer.end.headers.get("content-type", "application/json")
    writer.write(f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n".encode())
    for _ in range(answer.times):
        writer.write(answer.beat)
        await writer.drain()
        await asyncio.sleep(answer.every)
    writer.write(_on_the_wire(answer.end).partition(b"\r\n\r\n")[2])


def _on_the_wire(answer):
    data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
    headers = {"content-type": "application/json", "content-length": len(data), **answer.headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {answer.status} X\r\n{head}\r\n".encode() + data


@contextlib.contextmanager
def chat_server_process(latency=0.0, reply=None):
    """Gives the base URL of a server in its own process, which echoes or gives one fixed reply."""
    command = [sys.executable, str(Path(__file__)), "--latency", str(latency)]
    command += ["--reply", reply] if reply else []
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--reply")
    given = parser.parse_args()
    fake = ChatServer(
        (lambda _: given.reply) if given.reply else echo, latency=given.latency, log=False
    )
    with fake:
        print(fake.url, flush=True)
        # Ends with whoever started it, however that ends.
        sys.stdin.read()
