"""Which setup is before, and which is after."""

from collections.abc import Sequence

from studio.core.results.table import SetupInfo


def usual_pair(lines: Sequence[SetupInfo], before: str = "", after: str = "") -> tuple[str, str]:
    """Before and after, where one or both are not named: the oldest run's and the newest's.

    Across runs, a setup goes with its namesake.
    """
    by_age = sorted(lines, key=lambda line: line.created)
    named = {line.name: line for line in lines}

    def partner(name: str, others: list[SetupInfo]) -> str:
        line = named.get(name)
        others = [each for each in others if each.name != name]
        twins = [each for each in others if line and each.setup.name == line.setup.name]
        return (twins or others)[0].name

    if not before and not after:
        oldest = [line for line in by_age if line.run == by_age[0].run]
        later = {line.setup.name for line in by_age[len(oldest) :]}
        before = next((line for line in oldest if line.setup.name in later), oldest[0]).name
    before = before or partner(after, by_age)
    return before, after or partner(before, by_age[::-1])
