"""A run's calls and scores as numpy columns, which grow as the run does."""

import json
from collections import deque

import numpy as np

from studio.core.call import ASIDE, OF_OTHER_MODELS, REPLY
from studio.core.engine import Finish
from studio.core.language.substance import fingerprint, substance
from studio.core.progress import Progress
from studio.core.results.table import Floats, Ints, Purpose
from studio.store.arrays.chunks import Arrays, ChunkedTable, chunks, integers
from studio.store.database import Database
from studio.store.verdicts.precedence import STANDS

CALL_COLUMNS = {
    "id": "id",
    "setup": "setup_id",
    "conversation": "conversation_id",
    "repeat": "repeat",
    "turn": "turn",
    "round": "round",
    "kind": f"""final + 2 * CASE purpose WHEN '{REPLY}' THEN {Purpose.REPLY:d}
                WHEN '{ASIDE}' THEN {Purpose.ASIDE:d} ELSE {Purpose.OTHER:d} END""",
    "cut_off": f"finish = '{Finish.CUT_OFF}'",
    "prompt_tokens": "coalesce(prompt_tokens, -1)",
    "microseconds": "CAST(seconds * 1e6 + 0.5 AS INTEGER)",
    "picodollars": "coalesce(CAST(cost * 1e12 + 0.5 AS INTEGER), -1)",
}

# Nearly every score is a plain 0, 1 or null with no label, and fits in two bits.
_PLAIN = """CASE WHEN label != '' OR value IS NOT lenient THEN 3
            WHEN value = 1 THEN 1 WHEN value = 0 THEN 0 WHEN value IS NULL THEN 2 ELSE 3 END"""
_OTHER = 3
_TEXT_COLUMNS = ("substance", "fingerprint")
_PLAIN_VALUES = np.array([0, 1, np.nan, np.nan])
_IN_CHUNK = "WHERE run_id = ?1 AND id > ?2 AND id <= ?3"


def _read_calls(db: Database, run_id: int, after: int, until: int) -> Arrays:
    source = f"calls {_IN_CHUNK} AND branch = '' AND purpose NOT IN {OF_OTHER_MODELS}"
    columns = integers(db, [*CALL_COLUMNS.values()], source, run_id, after, until)
    rows = db.rows(f"SELECT id, text FROM {source}", [run_id, after, until])
    texts: dict[int, str] = dict(rows)
    # One may have gone in between, to be tried again.
    said = [texts.get(each, "") for each in columns[0].tolist()]
    read = (np.fromiter(map(each, said), np.intp, len(said)) for each in (substance, fingerprint))
    return [*columns, *read]


def _read_scores(db: Database, run_id: int, after: int, until: int) -> Arrays:
    """Call, rule and flags; then for those that are not plain, values, labels and their names."""
    columns = (f"(id - ?2) * 64 + status * 8 + {STANDS} * 4 + {_PLAIN}", "call_id", "rule_id")
    packed, call, rule = integers(db, columns, f"scores {_IN_CHUNK}", run_id, after, until)
    wanted: list[int] = ((packed[packed & 3 == _OTHER] >> 6) + after).tolist()
    rows = db.rows(
        """SELECT id, value, coalesce(lenient, value), label FROM scores
           WHERE id IN (SELECT each.value FROM json_each(?) AS each)""",
        [json.dumps(wanted)],
    )
    # One may have gone in between, with the what-if that it belonged to.
    found = {row[0]: row for row in rows}
    rows = [found.get(each, (each, None, None, "")) for each in wanted]
    names: dict[str, int] = {}
    labels = np.array([names.setdefault(row[3], len(names)) for row in rows], dtype=np.intp)
    values = np.array([row[1:3] for row in rows], dtype=np.float64).reshape(-1, 2)
    spelt = np.frombuffer(json.dumps(list(names)).encode(), dtype=np.uint8)
    return [call, rule, packed & 63, values, labels, spelt]


_CALLS = ChunkedTable("calls", "calls 3", _read_calls)
_SCORES = ChunkedTable("scores", "scores 1", _read_scores)


