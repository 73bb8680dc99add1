"""One request in progress: writing a free reply, or weighing a fixed set of choices."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from studio.core.engine import Finish, Outcome, Request
from studio.core.errors import HoldfastError
from studio.core.language.reasoning import Parts, may_open_reasoning, open_tag, split_reasoning
from studio.core.tools import with_ids
from studio.engines.worker.backend import Logits, Scores
from studio.engines.worker.prompt_lookup import PromptLookup
from studio.engines.worker.prompting import Prompter
from studio.engines.worker.sampling import draw

_END = -1
"""Stands in a choice's spelling for any token that ends a reply."""


class DecodingJob(ABC):
    """The scheduler computes `tokens`, and hands the next token's scores to `advance`."""

    def __init__(self, id: int, request: Request, prompter: Prompter, context: int) -> None:
        self.id = id
        self.request = request
        self.context = context
        self.prompter = prompter
        self.prompt = prompter.prompt(
            request.messages,
            at_once=bool(request.choices),
            effort=request.sampling.reasoning_effort,
            tools=request.tools,
        )
        self.tokens = list(self.prompt.tokens)
        self.aligned = False
        """Whether its slot is known to hold nothing but a beginning of `tokens`."""
        self.prefilled = 0
        self.lookup = PromptLookup(self.tokens)
        self.notes = self.prompt.notes
        self.seconds = 0.0
        """Its share, by tokens, of the time of each step that it was in."""
        self.batch = 1
        """The most jobs in one of those steps."""
        # With the prompt in the seed, conversations do not all draw the same random numbers.
        spread = zlib.crc32(self.prompt.text.encode())
        self._random = np.random.default_rng([request.sampling.seed % 2**64, spread])

    @property
    def needs(self) -> int:
        """The least context in which it can give any answer."""
        return len(self.prompt.tokens) + 1

    @abstractmethod
    def advance(self, logits: Logits, row: int) -> Outcome | None:
        """Either finish, or change `tokens` for another step."""

    def overflow(self, length: int) -> Outcome:
        return self.outcome(
            finish=Finish.OVERFLOW,
            cause="Too long for the model",
            error=f"This turn needs at least {length:,} tokens, and the model's context holds "
            f"{self.context:,}. Nothing was trimmed.",
        )

    def outcome(self, **fields: Any) -> Outcome:
        sampling, length = self.request.sampling, len(self.prompt.tokens)
        sent: dict[str, Any] = {"temperature": sampling.temperature}
        if not self.request.choices:
            sent |= {"max_tokens": sampling.max_tokens, "top_p": sampling.top_p}
        sent |= {"seed": sampling.seed, **self.prompt.settings, "batch": self.batch}
        return Outcome(
            prompt_tokens=length,
            cached_tokens=max(0, length - self.prefilled) if self.prefilled else 0,
            seconds=self.seconds,
            sent=sent,
            notes=tuple(dict.fromkeys(self.notes)),
            **fields,
        )

    def _draw(self, scores: Scores) -> int:
        sampling = self.request.sampling
        return draw(scores, sampling.temperature, sampling.top_p, self._random.random())


