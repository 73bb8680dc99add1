"""What the parts of a Workspace share."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.run import Run
from studio.engines.keys import Keys
from studio.engines.prices import price_of
from studio.running.session import Sessions
from studio.running.spend import ERRAND_CAP, Budget
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.store.database import Database
from studio.store.maintenance.upkeep import Upkeep


@dataclass(frozen=True, slots=True)
class Services:
    db: Database
    keys: Keys
    catalog: Catalog
    grader: Grader
    upkeep: Upkeep

    def sessions(
        self,
        models: Sequence[Model | None],
        progress: Progress | None,
        run: Run | None = None,
        cap: float | None = None,
    ) -> Sessions:
        """For work on the run, or outside any, that asks these models besides the run's own."""
        if run is None and all(price_of(each) for each in models if each):
            cap = cap or ERRAND_CAP
        keys = self.keys.among(run.own_models, models) if run else self.keys
        return Sessions(self.db, keys, Budget(self.db, run, cap), progress or Progress())
