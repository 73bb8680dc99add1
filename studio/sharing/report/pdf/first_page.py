"""Page one of the PDF, which is set more and more tightly until it fits on one page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from studio.analysis import wording
from studio.analysis.charts.chart import Series
from studio.analysis.findings.contract import Finding
from studio.analysis.summary import RuleCount
from studio.core.colors import LIGHT
from studio.sharing.report import figures
from studio.sharing.report.content import ReportContent
from studio.sharing.report.first_page import BeforeAfter, BrokenRule, tally
from studio.sharing.report.pdf import charts
from studio.sharing.report.pdf.charts import name_on_a_line
from studio.sharing.report.pdf.rule_table import ink
from studio.sharing.report.pdf.sheet import RIGHT, WIDTH, Box, Paragraph, PdfPage, Style

TONES = {
    "good": LIGHT.good,
    "neutral": LIGHT.accent_text,
    "bad": LIGHT.bad,
    "caution": LIGHT.warning,
}
_BODY, _SMALL, _WARNING = Style(9), Style(7.5, LIGHT.muted), Style(8.5, LIGHT.warning)
_FEWEST_RULES = 3
_MOST_COUNTS = 4


@dataclass(frozen=True, slots=True)
class Room:
    verdict_size: float
    prose_lines: int
    rule_lines: int
    caption_lines: int
    plot_height: float


_ROOMS = (
    Room(12, 8, 4, 2, 130),
    Room(11, 5, 3, 2, 100),
    Room(10, 4, 2, 1, 76),
    Room(8.5, 2, 1, 1, 52),
)


@dataclass(frozen=True, slots=True)
class FirstPage:
    boxes: list[Box]
    cut_short: dict[str, str]
    """By title, the texts that the next page must give in full."""
    has_overall: bool
    findings: tuple[Finding, ...]


def fitted(sheet: PdfPage, content: ReportContent, caution: str) -> FirstPage:
    for room in _ROOMS:
        layout = _Layout(sheet, content, room)
        above, below = list(layout.above(caution)), list(layout.below())
        title, middle = layout.middle()
        heading, wanted = sheet.heading(title), len(middle)
        while middle and sum(b.height for b in (*above, heading, *middle, *below)) > sheet.room:
            middle.pop()
        if len(middle) >= min(wanted, _FEWEST_RULES):
            break
    boxes = [*above, *[heading] * bool(middle), *middle, *below]
    has_overall = not (content.worst or content.leading) and len(middle) == wanted
    return FirstPage(boxes, layout.cut_short, has_overall, content.leading[: len(middle)])


class _Layout:
    def __init__(self, sheet: PdfPage, content: ReportContent, room: Room) -> None:
        self._sheet, self._content, self._room = sheet, content, room
        self.cut_short: dict[str, str] = {}

    def above(self, caution: str) -> Iterator[Box]:
        sheet, content, room = self._sheet, self._content, self._room
        question = "DOES THE ASSISTANT KEEP TO ITS INSTRUCTIONS?"
        yield sheet.box(question, Style(8, LIGHT.accent_text, bold=True))
        title = Style(room.verdict_size + 6, bold=True)
        yield sheet.box(content.title, title, lines=room.caption_lines)
        yield sheet.box(" · ".join(content.facts), Style(8.5, LIGHT.muted), lines=2)
        if content.study:
            yield sheet.box(content.description, _BODY, 4, lines=room.caption_lines + 1)
        style, summary = Style(room.verdict_size, bold=True), content.summary
        verdict = self._prose("The verdict", summary.verdict, style, WIDTH - 24, 7)
        cautions = " ".join(filter(None, (*summary.cautions, caution)))
        said = self._prose("The warnings", cautions, _WARNING, WIDTH - 24)
        yield self._panel((verdict, said), LIGHT.window, TONES[summary.tone])
        if content.note:
            whose = Style(7.5, LIGHT.accent_text, bold=True)
            name = sheet.set(content.note_title, whose, WIDTH - 24, lines=1)
            note = self._prose("The note", content.note, _BODY, WIDTH - 24)
            yield self._panel((name, note), LIGHT.accent_soft, LIGHT.accent_soft)
        if content.change:
            yield from self._change(content.change)

    def middle(self) -> tuple[str, list[Box]]:
        """Its heading, and boxes of which the last may be left out."""
        content = self._content
        if content.leading:
            return "What else was found", [self._finding(each) for each in content.leading]
        if content.worst:
            return "The rules that broke most", [self._broken_rule(each) for each in content.worst]
        return "Overall", overall(self._sheet, content)

    def below(self) -> Iterator[Box]:
        sheet, content, room = self._sheet, self._content, self._room
        yield sheet.box(content.untested, _WARNING, 8, lines=room.caption_lines + 1)
        if curve := content.curve:
            yield sheet.heading(curve.title)
            yield from charts.boxes(sheet, curve, room.plot_height)
            said = "A turn is one message and its reply. " * (curve.view.x == "turn")
            caption = said + figures.caption(curve)
            made = self._prose("The chart's notes", caption, _SMALL, WIDTH, room.prose_lines + 1)
            yield self._boxed(made, 2)
        yield sheet.box(content.held_back, _SMALL, 4, lines=2)

    def _finding(self, finding: Finding) -> Box:
        sheet = self._sheet
        title = sheet.set(finding.title, Style(9, TONES[finding.tone], bold=True))
        text = sheet.set(finding.text, _BODY)

        def paint() -> None:
            title.draw(sheet.painter, 0, 5)
            text.draw(sheet.painter, 0, 5 + title.height)

        return Box(5 + title.height + text.height, paint)

    def _broken_rule(self, broken: BrokenRule) -> Box:
        sheet, rule, example = self._sheet, broken.rule, broken.example
        several, room = self._content.several, self._room
        text = "Must never break: " * rule.must_never_break + " ".join(rule.text.split())
        width = WIDTH if several else WIDTH - 110
        name = sheet.set(text[:2000], Style(9.5, bold=True), width, lines=room.rule_lines)
        words, marked = (example.text, example.marked) if example else ("", ())
        quote = sheet.set(words, Style(8.5), WIDTH - 10, marked, lines=max(room.rule_lines, 2))
        caption = example.caption(named=several) if example else ""
        where = sheet.set(caption, _SMALL, WIDTH - 10, lines=room.caption_lines)
        counts = self._counts(rule.setups) if several else Box(0, lambda: None)
        said = "" if several else tally(rule.worst).replace(", ", "\n")
        alone = sheet.set(said, Style(9.5, LIGHT.bad, True, RIGHT), 106)
        top = 7 + max(name.height, alone.height)

        def paint() -> None:
            name.draw(sheet.painter, 0, 7)
            alone.draw(sheet.painter, WIDTH - 106, 7)
            sheet.painter.translate(0, top)
            counts.paint()
            sheet.painter.translate(0, counts.height + 2)
            sheet.fill(0, 0, 1.5, quote.height + where.height, LIGHT.outline)
            quote.draw(sheet.painter, 8, 0)
            where.draw(sheet.painter, 8, quote.height)

        return Box(top + counts.height + 2 + quote.height + where.height, paint)

    def _counts(self, every: Sequence[RuleCount]) -> Box:
        """Of many setups, those under which it broke most. The table of rules has them all."""
        worst = sorted(every, key=lambda each: -each.severity)[:_MOST_COUNTS]
        sheet, shown, leading = self._sheet, [each for each in every if each in worst], 11.5

        def paint() -> None:
            for at, each in enumerate(shown):
                x, y = at % 2 * WIDTH / 2, at // 2 * leading + 1
                style = Style(8.5, ink(each), each.broke > 0)
                count = sheet.set(tally(each), style, WIDTH / 2 - 70, lines=1)
                charts.dot(sheet.painter, x + 3, y + 5.8, each.colour, 2.8)
                count.draw(sheet.painter, x + 10, y)
                room = WIDTH / 2 - 24 - count.width
                name = name_on_a_line(sheet, each.setup, Style(8.5, LIGHT.muted), room)
                name.draw(sheet.painter, x + 15 + count.width, y)

        return Box((len(shown) + 1) // 2 * leading + 1, paint)

    def _change(self, change: BeforeAfter) -> Iterator[Box]:
        sheet = self._sheet

        def sides() -> None:
            for at, side in enumerate(change.sides):
                x = at * WIDTH / 2
                figure = sheet.set(side.figure, Style(15, bold=True), 90, lines=1)
                left, what = x + figure.width + 8, change.measure
                figure.draw(sheet.painter, x, 4)
                said = f"{side.role}: {what[:1].lower()}{what[1:]}"
                room = WIDTH / 2 - figure.width - 26
                sheet.set(said, _SMALL, room, lines=1).draw(sheet.painter, left, 3)
                charts.dot(sheet.painter, left + 3, 19, side.line.colour, 2.8)
                name = name_on_a_line(sheet, side.line.name, Style(8.5), room)
                name.draw(sheet.painter, left + 10, 13)

        yield sheet.heading(change.heading)
        yield Box(27, sides)
        lines = self._room.prose_lines + 2
        moved = (f"{way.capitalize()}: {said}" for way, said in change.moved)
        text = "\n".join((change.verdict, *moved))
        yield self._boxed(self._prose("The comparison", text, Style(8.5), WIDTH, lines), 2)
        yield self._boxed(self._prose("The comparison's notes", change.notes, _SMALL, WIDTH), 1)

    def _prose(
        self, title: str, text: str, style: Style, width: float, lines: int = 0
    ) -> Paragraph:
        lines = lines or self._room.prose_lines
        if (made := self._sheet.set(text, style, width)).lines <= lines:
            return made
        self.cut_short[title] = text
        return self._sheet.set(" ".join(text.split()), style, width, lines=lines)

    def _boxed(self, text: Paragraph, before: float) -> Box:
        return Box(text.height + before, lambda: text.draw(self._sheet.painter, 0, before))

    def _panel(self, texts: Sequence[Paragraph], ground: str, edge: str) -> Box:
        sheet, height = self._sheet, sum(each.height for each in texts) + 14

        def paint() -> None:
            sheet.fill(0, 7, WIDTH, height, ground)
            sheet.fill(0, 7, 3, height, edge)
            y = 14.0
            for each in texts:
                each.draw(sheet.painter, 13, y)
                y += each.height

        return Box(height + 7, paint)


def overall(sheet: PdfPage, content: ReportContent) -> list[Box]:
    """Each setup's one figure."""
    return [_overall(sheet, content, each) for each in content.overall.series]


def _overall(sheet: PdfPage, content: ReportContent, series: Series) -> Box:
    [point] = series.points
    first, *rest = wording.describe(content.overall, point)
    if point.mean is not None:
        first = f"{content.overall_of}, likely {wording.span(point.low, point.high, 'share')}"
    name = sheet.set(series.name, Style(9, bold=True), 150, lines=4)
    figure = sheet.set(wording.figure(point.mean, "share"), Style(14, bold=True, align=RIGHT), 62)
    said, more = sheet.set(first, _BODY, 242), sheet.set(". ".join(rest), _SMALL, 242)
    height = max(name.height, figure.height, said.height + more.height) + 8

    def paint(middle: float) -> None:
        sheet.fill(0, 3, WIDTH, height, LIGHT.window)
        charts.dot(sheet.painter, 11, middle, series.colour, 3.2)
        name.draw(sheet.painter, 20, middle - name.height / 2)
        figure.draw(sheet.painter, 172, middle - figure.height / 2)
        top = middle - (said.height + more.height) / 2
        said.draw(sheet.painter, 244, top)
        more.draw(sheet.painter, 244, top + said.height)

    return Box(height + 3, partial(paint, 3 + height / 2))
