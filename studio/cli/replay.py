"""`holdfast replay` and `what-if`: one conversation of a run, with its verdicts."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli.options import (
    AsJson,
    Repeat,
    RunName,
)
from studio.cli.terminal import inert, open_workspace, progress_bar, say, say_json, warn
from studio.core.branch import Branch, WhatIf
from studio.core.call import Thread
from studio.core.codec import to_plain
from studio.core.errors import HoldfastError
from studio.core.results.playback import Playback, verdict_word
from studio.core.score import Scored, Status

if TYPE_CHECKING:
    from studio.workspace import Workspace

Setup = Annotated[str, typer.Option(help="The setup's name. By default the first.")]


def replay(
    run: RunName,
    conversation: Annotated[
        str, typer.Argument(help="Its id. By default the first in which a rule broke.")
    ] = "",
    setup: Setup = "",
    repeat: Repeat = 1,
    branch: Annotated[str, typer.Option(help="Show this what-if instead.")] = "",
    sent: Annotated[bool, typer.Option("--sent", help="Add exactly what was sent.")] = False,
    group: Annotated[
        bool, typer.Option("--group", help="Print every conversation of its group.")
    ] = False,
    keep: Annotated[
        bool, typer.Option("--keep", help="Add the what-if to the run's dataset as a new test.")
    ] = False,
    freeze: Annotated[
        bool, typer.Option("--freeze", help="Keep a simulated customer's messages as a script.")
    ] = False,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the what-if.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print one conversation of a run with its verdicts."""
    with open_workspace() as workspace:
        if keep or delete:
            if not branch:
                raise HoldfastError("--keep and --delete need --branch, naming a what-if.")
            if keep:
                dataset, added = workspace.replay.keep(run, branch)
                say(f"Added “{added}” to “{dataset}”.")
            if delete:
                workspace.replay.delete_branch(run, branch)
            return
        played = workspace.replay.playback(run, conversation, setup, repeat, branch)
        if freeze:
            dataset, added = workspace.replay.freeze(run, played.thread)
            say(f"Added “{added}” to “{dataset}”.")
            return
        if group:
            if branch:
                raise HoldfastError("A what-if has no group. Leave out --branch or --group.")
            for thread in workspace.replay.group(run, played.thread):
                sibling = workspace.replay.playback(run, thread.conversation, setup, repeat)
                _show(workspace, sibling, sent=sent, as_json=as_json)
            return
        _show(workspace, played, sent=sent, as_json=as_json)
        if not as_json:
            for other in workspace.replay.branches(run, played.thread):
                say(f"--branch {other.thread.branch}: {other.change.summary}")


def what_if(
    run: RunName,
    conversation: Annotated[str, typer.Argument(help="The conversation's id.")],
    turn: Annotated[int, typer.Option(help="The first turn to ask again.")] = 1,
    user: Annotated[str | None, typer.Option(help="Another user message for that turn.")] = None,
    prompt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Another system prompt.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="SPEC", help="Another model.")] = None,
    setup: Setup = "",
    repeat: Repeat = 1,
    as_json: AsJson = False,
) -> None:
    """Replay a conversation from a turn with something changed, outside the run's figures."""
    with open_workspace() as workspace:
        system = None if prompt is None else workspace.datasets.importing.read_prompt(prompt)
        chosen = None if model is None else workspace.models.resolve(model)
        thread, change = Thread(setup, conversation, repeat), WhatIf(turn, user, system, chosen)
        with progress_bar() as progress:

            def stream(_: Branch, number: int, text: str) -> None:
                progress.report(f"Turn {number}: {inert(' '.join(text.split()))[-60:]}")

            made = workspace.replay.what_if(run, thread, change, progress, stream)
        played = workspace.replay.playback(run, branch=made.thread.branch)
        _show(workspace, played, sent=False, as_json=as_json)
        warn(f"Saved as {made.thread.branch}.")


def _show(workspace: "Workspace", played: Playback, *, sent: bool, as_json: bool) -> None:
    if played.held_back:
        warn(played.held_back)
    if as_json:
        say_json(_rows(workspace, played, sent))
        return
    thread = played.thread
    what = f" · what if: {played.branch.change.summary}" if played.branch else ""
    say(f"{thread.conversation} · {thread.setup} · repeat {thread.repeat}{what} · {played.summary}")
    if played.conversation.system:
        _say_message("system", played.conversation.system)
    for turn, written in zip(played.turns, played.conversation.turns, strict=True):
        say(f"\nTurn {turn.number}")
        if turn.user is not None:
            _say_message("user", turn.user)
        elif turn.reply is None:
            _say_message("assistant", written.reply or "")
        asked = {aside.name: aside.text for aside in written.asides}
        for answer in turn.answers:
            if answer is not turn.reply:
                _say_message("aside", asked[answer.call.key.slot])
            for message in workspace.replay.sent(answer.call.id) if sent else ():
                _say_message(f"sent as {message.role}", message.text)
            _say_answer(answer)
    if played.ending:
        say(f"\n{played.ending}")


def _say_message(speaker: str, text: str) -> None:
    # Every line is quoted, so that a reply cannot pass for a verdict.
    say(f"  {speaker}:\n" + indent(text or "\n", "    | ", lambda _: True).rstrip("\n"))


def _say_answer(answer: Scored) -> None:
    outcome = answer.call.outcome
    for step in outcome.steps:
        said = f"{step.tool} {step.arguments}\n→ {step.result or ''}"
        _say_message(f"step ({step.whence})" if step.whence else "step", said)
    _say_message("assistant" if outcome.answered else "no reply", outcome.text or outcome.error)
    for _, rule, score in answer.scores if outcome.answered or outcome.steps else ():
        if score.status is not Status.NOT_APPLICABLE:
            reason = f" — {score.reason}" if score.reason and score.value != 1 else ""
            say("  " + " ".join(f"{verdict_word(score)}: {rule.text}{reason}".split()))


def _rows(workspace: "Workspace", played: Playback, sent: bool) -> Iterator[dict[str, object]]:
    for turn in played.turns:
        for answer in turn.answers:
            call, outcome = answer.call, answer.call.outcome
            row: dict[str, object] = asdict(played.thread) | {
                "turn": turn.number,
                "call": call.id,
                "aside": None if answer is turn.reply else call.key.slot,
                "user": turn.user,
                "reply": outcome.text if outcome.answered else None,
                "reasoning": outcome.reasoning,
                "finish": outcome.finish,
                "error": outcome.error,
                "prompt_tokens": outcome.prompt_tokens,
                "completion_tokens": outcome.completion_tokens,
                "seconds": outcome.seconds,
                "scores": [
                    {"position": position, "rule_id": rule.id, "rule": rule.text}
                    | asdict(score)
                    | {"author": score.author.kind, "author_name": score.author.name}
                    for position, rule, score in answer.scores
                ],
            }
            if outcome.steps:
                row["steps"] = [each.as_json for each in outcome.steps]
            if sent:
                row["messages"] = [to_plain(each) for each in workspace.replay.sent(call.id)]
                row["parameters"] = dict(outcome.sent)
            yield row
