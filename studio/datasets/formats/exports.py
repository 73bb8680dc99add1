"""An Export: where one program keeps each thing, and the reader that all such programs share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from studio.core.conversation import Conversation, Step, Turn
from studio.datasets import vocabulary
from studio.datasets.assembly import assemble, conversation
from studio.datasets.layout import Layout
from studio.datasets.messages import parts
from studio.datasets.messages.authors import refined
from studio.datasets.messages.finding import is_encoded, is_envelope, messages_in
from studio.datasets.messages.lists import is_message, is_message_list, is_pair_list, said
from studio.datasets.messages.tools import KEYS as TOOL_KEYS
from studio.datasets.messages.tools import tools_in
from studio.datasets.messages.trees import branch
from studio.datasets.paths import first, opened, select
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text, keys_among, unquoted
from studio.datasets.speakers import known_side
from studio.datasets.threads import LoggedCall, threaded
from studio.datasets.vocabulary import label, plain, words

Paths = tuple[str, ...]
"""Tried in turn, until one leads to anything."""
ANY_SESSION = ("*",)
"""Stands for any field that is named like a conversation's id."""
_SESSIONS = tuple(
    name
    for name in vocabulary.CONVERSATION_ID
    if not any(single in name for single in ("call", "interaction", "case", "transcript"))
)
_TOOLS = words("tool retriever execute_tool retrieval")
_PROGRAMS = ("", *words("chain agent span workflow task invoke_agent invoke_workflow unknown"))
_UNSEEN = words("embedding embeddings evaluator guardrail reranker parser prompt event")


@dataclass(frozen=True)
class Export:
    NAME: str
    TITLE: str
    marks: tuple[str, ...]
    """A record is this program's if it has every path in any one of these."""
    asked: Paths
    """What the model was sent, or the whole conversation."""
    answered: Paths = ()
    inner: Paths = ()
    """Where a record holds further records."""
    opening: Paths = ()
    """A first message that is kept apart from the rest."""
    events: Paths = ()
    """The whole exchange, where it is not under `asked` and `answered`."""
    system: Paths = ()
    id: Paths = ("id",)
    group: Paths = ()
    session: Paths = ()
    """Given for a log, whose calls are joined into conversations."""
    trace: Paths = ()
    parent: Paths = ()
    kind: Paths = ()
    tool: Paths = ("name",)
    time: Paths = ()
    customer: Paths = ()
    people: Paths = ()
    """Where the messages' authors are described, by id."""
    is_help_desk: bool = False
    tags: Mapping[str, Paths] | None = field(default=None, hash=False)
    """Left out, they are the record's other fields."""

    def matches(self, record: Record) -> bool:
        data = opened(dict(record.data))
        return any(all(select(data, path) for path in mark.split()) for mark in self.marks)

    def read(self, record: Record, reading: FileReading) -> Iterator[Conversation]:
        return self.read_all([record], reading)

    def read_all(self, records: Iterable[Record], reading: FileReading) -> Iterator[Conversation]:
        found: Iterable[LoggedCall] = (
            exchange
            for record in records
            for each in self._expanded(record)
            if (exchange := self._exchange(each, reading))
        )
        for each in threaded(reading, found) if self.session else found:
            turns = tuple(each.turns)
            yield from conversation(
                reading,
                each.place,
                each.id,
                turns,
                each.system,
                each.tags,
                each.group,
                tools=each.tools,
            )

    def speakers(self, record: Record, reading: FileReading) -> Iterator[list[str]]:
        for each in self._expanded(record):
            data = opened(dict(each.data))
            if self._kind(data) in ("model", "program"):
                asked, answered = self.messages(data, reading, each.place)
                yield [who for who, *_ in said(reading, asked + answered, each.place)]

    def messages(self, data: Any, reading: FileReading, place: str) -> tuple[list[Any], list[Any]]:
        """Those that the model was sent, and those that it gave back."""
        given, returned = first(data, self.asked), first(data, self.answered)
        if self.is_help_desk:
            return self._ticket(data, opened(given), reading), []
        if given is None and is_message_list(events := opened(first(data, self.events))):
            return events, []
        match given:
            case {"messages": dict(tree), "currentId": current} if tree:
                return branch(reading, tree, as_text(current), place), []
        if is_pair_list(given) and not is_message(given[0]):
            return given, []
        return exchanged(given, returned, wrapped=bool(self.trace) and self._kind(data) != "model")

    def with_columns(self, layout: Layout) -> Self:
        """With the columns that a person named in place of its own."""
        named = {"system": layout.system_column, "group": layout.group_column}
        named |= dict.fromkeys(("id", "session"), layout.id_column)
        paths: dict[str, Any] = {
            key: (name,) if name else () for key, name in named.items() if name is not None
        }
        return replace(self, **paths)

    def session_paths(self, data: Any) -> Paths:
        if self.session != ANY_SESSION:
            return self.session
        metadata = ("metadata.conversation_id", "metadata.session_id", "metadata.thread_id")
        named = keys_among(tuple(data), _SESSIONS)
        return (
            *(key for key in named if not isinstance(opened(data[key]), dict | list)),
            *metadata,
        )

    def held(self, data: Any, turns: tuple[Turn, ...]) -> Any:
        """What to look through for text that went unread. A program's own notes are none."""
        if not (self.trace or any(turn.reply for turn in turns)):
            return data
        sides = (self.opening, self.asked, self.answered)
        return {side[0]: first(data, side) for side in sides if side}

    def used(self, record: Record) -> set[str]:
        paths = (*self.asked, *self.answered, *self.opening, *self.system, *self.id)
        return {
            record.key((plain(path.partition(".")[0]),))
            for path in (*paths, *self.group, *self.session_paths(record.data))
        }

    def _expanded(self, record: Record) -> Iterator[Record]:
        yield record
        for path in self.inner:
            held = opened(first(record.data, (path,)))
            for number, item in enumerate(held if isinstance(held, list) else [held], 1):
                if isinstance(item, dict):
                    place = f"{path} item {number:,}"
                    within = "" if record.place == "line 1" else f"{record.place} "
                    yield from self._expanded(Record(item, within + place))

    def _kind(self, data: Any) -> Literal["model", "program", "tool", ""]:
        kind = plain(as_text(first(data, self.kind))[:80])
        if kind in _UNSEEN:
            return ""
        return "tool" if kind in _TOOLS else "program" if kind in _PROGRAMS else "model"

    def _exchange(self, record: Record, reading: FileReading) -> LoggedCall | None:
        data, place = opened(dict(record.data)), record.place

        def text(paths: Paths) -> str:
            found = first(data, paths)
            return "" if isinstance(found, dict | list) else label(unquoted(as_text(found)))

        if not (kind := self._kind(data)):
            return None
        system: str | None = None
        turns: tuple[Turn, ...]
        if kind == "tool":
            given, result = first(data, self.asked), first(data, self.answered)
            result = None if result is None else unquoted(as_text(result))
            turns = (Turn(steps=(Step(text(self.tool) or "tool", as_text(given), result),)),)
        else:
            asked, answered = self.messages(data, reading, place)
            if not (asked or answered or self.trace):
                if not self.inner:
                    reading.skip(record.data, place)
                return None
            system, turns = _turns(reading, asked, answered, record)
            stated = parts.text_of(opened(first(data, self.system)))
            if stated.strip() and stated not in (system or ""):
                system = f"{stated}\n\n{system}" if system else stated
            reading.state.audit.compare(self.held(data, turns), place, turns, system)
        if self.tags is None:
            used = self.used(record) | {*keys_among(tuple(record.data), parts.ATTACHED + TOOL_KEYS)}
            tags = record.tags(used, lists=not self.marks)
        else:
            tags = {name: value for name, paths in self.tags.items() if (value := text(paths))}
        return LoggedCall(
            place,
            system,
            list(turns),
            id=text(self.id),
            session=text(self.session_paths(data)),
            trace=text(self.trace),
            kind=kind,
            is_root=not first(data, self.parent),
            time=text(self.time),
            group=text(self.group),
            tags=tags,
            tools=tools_in(data),
        )

    def _ticket(self, data: Any, listed: Any, reading: FileReading) -> list[Any]:
        """Its messages, each with a role wherever the ticket tells who an author's id is."""
        reading.html = True
        opening = first(data, self.opening)
        given = [opening] * isinstance(opening, dict) + (listed if isinstance(listed, list) else [])
        roles = {}
        for path in self.people:
            held = first(data, (path,))
            for person in held if isinstance(held, list) else [held]:
                if isinstance(person, dict) and known_side(role := as_text(person.get("role"))):
                    roles[as_text(person.get("id"))] = refined(role, {"name": person.get("name")})
        # Whoever writes first has opened the ticket, where nothing says otherwise.
        if customer := as_text(first(data, self.customer) or first(given[:1], ("[].author_id",))):
            is_stated = first(data, self.customer)
            roles[customer] = "end-user" if is_stated else roles.get(customer, "end-user")
        return [
            {**each, "role": found}
            if (found := roles.get(as_text(first(each, ("author_id",)))))
            else each
            for each in given
        ]


