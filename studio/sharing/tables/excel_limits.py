"""What fits in Excel."""

from studio.core.language.text import counted

MOST_ROWS = 1_048_576
MOST_UNITS = 32_767
"""In a cell. Excel counts UTF-16 units, of which an emoji is two."""
_MARK = "… [cut short]"


class Fitter:
    """Cuts text to fit a cell, and counts how often it had to."""

    def __init__(self) -> None:
        self._cut = 0

    def fit(self, text: str) -> str:
        if len(text) <= MOST_UNITS // 2 or len(units := text.encode("utf-16-le")) <= 2 * MOST_UNITS:
            return text
        self._cut += 1
        return units[: 2 * (MOST_UNITS - len(_MARK))].decode("utf-16-le", "ignore") + _MARK

    @property
    def notes(self) -> tuple[str, ...]:
        cut = f"Cut short to fit Excel: {counted(self._cut, 'cell')}. A .jsonl file keeps it all."
        return (cut,) if self._cut else ()
