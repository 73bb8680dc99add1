"""Finding the prompt that each new or edited dataset, and each new run, was given."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from studio.core.conversation import Conversation
from studio.core.dataset import Dataset
from studio.core.language import variables
from studio.core.prompt import SystemPrompt
from studio.core.rule import Rule
from studio.core.run import Run, Wording
from studio.store.content import conversations, datasets, prompts, rules
from studio.store.database import Database
from studio.store.execution import runs
from studio.store.failures import Unwritable

_SAMPLE = 200
EDITED = "Edited in the dataset"


def catch_up(db: Database) -> None:
    """Runs come first, since they hold what their datasets said earlier."""
    with suppress(Unwritable):
        while prompts.next_unseen_run(db) or prompts.next_unseen_dataset(db):
            with db.transaction():
                if name := prompts.next_unseen_run(db):
                    _place_run(db, runs.get(db, name))
                elif name := prompts.next_unseen_dataset(db):
                    _place_dataset(db, datasets.get(db, name))


def shared_rules(db: Database, of: Dataset | Run) -> tuple[Rule, ...]:
    return rules.load(db, of.rules_version, "").rules.shared


def present_rules(db: Database, prompt: SystemPrompt) -> tuple[Rule, ...]:
    dataset = prompt.main_dataset
    return shared_rules(db, datasets.get(db, dataset)) if dataset else prompt.current.rules


def holds(conversation: Conversation, text: str) -> bool:
    return (conversation.system or "").strip() == variables.filled(text, conversation.tags).strip()


def _place_run(db: Database, run: Run) -> None:
    dataset = run.dataset if runs.has_dataset(db, run.id) else ""
    own = prompts.of_dataset(db, dataset)
    holding = _holding(db, run, run.dataset, own) if run.wording is Wording.WHOLE else None
    prompts.set_run(db, run.id, holding)
    if holding and not own:
        prompts.set_dataset(db, dataset, holding, seen="")


def _place_dataset(db: Database, dataset: Dataset) -> None:
    own = prompts.of_dataset(db, dataset.name)
    holding = _holding(db, dataset, dataset.name, own)
    regressions = own is not None and own.regressions == dataset.name
    seen = dataset.conversations_version
    prompts.set_dataset(db, dataset.name, holding, seen, regressions=regressions)


def _holding(
    db: Database, source: Dataset | Run, dataset: str, own: SystemPrompt | None
) -> prompts.Holding:
    # A study words its prompts itself, and is not there to be mended.
    if source.about.views:
        return None
    sample, _ = conversations.spread(db, source.conversations_version, None, _SAMPLE)
    if own and (number := _number(own, sample)):
        return own.id, number
    if own and own.regressions == dataset:
        return own.id, own.datasets[dataset]
    if not (text := _common_text(sample)):
        return None
    shared = shared_rules(db, source)
    if own and own.datasets.keys() <= {dataset, own.regressions}:
        return own.id, prompts.add_version(db, own.id, text, EDITED, shared)
    for other in prompts.every(db):
        if (number := _number(other, sample)) and _gist(shared) in (
            _gist(other.version(number).rules),
            _gist(present_rules(db, other)),
        ):
            return other.id, number
    new = prompts.add(db, dataset)
    return new, prompts.add_version(db, new, text, "", shared, source.created)


def _gist(listed: Sequence[Rule]) -> list[tuple[str, str]]:
    """Two datasets that are held to different rules are not testing one prompt."""
    return [(rule.id, rule.text) for rule in listed]


def _number(prompt: SystemPrompt, sample: Sequence[Conversation]) -> int | None:
    """Of the latest version that most of them hold."""
    for version in prompt.versions[::-1]:
        if 2 * sum(holds(each, version.text) for each in sample) > len(sample):
            return version.number
    return None


def _common_text(sample: Sequence[Conversation]) -> str:
    if not sample:
        return ""
    [(usual, count)] = Counter(each.system or "" for each in sample).most_common(1)
    return (variables.template(sample) or usual * (2 * count > len(sample))).strip()
