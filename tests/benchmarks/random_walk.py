"""A seeded random walk over the window's actions, with a run going on.

It fails on an exception, a Qt warning, a stall, or steady growth in memory, QObjects or open files.
The seed fixes the choices, but what is on offer also depends on how far the run has got.
"""

import argparse
import faulthandler
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.fakes.chat_server import ChatServer
from tests.walk.fence import Fence

_FULL = 10_000
"""A shorter walk may grow as much in all as this one may, since its caches are still filling."""


def _options(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=_FULL)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--counts", type=int, default=20, help="times that memory is counted")
    parser.add_argument("--untimed", action="store_true", help="let stalls pass")
    parser.add_argument("--trace", action="store_true", help="print each step")
    parser.add_argument("--plant", action="store_true", help="plant one of each kind of fault")
    return parser.parse_known_args(arguments)[0]


def _plant(walk):
    from PySide6.QtCore import QObject, QTimer, qWarning

    def stall():
        end = time.thread_time() + 0.3
        while time.thread_time() < end:
            pass

    for _ in range(3000 if walk.steps < 5 else 1):
        leaked = QObject(walk.window)
        leaked.ballast = [bytearray(100) for _ in range(100)]
    for _ in range(30 if walk.steps < 5 else 0):
        leaked.ballast.append(os.open(__file__, os.O_RDONLY))
    if walk.steps == 1:
        for fault in (lambda: 1 / 0, lambda: qWarning("Planted"), stall):
            QTimer.singleShot(0, fault)


def _take(given, folder, server):
    from studio.gui import app
    from studio.workspace import Workspace
    from tests.walk import world
    from tests.walk.walk import Walk
    from tests.walk.watch import Watch

    server.reply = world.answer
    with Workspace() as workspace:
        world.fill(workspace, server.url)
        files = world.lay_out_files(workspace, folder / "files")
    server.latency = 0.2
    watch, walks = Watch(timed=not given.untimed), []

    class Walked(app.MainWindow):
        def welcome(self):
            super().welcome()
            self.world = world.World(self.context.workspace, folder, server.url)
            self.world.start()
            after_step = _plant if given.plant else lambda _: None
            walks.append(Walk(self, self.world, files, watch, given, after_step))

        async def wind_down(self):
            self.world.stop()
            await super().wind_down()

    watch.start()
    app.MainWindow = Walked
    app.main()
    return walks[0]


def _report(walk, given):
    from tests.walk.watch import MOST_GROWTH, STALL_MS, growth

    watch, counts = walk.watch, walk.counts
    watch.trail.clear()
    print(f"{walk.steps:,} steps from seed {given.seed}, {walk.steps_with_a_run:,} during a run")
    print(f"{len(walk.tried):,} different moves, in:", dict(walk.seen.most_common()))
    turns = sorted(watch.turns.elements())
    stalls = sum(spent > STALL_MS for spent in turns)
    print(
        f"UI thread's CPU in one turn: {turns[len(turns) * 999 // 1000]} ms at the 99.9th "
        f"percentile, {turns[-1]} ms at most; {stalls} of {len(turns):,} over {STALL_MS}"
    )
    for name, most in MOST_GROWTH.items() if len(counts) > 2 else ():
        slope = growth(counts, lambda count, name=name: count.sizes[name])
        print(f"{name}: {slope:+,.1f} in 1,000 steps;", *(f"{c.sizes[name]:,.0f}" for c in counts))
        if slope > most * max(1, _FULL / walk.steps):
            a, b = counts[(len(counts) - 1) // 2], counts[-1]
            more = b.kinds - a.kinds if name == "QObjects" else b.objects - a.objects
            watch.note("growth", f"{name}, most of all {more.most_common(20)}")
    return not watch.found and walk.steps == given.steps


def main(arguments):
    given = _options(arguments)
    faulthandler.enable()
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # The fence cannot be taken down, so the walk has a process to itself.
    if __name__ != "__main__":
        command = [sys.executable, "-m", __name__, *arguments]
        # glibc keeps what each thread's largest job freed, which would pass for a leak.
        settings = os.environ | {"MALLOC_ARENA_MAX": "1"}
        if code := subprocess.run(command, cwd=Path(__file__).parents[2], env=settings).returncode:
            sys.exit(code)
        return
    with tempfile.TemporaryDirectory() as folder, ChatServer(log=False) as server:
        fence = Fence(folder, server.url).put_up()
        walk = _take(given, fence.folder, server)
        for path in fence.strays:
            walk.watch.note("stray write", path)
        print("The fence refused:", dict(fence.refused))
        clean = _report(walk, given)
    sys.exit(0 if clean else 1)


if __name__ == "__main__":
    main(sys.argv[1:])
