"""Keeps this process to one scratch folder and one loopback server, for the rest of its life."""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

_ROOT = Path(__file__).parents[2]
_TOY_WORKER = [sys.executable, "-m", "tests.fakes.toy_worker"]
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_LOOKUPS = ("getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")
_DROPPED = ("_API_KEY", "_TOKEN", "_PROXY", "_BASE_URL", "_CACHE", "_MODELS", "HOLDFAST_PLUGINS")


class Fence:
    """Python's audit events come before the call that they announce, so nothing has left yet."""

    def __init__(self, folder, url):
        self.folder, self.url = Path(folder).resolve(), url
        self._own = (urlsplit(url).hostname, urlsplit(url).port)
        self.refused = Counter()
        self.strays = []
        """Writes outside the folder, which the window has no reason to try."""

    def put_up(self):
        self._move_home()
        self._stand_in()
        sys.addaudithook(self._judge)
        return self

    def _move_home(self):
        for name in [name for name in os.environ if name.upper().endswith(_DROPPED)]:
            del os.environ[name]
        home = self.folder / "home"
        (home / "tmp").mkdir(parents=True)
        tempfile.tempdir = str(home / "tmp")
        os.environ.update(
            {f"XDG_{kind}_HOME": str(home / kind) for kind in ("DATA", "CONFIG", "CACHE")},
            HOME=str(home),
            TMPDIR=tempfile.tempdir,
            HF_HOME=str(home / "hub"),
            HF_ENDPOINT=self.url,
            # Its native downloader would pass under the audit hook.
            HF_HUB_DISABLE_XET="1",
            HOLDFAST_WORKSPACE=str(home / "workspace.db"),
            HOLDFAST_DEVICE="cpu",
            PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
            PYTHONPATH=str(_ROOT),
            PYTHONDONTWRITEBYTECODE="1",
        )
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(_ROOT))
        os.chdir(home)

    def _stand_in(self):
        from PySide6.QtGui import QDesktopServices

        from studio.engines.api.providers import PROVIDERS
        from studio.engines.local import installing, machine, ollama_store, process

        for provider in PROVIDERS:
            if provider.address:
                object.__setattr__(provider, "address", self.url)
        process.command = lambda: _TOY_WORKER
        machine.missing_engine = lambda kind: ""
        ollama_store.folders = list
        installing.install = lambda *_: self.refused.update(["pip"]) or ["Nothing was installed."]
        QDesktopServices.openUrl = lambda url: self.refused.update(["the desktop"]) or True

    def _judge(self, event, arguments):
        if event == "open":
            if arguments[2] & _WRITING:
                self._keep_inside(arguments[0])
        elif event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
            if arguments[1] not in (None, self._own):
                self._refuse("another address", ConnectionRefusedError)
        elif event.removeprefix("socket.") in _LOOKUPS:
            if arguments[0] not in (self._own[0], self._own[0].encode()):
                self._refuse("a name to look up", ConnectionRefusedError)
        elif event == "subprocess.Popen":
            command = list(arguments[1])
            ours = command[-1] == "studio.scoring.plugin_host" or "--write-pdf" in command
            if command != _TOY_WORKER and not ours:
                self._refuse("another program", PermissionError)
        elif event in ("os.system", "os.exec", "os.startfile", "webbrowser.open"):
            self._refuse("another program", PermissionError)
        elif event in ("os.remove", "os.rmdir") and arguments[1] not in (None, -1):
            pass  # A name within an open folder, as `shutil.rmtree` gives once it has been judged.
        elif event in ("os.remove", "os.rmdir", "os.mkdir", "shutil.rmtree", "sqlite3.connect"):
            self._keep_inside(arguments[0])
        elif event == "os.rename":
            self._keep_inside(arguments[0])
            self._keep_inside(arguments[1])

    def _keep_inside(self, path):
        if isinstance(path, int) or path == os.devnull:
            return
        whole = Path(os.fsdecode(path).removeprefix("file:")).resolve()
        if not whole.is_relative_to(self.folder):
            self.strays.append(str(whole))
            self._refuse("a write outside", PermissionError)

    def _refuse(self, what, kind):
        self.refused[what] += 1
        raise kind(f"The walk is fenced off from {what}.")
