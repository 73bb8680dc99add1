"""The incremental reader gives exactly the scores that a query does."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.core.call import CallKey, Thread
from studio.core.engine import Finish, Outcome
from studio.core.errors import Cancelled
from studio.core.progress import Progress
from studio.core.rule import Rule, RuleSet
from studio.core.score import Author, Score, Status
from studio.store.arrays import chunks, columns
from studio.store.arrays.score_table import TableReader
from studio.store.content import rules
from studio.store.execution import calls, runs
from studio.store.verdicts import review, scores
from studio.store.verdicts.precedence import EFFECTIVE
from tests.benchmarks.harness import scratch_workspace
from tests.fakes import results

RULES = [Rule(f"r{n}", f"Rule {n}", "no_emoji") for n in range(3)]
VERSIONS = (
    RuleSet((RULES[0],), {"c0": (RULES[1], RULES[2]), "c1": (RULES[2],)}),
    RuleSet((RULES[1], RULES[0])),
    RuleSet((), {"c1": (RULES[1],)}),
)
SCORES = st.builds(
    lambda status, kind, value, lenient, label: Score(
        status,
        Author(kind, "x"),
        *((value, lenient) if status is Status.SCORED else (None, None)),
        label,
    ),
    st.sampled_from([Status.SCORED, Status.SCORED, Status.ERROR, Status.UNJUDGED]),
    st.sampled_from(["scorer", "judge", "person"]),
    st.sampled_from([0.0, 1.0, 1 - 1e-16, 1 / 3]),
    st.sampled_from([0.0, 1.0]),
    st.sampled_from(["", "", 'a, "b"']),
)
NUMBER = st.integers(0, 50)
STEPS = st.one_of(
    st.tuples(
        st.just("call"), st.integers(0, 1), st.sampled_from(["", "", "what if"]), st.booleans()
    ),
    st.tuples(st.just("score"), NUMBER, NUMBER, SCORES),
    st.tuples(st.just("score"), NUMBER, NUMBER, SCORES),
    st.tuples(st.just("final"), NUMBER),
    st.tuples(st.just("rules"), st.sampled_from(VERSIONS)),
    st.tuples(st.just("retry")),
    st.tuples(st.just("withdraw"), NUMBER, NUMBER),
)


def as_rows(table):
    made, found = table.calls, table.scores
    values = np.nan_to_num([found.value, found.lenient], nan=-1)
    labels = [table.labels[each] for each in found.label]
    about = (made.id[found.call], found.position, made.final[found.call], found.status)
    texts = [table.checks[each].text for each in found.check]
    return sorted(zip(*about, *values, labels, texts, strict=True))


def expected(db, run):
    return db.rows(
        f"""SELECT call_id, position, final, status, coalesce(value, -1), coalesce(lenient, -1),
                  label, json_extract(body, '$.text')
           FROM {EFFECTIVE} JOIN calls ON calls.id = call_id JOIN rules ON rules.id = rule_id
           WHERE branch = '' AND calls.run_id = ? ORDER BY 1, 2""",
        [run.id],
    )


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=15, max_size=40))
def test_the_table_follows_every_kind_of_change(steps):
    with patch.object(chunks, "CHUNK", 3), scratch_workspace() as workspace:
        db, run = workspace._services.db, results.store(workspace, "r", results.table([[1], [0]]))
        results.store(workspace, "another", results.table([[0], [0]]))
        version = rules.save(db, VERSIONS[0])
        runs.set_rules(db, run.id, version)
        rule_rows = list(rules.load(db, version).by_row)
        places = db.rows("SELECT run_id, setup_id, conversation_id FROM calls ORDER BY id")
        reader, made = TableReader(db), [1, 2]
        for turn, (what, *how) in enumerate(steps, 2):
            if what == "call":
                key = CallKey(Thread("A", f"c{how[0]}", 1, how[1]), turn)
                outcome = Outcome(finish=Finish.ERROR if how[2] else Finish.COMPLETE)
                made.append(calls.add(db, calls.ThreadRows(*places[how[0]]), key, outcome).id)
            elif what == "score":
                scores.append(
                    db, run.id, [(made[how[0] % len(made)], rule_rows[how[1] % 3], how[2])]
                )
            elif what == "withdraw":
                review.withdraw(db, run.id, made[how[0] % len(made)], rule_rows[how[1] % 3])
            elif what == "final":
                calls.mark_final(db, [made[how[0] % len(made)]])
            elif what == "rules":
                runs.set_rules(db, run.id, rules.save(db, how[0]))
            else:
                calls.set_failures_aside(db, run.id)
            for each in (reader, TableReader(db)):
                assert as_rows(each.read(runs.again(db, run), Progress())) == expected(db, run)


def test_a_cancelled_reading_loses_and_doubles_nothing(workspace, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 7)
    run = results.store(workspace, "r", results.table(np.random.default_rng(0).random((9, 3, 2))))
    db = workspace._services.db
    reader, progress = TableReader(db), Progress(lambda step: step.done > 10 and progress.cancel())
    with pytest.raises(Cancelled):
        reader.read(run, progress)
    table = reader.read(run, Progress())
    assert as_rows(table) == expected(db, run) and len(table.scores.call) == 54
    assert reader.read(run, Progress()) is table


def test_packed_rows_stand_in_for_the_scores_until_the_edition_changes(workspace, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 4)
    run, db = results.store(workspace, "r", results.table(np.ones((4, 2)))), workspace._services.db
    columns.pack(db, run.id)
    db.write("DROP TRIGGER scores_are_append_only")
    db.write("UPDATE scores SET value = 0, lenient = 0")
    assert TableReader(db).read(run, Progress()).scores.value.sum() == 8
    db.write("UPDATE runs SET edition = edition + 1")
    assert TableReader(db).read(run, Progress()).scores.value.sum() == 0
    assert db.rows("SELECT DISTINCT edition FROM packed_rows") == [(1,)]


@pytest.mark.parametrize("filler", range(4))
def test_a_withdrawal_unpacks_only_the_chunk_that_it_changed(workspace, monkeypatch, filler):
    monkeypatch.setattr(chunks, "CHUNK", 4)
    run, db = results.store(workspace, "r", results.table(np.ones((4, 2)))), workspace._services.db
    # Eight scores, and then the one to be withdrawn at each place of the third chunk in turn.
    for call in (*[2] * filler, 1, *[2] * (3 - filler)):
        workspace.review.override("r", call, "r0", kept=call == 2)
    columns.pack(db, run.id)
    assert TableReader(db).read(run, Progress()).scores.value.sum() == 7
    workspace.review.withdraw("r", 1, "r0")
    kept = "SELECT edition, until_id FROM packed_rows WHERE kind LIKE 'scores%' ORDER BY 2"
    assert db.rows(kept) == [(1, 4), (1, 8)]
    assert TableReader(db).read(run, Progress()).scores.value.sum() == 8
