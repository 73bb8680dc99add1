"""What some runs hold about people: the tags that stay behind, and the details in the text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from studio.core.conversation import Conversation, Step
from studio.core.dataset import About
from studio.core.results.table import ScoreTable
from studio.core.results.view import View
from studio.core.run import Run
from studio.scoring.grader import Grader
from studio.sharing.masking import details
from studio.sharing.personal import survey
from studio.sharing.personal.fields import Holds
from studio.sharing.personal.known import KnownValues
from studio.store.content import conversations, rules
from studio.store.database import Database
from studio.store.transfer import outgoing
from studio.store.transfer.records import Package

_SURVEYED = 1000
"""At the least, since a pilot's few conversations say little about what a column holds."""
_SEARCHED = 5000
"""Texts after which a search that has found something stops looking for other kinds."""
_KINDS: dict[Holds, str] = {
    "names": "names",
    "contact details": "contact or card details",
    "addresses": "street addresses",
    "credentials": "passwords",
    "private details": "birth dates and ids",
    "notes": "internal notes",
}


class People:
    def __init__(
        self, db: Database, grader: Grader, runs: Sequence[Run], ticked: Sequence[str]
    ) -> None:
        self._db, self._grader, self._runs = db, grader, runs
        labels = {r.label for run in runs for r in rules.load(db, run.rules_version).rules.shared}
        chats = self._chats(_SURVEYED)
        self._survey = survey.of_tags(chats, lambda v: any(details(grader, v)), labels)
        self.tags = self._survey.tags
        self.ticked = [tag for tag in self.tags if tag in ticked]
        self.withheld = [tag for tag in self.tags if tag not in ticked]

    @cached_property
    def known(self) -> KnownValues:
        known = KnownValues()
        for tag in self.withheld:
            for value in self._survey.values[tag]:
                known.add(value, self.tags[tag])
        for chat in self._chats(_SURVEYED):
            survey.learn(chat, known)
        for run in self._runs:
            survey.learn_from_steps(self._steps(run), known)
            for text in outgoing.simulated_messages(self._db, run.id) if run.plan.helper else ():
                survey.learn_from_message(text, known)
        return known

    def kinds_in_text(self, *, replies_only: bool) -> tuple[str, ...]:
        found: set[Holds] = set()
        for seen, text in enumerate(self._texts(replies_only)):
            found.update(h for h, _ in (*details(self._grader, text), *self.known.find(text)))
            if found and seen > _SEARCHED:
                break
        return tuple(words for holds, words in _KINDS.items() if holds in found)

    def allows(self, view: View) -> bool:
        """A chart that is split or filtered by a tag would show its values."""
        axes = (view.x, view.series, *(each.axis for each in view.filters))
        return not any(axis.removeprefix("tag:") in self.withheld for axis in axes)

    def about(self, about: About) -> About:
        return replace(about, views=tuple(filter(self.allows, about.views)))

    def conversation(self, chat: Conversation) -> Conversation:
        tags = {tag: value for tag, value in chat.tags.items() if tag not in self.withheld}
        return replace(chat, tags=tags)

    def table(self, table: ScoreTable) -> ScoreTable:
        if not self.withheld:
            return table
        cases = (
            replace(case, tags={t: v for t, v in case.tags.items() if t not in self.withheld})
            for case in table.cases
        )
        return replace(table, cases=tuple(cases))

    def package(self, package: Package) -> Package:
        views = tuple(saved for saved in package.run.views if self.allows(saved.view))
        run = replace(package.run, about=self.about(package.run.about), views=views)
        return replace(
            package, run=run, conversations=map(self.conversation, package.conversations)
        )

    def _chats(self, at_least: int = 0) -> Iterator[Conversation]:
        sizes: dict[str, int] = {}
        for run in self._runs:
            size = max(run.plan.limit or run.conversation_count, at_least)
            version = run.conversations_version
            sizes[version] = max(size, sizes.get(version, 0))
        for version, size in sizes.items():
            yield from (each.conversation for each in conversations.read(self._db, version, size))

    def _texts(self, replies_only: bool) -> Iterator[str]:
        prompts: set[str] = set()
        for chat in self._chats():
            yield chat.id
            if replies_only:
                continue
            if chat.system and chat.system not in prompts:
                prompts.add(chat.system)
                yield chat.system
            if chat.scenario:
                yield from (text for _, text in chat.scenario.lines)
            for turn in chat.turns:
                yield from filter(None, (turn.user, turn.reply, turn.reasoning))
                yield from (f"{step.arguments}\n{step.result or ''}" for step in turn.steps)
        for run in self._runs:
            yield from outgoing.texts(self._db, run.id)
            yield from (f"{step.arguments}\n{step.result or ''}" for step in self._steps(run))

    def _steps(self, run: Run) -> Iterator[Step]:
        """A fixed result leaves with the run even where no model called for it."""
        yield from (Step(t.name, "", t.result) for s in run.plan.setups for t in s.tools)
        yield from outgoing.steps(self._db, run.id)
