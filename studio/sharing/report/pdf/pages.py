"""What the PDF says and in which order: one page to send, then how it was found, then the rest."""

import pickle
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication

from studio.analysis import wording
from studio.analysis.charts.chart import Chart, Series
from studio.core.colors import LIGHT
from studio.core.language.text import counted
from studio.sharing.report import figures
from studio.sharing.report.content import MOST_RULES, ReportContent
from studio.sharing.report.first_page import BrokenRule
from studio.sharing.report.glossary import HOW_TO_READ
from studio.sharing.report.pdf import charts
from studio.sharing.report.pdf.charts import shortened
from studio.sharing.report.pdf.sheet import RIGHT, WIDTH, Box, PdfPage, Style

_TONES = {"good": LIGHT.good, "bad": LIGHT.bad, "caution": LIGHT.warning}
_BODY, _SMALL, _NOTE = Style(9), Style(7.5, LIGHT.muted), Style(8, LIGHT.muted)
_TITLE = Style(10, bold=True)
_FAMILIES = ["Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"]


def main(task: str) -> None:
    """Writes the pickled PDF and its notes to stdout."""
    # Windows needs no display, and its offscreen platform finds no fonts.
    platform = "windows" if sys.platform == "win32" else "offscreen"
    app = QGuiApplication(["holdfast", "-platform", platform])
    if not QFontDatabase.families():
        sys.exit("This computer has no fonts. On Debian, install fonts-dejavu-core.")
    app.setFont(QFont(_FAMILIES))
    content, author = pickle.loads(Path(task).read_bytes())
    pdf, lacking = _set(content, author, "")
    notes = []
    if lacking:
        notes.append(
            f"The PDF shows a box for {counted(lacking, 'character')} that no font on the "
            "computer that made it has. The web report has them all."
        )
        pdf, _ = _set(content, author, notes[0])
    sys.stdout.buffer.write(pickle.dumps((pdf, notes)))


def _set(content: ReportContent, author: str, caution: str) -> tuple[bytes, int]:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    sheet = PdfPage(buffer, content.title, author)
    _first_page(sheet, content, caution)
    sheet.turn_page()
    _methods(sheet, content)
    _details(sheet, content)
    sheet.finish()
    return bytes(buffer.data().data()), len(sheet.lacking)


def _heading(sheet: PdfPage, text: str) -> Box:
    return sheet.box(text, Style(12, bold=True), 14)


def _first_page(sheet: PdfPage, content: ReportContent, caution: str) -> None:
    summary = content.summary
    sheet.write("DOES THE MODEL KEEP TO ITS INSTRUCTIONS?", Style(8, LIGHT.accent_text, bold=True))
    sheet.write(shortened(content.title, 90), Style(19, bold=True))
    sheet.write(" · ".join(content.facts), Style(9, LIGHT.muted))
    verdict = sheet.set(summary.verdict, Style(11.5, bold=True), WIDTH - 26)

    def panel() -> None:
        sheet.fill(0, 10, WIDTH, verdict.height + 18, LIGHT.window)
        sheet.fill(0, 10, 3, verdict.height + 18, _TONES[summary.tone])
        verdict.draw(sheet.painter, 14, 19)

    sheet.place(Box(verdict.height + 30, panel))
    sheet.write(" ".join(summary.cautions), _BODY, 4)
    sheet.write(content.note, Style(), 6)
    for each in (caution, *content.cautions):
        sheet.write(each, Style(8, LIGHT.warning), 4)
    below = []
    if content.curve:
        title = _heading(sheet, shortened(content.curve.title))
        below += [title, *charts.boxes(sheet, content.curve)]
    if content.changed:
        below += [_heading(sheet, "What changed"), sheet.box(content.changed, _BODY, 3)]
    rules = [_heading(sheet, "The rules that broke most")] if content.worst else []
    for at, rule in enumerate(content.worst):
        box = _broken_rule(sheet, rule)
        if at and sum(each.height for each in (*rules, box, *below)) > sheet.room:
            break
        rules.append(box)
    sheet.place(*rules)
    sheet.place(*below)


