"""The last hunt of each dataset."""

from studio.core.codec import from_json, to_json
from studio.core.hunt import Hunt
from studio.store.database import Database


def save(db: Database, dataset: str, hunt: Hunt) -> None:
    query = "INSERT OR REPLACE INTO hunts SELECT id, ? FROM datasets WHERE name = ?"
    db.write(query, [to_json(hunt), dataset])


def last(db: Database, dataset: str) -> Hunt | None:
    query = "SELECT hunts.body FROM hunts JOIN datasets ON id = dataset_id WHERE name = ?"
    body = db.value(query, [dataset])
    return from_json(Hunt, body) if body else None
