"""The column mappings that imports remember."""

from studio.store.database import Database


def recall(db: Database, signature: str) -> str | None:
    body: str | None = db.value("SELECT body FROM import_layouts WHERE signature = ?", [signature])
    return body


def remember(db: Database, signature: str, body: str) -> None:
    db.write("INSERT OR REPLACE INTO import_layouts VALUES (?, ?)", [signature, body])
