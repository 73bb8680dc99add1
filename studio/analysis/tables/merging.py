"""Several runs' tables as one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import count
from typing import TypeVar

import numpy as np

from studio.core.results.table import CallArrays, Scores, ScoreTable, SetupInfo, numbered

Columns = TypeVar("Columns", CallArrays, Scores)


def merge(tables: Sequence[ScoreTable]) -> ScoreTable:
    if len(tables) == 1:
        return tables[0]
    labels = tuple(dict.fromkeys(label for table in tables for label in table.labels))
    calls, scores = [], []
    lines = cases = checks = made = 0
    for table in tables:
        calls.append(
            replace(table.calls, line=table.calls.line + lines, case=table.calls.case + cases)
        )
        label = numbered([*labels, *table.labels])[len(labels) :]
        own = table.scores
        scores.append(
            replace(own, call=own.call + made, check=own.check + checks, label=label[own.label])
        )
        lines, cases = lines + len(table.lines), cases + len(table.cases)
        checks, made = checks + len(table.checks), made + len(table.calls.id)
    return ScoreTable(
        lines=_told_apart([line for table in tables for line in table.lines]),
        cases=tuple(case for table in tables for case in table.cases),
        checks=tuple(check for table in tables for check in table.checks),
        labels=labels,
        calls=_joined(calls),
        scores=_joined(scores),
    )


def _joined(parts: list[Columns]) -> Columns:
    names = [field.name for field in fields(parts[0])]
    return type(parts[0])(*(np.concatenate([getattr(p, name) for p in parts]) for name in names))


def _told_apart(lines: list[SetupInfo]) -> tuple[SetupInfo, ...]:
    """Each keeps its name and colour, unless another has it too."""
    uses = Counter(line.name for line in lines)
    told: list[SetupInfo] = []
    for line in lines:
        name = line.name if uses[line.name] == 1 else f"{line.name} ({line.run})"
        while any(each.name == name for each in told):
            name += "′"
        taken = {each.colour for each in told}
        colour = next(each for each in count(line.colour) if each not in taken)
        told.append(replace(line, name=name, colour=colour))
    return tuple(told)
