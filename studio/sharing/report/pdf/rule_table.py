"""Every rule on paper: a row for each, the worst first, with how often it broke."""

from collections.abc import Sequence

from studio.analysis.summary import RuleCount, RuleResult
from studio.core.colors import LIGHT
from studio.sharing.report.content import ReportContent, unlisted
from studio.sharing.report.first_page import tally
from studio.sharing.report.pdf.sheet import RIGHT, WIDTH, Box, Paragraph, PdfPage, Style

_MOST_RULES = 60
_COLUMNS, _COLUMN = 4, 72
_LINES_BESIDE = 3
"""A longer rule takes the whole width, above its counts."""


def ink(count: RuleCount) -> str:
    if count.broke or count.missing:
        return LIGHT.bad if count.broke else LIGHT.warning
    return LIGHT.text if count.times else LIGHT.muted


def write(sheet: PdfPage, content: ReportContent) -> None:
    rules = content.summary.rules
    fullest = sorted(rules, key=lambda rule: -len(rule.setups))
    names = list(dict.fromkeys(each.setup for rule in fullest for each in rule.setups))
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
    label, top = sheet.set(text[:4000], Style(8.5), left - 6), 3.5
    if label.lines > _LINES_BESIDE:
        label = sheet.set(text[:4000], Style(8.5), lines=8)
        top += label.height

    def cell(count: RuleCount | None) -> Paragraph:
        if count is None:
            return sheet.set("–", Style(8, LIGHT.muted, align=RIGHT), _COLUMN)
        style = Style(8, ink(count), count.broke > 0, RIGHT)
        return sheet.set(tally(count, "").replace(", ", "\n"), style, _COLUMN)

    cells = [cell(counts.get(name)) for name in names]

    def paint() -> None:
        sheet.fill(0, 0, WIDTH, 0.5, LIGHT.border)
        label.draw(sheet.painter, 0, 3)
        for at, each in enumerate(cells):
            each.draw(sheet.painter, left + at * _COLUMN, top)

    return Box(max(label.height + 3, *(top + each.height for each in cells)) + 3, paint)
