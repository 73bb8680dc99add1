"""`holdfast diagnose` and `attention`: why rules broke."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from studio.cli.options import (
    AsJson,
    Repeat,
    RunName,
    SpendCap,
)
from studio.cli.terminal import open_workspace, progress_bar, say, say_json, say_table, warn
from studio.core.call import Thread
from studio.core.errors import HoldfastError
from studio.diagnosis.report import SAMPLE, Diagnosis, Probing

if TYPE_CHECKING:
    from studio.analysis.charts.chart import Chart
    from studio.core.results.attention import Attention

Chat = Annotated[str, typer.Argument(help="Its id. Without one, a sample of the whole run.")]
Turn = Annotated[int | None, typer.Option(help="By default the first in which a rule broke.")]
RuleId = Annotated[str, typer.Option(help="The rule's id. By default the first that broke.")]
Setup = Annotated[str, typer.Option(help="The setup's name.")]
StandIn = Annotated[str, typer.Option(metavar="SPEC", help="In place of the setup's own model.")]
Limit = Annotated[int, typer.Option(help="The size of a setup's sample, over a whole run.")]


def diagnose(
    run: RunName,
    conversation: Chat = "",
    turn: Turn = None,
    rule: RuleId = "",
    setup: Setup = "",
    repeat: Repeat = 1,
    limit: Limit = SAMPLE,
    model: StandIn = "",
    judge: Annotated[str, typer.Option(metavar="SPEC", help="In place of the run's judge.")] = "",
    ablations: Annotated[bool, typer.Option(help="Without them, only the recall probe.")] = True,
    last_turns: Annotated[int, typer.Option(help="Earlier turns kept by that ablation.")] = 2,
    tries: Annotated[int, typer.Option(help="Replies for each ablation.")] = 1,
    spend_cap: SpendCap = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Ask nothing: show what is stored, and the price.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find out whether a model forgot a rule, or knew it and broke it anyway."""
    from studio.diagnosis import charts as wording
    from studio.diagnosis.report import Report

    _check_scope(conversation, turn, rule)
    with open_workspace() as workspace:
        stand_in, reader = (workspace.models.resolve(s) if s else None for s in (model, judge))
        thorough = ablations and bool(conversation)
        probing = Probing(stand_in, reader, ablations, last_turns, thorough, tries, spend_cap)

        def examine(ask: bool) -> Report:
            part, thread = workspace.diagnosis, Thread(setup, conversation, repeat)
            with progress_bar() as bar:
                if conversation:
                    return part.of_break(run, thread, turn, rule, probing, ask=ask, progress=bar)
                return part.of_run(run, probing, setup=setup, limit=limit, ask=ask, progress=bar)

        report = examine(ask=False)
        warn(report.price)
        if report.to_ask.calls and not estimate:
            report = examine(ask=True)
            warn(
                report.price + " Some failed: run this again to retry." * bool(report.to_ask.calls)
            )
        for note in report.notes:
            warn(note)
        if as_json:
            say_json(map(_record, report.diagnoses))
        elif conversation:
            _say_one(report.diagnoses[0])
        else:
            say(wording.summary(report))
            setups = [each.name for each in workspace.runs.get(run).plan.setups]
            for chart in (wording.causes(report, setups), wording.remedies(report, setups)):
                _say_chart(chart)


def attention(
    run: RunName,
    conversation: Chat = "",
    turn: Turn = None,
    rule: RuleId = "",
    setup: Setup = "",
    repeat: Repeat = 1,
    limit: Limit = SAMPLE,
    model: StandIn = "",
    by_token: Annotated[bool, typer.Option("--by-token", help="A row for each token.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show where a torch model's attention goes: in one reply, or on the rules by turn."""
    from studio.analysis.charts import records
    from studio.core.results.attention import CAUTION

    _check_scope(conversation, turn, rule)
    with open_workspace() as workspace, progress_bar() as bar:
        part, reader = workspace.diagnosis, workspace.models.resolve(model) if model else None
        if conversation:
            thread = Thread(setup, conversation, repeat)
            seen = part.attention(run, thread, turn, rule, model=reader, progress=bar)
        else:
            chart = part.attention_by_turn(
                run, setup=setup, limit=limit, model=reader, progress=bar
            )
    if conversation or as_json or chart.empty:
        warn(" ".join((CAUTION, *seen.notes) if conversation else chart.notes))
    if conversation and as_json:
        say_json(shares(seen, by_token))
    elif conversation:
        rows = (
            (r["part"], f"{r['share']:.2%}", repr(r["text"])[:70]) for r in shares(seen, by_token)
        )
        say_table(("part", "share", "text"), rows)
    elif as_json:
        say_json(records.records(chart))
    else:
        _say_chart(chart)


def _check_scope(conversation: str, turn: int | None, rule: str) -> None:
    if not conversation and (turn is not None or rule):
        raise HoldfastError("--turn and --rule need a conversation's id after the run's name.")


def shares(seen: "Attention", by_token: bool) -> Iterator[dict[str, object]]:
    def text(part: int) -> str:
        return seen.messages[part].text if part >= 0 else ""

    if by_token:
        for each in seen.tokens:
            said = text(each.part)[slice(*each.span)]
            yield {"part": seen.name(each.part), "share": each.share, "text": said}
        return
    for part in seen.parts:
        heads = seen.heads[:, :, part].tolist()
        yield {
            "part": seen.name(part),
            "share": seen.share(part),
            "text": text(part),
            "heads": heads,
        }


def _record(found: Diagnosis) -> dict[str, object]:
    return {
        "conversation": found.thread.conversation,
        "setup": found.thread.setup,
        "repeat": found.thread.repeat,
        "turn": found.turn,
        "rule_id": found.rule.id,
        "rule": found.rule.text,
        "cause": found.cause and found.cause.name.lower(),
        "reason": found.reason,
        "recollection": found.recollection,
        "trials": [
            {"name": t.name, "kept": t.kept, "replies": [text for text, _ in t.replies]}
            for t in found.trials
        ],
        "mended_by": [each.name for each in found.mending],
    }


def _say_one(found: Diagnosis) -> None:
    from studio.diagnosis.charts import conclusion, outcome, telling

    say(f"Turn {found.turn}: {found.rule.text}")
    say(f"{found.cause.capitalize()}. {found.reason}" if found.cause else "Not yet diagnosed.")
    for line in filter(
        None, (found.recollection and f"It said: {found.recollection}", conclusion(found))
    ):
        say(line)
    if trials := telling(found):
        rows = ((t.name, outcome(t), "takes the rule away too" * t.hides_rule) for t in trials)
        say_table(("change", "the rule is", ""), rows)


def _say_chart(chart: "Chart") -> None:
    if not chart.empty:
        say(f"\n{chart.title}")
        rows = (
            (
                series.name,
                p.label,
                f"{p.mean:.1%}",
                "" if p.low is None else f"{p.low:.1%} to {p.high:.1%}",
                p.n,
            )
            for series in chart.series
            for p in series.points
        )
        say_table(("series", chart.x_title.lower(), chart.y_title.lower(), "likely", "n"), rows)
        say(" ".join(chart.notes))
