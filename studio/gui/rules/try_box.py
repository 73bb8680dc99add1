"""The try-it box: a sample reply, with the words that break the selected rule marked."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QLineEdit, QTextEdit, QWidget

from studio.core.rule import JUDGE, Rule
from studio.core.score import Score, Status
from studio.gui.dialogs import with_progress
from studio.gui.theme import Space, Tone, appearance, colors
from studio.gui.widgets.controls import Button, TextBox, named
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.text import ElidedLabel, Label

if TYPE_CHECKING:
    from studio.workspace import Workspace

_MOST_MARKS = 200


def verdict_of(score: Score) -> tuple[str, Tone]:
    if score.status is Status.SCORED:
        return ("Broken", "bad") if score.broken else ("Kept", "good")
    if score.status is Status.NOT_APPLICABLE:
        return "Did not come up", "neutral"
    return "Error" if score.status is Status.ERROR else "Unjudged", "neutral"


class TryBox(QWidget):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__()
        self._workspace = workspace
        self._rule: Rule | None = None
        self._checked: Score | None = None
        self._judged: dict[tuple[str, str, str], Score] = {}
        """By the rule, the message and the reply."""
        self._score: Score | None = None
        self._user = named(QLineEdit(placeholderText="What the user said (optional)"), "Message")
        self._judge = Button("Ask the judge", self._ask, kind="quiet", icon="scales")
        self.sample = named(TextBox(), "Sample reply")
        self.sample.setPlaceholderText("Type a sample reply to see which rules it keeps.")
        self.sample.setFixedHeight(64)
        self._reason = ElidedLabel("", "muted")
        heading = row(Label("Try it", "strong"), (self._reason, 1), spacing=Space.M)
        asking = row((self._user, 1), self._judge)
        self.setLayout(column(heading, self.sample, asking, spacing=Space.XS))
        appearance().changed.connect(self._mark)
        self._user.textChanged.connect(self._draw)
        self._draw()

    def show_score(self, rule: Rule | None, score: Score | None) -> None:
        """`score` is the sample's by exact checks alone."""
        self._rule, self._checked = rule, score
        self._draw()

    def _case(self) -> tuple[str, str, str]:
        return repr(self._rule), self._user.text(), self.sample.toPlainText()

    async def _ask(self) -> None:
        from studio.gui.models.helper_choice import helper_model

        rule, case = self._rule, self._case()
        if rule and (model := await helper_model(self._workspace, self)):
            work = partial(self._workspace.judges.try_on, model, [rule], case[2], case[1])
            [self._judged[case]] = await with_progress(self, "Asking the judge", work)
            self._draw()

    def _draw(self) -> None:
        judged = self._rule is not None and self._rule.scorer == JUDGE
        self._user.setVisible(judged)
        self._judge.setVisible(judged)
        self._judge.setEnabled(self._checked is not None)
        score = self._score = self._judged.get(self._case(), None if judged else self._checked)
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
