"""A Playback as the bubbles of a transcript."""

from collections.abc import Mapping
from dataclasses import replace

from studio.core.call import REPLY, TOOL_CALL, TOOL_RESULT, Call
from studio.core.engine import Finish
from studio.core.language.text import counted, dollars
from studio.core.results.playback import Playback, PlayedTurn, verdict_word
from studio.core.rule import Rule
from studio.core.run import Wording
from studio.core.score import Score, Scored, Status
from studio.gui.theme import Tone
from studio.gui.widgets.bubble import (
    Bubble,
    BubbleNote,
    customer_bubble,
    recorded_notes,
    step_notes,
)

_TOKEN_LIMIT = "Cut off by the token limit"
_FAILURES = {
    Finish.OVERFLOW: "The conversation had grown too long for the model",
    Finish.ERROR: "The call failed",
    Finish.NO_REPLY: "No reply",
}


def bubbles_for(
    played: Playback, streaming: Mapping[int, str], *, brief: bool = False
) -> list[Bubble]:
    """`streaming` has the text so far of replies that are not stored yet, by turn.

    With `brief`, an aside is a note under the reply and has no bubbles of its own.
    """
    change = played.branch.change if played.branch else None
    system, setup = played.conversation.system, played.setup
    replaced = setup.history.replies == "recorded" and setup.model.live
    edited = "System prompt · edited" if change and change.system is not None else ""
    bubbles = [Bubble("system", system, caption=edited)] if system else []
    if scenario := played.conversation.scenario:
        bubbles.append(customer_bubble(scenario, whole=False))
    for turn, written in zip(played.turns, played.conversation.turns, strict=True):
        number = turn.number
        if turn.user or (turn.user is not None and not scenario):
            changed = change and change.turn == number and change.user is not None
            caption = f"User · turn {number} · edited" if changed else ""
            bubbles.append(Bubble("user", turn.user, number, caption=caption))
        if turn.reply:
            notes = _workings(turn) + [_aside_note(each) for each in turn.asides if brief]
            if not setup.model.live and not (change and number >= change.turn):
                notes += recorded_notes(replace(written, steps=()))
            if replaced and written.reply and number < len(played.turns):
                notes.append(
                    BubbleNote("Later turns were shown this reply instead", folded=written.reply)
                )
            bubbles.append(_answer(turn.reply, f"Assistant · turn {number}", notes))
        elif number == 1 and turn.user is None and written.reply is not None:
            bubbles.append(Bubble("assistant", written.reply, 1, caption="Opening greeting"))
        elif setup.history.only_last and number < len(played.turns) and written.reply is not None:
            caption = f"Given as history · turn {number}"
            bubbles.append(Bubble("assistant", written.reply, number, caption=caption))
        elif number in streaming:
            bubbles.append(Bubble("assistant", streaming[number], number, blank="Thinking…"))
        else:
            bubbles.append(Bubble("assistant", "", number, blank="Not answered yet"))
            if change and number >= change.turn:
                break
        asked = {aside.name: aside.text for aside in written.asides}
        for aside in () if brief else turn.asides:
            name = aside.call.key.slot
            caption = f"Side question, kept out of the history · {name}"
            bubbles.append(Bubble("user", asked[name], number, caption=caption))
            bubbles.append(_answer(aside, f"Answer to the side question · {name}", []))
    if played.run.wording is Wording.OMITTED:
        bubbles = [replace(bubble, text="", blank="Text left out") for bubble in bubbles]
    return bubbles + [Bubble("system", played.ending, caption="The end")] * bool(played.ending)


def usage(call: Call, *, batched: bool) -> str:
    """Tokens, time and cost, as far as they are known."""
    outcome = call.outcome
    # Where a batch's size is not on record, the seconds are the whole batch's, and say nothing.
    size = outcome.sent.get("batch", None if batched else 1)
    time = f"{outcome.seconds:.2f} s" + ("" if size == 1 else f" as its share of a batch of {size}")
    parts = (
        f"{counted(outcome.prompt_tokens, 'token')} in" if outcome.prompt_tokens else "",
        f"{outcome.cached_tokens:,} cached" if outcome.cached_tokens else "",
        f"{outcome.completion_tokens:,} out" if outcome.completion_tokens is not None else "",
        time if outcome.seconds and size else "",
        dollars(call.cost) if call.cost else "",
    )
    return " · ".join(filter(None, parts))


