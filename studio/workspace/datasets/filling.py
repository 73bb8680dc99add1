"""The variables that are still blank in a Dataset's system prompts: finding and filling them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from studio.core.conversation import Conversation
from studio.core.dataset import Dataset
from studio.core.language import names, variables
from studio.core.language.text import listed
from studio.core.progress import Progress
from studio.core.run import Plan, Run
from studio.store.content import conversations
from studio.workspace.datasets.keeping import SavedDatasets


@dataclass(frozen=True, slots=True)
class Blanks:
    """The variables that a plan would send to a model as they stand."""

    of_dataset: tuple[str, ...] = ()
    of_setups: tuple[str, ...] = ()
    """In the prompts that replace the dataset's own."""
    columns: tuple[str, ...] = ()
    """The tags from which the dataset's could be filled."""

    @property
    def names(self) -> tuple[str, ...]:
        return variables.distinct((*self.of_dataset, *self.of_setups))


class Filling:
    def __init__(self, datasets: SavedDatasets) -> None:
        self._datasets = datasets
        self._db = datasets.db

    def blanks(self, of: str | Run, plan: Plan) -> Blanks:
        """For a dataset by name, or for the setups that the plan adds to a run."""
        source, old = (self._datasets.get(of), ()) if isinstance(of, str) else (of, of.plan.setups)
        added = [setup for setup in plan.setups if all(setup.name != each.name for each in old)]
        # Recorded replies are sent nothing.
        prompts = [setup.system for setup in added if setup.model.live]
        reworded = variables.names(*filter(None, prompts))
        if not reworded and None not in prompts:
            return Blanks()
        own: dict[str, None] = {}
        lacking: dict[str, None] = {}
        columns: dict[str, None] = {}
        last = None
        limit = None if plan.shuffled else plan.limit
        for stored in conversations.read(self._db, source.conversations_version, limit):
            each = stored.conversation
            if None in prompts and each.system and each.system != last:
                last = each.system
                own |= dict.fromkeys(variables.names(last))
            columns |= dict.fromkeys(each.tags)
            if reworded:
                tagged = set(map(variables.key, each.tags))
                lacking |= dict.fromkeys(n for n in reworded if variables.key(n) not in tagged)
        return Blanks(variables.distinct(own), tuple(lacking), tuple(columns))

    def fill(
        self,
        name: str,
        values: Mapping[str, str],
        columns: Mapping[str, str] | None = None,
        progress: Progress | None = None,
    ) -> Dataset:
        """Fill variables with typed values, or with `columns`, which name a tag for each.

        A variable that has both takes the value wherever its column is empty.
        """
        before, columns = self._datasets.get(name), columns or {}
        prompts, tags = set[str](), set[str]()
        for each in self._datasets.content(name, progress, "Reading").conversations:
            prompts.add(each.system or "")
            tags.update(each.tags)
        variables.check_used([*values, *columns], *prompts)
        if stray := set(columns.values()) - tags:
            raise names.unknown(min(stray), "column", sorted(tags))

        def filled(each: Conversation) -> Conversation:
            own = {key: each.tags[tag] for key, tag in columns.items() if tag in each.tags}
            system = each.system and variables.filled(each.system, {**values, **own})
            # Rules and reworded prompts look a variable up by its own name.
            return replace(each, system=system, tags={**each.tags, **own})

        content = self._datasets.content(name, progress, "Filling in")
        version = conversations.save(self._db, map(filled, content.conversations))
        same = {key: value for key, value in values.items() if key not in columns}
        rule_set = replace(content.rules, shared=variables.in_rules(content.rules.shared, same))
        return self._datasets.change(
            before, f"Fill in {listed([*same, *columns])}", version, rule_set
        )
