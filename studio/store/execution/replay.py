"""Finding one's way among a run's conversations: their ids, their siblings, the next that broke."""

import json
from collections.abc import Mapping

from studio.core.model import Setup
from studio.core.results.table import STATUSES
from studio.core.run import Run
from studio.core.score import Status
from studio.store.database import Database
from studio.store.verdicts.precedence import EFFECTIVE

_OF_RUN = """
    FROM conversation_set_members AS members
    CROSS JOIN conversations ON conversations.id = members.conversation_id
    WHERE members.set_id = (SELECT conversation_set_id FROM runs WHERE id = :run)
      AND members.position < coalesce(:limit, 1 << 62)
"""


def _scope(run: Run) -> dict[str, object]:
    return {"run": run.id, "limit": run.plan.limit}


def ids(db: Database, run: Run, most: int = -1) -> list[str]:
    query = f"SELECT key {_OF_RUN} ORDER BY members.position LIMIT :most"
    return [key for (key,) in db.rows(query, _scope(run) | {"most": most})]


def in_group(db: Database, run: Run, group: str, most: int) -> dict[str, Mapping[str, str]]:
    """The tags of the group's first conversations, by id."""
    rows = db.rows(
        f"SELECT key, tags {_OF_RUN} AND group_key = :group ORDER BY members.position LIMIT :most",
        _scope(run) | {"group": group, "most": most},
    )
    return {key: json.loads(tags) for key, tags in rows}


def next_broken(
    db: Database,
    run: Run,
    setup: Setup,
    setup_row: int,
    repeat: int,
    after: int,
    *,
    backwards: bool = False,
) -> str | None:
    """The id of the nearest conversation past a position in which a rule that counts broke."""
    beyond, order = ("<", "DESC") if backwards else (">", "")
    also = STATUSES.index(Status.CUT_OFF if setup.model.counts_cut_offs else Status.SCORED)
    found: str | None = db.value(
        f"""SELECT key {_OF_RUN} AND members.position {beyond} :after AND EXISTS (
                SELECT 1 FROM calls AS made
                CROSS JOIN scores AS suspect ON suspect.call_id = made.id
                CROSS JOIN rules ON rules.id = suspect.rule_id
                WHERE made.setup_id = :setup AND made.conversation_id = members.conversation_id
                  AND made.repeat = :repeat AND made.branch = '' AND made.final
                  AND suspect.status IN (0, :also) AND suspect.value < 1
                  AND coalesce(json_extract(rules.body, '$.counts'), 1)
                  AND EXISTS (SELECT 1 FROM {EFFECTIVE} WHERE id = suspect.id)
            ) ORDER BY members.position {order} LIMIT 1""",
        _scope(run) | {"setup": setup_row, "repeat": repeat, "after": after, "also": also},
    )
    return found
