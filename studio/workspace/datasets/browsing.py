"""Looking through a Dataset: searching, paging, a summary, and each turn's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.core.codec import from_json
from studio.core.conversation import Conversation
from studio.core.dataset import Dataset
from studio.core.progress import Progress
from studio.core.rule import Rule, RuleSet, Scope
from studio.datasets import limits, summary
from studio.datasets.search import EVERYTHING, SearchFilter, Words
from studio.datasets.summary import DatasetSummary
from studio.running.estimating.sizes import tokens_in
from studio.scoring.scopes import timelines
from studio.store.content import browsing, conversations, rules
from studio.workspace.datasets.keeping import SavedDatasets

TAG_VALUES = 100


@dataclass(frozen=True, slots=True)
class Found:
    """The conversations that pass a Filter, by their places in one version of a dataset."""

    dataset: Dataset
    positions: Sequence[int]

    def __len__(self) -> int:
        return len(self.positions)


class Browsing:
    def __init__(self, datasets: SavedDatasets) -> None:
        self._datasets = datasets
        self._db = datasets.db

    def search(
        self, name: str, wanted: SearchFilter = EVERYTHING, progress: Progress | None = None
    ) -> Found:
        dataset = self._datasets.get(name)
        size, words = dataset.conversation_count, Words(wanted.text)
        if wanted == EVERYTHING:
            return Found(dataset, range(size))
        rule_set = self._datasets.rules(name) if wanted.rule else RuleSet()
        most = limits.TURNS if wanted.max_turns is None else min(wanted.max_turns, limits.TURNS)
        positions: list[int] = []
        for done, rows in browsing.scan(
            self._db,
            dataset.conversations_version,
            size,
            wanted.tags,
            (min(wanted.min_turns or 0, limits.TURNS + 1), most),
            words.stems,
            bodies=bool(words.terms or wanted.rule),
        ):
            if progress:
                progress.report("Searching", done, size)
            positions += [
                position
                for position, key, body in rows
                if words.occur_in(body)
                and (not wanted.rule or _applies(wanted.rule, rule_set.of(key), body))
            ]
        return Found(dataset, positions)

    def page(self, found: Found, start: int, count: int) -> list[Conversation]:
        positions = found.positions[start : start + count]
        return browsing.at(self._db, found.dataset.conversations_version, positions)

    def index_of(self, found: Found, conversation_id: str) -> int | None:
        """Where a conversation is among those found."""
        at = browsing.position(self._db, found.dataset.conversations_version, conversation_id)
        return found.positions.index(at) if at is not None and at in found.positions else None

    def ids(self, found: Found) -> list[str]:
        outline = browsing.outline(self._db, found.dataset.conversations_version)
        return [outline[position][0] for position in found.positions]

    def summary(self, name: str) -> DatasetSummary:
        dataset = self._datasets.get(name)
        version = dataset.conversations_version
        sample, size = conversations.spread(self._db, version, None, summary.SAMPLED)
        texts = [each.system for each in sample]
        texts += [text for each in sample for t in each.turns for text in (t.user, t.reply)]
        stored = rules.load(self._db, dataset.rules_version)
        return DatasetSummary(
            dataset,
            browsing.lengths(self._db, version),
            *summary.words(sample),
            tokens=round(sum(map(tokens_in, texts)) * size / max(len(sample), 1)),
            sampled=size > len(sample),
            tags=browsing.tag_counts(self._db, version, TAG_VALUES),
            rules=tuple(dict.fromkeys(rule.label for rule in stored.by_row.values())),
        )

    def rules_by_turn(
        self, name: str, conversation: Conversation
    ) -> list[tuple[Rule, list[bool | None]]]:
        """Each of its rules, and whether that applies at each turn. None is for a judge to say."""
        stored = rules.load(self._db, self._datasets.get(name).rules_version, conversation.id)
        own = stored.rules.of(conversation.id)
        lines = timelines(conversation, own)
        return [(rule, lines[rule.id]) for rule in own]


def _applies(label: str, own: Sequence[Rule], body: str) -> bool:
    named = [rule for rule in own if rule.label == label]
    if not named or any(rule.scope == Scope() and rule.given == 1 for rule in named):
        return bool(named)
    rivals = any(rule.scope.overridden_by or rule.scope.replaced_by for rule in named)
    lines = timelines(from_json(Conversation, body), own if rivals else named)
    return any(applies is not False for rule in named for applies in lines[rule.id])
