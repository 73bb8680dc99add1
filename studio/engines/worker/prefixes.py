"""Saved beginnings of prompts, for a cache that cannot be wound back to where two of them part."""

MOST = 4
WORTH_SAVING = 32
"""The fewest tokens that a saved beginning must spare."""

Tokens = tuple[int, ...]


class SavedPrefixes:
    def __init__(self) -> None:
        self.states: dict[Tokens, object] = {}
        """From the least recently used."""

    def add(self, tokens: Tokens, state: object) -> None:
        if len(self.states) >= MOST:
            # What this one grew from, such as the system prompt, will be wanted by others too.
            others = (each for each in self.states if tokens[: len(each)] != each)
            del self.states[next(others, max(self.states, key=len))]
        self.states[tokens] = state

    def longest(self, wanted: list[int], beyond: int) -> Tokens:
        """The longest saved beginning of `wanted`. Empty unless it has over `beyond` tokens."""
        usable = (e for e in self.states if len(e) > beyond and tuple(wanted[: len(e)]) == e)
        if found := max(usable, key=len, default=()):
            self.states[found] = self.states.pop(found)
        return found
