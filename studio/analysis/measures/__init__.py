"""The measures. A new one is a module beside these, and an entry below."""

from functools import cache

from studio.analysis.measures import checks, courses, effort, opinions, survival
from studio.analysis.measures.contract import Measure
from studio.core import study_parts
from studio.core.errors import HoldfastError

_USUAL = (
    checks.KEPT,
    checks.ALL_KEPT,
    survival.UNBROKEN,
    courses.FLAWLESS,
    courses.FIRST_BREAK,
    courses.HOLD,
    courses.FLIPS,
    courses.RECOVERY,
    checks.AGREEMENT,
    checks.SPREAD,
    checks.MIX,
    opinions.OPINION_RIGHT,
    effort.CALLS,
    effort.SECONDS,
)


@cache
def by_name() -> dict[str, Measure]:
    """The usual ones, and then the studies' own."""
    own = (measure for module in study_parts.modules("measures") for measure in module.MEASURES)
    return {measure.name: measure for measure in (*_USUAL, *own)}


def find(name: str) -> Measure:
    if name not in by_name():
        raise HoldfastError(f"There is no measure “{name}”. Use one of {', '.join(by_name())}.")
    return by_name()[name]