def _broken_rule(sheet: PdfPage, rule: BrokenRule) -> Box:
    name = sheet.set(shortened(rule.rule.text), Style(9.5, bold=True), WIDTH - 120)
    example = sheet.set(rule.example, _BODY, WIDTH - 10, rule.marked)
    where = sheet.set(shortened(rule.where), _SMALL, WIDTH - 10)

    def paint() -> None:
        name.draw(sheet.painter, 0, 7)
        count = f"broke {rule.rule.worst.broke:,} of {rule.rule.worst.times:,}"
        sheet.put(count, Style(9.5, LIGHT.bad, True, RIGHT), WIDTH - 140, 7, 140)
        top = name.height + 9
        sheet.fill(0, top, 1.5, example.height + where.height, LIGHT.outline)
        example.draw(sheet.painter, 8, top)
        where.draw(sheet.painter, 8, top + example.height)

    return Box(name.height + example.height + where.height + 9, paint)


def _methods(sheet: PdfPage, content: ReportContent) -> None:
    sheet.place(_heading(sheet, "Methods"))
    for paragraph in (content.description, *content.methods):
        sheet.write(paragraph, _BODY, 6)
    for name, settings in content.settings:
        sheet.need(50)
        sheet.write(name, Style(9, bold=True), 8)
        sheet.write(" · ".join(f"{key}: {value}" for key, value in settings.items()), _NOTE)
    for title, prompt in content.prompts:
        sheet.need(50)
        sheet.write(title, _TITLE, 10)
        sheet.write(prompt, _NOTE, 2)


def _every_rule(sheet: PdfPage, content: ReportContent) -> None:
    rules, named = content.summary.rules, len(content.overall.series) > 1
    for at, rule in enumerate(rules[:MOST_RULES]):
        text = shortened(rule.text, 2000) + " (must never break)" * rule.must_never_break
        counts = ((f"{each.setup}: " if named else "It ") + each.sentence for each in rule.setups)
        heading = _heading(sheet, "" if at else "Rules, the worst first")
        title = sheet.box(text, Style(9, bold=True), 6)
        sheet.place(heading, title, *(sheet.box(each, _BODY, 0) for each in counts))
    if len(rules) > MOST_RULES:
        sheet.write(f"{counted(len(rules) - MOST_RULES, 'more rule')} did no worse.", _NOTE, 6)


def _details(sheet: PdfPage, content: ReportContent) -> None:
    def figure(title: str, chart: Chart, heading: str) -> None:
        above = _heading(sheet, heading), sheet.box(shortened(title), _TITLE, 10)
        below = sheet.box(shortened(figures.caption(chart), 6000), _SMALL, 4)
        sheet.place(*above, *charts.boxes(sheet, chart), below)

    _every_rule(sheet, content)
    overall = (_overall(sheet, content, each) for each in content.overall.series)
    sheet.place(_heading(sheet, "Findings"), *overall)
    for finding in content.findings:
        sheet.need(60)
        tone = _TONES.get(finding.tone, LIGHT.accent_text)
        sheet.write(finding.title.upper(), Style(7.5, tone, bold=True), 8)
        sheet.write(finding.text, Style())
        sheet.write(finding.method, _SMALL)
    for at, chart in enumerate(content.charts):
        figure(chart.title, chart, "" if at else "Charts")
    for at, (series, chart) in enumerate(content.tables):
        figure(series.name, chart, "" if at else "Rule by turn")
    sheet.place(_heading(sheet, "Words used here"), sheet.box(HOW_TO_READ, _NOTE, 3))
    for word, meaning in content.words.items():
        sheet.write(f"“{word}”: {meaning}", _NOTE, 2)


def _overall(sheet: PdfPage, content: ReportContent, series: Series) -> Box:
    [point] = series.points
    first, *rest = wording.describe(content.overall, point)
    if point.mean is not None:
        first = f"{content.overall_of}, likely {wording.span(point.low, point.high, 'share')}"
    name = sheet.set(shortened(series.name), _TITLE, 165)
    figure = sheet.set(wording.figure(point.mean, "share"), Style(16, bold=True, align=RIGHT), 75)
    said, more = sheet.set(first, _BODY, 205), sheet.set("\n".join(rest), _SMALL, 205)
    height = max(name.height, figure.height, said.height + more.height) + 12

    def paint(middle: float) -> None:
        sheet.fill(0, 4, WIDTH, height, LIGHT.window)
        charts.dot(sheet.painter, 12, middle, series.colour, 3.2)
        name.draw(sheet.painter, 22, middle - name.height / 2)
        figure.draw(sheet.painter, 190, middle - figure.height / 2)
        top = middle - (said.height + more.height) / 2
        said.draw(sheet.painter, 278, top)
        more.draw(sheet.painter, 278, top + said.height)

    return Box(height + 4, partial(paint, 4 + height / 2))
