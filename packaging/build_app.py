"""Build the double-click app for this system, into dist/.

docs/reference/installing.md says what it needs.
"""

import argparse
import os
import platform
import runpy
import shutil
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

import llama_build
from environment import PROGRAMS, PYTHON, ROOT, say

RECIPE = ROOT / "packaging" / "app"
VERSION = runpy.run_path(str(ROOT / "studio" / "__init__.py"))["__version__"]
_DRAW_ICON = """
import sys
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader
reader = QImageReader(sys.argv[1])
reader.setScaledSize(QSize(1024, 1024))
sys.exit(not reader.read().save(sys.argv[2]))
"""


def app_environment(folder: Path) -> Path:
    """Its Python, with Holdfast's needs and no torch."""
    venv.create(folder, with_pip=True)
    python = folder / PROGRAMS.name / PYTHON.name
    llama_build.pip(python, "install", f"{ROOT}[app]")
    return python


def freeze(python: Path, work: Path, out: Path) -> None:
    icon = work / "holdfast.png"
    subprocess.run([python, "-c", _DRAW_ICON, ROOT / "resources" / "icon.svg", icon], check=True)
    places = ["--distpath", str(out), "--workpath", str(work), str(RECIPE / "holdfast.spec")]
    command = [str(python), "-m", "PyInstaller", "--noconfirm", *places]
    subprocess.run(command, check=True, env={**os.environ, "HOLDFAST_ICON": str(icon)})
    if sys.platform == "linux":
        app = out / "Holdfast"
        (app / "desktop").mkdir()
        shutil.copy(RECIPE / "install.sh", app)
        for file in ("holdfast.desktop", "holdfast.xml", ROOT / "resources" / "icon.svg"):
            shutil.copy(RECIPE / file, app / "desktop")


def wrap(work: Path, out: Path) -> None:
    """As the one file that people download."""
    name = (
        out / f"Holdfast-{VERSION}-{sys.platform.replace('darwin', 'macos')}-{platform.machine()}"
    )
    if sys.platform == "darwin":
        disk = work / "disk"
        shutil.rmtree(disk, ignore_errors=True)
        shutil.copytree(out / "Holdfast.app", disk / "Holdfast.app", symlinks=True)
        (disk / "Applications").symlink_to("/Applications")
        create = ["hdiutil", "create", "-ov", "-volname", "Holdfast", "-srcfolder", str(disk)]
        subprocess.run([*create, f"{name}.dmg"], check=True)
    elif sys.platform == "win32":
        compiler = shutil.which("iscc") or r"C:\Program Files (x86)\Inno Setup 6\ISCC.exe"
        defined = [f"/DVersion={VERSION}", f"/DApp={out / 'Holdfast'}", f"/DOut={out}"]
        subprocess.run([compiler, *defined, str(RECIPE / "holdfast.iss")], check=True)
    else:
        with tarfile.open(f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
            archive.add(out / "Holdfast", "Holdfast")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--reuse-llama",
        action="store_true",
        help="build from this Python's own packages, with the llama.cpp that they have; "
        "the app may then run only on CPUs like this one",
    )
    parser.add_argument("--no-gpu", action="store_true", help="leave out Vulkan or Metal")
    parser.add_argument(
        "--llama-source", type=Path, metavar="FOLDER", help="llama-cpp-python's source, unpacked"
    )
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "app", metavar="FOLDER")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="FOLDER")
    given = parser.parse_args()
    work, out = given.work.resolve(), given.out.resolve()
    work.mkdir(parents=True, exist_ok=True)
    try:
        python = Path(sys.executable)
        if not given.reuse_llama:
            if fault := "" if given.no_gpu else llama_build.vulkan_fault():
                say(fault)
                return 1
            python = app_environment(work / "environment")
            llama_build.install(python, work, given.llama_source, gpu=not given.no_gpu)
        freeze(python, work, out)
        wrap(work, out)
    except (subprocess.CalledProcessError, OSError) as error:
        say(f"The build failed: {error}")
        return 1
    say(f"The app is in {out}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
