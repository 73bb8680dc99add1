"""The Scorers in the plugin folders: which there are, which failed to load, and running them."""

import inspect
import json
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from studio.core import study_parts
from studio.core.codec import digest
from studio.core.errors import HoldfastError
from studio.core.score import Author
from studio.core.scorer import LoadFailure, Params, Scorer, ScorerInfo, StepParams, Verdict
from studio.core.system.paths import shipped
from studio.scoring import plugin
from studio.scoring.sandbox import Case, Limits, Sandbox

_Stamps = dict[Path, tuple[int, int, int]]
_LOADING = threading.Lock()


@dataclass(slots=True)
class _BuiltIns:
    scorers: dict[str, Scorer] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    failures: list[LoadFailure] = field(default_factory=list)


class Catalog:
    """Thread-safe, and loads nothing until asked.

    The built-in folder and the studies' Scorers run in this process. The other folders are looked
    at again on every use, and run in a Sandbox; a built-in Scorer never waits for them.
    """

    def __init__(self, folders: Sequence[Path] = (), limits: Limits | None = None) -> None:
        resolved = dict.fromkeys(folder.resolve() for folder in folders)
        self.user_folders = tuple(each for each in resolved if each != shipped("plugins").resolve())
        self._sandbox = Sandbox(limits or Limits())
        self._lock = threading.RLock()
        self._stamps: _Stamps = {}
        self._files: dict[Path, list[ScorerInfo] | LoadFailure] = {}
        self._own: dict[str, ScorerInfo] = {}
        self._failures: list[LoadFailure] = []

    def scorers(self) -> tuple[ScorerInfo, ...]:
        built_in = map(_built_in_info, sorted(_built_ins().scorers))
        return (*built_in, *self._users().values())

    def failures(self) -> tuple[LoadFailure, ...]:
        self._users()
        return (*_built_ins().failures, *self._failures)

    def get(self, name: str) -> ScorerInfo | None:
        return _built_in_info(name) if name in _built_ins().scorers else self._users().get(name)

    def author(self, name: str) -> Author | None:
        """Who signs this scorer's Scores. None where there is no such scorer."""
        found = _built_ins().scorers.get(name) or self._users().get(name)
        return Author("scorer", name, found.version) if found else None

    def reads_steps(self, name: str) -> bool:
        """Without building a built-in scorer's schema, which is slow."""
        if found := _built_ins().scorers.get(name):
            return issubclass(found.params, StepParams)
        return bool((info := self._users().get(name)) and info.schema.get("reads_steps"))

    def validate(self, scorer: str, params: Mapping[str, Any]) -> None:
        """Raises HoldfastError, in plain words, unless the scorer can use these parameters."""
        self._described(scorer, params)

    def describe(self, scorer: str, params: Mapping[str, Any]) -> str:
        """The check in plain words, such as "at most 30 words", or why it cannot be used."""
        try:
            return self._described(scorer, params)
        except HoldfastError as error:
            return str(error)

    def check(self, name: str, cases: Sequence[Case]) -> list[Verdict | HoldfastError]:
        """A verdict for each case, or the reason that there is none."""
        scorer = _built_ins().scorers.get(name)
        if scorer is None:
            info = self._users().get(name)
            if info is None:
                return [HoldfastError(self.lacking(name))] * len(cases)
            return self._sandbox.check(info, cases)
        parsed: dict[int, Params] = {}
        results: list[Verdict | HoldfastError] = []
        for params, reply, context in cases:
            try:
                if id(params) not in parsed:
                    parsed[id(params)] = _parsed(name, params)
                results.append(plugin.check(scorer, reply, parsed[id(params)], context))
            except HoldfastError as error:
                results.append(error)
        return results

    def counts_cut_off(
        self, name: str, reply: str, params: Mapping[str, Any], verdict: Verdict
    ) -> bool:
        """Whether the scorer stands by this verdict on a cut-off reply. Raises HoldfastError."""
        if scorer := _built_ins().scorers.get(name):
            return plugin.counts_cut_off(scorer, reply, params, verdict)
        if info := self._users().get(name):
            return self._sandbox.counts_cut_off(info, reply, params, verdict)
        raise HoldfastError(self.lacking(name))

    def lacking(self, name: str) -> str:
        """Says that there is no such scorer, and which files might have held it."""
        failed = ", ".join(failure.path.name for failure in self.failures())
        hint = f" These plugins failed to load: {failed}." if failed else ""
        return f"There is no scorer named “{name}”.{hint}"

    def close(self) -> None:
        """Stop the child process. The catalog stays usable."""
        self._sandbox.close()

    def _described(self, name: str, params: Mapping[str, Any]) -> str:
        if scorer := _built_ins().scorers.get(name):
            return plugin.describe(scorer, _parsed(name, params))
        if info := self._users().get(name):
            return self._sandbox.describe(info, params)
        raise HoldfastError(self.lacking(name))

    def _users(self) -> dict[str, ScorerInfo]:
        with self._lock:
            stamps = _stamps(self.user_folders)
            if stamps != self._stamps:
                self._reload(stamps)
            return self._own

    def _reload(self, stamps: _Stamps) -> None:
        self._sandbox.close()
        changed = {path for path, _ in stamps.items() ^ self._stamps.items()}
        kept = {} if any(map(_is_shared, changed)) else self._files
        self._files = {
            path: kept[path] if path in kept and path not in changed else self._load(path, stamps)
            for path in stamps
            if not _is_shared(path)
        }
        own: dict[str, ScorerInfo] = {}
        failures = [each for each in self._files.values() if isinstance(each, LoadFailure)]
        for path, found in self._files.items():
            for info in found if isinstance(found, list) else ():
                if info.name in _built_ins().scorers or info.name in own:
                    holder = own[info.name].path.name if info.name in own else "a built-in scorer"
                    message = f"The name “{info.name}” is taken by {holder}. Choose another."
                    failures.append(LoadFailure(path, message))
                else:
                    own[info.name] = info
        self._own, self._failures, self._stamps = own, failures, stamps

    def _load(self, path: Path, stamps: _Stamps) -> list[ScorerInfo] | LoadFailure:
        try:
            # A hash of the code tells edits apart, whether or not their author raised the version.
            shared = [each for each in stamps if each.parent == path.parent and _is_shared(each)]
            content = digest(*(each.read_bytes().hex() for each in (path, *shared)))[:8]
            found = self._sandbox.load(path)
        except OSError as error:
            return LoadFailure(path, f"It cannot be read: {error.strerror}.")
        except HoldfastError as error:
            return LoadFailure(path, str(error), error.details)
        return [replace(each, version=f"{each.version}+{content}") for each in found]


