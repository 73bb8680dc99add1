"""The state of one import: the guesses made so far, the notes, and the ids and rules found."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from studio.core.codec import digest
from studio.core.dataset import About
from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.datasets.audit import Audit
from studio.datasets.files.source import Source
from studio.datasets.layout import ANY_OTHER, GUESSED, Layout, Side
from studio.datasets.notes import Notes
from studio.datasets.speakers import known_side
from studio.datasets.vocabulary import plain

Recall = Callable[[str], Layout | None]
"""Gives the mapping that was remembered under a signature."""


@dataclass(slots=True)
class ImportState:
    """What all the files of an import have yielded, besides the conversations themselves."""

    progress: Progress = field(default_factory=Progress)
    recall: Recall = lambda _: None
    replies_only: bool = False
    """The file is to supply replies, so it need not hold what the user said."""
    notes: Notes = field(default_factory=Notes)
    audit: Audit = field(default_factory=Audit)
    about: About = About()
    shared: tuple[Rule, ...] = ()
    own: dict[str, tuple[Rule, ...]] = field(default_factory=dict)
    ids: set[str] = field(default_factory=set)
    numbered: bool = False
    """Some conversation had no id, and was given a number."""


@dataclass(slots=True)
class FileReading:
    """One file, or one sheet, on its way to being conversations."""

    source: Source
    layout: Layout
    state: ImportState
    part: str = ""
    """Its name among the files of a folder or the sheets of a workbook."""
    columns: tuple[str, ...] = ()
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    records: list[Mapping[str, Any]] = field(default_factory=list)
    """The first few, for choosing fields."""
    sheets: tuple[str, ...] = ()
    message_keys: tuple[str, ...] = ()
    speakers: dict[str, Side | None] = field(default_factory=dict)
    scripted: bool = False
    """The assistant never speaks in it, so it is a script for a live model."""
    html: bool = False
    """Its messages are written in HTML, as a help desk's are."""
    recalled: set[str] = field(default_factory=set)
    """The speakers whose sides were remembered, and not chosen for this file."""
    signature: str = ""
    first_line: str = ""
    """A signature of a text file's first line, byte for byte. Columns are not known so early."""
    saved_as: Layout = GUESSED
    """What to remember under it."""
    chosen: Layout = field(init=False)
    """The part of the layout that is no guess."""
    _count: int = 0

    def __post_init__(self) -> None:
        self.chosen = self.layout

    def settle(self, **guesses: Any) -> None:
        self.layout = replace(self.layout, **guesses)

    def recall(self, names: Iterable[str]) -> None:
        """Take up the mapping last used for a file with these columns or fields."""
        self.signature = digest(*sorted(names))
        earlier, now = self.state.recall(self.signature), self.chosen
        if earlier is None or earlier == Layout():
            return
        if now.format or now.shape or now.role_column or now.user_columns or now.user_field:
            earlier = Layout(roles=earlier.roles, opener=earlier.opener)
        elif now.names_the_text:
            earlier = replace(earlier, user_field=None, reply_field=None)
        self.recalled |= {*map(_role_key, earlier.roles)} - {*map(_role_key, now.roles)}
        self.layout, self.chosen = self.layout.over(earlier), now.over(earlier)
        if self.chosen != now:
            self.state.notes.remark("Used the mapping remembered for files with these columns.")

    def recall_saving(self, guessed_encoding: str) -> None:
        """Take up the encoding and separator last chosen for a file that began the same way."""
        lines = self.source.head(4096).splitlines()
        first = next((line for line in lines if b"sep=" not in line[:8].lower()), b"")
        self.first_line = digest("first line", first.hex())
        earlier, now = self.state.recall(self.first_line) or Layout(), self.chosen
        self.saved_as = Layout(encoding=now.encoding, separator=now.separator).over(earlier)
        # Unicode shows itself in the bytes. Only the choice among older encodings is a guess.
        if any((each or "utf").startswith("utf") for each in (guessed_encoding, earlier.encoding)):
            earlier = replace(earlier, encoding=None)
        self.layout, self.chosen = self.layout.over(earlier), now.over(earlier)
        if self.chosen != now:
            self.state.notes.remark(
                "Used the encoding or separator remembered for files with this header. If the "
                "text looks wrong, choose another."
            )

    def side(self, speaker: str) -> Side | None:
        if speaker not in self.speakers:
            other = self.layout.roles.get(ANY_OTHER) if speaker.strip() else None
            self.speakers[speaker] = self.chosen_side(speaker) or known_side(speaker) or other
        return self.speakers[speaker]

    def chosen_side(self, speaker: str) -> Side | None:
        chosen = {_role_key(name): side for name, side in self.layout.roles.items()}
        return chosen.get(_role_key(speaker))

    def forget_roles(self) -> None:
        """Leave open again the sides that were only remembered."""
        kept = {k: v for k, v in self.chosen.roles.items() if _role_key(k) not in self.recalled}
        self.chosen = replace(self.chosen, roles=kept, opener=None)

    def is_recalled(self, speaker: str) -> bool:
        is_other = not (self.chosen_side(speaker) or known_side(speaker))
        return (ANY_OTHER if is_other else _role_key(speaker)) in self.recalled

    def note(self, text: str, place: str) -> None:
        self.state.notes.add(text, f"{self.part} {place}" if self.part else place)

    def leave_out(self, text: str, place: str, content: Any) -> None:
        """Note something that is known for what it is, and so is no sign of a misreading."""
        self.note(text, place)
        self.state.audit.excuse(content)

    def skip(self, content: Any, place: str) -> None:
        self.note("Entries that are no conversation, skipped", place)
        self.state.audit.compare(content, place, ())

    def at(self, place: str) -> str:
        """The start of a message about one place in the file."""
        sheet = f"sheet “{self.layout.sheet}”" if len(self.sheets) > 1 else ""
        return ", ".join(filter(None, (self.source.name, sheet, place)))

    def error(self, place: str, problem: str) -> HoldfastError:
        return HoldfastError(f"{self.at(place)}: {problem}")

    def identify(self, own: str, place: str, within: str = "") -> str:
        """The file's own id where it is free, and otherwise one made from it."""
        self._count += 1
        taken = self.state.ids
        name = own
        if not own:
            self.state.numbered = True
            name = f"{self.part}/{self._count}" if self.part else str(self._count)
        if name in taken and (prefix := within or self.part):
            name = f"{prefix}/{name}"
        if name in taken:
            name = f"{name} ({self._count})"
        while name in taken:
            name += "+"
        if own and name != own:
            self.note("Ids already in use, made unique", f"{place}: {own} is now {name}")
        taken.add(name)
        return name

    def credit(self, credit: str) -> None:
        self.state.about = replace(self.state.about, credit=credit)


def _role_key(name: str) -> str:
    return plain(name) or name