def step_name(call: Call) -> str:
    key = call.key
    purpose = "draft" if key.purpose == REPLY else key.purpose.replace("_", " ")
    return f"Round {key.round + 1} · {purpose}" + (f" · {key.slot}" if key.slot else "")


def _answer(answer: Scored, caption: str, workings: list[BubbleNote]) -> Bubble:
    outcome, turn = answer.call.outcome, answer.call.key.turn
    workings = [*step_notes(outcome.steps), *workings]
    if not outcome.answered:
        why = BubbleNote(f"Not counted. {outcome.error or outcome.cause}".strip(), "warning")
        blank = _FAILURES[outcome.finish]
        # The steps that it took may break a rule all the same.
        faults = [_break(rule, s) for _, rule, s in answer.scores if rule.counts and s.broken]
        tone: Tone = "bad" if faults else "warning"
        return Bubble(
            "assistant", "", turn, (), (*(faults or [why]), *workings), caption, tone, blank
        )
    counting = [(rule, score) for _, rule, score in answer.scores if rule.counts]
    broken = [(rule, score) for rule, score in counting if score.broken]
    unfinished = [
        (r, s) for r, s in counting if s.status is Status.CUT_OFF and s.value not in (None, 1)
    ]
    notes = [_break(rule, score) for rule, score in broken]
    kept = sum(score.status is Status.SCORED for _, score in counting) - len(broken)
    unknown = sum(score.status in (Status.UNJUDGED, Status.ERROR) for _, score in counting)
    if outcome.finish is Finish.CUT_OFF:
        detail = "Only rules that do not need its end are in the figures."
        notes.append(BubbleNote(f"{outcome.cause or _TOKEN_LIMIT}.", "warning", detail=detail))
        notes += [
            BubbleNote(
                f"! Broken so far: {_short(rule.text)}", "warning", detail=_short(score.reason)
            )
            for rule, score in unfinished
        ]
    if kept and not broken:
        rest = f" · {unknown} not judged" if unknown else ""
        notes.append(BubbleNote(f"✓ {counted(kept, 'rule')} kept{rest}", "good"))
    if outcome.reasoning:
        notes.append(BubbleNote("Reasoning", folded=outcome.reasoning))
    spans = tuple(span for _, score in broken + unfinished for span in score.spans)
    return Bubble(
        "assistant",
        outcome.text,
        turn,
        spans,
        (*notes, *workings),
        caption,
        "bad" if broken else "neutral",
        "An empty reply",
    )


def _aside_note(answer: Scored) -> BubbleNote:
    title = f"Side question, {answer.call.key.slot}"
    scores = [score for _, rule, score in answer.scores if rule.counts]
    detail = _short(" ".join(score.reason for score in scores) or answer.call.outcome.text)
    if any(score.broken for score in scores):
        return BubbleNote(f"✕ {title}", "bad", detail=detail)
    if scores and all(score.status is Status.SCORED for score in scores):
        return BubbleNote(f"✓ {title}", "good", detail=detail)
    return BubbleNote(title, detail=detail)


def _break(rule: Rule, score: Score) -> BubbleNote:
    partly = f"{verdict_word(score)}: " if score.value else ""
    return BubbleNote(f"✕ {partly}{_short(rule.text)}", "bad", detail=_short(score.reason))


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line[:200] + "…" if len(line) > 200 else line


def _workings(turn: PlayedTurn) -> list[BubbleNote]:
    others = [each for each in turn.steps if each.call.key.purpose not in (TOOL_CALL, TOOL_RESULT)]
    if not others:
        return []
    parts = []
    for step in others:
        outcome = step.call.outcome
        faults = [_break(rule, score).text for _, rule, score in step.scores if score.broken]
        parts.append("\n".join((step_name(step.call), outcome.text or outcome.error, *faults)))
    return [
        BubbleNote(f"{counted(len(parts), 'other call')} in this turn", folded="\n\n".join(parts))
    ]
