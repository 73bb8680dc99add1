"""A million scores: opening and refiltering a chart, with its intervals, against one GROUP BY."""

import sqlite3
import time
from contextlib import closing

import numpy as np

from studio.core.results.view import Filter, View
from studio.workspace import Workspace
from tests.benchmarks.harness import compare, options, scratch_workspace
from tests.fakes import results

# It gives no intervals, and takes every score to be the effective one.
GROUP_BY = """SELECT setup_id, turn, avg(value), count(*)
              FROM scores JOIN calls ON calls.id = call_id
              WHERE status = 0 AND final AND branch = '' GROUP BY setup_id, turn"""
REFILTERED = View(filters=(Filter("topic", ("a", "b")), Filter("rule", ("1", "2", "3", "5", "8"))))


def add_large_run(workspace, scale=1.0, name="large"):
    """2 setups x 5,000 conversations x 10 turns x 10 rules, with 2% of the replies cut off."""
    rng, count = np.random.default_rng(0), max(round(5000 * scale), 1)
    outcomes = {}
    for setup, fall in (("A", 0.01), ("B", 0.03)):
        outcomes[setup] = results.fading(rng, count, 10, np.linspace(0.8, 1, 10), [fall] * 10)
        outcomes[setup][rng.random((count, 10)) < 0.02] = results.CUT
    tags = [{"topic": "abc"[at % 3]} for at in range(count)]
    return results.store(workspace, name, results.table(outcomes, tags=tags))


def main(arguments):
    parser = options(__doc__)
    parser.add_argument("--cpu", action="store_true", help="time by CPU, for a busy machine")
    given = parser.parse_args(arguments)
    clock = time.process_time if given.cpu else time.perf_counter

    def timed(work):
        start = clock()
        work()
        return clock() - start

    with scratch_workspace() as workspace, closing(sqlite3.connect(workspace.path)) as bare:
        add_large_run(workspace, given.scale)
        print(f"{bare.execute('SELECT count(*) FROM scores').fetchone()[0]:,} scores")
        ours = [p.mean for s in workspace.results.chart("large").series for p in s.points]
        assert np.allclose(ours, [row[2] for row in bare.execute(GROUP_BY)])

        def unpacked():
            with bare:
                bare.execute("DELETE FROM packed_rows")
            return cold()

        def withdrawn():
            workspace.review.override("large", 1, "r0", kept=False)
            workspace.review.withdraw("large", 1, "r0")
            return cold()

        def cold():
            with Workspace(workspace.path) as fresh:
                return timed(lambda: fresh.results.chart("large"))

        def warm(view):
            return lambda: timed(lambda: workspace.results.chart("large", view))

        def peer():
            return timed(lambda: bare.execute(GROUP_BY).fetchall())

        # A run packs its rows as it ends. These went in by plain SQL, so the first opening does.
        compare({"open and pack": unpacked, "GROUP BY": peer}, given.rounds)
        compare({"open, nothing in memory": cold, "GROUP BY": peer}, given.rounds)
        compare({"open after a withdrawn correction": withdrawn, "GROUP BY": peer}, given.rounds)
        compare({"refilter": warm(REFILTERED), "GROUP BY": peer}, given.rounds)
        others = {each.view.title: warm(each.view) for each in workspace.results.views("large")}
        others["findings"] = lambda: timed(lambda: workspace.results.findings("large"))
        others["comparison"] = lambda: timed(lambda: workspace.results.compare("large", "A", "B"))
        others["conversations"] = lambda: timed(lambda: workspace.results.evidence("large"))
        for name, measure in others.items():
            compare({name: measure}, given.rounds)
