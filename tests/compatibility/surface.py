"""What a release promises, as one fact to a line, so that two versions can be compared as sets."""

import dataclasses
import inspect
import io
import json
import re
import typing
from contextlib import redirect_stdout
from enum import Enum
from pathlib import Path

import numpy as np
import typer.main

import studio.workspace
from studio.analysis import measures, overlays
from studio.analysis.charts import axes
from studio.cli.app import app, main
from studio.cli.diagnosis import shares
from studio.core import scorer as contract
from studio.core.codec import to_json
from studio.core.conversation import Message
from studio.core.results.attention import Attention, Token
from studio.sharing.formats import FORMATS
from tests.fakes.model_files import gguf_bytes

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "python-api.md"
NEEDS = " needs "
"""Marks what a caller must give. Unlike any other fact, one of these may go, and none may come."""

_JSON_COMMANDS = (
    "show desk",
    "datasets list",
    "rules list desk",
    "rules try desk Sorry",
    "rules suggest {folder}/prompt.txt",
    "scorers judge",
    "models list",
    "models find {folder}",
    "models show gguf:{folder}/model.gguf",
    "runs list",
    "results run",
    "findings run",
    "compare run",
    "views run",
    "replay run --setup Live --sent",
    "diagnose run --setup Live",
    "review agreement run",
)
# These hold the user's own names, or another standard's.
_OPEN = {"tags", "params", "parameters", "view"}


def surface(workspace, folder):
    """The workspace is HOLDFAST_WORKSPACE, as `make.fill` leaves it."""
    parts = (
        _python(workspace),
        _commands(typer.main.get_command(app), "holdfast"),
        _json(workspace, folder),
        _names(workspace),
    )
    return {fact for part in parts for fact in part}


def broken(promised, present):
    """The promises that no longer hold."""
    gone = {fact for fact in promised - present if NEEDS not in fact}
    demanded = {fact for fact in present - promised if fact.partition(NEEDS)[0] in promised}
    return sorted(gone | demanded)


def documented(heading):
    """The rows of a table on the page, as the names in its first two cells."""
    section = PAGE.read_text(encoding="utf-8").split(f"### {heading}\n")[1].split("\n#")[0]
    rows = [line.split("|")[1:3] for line in section.splitlines() if line.startswith("|")]
    return [[re.findall(r"`([\w.]+)`", cell) for cell in row] for row in rows[2:]]


def _python(workspace):
    returned = {}
    for [part], names in documented("Methods"):
        owner = getattr(workspace, part.partition(".")[2]) if "." in part else workspace
        for name in names:
            yield from signature(f"python {part}.{name}", getattr(owner, name))
            _reach(typing.get_type_hints(getattr(owner, name))["return"], returned)
    for name in (name for _, names in documented("What you pass") for name in names):
        yield from signature(f"python {name}", getattr(studio.workspace, name))
    for [name], fields in documented("What comes back"):
        has = {*dir(returned[name]), *typing.get_type_hints(returned[name])}
        yield from (f"python {name}.{field}" for field in fields if field in has)
    yield from (f"plugin {name}" for name in contract.__all__)
    for each in (contract.scorer, contract.Verdict, contract.Context):
        yield from signature(f"plugin {each.__name__}", each)


def signature(name, function):
    yield name
    for at, each in enumerate(inspect.signature(function).parameters.values(), 1):
        yield f"{name} takes {each.name}"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name} takes {each.name} at {at}"
        if each.default is each.empty:
            yield f"{name}{NEEDS}{each.name}"
        else:
            yield f"{name} defaults {each.name} to {_spelt(each.default)}"


def _spelt(value):
    """Without the fields of a dataclass that are at their defaults, since more may be added."""
    if dataclasses.is_dataclass(value):
        return to_json(value)
    return repr(value.value if isinstance(value, Enum) else value)


def _reach(hint, found):
    """Gather by name the records and enumerations that a type is made of."""
    if not isinstance(hint, type) or typing.get_args(hint):
        for each in typing.get_args(hint):
            _reach(each, found)
    elif hint.__module__.startswith("studio.") and hint.__name__ not in found:
        found[hint.__name__] = hint
        for each in () if issubclass(hint, Enum) else typing.get_type_hints(hint).values():
            _reach(each, found)


def _commands(command, name):
    yield name
    hints = typing.get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        flags = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts
        for flag in (*flags, *each.secondary_opts):
            yield f"{name} takes {flag}"
            yield from (f"{name} takes {flag} {c}" for c in _choices(hints.get(each.name)))
            if each.multiple:
                yield f"{name} repeats {flag}"
            if each.required:
                yield f"{name}{NEEDS}{flag}"
            elif each.default:
                yield f"{name} defaults {flag} to {_spelt(each.default)}"
    for word, below in getattr(command, "commands", {}).items():
        yield from _commands(below, f"{name} {word}")


def _choices(hint):
    if typing.get_origin(hint) is typing.Literal:
        return typing.get_args(hint)
    if isinstance(hint, type) and issubclass(hint, Enum):
        return [each.value for each in hint]
    return [choice for each in typing.get_args(hint) for choice in _choices(each)]


def _json(workspace, folder):
    (folder / "model.gguf").write_bytes(gguf_bytes())
    (folder / "prompt.txt").write_text("Never use emoji.")
    for line in (*(f"{each} --json" for each in _JSON_COMMANDS), "review queue run"):
        with redirect_stdout(io.StringIO()) as printed:
            assert main([word.format(folder=folder) for word in line.split()]) == 0, line
        yield from _fields(re.split(r" --| \S*\{", line)[0], printed.getvalue())
    # The command itself needs a real model.
    seen = Attention((Message("user", "Hi"),), (Token(0, (0, 2), 1.0),), np.ones((1, 1, 3)))
    for by_token in (False, True):
        yield from _fields("attention", "\n".join(map(json.dumps, shares(seen, by_token))))
    scores = workspace.sharing.export("run", folder / "scores.jsonl").path
    yield from _fields("export run", scores.read_text(encoding="utf-8"))


def _fields(command, lines):
    def paths(value, above):
        for each in value if isinstance(value, list) else ():
            yield from paths(each, above)
        for key, each in value.items() if isinstance(value, dict) else ():
            yield above + key
            yield from () if key in _OPEN else paths(each, f"{above}{key}.")

    rows = [json.loads(line) for line in lines.splitlines()]
    assert rows, command
    return paths(rows, f"json {command}: ")


def _names(workspace):
    """Those that saved rules, views, setups and scripts refer to."""
    for each in workspace.rules.scorers():
        name = f"scorer {each.name}"
        yield name
        yield from (f"{name}{NEEDS}{param}" for param in each.schema.get("required", ()))
        for param, field in each.schema.get("properties", {}).items():
            yield f"{name} takes {param}"
            yield from (f"{name} takes {param} {choice}" for choice in field.get("enum", ()))
            if "default" in field:
                yield f"{name} defaults {param} to {field['default']!r}"
    for study in workspace.studies.all():
        yield f"study {study.name}"
        yield from (f"study {study.name} takes {o}" for o in study.schema.get("properties", ()))
    yield from (f"strategy {each.name}" for each in workspace.runs.strategies())
    yield from (f"axis {name}" for name in axes.AXES)
    yield from (f"measure {name}" for name in measures.by_name())
    yield from (f"overlay {name}" for name in overlays.OVERLAYS)
    yield from (f"export {each.suffix}" for each in FORMATS)
