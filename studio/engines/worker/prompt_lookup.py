"""Guesses a reply's next token from what followed the same tokens earlier in its conversation.

A step can take a guess along for much less than the cost of another step. The model still chooses
every token, so a guess changes only the speed.
"""

_SPANS = (4, 2, 1)
_MEMORY = 0.98
_REACH = 1024


class PromptLookup:
    def __init__(self, tokens: list[int]) -> None:
        """`tokens` is the job's own list, which grows."""
        self._tokens = tokens
        self._followers: dict[tuple[int, ...], int] = {}
        self._read = max(_SPANS[0], len(tokens) - _REACH)
        self._luck = 0.0

    def guess(self) -> tuple[int, float]:
        """The next token, and the share of recent tokens that it would have guessed."""
        tokens = self._tokens
        for at in range(self._read, len(tokens)):
            self._luck += (1 - _MEMORY) * ((self._after(at) == tokens[at]) - self._luck)
            for span in _SPANS:
                self._followers[tuple(tokens[at - span : at])] = tokens[at]
        self._read = max(self._read, len(tokens))
        return self._after(len(tokens)), self._luck

    def _after(self, end: int) -> int:
        for span in _SPANS:
            found = self._followers.get(tuple(self._tokens[end - span : end]))
            if found is not None:
                return found
        return self._tokens[end - 1]
