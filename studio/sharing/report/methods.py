"""How a result was made, in paragraphs that a paper could cite, and what a reader must know."""

import time

from studio import __version__
from studio.analysis import wording
from studio.analysis.charts import notes
from studio.analysis.tables.selection import counts_cut_offs, select
from studio.core.language.text import counted, listed
from studio.core.model import Setup
from studio.core.results.view import BY_TURN
from studio.core.run import Run, State, Wording
from studio.core.score import Author, Status
from studio.sharing.outgoing import Outgoing

_HELD_BACK = {
    Wording.MASKED: "Secrets and personal details that Holdfast could recognise are masked with •. "
    "The figures are unchanged.",
    Wording.OMITTED: "The sender left out the conversations' text. The figures are unchanged.",
}


def day(moment: float) -> str:
    return time.strftime("%d %B %Y", time.gmtime(moment)).lstrip("0")


def cautions(leaving: Outgoing) -> list[str]:
    return [*unfinished(leaving), *held_back(leaving)]


def unfinished(leaving: Outgoing) -> list[str]:
    return [
        f"“{run.name}” has not finished, so these figures cover only part of it."
        for run in leaving.released
        if run.state is not State.FINISHED
    ]


def held_back(leaving: Outgoing) -> list[str]:
    wordings = {run.wording for run in leaving.released}
    return [said for each, said in _HELD_BACK.items() if each in wordings]


def paragraphs(leaving: Outgoing) -> list[str]:
    pairs = zip(leaving.runs, leaving.released, strict=True)
    return [*(_of_run(shown, leaving.authors(own)) for own, shown in pairs), _of_figures(leaving)]


def _of_run(run: Run, authors: list[Author]) -> str:
    plan, about = run.plan, run.about
    chats = counted(run.conversation_count, "conversation")
    which = f"{run.part_taken}the {chats}"
    # A short secret could be guessed from the hash of what holds it.
    versions = f" (conversations {run.conversations_version[:12]}, rules {run.rules_version[:12]})"
    whence = {"Source": about.origin, "Credit": about.credit}
    said = [
        f"The run “{run.name}” was made with Holdfast {run.app_version} on {day(run.created)}, on "
        f"{which} of “{run.dataset}”{versions * (run.wording is Wording.WHOLE)}"
        + (f", each {plan.repeats} times." if plan.repeats > 1 else "."),
        *(f"{what}: {each.rstrip('.')}." for what, each in whence.items() if each),
        *map(_of_setup, plan.setups),
    ]
    if plan.until_clear or plan.stopped_early:
        said.append(
            "The run was to stop once its comparison was clear. Differences have a betting "
            "confidence sequence as their interval, and the other intervals are widened to match."
        )
    checks = [f"{a.name} v{a.version}" for a in authors if a.kind == "scorer"]
    if checks:
        said.append(f"Replies were checked by these scorers: {', '.join(checks)}.")
    if judges := list(dict.fromkeys(a.name for a in authors if a.kind == "judge")):
        said.append(f"Rules with no exact check were judged by the model {listed(judges)}.")
    if any(author.kind == "person" for author in authors):
        said.append("Where a person labelled a reply, their label takes precedence.")
    return " ".join(said)


def _of_setup(setup: Setup) -> str:
    if not setup.model.live:
        return f"“{setup.name}” scores the replies recorded in the dataset."
    settings, last = setup.settings, setup.history.last_turns
    parts = [
        settings["sampling"],
        "seeing its own earlier replies"
        if setup.history.replies == "live"
        else "seeing the recorded earlier replies",
        *([] if last is None else [f"only the last {counted(last, 'turn')}"]),
        *(["answering only the last turn"] if setup.history.only_last else []),
        *([] if setup.system is None else ["with a replacement system prompt"]),
        *([] if setup.strategy == "plain" else [f"using the strategy {setup.strategy}"]),
    ]
    return f"“{setup.name}” is {setup.model.source} ({'; '.join(parts)})."


def checks(leaving: Outgoing) -> tuple[int, dict[Status, int]]:
    """How many there are, and those not scored. As in a finding, a rule not in force makes none."""
    rows = select(leaving.table(), BY_TURN)
    left_out = notes.unscored(rows)
    return len(rows) - left_out.pop(Status.NOT_APPLICABLE, 0), left_out


def _of_figures(leaving: Outgoing) -> str:
    table = leaving.table()
    (total, left_out), group = checks(leaving), table.group_noun
    apart = f" The rest are in no figure: {wording.left_out(left_out)}." if left_out else ""
    if counts_cut_offs(table, BY_TURN).any():
        apart += " A base model's replies count as far as they got before the token limit."
    return (
        "Each rule is checked on each reply to which it applies, giving a value from 0 to 1, and "
        f"“rules kept” is the mean of those checks. {total - sum(left_out.values()):,} of "
        f"{counted(total, 'check')} were scored.{apart} Likely ranges are 95% Wilson "
        f"intervals at an effective sample size that treats the {group} as the independent "
        f"unit, from a leave-one-{group}-out jackknife. Two models or versions are compared on "
        f"the checks that both have, by {group}, with paired t and sign-flip tests. Figures and "
        f"findings were computed by Holdfast {__version__}; no model wrote them."
    )
