"""The options by which a pipeline fails on a poor run, and `holdfast check`."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli.options import (
    RunName,
)
from studio.cli.terminal import open_workspace, say, warn_if_outdated
from studio.core.errors import HoldfastError
from studio.core.rule import RuleSet

if TYPE_CHECKING:
    from studio.analysis.gate import Gate
    from studio.workspace import Workspace

FAILED = 3
"""The exit status of a run that finished but did not pass. 1 is an error, and 2 a misuse."""

FailUnder = Annotated[
    float | None,
    typer.Option(metavar="SHARE", help=f"Exit {FAILED} if a setup scores under this, as in 0.9."),
]
FailOnDrop = Annotated[
    str | None,
    typer.Option(metavar="RUN", help=f"Exit {FAILED} on a real drop from this earlier run."),
]
FailOnBreak = Annotated[
    bool,
    typer.Option(
        "--fail-on-break",
        help=f"Exit {FAILED} if a rule that must never break does. The other two imply this.",
    ),
]
FailMeasure = Annotated[
    str | None,
    typer.Option(
        metavar="MEASURE",
        help="What a threshold or a drop goes by: kept, all_kept or flawless. Default: the "
        "dataset's headline figure if it has one, else kept.",
    ),
]
AllowMissing = Annotated[
    float,
    typer.Option(
        metavar="SHARE", help="The checks that may have no verdict, in a run that passes."
    ),
]


def gate_of(
    at_least: float | None,
    baseline: str | None,
    measure: str | None,
    missing: float,
    on_break: bool,
) -> "Gate | None":
    from studio.analysis.gate import Gate

    if at_least is None and baseline is None and not on_break:
        if Gate(None, None, measure, missing) != Gate():
            raise HoldfastError(
                "That option needs --fail-under, --fail-on-drop or --fail-on-break."
            )
        return None
    return Gate(at_least, baseline, measure, missing)


def check_baseline(workspace: "Workspace", gate: "Gate | None", setups: Sequence[str]) -> None:
    """Before anything is paid for."""
    from studio.analysis.gate import counterparts

    if gate and gate.baseline is not None:
        counterparts(setups, workspace.runs.get(gate.baseline))


def check_marked(rules: RuleSet, on_break: bool) -> None:
    """A check that cannot fail would only reassure."""
    every = chain(rules.shared, *rules.own.values())
    if on_break and not any(rule.must_never_break and rule.counts for rule in every):
        raise HoldfastError(
            "No rule is marked as one that must never break. Mark some with `holdfast rules mark`, "
            "and rescore any earlier run."
        )


def enforce(workspace: "Workspace", run: str, gate: "Gate | None") -> None:
    rulings = workspace.results.check(run, gate) if gate else ()
    for ruling in rulings:
        say(str(ruling))
    if not all(ruling.passed for ruling in rulings):
        raise typer.Exit(FAILED)


def check(
    run: RunName,
    fail_under: FailUnder = None,
    fail_on_drop: FailOnDrop = None,
    fail_on_break: FailOnBreak = False,
    fail_measure: FailMeasure = None,
    allow_missing: AllowMissing = 0.05,
) -> None:
    """Hold a finished run to a threshold, an earlier run, or its must-never rules."""
    gate = gate_of(fail_under, fail_on_drop, fail_measure, allow_missing, fail_on_break)
    if gate is None:
        raise HoldfastError(
            "Say what to check: --fail-under SHARE, --fail-on-drop RUN or --fail-on-break."
        )
    with open_workspace() as workspace:
        warn_if_outdated(workspace, [run])
        check_marked(workspace.runs.rules(run), fail_on_break)
        enforce(workspace, run, gate)
