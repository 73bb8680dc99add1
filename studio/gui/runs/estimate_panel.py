"""What a run will take, shown before it starts."""

from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from studio.core.language.text import duration
from studio.gui.theme import Space
from studio.gui.widgets.layout import clear, column
from studio.gui.widgets.panels import Banner
from studio.gui.widgets.text import Label, tip
from studio.running.estimate import CUSTOMERS, Estimate, price_range

_MEANINGS = {
    "Replies": "One for each turn, model, version and repeat.",
    "Time": "For the most calls, at this model's last pace here. Rough before it has had a run.",
    "Cost": "The tokens at the models' prices, with no discount for caching.",
    "The judge's part": "How much of the cost is for judging.",
    "Customers' part": "How much of the cost is for playing simulated customers.",
    "Calls": "Requests to models, the judge's included. Some depend on what is answered.",
    "Tokens": "The pieces of words that models charge by. Each call reads the whole chat again.",
}


class EstimatePanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout()
        grid.setVerticalSpacing(Space.S)
        self._figures = {name: Label("–", "strong") for name in _MEANINGS}
        self._labels = {name: Label(name, "muted") for name in _MEANINGS}
        for line, (name, figure) in enumerate(self._figures.items()):
            label = self._labels[name]
            figure.setAccessibleName(name)
            for part in (label, figure):
                part.setToolTip(tip(_MEANINGS[name]))
            grid.addWidget(label, line, 0)
            grid.addWidget(figure, line, 1, Qt.AlignmentFlag.AlignRight)
        grid.setContentsMargins(0, 0, Space.XS, 0)
        self._notes = column()
        self.setLayout(column(grid, self._notes, spacing=Space.M))
        self._fill("–", "–", "–")

    def show_estimate(self, estimate: Estimate, *, judged: bool) -> None:
        tokens = sum(share.prompt_tokens + share.completion_tokens for share in estimate.shares)
        cost, seconds = estimate.cost, estimate.seconds
        about = "Perhaps" if any(share.time_is_guessed for share in estimate.shares) else "About"
        time = "Known after a trial" if seconds is None else f"{about} {duration(seconds)}"
        last, fewest = estimate.shares[-1], sum(share.fewest_calls for share in estimate.shares)
        played = sum(share.cost or 0 for share in estimate.shares if share.name == CUSTOMERS)
        ranged = fewest < estimate.calls
        self._fill(
            f"{estimate.replies:,}",
            time if estimate.calls else "Moments",
            "Unknown" if cost is None else price_range(estimate.least_cost, cost).capitalize(),
            price_range(last.least_cost, last.cost).capitalize()
            if judged and cost and last.cost
            else "",
            price_range(played, played).capitalize() if cost and played else "",
            f"{fewest:,} to " * ranged + f"{estimate.calls:,}" if estimate.calls else "",
            f"{'Up to' if ranged else 'About'} {int(float(f'{tokens:.2g}')):,}" if tokens else "",
        )
        for caution in estimate.cautions:
            self._notes.addWidget(Banner(caution, "warning"))
        if estimate.assumptions:
            self._notes.addWidget(Label("This assumes", "overline"))
        for assumption in estimate.assumptions:
            self._notes.addWidget(Label(assumption, "caption", wrap=True))

    def show_obstacle(self, text: str) -> None:
        self._fill("–", "–", "–")
        self._notes.addWidget(Banner(text, "neutral"))

    def _fill(self, *figures: str) -> None:
        """A line with no figure is left out."""
        clear(self._notes)
        for name, figure in zip_longest(_MEANINGS, figures, fillvalue=""):
            self._figures[name].setText(figure)
            for part in (self._labels[name], self._figures[name]):
                part.setVisible(bool(figure))