class GenerationJob(DecodingJob):
    on_text: Callable[[str], None] | None = None
    """Given the whole reply so far."""

    def advance(self, logits: Logits, row: int) -> Outcome | None:
        sampling = self.request.sampling
        token = self._draw(logits.scores(row)) if sampling.temperature > 0 else logits.best(row)
        assert token is not None
        if token in self.prompter.vocabulary.stops:
            return self._reply(Finish.COMPLETE, stop_tokens=1)
        self.tokens.append(token)
        written = len(self.tokens) - len(self.prompt.tokens)
        stop = self.prompt.stop_text
        if stop and stop in self.prompter.text(self.tokens[-min(written, len(stop)) :]):
            return self._reply(Finish.COMPLETE)
        if written >= sampling.max_tokens:
            return self._reply(Finish.CUT_OFF)
        if len(self.tokens) >= self.context:
            return replace(self.overflow(self.context + 1), completion_tokens=written)
        # A reply that may turn out to be a tool call is shown only once it is whole.
        if self.on_text and not self.request.tools:
            self._stream(self.on_text)
        return None

    def _written(self) -> str:
        tokens = self.tokens[len(self.prompt.tokens) :]
        return self.prompter.text(tokens, calls=bool(self.request.tools))

    def _parts(self) -> Parts:
        text = self._written()
        if self.prompt.stop_text:
            text = text.partition(self.prompt.stop_text)[0].strip()
        return split_reasoning(open_tag(self.prompt.text) + text)

    def _stream(self, on_text: Callable[[str], None]) -> None:
        # Half a character, or the beginning of a tag or of the stop text, is held back.
        text = self._parts().reply.rstrip("\ufffd")
        before, _, line = text.rpartition("\n")
        if self.prompt.stop_text and self.prompt.stop_text[1:].startswith(line):
            text = before.rstrip()
        if not may_open_reasoning(text):
            on_text(text)

    def _reply(self, finish: Finish, stop_tokens: int = 0) -> Outcome:
        text, reasoning, notes = self._parts()
        count = len(self.tokens) - len(self.prompt.tokens) + stop_tokens
        made = self.outcome(text=text, reasoning=reasoning, finish=finish, completion_tokens=count)
        made = replace(made, notes=made.notes + notes)
        form = self.prompter.tool_format
        if not (self.request.tools and form):
            return made
        if finish is Finish.CUT_OFF:
            return replace(made, text=text.partition(form.marks[0])[0] if form.marks else text)
        # A format with no marks of its own puts its calls on a channel beside the reasoning.
        said, calls = form.parse(text if form.marks else self._written())
        calls_made = with_ids(calls, len(self.request.messages))
        return replace(made, text=said if form.marks else text, calls=calls_made)


class ChoiceJob(DecodingJob):
    """Finds how likely each choice is when the model may write nothing else.

    The spellings of the choices form a tree of tokens. At each fork, the model's probabilities
    are shared out among the branches.
    """

    def __init__(self, id: int, request: Request, prompter: Prompter, context: int) -> None:
        super().__init__(id, request, prompter, context)
        self._shares = dict.fromkeys(request.choices, 0.0)
        self._spellings: dict[tuple[int, ...], str] = {}
        space = " " if prompter.vocabulary.template is None else ""
        # A model that is asked for "yes" often means it by writing "Yes".
        variants = [(each, each) for each in self._shares]
        variants += [(each[:1].upper() + each[1:], each) for each in self._shares]
        for text, choice in variants:
            for spelling in (text, space + text):
                tokens = prompter.vocabulary.encode(spelling, controls=False)
                self._spellings.setdefault((*tokens, _END), choice)
        if set(self._spellings.values()) != set(self._shares):
            raise HoldfastError("The model's vocabulary cannot tell two of the choices apart.")
        self._forks: list[tuple[tuple[int, ...], float]] = [((), 1.0)]

    @property
    def needs(self) -> int:
        return len(self.prompt.tokens) + max(map(len, self._spellings)) - 1

    def advance(self, logits: Logits, row: int) -> Outcome | None:
        path, share = self._forks.pop()
        scores = logits.scores(row).astype(np.float64)
        stops = sorted(self.prompter.vocabulary.stops)
        branches = sorted({each[len(path)] for each in self._below(path)})
        found = np.array(
            [np.logaddexp.reduce(scores[stops if each == _END else [each]]) for each in branches]
        )
        for token, part in zip(branches, np.exp(found - np.logaddexp.reduce(found)), strict=True):
            self._follow((*path, token), share * float(part))
        if self._forks:
            self.tokens = [*self.prompt.tokens, *self._forks[-1][0]]
            self.aligned = False
            return None
        shares = np.array(list(self._shares.values()))
        index = int(shares.argmax())
        if self.request.sampling.temperature > 0:
            index = self._draw(np.log(np.maximum(shares, 1e-300)).astype(np.float32))
        text = list(self._shares)[index]
        count = len(self.prompter.vocabulary.encode(text, controls=False))
        return self.outcome(text=text, probabilities=self._shares, completion_tokens=count)

    def _below(self, path: tuple[int, ...]) -> list[tuple[int, ...]]:
        return [each for each in self._spellings if each[: len(path)] == path]

    def _follow(self, path: tuple[int, ...], share: float) -> None:
        below = self._below(path)
        choices = {self._spellings[each] for each in below}
        if len(choices) == 1:
            self._shares[choices.pop()] += share
        elif len({each[len(path)] for each in below}) == 1:
            self._follow(below[0][: len(path) + 1], share)
        else:
            self._forks.append((path, share))
