"""Reading exported files back with programs other than those that wrote them."""

import base64
import html
import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile

import pytest

_QUIET = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


def text_of(path):
    """All the text that a file holds, whatever its format."""
    if path.suffix == ".pdf":
        return pdf_text(path)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return "\n".join(archive.read(name).decode() for name in archive.namelist())
    return html.unescape(path.read_text(encoding="utf-8"))


def pdf_text(path):
    return " ".join(pdf_pages(path))


def pdf_pages(path):
    if not shutil.which("pdftotext"):
        pytest.skip("reading a PDF needs pdftotext, from poppler-utils")
    pages = subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8").split("\f")
    return [" ".join(page.split()) for page in pages[:-1]]


class Browser:
    """Chromium, driven through its DevTools pipe."""

    def __init__(self):
        program = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        flags = [*_QUIET, *["--no-sandbox"] * root, f"--user-data-dir={self._profile.name}"]
        # Chromium reads descriptor 3 and writes descriptor 4.
        piped = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program]
        self._process = subprocess.Popen(
            [*piped, *flags, "--remote-debugging-pipe", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._unread, self._sent, self._session, self.events = b"", 0, {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.send(f"{domain}.enable")

    def send(self, method, **params):
        self._sent += 1
        asked = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(asked).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._next()).get("id") != self._sent:
            pass
        return message["result"]

    def _next(self):
        while b"\0" not in self._unread:
            self._unread += self._process.stdout.read1() or pytest.fail("Chromium stopped")
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def open(self, path, width=1280, height=800, fragment=""):
        """Under 600 pixels wide it is a phone, which is touched."""
        self._touched = width < 600
        self.send("Emulation.setTouchEmulationEnabled", enabled=self._touched)
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        self._load("Page.navigate", url="about:blank")
        self._load("Page.navigate", url=path.as_uri() + fragment)

    def reload(self):
        self._load("Page.reload")

    def _load(self, method, **params):
        self.events.clear()
        self.send(method, **params)
        while not self.heard("Page.loadEventFired"):
            self._next()

    def travel(self, steps):
        """Back or Forward, within the page or out of it."""
        history = self.send("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] + steps]
        self.events.clear()
        self.send("Page.navigateToHistoryEntry", entryId=entry["id"])
        while not self.heard("Page.navigatedWithinDocument") + self.heard(
            "Page.frameStoppedLoading"
        ):
            self._next()
        self.settle()

    def settle(self):
        drawn = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        self.send("Runtime.evaluate", expression=drawn, awaitPromise=True)

    def click(self, selector, nth=0):
        """With the pointer or a finger, so it reaches whatever lies on top there."""
        x, y = self.value(f"""(() => {{
            const element = document.querySelectorAll({selector!r})[{nth}];
            element.scrollIntoView({{block: "center"}});
            const [box] = element.getClientRects();
            return [box.x + box.width / 2, box.y + box.height / 2] }})()""")
        if self._touched:
            self.settle()
            self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}])
            self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        else:
            for kind in ("mousePressed", "mouseReleased"):
                self.send(
                    "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1
                )
        self.settle()

    def press(self, key):
        code = {"Tab": 9, "Enter": 13, "Escape": 27}[key]
        named = {"key": key, "code": key, "windowsVirtualKeyCode": code}
        self.send("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **named)
        self.send("Input.dispatchKeyEvent", type="keyUp", **named)

    def printed(self, path):
        """The text of each sheet of A4."""
        made = self.send("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        path.write_bytes(base64.b64decode(made["data"]))
        return pdf_pages(path)

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def value(self, expression):
        found = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in found, found
        return found["result"].get("value")

    def texts(self, selector, *, visible=False):
        every = f"[...document.querySelectorAll({selector!r})]"
        every += ".filter(e => e.checkVisibility())" * visible
        found = self.value(f"{every}.map(e => e.textContent)")
        return [re.sub(r"\s+", " ", each).strip() for each in found]

    def close(self):
        # It quits when its pipe closes.
        self._process.communicate(timeout=30)
        self._profile.cleanup()
