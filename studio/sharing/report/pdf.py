"""The summary as a PDF: findings, charts and methods, and no conversation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.platypus import KeepTogether, SimpleDocTemplate, Spacer, Table

from studio import __version__
from studio.analysis import wording
from studio.analysis.chart import Chart
from studio.core.colors import LIGHT
from studio.core.progress import Progress
from studio.core.text import counted
from studio.sharing.outgoing import Outgoing
from studio.sharing.report.content import Content, gather
from studio.sharing.report.glossary import HOW_TO_READ
from studio.sharing.report.pdf_charts import WIDTH, Pen

_TONES = {"good": LIGHT.good, "bad": LIGHT.bad, "caution": LIGHT.warning}
_MARGIN = (A4[0] - WIDTH) / 2
_PADDING = 6
"""Of the frame that ReportLab sets a page in."""


def write(leaving: Outgoing, path: Path, progress: Progress) -> tuple[str, ...]:
    content, pen = gather(leaving, progress), Pen()

    def foot(canvas: Any, page: Any) -> None:
        progress.report("Writing the pages", page.page)
        words = pen.text(f"Holdfast {__version__} · page {page.page}", 7.5, LIGHT.muted)
        words.wrap(WIDTH, 20)
        words.drawOn(canvas, _MARGIN, 26)

    side = _MARGIN - _PADDING
    margins = {"leftMargin": side, "rightMargin": side, "topMargin": 44, "bottomMargin": 48}
    document = SimpleDocTemplate(
        str(path),
        pagesize=A4,
        title=content.title,
        author=leaving.sender,
        subject="",
        creator="Holdfast",
        **margins,
    )
    story, notes = list(_story(content, pen)), []
    if pen.lacking:
        notes.append(
            f"The PDF shows “?” for {counted(len(pen.lacking), 'character')} that it could not set "
            "in any font on the computer that made it. The web report has them all."
        )
        story.insert(0, pen.text(notes[0], 9, LIGHT.warning, after=6))
    document.build(story, onFirstPage=foot, onLaterPages=foot)
    return tuple(notes)


def _story(content: Content, pen: Pen) -> Iterator[Any]:
    def heading(text: str) -> Any:
        return pen.text(text, 14, bold=True, before=18)

    def figure(title: str, chart: Chart, *above: Any) -> Any:
        return KeepTogether([*above, pen.text(title, 10, bold=True, before=10), *pen.chart(chart)])

    yield pen.text("DOES THE MODEL KEEP TO ITS INSTRUCTIONS?", 8, LIGHT.accent_text, bold=True)
    yield pen.text(content.title, 21, bold=True, alone=True, after=2)
    yield pen.text(" · ".join(content.facts), 9, LIGHT.muted, after=6)
    yield pen.text(content.description, alone=True, after=4)
    for caution in content.cautions:
        yield pen.text(caution, 9, LIGHT.warning, after=4)
    yield Spacer(0, 6)
    yield from _overall(content.overall, content.overall_of, pen)
    yield pen.text(HOW_TO_READ, 8, LIGHT.muted, before=4)
    meanings = " ".join(f"“{word}”: {meaning}" for word, meaning in content.words.items())
    yield pen.text(meanings, 8, LIGHT.muted, before=4)
    yield heading("Findings")
    for finding in content.findings:
        tone = _TONES.get(finding.tone, LIGHT.accent_text)
        title = pen.text(finding.title.upper(), 7.5, tone, bold=True, before=8)
        yield KeepTogether(
            [title, pen.text(finding.text), pen.text(finding.method, 7.5, LIGHT.muted)]
        )
    if not content.findings:
        yield pen.text("There are none.", ink=LIGHT.muted)
    for at, chart in enumerate(content.charts):
        yield figure(chart.title, chart, *[heading("Charts")] * (not at))
    for at, (series, chart) in enumerate(content.tables):
        yield figure(series.name, chart, *[heading("Rule by turn")] * (not at))
    paragraphs = [pen.text(each, 9, before=6) for each in content.methods]
    yield KeepTogether([heading("Methods"), paragraphs[0]])
    yield from paragraphs[1:]
    for name, settings in content.settings:
        lines = (pen.text(f"{key}: {value}", 8, LIGHT.muted) for key, value in settings.items())
        yield KeepTogether([pen.text(name, 9, bold=True, before=8), *lines])


def _overall(chart: Chart, what: str, pen: Pen) -> Iterator[Any]:
    style = [
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ("BACKGROUND", (0, 0), (-1, -1), LIGHT.window),
        ("ROUNDEDCORNERS", [6] * 4),
        *((f"{side}PADDING", (0, 0), (-1, -1), 7) for side in ("TOP", "BOTTOM")),
    ]
    for series in chart.series:
        [point] = series.points
        first, *rest = wording.describe(chart, point)
        if point.mean is not None:
            first = f"{what}, likely {wording.span(point.low, point.high, 'share')}"
        row = [
            pen.swatch(series.colour),
            pen.label(series.name, 10, bold=True),
            pen.text(wording.figure(point.mean, "share"), 18, bold=True, align=1),
            [pen.text(first, 9), *(pen.text(line, 7.5, LIGHT.muted) for line in rest)],
        ]
        yield Table([row], [18, 170, 90, WIDTH - 278], style=style, spaceAfter=4)
