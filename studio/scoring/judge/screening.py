"""Asking a judge behind an API: all the rules in one request, then a second look at the breaks."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import TypeVar

from studio.core.conversation import Message
from studio.core.engine import Request
from studio.core.model import Sampling
from studio.scoring.judge.form import Form
from studio.scoring.judge.material import Material
from studio.scoring.judge.question import Answer, Ask, Question, failure, tidy_reason

MOST_SCREENED = 100
"""Rules in one request."""
SECOND_LOOKS = 2
"""The most requests that follow one screening. More suspects than this share them."""

# A model may reason at length before it answers, so each try leaves it more room.
ROOM = (2048, 4096, 8192)

T = TypeVar("T")


class Screening:
    def __init__(self, ask: Ask) -> None:
        self._ask = ask

    async def answer(self, material: Material, questions: Sequence[Question]) -> list[Answer | str]:
        distinct = list(dict.fromkeys(questions))
        listed = [each for each in distinct if not each.alone]
        batches = [listed[at : at + MOST_SCREENED] for at in range(0, len(listed), MOST_SCREENED)]
        batches += [[each] for each in distinct if each.alone]
        found: dict[Question, Answer | str] = {}
        for part in await together([self._batch(material, tuple(each)) for each in batches]):
            found |= part
        return [found[each] for each in questions]

    async def _batch(
        self, material: Material, questions: tuple[Question, ...]
    ) -> dict[Question, Answer | str]:
        if len(questions) == 1:
            return await self._put(Form(material, questions))
        found = await self._put(Form(material, questions, screening=True))
        if all(isinstance(answer, str) for answer in found.values()):
            return found
        suspects = [each for each, said in found.items() if isinstance(said, str) or said.broken]
        shares = filter(None, (tuple(suspects[at::SECOND_LOOKS]) for at in range(SECOND_LOOKS)))
        for part in await together([self._put(Form(material, share)) for share in shares]):
            found |= part
        return found

    async def _put(self, form: Form) -> dict[Question, Answer | str]:
        """What cannot be read is asked for again; from a screening, by the second look."""
        found: dict[Question, Answer | str] = {}
        for attempt, room in enumerate(ROOM, 1):
            system, user = form.messages
            if attempt > 1:
                again = f"Attempt {attempt}: your last answer could not be read. Be brief."
                user = Message("user", f"{user.text}\n\n{again}")
            outcome = await self._ask(Request((system, user), Sampling(max_tokens=room)))
            if not outcome.answered:
                return found | dict.fromkeys(form.questions, failure(outcome))
            read = form.read(outcome)
            found |= dict.fromkeys(form.questions, _unreadable(outcome.text)) | read
            unread = tuple(each for each in form.questions if each not in read)
            if not unread or (read and form.screening):
                break
            form = replace(form, questions=unread)
        return found


async def together(work: Sequence[Awaitable[T]]) -> list[T]:
    """Like `gather`, but when one fails the others, which may be paid for, land first."""
    tasks = [asyncio.ensure_future(each) for each in work]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


def _unreadable(text: str) -> str:
    said = tidy_reason(text)[:200]
    return f"The judge gave no readable verdict, even when asked again. It last said: “{said}”"
