"""`holdfast run`, `rerun`, `resume` and `rescore`."""

import shlex
import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli import pipeline
from studio.cli.options import (
    DatasetName,
    Judge,
    Models,
    NoJudge,
    RunName,
    SpendCap,
)
from studio.cli.terminal import open_workspace, progress_bar, say, say_table, warn, warn_if_outdated
from studio.cli.variables import AllowUnfilled, Values, confirm_blanks, filled_prompts
from studio.core.conversation import Tool
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.language.text import counted, dollars
from studio.core.model import History, Model, Sampling, Setup
from studio.core.run import Plan, State
from studio.core.variants import for_models, variants

if TYPE_CHECKING:
    from studio.running.estimate import Estimate
    from studio.workspace import Workspace


Concurrency = Annotated[int | None, typer.Option(help="A ceiling on calls in flight.")]


class Replies(StrEnum):
    live = "live"
    recorded = "recorded"


def run(
    dataset: DatasetName,
    model: Models,
    name: Annotated[str | None, typer.Option(help="A name for the run.")] = None,
    limit: Annotated[int | None, typer.Option(help="Only the first so many conversations.")] = None,
    shuffle: Annotated[
        bool, typer.Option("--shuffle", help="Shuffle them first, so that --limit is a spread.")
    ] = False,
    until_clear: Annotated[
        bool, typer.Option("--until-clear", help="Stop once the setups' comparison is settled.")
    ] = False,
    repeats: Annotated[int, typer.Option(help="How often to go through each conversation.")] = 1,
    concurrency: Concurrency = None,
    max_tokens: Annotated[
        int | None,
        typer.Option(
            help="The longest reply; one that reaches it is cut_off. "
            f"By default a study's own, or else {Sampling().max_tokens}."
        ),
    ] = None,
    judge: Judge = None,
    user: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="Plays simulated customers. By default the helper."),
    ] = None,
    spend_cap: SpendCap = None,
    temperature: Annotated[
        float | None, typer.Option(help="0 by default, or 0.7 with repeats.")
    ] = None,
    top_p: Annotated[
        float, typer.Option(help="Sample from this share of the likeliest tokens.")
    ] = 1.0,
    seed: Annotated[int, typer.Option(help="Each repeat derives its own from it.")] = 0,
    reasoning_effort: Annotated[
        list[str] | None, typer.Option(help="As the provider spells it. May be repeated.")
    ] = None,
    history: Annotated[
        Replies | None,
        typer.Option(help="Whose replies the model sees in earlier turns. Usually live."),
    ] = None,
    only_last: Annotated[
        bool | None,
        typer.Option(
            "--only-last-turn/--every-turn",
            help="Answer only the last turn, after the recorded replies. It is the default for "
            "benchmarks that work so.",
        ),
    ] = None,
    last_turns: Annotated[
        int | None, typer.Option(help="Show the model only so many earlier turns.")
    ] = None,
    prompt: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also try this system prompt. May be repeated."),
    ] = None,
    values: Values = None,
    allow_unfilled: AllowUnfilled = False,
    strategy: Annotated[
        list[str] | None,
        typer.Option(help="How turns are answered; see `runs strategies`. May be repeated."),
    ] = None,
    tools: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="A JSON list of tools to offer, “log” for the imported chats' own, or “none”.",
        ),
    ] = None,
    repeatable: Annotated[
        bool, typer.Option("--repeatable", help="Local models give the same replies every time.")
    ] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only say what the run would take.")
    ] = False,
    fail_under: pipeline.FailUnder = None,
    fail_on_drop: pipeline.FailOnDrop = None,
    fail_on_break: pipeline.FailOnBreak = False,
    fail_measure: pipeline.FailMeasure = None,
    allow_missing: pipeline.AllowMissing = 0.05,
    no_judge: NoJudge = False,
) -> None:
    """Have models answer a dataset, and score their replies."""
    gate = pipeline.gate_of(fail_under, fail_on_drop, fail_measure, allow_missing, fail_on_break)
    if temperature is None:
        temperature = Sampling.usual_temperature(repeats)
    with open_workspace() as workspace:
        if max_tokens is None:
            advised = workspace.datasets.get(dataset).about.advice.max_tokens
            max_tokens = advised or Sampling().max_tokens
        sampling = Sampling(max_tokens, temperature, top_p, seed)
        prompts: dict[str, str] = {}
        for path in prompt or ():
            prompts[names.unused(path.stem, prompts)] = workspace.datasets.importing.read_prompt(
                path
            )
        prompts = filled_prompts(prompts, values)
        if history is Replies.live and only_last:
            raise HoldfastError("--only-last-turn needs recorded history, and not --history live.")
        only_last = False if history is Replies.live else only_last
        shown = History((history or Replies.live).value, last_turns, only_last)
        offered, own = tools_for(workspace, dataset, tools)
        setups = [
            variant
            for each in map(workspace.models.resolve, model)
            for variant in variants(
                Setup(
                    each.name,
                    each,
                    sampling,
                    shown,
                    repeatable=repeatable,
                    tools=offered,
                    own_tools=own,
                ),
                prompts,
                strategy or ["plain"],
                reasoning_effort or [""],
            )
        ]
        plan = Plan(tuple(setups), repeats, limit, _judge(workspace, judge), concurrency, spend_cap)
        plan = replace(plan, shuffled=shuffle, until_clear=until_clear)
        plan = replace(plan, helper=workspace.models.resolve(user) if user else None)
        pipeline.check_marked(workspace.datasets.rules(dataset), fail_on_break)
        pipeline.check_baseline(workspace, gate, [setup.name for setup in setups])
        plan, expected = _judged(workspace, dataset, plan, no_judge)
        for caution in expected.cautions:
            warn(caution)
        if estimate:
            say_table(
                ("setup", "most calls", "tokens in", "tokens out", "cost"),
                (
                    (
                        share.name,
                        *(f"{n:,}" for n in (share.calls, share.prompt_tokens)),
                        f"{share.completion_tokens:,}",
                        "unknown" if share.cost is None else dollars(share.cost),
                    )
                    for share in expected.shares
                ),
            )
            say(f"{expected}.")
            if expected.assumptions:
                say(" ".join(("It assumes:", *expected.assumptions)))
            return
        _confirm_unjudged(expected, no_judge)
        confirm_blanks(workspace, dataset, plan, allow_unfilled)
        _drop_false_start(workspace, name)
        made = workspace.runs.create(dataset, plan, name)
        warn(f"Running “{made.name}”: {expected}.")
        execute(workspace, made.name)
        pipeline.enforce(workspace, made.name, gate)


