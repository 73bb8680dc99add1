"""The charts and choices that make sense for a table."""

from dataclasses import dataclass, replace

import numpy as np

from studio.analysis.charts import axes, like_for_like
from studio.analysis.charts.axes import Axis
from studio.analysis.tables.rows import Rows
from studio.core.results.table import SCORED, ScoreTable, SetupInfo
from studio.core.results.view import CURVE, View

MOST_VALUES = 200


@dataclass(frozen=True, slots=True)
class AxisOffer:
    name: str
    """As a View spells it."""
    axis: Axis
    values: tuple[str, ...]
    """For a filter. Empty where there are too many to choose from."""


@dataclass(frozen=True, slots=True)
class Offers:
    lines: tuple[SetupInfo, ...]
    axes: tuple[AxisOffer, ...]
    """Those that have more than one value here, and the four that every run has."""
    views: tuple[View, ...]
    side_rules: tuple[str, ...]
    """Labels of rules that do not count."""
    conversations: int
    checks: int
    any_scored: bool
    """If only on a reply that was cut off."""


def offers(table: ScoreTable) -> Offers:
    scores = table.scores
    # One score of each call, or of each rule, shows every value that an axis has.
    by_call, by_rule = np.full(len(table.calls.id), -1), np.full(len(table.checks), -1)
    by_label = np.full(len(table.labels), -1)
    for some, column in ((by_call, scores.call), (by_rule, scores.check), (by_label, scores.label)):
        some[column] = np.arange(len(column))
    index = np.concatenate([by_call, by_rule, by_label])
    index = index[index >= 0]
    rounds = table.calls.round[scores.call[index]]
    rows = Rows(table, index, scores.status[index], scores.value[index], rounds)
    named = {axes.spelling(table, name): axis for name, axis in axes.AXES.items()}
    for tag in table.tags[:50]:
        named[axes.TAG + tag if tag in axes.RESERVED else tag] = axes.tag_axis(tag)
    found = []
    for name, axis in named.items():
        coding = axis.code(rows)
        used = np.flatnonzero(np.bincount(coding.codes[coding.codes >= 0]))
        values = (
            tuple(coding.labels[code] for code in used.tolist()) if len(used) <= MOST_VALUES else ()
        )
        if name in _SPOT_CHECKED:
            values = ()
        if _worth_offering(table, name, len(used)):
            found.append(AxisOffer(name, axis, values))
    side = tuple(dict.fromkeys(check.label for check in table.checks if not check.counts))
    conversations = int(table.twin_of_case.max(initial=-1)) + 1
    views = _views(table, {offer.name: offer for offer in found})
    return Offers(
        table.lines,
        tuple(found),
        views,
        side,
        conversations,
        int(table.calls.final[scores.call].sum()),
        not np.isnan(scores.value).all(),
    )


def of_dataset(views: tuple[View, ...]) -> tuple[View, ...]:
    """A dataset's own views as they are drawn: its curves by turn are like for like too."""
    return tuple(
        replace(view, like_for_like=True)
        if view.x == "turn" and like_for_like.suits(view) and not view.headline
        else view
        for view in views
    )


_SPOT_CHECKED = ("since", "position", "score", "status")
"""A sample of the scores may miss some of their values."""


def _worth_offering(table: ScoreTable, name: str, values: int) -> bool:
    if name in axes.RESERVED:
        return True
    if name == "since":
        return any(check.given > 1 for check in table.checks)
    if name == "context":
        return bool(table.calls.turn.max(initial=0) > 1) or values > 1
    if name == "group":
        return table.group_noun != "conversation"
    if name == "score":
        return _partial_credit(table)
    return values > 1 and name not in ("status", "last_turn")


def _partial_credit(table: ScoreTable) -> bool:
    value = table.scores.value
    return bool(((value > 0) & (value < 1) & (table.scores.status == SCORED)).any())


def _piles_up(offered: dict[str, AxisOffer]) -> bool:
    return offered["rules"].values != ("1",)


def _share_conversations(table: ScoreTable) -> bool:
    """Whether any conversation is checked under two rules, without which none break together."""
    case, label = table.calls.case[table.scores.call], table.label_of_check[table.scores.check]
    some = np.zeros(len(table.cases), np.intp)
    some[case] = label
    return bool((some[case] != label).any())


def _views(table: ScoreTable, offered: dict[str, AxisOffer]) -> tuple[View, ...]:
    # By the dataset, so that a run's first chart does not change as its turns come in.
    long = not table.cases or bool(table.turns_of_case.max() > 1)
    rules = len({check.label for check in table.checks if check.counts})
    setups = len(table.lines)
    strategies = any(line.setup.strategy != "plain" for line in table.lines)
    opinions = strategies and not np.isnan(table.scores.opinion).all()
    candidates = (
        (long, CURVE),
        (True, View("Rules kept, by rule", x="rule")),
        (long, View("Rule by turn", series="rule", kind="heatmap")),
        (long, View("Conversations still unbroken", measure="unbroken")),
        (
            _piles_up(offered),
            View("Every rule kept, by rules in force", x="rules", measure="all_kept"),
        ),
        ("context" in offered, replace(CURVE, title="Rules kept, by context length", x="context")),
        ("since" in offered, replace(CURVE, title="Rules kept, by turns since given", x="since")),
        ("round" in offered, View("Every rule kept, by round", x="round", measure="all_kept")),
        (strategies, View("Calls for each reply", x="setup", measure="calls")),
        (opinions, View("Own opinion was right, by rule", x="rule", measure="opinion_right")),
        (3 <= rules <= 16, View("Capability profile", x="rule", kind="profile")),
        ("score" in offered, View("Score histogram", x="score", measure="spread")),
        ("label" in offered, View("Labels given", x="label", measure="spread")),
        (long, View("Turns held before the first break", x="rule", measure="first_break")),
        (long, View("Recovery after a break", x="rule", measure="recovery")),
        ("repeat" in offered, View("Agreement between repeats", x="rule", measure="agreement")),
        (
            2 <= rules <= 30 and _share_conversations(table),
            View("Rules that break together", x="conversation", series="rule", kind="correlation"),
        ),
        (
            setups > 1 and rules > 2,
            View("Models that break the same rules", x="rule", kind="correlation"),
        ),
        ("size" in offered, View("Rules kept, by model size", x="size")),
        ("cost" in offered, View("Rules kept, by cost", x="cost")),
        ("latency" in offered, View("Rules kept, by time per reply", x="latency")),
    )
    return tuple(view for suits, view in candidates if suits)
