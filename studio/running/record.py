"""A run's settings, and what really happened, in words."""

import json
import time

from studio.core.language.text import counted, dollars
from studio.core.run import Run, Wording
from studio.store.database import Database
from studio.store.execution import calls, runs
from studio.store.transfer import outgoing

_WHEN = "%Y-%m-%d %H:%M UTC"


def describe(db: Database, run: Run) -> str:
    tally, notes, plan = calls.tally(db, run.id), calls.notes(db, run.id), run.plan
    lines = [
        f"{run.name}: {run.state}, on “{run.dataset}”. {run.reason}".strip(),
        f"{tally.turns_done:,} of {counted(tally.turns_total, 'turn')}, "
        f"{counted(plan.repeats, 'repeat')}, {tally.spent}"
        + (f" under a cap of {dollars(plan.spend_cap)}" if plan.spend_cap else ""),
        f"Judge: {plan.judge.whereabouts if plan.judge else 'none'}",
        f"Made with Holdfast {run.app_version}, {time.strftime(_WHEN, time.gmtime(run.created))}",
        *_of_dataset(db, run),
    ]
    rows = runs.setup_rows(db, run.id)
    for setup in plan.setups:
        facts = {**setup.settings, **run.facts[setup.name]}
        if sent := calls.last_sent(db, rows[setup.name]):
            facts["last sent"] = json.dumps(sent, ensure_ascii=False)
            if "seed" in sent:
                facts["last sent"] += " (each call's seed is derived from the run's)"
        said = (f"  {name}: {value.rstrip()}" for name, value in facts.items())
        lines += ["", setup.name, *(each.replace("\n", "\n    ") for each in said)]
        lines += [f"  note: {note}" for note in notes.get(setup.name, ())]
    return "\n".join([*lines, *(f"\n{failure}" for failure in tally.failures)])


def _of_dataset(db: Database, run: Run) -> list[str]:
    """What was asked and how it was scored, exactly enough to be made again."""
    stop = ", stopping once it was clear" * run.plan.stopped_early
    authors = [each for each in outgoing.authors(db, run) if each.kind == "scorer"]
    # A short secret could be guessed from the hash of what holds it.
    versions = f"conversations {run.conversations_version[:12]}, rules {run.rules_version[:12]}"
    facts = {
        "Source": run.about.origin,
        "Credit": run.about.credit,
        "Conversations": f"{run.part_taken}{run.conversation_count:,}{stop}",
        "Versions": versions if run.wording is Wording.WHOLE else "",
        "Scorers": ", ".join(f"{each.name} v{each.version}" for each in authors),
    }
    return [f"{name}: {value}" for name, value in facts.items() if value]
