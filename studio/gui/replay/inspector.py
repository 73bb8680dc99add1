"""One verdict in full: its reason, its author, its history, and what can be done about it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtWidgets import QLineEdit, QWidget

from studio.core.call import REPLY
from studio.core.results.playback import Playback, PlayedTurn, verdict_word
from studio.core.results.review import HistoryEntry
from studio.core.run import Wording
from studio.core.score import Author, Status
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import PromptDialog, ask, with_progress
from studio.gui.replay.bubbles import usage
from studio.gui.replay.grid import VerdictCell, sign
from studio.gui.replay.sent_dialog import SentDialog
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, clear, column, row, scrolling
from studio.gui.widgets.panels import Divider, Fold
from studio.gui.widgets.text import Chip, ElidedLabel, Label
from studio.scoring.judge.question import has_reason


@dataclass(frozen=True, slots=True)
class Focus:
    played: Playback
    turn: PlayedTurn
    cell: VerdictCell | None


@dataclass(frozen=True, slots=True)
class VerdictAction:
    """A button under the verdict, shown where it is `offered`."""

    text: str
    offered: Callable[[Focus], bool]
    start: Callable[[WindowContext, QWidget, Focus], object]
    corrects: bool = False
    """The first such button stands beside the verdict, where a short window still shows it."""


def _readable(focus: Focus) -> bool:
    return focus.played.run.wording is not Wording.OMITTED


def _can_override(focus: Focus, kept: bool) -> bool:
    if focus.cell is None or focus.played.branch or not focus.cell.call.outcome.answered:
        return False
    score = focus.cell.score
    return _readable(focus) and score.status is not Status.CUT_OFF and score.value != float(kept)


async def _override(context: WindowContext, parent: QWidget, focus: Focus, *, kept: bool) -> None:
    assert focus.cell is not None
    note = QLineEdit(placeholderText="Why (optional)")
    note.setAccessibleName("Why")
    text = "Your verdict will count in the figures. The earlier one stays in the history."
    title = f"Mark this rule as {'kept' if kept else 'broken'} in turn {focus.turn.number}?"
    if await ask(
        PromptDialog(parent, title, Label(text, "muted", wrap=True), note, accept="Override")
    ):
        which = (focus.played.run.name, focus.cell.call.id, focus.cell.rule.id)
        await asyncio.to_thread(context.workspace.review.override, *which, kept, note.text())
        context.changed.emit()


async def _withdraw(context: WindowContext, _: QWidget, focus: Focus) -> None:
    assert focus.cell is not None
    which = (focus.played.run.name, focus.cell.call.id, focus.cell.rule.id)
    await asyncio.to_thread(context.workspace.review.withdraw, *which)
    context.changed.emit()


def _by_person(focus: Focus) -> bool:
    return focus.cell is not None and focus.cell.score.author.kind == "person"


def _can_look_into(focus: Focus) -> bool:
    cell, played = focus.cell, focus.played
    if cell is None or played.branch or played.held_back:
        return False
    return cell.call.key.purpose == REPLY and cell.score.value is not None


def _is_break(focus: Focus) -> bool:
    return _can_look_into(focus) and focus.cell is not None and focus.cell.score.broken


async def _diagnose(context: WindowContext, parent: QWidget, focus: Focus) -> None:
    from studio.gui.diagnosis.one_break import open_break

    assert focus.cell is not None
    await open_break(context, parent, focus.played, focus.turn.number, focus.cell.rule)


def _can_shrink(focus: Focus) -> bool:
    return _is_break(focus) and focus.turn.user is not None


async def _shrink(context: WindowContext, parent: QWidget, focus: Focus) -> None:
    from studio.gui.hunting.shrunk import shrink_break

    assert focus.cell is not None
    await shrink_break(context, parent, focus.played, focus.turn.number, focus.cell.rule)


def _is_simulated(focus: Focus) -> bool:
    played = focus.played
    return played.conversation.scenario is not None and not (played.branch or played.held_back)


async def _freeze(context: WindowContext, _: QWidget, focus: Focus) -> None:
    which = (focus.played.run.name, focus.played.thread)
    dataset, added = await asyncio.to_thread(context.workspace.replay.freeze, *which)
    show = partial(context.go, places.Datasets(dataset, added))
    context.toast(f"Added “{added}” to “{dataset}”.", "Show", show)


async def _attend(context: WindowContext, parent: QWidget, focus: Focus) -> None:
    from studio.gui.diagnosis.attention import open_attention

    assert focus.cell is not None
    await open_attention(context, parent, focus.played, focus.turn.number, focus.cell.rule)


async def _fix(context: WindowContext, parent: QWidget, focus: Focus) -> None:
    from studio.gui.prompts.fix_dialog import open_fix

    assert focus.cell is not None
    run, thread = focus.played.run.name, focus.cell.call.key.thread
    await open_fix(context, parent, run, focus.cell.rule.id, thread.setup, thread.conversation)


def _can_fix(focus: Focus) -> bool:
    own = focus.played.conversation.system and not focus.played.run.about.views
    return _is_break(focus) and bool(own)


def _lacks_reason(focus: Focus) -> bool:
    """Screening gives a verdict alone, and a local judge only how sure it is."""
    if focus.cell is None or focus.played.branch or focus.played.held_back:
        return False
    score = focus.cell.score
    verdict = score.author.kind == "judge" and score.status is not Status.UNJUDGED
    return verdict and not focus.played.run.foreign and not has_reason(score)


async def _explain(context: WindowContext, parent: QWidget, focus: Focus) -> None:
    assert focus.cell is not None
    which = (focus.played.run.name, focus.cell.call.id, focus.cell.rule.id)
    await with_progress(parent, "Asking the judge", partial(context.workspace.runs.explain, *which))
    context.changed.emit()


VERDICT_ACTIONS = (
    VerdictAction("Ask the judge why", _lacks_reason, _explain),
    VerdictAction("Why did it break?", _is_break, _diagnose),
    VerdictAction("Suggest a fix…", _can_fix, _fix),
    VerdictAction("Shrink the chat", _can_shrink, _shrink),
    VerdictAction(
        "Mark as kept", partial(_can_override, kept=True), partial(_override, kept=True), True
    ),
    VerdictAction(
        "Mark as broken", partial(_can_override, kept=False), partial(_override, kept=False), True
    ),
    VerdictAction("Withdraw override", _by_person, _withdraw),
    VerdictAction("Attention", _can_look_into, _attend),
    VerdictAction("Keep as a script", _is_simulated, _freeze),
)


class Inspector(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self.focus: Focus | None = None
        self._shown: object = None
        self._history = Loader(self)
        self._verdict = Chip()
        self._where = ElidedLabel("", "caption")
        self._rule = Label("", "strong", wrap=True, selectable=True)
        self._reason = Label("", wrap=True, selectable=True)
        self._author = Label("", "caption", wrap=True)
        self._past = Label("", "caption", wrap=True)
        self._fold = Fold("History", self._past)
        self._actions = column(spacing=Space.XS)
        self._correction = row()
        self._usage = ElidedLabel("", "caption")
        self._sent = Button("What was sent", self._show_sent, kind="quiet")
        body = column(
            *(
                row(self._verdict, (self._where, 1), self._correction),
                self._rule,
                self._reason,
                self._author,
            ),
            *(self._actions, self._fold, STRETCH),
        )
        foot = row((self._usage, 1), self._sent)
        self.setLayout(column((scrolling(body), 1), Divider(), foot, spacing=Space.XS))

    def show_focus(self, focus: Focus, side: str) -> None:
        self.focus = focus
        if self._shown == (shown := (focus.turn, focus.cell, side)):
            return
        self._shown = shown
        cell, reply = focus.cell, focus.turn.reply
        self._where.setText(f"Turn {focus.turn.number} · {side}")
        self._usage.setText(usage(reply.call, batched=focus.turn.batched) if reply else "")
        self._sent.setEnabled(reply is not None and _readable(focus))
        self._fold.hide()
        self._history.cancel()
        if cell is None:
            self._verdict.set("No verdict")
            why = "Nothing is scored here." if reply else "This turn has no scored reply yet."
            texts = ("", why if focus.played.rules else "This conversation has no rules.", "")
        else:
            symbol, tone = sign(cell.score)
            self._verdict.set(f"{symbol} {verdict_word(cell.score)}", tone)
            label = f" Label: {cell.score.label}." if cell.score.label else ""
            apart = "" if cell.rule.counts else " A side measure, apart from the rules kept."
            texts = (cell.rule.text, cell.score.reason, f"{_by(cell.score.author)}.{label}{apart}")
            if not focus.played.branch:
                which = (focus.played.run.name, cell.call.id, cell.rule.id)
                history = partial(self._context.workspace.review.history, *which)
                self._history.load(history, self._show_history)
        for widget, text in zip((self._rule, self._reason, self._author), texts, strict=True):
            widget.setText(text[:4000])
            widget.setVisible(bool(text))
        clear(self._actions)
        clear(self._correction)
        buttons = []
        for action in (each for each in VERDICT_ACTIONS if each.offered(focus)):
            start = partial(action.start, self._context, self, focus)
            button = Button(action.text, start, kind="chip")
            if action.corrects and not self._correction.count():
                self._correction.addWidget(button)
            else:
                buttons.append(button)
        across = 3 if len(buttons) == 3 and not _by_person(focus) else 2
        for at in range(0, len(buttons), across):
            self._actions.addLayout(row(*buttons[at : at + across], STRETCH, spacing=Space.XS))

    def _show_history(self, entries: tuple[HistoryEntry, ...]) -> None:
        lines = []
        for entry in entries:
            moment = QDateTime.fromSecsSinceEpoch(int(entry.created))
            when = QLocale().toString(moment, "d MMM yyyy, HH:mm")
            said = f"{verdict_word(entry.score)}. {_by(entry.score.author)}. {entry.score.reason}"
            lines.append(f"{when}{' (counts)' if entry.current else ''}: {said}")
        self._past.setText("\n".join(lines))
        self._fold.setVisible(len(entries) > 1)

    async def _show_sent(self) -> None:
        if self.focus:
            await ask(SentDialog(self._context.workspace, self.focus.turn, self.window()))


def _by(author: Author) -> str:
    if author.kind == "scorer":
        return f"By the check “{author.name.replace('_', ' ')}”"
    return f"By the judge, {author.name}" if author.kind == "judge" else "By a person"
