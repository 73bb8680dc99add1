"""A run's effective scores as a ScoreTable, kept up to date by reading only what is new."""

import json
import threading
from dataclasses import replace
from functools import cache

import numpy as np

from studio.core.codec import digest
from studio.core.model import Setup
from studio.core.progress import Progress
from studio.core.results.table import (
    CallArrays,
    ConversationInfo,
    Ints,
    Mask,
    RuleInfo,
    Scores,
    ScoreTable,
    SetupInfo,
    combine,
)
from studio.core.rule import JUDGE
from studio.core.run import Run, State
from studio.store.arrays.columns import CallColumns, ScoreColumns, edition_of
from studio.store.database import Database
from studio.store.execution import runs
from studio.store.verdicts.opinions import OpinionReader
from studio.store.verdicts.precedence import ORDER, precedence


class TableReader:
    """For one run. Safe to share between threads."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._edition: tuple[int, str] | None = None
        self._table: ScoreTable | None = None
        self._cases: dict[int, tuple[int, ConversationInfo]] = {}

    def read(self, run: Run, progress: Progress) -> ScoreTable:
        """The same object for as long as nothing has changed."""
        with self._lock:
            try:
                return self._read(run, progress)
            except BaseException:
                # Columns that were read but never built into a table must not pass for old news.
                self._table = None
                raise

    def _read(self, run: Run, progress: Progress) -> ScoreTable:
        db = self._db
        edition = edition_of(db, run.id), run.rules_version
        if edition != self._edition:
            self._calls = CallColumns(db, run.id, edition[0])
            self._scores = ScoreColumns(db, run.id, edition[0])
            self._opinions = OpinionReader()
            self._rules = _Rules(db, run.rules_version)
            self._edition, self._table, self._cases = edition, None, {}
        # A run under way may commit between these two. A score whose call is not here yet waits.
        changed = self._calls.read_on(progress)
        changed |= self._scores.read_on(progress)
        if changed and any(setup.strategy != "plain" for setup in run.plan.setups):
            self._opinions.read_on(db, run.id)
        finished = run.state is State.FINISHED
        stops = run.plan.until_clear or run.plan.stopped_early
        lines = tuple(
            SetupInfo(
                setup.name, run.name, setup, at, finished, run.rules_version, run.created, stops
            )
            for at, setup in enumerate(_as_found(run, each) for each in run.plan.setups)
        )
        if changed or self._table is None or _names(lines) != _names(self._table.lines):
            self._table = self._build(run, lines)
        elif lines != self._table.lines:
            self._table = replace(self._table, lines=lines)
        return self._table

    def _build(self, run: Run, lines: tuple[SetupInfo, ...]) -> ScoreTable:
        read, stored = self._calls.columns, self._scores
        # By name, since setups may have come or gone since the run was read.
        rows = runs.setup_rows(self._db, run.id)
        still = np.flatnonzero([each.name in rows for each in lines])
        line, known = _look_up(np.array([rows[lines[at].name] for at in still]), read["setup"])
        read = {name: column[known] for name, column in read.items()}
        cases, case = self._cases_of(run, read["conversation"])
        calls = CallArrays(
            id=read["id"],
            line=still[line[known]],
            case=case,
            repeat=read["repeat"],
            turn=read["turn"],
            round=read["round"],
            purpose=read["kind"] // 2,
            final=read["kind"] % 2 == 1,
            cut_off=read["cut_off"] == 1,
            prompt_tokens=np.where(read["prompt_tokens"] < 0, np.nan, read["prompt_tokens"]),
            seconds=read["microseconds"] / 1e6,
            cost=np.where(read["picodollars"] < 0, np.nan, read["picodollars"] / 1e12),
            substance=read["substance"],
            fingerprint=read["fingerprint"],
        )
        call, of_ours = _look_up(calls.id, stored.call)
        rule, present = _look_up(self._rules.rows, stored.rule)
        position = self._rules.positions(cases, case, call, rule)
        at = _effective(call, position, of_ours & present & (position > 0), stored.by_person)
        scores = Scores(
            call=call[at],
            check=self._rules.check_of_row[rule[at]],
            position=position[at],
            status=stored.status[at],
            value=stored.value[at],
            lenient=stored.lenient[at],
            label=stored.label[at],
            opinion=self._opinions.of(stored.call[at], rule[at], self._rules.ids),
        )
        return ScoreTable(lines, cases, self._rules.checks, tuple(stored.labels), calls, scores)

    def _cases_of(self, run: Run, conversation: Ints) -> tuple[tuple[ConversationInfo, ...], Ints]:
        """The conversations that have calls, in the dataset's order, and each call's among them."""
        number, some = combine(conversation)
        wanted: list[int] = conversation[some].tolist()
        parse = cache(json.loads)
        for row, position, key, group, tags, turns in self._db.rows(
            """SELECT conversations.id, position, key, group_key, tags, turn_count
               FROM conversations CROSS JOIN conversation_set_members ON conversation_id = id
               WHERE id IN (SELECT value FROM json_each(?))
                 AND set_id = (SELECT id FROM conversation_sets WHERE version = ?)""",
            [
                json.dumps([row for row in wanted if row not in self._cases]),
                run.conversations_version,
            ],
        ):
            self._cases[row] = position, ConversationInfo(key, group, parse(tags), turns)
        if any(row not in self._cases for row in wanted):
            runs.again(self._db, run)
        order = np.argsort([self._cases[row][0] for row in wanted])
        return tuple(self._cases[wanted[at]][1] for at in order), np.argsort(order)[number]


def _effective(call: Ints, position: Ints, usable: Mask, by_person: Mask) -> Ints | slice:
    """The places of the scores in force."""
    key = call * (int(position.max(initial=0)) + 1) + position
    if usable.all() and (key[1:] > key[:-1]).all():
        return slice(None)
    at = np.flatnonzero(usable)
    number, some = combine(key[at])
    if len(some) == len(at):
        return at[some]
    best = np.zeros(len(some), dtype=np.intp)
    np.maximum.at(best, number, precedence(by_person[at], np.arange(len(at))))
    return at.take(best & ORDER)


def _as_found(run: Run, setup: Setup) -> Setup:
    """With what its engine found, unless we are told: its size, and whether it is a base model."""
    model, facts = setup.model, run.facts.get(setup.name, {})
    if not model.stage and facts.get("stage") == "base":
        model = replace(model, stage="base")
    size = facts.get("parameters", "")
    if not model.parameters and size.isdecimal() and len(size) < 16:
        model = replace(model, parameters=int(size))
    return replace(setup, model=model)


class _Rules:
    """One version of a run's rules, by row."""

    def __init__(self, db: Database, version: str) -> None:
        members = "rule_set_members WHERE set_id = (SELECT id FROM rule_sets WHERE version = ?)"
        listed = db.rows(f"SELECT conversation, rule_id, position FROM {members}", [version])
        listed.sort(key=lambda member: member[2])
        bodies = db.rows(
            f"""SELECT id, json_extract(body, '$.kind'), json_extract(body, '$.text'),
                       coalesce(json_extract(body, '$.given'), 1),
                       json_extract(body, '$.counts') IS NOT 0
                           AND json_extract(body, '$.importance') IS NOT 'off',
                       json_extract(body, '$.importance') IS 'must_never_break',
                       json_extract(body, '$.scorer') IS '{JUDGE}',
                       json_extract(body, '$.scope.whole') IS 1,
                       json_extract(body, '$.scorer', '$.scope', '$.params'),
                       coalesce(json_extract(body, '$.floors'), ''),
                       json_extract(body, '$.id')
                FROM rules WHERE id IN (SELECT rule_id FROM {members}) ORDER BY id""",
            [version],
        )
        shared = {row for key, row, _ in listed if not key}
        checks = {}
        for row, kind, text, given, *flags, test, floors, name in bodies:
            counts, must, judged, whole = map(bool, flags)
            name, test = (name, _test_digest(test)) if row in shared else ("", "")
            floors = tuple(json.loads(floors)) if floors else ()
            checks[row] = RuleInfo(
                kind or text, text, given, counts, must, judged, whole, name, test, floors
            )
        self.ids = [body[-1] for body in bodies]
        self.checks = tuple(dict.fromkeys(checks[row] for _, row, _ in listed))
        index = {check: at for at, check in enumerate(self.checks)}
        self.rows = np.array(list(checks), dtype=np.intp)
        self.check_of_row = np.array([index[check] for check in checks.values()], dtype=np.intp)
        self._keys = [key for key, _, _ in listed]
        self._rule = np.searchsorted(self.rows, [row for _, row, _ in listed])
        self._position = np.array([position for _, _, position in listed], dtype=np.intp)

    def positions(
        self, cases: tuple[ConversationInfo, ...], case: Ints, call: Ints, rule: Ints
    ) -> Ints:
        """Of each rule in each conversation; 0 where it is not one of that conversation's."""
        if not len(self.rows) or not len(case):
            return np.zeros_like(rule)
        index = {"": -1} | {each.id: at for at, each in enumerate(cases)}
        owner = np.array([index.get(key, -2) for key in self._keys], dtype=np.intp)
        shared = np.zeros(len(self.rows), dtype=np.intp)
        shared[self._rule[owner == -1]] = self._position[owner == -1]
        position = shared[rule]
        own = np.flatnonzero(owner >= 0)
        if len(own):
            keys = owner[own] * len(self.rows) + self._rule[own]
            order = np.argsort(keys)
            at, found = _look_up(keys[order], case[call] * len(self.rows) + rule)
            position = np.where(found, self._position[own][order][at], position)
        return position


def _test_digest(test: str) -> str:
    """Examples teach a judge the same rule, and do not make it another."""
    scorer, scope, params = json.loads(test)
    params = {name: value for name, value in (params or {}).items() if name != "examples"}
    return digest(json.dumps([scorer, scope, params], sort_keys=True))


def _names(lines: tuple[SetupInfo, ...]) -> list[str]:
    return [line.name for line in lines]


def _look_up(known: Ints, wanted: Ints) -> tuple[Ints, Mask]:
    """Where each wanted number is among the rising known ones, and whether it is there at all."""
    if not len(known):
        return np.zeros_like(wanted), np.zeros(len(wanted), dtype=np.bool_)
    first, reach = known[0], known[-1] - known[0] + 1
    if reach <= 4 * len(wanted):
        places = np.zeros(reach, dtype=np.intp)
        places[known - first] = np.arange(len(known))
        at = places.take(wanted - first, mode="clip")
    else:
        at = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return at, np.equal(known[at], wanted)
