"""One rule on one reply of a run, with all that is needed to ask about it again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.core.call import REPLY, Call
from studio.core.codec import digest
from studio.core.conversation import Conversation, Message
from studio.core.errors import HoldfastError
from studio.core.model import History, Setup
from studio.core.rule import Rule
from studio.core.run import Run
from studio.core.transcript import Transcript
from studio.running.history import messages_for
from studio.store.content import conversations, rules
from studio.store.database import Database
from studio.store.execution import calls, runs
from studio.store.execution.calls import ThreadRows
from studio.store.verdicts.checks import ScoredCheck

NO_HISTORY = "Part of this conversation was not saved, so it cannot be put to a model again."
WITH_TOOLS = "The model had tools, which it cannot be offered here. Try a what-if, which does."


@dataclass(frozen=True, slots=True)
class DiagnosisCase:
    place: ThreadRows
    setup: Setup
    conversation: Conversation
    transcript: Transcript
    call: Call
    rule: Rule
    broken: bool

    @property
    def turn(self) -> int:
        return self.call.key.turn

    def shown(self, last_turns: int | None = None) -> tuple[Message, ...]:
        """What the model saw, or the last of it. Empty where that is not known."""
        limits = [each for each in (last_turns, self.setup.history.last_turns) if each is not None]
        return self._messages(min(limits, default=None), self.transcript)

    def everything(self) -> tuple[Message, ...]:
        """With any turns that the setup hid from the model."""
        return self._messages(None, self.transcript)

    def with_references(self) -> tuple[Message, ...]:
        recorded = Transcript.of(self.conversation, self.setup)
        return self._messages(self.setup.history.last_turns, recorded)

    def turns_of(self, messages: Sequence[Message]) -> tuple[int, ...]:
        """The turn of each of the messages shown. The system prompt's is 0."""
        turn, turns = self.turn, []
        for each in reversed(messages):
            turn -= each.role == "assistant"
            turns.append(0 if each.role == "system" else turn)
        return tuple(reversed(turns))

    def _messages(self, last_turns: int | None, said: Transcript) -> tuple[Message, ...]:
        if any(turn.user is None for turn in said.turns[min(1, self.turn - 1) : self.turn]):
            return ()
        setup = replace(self.setup, history=History(last_turns=last_turns))
        return messages_for(setup, said, self.turn) or ()


def drawn(checks: Sequence[ScoredCheck], most: int) -> list[ScoredCheck]:
    """A random sample that is the same each time, and of which a smaller one is a part."""
    if most < 1:
        raise HoldfastError(f"The sample must be 1 or more, not {most}.")
    return sorted(sorted(checks, key=lambda each: digest(*map(str, each[:4])))[:most])


def load(db: Database, run: Run, setup: Setup, check: ScoredCheck) -> DiagnosisCase:
    stored = conversations.find(db, run.conversations_version, check.conversation)
    chat = stored.conversation
    place = ThreadRows(run.id, runs.setup_rows(db, run.id)[setup.name], stored.row)
    made = calls.of_thread(db, place, check.repeat)
    finals = {call.key.turn: call for call in made if call.final and call.key.purpose == REPLY}
    own = rules.load(db, run.rules_version, chat.id).rules.of(chat.id)
    rule = next(each for each in own if each.id == check.rule)
    return DiagnosisCase(
        place, setup, chat, Transcript.of(chat, setup, made), finals[check.turn], rule, check.broken
    )