def edition_of(db: Database, run_id: int) -> int:
    return int(db.value("SELECT edition FROM runs WHERE id = ?", [run_id]) or 0)


def stamp(db: Database, run_id: int) -> tuple[int, ...]:
    """Quick to read, and different whenever the run's calls or scores are."""
    last = (f"SELECT max(id) FROM {table} WHERE run_id = ?" for table in ("calls", "scores"))
    return edition_of(db, run_id), *(int(db.value(each, [run_id]) or 0) for each in last)


def pack(db: Database, run_id: int) -> None:
    """Do now the slow part of opening the run's first chart. A small run needs nothing."""
    for source in (_CALLS, _SCORES):
        deque(chunks(db, source, run_id, edition_of(db, run_id), 0), maxlen=0)


class CallColumns:
    """The calls that bear on the figures, by rising id."""

    def __init__(self, db: Database, run_id: int, edition: int) -> None:
        self.columns = {name: np.empty(0, np.intp) for name in (*CALL_COLUMNS, *_TEXT_COLUMNS)}
        self._db, self._run_id, self._edition, self._last = db, run_id, edition, 0

    def read_on(self, progress: Progress) -> bool:
        """Fetch what is new, and say whether anything was."""
        parts, last = [list(self.columns.values())], self._last
        for until, part in chunks(self._db, _CALLS, self._run_id, self._edition, self._last):
            progress.check()
            parts.append(part)
            last = until
        if len(parts) > 1:
            joined = map(np.concatenate, zip(*parts, strict=True))
            self.columns, self._last = dict(zip(self.columns, joined, strict=True)), last
        # A call becomes final later than it is stored.
        kind, ids = self.columns["kind"], self.columns["id"]
        waiting = ids[(kind % 2 == 0) & (kind // 2 != Purpose.OTHER)]
        now_final = self._db.rows(
            "SELECT id FROM calls WHERE final AND id IN (SELECT value FROM json_each(?))",
            [json.dumps(waiting.tolist())],
        )
        kind[np.searchsorted(ids, [row for (row,) in now_final])] |= 1
        return bool(now_final) or len(parts) > 1


class ScoreColumns:
    """Every score of the run, superseded ones too, by rising id."""

    def __init__(self, db: Database, run_id: int, edition: int) -> None:
        self.call = self.rule = self.status = self.label = np.empty(0, dtype=np.intp)
        self.by_person = np.empty(0, dtype=np.bool_)
        self.value: Floats = np.empty(0)
        self.lenient: Floats = np.empty(0)
        self.labels = {"": 0}
        self._db, self._run_id, self._edition, self._last = db, run_id, edition, 0

    def read_on(self, progress: Progress) -> bool:
        names = ("call", "rule", "status", "by_person", "label", "value", "lenient")
        parts, last = [[getattr(self, name) for name in names]], self._last
        for until, part in chunks(self._db, _SCORES, self._run_id, self._edition, self._last):
            call, rule, flags = part[:3]
            parts.append([call, rule, flags >> 3, flags & 4 > 0, *self._values(*part[2:])])
            last = until
            progress.report("Reading the scores", sum(len(each[0]) for each in parts))
        if len(parts) > 1:
            for name, column in zip(names, zip(*parts, strict=True), strict=True):
                setattr(self, name, np.concatenate(column))
            self._last = last
        return len(parts) > 1

    def _values(
        self, flags: Ints, values: Floats, labels: Ints, spelt: Ints
    ) -> tuple[Ints, Floats, Floats]:
        value = lenient = _PLAIN_VALUES[flags & 3]
        label = np.zeros(len(flags), dtype=np.intp)
        if len(labels):
            others, lenient = flags & 3 == _OTHER, value.copy()
            names = json.loads(spelt.tobytes())
            ours = np.array([self.labels.setdefault(name, len(self.labels)) for name in names])
            value[others], lenient[others], label[others] = *values.T, ours[labels]
        return label, value, lenient
