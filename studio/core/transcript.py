"""A Transcript: what was really said in one pass through a Conversation, which is its script."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from studio.core.call import REPLY, USER, Call
from studio.core.conversation import Conversation, Tool, Turn
from studio.core.engine import Finish, Outcome
from studio.core.language import variables
from studio.core.language.reasoning import split_reasoning
from studio.core.model import Setup


@dataclass(frozen=True, slots=True)
class Transcript(Conversation):
    """With the system prompt that was used, and the replies that later turns were shown.

    A turn that has not been played yet stands as the script has it.
    """

    references: tuple[str | None, ...] = ()
    """The script's own reply to each turn."""
    shows_steps: bool = False
    """Whether it was recorded or played with tools, so that no step means no call."""

    @staticmethod
    def of(
        script: Conversation, setup: Setup | None = None, made: Iterable[Call] = ()
    ) -> "Transcript":
        """From the stored calls of the pass. With none, it is the recorded conversation."""
        said = {c.key.turn: c for c in made if (c.final and c.key.purpose == REPLY) or _left(c)}
        live = setup is None or setup.history.replies == "live"
        turns = []
        for number, turn in enumerate(script.turns, 1):
            call = said.get(number)
            if call and _left(call):
                break
            if turn.reply and not (call and live):
                turn = Turn(turn.user, split_reasoning(turn.reply).reply, turn.asides, turn.steps)
            turns.append(as_played(turn, call.outcome, live=live) if call else turn)
        system = system_prompt(setup, script) if setup else script.system
        names = (script.group, script.tags)
        references = tuple([turn.reply for turn in script.turns])
        tools = offered_tools(setup, script) if setup else ()
        seen = bool(tools) or setup is None or not setup.model.live
        return Transcript(
            *(script.id, tuple(turns), system, *names, tools or script.tools, references, seen),
            scenario=script.scenario,
        )

    def with_turn(self, number: int, turn: Turn) -> "Transcript":
        if turn == self.turns[number - 1]:
            return self
        return replace(self, turns=(*self.turns[: number - 1], turn, *self.turns[number:]))


def as_played(turn: Turn, outcome: Outcome, *, live: bool = True) -> Turn:
    """Where the history is not `live`, the recorded reply stays."""
    user = turn.user if outcome.user is None else outcome.user
    if not live:
        return Turn(user, turn.reply, turn.asides, turn.steps)
    return Turn(user, outcome.text if outcome.answered else None, turn.asides, outcome.steps)


def offered_tools(setup: Setup, script: Conversation) -> tuple[Tool, ...]:
    return script.tools if setup.own_tools and script.tools else setup.tools


def system_prompt(setup: Setup, conversation: Conversation) -> str | None:
    """A reworded prompt takes its variables from the conversation's tags, as the first one did."""
    if setup.system is None:
        return conversation.system
    return variables.filled(setup.system, conversation.tags)


def _left(call: Call) -> bool:
    """A spoiled chat never ended, so rules about a whole chat or its last turn get no verdict."""
    return ends_the_chat(call) and not call.outcome.cause


def ends_the_chat(call: Call) -> bool:
    """It has a cause where the User spoiled the chat, and none where the User left."""
    return call.key.purpose == USER and call.outcome.finish is Finish.NO_REPLY
