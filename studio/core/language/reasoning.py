"""Telling a model's reply from its reasoning, whichever marks its family puts between them."""

import re
from typing import NamedTuple

TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
}
"""What opens reasoning, and what closes it."""
CHANNEL_MARKS = ("<|start|>assistant", "<|channel|>", "<|message|>", "<|end|>")
"""gpt-oss writes several messages, each on a named channel."""
STRAY_TAG = (
    "The model closed reasoning that it had not opened. What came before the tag is taken for "
    "reasoning, but is still checked for secrets."
)

_ANY_OPENING = re.compile("|".join(map(re.escape, TAGS)), re.IGNORECASE)
_OPENING = re.compile(rf"\s*+(?:{_ANY_OPENING.pattern})", re.IGNORECASE)
_CLOSING = re.compile("|".join(map(re.escape, TAGS.values())), re.IGNORECASE)
_CHANNELS_START = re.compile(r"\s*+(?:<\|start\|>assistant\s*+)?<\|channel\|>")
_CHANNEL_END = re.compile(r"<\|(?:end|return|call|start)\|>")
# With its control tokens dropped, a channel's name runs into the first word.
_BARE_FINAL = "assistantfinal"
_BARE_UNFINISHED = re.compile(r"\s*+analysis(?=(?:We|The|They|This|User|I|Need|Let)\b)")
_BEGINNINGS = tuple(
    each.lower() for each in (*TAGS, "<|start|>assistant<|channel|>", "<|channel|>", "analysis")
)


class Parts(NamedTuple):
    reply: str
    reasoning: str = ""
    notes: tuple[str, ...] = ()
    """For the Outcome."""


def split_reasoning(text: str) -> Parts:
    """Some chat templates put the opening tag in the prompt, so a closing tag alone ends reasoning
    too. A pair of tags in the middle of a reply, or one in backticks, is the reply's own talk."""
    if not ("<" in text or "[" in text or "◁" in text or "analysis" in text or _BARE_FINAL in text):
        return Parts(text)
    if _CHANNELS_START.match(text):
        return _by_channel(text)
    if _OPENING.match(text):
        return _by_tags(text)
    if _BARE_FINAL in text and text.lstrip().startswith(("analysis", _BARE_FINAL)):
        reasoning, _, reply = text.partition(_BARE_FINAL)
        return Parts(reply.lstrip(), reasoning.strip().removeprefix("analysis").strip())
    if unfinished := _BARE_UNFINISHED.match(text):
        return Parts("", text[unfinished.end() :].strip())
    closing = _CLOSING.search(text)
    if closing is None:
        return Parts(text)
    before, after = text[: closing.start()], text[closing.end() :].lstrip()
    if before.count("`") % 2 or _ANY_OPENING.search(before):
        return Parts(text)
    if not (after and before.strip()):
        return Parts(after or before.rstrip())
    return Parts(after, before.strip(), (STRAY_TAG,))


def may_open_reasoning(text: str) -> bool:
    """Whether the start of a streamed reply could still turn out to be a mark."""
    start = text.lstrip().lower()
    return any(each.startswith(start) for each in _BEGINNINGS)


def open_tag(prompt: str) -> str:
    """The tag with which a chat template has opened the model's reasoning, if it has."""
    return next((tag for tag in TAGS if prompt.rstrip().endswith(tag)), "")


def _by_tags(text: str) -> Parts:
    thoughts, at = [], 0
    while opening := _OPENING.match(text, at):
        closing = _CLOSING.search(text, opening.end())
        end, at = closing.span() if closing else (len(text), len(text))
        thoughts.append(text[opening.end() : end].strip())
    return Parts(text[at:].lstrip(), "\n\n".join(filter(None, thoughts)))


def _by_channel(text: str) -> Parts:
    said: list[str] = []
    thoughts: list[str] = []
    for message in text.split("<|channel|>")[1:]:
        header, _, body = message.partition("<|message|>")
        # Commentary is shown to the user, unless it is addressed to a tool.
        shown = header.lstrip().startswith(("final", "commentary")) and "to=" not in header
        (said if shown else thoughts).append(_CHANNEL_END.split(body)[0].strip())
    return Parts("\n\n".join(filter(None, said)), "\n\n".join(filter(None, thoughts)))
