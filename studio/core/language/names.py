"""The names that people give to datasets, runs, setups and models."""

from collections.abc import Collection
from difflib import get_close_matches
from itertools import count

from studio.core.errors import HoldfastError
from studio.core.language.text import well_formed

LONGEST = 200


def checked(name: str, noun: str) -> str:
    """The name on one line and without stray spaces."""
    name = " ".join(well_formed(name).split())
    if not name:
        raise HoldfastError(f"A {noun} needs a name.")
    if len(name) > LONGEST:
        raise HoldfastError(f"A {noun}'s name can have at most {LONGEST} characters.")
    return name


def unused(wanted: str, taken: Collection[str]) -> str:
    """The wanted name, or else the first of "name 2", "name 3", ... that is free."""
    wanted = wanted[: LONGEST - 8].strip()
    if wanted not in taken:
        return wanted
    return next(name for n in count(2) if (name := f"{wanted} {n}") not in taken)


def unknown(name: str, noun: str, known: Collection[str]) -> HoldfastError:
    """The error for a name that nothing has, with the names that may have been meant."""
    near = get_close_matches(name, list(known)) or list(known)[:5]
    hint = "Did you mean " + " or ".join(f"“{each}”" for each in near) + "?"
    return HoldfastError(
        f"There is no {noun} named “{name}”. {hint if near else 'There are none yet.'}"
    )


def taken(name: str, noun: str) -> HoldfastError:
    return HoldfastError(f"There is already a {noun} named “{name}”. Choose another name.")
