"""Each release's API, commands and JSON fields: a later version may only add to them."""

import pytest

import studio.workspace
from tests.compatibility import surface
from tests.compatibility.make import FOLDER, fill

CHANGED = {
    # A report or a PDF is masked unless someone asks for its whole text.
    "python Terms defaults text to 'whole'",
    "holdfast export defaults --text to 'whole'",
    # It is still live, but for a benchmark whose earlier turns are a given history.
    "holdfast run defaults --history to 'live'",
}
"""Promises that were broken on purpose. The changelog gives the upgrade step for each."""


def test_all_that_any_release_promised_is_still_there(workspace, chat_server, tmp_path):
    pytest.importorskip("llama_cpp", reason="`models show` refuses a GGUF file without it")
    fill(workspace, chat_server)
    present = surface.surface(workspace, tmp_path)
    releases = sorted(FOLDER.glob("*/surface.txt"))
    assert releases
    for release in releases:
        promised = set(release.read_text(encoding="utf-8").splitlines())
        assert surface.broken(promised - CHANGED, present) == [], release.parent.name


def test_the_package_exports_just_the_types_that_its_page_lists():
    listed = [name for _, names in surface.documented("What you pass") for name in names]
    assert sorted(listed) == sorted(studio.workspace.__all__)


def test_an_addition_passes_and_any_change_that_could_break_a_caller_fails():
    def broken(later):
        earlier = surface.signature("f", lambda a, b=1: None)
        return surface.broken(set(earlier), {*surface.signature("f", later), "g", "g needs x"})

    assert broken(lambda a=0, b=1, c=2: None) == []
    assert broken(lambda a, b=2: None) == ["f defaults b to 1"]
    assert broken(lambda a, c=0, b=1: None) == ["f takes b at 2"]
    assert broken(lambda a, b=1, *, c: None) == ["f needs c"]
    assert "f takes b" in broken(lambda a: None)
