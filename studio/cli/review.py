"""`holdfast review`: labelling replies blind, overriding verdicts, and agreement with the judge."""

import shlex
import sys
import time
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from studio.cli.options import AsJson, RunName
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, say_table, warn
from studio.core.codec import to_plain
from studio.core.errors import HoldfastError
from studio.core.language.text import counted
from studio.core.results.review import Agreement, ReviewCase, verdict_name
from studio.core.score import Status

app = typer.Typer(help="Label replies yourself, and check the judge.", no_args_is_help=True)

OneRule = Annotated[
    str | None, typer.Option("--rule", help="A rule's id or wording. The default is the judge's.")
]
Limit = Annotated[int, typer.Option(min=1, help="How many replies.")]
CallId = Annotated[int, typer.Argument(metavar="CALL", help="The reply's id, as `queue` gives it.")]
RuleId = Annotated[str, typer.Argument(metavar="RULE", help="The rule's id.")]
Note = Annotated[str, typer.Option(help="Why.")]


class Override(StrEnum):
    KEPT = "kept"
    BROKEN = "broken"
    WITHDRAW = "withdraw"


@app.command()
def start(run: RunName, rule: OneRule = None, limit: Limit = 50) -> None:
    """Label replies one by one, without seeing which model wrote them."""
    with open_workspace() as workspace:
        cases = workspace.review.queue(run, rule, limit)
        if not cases:
            warn("There is nothing left to label.")
        for case in cases:
            answer = _answer(case)
            if answer is None:
                break
            if answer[0]:
                workspace.review.label(run, case.call_id, case.rule.id, *answer)
        _say_agreement(workspace.review.agreement(run, rule))


@app.command()
def queue(run: RunName, rule: OneRule = None, limit: Limit = 50) -> None:
    """The next replies to label, as JSON lines."""
    with open_workspace() as workspace:
        cases = workspace.review.queue(run, rule, limit)
    say_json(
        {"call": case.call_id, "rule_id": case.rule.id, "rule": case.rule.text}
        | {"question": case.question, "context": [to_plain(each) for each in case.context]}
        | ({"steps": [each.as_json for each in case.steps[-1]]} if case.steps[-1] else {})
        | {"reply": case.reply, "choices": [each.name for each in case.choices]}
        for case in cases
    )


@app.command()
def label(run: RunName, call: CallId, rule: RuleId, choice: str, note: Note = "") -> None:
    """Give one reply from the queue its label, such as kept or broken."""
    with open_workspace() as workspace:
        workspace.review.label(run, call, rule, choice, note)


@app.command("import")
def import_labels(run: RunName, file: Path) -> None:
    """Take labels from a table with the columns conversation, turn, rule and value."""
    with open_workspace() as workspace:
        say(f"Took {counted(workspace.review.import_labels(run, file), 'label')}.")
        _say_agreement(workspace.review.agreement(run))


@app.command()
def why(run: RunName, call: CallId, rule: RuleId) -> None:
    """Ask the judge for the reason behind one of its verdicts."""
    with open_workspace() as workspace, progress_bar() as progress:
        reason = workspace.runs.explain(run, call, rule, progress)
    say(reason)


@app.command()
def example(run: RunName, call: CallId, rule: RuleId) -> None:
    """Show the judge this reply, with your verdict on it, whenever it judges the rule."""
    with open_workspace() as workspace:
        taught = workspace.judges.add_example(run, call, rule)
    say(f"The rule now has {counted(len(taught.params['examples']), 'example')}.")
    warn(f"To judge with it: holdfast rescore {shlex.quote(run)}")


@app.command()
def check_judge(
    model: Annotated[
        str | None, typer.Argument(metavar="SPEC", help="The helper model by default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Try a judge on a few replies with known answers, and say whether to trust it."""
    with open_workspace() as workspace, progress_bar() as progress:
        judge = workspace.models.resolve(model) if model else workspace.models.helper()
        if judge is None:
            raise HoldfastError("There is no helper model yet. Name the model to check.")
        found = workspace.judges.check(judge, progress)
    rows = [asdict(each) for each in found.mistakes]
    if as_json:
        figures = ("judge", "trust", "right", "total", "missed", "breaks", "sentence")
        say_json([{name: getattr(found, name) for name in figures} | {"mistakes": rows}])
        return
    say(found.sentence)
    if rows:
        shown = ("rule", "reply", "right", "given")
        say_table(shown, ([row[name] for name in shown] for row in rows))


@app.command()
def override(run: RunName, call: CallId, rule: RuleId, verdict: Override, note: Note = "") -> None:
    """Correct a verdict that you have seen, or withdraw your correction."""
    with open_workspace() as workspace:
        if verdict is Override.WITHDRAW:
            workspace.review.withdraw(run, call, rule)
        else:
            workspace.review.override(run, call, rule, verdict is Override.KEPT, note)


@app.command()
def history(run: RunName, call: CallId, rule: RuleId) -> None:
    """Every verdict that a reply has had under a rule."""
    with open_workspace() as workspace:
        entries = workspace.review.history(run, call, rule)
    say_table(
        ("when", "by", "verdict", "counts", "why"),
        (
            (
                time.strftime("%Y-%m-%d %H:%M", time.localtime(each.created)),
                f"{each.score.author.kind} {each.score.author.name}",
                verdict_name(each.score)
                if each.score.status is Status.SCORED
                else each.score.status,
                "yes" if each.current else "",
                each.score.reason,
            )
            for each in entries
        ),
    )


@app.command()
def agreement(run: RunName, rule: OneRule = None, as_json: AsJson = False) -> None:
    """How well your blind labels agree with the judge, and where they do not."""
    with open_workspace() as workspace:
        found = workspace.review.agreement(run, rule)
    rows = [
        {"call": each.call_id, "rule_id": each.rule.id, "setup": each.setup}
        | {"conversation": each.conversation, "turn": each.turn}
        | {"person": verdict_name(each.person), "machine": verdict_name(each.machine)}
        | {"note": each.person.reason, "reason": each.machine.reason}
        for each in found.disagreements
    ]
    if as_json:
        figures = ("labels", "compared", "agreed", "kappa", "low", "high")
        lists = {"disagreements": rows, "corrected": [asdict(each) for each in found.corrected]}
        say_json([{name: getattr(found, name) for name in figures} | lists])
        return
    _say_agreement(found)
    if rows:
        say_table(list(rows[0]), (list(row.values()) for row in rows))


def _say_agreement(found: Agreement) -> None:
    say(found.sentence)
    for each in found.corrected:
        say(each.sentence)


def _answer(case: ReviewCase) -> tuple[str, str] | None:
    """The choice and the note. An empty choice skips the reply, and None ends the sitting."""
    say("\n" + "-" * 72)
    for message in case.context:
        say(f"{message.role}: {message.text}")
    say(f"\nREPLY: {case.reply}\n\nRule: {case.rule.text} ({case.scope})\n{case.question}".rstrip())
    keys = {str(number): choice for number, choice in enumerate(case.choices, 1)}
    for key, choice in keys.items():
        say(f"  {key} {choice.name}  {choice.meaning}".rstrip())
    while True:
        warn("Type a number and, if you like, a note. s skips and q quits.")
        line = sys.stdin.readline()
        key, _, note = line.strip().partition(" ")
        if not line or key == "q":
            return None
        if key in keys or key == "s":
            return (keys[key].name if key in keys else ""), note
        # Going on would give each later line of a script to the wrong reply.
        if not sys.stdin.isatty():
            raise HoldfastError(f"“{key}” is not one of {', '.join(keys)}, s or q.")
