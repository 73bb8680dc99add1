"""Every rule on paper: a row for each, the worst first, with how often it broke."""

from collections.abc import Sequence

from studio.analysis.summary import RuleCount, RuleResult
from studio.core.colors import LIGHT
from studio.sharing.report.content import ReportContent, unlisted
from studio.sharing.report.pdf.sheet import RIGHT, WIDTH, Box, PdfPage, Style

_MOST_RULES = 60
_COLUMNS, _COLUMN = 4, 72


def tally(count: RuleCount, verb: str = "") -> tuple[str, str]:
    """The count and its ink. Only a rule that was checked may read as having no breaks."""
    if not count.times:
        return ("not checked", LIGHT.warning) if count.missing else ("never came up", LIGHT.muted)
    said = f"{verb}{count.broke:,} of {count.times:,}"
    said += f", {count.missing:,} unchecked" if count.missing else ""
    return said, LIGHT.bad if count.broke else LIGHT.warning if count.missing else LIGHT.text


def write(sheet: PdfPage, content: ReportContent) -> None:
    rules = content.summary.rules
    widest = max(rules, key=lambda rule: len(rule.setups), default=None)
    every = [widest, *rules] if widest else []
    names = list(dict.fromkeys(each.setup for rule in every for each in rule.setups))
    for start in range(0, len(names), _COLUMNS):
        shown = names[start : start + _COLUMNS]
        head = _head(sheet, shown if content.several else [""])
        sheet.need(head.height + 90)
        sheet.place(sheet.heading("" if start else "Every rule, the worst first"), head)
        for rule in rules[:_MOST_RULES]:
            row = _row(sheet, rule, shown)
            if row.height > sheet.room:
                sheet.turn_page()
                sheet.place(head)
            sheet.place(row)
    sheet.write(unlisted(rules[_MOST_RULES:]), Style(8, LIGHT.muted), 6)


def _head(sheet: PdfPage, names: Sequence[str]) -> Box:
    left = WIDTH - len(names) * _COLUMN
    key = sheet.set("Times broken, of the times that it came up", Style(8, LIGHT.muted), left)
    heads = [sheet.set(name, Style(7.5, bold=True, align=RIGHT), _COLUMN - 6) for name in names]
    height = max(each.height for each in (key, *heads)) + 6

    def paint() -> None:
        key.draw(sheet.painter, 0, height - key.height - 3)
        for at, head in enumerate(heads):
            head.draw(sheet.painter, left + at * _COLUMN + 6, height - head.height - 3)

    return Box(height, paint)


def _row(sheet: PdfPage, rule: RuleResult, names: Sequence[str]) -> Box:
    left, counts = WIDTH - len(names) * _COLUMN, {each.setup: each for each in rule.setups}
    text = "Must never break: " * rule.must_never_break + " ".join(rule.text.split())
    label = sheet.set(text[:4000], Style(8.5), left - 6, lines=12)
    tallies = (tally(counts[name]) if name in counts else ("–", LIGHT.muted) for name in names)
    cells = [
        sheet.set(said.replace(", ", "\n"), Style(8, ink, ink == LIGHT.bad, RIGHT), _COLUMN)
        for said, ink in tallies
    ]

    def paint() -> None:
        sheet.fill(0, 0, WIDTH, 0.5, LIGHT.border)
        label.draw(sheet.painter, 0, 3)
        for at, cell in enumerate(cells):
            cell.draw(sheet.painter, left + at * _COLUMN, 3.5)

    return Box(max(each.height for each in (label, *cells)) + 6, paint)
