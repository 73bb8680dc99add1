"""Scores made to order: as a ScoreTable, or as a finished run in a workspace."""

from dataclasses import replace

import numpy as np

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import About, Content
from studio.core.model import Model, Setup
from studio.core.results.table import (
    STATUSES,
    CallArrays,
    ConversationInfo,
    RuleInfo,
    Scores,
    ScoreTable,
    SetupInfo,
)
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan, State
from studio.core.score import Status
from studio.store.content import rules as stored_rules
from studio.store.execution import runs

ENDED = -9
"""In an array of outcomes: the conversation has no such turn."""
NA, CUT, OVERFLOW, ERROR, NO_REPLY, UNJUDGED = (-1, -2, -3, -4, -5, -6)
"""In an array of outcomes, minus a status's index. Anything from 0 to 1 is a value."""
assert STATUSES[-CUT] is Status.CUT_OFF


def setup(name, **changes):
    return replace(Setup(name, Model(name, "api", name, ("http://127.0.0.1:9/v1",))), **changes)


def _shaped(outcomes):
    array = np.asarray(outcomes, dtype=float)
    array = array[:, :, None] if array.ndim == 2 else array
    return array[None] if array.ndim == 3 else array


def table(outcomes, *, rules=None, tags=None, groups=None, setups=None, finished=True):
    """From {setup name: outcomes by [repeat,] conversation, turn[, rule]}, or one such array.

    A cut-off reply's value as it stands is 0.
    """
    outcomes = outcomes if isinstance(outcomes, dict) else {"A": outcomes}
    cube = np.stack([_shaped(each) for each in outcomes.values()])
    made = cube[..., 0] != ENDED
    line, repeat, case, turn = np.nonzero(made)
    count, width = len(line), cube.shape[-1]
    flat = cube[made].ravel()
    value = np.where(flat >= 0, flat, np.where(flat == CUT, 0, np.nan))
    rules = [RuleInfo(r, r) if isinstance(r, str) else r for r in rules or map(str, range(width))]
    zeros, check = np.zeros(count, dtype=np.intp), np.tile(np.arange(width), count)
    return ScoreTable(
        lines=tuple(
            SetupInfo(name, "run", (setups or {}).get(name) or setup(name), at, finished)
            for at, name in enumerate(outcomes)
        ),
        cases=tuple(
            ConversationInfo(
                f"c{at}", str(groups[at]) if groups else f"c{at}", tags[at] if tags else {}, turns
            )
            for at, turns in enumerate(made.any(axis=(0, 1)).sum(axis=1).tolist())
        ),
        checks=tuple(rules),
        labels=("",),
        calls=CallArrays(
            id=np.arange(count) + 1,
            line=line,
            case=case,
            repeat=repeat + 1,
            turn=turn + 1,
            round=zeros,
            purpose=zeros,
            final=np.ones(count, dtype=bool),
            cut_off=(cube[made] == CUT).any(axis=1),
            prompt_tokens=200.0 + 90 * turn + case % 40,
            seconds=0.5 * (line + 1),
            cost=0.001 * (line + 1) ** 2,
            substance=zeros,
            fingerprint=np.arange(count) + 1,
        ),
        scores=Scores(
            call=np.repeat(np.arange(count), width),
            check=check,
            position=check + 1,
            status=np.where(flat >= 0, 0, -flat).astype(np.intp),
            value=value,
            lenient=value,
            label=np.zeros(len(flat), dtype=np.intp),
            opinion=np.full(len(flat), np.nan),
        ),
    )


def correlated(rng, rate, conversations, turns, correlation=0.3):
    """Kept or broken, where each conversation has a rate of its own around the true one."""
    strength = 1 / correlation - 1
    own = rng.beta(rate * strength, (1 - rate) * strength, conversations)
    return (rng.random((conversations, turns)) < own[:, None]).astype(float)


def fading(rng, conversations, turns, starts, falls):
    """Outcomes in which each rule starts at its own rate and falls by its own share a turn."""
    rates = np.array(starts) * (1 - np.array(falls)) ** np.arange(turns)[:, None]
    hardness = rng.uniform(0.4, 1.6, (conversations, 1, 1))
    return (rng.random((conversations, *rates.shape)) < rates**hardness).astype(float)


def store(workspace, name, made, *, system="Be brief.", asks="Question", views=()):
    """Save a table as a dataset and a run, both of this name. The rows go in by plain SQL."""
    rules = RuleSet(
        tuple(
            replace(
                Rule(f"r{at}", c.text, "no_emoji", kind=c.label, given=c.given, counts=c.counts),
                importance="must_never_break" if c.must_never_break else "ordinary",
            )
            for at, c in enumerate(made.checks)
        )
    )
    chats = [
        Conversation(c.id, (Turn(f"{asks} {c.id}?", "Yes."),) * c.turns, system, c.group, c.tags)
        for c in made.cases
    ]
    workspace.datasets.add(name, Content(chats, rules, About(views=views)))
    db, calls, scores = workspace._services.db, made.calls, made.scores
    plan = Plan(tuple(line.setup for line in made.lines), int(calls.repeat.max(initial=1)))
    run = runs.add(db, name, name, plan, len(calls.id))
    setup_rows = np.array(list(runs.setup_rows(db, run.id).values()))
    members = """SELECT conversation_id FROM conversation_set_members
                 JOIN conversation_sets ON id = set_id WHERE version = ? ORDER BY position"""
    chat_rows = np.array(db.rows(members, [run.conversations_version]))[:, 0]
    stored = stored_rules.load(db, run.rules_version)
    rule_rows = np.array([stored.row("", rule.id) for rule in rules.shared])
    ids = calls.id + (db.value("SELECT max(id) FROM calls") or 0)
    db.write_many(
        f"""INSERT INTO calls (run_id, id, setup_id, conversation_id, repeat, turn, prompt_tokens,
               seconds, cost, branch, round, purpose, slot, final, finish, cause, created,
               detail, text)
            VALUES ({run.id}, ?1, ?, ?, ?, ?, ?, ?, ?, '', 0, 'reply', '', 1, 'complete', '', 0,
               '{{}}', 'Unfortunately that tent is sold out, but tent ' || ?1 || ' is in.')""",
        _rows(
            *(ids, setup_rows[calls.line], chat_rows[calls.case], calls.repeat, calls.turn),
            *(calls.prompt_tokens, calls.seconds, calls.cost),
        ),
    )
    db.write("INSERT OR IGNORE INTO authors (kind, name, version) VALUES ('scorer', 'made', '1')")
    author = db.value("SELECT id FROM authors WHERE name = 'made'")
    db.write_many(
        f"""INSERT INTO scores (run_id, call_id, rule_id, status, value, lenient, by_person,
               author_id, created, label, spans, reason)
            VALUES ({run.id}, ?1, ?2, ?3, ?4, ?5, 0, {author}, 0, '', iif(?4 < 1, '[[0, 13]]', ''),
               iif(?4 < 1, 'It says “Unfortunately”.', ''))""",
        _rows(
            ids[scores.call], rule_rows[scores.check], scores.status, scores.value, scores.lenient
        ),
    )
    runs.set_state(db, run.id, State.FINISHED if made.lines[0].finished else State.PAUSED)
    return runs.get(db, name)


def _rows(*columns):
    return zip(*(column.tolist() for column in columns), strict=True)
