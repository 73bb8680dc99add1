"""Every run of a prompt, with how each of its rules fared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from studio.analysis.tables.rows import Rows
from studio.analysis.tables.selection import select
from studio.core.model import Setup
from studio.core.progress import Progress
from studio.core.prompt import SystemPrompt
from studio.core.results.view import View
from studio.core.rule import Rule
from studio.core.run import Run, State
from studio.prompts.revision import between
from studio.workspace.prompts.discovery import present_rules, shared_rules
from studio.workspace.prompts.finding import PromptShelf, version_of
from studio.workspace.prompts.versions import WATCHED_RULE


@dataclass(frozen=True, slots=True)
class RuleStanding:
    broke: int
    times: int
    missing: int
    """Checks with no verdict."""
    earlier_wording: bool
    """It was scored under the rule as it was then, so it is no fair match for later figures."""

    def __str__(self) -> str:
        if not self.times:
            return "not checked" if self.missing else "never came up"
        if self.times == 1:
            return "broke" if self.broke else "held"
        return (
            f"broke {self.broke:,} of {self.times:,}" if self.broke else f"held all {self.times:,}"
        )


@dataclass(frozen=True, slots=True)
class TimelineEntry:
    """One setup of one run."""

    run: Run
    setup: Setup
    version: int | None
    """None for a rewording that was tried and never saved."""
    rules: Mapping[str, RuleStanding]
    """By id. A rule that the run did not have is left out."""

    @property
    def wording(self) -> str:
        if not self.setup.model.live:
            return "as recorded"
        return "a rewording" if self.version is None else f"version {self.version}"


@dataclass(frozen=True, slots=True)
class RegressionChat:
    id: str
    opening: str
    rule: str
    """The wording of the rule that it was kept for. Empty where it watches them all."""
    standing: RuleStanding | None
    run: str
    """The last that played it."""


@dataclass(frozen=True, slots=True)
class Timeline:
    prompt: SystemPrompt
    rules: tuple[Rule, ...]
    entries: tuple[TimelineEntry, ...]
    """The oldest first."""
    regressions: tuple[RegressionChat, ...]
    outdated: tuple[str, ...]
    """The runs that were scored under earlier rules."""


class Timelines(PromptShelf):
    def timeline(self, name: str, progress: Progress | None = None) -> Timeline:
        prompt, every = self.get(name), self.runs(name)
        rules = present_rules(self._db, prompt)
        rates = [run for run in every[::-1] if run.dataset != prompt.regressions]
        entries = tuple(e for run in rates for e in self._entries(prompt, rules, run, progress))
        last = next((run for run in every if run.dataset == prompt.regressions), None)
        outdated = tuple(run.name for run in self.to_rescore(name))
        return Timeline(
            prompt, rules, entries, (*self._regressions(prompt, rules, last),), outdated
        )

    def to_rescore(self, name: str, *, latest: bool = False) -> list[Run]:
        """Those scored under earlier rules: all, or the one on each dataset that finished last."""
        idle = [run for run in self.runs(name) if run.state not in (State.RUNNING, State.QUEUED)]
        if latest:
            idle = [
                *{run.dataset: run for run in idle[::-1] if run.state is State.FINISHED}.values()
            ]
        return [run for run in idle if self._runs.outdated(run.name)]

    def rescore(
        self, name: str, progress: Progress | None = None, *, latest: bool = False
    ) -> list[str]:
        """Score its earlier runs under today's rules, and name them. Only a judge is ever asked."""
        judged = any(rule.needs_judge for rule in self.rules(name))
        due = self.to_rescore(name, latest=latest)
        for run in due:
            lacking = judged and (run.plan.judge is None or run.foreign)
            self._runs.rescore(run.name, progress, judge=self._models.helper() if lacking else None)
        return [run.name for run in due]

    def _rows(self, run: Run, progress: Progress | None = None) -> Rows:
        return select(self._results.table(run.name, progress=progress), View(x=""))

    def _entries(
        self, prompt: SystemPrompt, rules: tuple[Rule, ...], run: Run, progress: Progress | None
    ) -> Iterator[TimelineEntry]:
        rows = self._rows(run, progress)
        edited = {each.id for each in between(shared_rules(self._db, run), rules)}
        checks = rows.table.checks
        for at, setup in enumerate(run.plan.setups):
            mine = rows.take(rows.line == at)
            counts = [
                np.bincount(mine.check, each, len(checks)).astype(int).tolist()
                for each in (mine.broken, mine.scored, mine.missing)
            ]
            standings = {
                check.id: RuleStanding(broke, times, missing, check.id in edited)
                for check, broke, times, missing in zip(checks, *counts, strict=True)
                if check.id and check.counts
            }
            yield TimelineEntry(run, setup, version_of(prompt, run, setup), standings)

    def _regressions(
        self, prompt: SystemPrompt, rules: tuple[Rule, ...], last: Run | None
    ) -> Iterator[RegressionChat]:
        if not prompt.regressions:
            return
        rows, wording = self._rows(last) if last else None, {rule.id: rule.text for rule in rules}
        played = {case.id: at for at, case in enumerate(rows.table.cases)} if rows else {}
        for chat in self._datasets.conversations(prompt.regressions):
            watched, standing = chat.tags.get(WATCHED_RULE, ""), None
            if rows and chat.id in played:
                wanted = [watched not in wording or c.id == watched for c in rows.table.checks]
                mine = rows.take((rows.case == played[chat.id]) & np.array(wanted)[rows.check])
                broke, times, missing = (
                    int(n.sum()) for n in (mine.broken, mine.scored, mine.missing)
                )
                standing = RuleStanding(broke, times, missing, earlier_wording=False)
            opening = next(turn.user for turn in chat.turns if turn.user is not None)
            run = last.name if last and standing else ""
            yield RegressionChat(chat.id, opening, wording.get(watched, ""), standing, run)
