"""A SystemPrompt: a name for the numbered versions of what an assistant is told."""

from collections.abc import Mapping
from dataclasses import dataclass

from studio.core.errors import HoldfastError
from studio.core.language.template import Template
from studio.core.rule import Rule


@dataclass(frozen=True, slots=True)
class PromptVersion:
    number: int
    text: str
    """With the variables that each conversation fills from its tags."""
    note: str
    rules: tuple[Rule, ...]
    """As they stood when the next version was saved, or for the last, when it was itself."""
    created: float
    template: Template | None = None
    """Where values were typed for some of its blanks, which `text` has filled in."""


@dataclass(frozen=True, slots=True)
class SystemPrompt:
    id: int
    name: str
    versions: tuple[PromptVersion, ...]
    datasets: Mapping[str, int]
    """The version that each of its datasets holds. The one that was run last comes first."""
    regressions: str
    """The dataset of its regression chats, if it has any."""
    runs: Mapping[int, int]
    """By a run's id, the version that its conversations held. Trials of fixes are left out."""

    @property
    def current(self) -> PromptVersion:
        return self.versions[-1]

    @property
    def main_dataset(self) -> str:
        return next((name for name in self.datasets if name != self.regressions), "")

    def version(self, number: int | None) -> PromptVersion:
        """None is the current one."""
        if number is not None and not 1 <= number <= len(self.versions):
            raise HoldfastError(
                f"“{self.name}” has no version {number}. Its latest is {len(self.versions)}."
            )
        return self.current if number is None else self.versions[number - 1]

    def template(self, number: int | None = None) -> Template:
        """A version with its blanks. One made by editing the filled text gets them back."""
        version = self.version(number)
        earlier = self.versions[version.number - 1 :: -1]
        known = next((each.template for each in earlier if each.template), Template(version.text))
        return known if known.filled == version.text else known.following(version.text)

    def number_of(self, text: str) -> int | None:
        """Of the latest version with this very text."""
        return next((each.number for each in self.versions[::-1] if each.text == text), None)
