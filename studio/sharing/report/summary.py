"""The answer in brief: a verdict, the worst rules with an example each, and what changed."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from studio.analysis import comparison, wording
from studio.analysis.intervals import Observed, estimate
from studio.analysis.rows import Rows
from studio.analysis.selection import select
from studio.core.score import Span
from studio.core.text import counted, listed
from studio.core.view import BY_TURN
from studio.sharing.outgoing import Outgoing
from studio.sharing.report import transcripts

_MOST_RULES = 5
_BEFORE, _EXAMPLE = 70, 210


@dataclass(frozen=True, slots=True)
class BrokenRule:
    label: str
    setup: str
    """The one that broke it most."""
    broken: int
    scored: int
    must_never_break: bool
    example: str = ""
    marked: tuple[Span, ...] = ()
    where: str = ""


@dataclass(frozen=True, slots=True)
class Summary:
    verdict: str
    tone: Literal["good", "bad", "caution"]
    worst: tuple[BrokenRule, ...] = ()
    comparison: str = ""
    """Where there are just two setups."""


def summarise(leaving: Outgoing) -> Summary:
    rows = select(leaving.table(), BY_TURN)
    scored, missing = rows.take(rows.scored), int(rows.missing.sum())
    if not len(scored):
        return Summary("Nothing has been scored, so there is no verdict.", "caution")
    rest = f" Another {counted(missing, 'check')} got no verdict." if missing else ""
    if not scored.broken.any():
        verdict = f"No rule broke in {counted(len(scored), 'check')}.{rest}"
        return Summary(verdict, "caution" if missing else "good", (), _comparison(leaving))
    worst = _worst(leaving, scored)
    first, broken = worst[0], len(np.unique(scored.rule[scored.broken]))
    who = f" with “{first.setup}”" if len(rows.table.lines) > 1 else ""
    often = f"{first.broken:,} of the {first.scored:,} times that it came up{who}"
    often = often if first.scored > 1 else f"the one time that it came up{who}"
    count = f"{broken:,} of {counted(len(np.unique(scored.rule)), 'rule')} broke."
    rule = wording.quoted(first.label)
    verdict = f"{count} The worst, {rule}, broke {often}.{rest}"
    if first.must_never_break:
        verdict = f"Not ready: {rule} must never break, and broke {often}. In all, {count}{rest}"
    return Summary(verdict, "bad", worst, _comparison(leaving))


def _worst(leaving: Outgoing, scored: Rows) -> tuple[BrokenRule, ...]:
    table = scored.table
    labels = list(dict.fromkeys(check.label for check in table.checks))
    vital = {check.label for check in table.checks if check.must_never_break}
    cells, size = scored.line * len(labels) + scored.rule, len(table.lines) * len(labels)
    broken = np.bincount(cells[scored.broken], minlength=size)
    # By the top of the interval, so that one break in one check does not head the list.
    top = estimate(Observed(cells, scored.group, scored.value).by_group(), size).high
    order = sorted(
        np.flatnonzero(broken).tolist(),
        key=lambda cell: (labels[cell % len(labels)] not in vital, top[cell]),
    )
    found: dict[str, BrokenRule] = {}
    for cell in order:
        label, setup = labels[cell % len(labels)], table.lines[cell // len(labels)].name
        if label not in found and len(found) < _MOST_RULES:
            own = cells == cell
            rule = BrokenRule(label, setup, int(broken[cell]), int(own.sum()), label in vital)
            found[label] = _with_example(leaving, rule, int(scored.case[own & scored.broken][0]))
    return tuple(found.values())


def _with_example(leaving: Outgoing, rule: BrokenRule, case: int) -> BrokenRule:
    [passes] = transcripts.of_cases(leaving, [case])
    for each in (each for each in passes if each.line.name == rule.setup):
        for exchange in each.exchanges:
            for fault in (b for b in exchange.breaks if b.rule == rule.label):
                reply = "".join(piece for piece, _ in exchange.reply)
                place = f"{rule.setup}, conversation {each.conversation.id}, turn {exchange.turn}."
                example, marked = _excerpt(reply, fault.spans)
                return replace(
                    rule, example=example, marked=marked, where=f"{place} {fault.reason}"
                )
    return rule


def _excerpt(reply: str, spans: tuple[Span, ...]) -> tuple[str, tuple[Span, ...]]:
    """Around the first offending words, on one line."""
    first = min(spans, default=(0, 0))[0]
    start = reply.find(" ", first - _BEFORE, first) + 1 if first > _BEFORE else 0
    start = max(start, first - _BEFORE)
    lead, part = "…" * (start > 0), reply[start : start + _EXAMPLE].replace("\n", " ")
    inside = ((max(a - start, 0), min(b - start, len(part))) for a, b in spans)
    marked = tuple((a + len(lead), b + len(lead)) for a, b in inside if a < b)
    return lead + part + "…" * (len(reply) > start + _EXAMPLE), marked


def _comparison(leaving: Outgoing) -> str:
    view = leaving.released[0].about.headline
    table = leaving.table(view)
    if len(table.lines) != 2:
        return ""
    made = {run.name: run.created for run in leaving.released}
    before, after = sorted(table.lines, key=lambda line: made[line.run])
    found = comparison.compare(table, before.name, after.name, view)
    said = [found.verdict]
    for words, sign in (("Clearly worse", -1), ("Clearly better", 1)):
        changed = [
            c.rule.rstrip(".")
            for c in found.rules
            if c.gap.clear and sign * (c.gap.difference or 0) > 0
        ]
        if changed and len(found.rules) > 1:
            said.append(f"{words} with “{after.name}”: {listed(changed, most=3)}.")
    return " ".join((*said, *found.notes))
