"""The manual names only commands, flags, pages and headings that exist."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main

from studio.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
HOLDFAST = typer.main.get_command(app)
every_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def own_flags(command):
    return {"--help"} | {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}


def all_flags(command):
    return own_flags(command).union(*map(all_flags, getattr(command, "commands", {}).values()))


@every_page
def test_each_command_in_the_manual_takes_the_flags_that_it_is_shown_with(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    for line in re.findall(r"(?:^ *|`)holdfast ([a-z][^`\n]*)", text, re.MULTILINE):
        command, words = HOLDFAST, shlex.split(line, comments=True)
        while hasattr(command, "commands") and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= own_flags(command), line


@every_page
def test_each_flag_in_the_manual_belongs_to_a_command_or_a_script(page):
    scripts = [*(ROOT / "packaging").rglob("*.*[yh]"), *(ROOT / "tests/benchmarks").glob("*.py")]
    source = " ".join(script.read_text(encoding="utf-8") for script in scripts)
    known = all_flags(HOLDFAST) | set(re.findall(r"--[a-z][a-z-]+", source))
    named = re.findall(r"`(--[a-z][a-z-]+)", page.read_text(encoding="utf-8"))
    assert not set(named) - known


@every_page
def test_each_link_in_the_manual_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, link
