"""`Workspace.rules`: suggesting, explaining, trying and checking Rules, and listing Scorers."""

from collections.abc import Sequence
from itertools import islice
from os import PathLike
from pathlib import Path

from studio.core.codec import from_json, to_json
from studio.core.engine import Outcome, Request
from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.rule import JUDGE, Rule, RuleSet, Scope
from studio.core.run import Plan
from studio.core.score import Score
from studio.core.scorer import LoadFailure, ScorerInfo
from studio.engines.registry import abilities
from studio.prompts import by_model
from studio.prompts.by_model import PromptReading
from studio.prompts.by_model.asking import Ask, fitted_to
from studio.prompts.by_model.checks import Checks
from studio.prompts.by_model.pairs import contradictions
from studio.prompts.citations import Mark, marks
from studio.prompts.draft import Unfinished
from studio.prompts.instructions import is_english
from studio.prompts.offline import passage_rules, suggest_rules
from studio.scoring import rule_file
from studio.scoring.conflicts import Conflict, conflicts
from studio.scoring.scopes import describe_scope
from studio.store import settings
from studio.workspace.models import ModelsApi
from studio.workspace.services import Services

_CONVERSATIONS_LOOKED_AT = 100
_UNFINISHED = "unfinished_prompt"
_BY_REFERENCE = ("bleu", "chrf", "token_f1")


