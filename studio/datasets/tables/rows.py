"""Conversations from a table with a row per message, per turn or per conversation."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from studio.core.conversation import Conversation, Turn
from studio.datasets.assembly import EMPTY, assemble, conversation, worked
from studio.datasets.casting import cast
from studio.datasets.messages import parts
from studio.datasets.messages.lists import Said, said
from studio.datasets.messages.markup import html_as_text
from studio.datasets.reading import FileReading
from studio.datasets.record import keys_among
from studio.datasets.tables.cells import with_speakers, with_text
from studio.datasets.tables.chains import with_chains
from studio.datasets.tables.columns import settle_columns
from studio.datasets.tables.grouping import groups
from studio.datasets.tables.table import BLANK, Row, Table
from studio.datasets.vocabulary import label, plain


def read_table(reading: FileReading, table: Table) -> Iterator[Conversation]:
    reading.settle(format="table")
    reading.rows = table.sample
    table = with_chains(reading, table)
    settle_columns(reading, table)
    table = with_text(reading, table)
    if reading.layout.shape == "messages":
        return _Rows(reading, with_speakers(reading, table), parts.EXTRAS).of_messages()
    return _Rows(reading, table, parts.ATTACHED).of_turns()


class _Rows:
    def __init__(self, reading: FileReading, table: Table, workings: tuple[str, ...]) -> None:
        self._reading, self._table = reading, table
        layout, index = reading.layout, table.columns.index
        self._users = [index(name) for name in layout.user_columns or ()]
        self._replies = [index(name) for name in layout.reply_columns or ()]
        used = {layout.id_column, layout.role_column, layout.text_column, layout.order_column}
        self._workings = {
            name: index(name)
            for name in keys_among(table.columns, workings)
            if plain(name) not in ("sources", "callid") and name not in used
        }
        used.update(self._workings)
        self._extras = [
            (at, name)
            for at, name in enumerate(table.columns)
            if name not in used and at not in self._users + self._replies
        ]

    def of_messages(self) -> Iterator[Conversation]:
        reading, table = self._reading, self._table
        role = table.columns.index(reading.layout.role_column or "")
        text = table.columns.index(reading.layout.text_column or "")
        known = reading.speakers

        def spoken(cells: list[str]) -> bool:
            # Met on the first pass, so that every speaker can be asked about at once.
            speaker = cells[role]
            if known.get(speaker):
                return True
            if not cells[text].strip() and not reading.side(speaker):
                del known[speaker]
                return False
            if len(known) < 1000:
                reading.side(speaker)
            return True

        if not reading.layout.id_column:
            reading.state.notes.remark("No column names a conversation, so all rows are one.")
        is_plain = not self._workings and not any(
            cells[text].startswith(("[{", "<details")) for _, cells in table.sample
        )
        for count, (own, rows) in enumerate(groups(reading, table, spoken)):
            if not count:
                cast(reading, self._first_speakers(role))
                reading.scripted = not {"assistant", "staff"} & set(known.values())
            messages: Iterable[Said] = (
                [(cells[role], cells[text] or "", number) for number, cells in rows]
                if is_plain
                else self._said(rows, role, text)
            )
            system, turns = assemble(reading, messages, table.place)
            yield from self._made(own, rows, turns, system)

    def _first_speakers(self, role: int) -> Iterable[list[str]]:
        table, column = self._table, self._reading.layout.id_column
        ids = table.values(column) if column else [""] * len(table.sample)
        speakers: dict[str, list[str]] = {}
        for own, (_, cells) in zip(ids, table.sample, strict=True):
            if cells[role] in self._reading.speakers:
                speakers.setdefault(own, []).append(cells[role])
        return speakers.values()

    def _said(self, rows: list[Row], role: int, text: int) -> Iterator[Said]:
        """Rows that hold parts, reasoning or tool calls are read as JSON's messages are."""
        for number, cells in rows:
            message = {**self._beside(cells), "role": cells[role], "content": cells[text] or ""}
            for speaker, part, _ in said(self._reading, [message], self._table.place(number)):
                yield speaker, part, number

    def _beside(self, cells: list[str]) -> dict[str, str]:
        return {name: cells[at] for name, at in self._workings.items() if cells[at]}

    def of_turns(self) -> Iterator[Conversation]:
        reading, table = self._reading, self._table
        sides = self._users + self._replies

        def spoken(cells: list[str]) -> bool:
            return any(cells[at].strip() or cells[at] is BLANK for at in sides)

        if reading.layout.shape == "turns" and reading.layout.id_column:
            for own, rows in groups(reading, table, spoken):
                yield from self._made(own, rows, tuple(t for row in rows for t in self._turns(row)))
            return
        column = reading.layout.id_column
        for row in table.rows(True):
            if spoken(row[1]):
                own = label(row[1][table.columns.index(column)]) if column else ""
                yield from self._made(own, [row], tuple(self._turns(row)))
            else:
                reading.note("Rows with no message, skipped", table.place(row[0]))

    def _turns(self, row: Row) -> Iterator[Turn]:
        number, cells = row
        place, note = self._table.place(number), self._reading.note

        def cell(at: int | None) -> str | None:
            if at is None:
                return None
            text = html_as_text(cells[at]) if self._reading.html else cells[at]
            return "" if cells[at] is BLANK else text if text.strip() else None

        pairs = [(cell(u), cell(r)) for u, r in zip_longest(self._users, self._replies)]
        while len(pairs) > 1 and not any(pairs[-1]) and pairs[-1][1] is None:
            pairs.pop()
        for at, (user, reply) in enumerate(pairs):
            # Without its user's text, a turn is known only by its column, so it keeps its place.
            if user is None and reply is None and at < len(self._users):
                note("Empty turns, skipped", place)
                continue
            if reply is None and at < len(self._replies):
                note("Empty reply cells, read as no reply", place)
            if user is None and at < len(self._users):
                note("Empty user cells, read as not saved", place)
            if "" in (user, reply):
                note(EMPTY, place)
            beside = parts.attached(self._beside(cells)) if self._workings else None
            is_last = at == len(pairs) - 1
            yield worked(Turn(user, reply), beside) if beside and is_last else Turn(user, reply)

    def _made(
        self, own: str, rows: list[Row], turns: tuple[Turn, ...], system: str | None = None
    ) -> list[Conversation]:
        reading, place = self._reading, self._table.place(rows[0][0])
        tags, held = {}, {}
        for at, name in self._extras:
            distinct = dict.fromkeys([cells[at] for _, cells in rows])
            if values := list(filter(None, map(label, distinct))):
                tags[name], held[name] = values[0], values if len(values) > 1 else values[0]
                if values.count(values[0]) < len(values):
                    reading.note(f"Conversations where “{name}” varies; the first is kept", place)
        stated = tags.pop(reading.layout.system_column or "", None)
        if stated and system and stated != system.strip():
            system = f"{stated}\n\n{system}"
        reading.state.audit.compare(held, place, turns, stated)
        group = tags.pop(reading.layout.group_column or "", "")
        return conversation(reading, place, own, turns, system or stated, tags, group)
