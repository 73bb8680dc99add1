"""The longest gap in the window's event loop while it is busy, and the time from launch to usable.

Needs a display, or QT_QPA_PLATFORM=offscreen. Beside each gap stands the most CPU time that the
UI thread used in one, which other programs on the machine cannot inflate.
"""

import asyncio
import csv
import os
import subprocess
import sys
import time
from statistics import median

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractScrollArea, QApplication

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.model import Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.gui import app, places
from studio.gui.dialogs import with_progress
from studio.gui.results.showing import Showing
from studio.gui.tasks import Loader
from tests.benchmarks.explore import add_large_run
from tests.benchmarks.harness import compare, options, scratch_workspace
from tests.fakes import results
from tests.fakes.chat_server import chat_server_process

LAUNCH = """
import asyncio, sys
from studio.gui import app, tasks
class Watched(app.MainWindow):
    def show(self):
        super().show()
        self.watching = asyncio.ensure_future(self.watch())
    async def watch(self):
        self.repaint()
        await asyncio.sleep(0)
        print("usable", flush=True)
        while any(each.loading for each in self.findChildren(tasks.Loader)):
            await asyncio.sleep(0.01)
        print("filled", flush=True)
        self.close()
app.MainWindow = Watched
from studio.launch import main
sys.exit(main())
"""


def launch(until):
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", LAUNCH], stdout=subprocess.PIPE, text=True
    ) as child:
        times = {line.strip(): time.perf_counter() - start for line in child.stdout}
    return times[until]


async def longest_gap(work):
    """In milliseconds: by the clock, and by the UI thread's own CPU time."""
    beats = [(time.perf_counter(), time.thread_time())]
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append((time.perf_counter(), time.thread_time())))
    timer.start()
    await work
    await asyncio.sleep(0.05)
    timer.stop()
    return np.diff(beats, axis=0).max(axis=0) * 1000


class Session:
    def __init__(self, window, url, given):
        self.window, self.url, self.given = window, url, given
        self.workspace = window.context.workspace
        self.folder = self.workspace.path.parent

    async def go(self, place):
        self.window.context.go(place)
        await self.settle()

    async def settle(self):
        for _ in range(3):
            await asyncio.sleep(0.03)
            while any(each.loading for each in self.window.findChildren(Loader)):  # noqa: ASYNC110
                await asyncio.sleep(0.03)

    async def every_chart(self, _):
        await self.go(places.Results("large", state=Showing(("large",), exploring=True)))
        screen = self.window.navigator.current
        for listed in screen.board.views:
            screen.explorer.panel.chosen.emit(listed)
            await self.settle()

    async def live_run(self, name, beside=()):
        def create():
            model = self.workspace.models.resolve(f"api:echo@{self.url}")
            self.workspace.runs.create("chats", Plan((Setup("echo", model),)), name)
            self.workspace.runs.start(name)

        await asyncio.to_thread(create)
        await self.go(places.Results(name, state=Showing((name, *beside))))
        await asyncio.to_thread(self.workspace.runs.wait)
        assert self.window.navigator.current.board.chart.series

    async def live_run_beside_large(self, name):
        await self.live_run(name, ("large",))

    async def import_csv(self, name):
        await self.go(places.Datasets())
        load = self.workspace.datasets.import_file
        path = self.folder / "messages.csv"
        await with_progress(self.window, "Importing", lambda p: load(path, name, progress=p))
        await self.settle()

    async def export_bundle(self, name):
        await self.go(places.Results("large"))
        export, path = self.workspace.sharing.export, self.folder / f"{name}.holdfast"
        await with_progress(self.window, "Exporting", lambda p: export("large", path, progress=p))

    async def open_replay(self, _):
        await self.go(places.Replay("long", "A", "c0", turn=1))

    async def scroll_replay(self, _):
        areas = self.window.navigator.current.findChildren(QAbstractScrollArea)
        bar = max((area.verticalScrollBar() for area in areas), key=lambda each: each.maximum())
        for step in range(201):
            bar.setValue(bar.maximum() * step // 200)
            await asyncio.sleep(0.016)

    async def measure(self):
        await self.settle()
        phases = {
            "live run": self.live_run,
            "every chart of a million scores": self.every_chart,
            "live run drawn with a million scores": self.live_run_beside_large,
            "import": self.import_csv,
            "export": self.export_bundle,
            "opening 200 turns": self.open_replay,
            "scrolling 200 turns": self.scroll_replay,
        }
        for title, phase in phases.items():
            if self.given.only in title:
                if phase == self.scroll_replay:
                    await self.open_replay(title)
                rounds = range(self.given.rounds)
                wall, own = np.array([await longest_gap(phase(f"{title} {n}")) for n in rounds]).T
                print(
                    f"{title}: longest gap {median(wall):.0f} ms "
                    f"({min(wall):.0f} to {max(wall):.0f}); "
                    f"UI thread's CPU {median(own):.0f} ms ({min(own):.0f} to {max(own):.0f})",
                    flush=True,
                )


def fill(workspace, scale):
    add_large_run(workspace, scale)
    outcomes = results.fading(np.random.default_rng(0), 1, 200, [0.95] * 10, [0.003] * 10)
    results.store(workspace, "long", results.table(outcomes), asks="Tell me about tents. " * 20)
    turns = tuple(Turn("Is the tent in stock? " * (turn + 1)) for turn in range(8))
    chats = [Conversation(f"chat {at}", turns) for at in range(max(round(500 * scale), 1))]
    rules = tuple(
        Rule(f"r{n}", f"At most {n} words", "length", {"at_most": n}) for n in range(10, 60, 10)
    )
    workspace.datasets.add("chats", Content(chats, RuleSet(rules)))
    with (workspace.path.parent / "messages.csv").open("w", newline="") as file:
        messages = range(round(200_000 * scale))
        rows = ((at // 10, ("user", "assistant")[at % 2], f"Message {at}. " * 8) for at in messages)
        csv.writer(file).writerows([("conversation_id", "role", "content"), *rows])


def main(arguments):
    parser = options(__doc__)
    parser.add_argument("--only", default="", help="only the phases with this in their name")
    given = parser.parse_args(arguments)
    with scratch_workspace() as workspace, chat_server_process(0.2) as url:
        fill(workspace, given.scale)
        os.environ["HOLDFAST_WORKSPACE"] = str(workspace.path)
        os.environ["XDG_DATA_HOME"] = str(workspace.path.parent)
        if given.only in "launch":
            # An installed program has its bytecode, which a checkout may be forbidden to write.
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
            os.environ["PYTHONPYCACHEPREFIX"] = str(workspace.path.parent / "bytecode")
            launch("filled")
            for until in ("usable", "filled"):
                compare({f"launch to {until}": lambda until=until: launch(until)}, given.rounds)

        class Measured(app.MainWindow):
            def show(self):
                self.resize(1280, 720)
                super().show()
                self.task = asyncio.ensure_future(Session(self, url, given).measure())
                self.task.add_done_callback(lambda _: self.close())
                shown.append(self.task)

        shown = []
        app.MainWindow = Measured
        assert QApplication.instance() is None
        app.main()
        shown[0].result()
