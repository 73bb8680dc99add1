"""`Workspace.datasets`: everything that is done with Datasets, a module for each kind of work."""

from studio.workspace.datasets.browsing import Browsing
from studio.workspace.datasets.editing import Editing
from studio.workspace.datasets.filling import Filling
from studio.workspace.datasets.importing import Importing
from studio.workspace.datasets.keeping import SavedDatasets
from studio.workspace.datasets.scenarios import Scenarios
from studio.workspace.services import Services


class DatasetsApi(SavedDatasets):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.browsing = Browsing(self)
        self.editing = Editing(self)
        self.filling = Filling(self)
        self.importing = Importing(self)
        self.scenarios = Scenarios(self)
        self.import_file = self.importing.import_file
        self.export = self.importing.export
