# What goes into the app. Run it through packaging/build_app.py, which draws the icon first.
import ast
import os
import sys
from importlib.metadata import files
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parent.parent
ICON = None if sys.platform == "linux" else os.environ["HOLDFAST_ICON"]
sys.path[:0] = [str(ROOT), str(HERE)]
from licences import licence_files
from studio import __version__

LEFT_OUT = [
    # Several gigabytes. The app runs GGUF files instead.
    *("torch", "transformers", "accelerate", "tokenizers", "safetensors", "sympy", "networkx"),
    # Its library is under the GPL, which would then cover the whole app.
    "readline",
    # Development tools that an optional import would pull in.
    *("pytest", "hypothesis", "mypy", "setuptools", "fastapi", "uvicorn", "pip", "llama_cpp.server"),
    *("tkinter", "turtle", "turtledemo", "idlelib", "lib2to3", "ensurepip", "venv", "distutils"),
    *("test", "antigravity", "this", "pydoc_data", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *(f"PySide6.Qt{each}" for each in ("Qml", "Quick", "QuickWidgets", "Designer", "Sql", "Help")),
]
# Graphics drivers need the system's own, which may be newer than the build machine's.
SYSTEM_LIBRARIES = ("libvulkan.so", "vulkan-1.dll", "libstdc++.so", "libgcc_s.so", "libgbm.so")


def own_modules():
    """All of them, since screens, studies and formats are found by name."""
    for path in (ROOT / "studio").rglob("*.py"):
        if not path.stem.startswith(("torch_", "__main__")):
            yield ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def imported_by_plugins():
    """The built-in scorers go in as source files, which PyInstaller does not read."""
    for path in (ROOT / "plugins").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def llama_libraries():
    """In one folder, where the worker looks. A wheel keeps the loadable backends elsewhere."""
    found = {}
    for file in sorted(files("llama_cpp_python"), key=lambda each: each.parts[0] == "llama_cpp"):
        unused = "mtmd" in file.name or "common" in file.name
        if {".so", ".dll", ".dylib"} & set(file.suffixes) and not unused:
            found[file.name] = (str(file.locate()), "llama_cpp/lib")
    return list(found.values())


def folder(source, target):
    paths = (p for p in (ROOT / source).rglob("*") if p.is_file() and p.suffix != ".pyc")
    return [(str(p), str(Path(target) / p.parent.relative_to(ROOT / source))) for p in paths]


analysis = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    binaries=llama_libraries(),
    datas=[
        *folder("resources", "studio/_shipped/resources"),
        *folder("plugins", "studio/_shipped/plugins"),
        *folder("studio/store/migrations", "studio/store/migrations"),
        *collect_data_files("chardet"),
        *(
            file
            for material in ROOT.glob("studio/studies/*/material")
            for file in folder(material, material.relative_to(ROOT))
        ),
        *collect_data_files("langdetect"),
        *collect_data_files("genai_prices"),
        *copy_metadata("genai_prices"),
        *copy_metadata("huggingface_hub"),
    ],
    hiddenimports=[
        *own_modules(),
        *imported_by_plugins(),
        # Its compiled modules import one another, and their shared library, out of sight.
        *collect_submodules("chardet"),
        *(each.name.partition(".")[0] for each in files("chardet") if "__mypyc" in each.name),
        *collect_submodules("sacrebleu.tokenizers"),
        *collect_submodules("huggingface_hub", lambda name: ".cli" not in name),
        # A user's plugin may import any of the standard library.
        *(name for name in sys.stdlib_module_names if name[0] != "_" and name not in LEFT_OUT),
    ],
    excludes=LEFT_OUT,
)
binaries = [each for each in analysis.binaries if not each[0].startswith(SYSTEM_LIBRARIES)]
modules = [name for name, *_ in analysis.pure]
licences = [(str(place), str(source), "DATA") for place, source in licence_files(modules)]
archive = PYZ(analysis.pure)


def program(name, console):
    options = {"name": name, "console": console, "icon": ICON, "upx": False}
    return EXE(archive, analysis.scripts, exclude_binaries=True, **options)


programs = [program("holdfast", console=sys.platform != "darwin")]
if sys.platform == "win32":
    # One program cannot both print to a terminal and start without one.
    programs.append(program("holdfast-window", console=False))
collected = COLLECT(*programs, binaries, analysis.datas, licences, name="Holdfast", upx=False)

if sys.platform == "darwin":
    KIND = "studio.holdfast.bundle"
    BUNDLE(
        collected,
        name="Holdfast.app",
        icon=ICON,
        bundle_identifier="studio.holdfast.app",
        version=__version__,
        info_plist={
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Holdfast bundle",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [KIND],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": KIND,
                    "UTTypeDescription": "Holdfast bundle",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["holdfast"]},
                }
            ],
        },
    )
