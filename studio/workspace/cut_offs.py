"""Bringing stored runs up to today's rule for cut-off replies, without scoring them again."""

from collections.abc import Iterable

from studio.core.errors import HoldfastError
from studio.scoring.catalog import Catalog
from studio.store.verdicts import cut_offs
from studio.store.verdicts.cut_offs import LeftOut
from studio.workspace.services import Services


def settle_cut_offs(services: Services, arrived: Iterable[int] = ()) -> None:
    """For the runs that an upgrade found in the workspace, and those that have just arrived."""
    db, catalog = services.db, services.catalog
    for run_id in (*cut_offs.runs_to_settle(db), *arrived):
        counting = [each for each in cut_offs.left_out(db, run_id) if _counts(catalog, each)]
        cut_offs.settle(db, run_id, counting)


def _counts(catalog: Catalog, score: LeftOut) -> bool:
    rule = score.rule
    try:
        return catalog.counts_cut_off(rule.scorer, score.reply, rule.params, score.verdict)
    except HoldfastError:
        # Its plugin is not here, or its sender withheld its parameters.
        return False