def tools_for(
    workspace: "Workspace", dataset: str, given: str | None
) -> tuple[tuple[Tool, ...], bool]:
    """And whether they are the log's own, as they are by default where a rule is about tools."""
    if given == "none" or (given is None and not workspace.tools.needed(dataset)):
        return (), False
    if given is not None and given != "log":
        return workspace.tools.read(given), False
    logged = workspace.tools.logged(dataset)
    if given and not logged:
        raise HoldfastError(f"The chats of “{dataset}” define and call no tools. Give a file.")
    return logged, bool(logged)


def _drop_false_start(workspace: "Workspace", name: str | None) -> None:
    """A mistyped model leaves an empty run, which must not stand in the corrected command's way."""
    for old in workspace.runs.all():
        if old.name == name and old.state is State.PAUSED and not old.foreign:
            tally = workspace.runs.tally(old.name)
            if not (tally.calls or tally.turns_done):
                workspace.runs.delete(old.name)
                warn(f"This replaces the earlier “{name}”, which had answered nothing.")


def rerun(
    run: RunName,
    model: Models,
    name: Annotated[str | None, typer.Option(help="A name for the new run.")] = None,
    judge: Judge = None,
    spend_cap: SpendCap = None,
    no_judge: NoJudge = False,
    allow_unfilled: AllowUnfilled = False,
) -> None:
    """Run a run again with your own model: the same conversations, rules and settings."""
    with open_workspace() as workspace:
        models = [workspace.models.resolve(each) for each in model]
        plan = workspace.sharing.plan_again(run, models, _judge(workspace, judge))
        dataset, plan = workspace.sharing.dataset_of(run), replace(plan, spend_cap=spend_cap)
        plan, expected = _judged(workspace, dataset, plan, no_judge)
        _confirm_unjudged(expected, no_judge)
        confirm_blanks(workspace, dataset, plan, allow_unfilled)
        made = workspace.runs.create(dataset, plan, name)
        warn(" ".join((f"Running “{made.name}”: {expected}.", *expected.cautions)))
        execute(workspace, made.name)


def _judge(workspace: "Workspace", spec: str | None) -> Model | None:
    return workspace.models.resolve(spec) if spec else None


