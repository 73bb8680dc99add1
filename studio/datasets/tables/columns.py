"""Guessing a table's shape, and what each of its columns holds."""

import re
from collections import defaultdict
from itertools import pairwise

from studio.datasets import vocabulary
from studio.datasets.layout import Layout, NoConversations, Shape, Unclear
from studio.datasets.messages.authors import FLAGS, truth
from studio.datasets.reading import FileReading
from studio.datasets.tables.table import Table
from studio.datasets.vocabulary import first_named, is_annotation, plain

_NUMBERED = re.compile(r"(\D*)(\d{1,4})(\D*)")
_HINT = "Name them with --role-column and --text-column, or --user-column and --reply-column."
_ID_HINT = "Name it with --id-column, or give --id-column '' if the file is one conversation."


def settle_columns(reading: FileReading, table: Table) -> None:
    """Fill in each part of the layout that is still open."""
    _check_named(reading, table)
    given = reading.layout
    free = [name for name in table.columns if name not in _named(given)]

    def take(chosen: str | None, guess: str) -> str:
        if chosen is None and guess:
            free.remove(guess)
        return guess if chosen is None else chosen

    sided = given.user_columns or given.reply_columns or given.shape in ("turns", "conversations")
    role = "" if sided and given.shape != "messages" else given.role_column
    role = take(role, _role_column(reading, table, free) if role is None else "")
    system = take(given.system_column, first_named(free, vocabulary.SYSTEM))
    group = take(given.group_column, first_named(free, vocabulary.GROUP))
    reading.settle(role_column=role, system_column=system, group_column=group)
    shape: Shape
    if role or given.shape == "messages":
        text = first_named(free, vocabulary.TEXT) or _nested_text(free) or _wordiest(table, free)
        reading.settle(text_column=take(given.text_column, text), user_columns=(), reply_columns=())
        shape, whole = "messages", bool(role and reading.layout.text_column)
    else:
        replies = (
            _series(free, vocabulary.REPLY) if given.reply_columns is None else given.reply_columns
        )
        free = [name for name in free if name not in replies]
        users = (
            _user_columns(free, bool(replies)) if given.user_columns is None else given.user_columns
        )
        free = [name for name in free if name not in users]
        reading.settle(user_columns=users, reply_columns=replies, text_column="")
        shape = given.shape or ("conversations" if max(len(users), len(replies)) > 1 else "turns")
        whole = bool(users or (replies and (given.reply_columns or reading.state.replies_only)))
    own = first_named(free, vocabulary.CONVERSATION_ID if role else vocabulary.ID)
    own = take(
        given.id_column,
        own or (_grouping(reading, table, free) if role and given.id_column is None else ""),
    )
    order = "" if shape == "conversations" or not (role or own) else _order_column(table, free, own)
    reading.settle(shape=shape, id_column=own, order_column=take(given.order_column, order))
    if shape == "turns" and not own and any(plain(name).startswith("turn") for name in free):
        reading.state.notes.remark("No column names a conversation, so each row is one.")
    said = (reading.layout.text_column,) if role else reading.layout.user_columns or ()
    if (
        whole
        and said
        and len(table.sample) > 3
        and not any(any(table.values(n or "")) for n in said)
    ):
        raise Unclear(
            f"{reading.at('')}: the column “{said[0]}” is empty. Which holds the messages?", _HINT
        )
    if not whole:
        listed = ", ".join(name[:40] for name in table.columns[:12])
        raise NoConversations(
            f"{reading.at('')}: which columns hold what the user and the assistant said? "
            f"Its columns are: {listed}.",
            _HINT,
        )


def _named(layout: Layout) -> list[str]:
    single = (layout.id_column, layout.role_column, layout.text_column, layout.order_column)
    several = (*(layout.user_columns or ()), *(layout.reply_columns or ()))
    return [name for name in (*single, layout.system_column, layout.group_column, *several) if name]


def _check_named(reading: FileReading, table: Table) -> None:
    for name in _named(reading.layout):
        if name not in table.columns:
            raise NoConversations(
                f"{reading.at('')} has no column “{name}”. Its columns are: "
                f"{', '.join(each[:40] for each in table.columns[:30])}."
            )


def _role_column(reading: FileReading, table: Table, free: list[str]) -> str:
    """The column whose values are speakers, or failing that, one that is named so."""
    probe = FileReading(reading.source, reading.layout, reading.state)
    named = first_named(free, vocabulary.ROLE)
    paired = _series(free, vocabulary.REPLY) and _user_columns(free, True)

    def fit(name: str) -> tuple[bool, float, bool]:
        values = [value for value in table.values(name) if value]
        # Single letters are as likely to be grades or options as speakers.
        sides = [
            probe.side(v) if len(v) < 40 and (len(v) > 1 or name == named) else None for v in values
        ]
        both = "user" in sides and "assistant" in sides
        return both, sum(map(bool, sides)) / max(len(sides), 1), name == named

    best = max(free, key=fit, default="")
    both, share, _ = fit(best) if best else (False, 0, False)
    if both and share >= 0.4 and (not paired or first_named(free, vocabulary.TEXT)):
        return best
    if paired:
        return ""
    if (flag := first_named(free, FLAGS)) and {*map(truth, table.values(flag))} >= {True, False}:
        return flag
    if named and not _could_be_speakers(table.values(named)):
        named = ""
    if named and (first_named(free, vocabulary.TEXT) or not _user_columns(free, False)):
        return named
    if share >= 0.4:
        return "" if _user_columns([n for n in free if n != best], False) else best
    # Among several sheets or files, one that is no chat must still be skipped and not asked about.
    alone = not reading.part and len(reading.sheets) < 2 and not reading.state.replies_only
    return _alternating(table, free) if alone and not _user_columns(free, False) else ""