def exchanged(given: Any, returned: Any, *, wrapped: bool) -> tuple[list[Any], list[Any]]:
    """A reply may itself be JSON, so it is opened only where something shows it to be wrapped."""
    encoded = is_encoded(given) or opened(given) is not given
    if is_encoded(given) or (encoded and wrapped):
        given, returned = (unquoted(v) if isinstance(v, str) else v for v in (given, returned))
    asked = messages_in(given, "user") or _as_it_is(given, "user")
    bare = len(asked) == 1 and isinstance(opened(given), dict) and encoded
    if wrapped or bare or is_envelope(returned) or not isinstance(returned, str):
        return asked, messages_in(returned, "assistant") or _as_it_is(returned, "assistant")
    if encoded and is_encoded(returned) and "\\" in returned:
        returned = unquoted(returned)
    return asked, _as_it_is(returned, "assistant")


def _as_it_is(value: Any, role: str) -> list[Any]:
    return [] if opened(value) in (None, [], {}) else [{"role": role, "content": as_text(value)}]


def _turns(
    reading: FileReading, asked: list[Any], answered: list[Any], record: Record
) -> tuple[str | None, tuple[Turn, ...]]:
    place = record.place
    before, after = (list(said(reading, each, place)) for each in (asked, answered))
    # What came back may be the whole conversation, or begin with the user's last message.
    repeated = [text for who, text, _ in after if reading.side(who) == "user"]
    users = [at for at, (who, *_) in enumerate(before) if reading.side(who) == "user"]
    starts = [at for at in users if repeated and before[at][1] == repeated[0]]
    if repeated and users:
        starts = starts or [users[-min(len(repeated), len(users))]]
    if starts:
        own_prompt = reading.side(after[0][0]) == "system"
        before = [] if own_prompt else before[: starts[-1] if len(repeated) == 1 else starts[0]]
    elif before and after and before[-1][1] == after[-1][1] and users[-1:] != [len(before) - 1]:
        after = []
    beside = [("assistant", part, len(before)) for part in parts.attached(record.data)]
    heard = [*before, *beside, *after] if after else [*before[:-1], *beside, *before[-1:]]
    return assemble(reading, heard, lambda n: f"{place} message {n}")
