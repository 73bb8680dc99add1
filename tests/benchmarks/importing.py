"""A CSV of a million messages, against `csv` into `executemany`; also memory and scaling."""

import csv
import multiprocessing
import random
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from studio.datasets.search import SearchFilter
from tests.benchmarks.harness import compare, options, scratch_workspace

MESSAGES = 10


def write_chats(path, conversations):
    """Messages of 12 and 40 words, with twenty conversations interleaved at a time."""
    chance = random.Random(0)
    words = [
        "".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 8))) for _ in range(9000)
    ]
    words += ["so,", "café", '"yes"', "end.\n"] * 20
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["Chat ID", "Speaker", "Message", "Channel"])
        for start in range(0, conversations, 20):
            for at in range(MESSAGES):
                speaker, length = (("Customer", 12), ("Agent", 40))[at % 2]
                for chat in range(start, min(start + 20, conversations)):
                    text = " ".join(chance.choices(words, k=length))
                    rows.writerow([f"{chat:07}", speaker, text, ("web", "app")[chat % 2]])


def _timed(clock, work):
    start = clock()
    work()
    return clock() - start


def _peak_megabytes():
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def ours(path, clock):
    with scratch_workspace() as workspace:
        datasets = workspace.datasets
        figures = {"import": _timed(clock, lambda: datasets.import_file(path, "d"))}
        figures["peak MB"] = _peak_megabytes()
        everything = datasets.browsing.search("d")
        assert everything.dataset.turn_count == len(everything) * MESSAGES // 2
        first = datasets.browsing.page(everything, 0, 1)[0]
        for name, work in {
            "preview": lambda: datasets.importing.preview(path),
            "last page": lambda: datasets.browsing.page(everything, len(everything) - 100, 100),
            "search": lambda: datasets.browsing.search("d", SearchFilter("café")),
            "filter by tag": lambda: datasets.browsing.search(
                "d", SearchFilter(tags={"Channel": "app"})
            ),
            "summary": lambda: datasets.browsing.summary("d"),
            "edit": lambda: datasets.editing.remove_conversations("d", [first.id]),
        }.items():
            figures[name] = _timed(clock, work)
    return figures


def bare(path, clock):
    def work():
        with path.open(newline="", encoding="utf-8") as file, db:
            db.execute("CREATE TABLE messages (chat, speaker, message, channel)")
            db.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", csv.reader(file))

    with (
        tempfile.TemporaryDirectory() as folder,
        closing(sqlite3.connect(Path(folder, "b.db"))) as db,
    ):
        return {"import": _timed(clock, work)}


def main(arguments):
    parser = options(__doc__)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    given = parser.parse_args(arguments)
    clock = time.process_time if given.cpu else time.perf_counter
    kept = {}

    def measure(side, path):
        # A process of its own, so that the peak of memory is this import's alone.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            figures = pool.submit(side, path, clock).result()
        kept.setdefault((side, path), []).append(figures)
        return figures["import"]

    with tempfile.TemporaryDirectory() as folder:
        size = round(100_000 * given.scale)
        write_chats(whole := Path(folder, "whole.csv"), size)
        write_chats(tenth := Path(folder, "tenth.csv"), size // 10)
        print(f"{size * MESSAGES:,} messages, {whole.stat().st_size / 1e6:,.0f} MB")
        sides = {
            "Holdfast": partial(measure, ours, whole),
            "csv into executemany": partial(measure, bare, whole),
            "Holdfast on a tenth": partial(measure, ours, tenth),
        }
        compare(sides, given.rounds)
    rounds = kept[ours, whole]
    for name in list(rounds[0])[1:]:
        print(f"{name}: {median(each[name] for each in rounds):,.3g}{'' if 'MB' in name else ' s'}")
