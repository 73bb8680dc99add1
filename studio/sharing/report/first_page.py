"""What the PDF's first page adds to the verdict: the worst rules' examples, and what changed."""

from dataclasses import dataclass

from studio.analysis.comparing import comparison
from studio.analysis.comparing.before_after import usual_pair
from studio.analysis.summary import RuleResult, Summary
from studio.core.score import Span
from studio.sharing.outgoing import Outgoing
from studio.sharing.report import transcripts

_MOST_RULES = 5
_BEFORE, _EXAMPLE = 70, 210


@dataclass(frozen=True, slots=True)
class BrokenRule:
    rule: RuleResult
    example: str = ""
    marked: tuple[Span, ...] = ()
    where: str = ""


def worst_rules(leaving: Outgoing, summary: Summary) -> tuple[BrokenRule, ...]:
    broken = (rule for rule in summary.rules[:_MOST_RULES] if rule.worst.broke)
    return tuple(_with_example(leaving, rule) for rule in broken)


def _with_example(leaving: Outgoing, rule: RuleResult) -> BrokenRule:
    table, first = leaving.table(), rule.worst.example
    assert first is not None
    [passes] = transcripts.of_cases(
        leaving, table.calls.case[table.calls.id == first.call].tolist()
    )
    for each in (each for each in passes if each.line.name == first.line):
        for exchange in each.exchanges:
            for fault in (b for b in exchange.breaks if b.rule == rule.label):
                reply = "".join(piece for piece, _ in exchange.reply)
                place = f"{first.line}, conversation {each.conversation.id}, turn {exchange.turn}."
                return BrokenRule(rule, *_excerpt(reply, fault.spans), f"{place} {fault.reason}")
    return BrokenRule(rule)


def _excerpt(reply: str, spans: tuple[Span, ...]) -> tuple[str, tuple[Span, ...]]:
    """Around the first offending words, on one line."""
    first = min(spans, default=(0, 0))[0]
    start = reply.find(" ", first - _BEFORE, first) + 1 if first > _BEFORE else 0
    start = max(start, first - _BEFORE)
    lead, part = "…" * (start > 0), reply[start : start + _EXAMPLE].replace("\n", " ")
    inside = ((max(a - start, 0), min(b - start, len(part))) for a, b in spans)
    marked = tuple((a + len(lead), b + len(lead)) for a, b in inside if a < b)
    return lead + part + "…" * (len(reply) > start + _EXAMPLE), marked


def what_changed(leaving: Outgoing) -> str:
    """Where there are just two setups."""
    view = leaving.released[0].about.headline
    table = leaving.table(view)
    if len(table.lines) != 2:
        return ""
    found = comparison.compare(table, *usual_pair(table.lines), view)
    edits = (each.sentence for each in found.edits[:_MOST_RULES])
    return " ".join((found.verdict, *edits, *found.notes))
