"""Saving, finding, reading and deleting Datasets by name."""

from collections.abc import Callable, Iterable, Iterator

from studio.core.conversation import Conversation
from studio.core.dataset import About, Content, Dataset
from studio.core.language import names
from studio.core.progress import Progress
from studio.core.rule import RuleSet
from studio.store import work
from studio.store.content import conversations, datasets, rules
from studio.workspace.services import Services


class SavedDatasets:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.db = services.db

    def all(self) -> list[Dataset]:
        """The newest first."""
        return datasets.every(self.db)

    def get(self, name: str) -> Dataset:
        return datasets.get(self.db, name)

    def unused_name(self, wanted: str) -> str:
        wanted = names.checked(wanted.strip()[: names.LONGEST] or "Dataset", "dataset")
        return names.unused(wanted, datasets.every_name(self.db))

    def add(self, name: str, content: Content) -> Dataset:
        return self.add_stream(name, content.conversations, lambda: (content.rules, content.about))

    def conversations(self, name: str, limit: int | None = None) -> Iterator[Conversation]:
        version = self.get(name).conversations_version
        return (each.conversation for each in conversations.read(self.db, version, limit))

    def conversation(self, name: str, conversation_id: str) -> Conversation:
        version = self.get(name).conversations_version
        return conversations.find(self.db, version, conversation_id).conversation

    def rules(self, name: str) -> RuleSet:
        return rules.load(self.db, self.get(name).rules_version).rules

    def set_rules(self, name: str, rule_set: RuleSet) -> Dataset:
        """Past runs keep the rules that they had until they are rescored."""
        before = self.get(name)
        return self.change(before, "Edit the rules", before.conversations_version, rule_set)

    def rename(self, name: str, new_name: str) -> Dataset:
        new_name = names.checked(new_name, "dataset")
        datasets.rename(self.db, name, new_name)
        return self.get(new_name)

    def duplicate(self, name: str, new_name: str | None = None) -> Dataset:
        """A second name for the same content, to be edited apart from the first."""
        old = self.get(name)
        new_name = self.free_name(new_name, f"{name} copy")
        datasets.add(self.db, new_name, old.conversations_version, old.rules_version, old.about)
        return self.get(new_name)

    def delete(self, name: str) -> None:
        """Its runs stay whole."""
        datasets.delete(self.db, name)
        self.services.upkeep.tidy()

    def free_name(self, name: str | None, otherwise: str = "") -> str:
        """The name, which must not be taken; or for None, one made from `otherwise`."""
        if name is None:
            return self.unused_name(otherwise)
        name = names.checked(name, "dataset")
        if name in datasets.every_name(self.db):
            raise names.taken(name, "dataset")
        return name

    def add_stream(
        self, name: str, stream: Iterable[Conversation], rest: Callable[[], tuple[RuleSet, About]]
    ) -> Dataset:
        """`rest` is called once the stream has ended, since a reader finds rules as it goes."""
        name = self.free_name(name)
        with work.under_way(self.db, "dataset"):
            version = conversations.save(self.db, stream)
            try:
                rule_set, about = rest()
                datasets.add(self.db, name, version, rules.save(self.db, rule_set), about)
            except BaseException:
                conversations.release(self.db, version)
                raise
        return self.get(name)

    def change(
        self, before: Dataset, label: str, version: str, rule_set: RuleSet | None = None
    ) -> Dataset:
        try:
            with work.under_way(self.db, "dataset"):
                ruled = before.rules_version if rule_set is None else rules.save(self.db, rule_set)
                datasets.change(self.db, before, label, version, ruled)
        except BaseException:
            conversations.release(self.db, version)
            raise
        return self.get(before.name)

    def content(self, name: str, progress: Progress | None, doing: str) -> Content:
        dataset = self.get(name)

        def stream() -> Iterator[Conversation]:
            for done, each in enumerate(conversations.read(self.db, dataset.conversations_version)):
                if progress and done % 500 == 0:
                    progress.report(doing, done, dataset.conversation_count)
                yield each.conversation

        return Content(stream(), rules.load(self.db, dataset.rules_version).rules, dataset.about)
