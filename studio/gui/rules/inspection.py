"""All that the editor shows about its rules, worked out off the UI thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from studio.core.rule import JUDGE, Rule, Scope
from studio.core.score import Score
from studio.gui.rules.rule_list import RuleRow
from studio.gui.rules.try_box import verdict_of
from studio.prompts.citations import Mark
from studio.prompts.draft import DraftRules

if TYPE_CHECKING:
    from studio.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Inspection:
    lines: dict[str, RuleRow] = field(default_factory=dict)
    scores: dict[str, Score] = field(default_factory=dict)
    """Both by rule id."""
    warnings: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    rereading: Rule | None = None
    """The reworded rule with the check that its new words suggest, if that is another one."""
    rereading_words: str = ""


def inspect(
    workspace: "Workspace", draft: DraftRules, prompt: str, sample: str, reworded: Rule | None
) -> Inspection:
    part, rules = workspace.rules, draft.rules
    conflicts = (*part.conflicts(rules), *draft.open_contradictions())
    marks = part.marks(prompt, rules)
    in_prompt = {key for mark in marks for key in mark.rules}
    numbers = {rule.id: number for number, rule in enumerate(rules, 1)}
    rivals = {c.first: c.second for c in conflicts} | {c.second: c.first for c in conflicts}
    lines, scores = {}, {}
    for rule in rules:
        fault = part.fault(rule, rules)
        caption = fault or check_in_words(workspace, rule, rules)
        if rule.id in rivals:
            caption = f"Contradicts rule {numbers[rivals[rule.id]]} · {caption}"
        elif rule.must_never_break:
            caption = f"Must never break · {caption}"
        if dropped := bool(prompt and rule.cites and rule.id not in in_prompt):
            caption = f"No longer in the prompt · {caption}"
        line = RuleRow(rule.text, caption, bool(fault) or dropped or rule.id in rivals)
        if sample and not fault:
            scores[rule.id] = part.try_on(rule, sample)
            verdict, tone = verdict_of(scores[rule.id])
            line = replace(line, verdict=verdict, tone=tone)
        lines[rule.id] = line
    rereading = _reread(workspace, reworded) if reworded else None
    words = check_in_words(workspace, rereading, rules) if rereading else ""
    return Inspection(lines, scores, tuple(c.message for c in conflicts), marks, rereading, words)


def check_in_words(workspace: "Workspace", rule: Rule, rules: Sequence[Rule]) -> str:
    check = workspace.rules.describe_check(rule)
    return f"{check[:1].upper()}{check[1:]} · {workspace.rules.describe_scope(rule, rules)}"


def _reread(workspace: "Workspace", rule: Rule) -> Rule | None:
    found = workspace.rules.suggest(rule.text[:5000])
    read = found[0] if len(found) == 1 else Rule("", "", JUDGE)
    scope = rule.scope
    if read.scorer != JUDGE:
        scope = replace(scope, whole=False)
    if read.scope != Scope():
        scope = replace(read.scope, aside=scope.aside)
        scope = replace(scope, overridden_by=rule.scope.overridden_by)
        scope = replace(scope, replaced_by=rule.scope.replaced_by)
    params = rule.params if read.scorer == rule.scorer == JUDGE else read.params
    reread = replace(rule, scorer=read.scorer, params=params, scope=scope)
    same = check_in_words(workspace, reread, ()) == check_in_words(workspace, rule, ())
    return None if same else reread
