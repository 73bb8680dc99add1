"""The conversations that a prompt's fixes were shown or tested on, and the runs of those tests."""

from collections.abc import Iterable

from studio.core.prompt import SystemPrompt
from studio.store.database import Database


def shown(db: Database, prompt_id: int) -> set[str]:
    query = "SELECT hash FROM prompt_groups WHERE prompt_id = ? AND shown"
    return {hashed for (hashed,) in db.rows(query, [prompt_id])}


def uses(db: Database, prompt_id: int) -> dict[str, int]:
    """By group, how many proofs have taken it."""
    query = "SELECT hash, proofs FROM prompt_groups WHERE prompt_id = ? AND proofs"
    return dict(db.rows(query, [prompt_id]))


def show(db: Database, prompt_id: int, groups: Iterable[str]) -> None:
    db.write_many(
        "INSERT INTO prompt_groups VALUES (?, ?, 1, 0) ON CONFLICT DO UPDATE SET shown = 1",
        ((prompt_id, each) for each in groups),
    )


def add(db: Database, prompt: SystemPrompt, run_id: int, rule: str, groups: Iterable[str]) -> None:
    """It counts from now on, even if its run is never finished or is deleted."""
    taken, used = list(groups), uses(db, prompt.id)
    db.write_many(
        """INSERT INTO prompt_groups VALUES (?, ?, 0, 1)
           ON CONFLICT DO UPDATE SET proofs = proofs + 1""",
        ((prompt.id, each) for each in taken),
    )
    [(attempt,)] = db.rows(
        """UPDATE prompt_versions SET proofs = max(proofs, ?) + 1 WHERE prompt_id = ? AND number = ?
           RETURNING proofs""",
        [max(used.get(each, 0) for each in taken), prompt.id, prompt.current.number],
    )
    reused = any(each in used for each in taken)
    db.write("INSERT INTO proofs VALUES (?, ?, ?, ?)", [run_id, rule, attempt, reused])


def of_run(db: Database, run_id: int) -> tuple[str, int, bool] | None:
    """The id of its rule, which attempt it was, and whether its conversations had been used."""
    row = db.row("SELECT rule, attempt, reused FROM proofs WHERE run_id = ?", [run_id])
    return (row[0], row[1], bool(row[2])) if row else None


def of_current(db: Database, prompt: SystemPrompt, rule: str) -> list[int]:
    """The ids of the runs that tested fixes of its current version for this rule."""
    rows = db.rows(
        """SELECT run_id FROM proofs JOIN prompt_runs USING (run_id)
           JOIN prompt_versions ON id = version_id
           WHERE prompt_id = ? AND number = ? AND rule = ?""",
        [prompt.id, prompt.current.number, rule],
    )
    return [run_id for (run_id,) in rows]
