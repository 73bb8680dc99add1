import numpy as np
import pytest

from studio.analysis.gate import Gate
from studio.core.errors import HoldfastError
from tests.fakes import results


def test_a_drop_that_missing_verdicts_could_explain_does_not_pass(failures):
    now, before = broken(8, of=400), broken(0, of=400)
    now[390:] = before[390:] = results.CUT
    assert failures(now, before).startswith("Cannot be called")


def broken(count, of=100, value=0, rules=1):
    """One turn each. The first rule has this value in the first so many conversations."""
    outcomes = np.ones((of, 1, rules))
    outcomes[:count, 0, 0] = value
    return outcomes


@pytest.fixture
def failures(workspace):
    def check(now, before=None, asks="Question", finished=True, **gate):
        results.store(workspace, "now", results.table(now, finished=finished), asks=asks)
        if before is not None:
            results.store(workspace, "before", results.table(before))
        gate = Gate(baseline=None if before is None else "before", **gate)
        return " ".join(r.text for r in workspace.results.check("now", gate) if not r.passed)

    return check


@pytest.mark.parametrize(
    ("now", "gate", "failure"),
    [
        (broken(10), {"at_least": 0.9}, ""),
        (broken(11), {"at_least": 0.9}, "89.00%, under 90%"),
        ({"A": broken(0), "B": broken(50)}, {"at_least": 0.9}, "B: rules kept 50.00%"),
        (broken(20, rules=2), {"at_least": 0.9}, ""),
        (broken(20, rules=2), {"at_least": 0.9, "measure": "all_kept"}, "80.00%"),
        (
            broken(100, value=results.ERROR),
            {"at_least": 0, "most_missing": 1},
            "nothing was scored",
        ),
        (broken(100, value=results.NA), {"at_least": 0}, "nothing was scored"),
        (broken(5, value=results.CUT), {"at_least": 1}, ""),
        (broken(6, value=results.CUT), {"at_least": 1}, "6% of its checks have no verdict"),
        (broken(60, value=results.NA), {"at_least": 1}, ""),
        (broken(0), {"at_least": 0, "finished": False}, "has not finished"),
    ],
)
def test_a_threshold_passes_only_what_is_known_to_reach_it(failures, now, gate, failure):
    found = failures(now, **gate)
    assert failure in found and bool(found) == bool(failure)


def offset():
    """The first rule falls by as much as the second rises."""
    return broken(30, rules=2), broken(30, rules=2)[:, :, ::-1]


@pytest.mark.parametrize(
    ("now", "before", "asks", "failure"),
    [
        # By the sign test, 3 changes all one way happen once in 4 times, and 15 once in 16,384.
        (broken(13), broken(10), "Question", ""),
        (broken(25), broken(10), "Question", "A real drop"),
        (broken(10), broken(25), "Question", ""),
        (*offset(), "Question", "“0” fell from 100% to 70%"),
        (broken(5, of=5), broken(0, of=5), "Question", "fewer than 6"),
        (broken(0), broken(0), "Other words", "cannot be compared"),
        (broken(0), broken(100, value=results.ERROR), "Question", "cannot be compared"),
    ],
)
def test_only_a_real_drop_fails_or_one_that_could_not_be_seen(failures, now, before, asks, failure):
    found = failures(now, before, asks)
    assert failure in found and bool(found) == bool(failure)


@pytest.mark.parametrize("share", [90, -0.1, float("nan")])
def test_a_threshold_that_is_no_share_is_refused(share):
    with pytest.raises(HoldfastError, match="from 0 to 1"):
        Gate(share)