def _could_be_speakers(values: list[str]) -> bool:
    """Neither yes and no, nor sentences."""
    flags = all(each.isalpha() and truth(each) is not None for each in values if each)
    return not any(values) or not (
        flags or 2 * sum(len(each) > 60 for each in values) > len(values)
    )


def _nested_text(free: list[str]) -> str:
    """As in "message.content"."""
    ends = {name.rpartition(".")[2]: name for name in reversed(free) if not is_annotation(name)}
    return ends.get(first_named(ends, vocabulary.TEXT), "")


def _alternating(table: Table, free: list[str]) -> str:
    """In any language, two names that take turns are speakers. Who is who is then asked."""
    for name in free:
        values = table.values(name)
        names = all(len(each) < 40 and any(map(str.isalpha, each)) for each in values)
        changes = sum(one != other for one, other in pairwise(values))
        names = names and _could_be_speakers(values) and not is_annotation(name)
        if names and len(set(values)) == 2 and changes >= max(5, 0.7 * len(values)):
            return name
    return ""


def _wordiest(table: Table, free: list[str]) -> str:
    """The column with the most varied prose, if any has some."""

    def letters(name: str) -> int:
        values = set(table.values(name))
        if (
            len(values) < 2
            or is_annotation(name)
            or plain(name) in vocabulary.ID + vocabulary.ORDER
        ):
            return 0
        return sum(sum(map(str.isalpha, value[:200])) for value in values)

    best = max(free, key=letters, default="")
    return best if best and letters(best) else ""


def _grouping(reading: FileReading, table: Table, free: list[str]) -> str:
    """An unfamiliar column that parts the rows into runs, each with more than one speaker."""
    speakers = table.values(reading.layout.role_column or "")
    plain_id = first_named(free, vocabulary.ID)
    for name in sorted(
        free,
        key=lambda each: (each != plain_id, not plain(each).endswith("id"), is_annotation(each)),
    ):
        heard = defaultdict(set)
        for value, speaker in zip(table.values(name), speakers, strict=True):
            heard[value].add(speaker)
        heard.pop("", None)
        shared = sum(len(each) > 1 for each in heard.values())
        if name == plain_id and (shared or len(heard) < len(speakers) or len(set(speakers)) == 1):
            return name
        if plain(name) not in vocabulary.ORDER and len(heard) > 1 and shared * 2 >= len(heard):
            if is_annotation(name) and not plain(name).endswith("id"):
                reading.settle(shape="messages")
                raise Unclear(
                    f"{reading.at('')}: no column names a conversation, and several may share "
                    f"one “{name}”. Which column tells one conversation from another?",
                    _ID_HINT,
                )
            reading.state.notes.remark(f"Took the column “{name}” to tell conversations apart.")
            return name
    if plain_id and len(speakers) > 2:
        reading.settle(shape="messages")
        raise Unclear(
            f"{reading.at('')}: “{plain_id}” differs on every row, so which column tells one "
            "conversation from another?",
            _ID_HINT,
        )
    return ""


def _order_column(table: Table, free: list[str], own: str) -> str:
    """A column named like an order or a time, preferring one that changes within a conversation."""
    ids = table.values(own) if own else [""] * len(table.sample)
    named = [name for word in vocabulary.ORDER for name in free if plain(name) == word]
    moving = [n for n in named if len(set(zip(ids, table.values(n), strict=True))) > len(set(ids))]
    # A time of day without its date would misplace whatever is said after midnight.
    if len(moving) > 1 and {plain(name) for name in moving[:2]} == {"time", "date"}:
        return ""
    return moving[0] if moving else ""


def _series(names: list[str], wanted: tuple[str, ...]) -> tuple[str, ...]:
    """The columns of the surest name: numbered ones in their order, after any unnumbered one."""
    numbered = defaultdict(list)
    for name in names:
        if "(column " in name:
            continue
        if match := _NUMBERED.fullmatch(plain(name)):
            stem = match[1] + match[3]
            numbered[stem.removeprefix("turn") or stem].append((int(match[2]), name))
        else:
            numbered[plain(name)].append((-1, name))
    found = [sorted(numbered[stem]) for stem in wanted if stem in numbered]
    return tuple(name for _, name in max(found, key=len, default=[]))


def _user_columns(names: list[str], answered: bool) -> tuple[str, ...]:
    opening = _series(names, vocabulary.USER)
    rest = [n for n in names if n not in opening and plain(n) not in ("turn", "message")]
    later = _series(rest, vocabulary.FOLLOW_UP) if len(opening) < 2 else ()
    message = first_named(names, vocabulary.TEXT) if answered else ""
    # Beside "Message" and "Reply", a column "Customer" holds a name.
    if message and (not opening or plain(opening[0]) in ("user", "customer", "visitor")):
        opening = (message,)
    return opening + later
