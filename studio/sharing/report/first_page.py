"""What page one adds to the verdict: the worst rules' examples, what is untested, what changed."""

from dataclasses import dataclass

from studio.analysis import wording
from studio.analysis.comparing import changes, comparison
from studio.analysis.comparing.before_after import usual_pair
from studio.analysis.findings.contract import Finding
from studio.analysis.summary import RuleCount, RuleResult, Summary, summarise
from studio.core.language.text import listed
from studio.core.results.table import ScoreTable, SetupInfo
from studio.core.results.view import Filter, View
from studio.core.run_views import about_of
from studio.core.score import Span
from studio.sharing.outgoing import Outgoing
from studio.sharing.report import transcripts
from studio.sharing.report.transcripts import Pass

_MOST_RULES, _MOST_MOVED = 5, 4
_BEFORE, _EXAMPLE, _ENDING = 50, 190, 70
"""In characters: before the offending words, in all, and from the end of a reply."""


@dataclass(frozen=True, slots=True)
class ShownBreak:
    text: str
    """Empty where the reply was, or the sender left it out."""
    marked: tuple[Span, ...]
    source: Pass
    turn: int
    reason: str
    tools: tuple[str, ...]
    """Names only. What a tool was given and returned is mostly a customer's record."""

    def caption(self, *, named: bool) -> str:
        """Why it is a break, and where it is from."""
        used = f", after using {listed(self.tools, most=3)}" if self.tools else ""
        whose = f", from {self.source.setup}" if named else ""
        chat = wording.short(self.source.conversation, 40)
        place = f"Turn {self.turn} of conversation {chat}{used}{whose}."
        reason = wording.short(self.reason, 200)
        stop = "" if reason.rstrip('”"').endswith((".", "?", "!", "…")) else "."
        return f"{reason}{stop} {place}" if reason else place


@dataclass(frozen=True, slots=True)
class BrokenRule:
    rule: RuleResult
    example: ShownBreak | None


@dataclass(frozen=True, slots=True)
class Side:
    role: str
    line: SetupInfo
    figure: str


@dataclass(frozen=True, slots=True)
class BeforeAfter:
    heading: str
    measure: str
    sides: tuple[Side, Side]
    verdict: str
    moved: tuple[tuple[str, str], ...]
    """The rules that clearly got "worse" or "better", each with its counts."""
    notes: str

    def tells(self, finding: Finding) -> bool:
        pair = {side.line.name for side in self.sides}
        return finding.kind == "ranking" and {*(finding.pair or ())} == pair


def tally(count: RuleCount, verb: str = "broke ") -> str:
    """Only a rule that was checked may read as having no breaks."""
    if not count.times:
        return "not checked" if count.missing else "never came up"
    unchecked = f", {count.missing:,} unchecked" if count.missing else ""
    return f"{verb}{count.broke:,} of {count.times:,}{unchecked}"


def leading_rules(table: ScoreTable, summary: Summary) -> tuple[RuleResult, ...]:
    """As they fared in the newest run, which is the one that the verdict is about."""
    begun = {each.setup for rule in summary.rules for each in rule.setups}
    made = {line.name: line.created for line in table.lines if line.name in begun}
    names = tuple(name for name, created in made.items() if created == max(made.values()))
    if len(names) == len(made):
        return summary.rules
    return summarise(table, View(filters=(Filter("setup", names),))).rules


def worst_rules(
    leaving: Outgoing, summary: Summary, leading: tuple[RuleResult, ...]
) -> tuple[BrokenRule, ...]:
    whole = {rule.label: rule for rule in summary.rules}
    broken = (rule for rule in leading[:_MOST_RULES] if rule.worst.broke)
    return tuple(BrokenRule(whole[rule.label], _example(leaving, rule)) for rule in broken)


def untested(leading: tuple[RuleResult, ...]) -> str:
    """The rules whose lack of breaks says nothing."""
    unchecked = [r.text for r in leading if any(s.missing and not s.times for s in r.setups)]
    idle = [r.text for r in leading if not any(s.missing or s.times for s in r.setups)]
    kinds = {"Not checked, so not known to hold": unchecked, "Never came up": idle}
    return " ".join(
        f"{why}: {listed([text.rstrip('.') for text in texts], most=2)}."
        for why, texts in kinds.items()
        if texts
    )


def _example(leaving: Outgoing, rule: RuleResult) -> ShownBreak | None:
    table, first = leaving.table(), rule.worst.example
    assert first is not None
    [passes] = transcripts.of_cases(
        leaving, table.calls.case[table.calls.id == first.call].tolist()
    )
    for each in (each for each in passes if each.line.name == first.line):
        for exchange in each.exchanges:
            for fault in (b for b in exchange.breaks if b.rule == rule.label):
                text, marked = _excerpt("".join(p for p, _ in exchange.reply), fault.spans)
                tools = tuple(dict.fromkeys(step.tool for step in exchange.steps))
                return ShownBreak(text, marked, each.key, exchange.turn, fault.reason, tools)
    return None


def _excerpt(reply: str, spans: tuple[Span, ...]) -> tuple[str, tuple[Span, ...]]:
    """Around the first offending words, on one line."""
    if not spans:
        # What is missing from a reply is as often missing from its end as from its start.
        words = " ".join(reply.split())
        if len(words) <= _EXAMPLE:
            return words, ()
        start, end = words[: _EXAMPLE - _ENDING], words[-_ENDING:]
        return f"{start.rsplit(' ', 1)[0]} … {end.split(' ', 1)[-1]}", ()
    first = min(spans)[0]
    at = reply.find(" ", first - _BEFORE, first) + 1 if first > _BEFORE else 0
    at = max(at, first - _BEFORE)
    lead, part = "…" * (at > 0), reply[at : at + _EXAMPLE].replace("\n", " ")
    inside = ((max(a - at, 0), min(b - at, len(part))) for a, b in spans)
    marked = tuple((a + len(lead), b + len(lead)) for a, b in inside if a < b)
    return lead + part + "…" * (len(reply) > at + _EXAMPLE), marked


def what_changed(leaving: Outgoing) -> BeforeAfter | None:
    view = about_of(leaving.released).headline
    table = leaving.table(view)
    if not leaving.pair and len(table.lines) != 2 and len(leaving.runs) == 1:
        return None
    found = comparison.compare(table, *(leaving.pair or usual_pair(table.lines)), view)
    before, after, gap = found.before, found.after, found.gap
    in_time = before.run != after.run or before.setup.model == after.setup.model
    edits = [each.sentence for each in found.edits[:_MOST_RULES]]
    if edits:
        edits.insert(0, f"Not in them: {wording.many(len(found.edits), 'rule')} that changed.")
    overall, lead = found.verdict.removesuffix(found.remarks).rstrip(), changes.lead(found)
    moved = [
        (each.way, f"{wording.quoted(each.text, 90)} {each.counts.lower()}.")
        for each in changes.listed(found) * bool(lead)
        if each.way in ("worse", "better")
    ]
    return BeforeAfter(
        "What changed" if in_time else "How they compare",
        found.measure,
        (
            Side("Before", before, wording.figure(gap.before, found.unit)),
            Side("After", after, wording.figure(gap.after, found.unit)),
        ),
        f"{lead} All rules together. {overall}" if lead else overall,
        tuple(moved[:_MOST_MOVED]),
        " ".join(("The two figures are on the checks that both have.", *edits, *found.notes)),
    )
