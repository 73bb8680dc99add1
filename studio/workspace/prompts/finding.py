"""Listing, finding, renaming and deleting prompts."""

from studio.core.language import names
from studio.core.model import Setup
from studio.core.prompt import SystemPrompt
from studio.core.rule import Rule
from studio.core.run import Run
from studio.store.content import prompts
from studio.store.execution import runs
from studio.workspace.datasets import DatasetsApi
from studio.workspace.models import ModelsApi
from studio.workspace.prompts.discovery import catch_up, present_rules
from studio.workspace.results import ResultsApi
from studio.workspace.runs import RunsApi
from studio.workspace.services import Services


class PromptShelf:
    def __init__(
        self,
        services: Services,
        datasets: DatasetsApi,
        models: ModelsApi,
        runs: RunsApi,
        results: ResultsApi,
    ) -> None:
        self._services, self._db = services, services.db
        self._datasets, self._models, self._runs, self._results = datasets, models, runs, results

    def all(self) -> list[SystemPrompt]:
        """The newest first. Every dataset whose conversations share a system prompt has one."""
        catch_up(self._db)
        return prompts.every(self._db)

    def get(self, name: str) -> SystemPrompt:
        catch_up(self._db)
        return prompts.get(self._db, name)

    def of_dataset(self, dataset: str) -> SystemPrompt | None:
        catch_up(self._db)
        return prompts.of_dataset(self._db, dataset)

    def of_run(self, run: str) -> SystemPrompt | None:
        catch_up(self._db)
        found = prompts.of_run(self._db, runs.get(self._db, run).id)
        return found[0] if found else None

    def is_trial(self, run: Run) -> bool:
        """Whether it only tried or tested a fix, on some of the conversations."""
        return prompts.is_trial(self._db, run.id)

    def rules(self, name: str) -> tuple[Rule, ...]:
        """As they stand now."""
        return present_rules(self._db, self.get(name))

    def runs(self, name: str) -> list[Run]:
        """The newest first, without the trials of fixes."""
        own = self.get(name).runs
        return [run for run in runs.every(self._db) if run.id in own]

    def rename(self, name: str, new_name: str) -> None:
        prompts.rename(self._db, self.get(name).id, names.checked(new_name, "prompt"))

    def delete(self, name: str) -> None:
        """Its versions and notes go. Its datasets and runs stay as they are."""
        prompts.delete(self._db, self.get(name).id)
        self._services.upkeep.tidy()


def version_of(prompt: SystemPrompt, run: Run, setup: Setup) -> int | None:
    """None for a rewording that was never saved."""
    return prompt.runs.get(run.id) if setup.system is None else prompt.number_of(setup.system)
