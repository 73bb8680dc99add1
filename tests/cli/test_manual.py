"""The manual names only commands, flags, labels, pages and headings that exist."""

import ast
import re
import shlex
from pathlib import Path

import pytest
import typer.main

from studio.cli.app import app

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
HOLDFAST = typer.main.get_command(app)
every_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def own_flags(command):
    return {"--help"} | {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}


def all_flags(command):
    return own_flags(command).union(*map(all_flags, getattr(command, "commands", {}).values()))


def links(page):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def labels():
    """Every string in the source, with `{}` for what an f-string fills in."""
    found = set()
    for module in (ROOT / "studio").rglob("*.py"):
        for node in ast.walk(ast.parse(module.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant | ast.JoinedStr):
                parts = node.values if isinstance(node, ast.JoinedStr) else [node]
                words = (str(p.value) if isinstance(p, ast.Constant) else "{}" for p in parts)
                found.add("".join(words).replace("&", "").strip())
    return found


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
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, link


@every_page
def test_whatever_is_in_bold_is_a_label_in_the_window(page, labels):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path in re.findall(r"\*\*([^*]+)\*\*", text):
        for label in " ".join(path.split()).split(" > "):
            words = label.removesuffix("…").split()
            blanked = (" ".join([*words[:at], "{}", *words[at + 1 :]]) for at in range(len(words)))
            templates = {each + "…" * label.endswith("…") for each in blanked if len(words) > 2}
            assert {label, *templates} & labels, label


def test_every_flag_is_in_the_manual():
    text = " ".join(page.read_text(encoding="utf-8") for page in DOCS.rglob("*.md"))
    flags = {flag for flag in all_flags(HOLDFAST) if flag.startswith("--")}
    assert not flags - set(re.findall(r"--[a-z][a-z-]*", text))


def test_the_contents_list_every_page_and_every_picture_is_shown():
    def targets(page):
        return {(page.parent / link.partition("#")[0]).resolve() for link in links(page)}

    assert not set(DOCS.glob("*/*.md")) - targets(DOCS / "README.md")
    assert not set((DOCS / "images").iterdir()).difference(*map(targets, PAGES))
