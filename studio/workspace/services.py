"""What the parts of a Workspace share."""

from dataclasses import dataclass

from studio.engines.keys import Keys
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.store.database import Database
from studio.store.upkeep import Upkeep


@dataclass(frozen=True, slots=True)
class Services:
    db: Database
    keys: Keys
    catalog: Catalog
    grader: Grader
    upkeep: Upkeep
