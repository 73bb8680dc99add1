"""Gathering a table's rows by conversation, holding only those that are still open."""

from collections import OrderedDict
from collections.abc import Callable, Iterator

from studio.datasets.layout import Unclear
from studio.datasets.reading import FileReading
from studio.datasets.tables.chains import POSITION
from studio.datasets.tables.ordering import AmbiguousDates, order_of
from studio.datasets.tables.table import Row, Table
from studio.datasets.vocabulary import label, plain


def groups(
    reading: FileReading, table: Table, spoken: Callable[[list[str]], bool]
) -> Iterator[tuple[str, list[Row]]]:
    """Each id with its rows, in order of first appearance. Rows of several ids may interleave."""
    column = reading.layout.id_column
    index = table.columns.index(column) if column else None
    last = _last_rows(reading, table, index, spoken)
    waiting: OrderedDict[str, list[Row]] = OrderedDict()
    whole: set[str] = set()
    current = ""
    for count, row in enumerate(table.rows(True)):
        if not spoken(row[1]):
            reading.note("Rows with no message, skipped", table.place(row[0]))
            continue
        if index is not None:
            current = label(row[1][index]) or current
        if current in waiting:
            waiting[current].append(row)
        else:
            waiting[current] = [row]
        if last.get(current) == count:
            whole.add(current)
            while waiting and (oldest := next(iter(waiting))) in whole:
                whole.remove(oldest)
                yield oldest, _ordered(reading, table, waiting.pop(oldest))
    if waiting:
        raise reading.error("", "the file changed while it was being read. Import it again.")


def _last_rows(
    reading: FileReading, table: Table, index: int | None, spoken: Callable[[list[str]], bool]
) -> dict[str, int]:
    last: dict[str, int] = {}
    current, unnamed, repeated = "", 0, False
    for count, (number, cells) in enumerate(table.rows(False)):
        if not spoken(cells):
            continue
        if index is not None:
            if own := label(cells[index]):
                repeated = repeated or own in last
                current = own
            else:
                unnamed = unnamed or number
        last[current] = count
    # Merged cells, and people, give an id on a conversation's first row alone.
    if unnamed and (repeated or "" in last):
        raise Unclear(
            f"{reading.at(table.place(unnamed))} has nothing under "
            f"“{reading.layout.id_column}”, so its conversation is not known. Fill it in."
        )
    if unnamed:
        reading.state.notes.remark("Rows with no id were joined to the conversation above them.")
    return last


def _ordered(reading: FileReading, table: Table, rows: list[Row]) -> list[Row]:
    column = reading.layout.order_column
    if not column or len(rows) == 1:
        return rows
    index, place = table.columns.index(column), table.place(rows[0][0])
    try:
        order = order_of([cells[index] for _, cells in rows])
    except AmbiguousDates:
        raise Unclear(
            f"{reading.at(place)}: does “{rows[0][1][index]}” give the day or the month first? "
            "The order of the messages depends on it. Write dates as 2024-01-31, or use no "
            "order column.",
            "Give --order-column '' to keep the file's order.",
        ) from None
    if order is None:
        reading.note(f"Conversations left in the file's order, as “{column}” is unreadable", place)
        return rows
    ordered = [rows[each] for each in order]
    if reading.layout.role_column and plain(column).startswith("turn"):
        _ask_before_answering(
            reading, ordered, index, table.columns.index(reading.layout.role_column)
        )
    if ordered != rows and column != POSITION:
        reading.note(f"Conversations put in order by “{column}”", place)
    return ordered


def _ask_before_answering(reading: FileReading, rows: list[Row], turn: int, role: int) -> None:
    """Both messages of a turn may share its number, which leaves their order open."""
    for at in range(len(rows) - 1):
        first, second = rows[at][1], rows[at + 1][1]
        sides = reading.side(first[role]), reading.side(second[role])
        if first[turn] == second[turn] and sides == ("assistant", "user"):
            rows[at], rows[at + 1] = rows[at + 1], rows[at]
