"""Timing Holdfast and its peers in turn, and reporting the ratio of medians with the spread."""

import argparse
import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil


def options(description):
    """A parser with the options that every benchmark has."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=3, help="times that each side is measured")
    parser.add_argument("--scale", type=float, default=1.0, help="size, as a multiple of the usual")
    return parser


@contextmanager
def scratch_workspace():
    from studio.workspace import Workspace

    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder) / "w.db") as workspace:
        yield workspace


def cpu_time():
    """Seconds of CPU used by this process and all that it started, whatever else runs."""
    living = psutil.Process().children(recursive=True)
    return sum(os.times()[:4]) + sum(sum(each.cpu_times()[:4]) for each in living)


CLOCKS = {"wall": time.perf_counter, "cpu": cpu_time}


def seconds(work, clock="wall"):
    start = CLOCKS[clock]()
    work()
    return CLOCKS[clock]() - start


def compare(sides, rounds=3, unit="s"):
    """Measure each of {name: function giving one figure} in turn. The first is Holdfast."""
    figures = {name: [] for name in sides}
    for _ in range(rounds):
        for name, measure in sides.items():
            figures[name].append(measure())
    first, ours = next(iter(figures.items()))
    for name, found in figures.items():
        line = f"{name}: {median(found):,.4g} {unit} ({min(found):,.4g} to {max(found):,.4g})"
        if name != first:
            ratios = [mine / theirs for mine, theirs in zip(ours, found, strict=True)]
            line += (
                f"; {first} over it: {median(ours) / median(found):.2f}"
                f" ({min(ratios):.2f} to {max(ratios):.2f})"
            )
        print(line, flush=True)
    return figures
