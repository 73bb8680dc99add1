"""The Models that a person has saved, and which of them is the helper."""

from studio.core.codec import from_json, to_json
from studio.core.model import Model
from studio.store.database import Database


def every(db: Database) -> list[Model]:
    return [from_json(Model, body) for (body,) in db.rows("SELECT body FROM models ORDER BY rowid")]


def save(db: Database, model: Model) -> None:
    """Add it, or replace the model of the same name."""
    db.write(
        "INSERT INTO models VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET body = excluded.body",
        [model.name, to_json(model)],
    )


def rename(db: Database, name: str, new_name: str) -> None:
    """Keeps its place in the list. Follow it with `save`, in one transaction."""
    db.write("UPDATE models SET name = ? WHERE name = ?", [new_name, name])
    db.write("UPDATE settings SET value = ? WHERE name = 'helper' AND value = ?", [new_name, name])


def delete(db: Database, name: str) -> None:
    db.write("DELETE FROM models WHERE name = ?", [name])
    db.write("DELETE FROM settings WHERE name = 'helper' AND value = ?", [name])


def helper(db: Database) -> Model | None:
    body = db.value(
        "SELECT body FROM models JOIN settings ON value = models.name AND settings.name = 'helper'"
    )
    return from_json(Model, body) if body else None


def set_helper(db: Database, name: str) -> None:
    """An empty name is no helper."""
    db.write("INSERT OR REPLACE INTO settings VALUES ('helper', ?)", [name])
