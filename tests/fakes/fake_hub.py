"""A loopback stand-in for the Hugging Face hub, with ranges, gates and connections that drop."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REVISION = "a" * 40


class Hub:
    def __init__(self):
        self.repositories = {}
        """{id: {file name: bytes}}"""
        self.gated = set()
        self.drop_after = None
        self.corrupt = False
        self.ranges = True
        self.requests = []
        self.agents = []
        self.served = []
        """(file name, first byte) of each download."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server.hub
        hub.requests.append(self.path)
        hub.agents.append(self.headers["User-Agent"])
        path = self.path.partition("?")[0].removeprefix("/api/models").strip("/")
        repository, _, name = path.partition(f"/resolve/{REVISION}/")
        files = hub.repositories.get(repository)
        if files is None:
            return self._send(401, {"X-Error-Code": "RepoNotFound"})
        if not name:
            siblings = [{"rfilename": each, "size": len(data)} for each, data in files.items()]
            about = {"id": repository, "sha": REVISION, "siblings": siblings}
            return self._send(200, {}, json.dumps(about).encode())
        if repository in hub.gated:
            return self._send(401, {"X-Error-Code": "GatedRepo"})
        if name not in files:
            return self._send(404, {"X-Error-Code": "EntryNotFound"})
        data = files[name]
        headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Repo-Commit": REVISION}
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.ranges else 0
        if self.command == "GET":
            hub.served.append((name, start))
        data = data[::-1] if hub.corrupt else data
        return self._send(206 if start else 200, headers, data[start:], hub.drop_after)

    do_HEAD = do_GET

    def _send(self, status, headers, body=b"", drop_after=None):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:drop_after])

    def log_message(self, *_):
        pass


@contextmanager
def fake_hub(monkeypatch, home):
    """Also gives the test an empty home, and so empty model caches."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hub = Hub()
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(home / "hub"))
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("USERPROFILE", str(home))
        monkeypatch.delenv("OLLAMA_MODELS", raising=False)
        server.hub.stop = lambda: (server.shutdown(), server.server_close())
        try:
            yield server.hub
        finally:
            server.shutdown()
