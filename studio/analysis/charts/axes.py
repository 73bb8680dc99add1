"""The axes: each is a way to sort scores into places, for x, a series or a filter."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from studio.analysis import costs
from studio.analysis.charts.chart import X
from studio.analysis.tables.rows import Rows
from studio.core.errors import HoldfastError
from studio.core.results.table import STATUSES, Ints, ScoreTable, SetupInfo, numbered

TAG = "tag:"
UNSET = "(none)"
RESERVED = ("turn", "rules", "rule", "setup")
"""No tag hides these."""
_STATUSES = [status.value for status in STATUSES]
_STAGES = ("base", "instruction-tuned", "preference-tuned", UNSET)


@dataclass(frozen=True, eq=False)
class Coding:
    """Each row's place, as an index into the values; -1 where it is not known."""

    codes: Ints
    values: Sequence[X]
    labels: Sequence[str]
    positions: Sequence[float] | None = None
    """Set where the values are quantities."""
    complete: bool = False
    """Every value gets a tick, though no row has it: a histogram's empty bands."""


@dataclass(frozen=True, slots=True)
class Axis:
    name: str
    title: str
    level: Literal["setup", "conversation", "rule", "turn", "score"]
    """The largest thing that has one place on it."""
    code: Callable[[Rows], Coding]
    log: bool = False


def whole_numbers(numbers: Ints) -> Coding:
    """Negative numbers are unknown."""
    values = range(int(numbers.max(initial=0)) + 1)
    return Coding(np.maximum(numbers, -1), values, [str(each) for each in values], values)


def categories(names: Sequence[str], index: Ints, order: Sequence[str] = ()) -> Coding:
    """`names[index]`, in the given order or else in order of first appearance."""
    values = list(dict.fromkeys([*order, *names]))
    return Coding(numbered([*values, *names])[len(values) :][index], values, values)


def _of_setup(name: Callable[[SetupInfo], str], order: Sequence[str], rows: Rows) -> Coding:
    return categories([name(line) or UNSET for line in rows.table.lines], rows.line, order)


def _setup_amount(
    amounts: Callable[[ScoreTable], Sequence[float | None]],
    spell: Callable[[float], str],
    rows: Rows,
) -> Coding:
    of_line = [None if each is None else float(f"{each:.3g}") for each in amounts(rows.table)]
    values = sorted({each for each in of_line if each is not None})
    codes = np.array([-1 if each is None else values.index(each) for each in of_line], np.intp)
    return Coding(codes[rows.line], values, [spell(each) for each in values], values)


def spell_size(parameters: float) -> str:
    return f"{parameters / 1e9:.3g}B" if parameters >= 1e9 else f"{parameters / 1e6:.3g}M"


def _tag(name: str, rows: Rows) -> Coding:
    names = [case.tags.get(name, UNSET) for case in rows.table.cases]
    try:
        amounts = {each: float(each) for each in names}
    except ValueError:
        return categories(names, rows.case)
    if not all(map(math.isfinite, amounts.values())) or len(set(amounts.values())) < len(amounts):
        return categories(names, rows.case)
    coding = categories(names, rows.case, sorted(amounts, key=amounts.__getitem__))
    return Coding(coding.codes, coding.values, coding.labels, sorted(amounts.values()))


def _rules_in_force(rows: Rows) -> Coding:
    in_force = rows.table.in_force_of_call[rows.call]
    return whole_numbers(np.where((in_force == 0) & ~rows.scored & ~rows.missing, -1, in_force))


def _since_given(rows: Rows) -> Coding:
    given = np.array([check.given for check in rows.table.checks], dtype=np.intp)
    return whole_numbers(rows.turn - given[rows.check])


