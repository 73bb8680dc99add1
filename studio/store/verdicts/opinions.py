"""What the models of a run thought of their own drafts, read as far as it is new."""

import numpy as np

from studio.core.call import REPLY
from studio.core.results import opinion
from studio.core.results.table import Floats, Ints
from studio.store.database import Database


class OpinionReader:
    def __init__(self) -> None:
        self._kept: dict[tuple[int, str], bool] = {}
        self._last = 0

    def read_on(self, db: Database, run_id: int) -> None:
        """An opinion is stored before its draft's scores, so read this after reading those."""
        end = db.value("SELECT max(id) FROM calls WHERE run_id = ?", [run_id]) or 0
        for draft, rule, purpose, text in db.rows(
            """SELECT draft.id, own.slot, own.purpose, own.text
               FROM calls AS own CROSS JOIN calls AS draft
                   USING (setup_id, conversation_id, repeat, branch, turn, round)
               WHERE own.run_id = ? AND own.id > ? AND own.id <= ? AND own.branch = ''
                 AND own.purpose IN (?, ?) AND draft.purpose = ? AND draft.slot = ''""",
            [run_id, self._last, end, opinion.OPINION, opinion.VERDICT, REPLY],
        ):
            if (kept := opinion.read(text, purpose)) is not None:
                self._kept[draft, rule] = kept
        self._last = end

    def of(self, call_ids: Ints, rule: Ints, rule_ids: list[str]) -> Floats:
        """For each score, given its call's id and its rule as an index into the ids."""
        found = np.full(len(call_ids), np.nan)
        if self._kept:
            asked = np.flatnonzero(np.isin(call_ids, [call for call, _ in self._kept]))
            pairs = zip(call_ids[asked].tolist(), rule[asked].tolist(), strict=True)
            found[asked] = [self._kept.get((call, rule_ids[at]), np.nan) for call, at in pairs]
        return found
