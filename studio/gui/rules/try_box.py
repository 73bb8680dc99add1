"""The try-it box: a sample reply, with the words that break the selected rule marked."""

from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from studio.core.score import Score, Status
from studio.gui.theme import Space, Tone, appearance, colors
from studio.gui.widgets.controls import TextBox, named
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.text import ElidedLabel, Label

_MOST_MARKS = 200


def verdict_of(score: Score) -> tuple[str, Tone]:
    if score.status is Status.SCORED:
        return ("Broken", "bad") if score.broken else ("Kept", "good")
    return "Error" if score.status is Status.ERROR else "Unjudged", "neutral"


class TryBox(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._score: Score | None = None
        self.sample = named(TextBox(), "Sample reply")
        self.sample.setPlaceholderText("Type a sample reply to see which rules it keeps.")
        self.sample.setFixedHeight(64)
        self._reason = ElidedLabel("", "muted")
        heading = row(Label("Try it", "strong"), (self._reason, 1), spacing=Space.M)
        self.setLayout(column(heading, self.sample, spacing=Space.XS))
        appearance().changed.connect(self._mark)

    def show_score(self, score: Score | None) -> None:
        self._score = score
        word, tone = verdict_of(score) if score else ("", "neutral")
        self._reason.setText(f"{word}: {score.reason}".rstrip(": ") if score else "")
        self._reason.set_role("good" if tone == "good" else "bad" if tone == "bad" else "muted")
        self._mark()

    def _mark(self) -> None:
        text = self.sample.toPlainText()
        style = QTextCharFormat()
        style.setBackground(QColor(colors().mark))
        style.setFontUnderline(True)
        marks = []
        for span in self._score.spans[:_MOST_MARKS] if self._score else ():
            # Qt counts UTF-16 units, in which an emoji is two.
            start, end = (len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in span)
            cursor = QTextCursor(self.sample.document())
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            mark = QTextEdit.ExtraSelection()
            mark.cursor, mark.format = cursor, style
            marks.append(mark)
        self.sample.setExtraSelections(marks)
