"""The report as one HTML file, which makes no request and in which all text stays text."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from studio import __version__
from studio.analysis import wording
from studio.core.colors import COLD, DARK, HOT, LIGHT, Colors
from studio.core.language.text import counted
from studio.core.progress import Progress
from studio.core.system.paths import shipped
from studio.sharing.outgoing import Outgoing
from studio.sharing.report import figures, first_page, glossary, transcripts
from studio.sharing.report.content import gather, unlisted
from studio.sharing.report.links import Links
from studio.sharing.report.transcripts import Pass

CONVERSATION_BYTES = 12_000_000
_ID_BYTES = 1_000_000
_FIRST_PAGE = 20
_WORST_RULES, _MOST_RULES = 3, 300
_SCRIPTS = ("tips.js", "search.js", "conversations.js", "history.js", "printing.js")
_MISSES = 20
"""Conversations that may prove too long before we stop looking for one that fits."""


def write(leaving: Outgoing, path: Path, progress: Progress) -> tuple[str, ...]:
    content, table, folder = gather(leaving, progress), leaving.table(), shipped("resources")
    pages = _pages(folder / "report")
    # A run that is under way may score a further rule while its conversations are being read.
    rules: dict[str, int] = defaultdict(lambda: len(rules))
    rules |= {label: at for at, label in enumerate(table.rule_labels)}
    setups = {line.name: at for at, line in enumerate(table.lines)}
    module: Any = pages.get_template("conversation.html").module
    order, left_out = transcripts.ranked(leaving), []
    talks: list[tuple[int, Markup]] = []
    numbers: dict[Pass, int] = {}
    room, seen = CONVERSATION_BYTES, 0
    for seen, passes in enumerate(transcripts.of_cases(leaving, order), 1):
        progress.report("Writing the conversations", seen)
        numbered = list(enumerate(passes, len(numbers)))
        drawn = [module.conversation(each, at, rules, setups) for at, each in numbered]
        size = sum(len(each.encode()) for each in drawn)
        if size <= room:
            talks += zip((len(each.breaks) for each in passes), drawn, strict=True)
            numbers |= {each.key: at for at, each in numbered}
            room -= size
        else:
            left_out.append(order[seen - 1])
            if len(left_out) == _MISSES:
                break
    left_out += order[seen:]
    shown = [talk for _, talk in sorted(talks, key=lambda each: -each[0])]
    held = counted(len(order) - len(left_out), "conversation")
    note = left_out and (
        f"To stay small, the report holds the {held} "
        f"with the most broken rules that fit, and leaves out {len(left_out):,}. Its figures cover "
        f"all {len(order):,}."
    )
    script = "".join((folder / "report" / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    worst = content.worst[:_WORST_RULES]
    told = {each.rule.label for each in worst}
    others = [rule for rule in content.summary.rules if rule.label not in told]
    page = pages.get_template("report.html").render(
        content=content,
        version=__version__,
        icon=base64.b64encode((folder / "icon.svg").read_bytes()).decode(),
        style=Markup((folder / "report" / "report.css").read_text(encoding="utf-8")),
        light=_variables(LIGHT),
        dark=_variables(DARK),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        rules=rules,
        counting={check.label: check.label for check in table.checks if check.counts}
        | {rule.label: rule.text for rule in content.summary.rules},
        worst=worst,
        other_rules=others[:_MOST_RULES],
        unlisted=unlisted(others[_MOST_RULES:]),
        links=Links(leaving, numbers, rules, setups),
        setups=setups,
        first=shown[:_FIRST_PAGE],
        later=shown[_FIRST_PAGE:],
        note=note,
        left_out=_listed([table.cases[case].id for case in sorted(left_out)]),
    )
    path.write_bytes(page.encode())
    return (note,) if note else ()


def _pages(folder: Path) -> Environment:
    pages = Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(
        figures=figures,
        wording=wording,
        pieces=transcripts.pieces,
        how_to_read=glossary.HOW_TO_READ,
    )
    pages.globals.update(tally=first_page.tally)
    pages.filters.update(percent=lambda share: f"{share * 100:.2f}%", points=_points, ink=_ink)
    return pages


def _ink(colour: int) -> str:
    """The classes that give a series its colour and its shape."""
    return f"c{colour % len(LIGHT.series)}" + " hollow" * LIGHT.hollow(colour)


def _points(path: Iterable[figures.XY]) -> str:
    return " ".join(f"{x * 1000:.0f},{(1 - y) * 1000:.0f}" for x, y in path)


def _variables(colors: Colors) -> str:
    named = {name: value for name, value in asdict(colors).items() if isinstance(value, str)}
    named |= {"hot": HOT, "cold": COLD}
    named |= {f"s{at}": value for at, value in enumerate(colors.series)}
    return "".join(f"--{name.replace('_', '-')}:{value};" for name, value in named.items())


def _listed(ids: list[str]) -> str:
    size = 0
    for at, each in enumerate(ids):
        if (size := size + len(each.encode()) + 2) > _ID_BYTES:
            return f"{', '.join(ids[:at])}, and {len(ids) - at:,} more"
    return ", ".join(ids)
