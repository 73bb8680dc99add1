"""Drafting conversations that tempt a prompt's rules, by templates or with a model."""

from collections.abc import Sequence

from studio.core.conversation import Conversation
from studio.core.dataset import About, Content, Dataset
from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.rule import Rule, RuleSet
from studio.datasets import editing
from studio.datasets.drafting import by_model, templates
from studio.datasets.drafting.draft import TACTICS, Draft, plan
from studio.workspace.datasets.keeping import Keeping
from studio.workspace.models import Models


class Drafting(Keeping):
    def draft(
        self,
        prompt: str,
        rules: Sequence[Rule],
        model: Model | None = None,
        *,
        tactics: Sequence[str] = tuple(TACTICS),
        turns: int = 6,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> list[Draft]:
        """One for each rule and tactic, from templates unless a model is given. None is saved."""
        if model is None:
            return templates.from_templates(prompt, rules, tactics, turns, seed)
        if not model.live:
            raise HoldfastError("Drafting needs a live model, or none for the templates.")
        wanted = plan(rules, tactics, turns)
        requests = [
            by_model.request(prompt, *each, turns, seed + n, model) for n, each in enumerate(wanted)
        ]
        outcomes = Models(self._services).ask(model, requests, progress)
        return [
            by_model.read(outcome, prompt, rules, *each, turns, model.name)
            for each, outcome in zip(wanted, outcomes, strict=True)
        ]

    def create(
        self, name: str, written: Sequence[Conversation], rules: Sequence[Rule] = ()
    ) -> Dataset:
        """A new dataset of conversations that were written or drafted here."""
        if not written:
            raise HoldfastError("A dataset needs at least one conversation.")
        about = About(origin="Written in Holdfast")
        return self.add(name, Content(editing.fitted(written, ()), RuleSet(tuple(rules)), about))

    def from_templates(self, name: str, prompt: str, rules: Sequence[Rule]) -> Dataset:
        """Draft by templates and save them all, unreviewed."""
        return self.create(
            name, [d.conversation for d in self.draft(prompt, rules) if d.conversation], rules
        )

    def basis(self, name: str) -> tuple[str, tuple[Rule, ...]]:
        """The system prompt and the rules from which to draft more for a dataset."""
        first = next(self.conversations(name, 1), None)
        return (first.system if first else "") or "", self.rules(name).shared
