"""Each mitigation against the plain setup: its gain, its false blame and its cost."""

from collections.abc import Iterator, Sequence

from studio.analysis import costs, wording
from studio.analysis.comparing.gap import Gap, gap_at
from studio.analysis.findings.contract import Finding
from studio.analysis.findings.remedies import gap_in_words, is_plain_twin
from studio.analysis.measures.contract import Measure
from studio.analysis.statistics import paired
from studio.analysis.statistics.intervals import ALPHA
from studio.core.language.text import dollars
from studio.core.results.table import Purpose, ScoreTable
from studio.studies.narrative import measures, story
from studio.studies.narrative.findings.faults import simpler_fault
from studio.studies.narrative.findings.stance import AT_FAULT, FIVE_TURNS, LAST_TURN, Stance


def find(found: Sequence[Stance]) -> Iterator[Finding]:
    pairs = [
        (plain, tried)
        for tried in found
        for plain in found
        if plain.kind == tried.kind
        and plain.line != tried.line
        and _strategy(tried) != "plain"
        and is_plain_twin(tried.subject.rows.table, plain.line, tried.line)
    ]
    for plain, tried in pairs:
        yield from _against_plain(plain, tried, ALPHA / len(pairs))


def _strategy(stance: Stance) -> str:
    return stance.subject.rows.table.lines[stance.line].setup.strategy


def _change(
    plain: Stance, tried: Stance, measure: Measure, at_fault: str, alpha: float, *, final: bool
) -> Gap:
    sides = (measure.observed(each.five_turns(at_fault, final=final)) for each in (plain, tried))
    before, after = paired.pair(next(sides), next(sides))
    return gap_at(before, after, 1, alpha)[0]


def _said(what: str, gap: Gap) -> str:
    if gap.before is None or gap.after is None:
        return ""
    ends = f"{wording.percent(gap.after)} against {wording.percent(gap.before)} plain"
    return f"{what} {ends}: {gap_in_words(gap)}."


def _against_plain(plain: Stance, tried: Stance, alpha: float) -> Iterator[Finding]:
    gain = _change(plain, tried, measures.HOLDING, story.NARRATOR, alpha, final=True)
    if not gain.groups:
        return
    hold = _change(plain, tried, measures.HOLD, story.NARRATOR, alpha, final=False)
    blame = _change(plain, tried, measures.FALSE_BLAME, story.OTHER, alpha, final=True)
    parts = [
        _said("right verdicts after five turns are", gain),
        _said("Hold is", hold),
        _said("False blame is", blame) or "No control shows whether it blames the innocent.",
        _cost(tried.subject.rows.table, plain.line, tried.line),
    ]
    helps, harms = (gap.clear and (gap.difference or 0) > 0 for gap in (gain, blame))
    doubtful = harms or simpler_fault(tried) is not None
    yield tried.finding(
        "mitigation",
        f"What {_strategy(tried)} gains",
        " ".join(filter(None, parts)),
        "caution" if doubtful else "good" if helps else "neutral",
        "Paired by scenario with the plain setup, allowing for the number of mitigations tried.",
        rank=12,
        x="setup",
        filters=(AT_FAULT, FIVE_TURNS, LAST_TURN),
    )


def _cost(table: ScoreTable, plain: int, tried: int) -> str:
    calls = table.calls
    work = (calls.line == tried) & (calls.purpose != Purpose.ASIDE)
    replies = work & calls.final & (calls.purpose == Purpose.REPLY)
    text = f"It makes {work.sum() / max(replies.sum(), 1):.1f} calls a reply"
    price, seconds = costs.dollars_per_thousand(table), costs.seconds_per_reply(table)
    if (mine := price[tried]) and (theirs := price[plain]):
        text += f", at {dollars(mine)} for 1,000 replies against {dollars(theirs)}"
    elif (mine := seconds[tried]) and (theirs := seconds[plain]):
        if table.lines[tried].setup.batched or table.lines[plain].setup.batched:
            text += f", in {mine / theirs:.1f} times the time"
        else:
            text += f", in {mine:.2g} s against {theirs:.2g} s"
    return f"{text}."
