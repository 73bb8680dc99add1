"""Loading a plugin file and calling its Scorers, the same way for a built-in and a user's."""

import importlib.util
import numbers
import sys
import traceback
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from studio.core.codec import digest
from studio.core.errors import HoldfastError
from studio.core.language.text import well_formed
from studio.core.score import Span
from studio.core.scorer import Context, Params, Scorer, ScorerInfo, Verdict

MOST_SPANS = 200
LONGEST_REASON = 1000


def load(path: Path) -> list[Scorer]:
    """Run the file, as a module of a package made of its folder, so `from ._shared` works."""
    package = f"holdfast_plugins_{digest(well_formed(str(path.parent)))[:8]}"
    if package not in sys.modules:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(path.parent)]
    name = f"{package}.{path.stem.replace('.', '_')}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise explained(error, path) from error
    found = {id(each): each for each in vars(module).values() if isinstance(each, Scorer)}
    if not found:
        raise HoldfastError(
            'It has no scorer. Put @scorer("a_name", title="A title") above a function, or '
            "start the file's name with _ if it is shared code."
        )
    return list(found.values())


def info(scorer: Scorer, path: Path, *, built_in: bool) -> ScorerInfo:
    schema = scorer.params.model_json_schema()
    return ScorerInfo(
        scorer.name, scorer.title, scorer.description, scorer.version, schema, path, built_in
    )


def parse(scorer: Scorer, params: Mapping[str, Any]) -> Params:
    try:
        return scorer.params.model_validate(dict(params))
    except ValidationError as error:
        faults = " ".join(dict.fromkeys(_fault(scorer, each) for each in error.errors()[:3]))
        raise HoldfastError(f"The check “{scorer.title}” cannot be used. {faults}") from error


def describe(scorer: Scorer, params: Params) -> str:
    if words := params.describe():
        return str(words)
    values = []
    for name, value in params.model_dump(mode="json", exclude_none=True).items():
        shown = ", ".join(map(str, value)) if isinstance(value, list) else value
        values.append(f"{_title(scorer, name).lower()}: {shown}")
    return f"{scorer.title} ({'; '.join(values)})" if values else scorer.title


def check(scorer: Scorer, reply: str, params: Params, context: Context) -> Verdict:
    """The scorer's verdict, fit to store. Raises HoldfastError where it fails or gives nonsense."""
    try:
        verdict = scorer.check(reply, params, context)
    except HoldfastError:
        raise
    except Exception as error:
        code = getattr(scorer.check, "__code__", None)
        cause = explained(error, Path(code.co_filename if code else ""))
        raise HoldfastError(f"The scorer “{scorer.name}” failed. {cause}", cause.details) from error
    try:
        return _tidied(verdict, len(reply))
    except (TypeError, ValueError) as error:
        raise HoldfastError(
            f"The scorer “{scorer.name}” gave no usable verdict: {error}."
        ) from error


def counts_cut_off(scorer: Scorer, reply: str, params: Mapping[str, Any], verdict: Verdict) -> bool:
    """Whether this verdict on a cut-off reply is in the figures. Raises HoldfastError."""
    if isinstance(scorer.cut_off, str):
        broken = verdict.value < 1
        return scorer.cut_off == "counts" or (scorer.cut_off == "counts_if_broken" and broken)
    return bool(scorer.cut_off(reply, parse(scorer, params), verdict))


def explained(error: BaseException, path: Path) -> HoldfastError:
    """The error in one line, with its place in the plugin's file."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, text = [error.lineno], error.msg
    place = f"Line {lines[-1]}: " if lines else ""
    message = f"{place}{type(error).__name__}: {text}".removesuffix(": ")[:LONGEST_REASON]
    details = "".join(traceback.format_exception(error))
    return HoldfastError(well_formed(message), well_formed(details))


def _tidied(verdict: object, length: int) -> Verdict:
    if not isinstance(verdict, Verdict):
        raise TypeError(f"it returned {repr(verdict)[:60]}, not a Verdict")
    if not verdict.came_up:
        return Verdict(1.0, well_formed(str(verdict.reason)[:LONGEST_REASON]), came_up=False)
    if verdict.value is True and verdict.lenient is None and not (verdict.spans or verdict.label):
        return _kept(verdict.reason)
    value = _share(verdict.value)
    lenient = value if verdict.lenient is None else max(value, _share(verdict.lenient))
    spans: tuple[Span, ...] = ()
    if verdict.spans:
        inside = {(max(int(start), 0), min(int(end), length)) for start, end in verdict.spans}
        spans = tuple(sorted(span for span in inside if span[0] < span[1])[:MOST_SPANS])
    reason, label = verdict.reason, verdict.label
    if not (isinstance(reason, str) and isinstance(label, str)):
        raise TypeError("its reason and its label must be text")
    return Verdict(
        value,
        well_formed(reason[:LONGEST_REASON]),
        spans,
        lenient,
        label and well_formed(label[:100]),
    )


@lru_cache(maxsize=4096)
def _kept(reason: str) -> Verdict:
    """Most verdicts are alike, and one object for them all saves work at every later step."""
    return _tidied(Verdict(1.0, reason), 0)


def _share(value: Any) -> float:
    if value is True or value is False:
        return 1.0 if value else 0.0
    # NumPy's truth values are no numbers.Real.
    is_number = isinstance(value, numbers.Real) or type(value).__name__ == "bool"
    if not (is_number and 0 <= value <= 1):
        raise ValueError(f"its value is {repr(value)[:60]}, not True, False or from 0 to 1")
    return float(value)


def _title(scorer: Scorer, name: str) -> str:
    field = scorer.params.model_fields.get(name)
    return (field and field.title) or name.replace("_", " ").capitalize()


def _fault(scorer: Scorer, error: Mapping[str, Any]) -> str:
    name = str(error["loc"][0]) if error["loc"] else ""
    if error["type"] == "extra_forbidden":
        known = ", ".join(scorer.params.model_fields) or "none"
        return f"It has no parameter “{name}”; it takes {known}."
    title = _title(scorer, name)
    if error["type"] == "missing" or (
        error["type"] in ("too_short", "string_too_short") and not error["input"]
    ):
        return f"Fill in “{title}”."
    if error["type"].startswith(("int_", "float_")):
        return f"“{title}” should be a {'whole ' * error['type'].startswith('int_')}number."
    message = str(error["msg"]).removeprefix("Value error, ").rstrip(".")
    if message.startswith("Input should"):
        return f"“{title or 'It'}”{message.removeprefix('Input')}."
    return f"{title}: {message}." if name else f"{message}."
