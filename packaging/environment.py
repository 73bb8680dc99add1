"""Making the checkout's own Python environment, with nothing but the standard library."""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PROGRAMS = FOLDER / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"

_QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def missing_qt_packages() -> list[str]:
    """Debian's names for the libraries that Qt needs and this Linux lacks."""
    if not sys.platform.startswith("linux"):
        return []
    missing = []
    for library, package in _QT_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def install_system(packages: Sequence[str]) -> bool:
    """Install Debian packages where we may. Where we may not, name the command."""
    if not packages:
        return True
    listed = " ".join(packages)
    if not shutil.which("apt-get"):
        say(f"Install what Debian calls {listed} with this system's package manager.")
        return False
    prefix = [] if os.geteuid() == 0 else ["sudo"]
    if not prefix or (shutil.which("sudo") and sys.stdin.isatty()):
        say(f"Installing {listed}")
        quiet = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.call([*quiet, "update"], stdout=sys.stderr)
        install = [*quiet, "install", "-y", "--no-install-recommends", *packages]
        if subprocess.call(install, stdout=subprocess.DEVNULL) == 0:
            return True
    say(f"Some system packages are missing. Run:\n\n    sudo apt-get install {listed}\n")
    return False


def find_compiler() -> bool:
    """Whether llama.cpp can be built, after installing a compiler where we may."""
    if not sys.platform.startswith("linux"):
        return os.name == "nt" or shutil.which("c++") is not None
    return shutil.which("c++") is not None or install_system(["build-essential"])


def install(extras: Sequence[str]) -> bool:
    """Install Holdfast with these extras. Once that is done, it needs no network."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Holdfast needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    version = hashlib.sha256(recipe).hexdigest()[:12]
    stamps = [FOLDER / f"{part}-{version}.installed" for part in ("holdfast", *extras)]
    if all(stamp.exists() for stamp in stamps) and PYTHON.exists():
        return True
    _make_environment()
    wanted = f"[{','.join(extras)}]" if extras else ""
    say(f"Installing Holdfast{wanted} into {FOLDER}. This is done once.")
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    command += ["--constraint", "packaging/constraints.txt", "--editable", f".{wanted}"]
    settings = {"CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 2), **os.environ}
    if subprocess.call(command, cwd=ROOT, env=settings, stdout=sys.stderr) != 0:
        say("The installation failed; pip's message is above. Run the command again to retry.")
        return False
    for stamp in stamps:
        stamp.touch()
    return True


def _make_environment() -> None:
    if PYTHON.exists() and any(PROGRAMS.glob("pip*")):
        return
    try:
        import ensurepip  # noqa: F401
    except ImportError:
        # Debian ships this part of Python apart.
        if not install_system([f"python3.{sys.version_info.minor}-venv"]):
            sys.exit(1)
    venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