def _is_shared(path: Path) -> bool:
    return path.name.startswith("_")


def _stamps(folders: Sequence[Path]) -> _Stamps:
    stamps = {}
    for folder in folders:
        for path in sorted(folder.glob("[!.]*.py")):
            with suppress(OSError):
                stat = path.stat()
                if path.is_file():
                    stamps[path] = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
    return stamps


def _built_ins() -> _BuiltIns:
    with _LOADING:
        return _load_built_ins()


@cache
def _load_built_ins() -> _BuiltIns:
    found = _BuiltIns()
    for path in sorted(shipped("plugins").glob("[!._]*.py")):
        try:
            for scorer in plugin.load(path):
                found.scorers[scorer.name], found.paths[scorer.name] = scorer, path
        except HoldfastError as error:
            found.failures.append(LoadFailure(path, str(error), error.details))
    for module in study_parts.modules("scorers"):
        for scorer in module.SCORERS:
            found.scorers[scorer.name] = scorer
            found.paths[scorer.name] = Path(inspect.getfile(scorer.check))
    return found


@cache
def _built_in_info(name: str) -> ScorerInfo:
    return plugin.info(_built_ins().scorers[name], _built_ins().paths[name], built_in=True)


def _parsed(name: str, params: Mapping[str, Any]) -> Params:
    return _parsed_json(name, json.dumps(dict(params), default=str))


@lru_cache(maxsize=4096)
def _parsed_json(name: str, params: str) -> Params:
    return plugin.parse(_built_ins().scorers[name], json.loads(params))
