"""Changing a Dataset, with undo, and making new ones from old. No edit alters a past Run."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from studio.core.conversation import Conversation
from studio.core.dataset import About, Content, Dataset
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.language.text import counted, well_formed
from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.datasets import editing
from studio.store.content import browsing, conversations, datasets
from studio.workspace.datasets.keeping import SavedDatasets


class Editing:
    def __init__(self, datasets: SavedDatasets) -> None:
        self._datasets = datasets
        self._db = datasets.db

    def add_conversations(
        self,
        name: str,
        added: Sequence[Conversation],
        own_rules: Mapping[str, Sequence[Rule]] | None = None,
    ) -> Dataset:
        """At the end, with any rules of their own. An id that is in use gets a number."""
        before, rule_set = self._datasets.get(name), self._datasets.rules(name)
        fitted = editing.fitted(added, self._ids(before))
        given = own_rules or {}
        own = {new.id: tuple(given.get(old.id, ())) for old, new in zip(added, fitted, strict=True)}
        rule_set = replace(rule_set, own={**rule_set.own, **own})
        version = conversations.derive(self._db, before.conversations_version, {}, fitted)
        return self._datasets.change(
            before, f"Add {counted(len(added), 'conversation')}", version, rule_set
        )

    def unused_id(self, name: str) -> str:
        taken = set(self._ids(self._datasets.get(name)))
        return next(str(n) for n in count(len(taken) + 1) if str(n) not in taken)

    def replace_conversation(
        self,
        name: str,
        conversation_id: str,
        edited: Conversation,
        old_turns: Sequence[int | None] | None = None,
    ) -> Dataset:
        """`old_turns` gives each turn's earlier number, so that rules on single turns follow."""
        editing.check(edited)
        before, rule_set = self._datasets.get(name), self._datasets.rules(name)
        version = conversations.derive(
            self._db, before.conversations_version, {conversation_id: edited}
        )
        own = dict(rule_set.own)
        if mine := own.pop(conversation_id, ()):
            own[edited.id] = (
                mine if old_turns is None else editing.with_turns_moved(mine, old_turns)
            )
        return self._datasets.change(
            before, f"Edit “{edited.id}”", version, replace(rule_set, own=own)
        )

    def set_own_rules(self, name: str, conversation_id: str, own: Sequence[Rule]) -> Dataset:
        """The rules of one conversation alone. Any whose id a shared rule has gets another."""
        before, rule_set = self._datasets.get(name), self._datasets.rules(name)
        self._datasets.conversation(name, conversation_id)
        apart = editing.apart_from(rule_set.shared, own)
        rule_set = replace(rule_set, own={**rule_set.own, conversation_id: apart})
        label = f"Edit the rules of “{conversation_id}”"
        return self._datasets.change(before, label, before.conversations_version, rule_set)

    def duplicate_conversation(self, name: str, conversation_id: str) -> Conversation:
        """The copy has the same rules and, being a variant, the same group."""
        before, rule_set = self._datasets.get(name), self._datasets.rules(name)
        free = names.unused(f"{conversation_id} copy", set(self._ids(before)))
        copy = replace(self._datasets.conversation(name, conversation_id), id=free)
        version = conversations.derive(self._db, before.conversations_version, {}, [copy])
        own = {**rule_set.own, free: rule_set.own.get(conversation_id, ())}
        self._datasets.change(
            before, f"Duplicate “{conversation_id}”", version, replace(rule_set, own=own)
        )
        return copy

    def remove_conversations(self, name: str, ids: Collection[str]) -> Dataset:
        before, rule_set = self._datasets.get(name), self._datasets.rules(name)
        gone = self._known(before, ids)
        if len(gone) == before.conversation_count:
            raise HoldfastError("That would leave no conversations. Delete the dataset instead.")
        version = conversations.derive(self._db, before.conversations_version, dict.fromkeys(gone))
        own = {key: each for key, each in rule_set.own.items() if key not in gone}
        label = f"Remove {counted(len(gone), 'conversation')}"
        return self._datasets.change(before, label, version, replace(rule_set, own=own))

    def tag(
        self,
        name: str,
        tags: Mapping[str, str],
        ids: Collection[str] | None = None,
        progress: Progress | None = None,
    ) -> Dataset:
        """Set tags on some conversations, or all. An empty value removes the tag."""
        tags = {well_formed(key).strip(): well_formed(value).strip() for key, value in tags.items()}
        if not tags or not all(tags):
            raise HoldfastError("A tag needs a name.")
        before = self._datasets.get(name)
        chosen = None if ids is None else self._known(before, ids)
        stream = (
            editing.retagged(each, tags) if chosen is None or each.id in chosen else each
            for each in self._datasets.content(name, progress, "Tagging").conversations
        )
        size = before.conversation_count if chosen is None else len(chosen)
        version = conversations.save(self._db, stream)
        return self._datasets.change(before, f"Tag {counted(size, 'conversation')}", version)

    def undo(self, name: str) -> str:
        """Take back the last edit, and say what it was."""
        return datasets.step(self._db, name, undone=False)

    def redo(self, name: str) -> str:
        return datasets.step(self._db, name, undone=True)

    def next_edits(self, name: str) -> tuple[str, str]:
        """What `undo` and `redo` would do, or "" for nothing."""
        back, forth = (datasets.next_edit(self._db, name, undone=each) for each in (False, True))
        return back[1] if back else "", forth[1] if forth else ""

    def sample(
        self,
        name: str,
        size: int,
        seed: int = 0,
        new_name: str | None = None,
        ids: Collection[str] | None = None,
    ) -> Dataset:
        """A seeded sample of all, or of `ids`. Groups stay whole, so it may pass `size`."""
        old, rule_set = self._datasets.get(name), self._datasets.rules(name)
        among = None if ids is None else self._known(old, ids)
        outline = browsing.outline(self._db, old.conversations_version)
        offered = [at for at, (key, _) in enumerate(outline) if among is None or key in among]
        drawn = editing.sample_positions([outline[at][1] for at in offered], size, seed)
        positions = [offered[at] for at in drawn]
        stream = (
            each
            for start in range(0, len(positions), 500)
            for each in browsing.at(
                self._db, old.conversations_version, positions[start : start + 500]
            )
        )
        own = {
            key: rule_set.own[key] for at in positions if (key := outline[at][0]) in rule_set.own
        }
        about = replace(old.about, origin=f"A sample of {name}, seed {seed}")
        content = Content(stream, replace(rule_set, own=own), about)
        return self._datasets.add(self._datasets.free_name(new_name, f"{name} sample"), content)

    def merge(
        self, sources: Sequence[str], new_name: str | None = None, progress: Progress | None = None
    ) -> Dataset:
        """A new dataset. Where ids clash, each is prefixed with its dataset's name."""
        parts = {
            name: self._datasets.content(name, progress, f"Merging {name}") for name in sources
        }
        if len(parts) < 2:
            raise HoldfastError("Merging needs two different datasets or more.")
        merger = editing.Merger(
            parts, [key for name in parts for key in self._ids(self._datasets.get(name))]
        )
        credit = "; ".join(dict.fromkeys(filter(None, (p.about.credit for p in parts.values()))))
        about = About(origin=f"A merge of {', '.join(parts)}", credit=credit)
        new_name = self._datasets.free_name(new_name, " + ".join(parts))
        return self._datasets.add_stream(
            new_name, merger.conversations(), lambda: (merger.rules(), about)
        )

    def _ids(self, dataset: Dataset) -> list[str]:
        return [key for key, _ in browsing.outline(self._db, dataset.conversations_version)]

    def _known(self, dataset: Dataset, ids: Iterable[str]) -> set[str]:
        chosen = set(ids)
        if unknown := chosen.difference(self._ids(dataset)):
            raise HoldfastError(f"“{dataset.name}” has no conversation “{min(unknown)}”.")
        return chosen
