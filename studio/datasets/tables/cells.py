"""What a table's cells need before they are messages: a speaker made out, or text unwrapped."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import itemgetter

from studio.datasets import vocabulary
from studio.datasets.messages import authors
from studio.datasets.messages.finding import is_encoded
from studio.datasets.messages.markup import is_html
from studio.datasets.reading import FileReading
from studio.datasets.record import unquoted
from studio.datasets.tables.table import BLANK, Row, Table
from studio.datasets.vocabulary import first_named, plain


def with_speakers(reading: FileReading, table: Table) -> Table:
    """The speaker's column, with what the others say: a flag, a bot's name, a private note."""
    column = reading.layout.role_column or ""
    role, is_flag = table.columns.index(column), plain(column) in authors.FLAGS
    telling = [name for name in table.columns if plain(name) in authors.TELLING and name != column]
    if not (telling or is_flag):
        return table
    pick = itemgetter(role, role, *map(table.columns.index, telling))

    @lru_cache(maxsize=4096)
    def speaker(cells: tuple[str, ...]) -> str:
        named = (is_flag and authors.flagged(column, cells[0])) or cells[0]
        if reading.chosen_side(named) == "user":
            return named
        return authors.refined(named, dict(zip(telling, cells[2:], strict=True)))

    return _changed(table, [role], lambda cells, _: speaker(pick(cells)))


def with_text(reading: FileReading, table: Table) -> Table:
    """Text that was encoded twice is decoded, and HTML is noticed."""
    layout = reading.layout
    names = (layout.text_column, *(layout.user_columns or ()), *(layout.reply_columns or ()))
    said = [table.columns.index(name) for name in names if name]
    texts = [cells[at] for _, cells in table.sample for at in said if cells[at].strip()]
    # A bot may be asked for HTML, but only a help desk wraps the customer's words in it too.
    marked = sum(map(is_html, texts))
    is_desk = first_named(table.columns, vocabulary.words("ticket ticket_id public is_public"))
    reading.html = bool(marked) and (bool(is_desk) or 4 * marked > 3 * len(texts) > 3)
    filled = {at: [cells[at] for _, cells in table.sample if cells[at].strip()] for at in said}
    quoted = [at for at, cells in filled.items() if cells and all(map(is_encoded, cells))]
    # One side may have been told to use quotation marks, but would not write escapes.
    both = len(quoted) == len(said) and (len(said) > 1 or layout.text_column)
    if encoded := [at for at in quoted if both or "\\" in "".join(filled[at])]:
        reading.state.notes.remark("The messages were written as JSON text, and are decoded.")
        return _changed(
            table, encoded, lambda cells, at: cells[at] and (unquoted(cells[at]) or BLANK)
        )
    return table


def _changed(table: Table, columns: list[int], change: Callable[[list[str], int], str]) -> Table:
    def changed(row: Row) -> Row:
        cells = row[1].copy()
        for at in columns:
            cells[at] = change(row[1], at)
        return row[0], cells

    def rows(final: bool) -> Iterator[Row]:
        return map(changed, table.rows(final))

    return Table(table.columns, list(map(changed, table.sample)), rows, table.unit)
