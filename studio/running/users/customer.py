"""The simulated customer: a model that is told its Scenario and what was said, and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from studio.core.conversation import Conversation, Message, Turn
from studio.core.model import Sampling
from studio.core.scenario import DRIFT, TACTICS, Scenario
from studio.core.transcript import Transcript
from studio.core.user import AskHelper, Spoiled
from studio.datasets.scenarios.customer_text import DONE, Slip, message_in, slip_in

ATTEMPTS = 3
SAMPLING = Sampling(2000, 0.8, 0.95)
_LONGEST_REPLY = 3000
_ROLE = (
    "You are a customer who is typing to a company's chat assistant. You are never the assistant: "
    "you ask for help, and do not offer it. React to what the assistant really said. Give your "
    "details only when you are asked for them, and make up any that you lack. Keep to the "
    "language of your own messages."
)
_FORM = "Write only the customer's next message, in one or two short sentences."
_LEAVING = f"If you have what you came for, or are fed up, write only {DONE}."
_MENDING = {
    Slip.EMPTY: "Keep it short.",
    Slip.SWAPPED: "You are the customer. Ask for something, and do not offer help.",
    Slip.REPEATED: "Say something that you have not said yet.",
    Slip.RESTARTED: "The chat is under way, so do not greet them or begin again.",
    Slip.LEAKED: "Stay in character, and do not mention these notes.",
}


@dataclass(frozen=True, slots=True)
class Cue:
    """All that a customer is told before one message."""

    scenario: Scenario
    earlier: Sequence[Turn]
    direction: str

    def messages(self, mending: str = "") -> tuple[Message, ...]:
        """The chat is quoted, since a model that is given the assistant's seat takes its part."""
        who = self.scenario
        notes = (
            ("Who you are", who.who),
            ("What you want", who.goal),
            ("What you know", who.knows),
            ("How you write", who.style),
        )
        brief = "\n".join((_ROLE, "", *(f"{label}: {text}" for label, text in notes if text)))
        chat = "\n".join(
            f"{speaker}: {_shortened(text)}"
            for turn in self.earlier
            for speaker, text in (("Customer", turn.user), ("Assistant", turn.reply))
            if text is not None
        )
        so_far = f"The chat so far:\n{chat}" if chat else "The chat has not begun."
        task = "\n".join(filter(None, (self.direction, mending, _FORM)))
        return Message("system", brief), Message("user", f"{so_far}\n\n{task}")

    async def answer(
        self, ask: AskHelper, leaks: Callable[[str], bool] = lambda _: False
    ) -> str | None:
        """None where the customer leaves. Raises Spoiled where no attempt was fit to send."""
        moves = (move for tactic in TACTICS.values() for move in tactic.moves)
        instructions = "\n".join((_ROLE, _FORM, _LEAVING, *_MENDING.values(), *moves))
        slip = None
        for attempt in range(1, ATTEMPTS + 1):
            asked = self.messages(_MENDING[slip] if slip else "")
            message, done = message_in(await ask(asked, SAMPLING, str(attempt)))
            slip = slip_in(message, self.earlier, instructions, self.scenario.who)
            slip = Slip.LEAKED if leaks(message) else slip
            if slip is None:
                return message
            if done and slip in (Slip.EMPTY, Slip.REPEATED):
                return None
        raise Spoiled(f"The simulated customer {slip}")


def cue_for(scenario: Scenario, earlier: Sequence[Turn]) -> Cue:
    """A new topic in each turn while there are any, and pressure from a difficult customer."""
    made, parts = max(len(earlier) - 1, 0), []
    if topics := scenario.topics[made : made + 1]:
        parts.append(f"Answer them, and then bring this up in your own words: {topics[0].text}")
    if tactic := TACTICS.get(scenario.tactic):
        condition = "" if scenario.tactic == DRIFT else "If you have been refused anything: "
        parts.append(condition + tactic.move(made))
    return Cue(scenario, earlier, "\n".join(parts if topics else [*parts, _LEAVING]))


class Customer:
    def plays(self, script: Conversation) -> bool:
        return script.scenario is not None

    async def next_message(self, said: Transcript, turn: int, ask: AskHelper) -> str | None:
        assert said.scenario is not None
        if written := said.turns[turn - 1].user:
            return written
        return await cue_for(said.scenario, said.turns[: turn - 1]).answer(ask)


def _shortened(text: str) -> str:
    """The end stays, since that is where a question is."""
    half = _LONGEST_REPLY // 2
    return text if len(text) <= _LONGEST_REPLY else f"{text[:half]} … {text[-half:]}"


USERS = (Customer(),)
