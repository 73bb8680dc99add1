"""What a new run can be made of, read from the workspace in one go."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from studio.core.dataset import Dataset
from studio.core.model import RECORDED, Model
from studio.core.run import Run
from studio.engines.registry import abilities
from studio.gui import places

if TYPE_CHECKING:
    from studio.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Choices:
    datasets: list[Dataset] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)
    starters: frozenset[str] = frozenset()
    """The names of the models that are offered without having been added."""
    extended: Run | None = None
    repeated: Run | None = None
    repeated_on: str = ""
    """The name of the dataset that holds its conversations."""
    helper: Model | None = None

    @classmethod
    def read(cls, workspace: "Workspace", place: places.NewRun) -> "Choices":
        saved = workspace.models.all()
        taken = {model.name for model in saved}
        offered = [model for model in workspace.local_models.offered() if model.name not in taken]
        return cls(
            workspace.datasets.all(),
            [*saved, *offered],
            frozenset(model.name for model in offered),
            workspace.runs.get(place.extend) if place.extend else None,
            workspace.runs.get(place.again) if place.again else None,
            place.dataset,
            workspace.models.helper(),
        )

    @property
    def judges(self) -> list[Model]:
        present = self.extended.plan.judge if self.extended else None
        able = (each for each in (*self.models, present) if each and abilities(each).any_prompt)
        return list({each.name: each for each in able}.values())

    def able_to_answer(self, dataset: Dataset | None) -> list[Model]:
        own = dataset and dataset.recorded_count and not dataset.about.advice.answer_key
        recorded = [RECORDED] if own else []
        return [*recorded, *(self.models if not dataset or dataset.replayable_count else [])]
