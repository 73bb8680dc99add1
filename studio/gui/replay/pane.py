"""One side of the replayer: whose conversation it is, and its transcript."""

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.core.results.playback import Playback
from studio.gui.replay.scene import Digest
from studio.gui.theme import Space, Tone, series_color
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.text import Chip, ElidedLabel
from studio.gui.widgets.transcript import TranscriptView


class _Swatch(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(10, 10)
        self.index = 0

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(0, 0, 0, 0))
            painter.setBrush(QColor(series_color(self.index)))
            painter.drawEllipse(self.rect())


class Pane(QWidget):
    def __init__(self, *actions: QWidget) -> None:
        super().__init__()
        self.played: Playback | None = None
        self.transcript = TranscriptView()
        self._swatch = _Swatch()
        self._title = ElidedLabel("", "strong")
        self._outcome = Chip()
        head = row(self._swatch, (self._title, 1), *actions, self._outcome, spacing=Space.XS)
        head.insertSpacing(1, Space.XS)
        head.setContentsMargins(Space.XS, 0, Space.M, 0)
        head.addStrut(34)
        self.setLayout(column(head, (self.transcript, 1), spacing=Space.XS))

    def show_playback(self, played: Playback, title: str, shown: Digest) -> None:
        was, self.played = self.played, played
        same = was is not None and (was.run.id, was.thread) == (played.run.id, played.thread)
        self.transcript.set_bubbles(shown.bubbles, keep_place=same)
        self._title.setText(title)
        self._swatch.index = [s.name for s in played.run.plan.setups].index(played.thread.setup)
        self._swatch.setVisible(played.branch is None)
        self._swatch.update()
        tone: Tone = "good" if shown.summary == "Held throughout" else "neutral"
        self._outcome.set(shown.summary, "bad" if shown.breaks else tone)
