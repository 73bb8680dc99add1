"""The Engine for a bot behind an API of its own."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from studio.core.engine import Finish, Meter, Outcome, Request, SessionLost
from studio.core.errors import Halt
from studio.core.language.reasoning import split_reasoning
from studio.core.language.text import counted
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.api.address import host_of
from studio.engines.api.faults import Fault, FaultKind
from studio.engines.api.retries import RUN_RETRIES, Retries
from studio.engines.api.throttle import Throttle
from studio.engines.api.timeouts import AdaptiveTimeout
from studio.engines.bot.answers import BotAnswer
from studio.engines.bot.client import BotClient, BotSession
from studio.engines.bot.credentials import find_secrets
from studio.engines.bot.definition import definition_of
from studio.engines.keys import Keys

OWN_PROMPT = "The bot has its own instructions, so the dataset's system prompt was not sent."
NO_MEMORY = (
    "The bot was sent only the latest message, with no history, session id or cookie. It may not "
    "remember earlier turns, or may mix conversations up."
)

_USUAL_CEILING = 4
_MOST_FAILURES_IN_A_ROW = 30
_MOST_FRESH_STARTS = 200
"""Of one conversation. With three faults in ten, ten turns take 35 on average."""
_NEVER_HEARD = (FaultKind.UNREACHABLE, FaultKind.BUSY)
"""After any other failure, the bot may have taken the message in."""
_ADVICE = {
    FaultKind.KEY: "refused the request. Check its key and other headers.",
    FaultKind.CREDIT: "says that payment is needed.",
    FaultKind.ADDRESS: "has nothing at that address. Check the address.",
    FaultKind.CERTIFICATE: "has a certificate that is not trusted. Name yours in SSL_CERT_FILE.",
    FaultKind.UNREACHABLE: "cannot be reached. Check the address, and that it is running.",
    FaultKind.BUSY: "is turning calls away. Try again later.",
    FaultKind.REJECTED: "would not take the request. Check the body.",
    FaultKind.MALFORMED: "answered, but not with a reply. Check the reply's field.",
    FaultKind.TIMEOUT: "does not answer in time. Allow it more seconds in HOLDFAST_API_TIMEOUT.",
}


def bot_halt(fault: Fault, client: BotClient, origin: str) -> Halt:
    advice = _ADVICE.get(fault.kind, "keeps failing on its own side. Try again later.")
    said = client.without_secrets(fault.said)
    return Halt(f"The bot at {host_of(origin)} {advice} {said}".strip(), said)


class BotEngine:
    """Starts with one call at a time, since the bot may be serving real customers."""

    _client: BotClient

    def __init__(
        self,
        model: Model,
        keys: Keys,
        *,
        ceiling: int | None = None,
        retries: Retries = RUN_RETRIES,
    ) -> None:
        self._model, self._keys, self._retries = model, keys, retries
        self.capacity = ceiling or _USUAL_CEILING
        self._throttle = Throttle(1, self.capacity)
        self._timeout = AdaptiveTimeout(retries.timeout)
        self._sessions: dict[str, BotSession] = {}
        self._failures: Counter[tuple[str, int]] = Counter()
        """By conversation and turn, since that turn was last answered."""
        self._fresh_starts: Counter[str] = Counter()
        self._failures_in_a_row = 0
        self._answered = False

    async def open(self, progress: Progress) -> Mapping[str, str]:
        bot = self._bot = definition_of(self._model)
        secrets, _ = await asyncio.to_thread(find_secrets, bot, self._keys)
        self._client = BotClient(bot, secrets)
        self._keeps_session, self._placeholders = bot.keeps_session, bot.placeholders
        return {"memory": "its own session" if self._keeps_session else "the history that is sent"}

    async def complete(
        self,
        request: Request,
        on_text: Callable[[str], None] | None = None,
        meter: Meter | None = None,
    ) -> Outcome:
        earlier = sum(each.role == "user" for each in request.messages) - 1
        continues = self._keeps_session and earlier > 0
        # Taken out while it is in use, so a call that is cancelled leaves none to go on with.
        kept = self._sessions.pop(request.thread, None)
        if continues and (kept is None or kept.turns != earlier):
            raise SessionLost("The bot's session has ended. Start the conversation again.")
        turn, refusals = (request.thread, earlier), 0
        while True:
            session = kept if continues and kept else self._client.new_session()
            async with self._throttle:
                try:
                    outcome = await self._attempt(request, session)
                    break
                except Fault as error:
                    fault = error
            self._failures_in_a_row += 1
            unheard = fault.kind in _NEVER_HEARD
            refusals += unheard
            self._failures[turn] += not unheard
            tries = refusals if unheard else self._failures[turn]
            self._halt_if_hopeless(fault, tries, continues)
            if fault.kind is FaultKind.REJECTED or tries >= self._retries.attempts:
                return self._failed(fault, self._failures.pop(turn))
            wait = self._retries.wait(fault, tries)
            if fault.kind is FaultKind.BUSY:
                self._throttle.refused(wait)
            await asyncio.sleep(wait)
            if continues and not unheard:
                self._fresh_starts[request.thread] += 1
                if self._fresh_starts[request.thread] > _MOST_FRESH_STARTS:
                    return self._failed(fault, _MOST_FRESH_STARTS)
                said = self._client.without_secrets(fault.said) or fault.kind.value
                raise SessionLost(f"The bot failed, so start the conversation again. {said}", said)
        self._failures.pop(turn, None)
        session.turns += 1
        if self._keeps_session:
            self._sessions[request.thread] = session
        if on_text and outcome.text:
            on_text(outcome.text)
        return outcome

    async def close(self) -> None:
        if hasattr(self, "_client"):
            await self._client.close()

    async def _attempt(self, request: Request, session: BotSession) -> Outcome:
        started = time.monotonic()
        try:
            async with self._timeout.watching(request.sampling.max_tokens, 0) as on_life:
                answer = await self._client.send(request.messages, session, on_life)
        except TimeoutError:
            silence = f"No answer came in {time.monotonic() - started:.0f} seconds."
            raise Fault(FaultKind.TIMEOUT, silence) from None
        outcome = self._outcome(answer, request, session)
        self._throttle.succeeded()
        self._answered, self._failures_in_a_row = True, 0
        return replace(outcome, seconds=time.monotonic() - started)

    def _outcome(self, answer: BotAnswer, request: Request, session: BotSession) -> Outcome:
        def clean(text: str) -> str:
            return self._client.without_secrets(text, reply=True)

        text, reasoning, notes = split_reasoning(clean(answer.reply(self._bot.reply)))
        if session.id is None:
            raise Fault(
                FaultKind.MALFORMED, f"The answer has no session id at “{self._bot.session}”."
            )
        if request.messages[0].role == "system" and "system" not in self._placeholders:
            notes += (OWN_PROMPT,)
        if session.turns and not (self._placeholders & {"history", "session"} or session.cookies):
            notes += (NO_MEMORY,)
        steps = tuple(
            replace(
                each, arguments=clean(each.arguments), result=each.result and clean(each.result)
            )
            for each in answer.steps(self._bot.steps)
        )
        return Outcome(
            text, reasoning=reasoning, notes=notes, steps=steps, reports_steps=bool(self._bot.steps)
        )

    def _halt_if_hopeless(self, fault: Fault, tries: int, continues: bool) -> None:
        kind, retries = fault.kind, self._retries
        # Before any answer, the same failure again and again shows a mistake in the definition.
        mistaken = not self._answered and self._failures_in_a_row >= (
            2 if kind is FaultKind.UNREACHABLE else retries.attempts
        )
        if (
            kind in (FaultKind.KEY, FaultKind.CREDIT, FaultKind.CERTIFICATE)
            # Later in a conversation, a 404 is a session that has expired.
            or (kind is FaultKind.ADDRESS and not continues)
            or (kind in _NEVER_HEARD and tries >= retries.attempts)
            or (fault.wait or 0) > retries.longest_asked_wait
            or self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW
            or mistaken
        ):
            raise bot_halt(fault, self._client, self._bot.origin)

    def _failed(self, fault: Fault, tries: int) -> Outcome:
        error = f"{self._client.without_secrets(fault.said)} (tried {counted(tries, 'time')})"
        return Outcome(finish=Finish.ERROR, cause=fault.kind.value, error=error)
