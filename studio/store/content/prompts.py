"""Prompts and their versions, and which of them each dataset and run holds."""

import time

from studio.core.codec import from_json, to_json
from studio.core.language import names
from studio.core.language.template import Template
from studio.core.prompt import PromptVersion, SystemPrompt
from studio.core.rule import Rule, RuleSet
from studio.store import work
from studio.store.database import Database
from studio.store.execution import runs

_VERSION = "(SELECT id FROM prompt_versions WHERE prompt_id = :prompt AND number = :number)"
Holding = tuple[int, int] | None
"""A prompt's id and the number of a version."""


def every(db: Database) -> list[SystemPrompt]:
    """The newest first."""
    return [_prompt(db, *row) for row in db.rows("SELECT id, name FROM prompts ORDER BY id DESC")]


def every_name(db: Database) -> list[str]:
    return [name for (name,) in db.rows("SELECT name FROM prompts ORDER BY id DESC")]


def get(db: Database, name: str) -> SystemPrompt:
    row = db.row("SELECT id, name FROM prompts WHERE name = ?", [name])
    if row is None:
        raise names.unknown(name, "prompt", every_name(db))
    return _prompt(db, *row)


def of_dataset(db: Database, dataset: str) -> SystemPrompt | None:
    row = db.row(
        """SELECT prompts.id, prompts.name FROM datasets
           JOIN prompt_datasets ON dataset_id = datasets.id
           JOIN prompt_versions ON prompt_versions.id = version_id
           JOIN prompts ON prompts.id = prompt_id WHERE datasets.name = ?""",
        [dataset],
    )
    return _prompt(db, *row) if row else None


def of_run(db: Database, run_id: int) -> tuple[SystemPrompt, int] | None:
    """With the number of the version that its conversations held."""
    row = db.row(
        """SELECT prompts.id, name, number FROM prompt_runs
           JOIN prompt_versions ON prompt_versions.id = version_id
           JOIN prompts ON prompts.id = prompt_id WHERE run_id = ?""",
        [run_id],
    )
    return (_prompt(db, row[0], row[1]), row[2]) if row else None


def is_trial(db: Database, run_id: int) -> bool:
    return bool(db.value("SELECT trial FROM prompt_runs WHERE run_id = ?", [run_id]))


def _prompt(db: Database, prompt_id: int, name: str) -> SystemPrompt:
    versions = tuple(
        PromptVersion(
            *(number, text, note, from_json(RuleSet, rules).shared, created),
            from_json(Template, template) if template else None,
        )
        for number, text, note, rules, created, template in db.rows(
            """SELECT number, text, note, rules, created, template FROM prompt_versions
               WHERE prompt_id = ? ORDER BY number""",
            [prompt_id],
        )
    )
    held = db.rows(
        """SELECT name, number, regressions FROM prompt_datasets AS held
           JOIN prompt_versions ON prompt_versions.id = version_id
           JOIN datasets ON datasets.id = held.dataset_id WHERE prompt_id = ?
           ORDER BY (SELECT max(id) FROM runs WHERE dataset_id = datasets.id) DESC, datasets.id""",
        [prompt_id],
    )
    ran = db.rows(
        """SELECT run_id, number FROM prompt_runs JOIN prompt_versions ON id = version_id
           WHERE prompt_id = ? AND NOT trial ORDER BY run_id""",
        [prompt_id],
    )
    regressions = next((dataset for dataset, _, kept in held if kept), "")
    datasets = {dataset: number for dataset, number, _ in held}
    return SystemPrompt(prompt_id, name, versions, datasets, regressions, dict(ran))


def add(db: Database, wanted_name: str) -> int:
    name = names.unused(wanted_name, every_name(db))
    return db.write("INSERT INTO prompts (name) VALUES (?)", [name]).lastrowid or 0


def add_version(
    db: Database,
    prompt_id: int,
    text: str,
    note: str,
    rules: tuple[Rule, ...],
    created: float | None = None,
) -> int:
    """Returns its number."""
    number = 1 + db.value("SELECT count(*) FROM prompt_versions WHERE prompt_id = ?", [prompt_id])
    db.write(
        "INSERT INTO prompt_versions VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, '')",
        [prompt_id, number, text, note, to_json(RuleSet(rules)), created or time.time()],
    )
    return int(number)


def set_template(db: Database, prompt_id: int, number: int, template: Template) -> None:
    which = {"prompt": prompt_id, "number": number, "template": to_json(template.used())}
    db.write(f"UPDATE prompt_versions SET template = :template WHERE id = {_VERSION}", which)


def close_version(db: Database, prompt: SystemPrompt, rules: tuple[Rule, ...]) -> None:
    """Record the rules that the current version ends with, before a person saves the next."""
    which = {"prompt": prompt.id, "number": prompt.current.number, "rules": to_json(RuleSet(rules))}
    db.write(f"UPDATE prompt_versions SET rules = :rules WHERE id = {_VERSION}", which)
    db.write("UPDATE prompts SET kept = 1 WHERE id = ?", [prompt.id])


def rename(db: Database, prompt_id: int, name: str) -> None:
    query = "UPDATE OR IGNORE prompts SET name = ?, kept = 1 WHERE id = ?"
    if not db.write(query, [name, prompt_id]).rowcount:
        raise names.taken(name, "prompt")


def delete(db: Database, prompt_id: int) -> None:
    work.note_erasure(db)
    db.write("DELETE FROM prompts WHERE id = ?", [prompt_id])


def drop_unused(db: Database) -> None:
    """Those that were only found in a dataset or a run, once nothing holds them."""
    db.write(
        """DELETE FROM prompts WHERE NOT kept AND id NOT IN (
               SELECT prompt_id FROM prompt_versions WHERE id IN (
                   SELECT version_id FROM prompt_datasets UNION SELECT version_id FROM prompt_runs))
        """
    )


def next_unseen_run(db: Database) -> str | None:
    found: str | None = db.value(
        """SELECT name FROM runs WHERE state != ? AND id NOT IN (SELECT run_id FROM prompt_runs)
           ORDER BY id""",
        [runs.HIDDEN],
    )
    return found


def next_unseen_dataset(db: Database) -> str | None:
    found: str | None = db.value(
        """SELECT name FROM datasets JOIN conversation_sets AS sets ON sets.id = conversation_set_id
           LEFT JOIN prompt_datasets ON dataset_id = datasets.id
           WHERE seen IS NOT sets.version ORDER BY datasets.id"""
    )
    return found


def set_dataset(
    db: Database, dataset: str, holding: Holding, seen: str, *, regressions: bool = False
) -> None:
    prompt, number = holding or (None, None)
    db.write(
        f"""INSERT INTO prompt_datasets SELECT id, {_VERSION}, :seen, :regressions
            FROM datasets WHERE name = :dataset
            ON CONFLICT DO UPDATE SET version_id = excluded.version_id, seen = :seen,
                regressions = :regressions""",
        {"prompt": prompt, "number": number, "dataset": dataset, "seen": seen}
        | {"regressions": regressions},
    )


def set_run(db: Database, run_id: int, holding: Holding, *, trial: bool = False) -> None:
    prompt, number = holding or (None, None)
    db.write(
        f"INSERT OR REPLACE INTO prompt_runs VALUES (:run, {_VERSION}, :trial)",
        {"prompt": prompt, "number": number, "run": run_id, "trial": trial},
    )
