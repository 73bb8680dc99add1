"""Matching the rows of a file of labels to a run's replies and rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from studio.core.call import Call
from studio.core.errors import HoldfastError
from studio.core.language.text import listed
from studio.core.rule import Rule
from studio.core.score import Scored
from studio.datasets.plain_rows import read_rows

_NEEDED = ("conversation", "turn", "rule", "value")
_OPTIONAL = ("setup", "repeat", "note")
_STRAIGHT = str.maketrans(
    "“”\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}", "\"\"''"
)


@dataclass(frozen=True, slots=True)
class FileLabel:
    place: str
    call: Call
    rule: Rule
    value: str
    note: str


def read_labels(path: Path, replies: Iterable[Scored]) -> Iterator[FileLabel]:
    """A row with no value is one that nobody has labelled yet, and is passed over."""
    by_turn: dict[tuple[str, str], list[Scored]] = defaultdict(list)
    for each in replies:
        by_turn[each.call.key.thread.conversation, str(each.call.key.turn)].append(each)
    rows = read_rows(path, (*_NEEDED, *_OPTIONAL))
    if missing := [name for name in _NEEDED if not any(name in cells for _, cells in rows)]:
        raise HoldfastError(
            f"{path.name} has no column named {listed(missing, 'or')}. A file of labels needs "
            f"{listed(_NEEDED, 'and')}."
        )
    for place, given in rows:
        cells = {name: given.get(name, "").strip() for name in (*_NEEDED, *_OPTIONAL)}
        if cells["value"]:
            where = f"{path.name}, {place}"
            call, rule = _match(where, cells, by_turn)
            yield FileLabel(where, call, rule, cells["value"], cells["note"])


def _match(
    where: str, cells: Mapping[str, str], by_turn: Mapping[tuple[str, str], list[Scored]]
) -> tuple[Call, Rule]:
    chat, turn = cells["conversation"], _whole(cells["turn"])
    replies = by_turn.get((chat, turn)) or by_turn.get((_whole(chat), turn))
    if not replies:
        raise HoldfastError(f"{where}: the run has no turn “{turn}” in a conversation “{chat}”.")
    if cells["setup"]:
        replies = [each for each in replies if each.call.key.thread.setup == cells["setup"]]
    if cells["repeat"]:
        replies = [e for e in replies if str(e.call.key.thread.repeat) == _whole(cells["repeat"])]
    if not replies:
        raise HoldfastError(f"{where}: the run has no such setup or repeat.")
    scored = [(each.call, rule) for each in replies for _, rule, _ in each.scores]
    wanted = _plain(cells["rule"])
    found = [pair for pair in scored if _plain(pair[1].id) == wanted]
    found = found or [pair for pair in scored if _plain(pair[1].text) == wanted]
    if not found:
        raise HoldfastError(f"{where}: no rule has the id or the wording “{cells['rule']}”.")
    for name in ("setup", "repeat"):
        if len({getattr(call.key.thread, name) for call, _ in found}) > 1:
            raise HoldfastError(f"{where}: the run has several {name}s. Add a “{name}” column.")
    if len(found) > 1:
        raise HoldfastError(f"{where}: several rules have this wording. Give the rule's id.")
    return found[0]


def _whole(number: str) -> str:
    """A spreadsheet may have saved 3 as 3.0."""
    return number.removesuffix(".0").removesuffix(",0")


def _plain(text: str) -> str:
    """A word processor may have curled its quotes."""
    return " ".join(text.casefold().translate(_STRAIGHT).split())
