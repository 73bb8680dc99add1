"""The one facade, used by the window and the command line alike. It is also the Python API.

docs/reference/python-api.md lists the part of it that later versions keep. The rest may change.
"""

from os import PathLike
from pathlib import Path
from typing import Self

from studio.analysis.gate import Gate
from studio.core.conversation import Aside, Conversation, Step, Turn
from studio.core.dataset import Content
from studio.core.errors import HoldfastError
from studio.core.model import History, Model, Price, Sampling, Setup
from studio.core.progress import Progress
from studio.core.results.view import Filter, View
from studio.core.rule import Rule, RuleSet, Scope, Trigger
from studio.core.run import Plan, Run
from studio.core.system.paths import default_workspace, user_plugin_folders
from studio.datasets.layout import Layout
from studio.engines.keys import Keys
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.sharing.outgoing import Terms
from studio.store.database import Database
from studio.store.failures import Unwritable
from studio.store.maintenance.upkeep import Upkeep
from studio.workspace.cautions import Cautions
from studio.workspace.cut_offs import settle_cut_offs
from studio.workspace.datasets import DatasetsApi
from studio.workspace.diagnosis import DiagnosisApi
from studio.workspace.fixes import Fixes
from studio.workspace.hunts import Hunts
from studio.workspace.judges import JudgesApi
from studio.workspace.local_models import LocalModelsApi
from studio.workspace.models import ModelsApi
from studio.workspace.prompts import PromptsApi
from studio.workspace.replay import ReplayApi
from studio.workspace.results import ResultsApi
from studio.workspace.review import ReviewApi
from studio.workspace.rules import RulesApi
from studio.workspace.runs import RunsApi
from studio.workspace.sample import add_sample
from studio.workspace.services import Services
from studio.workspace.sharing import SharingApi
from studio.workspace.studies import StudiesApi
from studio.workspace.tools import Tools

__all__ = [
    "Aside",
    "Content",
    "Conversation",
    "Filter",
    "Gate",
    "History",
    "HoldfastError",
    "Layout",
    "Model",
    "Plan",
    "Price",
    "Progress",
    "Rule",
    "RuleSet",
    "Sampling",
    "Scope",
    "Setup",
    "Step",
    "Terms",
    "Trigger",
    "Turn",
    "View",
    "Workspace",
]


class Workspace:
    """One SQLite file and all that can be done with it.

    Every method blocks, and may be called from any thread. A failure that a person can act on
    is a HoldfastError.
    """

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        """Open the file, or make it. The default is HOLDFAST_WORKSPACE, else the user's own."""
        db = Database(default_workspace() if path is None else Path(path))
        catalog = Catalog(user_plugin_folders())
        services = self._services = Services(db, Keys(), catalog, Grader(catalog), Upkeep(db))
        try:
            settle_cut_offs(services)
        except Unwritable:
            pass  # It stays due, and the results can be read meanwhile.
        except BaseException:
            db.close()
            raise
        db.seal()
        services.upkeep.tidy()
        self.datasets = DatasetsApi(services)
        self.models = ModelsApi(services)
        self.rules = RulesApi(services, self.models)
        self.replay = ReplayApi(services, self.datasets)
        self.diagnosis = DiagnosisApi(services, self.replay)
        self.review = ReviewApi(services)
        self.judges = JudgesApi(services, self.models, self.datasets, self.review)
        self.local_models = LocalModelsApi(services)
        self.runs = RunsApi(services, Cautions(self.models, self.local_models), self.rules)
        self.tools = Tools(services)
        self.results = ResultsApi(services)
        parts = services, self.datasets, self.models, self.runs, self.results
        self.prompts = PromptsApi(*parts)
        self.fixes = Fixes(*parts, self.prompts)
        self.sharing = SharingApi(services, self.results)
        self.studies = StudiesApi(self.datasets, self.models)
        self.hunts = Hunts(services, self.models, self.replay, self.prompts)

    @property
    def path(self) -> Path:
        return self._services.db.path

    @property
    def is_new(self) -> bool:
        """Whether opening it made the file."""
        return self._services.db.is_new

    def add_sample(self) -> Run:
        """Add the sample's prompt, chats and two runs, unless they are here. Returns the later."""
        return add_sample(self.sharing, self.prompts)

    def revision(self) -> int:
        """A number that changes whenever anything is saved, by any thread or process. Cheap."""
        return self._services.db.revision()

    def close(self) -> None:
        """Pause the runs that were started in the background, and let go of the file."""
        self.runs.pause_queue()
        self._services.grader.close()
        self._services.upkeep.tidy()
        self._services.upkeep.back_up()
        self._services.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
