"""A company's bot on the loopback interface, with its own API, sessions and a tool."""

import itertools
import json
import random
from collections import defaultdict

from tests.fakes.chat_server import Drop, Raw, fingerprint

TOKEN = "desk-0123456789abcdefXYZ"


class Bot:
    """It issues session ids, and each reply shows all that its session has heard and said."""

    def __init__(self, server, faults=0.0):
        self.url = server.url.removesuffix("/v1") + "/api/chat"
        self.heard = defaultdict(list)
        """The user's messages, by session."""
        self.faults = faults
        self.answers = 0
        self._said = defaultdict(list)
        self._serial = itertools.count()
        self._chance = random.Random(0)
        server.routes["/api/chat"] = self._answer

    @property
    def curl(self):
        return (
            f"curl {self.url} \\\n  -H 'Authorization: Bearer {TOKEN}' \\\n"
            "  -H 'Content-Type: application/json' \\\n"
            """  -d '{"query": "Where is my order?", "user": "qa"}'"""
        )

    def spec(self, folder, **changes):
        definition = {
            "url": self.url,
            "headers": {"Authorization": f"Bearer {TOKEN}"},
            "body": {"query": "{{message}}", "conversation_id": "{{session}}"},
            "reply": "data.answer",
            "session": "conversation_id",
            "steps": "data.steps",
        }
        (folder / "desk.json").write_text(json.dumps(definition | changes))
        return f"bot:{folder / 'desk.json'}"

    def _answer(self, request):
        if (given := request.headers.get("authorization")) != f"Bearer {TOKEN}":
            return Raw(401, {"error": f"{given} is no key"})
        fault = self._chance.choice(range(5)) if self._chance.random() < self.faults else None
        if fault == 0:
            return Raw(429, {"error": "Slow down."}, {"retry-after-ms": "5"})
        session = request.body.get("conversation_id")
        if session and session not in self.heard:
            return Raw(404, {"error": "No such conversation."})
        session = session or f"s-{next(self._serial)}"
        self.heard[session].append(request.body["query"])
        self._said[session].append(request.body["query"])
        reply = f"{fingerprint(self._said[session])} is my reply {next(self._serial)}."
        self._said[session].append(reply)
        # These faults come after the message has been taken in.
        if fault:
            broken = Raw(200, b'{"data": {"answer": "half')
            return [Raw(500, b"Oops"), Drop(), broken, Raw(200, {"error": "Lost."})][fault - 1]
        self.answers += 1
        step = {"tool": "find_order", "arguments": {"id": "A1"}, "result": "shipped"}
        return Raw(200, {"conversation_id": session, "data": {"answer": reply, "steps": [step]}})
