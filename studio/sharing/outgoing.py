"""The one gate through which runs leave the workspace, in whatever format."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from studio.analysis.comparing.before_after import usual_pair
from studio.core.conversation import Conversation
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.language.text import well_formed
from studio.core.results.table import ScoreTable
from studio.core.results.view import BY_TURN, View
from studio.core.run import Run, Wording
from studio.core.score import Author, Score, Scored
from studio.scoring.grader import Grader
from studio.sharing.masking import Mask
from studio.sharing.paths import Paths
from studio.sharing.people import People
from studio.sharing.withholding import Withholding
from studio.store.content import conversations, rules
from studio.store.database import Database
from studio.store.execution import calls, runs, views
from studio.store.transfer import outgoing
from studio.store.transfer.records import CallRecord, Package
from studio.store.verdicts import scored
from studio.store.verdicts.review import BLIND


@dataclass(frozen=True, slots=True)
class Terms:
    """What the sender lets go."""

    text: Wording | None = None
    """None is masked for a report or a PDF, and whole for a bundle or a table."""
    mask: tuple[str, ...] = ()
    """More to mask, beside the secrets that the rules name. With any, the text is masked."""
    sender: str = ""
    """Signs the file, and the labels that were given in this workspace."""
    tags: tuple[str, ...] = ()
    """Tags that may leave although they identify people."""
    note: str = ""
    """A few words from the sender, for the top of a report or a PDF."""
    compare: tuple[str, str] | None = None
    """Before and after, as a chart names them, for page one. Empty names take the usual pair."""


class Outgoing:
    """All that it gives is less this computer's paths, and less what the terms hold back.

    `runs` are as they are here, to say which is meant; `released` are as they may be shown.
    """

    def __init__(
        self,
        db: Database,
        grader: Grader,
        leaving: Sequence[Run],
        terms: Terms,
        usual_text: Wording,
        read_table: Callable[[View], ScoreTable],
    ) -> None:
        self.db, self.runs = db, tuple(leaving)
        self.sender = " ".join(well_formed(terms.sender).split())
        self.note = well_formed(terms.note).strip()
        secrets = tuple(well_formed(each) for each in terms.mask if each.strip())
        asked = Wording(terms.text or usual_text)
        self.wording = Wording.MASKED if secrets and asked is Wording.WHOLE else asked
        self.people = People(db, grader, self.runs, terms.tags)
        self._read_table = read_table
        self._tables: dict[ScoreTable, ScoreTable] = {}
        self._models = [model for run in leaving for model in run.plan.models]
        self._paths = Paths(db.path, self._models)
        self._held: Withholding | None = None
        if self.wording is not Wording.WHOLE:
            # One mask for all: one run's secret may be in another's text, and names must pair up.
            known = (rule for run in leaving for rule in outgoing.rule_versions(db, run))
            mask = Mask(grader, known, secrets, self.people.known)
            self._held = Withholding(self.wording, mask, self.people.ticked)
        self.released = tuple(map(self._released, self.runs))
        self.pair = terms.compare and self._pair(*terms.compare)

    @property
    def secrets(self) -> tuple[str, ...]:
        """Those that are being masked. For the sender's eyes only."""
        return self._held.mask.secrets if self._held else ()

    def said(self, text: str) -> str:
        return self._held.said(text) if self._held else text

    def table(self, view: View = BY_TURN) -> ScoreTable:
        whole = self._read_table(view)
        if whole not in self._tables:
            model = self._paths.model
            lines = tuple(
                replace(line, setup=replace(line.setup, model=model(line.setup.model)))
                for line in whole.lines
            )
            table = self.people.table(replace(whole, lines=lines))
            if any(run.is_partial for run in self.runs):
                table = _with_rules_that_ran(table)
            self._tables[whole] = self._held.table(table) if self._held else table
        return self._tables[whole]

    def saved_views(self) -> list[View]:
        """Those of the first run that draw no run which stays behind."""
        going = {run.name for run in self.runs}
        saved = [s.view for s in views.of_run(self.db, self.runs[0].id) if going >= {*s.others}]
        saved = list(filter(self.people.allows, saved))
        return [self._held.view(view) for view in saved] if self._held else saved

    def notes(self, run: Run) -> dict[str, str]:
        """What its engines had to change, by the names that its setups have here."""
        title = self._held.mask.title if self._held else str
        found = calls.notes(self.db, run.id).items()
        return {setup: title(self._paths.text(" ".join(notes))) for setup, notes in found}

    def authors(self, run: Run) -> list[Author]:
        return list(dict.fromkeys(map(self._author, outgoing.authors(self.db, run))))

    def scored(self, run: Run) -> Iterator[Scored]:
        return map(self._scored, scored.of_run(self.db, run))

    def transcript(self, run: Run, key: str) -> tuple[Conversation, list[Scored]]:
        """One conversation, by its id here, with its replies from every setup and repeat."""
        found = conversations.find(self.db, run.conversations_version, key)
        stored = rules.load(self.db, run.rules_version, key)
        setups = runs.setup_rows(self.db, run.id).values()
        made = [call for row in setups for call in calls.finals(self.db, row, [found.row])]
        chat = self.people.conversation(found.conversation)
        chat = self._held.conversation(chat) if self._held else chat
        return chat, list(map(self._scored, scored.of_calls(self.db, stored, made)))

    def own_ids(self) -> list[str]:
        """For each of the table's cases, the id by which `transcript` knows it."""
        return [case.id for case in self._read_table(BY_TURN).cases]

    @contextmanager
    def package(self, run: Run) -> Iterator[Package]:
        """The whole run, as it stands at one moment."""
        with self.db.snapshot():
            package = self._without_paths(outgoing.package(self.db, runs.again(self.db, run)))
            package = self.people.package(package)
            yield self._held.package(package) if self._held else package

    def _pair(self, before: str, after: str) -> tuple[str, str] | None:
        """Under the names that they leave with."""
        lines = self._read_table(BY_TURN).lines
        shown = {own.name: line.name for own, line in zip(lines, self.table().lines, strict=True)}
        for name in filter(None, (before, after)):
            if name not in shown:
                raise names.unknown(name, "model or version", shown)
        if before and before == after:
            raise HoldfastError("Choose a different before and after.")
        if len(lines) < 2:
            return None
        before, after = usual_pair(lines, before, after)
        return shown[before], shown[after]

    def _released(self, run: Run) -> Run:
        paths = self._paths
        reason, facts = paths.text(run.reason), paths.facts(run.facts)
        about = self.people.about(run.about)
        run = replace(run, plan=paths.plan(run.plan), reason=reason, facts=facts, about=about)
        return self._held.run(run) if self._held else run

    def _author(self, author: Author) -> Author:
        if (author.kind, author.name) == (BLIND.kind, BLIND.name):
            return replace(author, name=self.sender or "a colleague")
        name = self._paths.text(author.name)
        masked = self._held.mask.title(name) if self._held and author.kind == "judge" else name
        return replace(author, name=masked)

    def _scored(self, whole: Scored) -> Scored:
        def verdict(score: Score) -> Score:
            reason = self._paths.reason(score.status, score.reason)
            return score if reason == score.reason else replace(score, reason=reason)

        call = replace(whole.call, outcome=self._paths.outcome(whole.call.outcome))
        found = Scored(call, tuple((at, rule, verdict(s)) for at, rule, s in whole.scores))
        return self._held.scored(found) if self._held else found

    def _without_paths(self, package: Package) -> Package:
        run = package.run
        tried = (branch.change.model for branch in run.branches)
        paths = Paths(self.db.path, (*self._models, *filter(None, tried)))

        def call(record: CallRecord) -> CallRecord:
            scores = tuple(
                s
                if (why := paths.reason(s.status, s.reason)) == s.reason
                else s._replace(reason=why)
                for s in record.scores
            )
            return replace(record, outcome=paths.outcome(record.outcome), scores=scores)

        branches = tuple(
            replace(b, change=replace(b.change, model=paths.model(b.change.model)))
            if b.change.model
            else b
            for b in run.branches
        )
        run = replace(
            run,
            plan=paths.plan(run.plan),
            reason=paths.text(run.reason),
            facts=paths.facts(run.facts),
            authors=tuple(map(self._author, run.authors)),
            branches=branches,
        )
        return replace(package, run=run, calls=map(call, package.calls))


def _with_rules_that_ran(table: ScoreTable) -> ScoreTable:
    """A pilot's table also lists the rules of conversations that it never took."""
    used, check = np.unique(table.scores.check, return_inverse=True)
    checks = tuple(table.checks[at] for at in used)
    return replace(table, checks=checks, scores=replace(table.scores, check=check))
