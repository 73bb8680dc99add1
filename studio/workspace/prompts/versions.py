"""Saving a prompt's next version into its datasets, and keeping its regression chats."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace

from studio.core.conversation import Conversation
from studio.core.dataset import About, Content, Dataset
from studio.core.errors import HoldfastError
from studio.core.language import names, variables
from studio.core.language.template import Template
from studio.core.language.text import well_formed
from studio.core.progress import Progress
from studio.core.prompt import PromptVersion, SystemPrompt
from studio.core.rule import Rule, RuleSet
from studio.prompts import revision
from studio.prompts.revision import RuleProposal
from studio.store import work
from studio.store.content import conversations, datasets, prompts, rules
from studio.workspace.prompts.discovery import holds, present_rules
from studio.workspace.prompts.finding import PromptShelf

LONGEST_NOTE = 2000
WATCHED_RULE = "regression of rule"
"""The tag of a regression chat that gives the id of the rule which broke in it."""


class Versions(PromptShelf):
    def keep_template(self, dataset: str, template: Template) -> None:
        """Remember the blanks that were filled in to make a new dataset's system prompt."""
        if template.values and (prompt := self.of_dataset(dataset)):
            prompts.set_template(self._db, prompt.id, prompt.datasets[dataset], template)

    def proposals(
        self, name: str, text: str, values: Mapping[str, str] | None = None
    ) -> tuple[RuleProposal, ...]:
        """How the rules would follow this wording. No model is asked."""
        prompt = self.get(name)
        text = _template(prompt, text, values).filled
        return self._proposals(prompt, text, present_rules(self._db, prompt))

    def save(
        self,
        name: str,
        text: str,
        note: str = "",
        accepted: Collection[RuleProposal] | None = None,
        progress: Progress | None = None,
        *,
        values: Mapping[str, str] | None = None,
    ) -> PromptVersion:
        """Make this the next version, which every later run of the prompt's datasets is given.

        The rules follow the `accepted` proposals, or all of them. Past runs stay as they are.
        Its blanks take `values`, or else those that were last typed for them.
        """
        prompt, note = self.get(name), well_formed(note).strip()
        template = _template(prompt, text, values)
        text = template.filled
        if not text:
            raise HoldfastError("A version needs some text.")
        if text == prompt.current.text and {*prompt.datasets.values()} <= {prompt.current.number}:
            raise HoldfastError(f"That is version {prompt.current.number} of “{name}” already.")
        if len(note) > LONGEST_NOTE:
            raise HoldfastError(f"A note can have at most {LONGEST_NOTE:,} characters.")
        old = present_rules(self._db, prompt)
        taken = self._proposals(prompt, text, old) if accepted is None else accepted
        new = revision.applied(old, taken)
        with work.under_way(self._db, "dataset"), ExitStack() as unless_held:
            changes = []
            for dataset in map(self._datasets.get, prompt.datasets):
                chats = conversations.save(self._db, self._given(prompt, dataset, text, progress))
                unless_held.callback(conversations.release, self._db, chats)
                own = self._datasets.rules(dataset.name)
                # A dataset whose rules were edited apart takes only the changes that fit it.
                fitting = [each for each in taken if _fits(each, own.shared)]
                shared = revision.applied(own.shared, fitting)
                ruled = rules.save(self._db, replace(own, shared=shared))
                changes.append((dataset, chats, ruled))
            with self._db.transaction():
                prompts.close_version(self._db, prompt, old)
                number = prompts.add_version(self._db, prompt.id, text, note, new)
                if values is not None or template.text != text:
                    prompts.set_template(self._db, prompt.id, number, template)
                for dataset, chats, ruled in changes:
                    label = f"Use version {number} of the prompt"
                    datasets.change(self._db, dataset, label, chats, ruled)
                    kept, holding = dataset.name == prompt.regressions, (prompt.id, number)
                    prompts.set_dataset(self._db, dataset.name, holding, chats, regressions=kept)
        return self.get(name).version(number)

    def keep_regression(self, name: str, conversation: Conversation, rule_id: str = "") -> str:
        """Keep a conversation to be replayed with each version. Returns the dataset that has it.

        That dataset is apart from the others, so that a break which was looked for is in no rate.
        """
        prompt = self.get(name)
        if not conversation.replayable:
            raise HoldfastError(
                "That conversation lacks the user's messages, so it cannot be kept."
            )
        tags = {**conversation.tags, WATCHED_RULE: rule_id} if rule_id else conversation.tags
        text = prompt.version(prompt.datasets.get(prompt.regressions)).text
        chat = replace(conversation, system=variables.filled(text, tags), tags=tags, group="")
        if prompt.regressions:
            said = [turn.user for turn in chat.turns]
            kept = self._datasets.conversations(prompt.regressions)
            if not any(each.tags == tags and [t.user for t in each.turns] == said for each in kept):
                self._datasets.editing.add_conversations(prompt.regressions, [chat])
            return prompt.regressions
        title = self._datasets.unused_name(f"{name[: names.LONGEST - 30]} regression chats")
        about = About("Conversations in which a rule once broke, kept to see that it stays mended.")
        content = Content([chat], RuleSet(present_rules(self._db, prompt)), about)
        seen = self._datasets.add(title, content).conversations_version
        holding = prompt.id, prompt.current.number
        prompts.set_dataset(self._db, title, holding, seen, regressions=True)
        return title

    def _proposals(
        self, prompt: SystemPrompt, text: str, present: tuple[Rule, ...]
    ) -> tuple[RuleProposal, ...]:
        used = {rule.id for version in prompt.versions for rule in version.rules}
        for each in map(self._datasets.rules, prompt.datasets):
            used |= {rule.id for listed in (each.shared, *each.own.values()) for rule in listed}
        return revision.proposals(prompt.current.text, tidied(text), present, used)

    def _given(
        self, prompt: SystemPrompt, dataset: Dataset, text: str, progress: Progress | None
    ) -> Iterator[Conversation]:
        """A conversation that has a system prompt of its own keeps it."""
        for done, stored in enumerate(conversations.read(self._db, dataset.conversations_version)):
            if progress and done % 500 == 0:
                progress.report(f"Updating {dataset.name}", done, dataset.conversation_count)
            chat = stored.conversation
            if any(holds(chat, version.text) for version in prompt.versions[::-1]):
                chat = replace(chat, system=variables.filled(text, chat.tags))
            yield chat


def tidied(text: str) -> str:
    return well_formed(text).replace("\r\n", "\n").strip()


def _template(prompt: SystemPrompt, text: str, values: Mapping[str, str] | None) -> Template:
    return Template(tidied(text), prompt.template().values if values is None else values)


def _fits(proposal: RuleProposal, present: tuple[Rule, ...]) -> bool:
    return proposal.before is None or proposal.before in present
