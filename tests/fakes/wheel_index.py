"""A loopback package index of tiny stand-in wheels, and a scratch Python to install them into."""

import os
import shutil
import sys
import sysconfig
import threading
import venv
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from studio.engines.local import machine

LLAMA = """
def llama_backend_init(): {start}
def llama_supports_gpu_offload(): return {gpu}
"""


class WheelIndex:
    def __init__(self, folder, site):
        self.folder, self.site, self.requests = folder, site, []

    def publish(self, index, name, version, files, needs=()):
        stem = f"{name.replace('-', '_')}-{version}"
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        about += "".join(f"Requires-Dist: {each}\n" for each in needs)
        tags = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        files = {**files, f"{stem}.dist-info/METADATA": about, f"{stem}.dist-info/WHEEL": tags}
        files[f"{stem}.dist-info/RECORD"] = "".join(f"{each},,\n" for each in files)
        (folder := self.folder / index / name).mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
            for path, data in files.items():
                wheel.writestr(path, data)

    def publish_llama(self, build, library="cpu", gpu="False", start="pass", needs=()):
        files = {
            "llama_cpp/__init__.py": LLAMA.format(start=start, gpu=gpu),
            f"llama_cpp/lib/libggml-{library}.so": bytes(600_000),
        }
        self.publish(f"llama/{build}", "llama-cpp-python", "0.3.38", files, needs)


@contextmanager
def wheel_index(monkeypatch, folder):
    """Holdfast takes the scratch Python for its own, and pip knows no other index."""
    home = folder / "python"
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": str(home), "platbase": str(home)})
    site = Path(paths["purelib"])
    (folder / "tools").mkdir()
    own_pip, link = Path(find_spec("pip").origin).parent, folder / "tools" / "pip"
    shutil.copytree(own_pip, link) if os.name == "nt" else link.symlink_to(own_pip)
    (site / "tools.pth").write_text(str(folder / "tools"))
    index = WheelIndex(folder / "index", site)

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            index.requests.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=index.folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "PYTHONPATH")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    settings = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_CACHE_DIR": "1"}
    settings |= {"PIP_INDEX_URL": f"{url}/simple", "HOLDFAST_DEVICE": ""}
    settings |= {"HOLDFAST_LLAMA_INDEX": f"{url}/llama", "HOLDFAST_TORCH_INDEX": f"{url}/torch"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "executable", shutil.which("python", path=paths["scripts"]))
    monkeypatch.setattr(machine, "find_spec", lambda name: PathFinder.find_spec(name, [str(site)]))
    monkeypatch.setattr(machine, "gpu", lambda: None)
    try:
        yield index
    finally:
        server.shutdown()
        server.server_close()
