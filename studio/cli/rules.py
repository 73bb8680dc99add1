"""`holdfast rules`: suggesting, listing, trying, exporting and updating rules."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from studio.cli.options import (
    AsJson,
    DatasetName,
    Force,
    Judge,
    NoJudge,
)
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, say_table, warn
from studio.cli.variables import Values, values_of
from studio.core.errors import HoldfastError
from studio.core.language import names, variables
from studio.core.language.text import counted, listed
from studio.core.rule import JUDGE, Importance, Rule, RuleSet
from studio.core.score import Status
from studio.core.system import files
from studio.scoring.rule_file import RULES_FILE

if TYPE_CHECKING:
    from studio.workspace import Workspace

app = typer.Typer(help="Suggest, list, mark, try, export or update rules.", no_args_is_help=True)

OfConversation = Annotated[
    str, typer.Option("--conversation", metavar="ID", help="Add this conversation's own rules.")
]


@app.command()
def suggest(
    prompt: Annotated[Path, typer.Argument(help="A file with the system prompt.")],
    model: Annotated[
        str, typer.Option(metavar="SPEC", help="Have this model read the prompt.")
    ] = "",
    accept: Annotated[
        bool, typer.Option(help="Use the model's exact checks, where they pass their trial.")
    ] = True,
    values: Values = None,
    left_out: Annotated[
        bool, typer.Option("--left-out", help="Also list the passages that gave no rule.")
    ] = False,
    output: Annotated[Path | None, typer.Option(help="Write them as a rules file.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """The rules in a prompt, each with a check and a scope. Offline unless --model is given."""
    if output:
        files.check(output, RULES_FILE, force=force)
    with open_workspace() as workspace:
        text, given = workspace.datasets.importing.read_prompt(prompt), values_of(values)
        variables.check_used(given, text)
        text = variables.filled(text, given)
        if model:
            reader = workspace.models.resolve(model)
            with progress_bar() as progress:
                reading = workspace.rules.read(text, reader, progress, checks=accept)
            rules, notes = reading.rules, [*reading.notes]
            notes += [each.message for each in reading.contradictions]
        else:
            rules, notes = workspace.rules.suggest(text), [workspace.rules.offline_limit(text)]
        if blank := variables.names(text):
            notes.append(f"The prompt has {counted(len(blank), 'variable')}: {listed(blank)}.")
        for mark in workspace.rules.marks(text, rules) if left_out else ():
            if not mark.rules:
                notes.append(f"Left out: {' '.join(text[mark.start : mark.end].split())}")
        if output:
            workspace.rules.write_file(output, RuleSet(rules), force=force)
        _show(workspace, rules, as_json)
        for note in filter(None, notes):
            warn(note)


@app.command("list")
def list_rules(
    dataset: DatasetName,
    conversation: OfConversation = "",
    model: Annotated[
        str, typer.Option(metavar="SPEC", help="Have this model look for contradictions too.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """A dataset's rules in plain words, with a warning for each contradiction."""
    with open_workspace() as workspace:
        rules = _rules_of(workspace, dataset, conversation)
        _show(workspace, rules, as_json)
        if model:
            reader = workspace.models.resolve(model)
            with progress_bar() as progress:
                found = workspace.rules.contradictions(rules, reader, progress)
            for message in [each.message for each in found] or ["It saw no contradiction."]:
                warn(message)


@app.command()
def mark(
    dataset: DatasetName,
    importance: Literal["must-never-break", "ordinary", "off"],
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As `rules list` gives them.")],
) -> None:
    """Say that some rules must never break, are ordinary, or are switched off."""
    level = cast(Importance, importance.replace("-", "_"))

    def marked(rules: Sequence[Rule]) -> tuple[Rule, ...]:
        return tuple(replace(rule, importance=level) if rule.id in ids else rule for rule in rules)

    with open_workspace() as workspace:
        rules = workspace.datasets.rules(dataset)
        known = {rule.id: None for each in (rules.shared, *rules.own.values()) for rule in each}
        if stray := [each for each in ids if each not in known]:
            raise names.unknown(stray[0], "rule", list(known))
        own = {key: marked(each) for key, each in rules.own.items()}
        workspace.datasets.set_rules(dataset, RuleSet(marked(rules.shared), own))
    say(f"Marked {counted(len(set(ids)), 'rule')}. For an earlier run: holdfast rescore RUN")


