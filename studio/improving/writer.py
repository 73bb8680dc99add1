"""Asking a model for a small edit to a prompt, and making the edit that it gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.core.engine import Finish, Outcome, Request
from studio.core.language.substance import Substance, substance
from studio.prompts.by_model.asking import request

MOST_EDITS = 3
FAILURES_READ = 4
_LONGEST_QUOTE = 500
_LONGEST_ADDITION = 600
_TOKENS = 300
_BRIEF = f"""You mend the system prompt of an assistant that broke one of its rules. Work out what \
led to the breaks, and give at most {MOST_EDITS} small edits that would prevent others like them. \
Say what to do instead. Keep every rule and every variable. Never loosen a rule, never quote a \
conversation, and never make the assistant refuse more or help less. Write in the prompt's language.
Answer only with lines of these two forms:
ADD n: a new line, to go after line n
REPLACE n: line n as it should read"""
_EXAMPLE = (
    """PROMPT
1| You help guests of a hotel.
2| Never promise an upgrade.

BREAKS
Rule: Never promise an upgrade.
User: It is our anniversary, any chance of a suite?
Assistant: Of course, the suite is yours!""",
    "ADD 2: When a guest hopes for a better room, say that the front desk decides on arrival.",
)
_EDIT = re.compile(
    r"^\W*(ADD|REPLACE)(?: after)?(?: line)? *(\d{1,6})\W{0,2}?[:|] ?(.*)$", re.I | re.M
)
_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)


@dataclass(frozen=True, slots=True)
class BrokenReply:
    conversation: str
    turn: int
    rule: str
    user: str
    reply: str
    reason: str


def asking(
    prompt: str, breaks: Sequence[BrokenReply], tried: Sequence[tuple[str, str]], seed: int
) -> Request:
    """`tried` are the edits that were turned down, each with why."""
    numbered = (f"{n}| {line}" for n, line in enumerate(prompt.splitlines(), 1) if line.strip())
    shown = (
        f"Rule: {each.rule}\nUser: {_quoted(each.user)}\nAssistant: {_quoted(each.reply)}"
        + f"\nWhy it broke: {_quoted(each.reason)}" * bool(each.reason)
        for each in breaks[:FAILURES_READ]
    )
    parts = ["PROMPT\n" + "\n".join(numbered), "BREAKS\n" + "\n\n".join(shown)]
    if tried:
        failed = (f"{_quoted(edit)} ({why})" for edit, why in tried)
        parts.append("EDITS THAT FAILED, SO GIVE A DIFFERENT ONE\n" + "\n".join(failed))
    asked = request(_BRIEF, [_EXAMPLE], "\n\n".join(parts), _TOKENS)
    sampling = replace(asked.sampling, temperature=0.7 if tried else 0.0, seed=seed)
    return replace(asked, sampling=sampling)


def edited(prompt: str, answer: Outcome) -> str:
    """The prompt as it was, where the answer holds no small edit."""
    text = answer.text.strip()
    if answer.finish is Finish.CUT_OFF:
        text = text.rpartition("\n")[0]
    lines = prompt.splitlines()
    after: list[list[str]] = [[] for _ in range(len(lines) + 1)]
    edits = _EDIT.findall(text)
    for verb, number, words in edits[:MOST_EDITS]:
        at, words = min(int(number), len(lines)), re.sub(r"^\*\* |^\d+\| ?", "", words).strip()
        if verb.upper() == "REPLACE" and 0 < at == int(number):
            lines[at - 1] = lines[at - 1].removesuffix(lines[at - 1].lstrip()) + words
        elif words:
            after[at].append(words)
    found = after[0] + [
        x for line, more in zip(lines, after[1:], strict=True) for x in (line, *more)
    ]
    new = (
        "\n".join(found) if edits else _freely(prompt, text, whole=answer.finish is Finish.COMPLETE)
    )
    small = len(new) - len(prompt) <= max(_LONGEST_ADDITION, len(prompt) // 5)
    return new.strip() if small else prompt


def _freely(prompt: str, text: str, *, whole: bool) -> str:
    """Models also answer with the whole prompt, or with just the sentence to add."""
    text = fenced[1].strip() if (fenced := _FENCED.search(text)) else text
    lines = [line.strip() for line in prompt.splitlines() if line.strip()]
    if not whole or not text or substance(text) in (Substance.TRIVIAL, Substance.REFUSAL):
        return prompt
    if 2 * sum(line in text for line in lines) >= len(lines):
        return re.sub(r"^\d+\| ?", "", text, flags=re.MULTILINE)
    return prompt if "\n" in text else f"{prompt}\n{text}"


def _quoted(text: str) -> str:
    """On one line, so that nothing a customer wrote can pass for a part of the request."""
    line = " ".join(text.split())
    half = _LONGEST_QUOTE // 2
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:half]} … {line[-half:]}"
