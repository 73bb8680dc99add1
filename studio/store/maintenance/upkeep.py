"""What a workspace does for itself. None of it may stop the work that a person asked for."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from studio.core.errors import HoldfastError
from studio.core.system import drafts
from studio.store.database import Database
from studio.store.maintenance import auto_backups, erasing


class Upkeep:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._backed_up = db.revision()

    def tidy(self) -> None:
        """Erase what was deleted, and whatever a killed process left behind."""
        with _if_possible():
            drafts.sweep()
            if not self._db.read_only:
                erasing.erase(self._db)

    def back_up(self) -> None:
        with _if_possible():
            if not self._db.read_only:
                now = self._db.revision()
                auto_backups.take_if_due(self._db, changed=now != self._backed_up)
                self._backed_up = now


@contextmanager
def _if_possible() -> Iterator[None]:
    try:
        yield
    except (HoldfastError, OSError, sqlite3.Error):
        logging.getLogger(__name__).debug("Upkeep is left for next time.", exc_info=True)
