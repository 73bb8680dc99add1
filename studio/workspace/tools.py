"""`Workspace.tools`: the tools that a run's models can be offered."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from studio.core.conversation import Tool
from studio.core.dataset import Dataset
from studio.core.errors import HoldfastError
from studio.core.language.text import listed
from studio.core.rule import RuleSet
from studio.core.run import Plan, Run
from studio.datasets import tool_definitions
from studio.datasets.files.encoding import whole_text
from studio.datasets.files.source import Source
from studio.engines.registry import abilities
from studio.store.content import conversations, datasets, rules
from studio.workspace.services import Services

_LOOKED_AT = 400


class Tools:
    def __init__(self, services: Services) -> None:
        self._db, self._catalog = services.db, services.catalog

    def read(self, path: str | PathLike[str]) -> tuple[Tool, ...]:
        """From a JSON list as providers take it, in which each tool may have a `result`."""
        text = whole_text(Source.of(Path(path)), tool_definitions.MOST_CHARACTERS)
        try:
            return tool_definitions.read(text)
        except HoldfastError as error:
            raise HoldfastError(f"{Path(path).name}: {error}") from error

    def logged(self, dataset: str) -> tuple[Tool, ...]:
        """Those that the dataset's conversations define or call."""
        return self._logged(datasets.get(self._db, dataset))

    def needed(self, dataset: str) -> bool:
        """Whether any of the dataset's rules is about tools."""
        version = datasets.get(self._db, dataset).rules_version
        return self._about_tools(rules.load(self._db, version).rules)

    def cautions(self, plan: Plan, of: Dataset | Run, rule_set: RuleSet) -> Iterator[str]:
        able = [setup for setup in plan.setups if abilities(setup.model).tools]
        if any(not setup.tools for setup in able):
            if self._about_tools(rule_set):
                yield "No tools are offered, so the rules about tools will get no verdict."
            elif self._logged(of):
                yield "These chats used tools, but the model is offered none, so it may guess."
        bare = {tool.name: None for setup in able for tool in setup.tools if tool.result is None}
        if bare and not plan.helper:
            yield (
                f"With no helper model, a call of {listed([*bare], 'or', 3)} gets an error unless "
                "the imported chat has the same call. Choose a helper, or give each tool a result."
            )

    def _logged(self, of: Dataset | Run) -> tuple[Tool, ...]:
        sample, _ = conversations.spread(self._db, of.conversations_version, None, _LOOKED_AT)
        return tool_definitions.logged(sample)

    def _about_tools(self, rule_set: RuleSet) -> bool:
        every = (rule for own in (rule_set.shared, *rule_set.own.values()) for rule in own)
        return any(map(self._catalog.reads_steps, {rule.scorer for rule in every if not rule.off}))