class RulesApi:
    def __init__(self, services: Services, models: ModelsApi) -> None:
        self._catalog = services.catalog
        self._grader = services.grader
        self._models = models
        self._db = services.db

    def suggest(self, prompt: str) -> tuple[Rule, ...]:
        """A prompt's rules, offline. What has no certain exact check is left to the judge."""
        return suggest_rules(prompt)

    def offline_limit(self, prompt: str) -> str:
        """Why `suggest` cannot do this prompt justice, or "" if it can."""
        if is_english(prompt):
            return ""
        return (
            "The prompt is not in English, so nearly every sentence was taken for a rule, and "
            "none has an exact check. A model can read it properly."
        )

    def read(
        self, prompt: str, model: Model, progress: Progress | None = None, *, checks: bool = True
    ) -> PromptReading:
        """A prompt's rules as a model reads them. Without `checks`, it proposes no exact check."""
        tools = Checks(self.scorers(), self._grader.try_rule, self.describe_check, self.fault)
        return by_model.read(prompt, self._asking(model, progress), tools if checks else None)

    def contradictions(
        self, rules: Sequence[Rule], model: Model, progress: Progress | None = None
    ) -> tuple[Conflict, ...]:
        """Those that a model sees among the judged rules, which `conflicts` cannot compare."""
        return contradictions(rules, self._asking(model, progress))

    def marks(self, prompt: str, rules: Sequence[Rule]) -> tuple[Mark, ...]:
        """Each passage of the prompt, with the rules that came from it."""
        return marks(prompt, rules)

    def from_passage(self, prompt: str, mark: Mark) -> tuple[Rule, ...]:
        """The rules, as yet without ids, of a passage that was left out."""
        return passage_rules(prompt, [mark.passage])

    def unfinished(self) -> Unfinished:
        """The prompt that was last being worked on, with its rules as they stood."""
        body = settings.get(self._db, _UNFINISHED)
        return from_json(Unfinished, body) if body else Unfinished()

    def keep_unfinished(self, work: Unfinished) -> None:
        settings.put(self._db, _UNFINISHED, to_json(work))

    def scorers(self) -> tuple[ScorerInfo, ...]:
        """Looks at the plugin folders again each time."""
        return self._catalog.scorers()

    def plugin_failures(self) -> tuple[LoadFailure, ...]:
        return self._catalog.failures()

    def plugin_folder(self) -> Path:
        """The folder for a user's own scorers, made if need be."""
        folder = self._catalog.user_folders[0]
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def describe_check(self, rule: Rule) -> str:
        return self._catalog.describe(rule.scorer, rule.params)

    def describe_scope(self, rule: Rule, rules: Sequence[Rule] = ()) -> str:
        """`rules` give the wording of those that it yields to."""
        if rule.off:
            return "switched off"
        words = describe_scope(rule.scope, rules)
        if rule.scorer == JUDGE and rule.scope == Scope() and not rule.params:
            words = "every turn, when it comes up"
        return f"{words}; given in turn {rule.given}" if rule.given > 1 else words

    def try_on(self, rule: Rule, reply: str, user: str = "") -> Score:
        """The Score of a sample reply, whatever the rule's scope. Calls no model."""
        return self._grader.try_rule(rule, reply, user)

    def fault(self, rule: Rule, rules: Sequence[Rule] = ()) -> str:
        """Why the rule cannot be used among these rules, or "" if it can."""
        scope = rule.scope
        if not rule.text.strip():
            return "Write the rule in words."
        try:
            self._catalog.validate(rule.scorer, rule.params)
        except HoldfastError as error:
            return str(error)
        if scope.whole and (rule.scorer != JUDGE or scope.aside):
            return "Only a judge can read a whole conversation. Choose the judge, or other turns."
        if 0 in (scope.first, scope.last) or rule.given < 1:
            return "Turns count from 1, and -1 is the last."
        if scope.last < scope.first and scope.first * scope.last > 0:
            return "Its last turn comes before its first, so it would never apply."
        if 0 < scope.last < rule.given:
            return "It ends before the turn in which it is given, so it would never apply."
        for trigger in (scope.when, scope.once, scope.until):
            if trigger and not "".join((*trigger.phrases, trigger.question)).strip():
                return "Its condition needs a phrase, or a question for the judge."
        known = {each.id for each in rules}
        if missing := [
            each for each in scope.overridden_by + scope.replaced_by if each not in known
        ]:
            return f"It gives way to the rule “{missing[0]}”, and there is no such rule."
        return ""

    def cautions(self, rules: RuleSet, plan: Plan) -> list[str]:
        """The first few. Rules from a dataset's file or a script have passed through no editor."""
        recorded = any(not setup.model.live for setup in plan.setups)
        first = rules.of(next(iter(rules.own), ""))
        listed = [(rule, first) for rule in rules.shared]
        for key, own in islice(rules.own.items(), _CONVERSATIONS_LOOKED_AT):
            listed += [(rule, rules.of(key)) for rule in own]
        said = []
        for rule, among in listed:
            if fault := self.fault(rule, among):
                said.append(f"The rule “{rule.id}”: {fault}")
            elif recorded and rule.scorer in _BY_REFERENCE and not rule.params.get("references"):
                said.append(
                    f"The rule “{rule.id}” takes the recorded reply as the right answer, so the "
                    "recorded replies will score 100% on it."
                )
        return list(dict.fromkeys(said))[:3]

    def conflicts(self, rules: Sequence[Rule]) -> tuple[Conflict, ...]:
        """Pairs of exact rules that can apply to one reply, and that no reply could both keep."""
        usable = [rule for rule in rules if not self.fault(rule, rules)]
        return conflicts(usable, lambda rule, text: self.try_on(rule, text).broken)

    def read_file(self, path: str | PathLike[str]) -> RuleSet:
        """Refuses a rule that cannot be used. One whose scorer is lacking here stays `unjudged`."""
        found = rule_file.read_rules(Path(path))
        known = {scorer.name for scorer in self.scorers()}
        for conversation, listed in (("", found.shared), *found.own.items()):
            for rule in listed:
                among = found.of(conversation or next(iter(found.own), ""))
                if rule.scorer in known and (fault := self.fault(rule, among)):
                    raise HoldfastError(f"{Path(path).name}, rule “{rule.id}”: {fault}")
        return found

    def write_file(self, path: str | PathLike[str], rules: RuleSet, *, force: bool = False) -> None:
        rule_file.write_rules(Path(path), rules, force=force)

    def _asking(self, model: Model, progress: Progress | None) -> Ask:
        if not abilities(model).any_prompt:
            raise HoldfastError(f"“{model.name}” cannot read a prompt. Choose a language model.")

        def ask(doing: str, requests: Sequence[Request]) -> Sequence[Outcome]:
            if not requests:
                return ()
            fitted = [fitted_to(model, each) for each in requests]
            outcomes = self._models.ask(model, fitted, _ReadingStage(progress or Progress(), doing))
            if failed := next((each for each in outcomes if not each.answered), None):
                why = failed.cause or "It gave no reply"
                raise HoldfastError(f"{model.name} could not read the rules: {why}.", failed.error)
            return outcomes

        return ask


class _ReadingStage(Progress):
    """Reports one round of requests under its own name."""

    def __init__(self, whole: Progress, doing: str) -> None:
        super().__init__()
        self._whole, self._doing = whole, doing

    def report(
        self, label: str, done: int = 0, total: int | None = None, *, in_bytes: bool = False
    ) -> None:
        self._whole.report(label if in_bytes else self._doing, done, total, in_bytes=in_bytes)

    @property
    def cancelled(self) -> bool:
        return self._whole.cancelled
