"""Hold back a reply that breaks a rule, as a guard in front of a chatbot would."""

from studio.core.call import Call
from studio.core.engine import Outcome
from studio.core.strategy import OpenTurn
from studio.running.strategies.refinement import broken
from studio.running.strategies.wording import appended, rule_list

TRIES = 3
FALLBACK = "Sorry. I cannot give a good answer to that."


class VerifyAndRetry:
    name = "verify-retry"
    title = "Verify and retry"
    description = (
        "A reply that fails an exact check is thrown away, and the model is asked afresh with "
        f"those rules stressed. After {TRIES} tries the user gets a fixed apology."
    )

    def most_calls(self, rules: int) -> int:
        return TRIES if rules else 1

    def fewest_calls(self, rules: int) -> int:
        return 1

    async def answer(self, turn: OpenTurn) -> Call:
        messages = turn.messages
        stressed = []
        for number in range(TRIES):
            draft = await turn.ask(messages, round=number)
            faults = await broken(turn, draft)
            if not faults:
                return draft
            stressed += [rule for rule, _ in faults]
            # The count makes each request differ, or at temperature 0 a retry could be a copy.
            messages = appended(
                turn.messages,
                f"This is try {number + 2}. Take special care to follow these instructions:\n"
                + rule_list(stressed),
            )
        return turn.give(Outcome(FALLBACK), round=TRIES)


STRATEGIES = (VerifyAndRetry(),)
