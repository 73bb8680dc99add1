"""Keeping this computer's paths out of whatever leaves it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from studio.core.engine import Outcome
from studio.core.model import Model
from studio.core.run import Plan
from studio.core.score import Status
from studio.core.system.paths import user_plugin_folders
from studio.engines.local.sources import hub_address

_ROOTED = r"(?:[A-Za-z]:[\\/]|\\\\|~?/)"
_PART = r"""[^\s\\/:*?"'<>|“”]+"""
_PATH = re.compile(rf"(?<![\w:/.\]]){_ROOTED}(?:{_PART}[\\/]+)+")


class Paths:
    """For text that Holdfast, an engine or a plugin wrote, not what people and models said."""

    def __init__(self, workspace: Path, models: Iterable[Model]) -> None:
        folders = {workspace.parent, Path.home(), *user_plugin_folders()}
        folders |= {Path(model.source).parent for model in models if _is_path(model)}
        # The folders that we know may have spaces in their names, which the pattern stops at.
        self._known = sorted((str(f) for f in folders if len(f.parts) > 1), key=len, reverse=True)

    def text(self, text: str) -> str:
        if "/" not in text and "\\" not in text:
            return text
        for folder in self._known:
            text = re.sub(rf"{re.escape(folder)}(?:[\\/]+(?:{_PART}[\\/]+)*|(?!\w))", "", text)
        return _PATH.sub("", text)

    def model(self, model: Model) -> Model:
        source = PureWindowsPath(model.source).name if _is_path(model) else model.source
        return replace(model, name=self.text(model.name), source=source, definition="")

    def plan(self, plan: Plan) -> Plan:
        setups = tuple(replace(setup, model=self.model(setup.model)) for setup in plan.setups)
        judge, helper = (each and self.model(each) for each in (plan.judge, plan.helper))
        return replace(plan, setups=setups, judge=judge, helper=helper)

    def facts(self, facts: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
        return {
            setup: {name: self.text(value) for name, value in found.items()}
            for setup, found in facts.items()
        }

    def outcome(self, outcome: Outcome) -> Outcome:
        sent = {k: self.text(v) if isinstance(v, str) else v for k, v in outcome.sent.items()}
        if not outcome.error and not outcome.notes and sent == outcome.sent:
            return outcome
        notes = tuple(map(self.text, outcome.notes))
        return replace(outcome, error=self.text(outcome.error), notes=notes, sent=sent)

    def reason(self, status: Status, reason: str) -> str:
        """A verdict's reason quotes the reply; any other may quote a failure."""
        return reason if status in (Status.SCORED, Status.CUT_OFF) else self.text(reason)


def _is_path(model: Model) -> bool:
    if model.base_urls:
        # A local server may name its model by the file that it loaded.
        return re.match(_ROOTED, model.source) is not None
    # A model's address on the hub is kept, since whoever repeats the run needs it.
    return model.local and hub_address(model) is None
