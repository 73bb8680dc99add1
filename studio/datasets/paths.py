"""Paths to fields at any depth, such as `request.messages[].content`.

A path passes through JSON that is kept as text. After a list's name, `[]` is each of its items,
`[2]` or `[-1]` is one, `[odd]` and `[even]` alternate from the first, and `[kind=q]` is those
whose field `kind` reads `q`.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from studio.datasets import limits
from studio.datasets.record import as_text, key_among, unpacked
from studio.datasets.vocabulary import plain

Route = tuple[str | int, ...]
"""The names and the indexes that lead to one value."""
_STEP = re.compile(r"\[([^\]]*)\]|([^.\[]+)")
_TYPED = ("stringValue", "intValue", "doubleValue", "boolValue", "arrayValue", "kvlistValue")


def opened(value: Any) -> Any:
    """One level of a value as plain objects and lists, however its writer packed it."""
    value = unpacked(value)
    if isinstance(value, list) and value and all(map(_is_entry, value)):
        value = {each["key"]: _untyped(each["value"]) for each in value}
    if isinstance(value, dict) and _has_dots(tuple(value)):
        return _nested(value)
    return value


def select(value: Any, path: str) -> list[tuple[tuple[int, ...], Any]]:
    """Each value at the path, after its positions in the lists on the way."""
    found: list[tuple[tuple[int, ...], Any]] = [((), value)]
    for choice, name in _steps(path):
        deeper = []
        for at, outer in found:
            outer = opened(outer)
            if not name:
                items = outer if isinstance(outer, list) else []
                deeper += [((*at, n), items[n]) for n in _chosen(items, choice)]
            elif isinstance(outer, dict):
                key = name if name in outer else key_among(tuple(outer), (plain(name),))
                deeper += [(at, outer[key])] if key else []
        found = deeper
    return found


def first(value: Any, paths: tuple[str, ...]) -> Any:
    """What the first of the paths that leads to anything holds."""
    for path in paths:
        for _, found in select(value, path):
            if found not in (None, "", [], {}):
                return found
    return None


def children(value: Any) -> list[tuple[str | int, Any]]:
    value = opened(value)
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []


def texts(value: Any, route: Route = ()) -> Iterator[tuple[Route, str]]:
    """Every text inside it."""
    inner = children(value)
    if not inner and isinstance(value, str):
        yield route, value
    for step, each in inner:
        yield from texts(each, (*route, step))


def spelled(route: Route, choices: Mapping[int, str] | None = None) -> str:
    """The route as a path, with what to put in the brackets at any depth."""
    steps = (
        "." + re.sub(r"[\[\]]", "", step)
        if isinstance(step, str)
        else f"[{(choices or {}).get(depth, '')}]"
        for depth, step in enumerate(route)
    )
    return "".join(steps).removeprefix(".")


def paths_like(record: Any, user: Route, reply: Route | None) -> tuple[str, str]:
    """From one example of each side, the paths to all the user's texts and all the replies."""
    if reply is None:
        return spelled(user), ""
    mine, theirs = ([n for n, step in enumerate(r) if isinstance(step, int)] for r in (user, reply))
    if not (mine and theirs):
        return _exactly(record, user), _exactly(record, reply)
    fork = next((n for n, (a, b) in enumerate(zip(user, reply, strict=False)) if a != b), 0)
    if fork not in mine or fork not in theirs:
        return spelled(user), spelled(reply)
    # Two items of one list, which something has to tell apart.
    items = opened(_at(record, user[:fork]))
    one, other = opened(items[user[fork]]), opened(items[reply[fork]])
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one:
            values = [as_text(each.get(key)) for each in (one, other)]
            named = all(re.fullmatch(r"[^\W\d][\w -]{0,19}", each) for each in values)
            codes = {as_text(first(each, (key,))) for each in items}
            named = named or (len(codes) <= 3 < len(items) and all(map(str.isdecimal, codes)))
            if named and values[0] != values[1] and key not in (*user[fork:], *reply[fork:]):
                return (
                    spelled(user, {fork: f"{key}={values[0]}"}),
                    spelled(reply, {fork: f"{key}={values[1]}"}),
                )
    if spelled(user) != spelled(reply):
        return spelled(user), spelled(reply)
    turns = ("odd", "even")
    return (
        spelled(user, {fork: turns[int(user[fork]) % 2]}),
        spelled(reply, {fork: turns[int(reply[fork]) % 2]}),
    )


def _exactly(record: Any, route: Route) -> str:
    """The last of several items stays the last in a longer list."""
    choices = {}
    for depth, step in enumerate(route):
        if isinstance(step, int):
            is_last = step > 0 and step == len(opened(_at(record, route[:depth]))) - 1
            choices[depth] = "-1" if is_last else str(step)
    return spelled(route, choices)


def _at(value: Any, route: Route) -> Any:
    for step in route:
        value = opened(value)[step]
    return value


@lru_cache(maxsize=1024)
def _steps(path: str) -> list[tuple[str, str]]:
    return _STEP.findall(path)


def _chosen(items: list[Any], choice: str) -> list[int] | range:
    every = range(len(items))
    if re.fullmatch(r"-?\d{1,9}", choice):
        return [every[int(choice)]] if -len(items) <= int(choice) < len(items) else []
    if choice in ("odd", "even"):
        return every[choice == "even" :: 2]
    name, equals, wanted = choice.partition("=")
    if not equals:
        return every
    return [n for n in every if plain(as_text(first(items[n], (name,)))[:80]) == plain(wanted)]


def _is_entry(item: Any) -> bool:
    """OpenTelemetry and LM Studio write an object as a list of keys and values."""
    return isinstance(item, dict) and isinstance(item.get("key"), str) and "value" in item


def _untyped(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 1 and (kind := next(iter(value))) in _TYPED:
        if not isinstance(inner := value[kind], dict):
            return inner
        listed = inner.get("values")
        if isinstance(listed, list):
            return [_untyped(each) for each in listed] if kind == "arrayValue" else opened(listed)
    return value


@lru_cache(maxsize=1024)
def _has_dots(keys: tuple[str, ...]) -> bool:
    return any(0 < key.strip(".").count(".") <= limits.NESTING for key in keys)


def _nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """{"a.0.b": 1} as {"a": [{"b": 1}]}."""
    made: dict[str, Any] = {}
    below: dict[str, dict[str, Any]] = {}
    for key, value in flat.items():
        name, _, rest = key.partition(".")
        if name and rest:
            below.setdefault(name, {})[rest] = value
            made.setdefault(name, None)
        else:
            made[key] = value
    for name, members in below.items():
        inner = _nested(members)
        if isinstance(made[name], dict):
            made[name] = made[name] | inner
        elif made[name] in (None, ""):
            numbered = all(key.isdecimal() and len(key) < 9 for key in inner)
            made[name] = [inner[key] for key in sorted(inner, key=int)] if numbered else inner
    return made
