"""Attaching recorded replies from a second file."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

from studio.core.conversation import Conversation, Turn
from studio.core.errors import HoldfastError
from studio.datasets.layout import UnmatchedReplies
from studio.datasets.notes import Notes
from studio.datasets.vocabulary import label


def attach(
    conversations: list[Conversation],
    answers: list[Conversation],
    file: str,
    notes: Notes,
    *,
    own_ids: bool,
    unmatched: str | None = None,
    only_last: bool = False,
) -> list[Conversation]:
    """Match by the user's text, then by id if both files have ids, then by position.

    A reply that would so land on another prompt than its own is asked about, unless `unmatched`
    says what to do. With `only_last`, each reply is to its conversation's last turn.
    """
    pairs: dict[int, int] = {}

    def rest() -> tuple[list[int], list[int]]:
        used = set(pairs.values())
        return (
            [at for at in range(len(conversations)) if at not in pairs],
            [at for at in range(len(answers)) if at not in used],
        )

    def pair(at: int, other: int, note: str) -> None:
        mine, theirs = _asked(conversations[at]), _asked(answers[other])
        if note and theirs and unmatched != "position" and not _alike(mine, theirs):
            if unmatched == "skip":
                return
            raise UnmatchedReplies(
                f"A reply in {file} answers “{theirs[0][:90]}”, which is not in the dataset. Does "
                f"it belong to “{(mine or ('',))[0][:90]}”, which stands in its place?",
                "Add --unmatched position if such replies do, or else --unmatched skip.",
            )
        pairs[at] = other
        if note:
            notes.add(note, conversations[at].id)

    def match(key: Callable[[Conversation], Hashable], note: str = "") -> None:
        mine, theirs = rest()
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at in theirs:
            waiting[key(answers[at])].append(at)
        for at in mine:
            if (wanted := key(conversations[at])) and waiting[wanted]:
                pair(at, waiting[wanted].popleft(), note)

    if own_ids:
        match(lambda each: (each.id, _asked(each)))
    match(_asked)
    if only_last:
        match(lambda each: _asked(each)[-1:])
    # Some files keep only the opening question beside all the replies.
    if any(turn.user is None for each in answers for turn in each.turns[1:]):
        match(lambda each: _asked(each)[:1])
    by_text = len(pairs)
    worded = any(map(_asked, answers))
    if worded and not by_text:
        raise HoldfastError(f"No prompt in {file} is in the dataset. Is it the right file?")
    if own_ids:
        match(
            lambda each: each.id, "Replies matched by id, though the text differs" if worded else ""
        )
    mine, theirs = rest()
    # With ids on both sides, what is left over is known to differ.
    if len(mine) == len(theirs) and not own_ids:
        for at, other in zip(mine, theirs, strict=True):
            pair(at, other, "Replies matched by position, as no text matches")
    if not pairs:
        raise HoldfastError(
            f"The {len(answers):,} replies in {file} cannot be matched to the "
            f"{len(conversations):,} conversations. Give them the prompts or the ids."
        )
    mine, theirs = rest()
    for at in mine:
        notes.add(f"Conversations with no reply in {file}", conversations[at].id)
    for at in theirs:
        notes.add(f"Replies in {file} that match nothing, skipped", answers[at].id)
    answered = _concluded if only_last else partial(_answered, notes=notes)
    return [
        answered(each, answers[pairs[at]] if at in pairs else None)
        for at, each in enumerate(conversations)
    ]


def _asked(conversation: Conversation) -> tuple[str, ...]:
    return tuple(" ".join(label(turn.user).split()) for turn in conversation.turns if turn.user)


def _concluded(conversation: Conversation, answer: Conversation | None) -> Conversation:
    """Its earlier replies are a history that was given, and only the last message is open."""
    *history, last = conversation.turns
    ending = replace(answer.turns[-1] if answer else Turn(), user=last.user, asides=last.asides)
    return replace(conversation, turns=(*history, ending))


def _alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """The same prompt after a small correction: nine words in ten are unchanged."""
    mine, theirs = (
        re.findall(r"\w+", " ".join(each[: len(other)]).casefold())[:2000] for each in (one, other)
    )
    return SequenceMatcher(None, mine, theirs, autojunk=False).ratio() >= 0.9


def _answered(
    conversation: Conversation, answer: Conversation | None, notes: Notes
) -> Conversation:
    """Replies from the first file go, so that two authors' replies are never scored as one's."""
    replies = list(answer.turns) if answer else []
    if len(replies) > len(conversation.turns):
        notes.add(
            "Conversations with more replies than turns; the rest are skipped", conversation.id
        )
    if any(turn.reply is not None for turn in conversation.turns):
        notes.add("Conversations whose own replies were replaced", conversation.id)
    replies += [Turn()] * len(conversation.turns)
    turns = tuple(
        replace(answered, user=turn.user, asides=turn.asides)
        for turn, answered in zip(conversation.turns, replies, strict=False)
    )
    return replace(conversation, turns=turns)
