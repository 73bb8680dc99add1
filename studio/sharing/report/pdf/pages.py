"""What the PDF says and in which order: one page to send, every rule, then the methods."""

import pickle
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication

from studio.analysis.findings.contract import Finding
from studio.core.colors import LIGHT
from studio.core.language.text import counted
from studio.sharing.report import figures
from studio.sharing.report.content import ReportContent
from studio.sharing.report.glossary import HOW_TO_READ
from studio.sharing.report.pdf import charts, first_page, rule_table
from studio.sharing.report.pdf.charts import shortened
from studio.sharing.report.pdf.first_page import TONES, FirstPage
from studio.sharing.report.pdf.sheet import PdfPage, Style
from studio.sharing.report.prompts import ShownPrompt

_BODY, _SMALL, _NOTE = Style(9), Style(7.5, LIGHT.muted), Style(8, LIGHT.muted)
_TITLE = Style(9, bold=True)
_LONGEST_PROMPT = 12_000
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
    page = first_page.fitted(sheet, content, caution)
    sheet.place(*page.boxes)
    sheet.turn_page()
    for title, text in page.cut_short.items():
        sheet.place(sheet.heading(f"{title}, in full"))
        sheet.write(text, _BODY, 3)
    rule_table.write(sheet, content)
    _findings(sheet, content, page)
    _methods(sheet, content)
    sheet.finish()
    return bytes(buffer.data().data()), len(sheet.lacking)


def _told_already(finding: Finding, content: ReportContent) -> bool:
    counts_a_rule = finding.kind in ("weakest", "must_never") and bool(finding.rule)
    summary = content.summary
    return finding.text == summary.verdict or (counts_a_rule and bool(summary.rules))


def _findings(sheet: PdfPage, content: ReportContent, page: FirstPage) -> None:
    if not page.has_overall and content.overall.series:
        sheet.place(sheet.heading("Overall"), *first_page.overall(sheet, content))
    rest = (each for each in content.findings if each not in page.findings)
    findings = (each for each in rest if not _told_already(each, content))
    for at, finding in enumerate(findings):
        title = sheet.box(finding.title, Style(9, TONES[finding.tone], bold=True), 6)
        sheet.need(70)
        sheet.place(sheet.heading("" if at else "Findings"), title)
        sheet.write(finding.text, _BODY)
    for chart in content.saved:
        caption = sheet.box(figures.caption(chart), _SMALL, 4, lines=40)
        sheet.place(sheet.heading(chart.title), *charts.boxes(sheet, chart), caption)
    for omission in content.omissions:
        sheet.write(omission, _NOTE, 6)


def _methods(sheet: PdfPage, content: ReportContent) -> None:
    sheet.need(90)
    sheet.place(sheet.heading("Methods"))
    for paragraph in (content.description, *content.methods):
        sheet.write(paragraph, Style(8.5), 4)
    for name, settings in content.settings:
        sheet.need(40)
        sheet.write(name, _TITLE, 6)
        said = " · ".join(f"{key}: {value}" for key, value in settings.items())
        sheet.write(" ".join(said.split()), _SMALL)
    for prompt in content.prompts:
        _prompt(sheet, prompt)
    sheet.need(50)
    sheet.write("Words used here", _TITLE, 8)
    words = (f"“{word}”: {meaning}" for word, meaning in content.words.items())
    sheet.write("\n".join((HOW_TO_READ, *words)), _SMALL)


def _prompt(sheet: PdfPage, prompt: ShownPrompt) -> None:
    changes = "\n".join(f"{what}: {line}" for what, line in prompt.changes)
    text = changes or prompt.text
    sheet.need(60)
    sheet.write(prompt.title, _TITLE, 10)
    sheet.write("It is the first prompt, with these lines changed." * bool(changes), _NOTE)
    sheet.write(shortened(text, _LONGEST_PROMPT), Style(8), 2)
    if len(text) > _LONGEST_PROMPT:
        rest = counted(len(text) - _LONGEST_PROMPT + 1, "more character")
        sheet.write(f"It goes on for {rest}, which the web report has.", _NOTE, 2)