def _judged(
    workspace: "Workspace", dataset: str, plan: Plan, no_judge: bool
) -> tuple[Plan, "Estimate"]:
    """The plan with the helper model as its judge, where it needs one and names none."""
    if no_judge and plan.judge:
        raise typer.BadParameter("Give --judge or --no-judge, not both.")
    expected = workspace.runs.estimate(dataset, plan)
    if expected.unjudged_rules and not no_judge and (helper := workspace.models.helper()):
        warn(f"The helper model, “{helper.name}”, will judge.")
        plan = replace(plan, judge=helper)
        expected = workspace.runs.estimate(dataset, plan)
    return plan, expected


def _confirm_unjudged(expected: "Estimate", no_judge: bool) -> None:
    """A script is not stopped, since it may judge afterwards with `rescore`."""
    if expected.mostly_unjudged and not no_judge:
        warn("Most of the rules need a judge. To choose one: holdfast models helper SPEC")
        if sys.stdin.isatty() and not typer.confirm("Run without one?", err=True):
            raise HoldfastError("Nothing was run.")


def resume(
    run: RunName,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Make the calls that failed again.")
    ] = False,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="Add a model, set up in each of the run's ways."),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Leave out a model that has been asked nothing."),
    ] = None,
    repeats: Annotated[int | None, typer.Option(help="Raise the repeats to this.")] = None,
    limit: Annotated[int | None, typer.Option(help="Raise the conversations to this.")] = None,
    whole: Annotated[
        bool, typer.Option("--all", help="Go on to all conversations, as after a pilot.")
    ] = False,
    concurrency: Concurrency = None,
    spend_cap: SpendCap = None,
    judge: Judge = None,
    allow_unfilled: AllowUnfilled = False,
) -> None:
    """Finish a run, or add to it, without making any finished call again."""
    with open_workspace() as workspace:
        found = workspace.runs.get(run)
        old, models = found.plan, [workspace.models.resolve(each) for each in model or ()]
        added = for_models(old.setups, models, found.about.advice)
        plan = Plan(
            (*old.setups, *added),
            old.repeats if repeats is None else repeats,
            None if whole else old.limit if limit is None else limit,
            _judge(workspace, judge) or old.judge,
            old.concurrency if concurrency is None else concurrency,
            old.spend_cap if spend_cap is None else spend_cap,
            old.helper,
        )
        if plan != old:
            confirm_blanks(workspace, found, plan, allow_unfilled)
            workspace.runs.extend(run, plan)
        for name in without or ():
            workspace.runs.leave_out(run, name)
        if retry_failed:
            workspace.runs.retry_failed(run)
        execute(workspace, run)


def rescore(
    run: RunName,
    judge: Judge = None,
    afresh: Annotated[
        bool, typer.Option("--judge-again", help="Ask the judge everything anew.")
    ] = False,
) -> None:
    """Score a run's stored replies under its dataset's present rules."""
    with open_workspace() as workspace:
        chosen = _judge(workspace, judge)
        with progress_bar() as progress:
            changed = workspace.runs.rescore(run, progress, judge=chosen, afresh=afresh)
        say(f"Rescored “{run}”: {counted(changed, 'score')} changed.")


def execute(workspace: "Workspace", name: str) -> None:
    again = f"To go on: holdfast resume {shlex.quote(name)}"
    try:
        with progress_bar() as progress:
            run = workspace.runs.execute(name, progress)
    except KeyboardInterrupt:
        warn(f"Paused. {again}")
        raise typer.Exit(130) from None
    if run.state is not State.FINISHED:
        raise HoldfastError(f"The run was {run.state}. {again}")
    tally = workspace.runs.tally(run.name)
    for setup, notes in workspace.runs.notes(run.name).items():
        for note in notes:
            warn(f"{setup}: {note}")
    for failure in tally.failures:
        warn(str(failure))
    if any(failure.can_retry for failure in tally.failures):
        warn(f"To try them again: holdfast resume {shlex.quote(run.name)} --retry-failed")
    warn_if_outdated(workspace, [run.name])
    if run.plan.stopped_early:
        say(f"It was clear after {run.plan.limit:,} of {run.conversation_count:,} conversations.")
    say(f"Finished “{run.name}”: {counted(tally.turns_done, 'turn')}, {tally.spent}.")
    name, chart = shlex.quote(run.name), "--view 1" if run.about.views else "--by rule"
    warn(f"To see the result: holdfast results {name} {chart}, or holdfast findings {name}")
