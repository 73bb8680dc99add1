"""When a run that stops once it is clear looks at its figures, and whether they are."""

from collections.abc import Iterator

from studio.analysis.comparing import comparison
from studio.analysis.statistics import sequential
from studio.analysis.statistics.intervals import ALPHA
from studio.core.progress import Progress
from studio.core.run import Run
from studio.store.arrays.score_table import TableReader
from studio.store.content import browsing, conversations
from studio.store.database import Database
from studio.store.execution import calls, runs

_FIRST_LOOK = 10
_FEWEST_MORE = 5
_GROWTH = 0.2
"""Looks thin out as a run grows, since each loads its local models again."""


def looks(db: Database, run: Run) -> list[int]:
    """After how many conversations, short of all. Each ends a group, and none is behind a call."""
    outline = browsing.outline(db, run.conversations_version)[: run.plan.limit]
    ends = [at for at in range(1, len(outline)) if outline[at][1] != outline[at - 1][1]]
    setups = runs.setup_rows(db, run.id).values()
    asked = {row for setup in setups for row, _ in calls.finals_by_thread(db, setup)}
    rows = conversations.rows_of(db, run.conversations_version)
    begun = max((at for at, row in enumerate(rows, 1) if row in asked), default=0)
    return [ends[groups - 1] for groups in schedule(len(ends)) if ends[groups - 1] >= begun]


def schedule(most: int) -> Iterator[int]:
    """After how many groups."""
    groups = _FIRST_LOOK
    while groups <= most:
        yield groups
        groups += max(_FEWEST_MORE, round(groups * _GROWTH))


def is_clear(reader: TableReader, run: Run) -> bool:
    """Whether some setup is ahead of each of the others, or as good as makes no difference."""
    table, view = reader.read(run, Progress()), run.about.headline
    names = [line.name for line in table.lines]
    alpha = ALPHA / max(len(names) * (len(names) - 1) // 2, 1)

    def leads(one: str, other: str) -> bool:
        found = comparison.compare(table, other, one, view, limit=0, alpha=alpha)
        gap, lower = found.gap, comparison.for_whole_setups(view.measure).better == "lower"
        ahead = gap.clear and ((gap.difference or 0) < 0) == lower
        return ahead or (found.unit == "share" and sequential.is_negligible(gap))

    return len(names) > 1 and any(
        all(leads(one, other) for other in names if other != one) for one in names
    )