def _context(rows: Rows) -> Coding:
    tokens = np.nan_to_num(rows.table.calls.prompt_tokens, nan=-1).astype(np.intp)
    longest = int(tokens.max(initial=0))
    widths = (step * 10**power for power in range(1, 19) for step in (1, 2, 5))
    width = next(each for each in widths if longest // each < 16)
    starts = range(0, longest + 1, width)
    labels = [f"{start:,}–{start + width - 1:,}" for start in starts]
    middles = [start + width // 2 for start in starts]
    return Coding((tokens // width)[rows.call], middles, labels, middles)


def _score_band(rows: Rows) -> Coding:
    # The nudge keeps 0.3, which is stored a hair below, in the band that starts there.
    bands = np.minimum(np.where(rows.scored, rows.value, -1) * 10 + 1e-9, 9)
    labels = [f"{band / 10:g}–{(band + 1) / 10:g}" for band in range(10)]
    return Coding(np.maximum(np.floor(bands), -1).astype(np.intp), labels, labels, complete=True)


def _score_label(rows: Rows) -> Coding:
    names = [each or UNSET for each in rows.table.labels]
    return categories(names, rows.table.scores.label[rows.index], sorted(names))


def _is_last(rows: Rows) -> Coding:
    last = np.equal(rows.turn, rows.table.turns_of_case[rows.case])
    return categories(["no", "yes"], last.astype(np.intp))


def _setup_axis(
    name: str, title: str, of: Callable[[SetupInfo], str], order: Sequence[str] = ()
) -> Axis:
    return Axis(name, title, "setup", partial(_of_setup, of, order))


_ALL = (
    Axis("turn", "Turn", "turn", lambda rows: whole_numbers(rows.turn)),
    Axis("rules", "Rules in force", "turn", _rules_in_force),
    Axis(
        "rule",
        "Rule",
        "rule",
        lambda rows: categories([check.label for check in rows.table.checks], rows.check),
    ),
    Axis("context", "Context length in tokens", "turn", _context),
    Axis("since", "Turns since the rule was given", "turn", _since_given),
    Axis(
        "position",
        "Position of the rule",
        "rule",
        lambda rows: whole_numbers(rows.table.scores.position[rows.index]),
    ),
    Axis(
        "round",
        "Round of rewriting",
        "turn",
        lambda rows: whole_numbers(rows.index * 0 if rows.round is None else rows.round),
    ),
    Axis("last_turn", "Last turn", "turn", _is_last),
    Axis("score", "Score", "score", _score_band),
    Axis("label", "Label", "score", _score_label),
    Axis("status", "Status", "score", lambda rows: categories(_STATUSES, rows.status)),
    Axis(
        "repeat",
        "Repeat",
        "conversation",
        lambda rows: whole_numbers(rows.table.calls.repeat[rows.call]),
    ),
    Axis(
        "conversation",
        "Conversation",
        "conversation",
        lambda rows: categories([case.id for case in rows.table.cases], rows.case),
    ),
    Axis(
        "group",
        "Scenario",
        "conversation",
        lambda rows: categories([case.group for case in rows.table.cases], rows.case),
    ),
    _setup_axis("setup", "Model", lambda line: line.name),
    _setup_axis("run", "Run", lambda line: line.run),
    _setup_axis("model", "Model", lambda line: line.setup.model.name),
    _setup_axis("strategy", "Strategy", lambda line: line.setup.strategy),
    _setup_axis("history", "History", lambda line: line.history),
    _setup_axis("family", "Model family", lambda line: line.setup.model.family),
    _setup_axis("stage", "Training stage", lambda line: line.setup.model.stage, _STAGES),
    _setup_axis("reasoning", "Reasoning effort", lambda line: line.setup.sampling.reasoning_effort),
    Axis(
        "size",
        "Model size in parameters",
        "setup",
        partial(_setup_amount, costs.parameters, spell_size),
        log=True,
    ),
    Axis(
        "cost",
        "US dollars per 1,000 replies",
        "setup",
        partial(_setup_amount, costs.dollars_per_thousand, "${:,g}".format),
    ),
    Axis(
        "latency",
        "Seconds per reply",
        "setup",
        partial(_setup_amount, costs.latency, "{:g} s".format),
    ),
)
AXES = {axis.name: axis for axis in _ALL}
OVERALL = Axis("", "", "setup", lambda rows: categories(["All"], np.zeros_like(rows.index)))


def tag_axis(tag: str) -> Axis:
    title = tag.replace("_", " ")
    name = TAG + tag if tag in AXES or tag.startswith(TAG) or not tag else tag
    return Axis(name, title[:1].upper() + title[1:], "conversation", partial(_tag, tag))


def find(table: ScoreTable, name: str) -> Axis:
    """The axis or tag of that name.

    A tag wins over a lesser axis of the same name, such as `size`, since that is what someone
    who tagged their conversations means by it; `axis:NAME` is always the axis.
    """
    if not name:
        return OVERALL
    if name.startswith("axis:") and name[5:] in AXES:
        return AXES[name[5:]]
    if name in RESERVED:
        return AXES[name]
    tag = name.removeprefix(TAG)
    if tag in table.tags:
        return tag_axis(tag)
    if name in AXES:
        return AXES[name]
    if not table.cases:
        # A run that has not begun has yet to show which tags it has.
        return tag_axis(tag)
    tags = table.tags
    also = f"or a tag ({', '.join(tags[:20])})" if tags else "and these conversations have no tags"
    raise HoldfastError(f"There is no axis or tag “{name}”. Use one of {', '.join(AXES)}, {also}.")


def spelling(table: ScoreTable, name: str) -> str:
    """How a View must name this axis so that no tag hides it."""
    return name if find(table, name) is AXES[name] else f"axis:{name}"
