"""A run's rules beside its dataset's, which may have been edited since."""

from dataclasses import replace

from studio.core.codec import to_json
from studio.core.dataset import Dataset
from studio.core.rule import JUDGE, RuleSet
from studio.core.run import Run, Wording
from studio.store.content import conversations, datasets, prompts, rules
from studio.store.database import Database
from studio.store.execution import runs


def outdated(db: Database, run: Run) -> bool:
    """Never the trial of a fix, which is held to the rules that stood before the fix."""
    if prompts.is_trial(db, run.id):
        return False
    if run.wording is not Wording.WHOLE or not runs.has_dataset(db, run.id):
        return False
    dataset = datasets.get(db, run.dataset)
    if dataset.rules_version == run.rules_version:
        return False
    if dataset.conversations_version == run.conversations_version:
        return True
    return _merged(db, run, dataset) != rules.load(db, run.rules_version).rules


def taught(db: Database, old: str, new: str) -> dict[int, int]:
    """The rows of the rules whose examples alone have changed, before and after."""

    def bare(version: str) -> dict[str, int]:
        return {
            to_json(replace(rule, params={**rule.params, "examples": []})): row
            for row, rule in rules.load(db, version).by_row.items()
            if rule.scorer == JUDGE
        }

    before, after = bare(old), bare(new)
    return {row: after[rule] for rule, row in before.items() if after.get(rule, row) != row}


def present(db: Database, run: Run) -> str:
    if not runs.has_dataset(db, run.id):
        return run.rules_version
    dataset = datasets.get(db, run.dataset)
    if dataset.conversations_version == run.conversations_version:
        return dataset.rules_version
    return rules.save(db, _merged(db, run, dataset))


def _merged(db: Database, run: Run, dataset: Dataset) -> RuleSet:
    """The dataset's rules, except those of conversations edited since the run pinned them."""
    same = conversations.keys_in_both(db, run.conversations_version, dataset.conversations_version)
    new = rules.load(db, dataset.rules_version).rules
    old = rules.load(db, run.rules_version).rules
    own = {key: kept for key, kept in old.own.items() if key not in same}
    own |= {key: edited for key, edited in new.own.items() if key in same}
    return RuleSet(new.shared, own)
