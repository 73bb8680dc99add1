"""The effective scores as flat rows, the same in every kind of table."""

import json
from collections.abc import Iterator

from studio.core.call import ASIDE
from studio.core.progress import Progress
from studio.core.run import Wording
from studio.sharing.outgoing import Outgoing
from studio.store.transfer import outgoing

Row = tuple[str | int | float | None, ...]

COLUMNS = (
    *("conversation", "setup", "repeat", "turn", "position", "rule", "scorer", "value", "lenient"),
    *("status", "reply", "aside", "label", "reason", "author", "counts"),
)


def columns(leaving: Outgoing) -> tuple[str, ...]:
    return (*COLUMNS, *["run"] * (len(leaving.runs) > 1), *["steps"] * _has_steps(leaving))


def _has_steps(leaving: Outgoing) -> bool:
    return any(next(outgoing.steps(leaving.db, run.id), None) for run in leaving.runs)


def score_rows(leaving: Outgoing, progress: Progress) -> Iterator[Row]:
    done, total = 0, int(leaving.table().calls.final.sum())
    with_steps = _has_steps(leaving)
    for run, released in zip(leaving.runs, leaving.released, strict=True):
        last = (released.name,) if len(leaving.runs) > 1 else ()
        # An empty reply is one that the model really gave.
        worded = released.wording is not Wording.OMITTED
        for each in leaving.scored(run):
            if done % 200 == 0:
                progress.report("Writing the replies", done, max(done, total))
            done += 1
            key, outcome = each.call.key, each.call.outcome
            first = (key.thread.conversation, key.thread.setup, key.thread.repeat, key.turn)
            reply = outcome.text if worded and outcome.answered else None
            aside = key.slot if key.purpose == ASIDE else None
            listed = [step.as_json for step in outcome.steps]
            steps = [json.dumps(listed, ensure_ascii=False) if listed else None] * with_steps
            for position, rule, score in each.scores:
                yield (
                    *(*first, position, rule.text, rule.scorer, score.value, score.lenient),
                    *(score.status.value, reply, aside, score.label, score.reason),
                    *(score.author.kind, rule.counts, *last, *steps),
                )
