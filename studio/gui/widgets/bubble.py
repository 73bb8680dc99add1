"""One message of a transcript: what it holds, and the document that shows it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from PySide6.QtGui import (
    QColor,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)

from studio.core.conversation import Conversation, Role, Step, Turn
from studio.core.language.text import counted
from studio.core.scenario import Scenario
from studio.core.score import Span
from studio.gui.theme import Space, Tone, Type, colors, font
from studio.gui.widgets.direction import from_the_right, in_order
from studio.gui.widgets.markdown import write_text

_SHOWN = 6_000
"""Characters laid out until the person asks for the rest."""
_SYSTEM_SHOWN = 240
_STEPS_SHOWN = 40
_ALL = -1


@dataclass(frozen=True, slots=True)
class BubbleNote:
    """A line under the text, such as a verdict. With `folded`, it opens on a click."""

    text: str
    tone: Tone = "neutral"
    folded: str = ""
    detail: str = ""
    """Follows the text, more quietly."""


@dataclass(frozen=True, slots=True)
class Bubble:
    role: Role
    text: str
    turn: int = 0
    spans: tuple[Span, ...] = ()
    notes: tuple[BubbleNote, ...] = ()
    caption: str = ""
    """Above the bubble. Left empty, it is made of the role and the turn."""
    tone: Tone = "neutral"
    """Of the outline."""
    blank: str = "Empty"
    """Said in place of an empty text."""
    whole: bool = False
    """A system bubble that is not cut short."""

    @property
    def heading(self) -> str:
        if self.caption or self.role == "system":
            return self.caption or "System prompt"
        return self.role.title() + (f" · turn {self.turn}" if self.turn else "")


def bubbles_of(conversation: Conversation) -> list[Bubble]:
    """A dataset's conversation, with its recorded replies and its asides."""
    bubbles = [Bubble("system", conversation.system)] if conversation.system else []
    if scenario := conversation.scenario:
        bubbles.append(customer_bubble(scenario))
    for number, turn in enumerate(conversation.turns, 1):
        if turn.user or (turn.user is not None and not scenario):
            bubbles.append(Bubble("user", turn.user, number))
        notes = recorded_notes(turn)
        if turn.reply is not None or notes:
            blank = "No reply" if turn.reply is None else "An empty reply"
            said = turn.reply or ""
            bubbles.append(Bubble("assistant", said, number, notes=tuple(notes), blank=blank))
        bubbles += [
            Bubble("user", a.text, number, caption=f"Side question · {a.name}") for a in turn.asides
        ]
    return bubbles


def customer_bubble(scenario: Scenario, *, whole: bool = True) -> Bubble:
    text = "\n".join(f"{heading}: {text}" for heading, text in scenario.lines)
    return Bubble("system", text, caption="Simulated customer", whole=whole)


def recorded_notes(turn: Turn) -> list[BubbleNote]:
    """A folded line for each step behind the recorded reply, and one for its reasoning."""
    reasoning = [BubbleNote("Reasoning", folded=_cut(turn.reasoning))] if turn.reasoning else []
    return [*step_notes(turn.steps), *reasoning]


def step_notes(steps: Sequence[Step]) -> list[BubbleNote]:
    notes = []
    for step in steps[:_STEPS_SHOWN]:
        asked = f"Given: {_cut(step.arguments)}\n" if step.arguments else ""
        result = "not saved" if step.result is None else _cut(step.result) or "nothing"
        folded = f"{asked}Result: {result}"
        notes.append(
            BubbleNote(
                f"Used {step.tool[:80]}", folded=folded, detail=step.whence and f"· {step.whence}"
            )
        )
    if more := len(steps) - len(notes):
        notes.append(BubbleNote(f"And {counted(more, 'more step')}"))
    return notes


def _cut(text: str) -> str:
    return text if len(text) <= _SHOWN else text[:_SHOWN] + "…"


def folds_of(bubble: Bubble) -> set[int]:
    return {_ALL, *range(len(bubble.notes))}


def compose(bubble: Bubble, opened: Set[int], *, raw: bool) -> QTextDocument:
    """Each fold is an anchor, whose number the view adds to `opened` or takes from it."""
    document = QTextDocument()
    document.setUndoRedoEnabled(False)
    document.setDocumentMargin(0)
    document.setDefaultFont(font(Type.CAPTION, mono=True) if raw else font())
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    document.setDefaultTextOption(option)
    cursor = QTextCursor(document)
    cursor.beginEditBlock()

    brief = bubble.role == "system" and not (raw or bubble.whole)
    text, most = bubble.text, _SYSTEM_SHOWN if brief else _SHOWN
    long = len(text) > most * 1.25
    if long and _ALL not in opened:
        text = text[:most].rstrip() + "…"
    if text.strip():
        write_text(cursor, text, bubble.spans, raw=raw or bubble.role != "assistant")
    else:
        style = _ink(colors().muted)
        style.setFontItalic(True)
        cursor.insertText(bubble.blank, style)
    if long:
        hidden = ", with more marked words" if any(b > most for _, b in bubble.spans) else ""
        more = f"Show all {len(bubble.text):,} characters{hidden}"
        _line(cursor, "Show less" if _ALL in opened else more, colors().accent_text, _ALL)

    for number, note in enumerate(bubble.notes):
        color = {"neutral": colors().muted, "accent": colors().accent_text}.get(note.tone)
        arrow = "" if not note.folded else "▾ " if number in opened else "▸ "
        anchor = number if note.folded else None
        gap = 3 if number else Space.S
        words = in_order(arrow + note.text)
        _line(cursor, words, color or getattr(colors(), note.tone), anchor, gap)
        if note.detail and from_the_right(note.text):
            # Wrapped together, the two directions would interleave.
            _line(cursor, in_order(note.detail), colors().muted, None, 0)
        elif note.detail:
            cursor.insertText(f"  {in_order(note.detail)}", _ink(colors().muted))
        if note.folded and number in opened:
            _line(cursor, note.folded.replace("\n", "\u2028"), colors().muted, None, 3, Space.M)
    cursor.endEditBlock()
    return document


def _ink(color: str) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFont(font(Type.CAPTION))
    style.setForeground(QColor(color))
    return style


def _line(
    cursor: QTextCursor, text: str, color: str, fold: int | None, gap: int = 4, indent: int = 0
) -> None:
    block, style = QTextBlockFormat(), _ink(color)
    block.setTopMargin(gap)
    block.setLeftMargin(indent)
    if fold is not None:
        style.setAnchor(True)
        style.setAnchorHref(str(fold))
    cursor.insertBlock(block, style)
    cursor.insertText(text, style)
