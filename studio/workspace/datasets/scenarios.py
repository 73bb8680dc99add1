"""Writing the customers who will try a prompt's rules, with a model or from templates."""

from collections.abc import Sequence

from studio.core.codec import digest, from_json, to_json
from studio.core.conversation import Conversation
from studio.core.dataset import About, Content, Dataset
from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.rule import Rule, RuleSet
from studio.datasets import editing
from studio.datasets.scenarios import draft, templates
from studio.datasets.scenarios.by_model import CustomerOutline, ScenarioWriter
from studio.datasets.scenarios.draft import USUAL_COUNT, USUAL_TURNS, Draft, UnsavedDrafts
from studio.engines.registry import require_any_prompt
from studio.store import settings
from studio.store.content import conversations
from studio.workspace.datasets.keeping import SavedDatasets
from studio.workspace.models import ModelsApi

_CHATS_FOR_STYLE = 100
_ANOTHER_SEED = 1_000_003
_UNSAVED = "unsaved_customers"


class Scenarios:
    def __init__(self, datasets: SavedDatasets) -> None:
        self._datasets = datasets
        self._db = datasets.db

    def draft(
        self,
        prompt: str,
        rules: Sequence[Rule],
        model: Model | None = None,
        *,
        count: int = USUAL_COUNT,
        tactics: Sequence[str] = (),
        turns: int = USUAL_TURNS,
        like: str = "",
        seed: int = 0,
        progress: Progress | None = None,
    ) -> list[Draft]:
        """Scenarios, or with no model a few scripts. None is saved.

        The real chats of the dataset `like` lend their style.
        """
        draft.check(rules, tactics, turns, count)
        if model is None:
            return templates.from_templates(prompt, rules, tactics, turns, seed)[:count]
        require_any_prompt(model, "write customers")
        writer = ScenarioWriter(prompt, rules, model, turns)

        def written(outlines: Sequence[CustomerOutline], seed: int) -> dict[int, Draft]:
            requests = [writer.request(each, seed) for each in outlines]
            outcomes = ModelsApi(self._datasets.services).ask(model, requests, progress)
            return {
                o.number: writer.read(o, got) for o, got in zip(outlines, outcomes, strict=True)
            }

        outlines = writer.outlines(count, tactics, self._real_messages(like), seed)
        drafts = written(outlines, seed)
        missing = {rule.id for rule in draft.Coverage.of(rules, drafts.values()).missing}
        again = [
            each
            for each in outlines
            if drafts[each.number].conversation is None or missing & {r.id for r in each.rules}
        ]
        for number, second in (written(again, seed + _ANOTHER_SEED) if again else {}).items():
            first = drafts[number]
            if second.conversation and (not first.conversation or {*second.rules} > {*first.rules}):
                drafts[number] = second
        return list(drafts.values())

    def unsaved(self, prompt: str, rules: Sequence[Rule]) -> UnsavedDrafts:
        """Those last kept, if they were written for this prompt and these rules."""
        basis, _, body = settings.get(self._db, _UNSAVED).partition(" ")
        return from_json(UnsavedDrafts, body) if basis == _basis(prompt, rules) else UnsavedDrafts()

    def keep_unsaved(self, prompt: str, rules: Sequence[Rule], work: UnsavedDrafts) -> None:
        settings.put(self._db, _UNSAVED, f"{_basis(prompt, rules)} {to_json(work)}")

    def create(
        self, name: str, written: Sequence[Conversation], rules: Sequence[Rule] = ()
    ) -> Dataset:
        """A new dataset of conversations that were written or drafted here."""
        if not written:
            raise HoldfastError("A dataset needs at least one conversation.")
        about = About(origin="Written in Holdfast")
        return self._datasets.add(
            name, Content(editing.fitted(written, ()), RuleSet(tuple(rules)), about)
        )

    def basis(self, name: str) -> tuple[str, tuple[Rule, ...]]:
        """The system prompt and the rules from which to write customers for a dataset."""
        first = next(self._datasets.conversations(name, 1), None)
        return (first.system if first else "") or "", self._datasets.rules(name).shared

    def is_simulated(self, name: str) -> bool:
        """Whether any of its conversations has a simulated customer."""
        return conversations.has_scenarios(self._db, self._datasets.get(name).conversations_version)

    def _real_messages(self, name: str) -> list[str]:
        if not name:
            return []
        version = self._datasets.get(name).conversations_version
        chats, _ = conversations.spread(self._db, version, None, _CHATS_FOR_STYLE)
        real = (c for c in chats if not c.scenario and c.tags.get("origin") != "template")
        return sorted({turn.user for chat in real for turn in chat.turns if turn.user})


def _basis(prompt: str, rules: Sequence[Rule]) -> str:
    return digest(prompt, *(part for rule in rules for part in (rule.id, rule.text)))
