"""A short random walk, and proof that its fence holds and that its detectors can fail."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.fakes.chat_server import ChatServer
from tests.walk.watch import Census, growth

FENCED = """
import subprocess, sys, urllib.request
from pathlib import Path
from tests.walk.fence import Fence

folder, own, other = sys.argv[1:]
fence = Fence(Path(folder, "inside"), own).put_up()
for attempt in (
    lambda: urllib.request.urlopen(own + "/models"),
    lambda: Path(folder, "inside", "kept").touch(),
    lambda: urllib.request.urlopen(other + "/models"),
    lambda: Path(folder, "stray").touch(),
    lambda: subprocess.run([sys.executable, "-V"]),
):
    try:
        attempt()
        print("done")
    except OSError:
        print("refused")
"""


def python(*arguments):
    root = Path(__file__).parents[2]
    return subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, text=True)


def walk(*options):
    return python("-m", "tests.benchmarks.random_walk", *options)


@pytest.mark.slow
def test_a_short_walk_meets_no_fault_and_no_warning():
    ended = walk("--steps", "150", "--counts", "0", "--untimed")
    assert ended.returncode == 0 and "150 steps" in ended.stdout, ended.stdout + ended.stderr


@pytest.mark.slow
def test_the_walk_finds_each_kind_of_fault_that_is_planted():
    ended = walk("--steps", "3", "--counts", "3", "--plant")
    assert ended.returncode == 1
    for found in ("ZeroDivisionError", "FOUND Qt warning: Planted", "FOUND stall"):
        assert found in ended.stdout
    for size in ("QObjects", "Python blocks", "resident MB", "open files"):
        assert f"FOUND growth: {size}" in ended.stdout


@pytest.mark.parametrize(
    ("second_half", "expected"),
    [
        ((100, 115, 130, 145, 160, 175), 30),
        ((100, 115, 930, 945, 960, 975), 30),
        ((100, 100, 900, 900, 900, 900), 0),
        ((100, 130, 160, 100, 130, 100), 0),
    ],
    ids=["a leak", "a leak and a jump", "a jump", "up and down"],
)
def test_only_steady_growth_counts(second_half, expected):
    sizes = (0, 20, 40, 60, 80, *second_half)
    counts = [Census(500 * number, size, b"") for number, size in enumerate(sizes)]
    assert growth(counts, lambda count: count.sizes) == expected


def test_the_fence_lets_through_only_its_own_folder_and_server(tmp_path, chat_server):
    with ChatServer() as other:
        ended = python("-c", FENCED, str(tmp_path), chat_server.url, other.url)
    assert ended.stdout.split() == ["done"] * 2 + ["refused"] * 3, ended.stderr
    assert len(chat_server.other_requests) == 1 and not other.other_requests
    assert not (tmp_path / "stray").exists()