@app.command("try")
def try_rules(
    dataset: DatasetName,
    reply: Annotated[str, typer.Argument(help="A sample reply, or - to read it from stdin.")],
    user: Annotated[str, typer.Option(help="The message that it answers.")] = "",
    conversation: OfConversation = "",
    as_json: AsJson = False,
    judge: Judge = None,
    no_judge: NoJudge = False,
) -> None:
    """Score a sample reply under each of a dataset's rules, whatever their scopes."""
    reply = sys.stdin.read() if reply == "-" else reply
    with open_workspace() as workspace:
        rules = _rules_of(workspace, dataset, conversation)
        model = workspace.models.resolve(judge) if judge else workspace.models.helper()
        if model and not no_judge and any(rule.scorer == JUDGE for rule in rules):
            with progress_bar() as progress:
                scores = workspace.judges.try_on(model, rules, reply, user, progress)
        else:
            scores = tuple(workspace.rules.try_on(rule, reply, user) for rule in rules)
    tried = list(zip(rules, scores, strict=True))
    if as_json:
        say_json(
            {"rule_id": rule.id, "rule": rule.text, "status": score.status, "value": score.value}
            | {"reason": score.reason, "spans": score.spans}
            for rule, score in tried
        )
        return
    verdicts = (
        (rule.id, rule.text, "broken" if s.broken else "kept", s.reason)
        if s.status is Status.SCORED
        else (rule.id, rule.text, s.status, s.reason)
        for rule, s in tried
    )
    say_table(("id", "rule", "verdict", "why"), verdicts)


@app.command()
def export(dataset: DatasetName, file: Path, force: Force = False) -> None:
    """Write a dataset's rules as a JSON file, to edit and put back with `update`."""
    with open_workspace() as workspace:
        workspace.rules.write_file(file, workspace.datasets.rules(dataset), force=force)


@app.command()
def update(dataset: DatasetName, file: Path) -> None:
    """Replace a dataset's rules with a file's. Its runs keep theirs until they are rescored."""
    with open_workspace() as workspace:
        rules = workspace.rules.read_file(file)
        if rules.own:
            ids = {each.id for each in workspace.datasets.conversations(dataset)}
            if stray := sorted(set(rules.own) - ids):
                raise HoldfastError(f"“{dataset}” has no conversation with the id “{stray[0]}”.")
        workspace.datasets.set_rules(dataset, rules)
        _warn_of(workspace, rules.shared)
    say(f"“{dataset}” now has {counted(len(rules), 'rule')}. Apply them with: holdfast rescore RUN")


def _rules_of(workspace: "Workspace", dataset: str, conversation: str) -> tuple[Rule, ...]:
    rules = workspace.datasets.rules(dataset)
    if conversation and conversation not in rules.own:
        warn(f"No conversation with the id “{conversation}” has rules of its own.")
    elif rules.own and not conversation:
        own = counted(len(rules) - len(rules.shared), "rule")
        warn(f"Not shown: {own} of single conversations. Add --conversation ID for one's own.")
    return rules.of(conversation)


def _show(workspace: "Workspace", rules: Sequence[Rule], as_json: bool) -> None:
    described = [
        (rule, workspace.rules.describe_check(rule), workspace.rules.describe_scope(rule, rules))
        for rule in rules
    ]
    if as_json:
        say_json(
            asdict(rule) | {"check": check, "applies": scope} for rule, check, scope in described
        )
    elif rules:
        rows = (
            (rule.id, rule.text, check, scope + "; must never break" * rule.must_never_break)
            for rule, check, scope in described
        )
        say_table(("id", "rule", "check", "applies"), rows)
    else:
        warn("There are no rules.")
    _warn_of(workspace, rules)


def _warn_of(workspace: "Workspace", rules: Sequence[Rule]) -> None:
    for rule in rules:
        if fault := workspace.rules.fault(rule, rules):
            warn(f"Rule “{rule.id}”: {fault}")
    for conflict in workspace.rules.conflicts(rules):
        warn(conflict.message)
