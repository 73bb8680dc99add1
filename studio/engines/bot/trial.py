"""Sending a bot one message, to see what its answer holds."""

import asyncio

from studio.core.conversation import Message
from studio.engines.api.faults import Fault, FaultKind
from studio.engines.bot.answers import AnswerField
from studio.engines.bot.client import BotClient
from studio.engines.bot.credentials import Secrets
from studio.engines.bot.definition import BotDefinition
from studio.engines.bot.engine import bot_halt

GREETING = "Hello! What can you help me with?"
_SECONDS = 120


async def answer_fields(bot: BotDefinition, secrets: Secrets) -> list[AnswerField]:
    """Raises Halt, saying what is wrong. Nothing is tried twice."""
    client = BotClient(bot, secrets)
    try:
        async with asyncio.timeout(_SECONDS):
            answer = await client.send(
                [Message("user", GREETING)], client.new_session(), lambda _: None
            )
    except TimeoutError:
        raise bot_halt(Fault(FaultKind.TIMEOUT), client, bot.origin) from None
    except Fault as fault:
        raise bot_halt(fault, client, bot.origin) from None
    finally:
        await client.close()
    return list(answer.fields())
