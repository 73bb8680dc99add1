"""What calls have cost, as a spend cap counts them."""

from dataclasses import dataclass

from studio.store.database import Database


@dataclass(frozen=True, slots=True)
class Spending:
    most: float
    """With each call of unknown cost at its worst case."""
    overrun: float
    """The cost of the dearest call that was billed past its token limit or its worst case."""
    last_call: int


def since(db: Database, run_id: int | None, after_call: int) -> Spending:
    """Of the run's later calls, its what-ifs and diagnoses included, or of those outside runs."""
    [(most, overrun, last)] = db.rows(
        """SELECT total(coalesce(cost, cost_bound)), 0, max(id) FROM errands WHERE id > ?2"""
        if run_id is None
        else """SELECT total(coalesce(cost, cost_bound)),
                  max(iif(cost > cost_bound OR completion_tokens > coalesce(
                      json_extract(detail, '$.sent.max_tokens'),
                      json_extract(detail, '$.sent.max_completion_tokens')), cost, 0)),
                  max(id)
           FROM calls WHERE run_id = ? AND id > ?""",
        [run_id, after_call],
    )
    return Spending(most, overrun or 0.0, last or after_call)
