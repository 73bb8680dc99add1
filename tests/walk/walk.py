"""The walk itself: one random move after another, each in a turn of the real event loop."""

import math
import random
import re
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMenu
from shiboken6 import isValid

from studio.gui import places
from studio.gui.tasks import Loader
from tests.walk.moves import Moves
from tests.walk.watch import take_census

_ROUND = (
    *(places.Studies(), places.Datasets("desk"), places.Models("Mine"), places.NewRun("desk")),
    *(places.Runs(), places.Results("first"), places.Replay("first", "Mine", "upset")),
    places.Home(),
)


class Walk(QObject):
    """A generator that yields to the event loop, since a task could not open a nested one."""

    def __init__(self, window, world, files, watch, given, after_step):
        super().__init__(window)
        self.window, self.world, self.watch, self.given = window, world, watch, given
        self.chance = random.Random(given.seed)
        self.moves = Moves(window, self.chance, files, world)
        self.tried, self.seen, self.counts = Counter(), Counter(), []
        self.steps = self.steps_with_a_run = 0
        self._after_step = after_step
        self._script = self._walk()
        self._beat = QTimer(self, singleShot=True, interval=6, timerType=Qt.TimerType.PreciseTimer)
        self._beat.timeout.connect(self._advance)
        self._beat.start()

    def _advance(self):
        self.watch.clock_off()
        try:
            act = next(self._script)
        except Exception as error:
            if not isinstance(error, StopIteration):
                self.watch.caught(error)
            self.window.close()
            return
        self._beat.start()
        self.watch.clock_on()
        try:
            if act:
                act()
        except Exception as error:
            self.watch.caught(error)

    def _walk(self):
        yield from self._settle(30)
        every = max(self.given.steps // self.given.counts, 1) if self.given.counts else math.inf
        while self.steps < self.given.steps:
            yield self._choose().act
            yield None
            # Otherwise the next move races with whatever this one began.
            if self.chance.random() < 0.75:
                yield from self._settle(1)
            self._after_step(self)
            if self.steps % every == 0:
                yield from self._count()

    def _choose(self):
        top = self.moves.top()
        where = type(self.window.navigator.current if top is self.window else top).__name__
        moves = self.moves.possible(top)
        keys = [
            re.sub(r"\d+", "", m.name if "window:" in m.name else where + m.name) for m in moves
        ]
        # What has been tried least is likeliest, which takes the walk to the far corners.
        weights = [
            move.weight * (1 + 8 / (1 + self.tried[key]))
            for move, key in zip(moves, keys, strict=True)
        ]
        [index] = self.chance.choices(range(len(moves)), weights)
        move = moves[index]
        self.tried[keys[index]] += 1
        self.seen[where] += 1
        self.steps += 1
        self.steps_with_a_run += self.world.workspace.runs.busy
        self.watch.trail[:] = (
            *self.watch.trail[-9:],
            f"{self.steps} {where}: {move.name} {move.detail}",
        )
        if self.given.trace:
            print(self.watch.trail[-1], file=sys.stderr, flush=True)
        return move

    def _settle(self, seconds):
        end = time.monotonic() + seconds
        for _ in range(2):
            yield None
            loaders = self.window.findChildren(Loader)
            while time.monotonic() < end and any(each.loading for each in loaders):
                yield None

    def _count(self):
        """Put the workspace and each screen as they were at the last count, and count again."""
        self.watch.trail.append(f"{self.steps} going back to the start")
        end = time.monotonic() + 60
        while (top := self.moves.top()) is not self.window:
            assert time.monotonic() < end, f"{top} will not close"
            # One that asks before it discards an edit is answered yes.
            asks = isinstance(top, QDialog) and isinstance(top.parent(), QDialog)
            yield top.accept if asks and type(top).__name__ == "PromptDialog" else top.close
            yield from self._settle(1)
        with ThreadPoolExecutor(1) as thread:
            reset = thread.submit(self.world.reset)
            while not reset.done():
                yield None
        reset.result()
        yield lambda: self.window.resize(1280, 720)
        for place in _ROUND:
            self.watch.trail.append(f"{self.steps} going to {place}")
            yield lambda place=place: self.window.context.go(place)
            yield from self._settle(30)
            yield from self._settle(30)
            # A menu keeps the entries that it last showed.
            for menu in self.window.navigator.current.findChildren(QMenu):
                if isValid(menu) and not isinstance(menu.parent(), QMenu):
                    yield menu.aboutToShow.emit
        while top := QApplication.activeModalWidget():
            yield top.close
            yield None
        self.counts.append(take_census(self.steps))
