"""`holdfast hunt` and `shrink`."""

from textwrap import indent
from typing import Annotated

import typer

from studio.cli.options import AsJson, DatasetName, Judge, Repeat, RunName
from studio.cli.running import tools_for
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, warn
from studio.cli.variables import AllowUnfilled, confirm_blanks
from studio.core.call import Thread
from studio.core.errors import HoldfastError
from studio.core.hunt import HUNT_REPLIES, HUNT_TRIES, SHRINK_REPLIES, BreakingChat, HuntedRule
from studio.core.model import Sampling, Setup
from studio.core.run import Plan

Budget = Annotated[int, typer.Option(help="The most replies from the model under test, in all.")]
Keep = Annotated[bool, typer.Option("--keep", help="Keep each break as a regression chat.")]


def hunt(
    dataset: DatasetName,
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Left out, the last hunt is shown.")
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Plays the customer. By default the helper.")
    ] = None,
    rule: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="By default, all that have held. May be repeated."),
    ] = None,
    judge: Judge = None,
    tries: Annotated[int, typer.Option(help="The most for each rule.")] = HUNT_TRIES,
    budget: Budget = HUNT_REPLIES,
    spend_cap: Annotated[
        float | None, typer.Option(metavar="USD", help="By default 10, where prices are known.")
    ] = None,
    max_tokens: Annotated[int, typer.Option(help="The longest reply.")] = Sampling().max_tokens,
    temperature: Annotated[float, typer.Option(help="Of the model under test.")] = 0.0,
    seed: Annotated[int, typer.Option(help="Another seed tries other conversations.")] = 0,
    tools: Annotated[str | None, typer.Option(metavar="FILE", help="As for `run`.")] = None,
    shorten: Annotated[bool, typer.Option("--shrink", help="Then shrink each break.")] = False,
    keep: Keep = False,
    allow_unfilled: AllowUnfilled = False,
    as_json: AsJson = False,
) -> None:
    """Have a difficult customer look for a break of each rule that has held so far."""
    with open_workspace() as workspace, progress_bar() as progress:
        hunts, resolve = workspace.hunts, workspace.models.resolve
        if model:
            tested = resolve(model)
            offered, own = tools_for(workspace, dataset, tools)
            sampling = Sampling(max_tokens, temperature, seed=seed)
            setup = Setup(tested.name, tested, sampling, tools=offered, own_tools=own)
            confirm_blanks(workspace, dataset, Plan((setup,)), allow_unfilled)
            hunts.hunt(
                dataset,
                setup,
                resolve(user) if user else None,
                rule or (),
                judge=resolve(judge) if judge else None,
                tries=tries,
                budget=budget,
                spend_cap=spend_cap,
                seed=seed,
                progress=progress,
            )
        if (found := hunts.last(dataset)) is None:
            raise HoldfastError(f"“{dataset}” has had no hunt. Name a model with --model.")
        for each in found.rules:
            if shorten and each.confirmed:
                warn(f"{each.rule.id}: {hunts.shrink_found(dataset, each.rule.id, progress)}")
        found = hunts.last(dataset) or found
        if as_json:
            say_json(map(_row, found.rules))
        for each in found.rules:
            if not as_json:
                say(f"{each}: {each.rule.id}, {' '.join(each.rule.text.split())}")
                if each.exhibit:
                    say(f"{_in_words(each.exhibit)}\n  {each.exhibit.how_often}\n")
            if keep and each.exhibit and each.confirmed:
                warn(f"Kept as a regression chat of “{hunts.keep(each.exhibit, dataset=dataset)}”.")
        for note in (*found.notes, f"{found} These were looked for, so they are no rate."):
            warn(note)
        if found.stopped and model:
            raise HoldfastError(found.stopped)


def shrink(
    run: RunName,
    conversation: Annotated[str, typer.Argument(help="The conversation's id.")],
    rule: Annotated[str, typer.Option(metavar="ID", help="By default the first that broke.")] = "",
    turn: Annotated[int, typer.Option(help="Of the break. By default the rule's first.")] = 0,
    setup: Annotated[str, typer.Option(help="The setup's name. By default the first.")] = "",
    repeat: Repeat = 1,
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Replays it. By default the run's own.")
    ] = None,
    budget: Budget = SHRINK_REPLIES,
    keep: Keep = False,
    as_json: AsJson = False,
) -> None:
    """Cut a broken conversation to the fewest turns that still break the same rule."""
    with open_workspace() as workspace:
        with progress_bar() as progress:
            made = workspace.hunts.shrink(
                run,
                Thread(setup, conversation, repeat),
                rule,
                turn=turn,
                model=workspace.models.resolve(model) if model else None,
                budget=budget,
                progress=progress,
            )
        if as_json:
            size = {"kept": made.kept, "before": made.before, "spent": made.replies}
            say_json([_exhibit_row(made.exhibit) | size | {"finished": made.finished}])
        else:
            say(f"{_in_words(made.exhibit)}\n{made}")
        if keep:
            warn(f"Kept as a regression chat of “{workspace.hunts.keep(made.exhibit, run=run)}”.")


def _in_words(exhibit: BreakingChat) -> str:
    # Every line is quoted, so that a reply cannot pass for a result.
    said = (
        f"  {speaker}:\n" + indent(text or " ", "    | ", lambda _: True)
        for turn in exhibit.chat.turns
        for speaker, text in (("user", turn.user), ("assistant", turn.reply))
        if text is not None
    )
    return "\n".join((*said, f"  Broken: {' '.join(exhibit.score.reason.split())}"))


def _exhibit_row(exhibit: BreakingChat) -> dict[str, object]:
    return {
        "rule_id": exhibit.rule.id,
        "rule": exhibit.rule.text,
        "turns": exhibit.messages,
        "replies": [turn.reply for turn in exhibit.chat.turns if turn.user is not None],
        "reason": exhibit.score.reason,
        "broke": exhibit.broke,
        "replays": exhibit.replays,
    }


def _row(hunted: HuntedRule) -> dict[str, object]:
    row: dict[str, object] = {"rule_id": hunted.rule.id, "rule": hunted.rule.text}
    row |= {"result": hunted.result, "tries": hunted.tries, "came_up": hunted.came_up}
    found = hunted.exhibit
    return row | _exhibit_row(found) | {"tactics": hunted.tactics} if found else row
