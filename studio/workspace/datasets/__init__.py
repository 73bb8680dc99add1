"""`Workspace.datasets`: everything that is done with Datasets, a module for each kind of work."""

from studio.workspace.datasets.browsing import Browsing
from studio.workspace.datasets.editing import Editing
from studio.workspace.datasets.filling import Filling
from studio.workspace.datasets.importing import Importing
from studio.workspace.datasets.scenarios import Scenarios


class Datasets(Importing, Browsing, Scenarios, Editing, Filling):
    pass
