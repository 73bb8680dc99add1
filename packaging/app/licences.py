"""The licence texts that must travel with the app, for whatever went into it."""

import re
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import files, packages_distributions
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
_NAMES = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def licence_files(modules: Iterable[str]) -> Iterator[tuple[Path, Path]]:
    """Each text's place in the app, and where it is now."""
    folder = Path("licences")
    yield folder / "Holdfast.txt", ROOT / "LICENSE"
    yield folder / "credits.md", ROOT / "docs" / "reference" / "credits.md"
    # Qt's wheels hold no text of their licence, which is the first of these on top of the second.
    for name in ("LGPL-3.0.txt", "GPL-3.0.txt"):
        yield folder / "Qt" / name, HERE / name
    library = Path(sysconfig.get_path("stdlib"))
    for text in (library / "LICENSE.txt", library.parent / "LICENSE.txt"):
        if text.exists():
            yield folder / "Python.txt", text
    owners = packages_distributions()
    packages = {module.partition(".")[0] for module in modules} - {"studio"}
    for owner in sorted({name for package in packages for name in owners.get(package, ())}):
        for file in files(owner) or ():
            if _NAMES.search(file.name) and file.suffix not in (".py", ".pyc"):
                yield folder.joinpath(owner, *file.parts[1:]), Path(str(file.locate()))
