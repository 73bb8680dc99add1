"""Rows that name the message they answer, and no conversation."""

from collections.abc import Iterator

from studio.datasets import vocabulary
from studio.datasets.reading import FileReading
from studio.datasets.tables.table import Row, Table
from studio.datasets.vocabulary import first_named, label, words

THREAD, POSITION = "(reply chain)", "(place in the chain)"
_AUTHOR = words("author_id user_id sender_id username author_name")


def with_chains(reading: FileReading, table: Table) -> Table:
    """The table with a column for each row's conversation and one for its place in it."""
    names, layout = table.columns, reading.layout
    own, parent = (first_named(names, w) for w in (vocabulary.MESSAGE_ID, vocabulary.PARENT))
    named = first_named(names, vocabulary.CONVERSATION_ID) or layout.user_columns
    if not (own and parent) or named or layout.id_column not in (None, THREAD):
        return table
    at, above = names.index(own), names.index(parent)
    by = names.index(author) if (author := first_named(names, _AUTHOR)) else None
    links = {
        _id(cells[at]): (_id(cells[above]), "" if by is None else cells[by])
        for _, cells in table.rows(False)
    }
    if "" in links or not any(answered in links for answered, _ in links.values()):
        return table
    places = _places(reading, links)

    def placed(row: Row) -> Row:
        return row[0], [*row[1], *places.get(_id(row[1][at]), ("", ""))]

    def rows(final: bool) -> Iterator[Row]:
        return map(placed, table.rows(final))

    reading.state.notes.remark(f"Followed “{parent}” to join the rows into conversations.")
    reading.settle(id_column=THREAD, order_column=layout.order_column or POSITION)
    reading.columns = (*names, THREAD, POSITION)
    return Table(reading.columns, list(map(placed, table.sample)), rows, table.unit)


def _places(reading: FileReading, links: dict[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    answers: dict[str, list[str]] = {}
    for own, (parent, _) in links.items():
        answers.setdefault(parent if parent in links else "", []).append(own)
    places: dict[str, tuple[str, str]] = {}
    waiting = [(own, own, 0) for own in answers.get("", ())]
    while waiting:
        own, thread, depth = waiting.pop()
        places[own] = (thread, str(depth))
        for answer in (listed := answers.get(own, [])):
            # Several people who answer one message each have a conversation of their own.
            author = links[answer][1]
            if answer is listed[0] or (author and author == links[listed[0]][1]):
                waiting.append((answer, thread, depth + 1))
            else:
                reading.note("Further answers to one message, read as new conversations", answer)
                waiting.append((answer, answer, 0))
    if circle := next((own for own in links if own not in places), ""):
        raise reading.error("", f"message “{circle}” is in a chain of replies that has no start.")
    return places


def _id(cell: str) -> str:
    """A data frame writes 7 as 7.0 in a column that has gaps."""
    return label(cell).removesuffix(".0")
