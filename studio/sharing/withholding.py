"""Holding back a run's text, in part or whole, without changing any of its figures."""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import TypeVar

from studio.core.call import JUDGING, BranchKind, CallKey
from studio.core.codec import to_json
from studio.core.conversation import Aside, Conversation, Step, Tool, Turn
from studio.core.dataset import About
from studio.core.engine import Outcome
from studio.core.model import Model, Setup
from studio.core.results.table import ScoreTable
from studio.core.results.view import View
from studio.core.rule import Rule, Trigger
from studio.core.run import Plan, Run, Wording
from studio.core.scenario import Scenario
from studio.core.score import Score, Scored
from studio.core.tools import ToolCall
from studio.sharing.masking import Mask
from studio.store.transfer.records import CallRecord, MessageRecord, Package, RunRecord, ScoreRecord

AnyRun = TypeVar("AnyRun", Run, RunRecord)
AnyScore = TypeVar("AnyScore", Score, ScoreRecord)


class Withholding:
    def __init__(self, wording: Wording, mask: Mask, ticked: Container[str]) -> None:
        """`ticked` are the tags that the sender lets go as they are."""
        self._ticked = ticked
        self._wording = wording
        self._omit = wording is Wording.OMITTED
        self.mask = mask
        self._slots: dict[str, str] = {}

    def package(self, whole: Package) -> Package:
        messages = () if self._omit else whole.messages
        name = self.mask.name
        record = replace(
            self.run(whole.run),
            present_rules={name(key): rules for key, rules in whole.run.present_rules.items()},
            views=tuple(replace(saved, view=self.view(saved.view)) for saved in whole.run.views),
            branches=(),
        )
        return Package(
            record,
            self._told_apart(whole.rules),
            map(self.conversation, whole.conversations),
            map(self._message, messages),
            (
                self._call(c)
                for c in whole.calls
                if c.key.thread.kind in (BranchKind.RUN, BranchKind.FAILED)
            ),
        )

    def run(self, run: AnyRun) -> AnyRun:
        text, name = self.mask.text, self.mask.name
        return replace(
            run,
            name=name(run.name, title=True),
            dataset=text(run.dataset),
            about=self._about(run.about),
            plan=self._plan(run.plan),
            reason=text(run.reason),
            facts={name(setup): facts for setup, facts in run.facts.items()},
            wording=Wording.OMITTED if run.wording is Wording.OMITTED else self._wording,
        )

    def table(self, table: ScoreTable) -> ScoreTable:
        name = self.mask.name
        lines = tuple(
            replace(
                line,
                name=name(line.name, title=True),
                run=name(line.run, title=True),
                setup=self._setup(line.setup),
            )
            for line in table.lines
        )
        cases = tuple(
            replace(c, id=name(c.id), group=name(c.group), tags=self._tags(c.tags.items()))
            for c in table.cases
        )
        checks = tuple(replace(c, label=name(c.label), text=name(c.text)) for c in table.checks)
        labels = tuple(map(name, table.labels))
        return replace(table, lines=lines, cases=cases, checks=checks, labels=labels)

    def scored(self, whole: Scored) -> Scored:
        call, name = whole.call, self.mask.name
        return Scored(
            replace(call, key=self._key(call.key), outcome=self._outcome(call.outcome)),
            tuple(
                # Whoever reads these shows a rule's wording, and nothing else of it.
                (at, Rule(r.id, name(r.text), r.scorer, kind=name(r.kind), counts=r.counts), s)
                for at, r, s in ((at, r, self._score(s)) for at, r, s in whole.scores)
            ),
        )

    def view(self, view: View) -> View:
        text, name = self.mask.text, self.mask.name
        return replace(
            view,
            title=name(view.title),
            description=text(view.description),
            baseline=name(view.baseline),
            filters=tuple(replace(f, values=tuple(map(name, f.values))) for f in view.filters),
        )

    def conversation(self, whole: Conversation) -> Conversation:
        name = self.mask.name
        turns = tuple(
            Turn(
                self._maybe_said(turn.user),
                self._maybe_said(turn.reply),
                tuple(
                    Aside(each.name, self.said(each.text), tuple(map(name, each.choices)))
                    for each in turn.asides
                ),
                tuple(map(self._step, turn.steps)),
                self.said(turn.reasoning),
            )
            for turn in whole.turns
        )
        system, tags = self._maybe_said(whole.system), self._tags(whole.tags.items())
        scenario = whole.scenario and self._scenario(whole.scenario)
        # No search for people's names reads these results, and only running it again needs them.
        tools = tuple(self._tool(replace(tool, result=None)) for tool in whole.tools)
        return Conversation(
            name(whole.id), turns, system, name(whole.group), tags, tools, scenario=scenario
        )

    def _scenario(self, whole: Scenario) -> Scenario:
        who, goal, knows, style = map(self.said, (whole.who, whole.goal, whole.knows, whole.style))
        topics = tuple(replace(each, text=self.said(each.text)) for each in whole.topics)
        return Scenario(who, goal, knows, style, topics, whole.tactic)

    def _step(self, step: Step) -> Step:
        result = step.result and self.said(step.result)
        return Step(self.mask.name(step.tool), self.said(step.arguments), result, step.source)

    def _tool_calls(self, calls: Iterable[ToolCall]) -> tuple[ToolCall, ...]:
        """Without a provider's state, which may hold reasoning."""
        return tuple(ToolCall(self.mask.name(c.name), self.said(c.arguments), c.id) for c in calls)

    def _message(self, whole: MessageRecord) -> MessageRecord:
        return replace(whole, text=self.said(whole.text), calls=self._tool_calls(whole.calls))

    def _tool(self, tool: Tool) -> Tool:
        schema = {} if self._omit else self.mask.deep(tool.parameters)
        name, result = self.mask.name(tool.name), self._maybe_said(tool.result)
        return Tool(name, self.said(tool.description), schema, result)

    def said(self, text: str) -> str:
        return "" if self._omit else self.mask.text(text)

    def _maybe_said(self, text: str | None) -> str | None:
        return None if text is None else self.said(text)

    def _tags(self, tags: Iterable[tuple[str, str]]) -> dict[str, str]:
        return {tag: value if tag in self._ticked else self.mask.name(value) for tag, value in tags}

    def _plan(self, plan: Plan) -> Plan:
        judge, helper = (each and self._model(each) for each in (plan.judge, plan.helper))
        return replace(
            plan, setups=tuple(map(self._setup, plan.setups)), judge=judge, helper=helper
        )

    def _setup(self, setup: Setup) -> Setup:
        name, system = self.mask.name(setup.name, title=True), self._maybe_said(setup.system)
        tools = tuple(map(self._tool, setup.tools))
        return replace(setup, name=name, model=self._model(setup.model), system=system, tools=tools)

    def _model(self, model: Model) -> Model:
        title, name = self.mask.title, self.mask.name(model.name, title=True)
        addresses = tuple(map(title, model.base_urls))
        return replace(model, name=name, source=title(model.source), base_urls=addresses)

    def _about(self, about: About) -> About:
        text = self.mask.text
        views = tuple(map(self.view, about.views))
        return replace(
            about, description=text(about.description), origin=text(about.origin), views=views
        )

    def _told_apart(self, rules: Iterable[Rule]) -> tuple[Rule, ...]:
        """Two versions of a rule that came to look alike would share their scores on arrival."""
        told: dict[str, Rule] = {}
        for rule in map(self._rule, rules):
            if to_json(rule) in told:
                rule = replace(rule, params={**rule.params, "withheld_version": len(told)})
            told[to_json(rule)] = rule
        return tuple(told.values())

    def _rule(self, rule: Rule) -> Rule:
        scope, name = rule.scope, self.mask.name
        when, once, until = map(self._trigger, (scope.when, scope.once, scope.until))
        return replace(
            rule,
            text=name(rule.text),
            kind=name(rule.kind),
            cites=() if self._omit else tuple(map(self.mask.text, rule.cites)),
            # Parameters can hold an answer key, or the prompt itself.
            params={} if self._omit else self.mask.deep(rule.params),
            scope=replace(scope, when=when, once=once, until=until),
        )

    def _trigger(self, trigger: Trigger | None) -> Trigger | None:
        text = self.mask.text
        return trigger and Trigger(tuple(map(text, trigger.phrases)), text(trigger.question))

    def _key(self, key: CallKey) -> CallKey:
        thread, name, slot = key.thread, self.mask.name, key.slot
        thread = replace(thread, setup=name(thread.setup), conversation=name(thread.conversation))
        if key.purpose == JUDGING:
            # It is a hash of the request, against which a short secret could be guessed.
            slot = self._slots.setdefault(slot, str(len(self._slots) + 1))
        return replace(key, thread=thread, slot=slot)

    def _outcome(self, outcome: Outcome) -> Outcome:
        mask = self.mask
        return replace(
            outcome,
            text=self.said(outcome.text),
            reasoning=self.said(outcome.reasoning),
            error=self.said(outcome.error),
            user=self._maybe_said(outcome.user),
            calls=self._tool_calls(outcome.calls),
            steps=tuple(map(self._step, outcome.steps)),
            notes=tuple(map(mask.title, outcome.notes)),
            sent=mask.deep(outcome.sent),
            probabilities={mask.name(k): v for k, v in outcome.probabilities.items()},
        )

    def _score(self, score: AnyScore) -> AnyScore:
        label, reason = self.mask.name(score.label), self.said(score.reason)
        spans = () if self._omit else score.spans
        if (label, reason, spans) == (score.label, score.reason, score.spans):
            return score
        if isinstance(score, Score):
            return replace(score, label=label, reason=reason, spans=spans)
        return score._replace(label=label, reason=reason, spans=spans)

    def _call(self, call: CallRecord) -> CallRecord:
        key, outcome = self._key(call.key), self._outcome(call.outcome)
        return replace(call, key=key, outcome=outcome, scores=tuple(map(self._score, call.scores)))
