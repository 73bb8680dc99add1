"""The User whose messages are written in the dataset."""

from studio.core.conversation import Conversation
from studio.core.transcript import Transcript
from studio.core.user import AskHelper


class Script:
    def plays(self, script: Conversation) -> bool:
        return True

    async def next_message(self, said: Transcript, turn: int, ask: AskHelper) -> str | None:
        return said.turns[turn - 1].user


USERS = (Script(),)
