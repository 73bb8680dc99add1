"""The Engine for models behind an OpenAI-compatible endpoint."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

import openai

from studio.core.engine import Finish, Meter, Outcome, Request
from studio.core.errors import Halt
from studio.core.language.text import counted
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.tools import with_ids
from studio.engines.api import ollama
from studio.engines.api.address import CHAT, RESPONSES
from studio.engines.api.advice import ApiHalt, halt_for_fault, quoted
from studio.engines.api.cluster import Cluster, Server
from studio.engines.api.dialect import Dialect, WireRequest
from studio.engines.api.endpoint import open_endpoint
from studio.engines.api.faults import Fault, FaultKind
from studio.engines.api.providers import provider_for
from studio.engines.api.redaction import reply_without_key
from studio.engines.api.replies import outcome_of
from studio.engines.api.retries import FATAL, FINAL, RUN_RETRIES, Retries
from studio.engines.api.throttle import Throttle
from studio.engines.api.timeouts import AdaptiveTimeout
from studio.engines.api.truncation import TruncationWatch
from studio.engines.api.usage import usage_in
from studio.engines.keys import Keys

_USUAL_CEILING = 64
_CAUTIOUS_START = 16
_MOST_LOST_IN_A_ROW = 20
_TRIES_OVER_RATE_LIMIT = 3


class ApiEngine:
    """After one call has raised Halt, every other does, and sends nothing more."""

    def __init__(
        self,
        model: Model,
        keys: Keys,
        *,
        ceiling: int | None = None,
        retries: Retries = RUN_RETRIES,
    ) -> None:
        if not model.base_urls:
            raise Halt(f"The model “{model.name}” has no address.")
        self._model, self._keys, self._retries = model, keys, retries
        self.capacity = ceiling or _USUAL_CEILING * len(model.base_urls)
        self._start = ceiling or _CAUTIOUS_START
        self._all_servers = asyncio.Semaphore(self.capacity)
        self._provider = provider_for(model.base_urls[0], model.provider)
        by_responses = model.base_urls[0].partition("?")[0].endswith(RESPONSES)
        self._dialect = Dialect(self._provider, RESPONSES if by_responses else CHAT)
        self._timeout = AdaptiveTimeout(retries.timeout)
        self._truncation = TruncationWatch()
        self._cluster = Cluster([])
        self._reached = False
        self._answers = 0
        self._lost_in_a_row = 0
        self._stop: ApiHalt | None = None
        self._stopping = asyncio.Event()

    async def open(self, progress: Progress) -> Mapping[str, str]:
        progress.report(f"Connecting to {self._model.name}")
        for address in self._model.base_urls:
            endpoint = await asyncio.to_thread(open_endpoint, self._model, address, self._keys)
            self._cluster.servers.append(Server(endpoint, Throttle(self._start, self.capacity)))
        return {"provider": self._provider.title, "client": f"openai {openai.__version__}"}

    async def complete(
        self,
        request: Request,
        on_text: Callable[[str], None] | None = None,
        meter: Meter | None = None,
    ) -> Outcome:
        try:
            return await self._complete(request, on_text, meter)
        except ApiHalt as stop:
            self._stop = self._stop or stop
            self._stopping.set()
            raise

    async def close(self) -> None:
        while self._cluster.servers:
            await self._cluster.servers.pop().endpoint.close()

    async def _complete(
        self, request: Request, on_text: Callable[[str], None] | None, meter: Meter | None
    ) -> Outcome:
        failures = stalls = 0
        answers_before = self._answers
        shown: list[str] = []

        def show(text: str) -> None:
            shown.append(text)
            if on_text:
                on_text(text)

        while True:
            if meter:
                await meter.reserve()
            server = self._cluster.server_for(request.thread)
            async with server.throttle, self._all_servers:
                if self._stop:
                    raise ApiHalt(self._stop.kind, str(self._stop), self._stop.details)
                # A second try comes whole: what was shown cannot be taken back, and some servers
                # explain an error only where they have not begun to stream.
                stream = on_text is not None and not (shown or failures)
                wire = self._dialect.wire(self._model.source, request, stream=stream)
                try:
                    outcome = await self._attempt(server, request, wire, stalls, show, meter)
                    break
                except Fault as error:
                    fault = error
                if fault.kind is FaultKind.OUT_OF_TOKENS:
                    # It spent them all on reasoning, or on a tool call.
                    outcome = Outcome(finish=Finish.CUT_OFF)
                    break
                if meter and fault.may_be_billed:
                    meter.wasted(fault.usage, fault.kind.value)
                if self._dialect.adapt(fault, wire):
                    continue
                failures += 1
                if failures == self._retries.attempts // 2:
                    # Answers that were already on their way do not show that the server is up.
                    answers_before = self._answers
                stalls += fault.kind is FaultKind.TIMEOUT
                wait = self._retries.wait(fault, failures)
                if fault.kind is FaultKind.BUSY:
                    server.throttle.refused(min(wait, self._retries.longest_asked_wait))
            if not self._worth_retrying(fault, server, failures, stalls):
                outcome = await self._give_up(fault, server, failures, answers_before)
                break
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), wait)
        if on_text and outcome.text and not shown:
            on_text(outcome.text)
        sent = {k: value for k, value in wire.parameters.items() if not k.startswith("stream")}
        return replace(outcome, sent=sent, notes=wire.notes + outcome.notes)

    async def _attempt(
        self,
        server: Server,
        request: Request,
        wire: WireRequest,
        stalls: int,
        show: Callable[[str], None],
        meter: Meter | None,
    ) -> Outcome:
        limit, started = wire.limit, time.monotonic()
        try:
            async with self._timeout.watching(limit, stalls) as on_life:
                answer = await server.endpoint.chat(wire.path, wire.body, show, on_life)
                outcome = outcome_of(answer, limit, tools=bool(request.tools))
                seconds = time.monotonic() - started
                outcome = await self._checked_for_loss(server, request, answer, outcome)
        except TimeoutError:
            silence = f"No answer came in {time.monotonic() - started:.0f} seconds."
            raise Fault(FaultKind.TIMEOUT, silence) from None
        if meter:
            meter.used(usage_in(answer))
        server.throttle.succeeded()
        server.resting_until = 0.0
        self._reached, self._answers, self._lost_in_a_row = True, self._answers + 1, 0
        secret = server.endpoint.key.secret if server.endpoint.key else ""
        return replace(
            outcome,
            text=reply_without_key(outcome.text, secret),
            reasoning=reply_without_key(outcome.reasoning, secret),
            calls=with_ids(
                [
                    replace(c, arguments=reply_without_key(c.arguments, secret))
                    for c in outcome.calls
                ],
                len(request.messages),
            ),
            seconds=seconds,
        )

    async def _checked_for_loss(
        self, server: Server, request: Request, answer: dict[str, object], outcome: Outcome
    ) -> Outcome:
        """An overflow instead, where there is evidence that the model did not see everything."""
        if not (tokens := outcome.prompt_tokens):
            return outcome
        endpoint, name, evidence = server.endpoint, self._model.source, ""
        remedy = "Give the model a longer context on the server."
        fingerprint = answer.get("system_fingerprint")
        is_ollama = self._provider.id == "ollama" or fingerprint == ollama.FINGERPRINT
        # Asked each time, since another client can have the model loaded anew.
        if is_ollama and (context := await ollama.context_of(endpoint, name)):
            note = f"Ollama has loaded this model with a context of {context:,} tokens."
            outcome, remedy = replace(outcome, notes=(*outcome.notes, note)), ollama.REMEDY
            evidence = await ollama.shortfall(endpoint, name, context, request, outcome)
        if not (evidence := evidence or self._truncation.shortfall(request.messages, tokens)):
            return outcome
        return replace(
            outcome,
            finish=Finish.OVERFLOW,
            cause="History shortened by the server",
            error=f"The server dropped part of the conversation. {evidence} {remedy}",
        )

    def _worth_retrying(self, fault: Fault, server: Server, failures: int, stalls: int) -> bool:
        """Raises ApiHalt where no other call would fare better."""
        retries, endpoint, kind = self._retries, server.endpoint, fault.kind
        if kind in FATAL or (fault.wait or 0) > retries.longest_asked_wait:
            raise halt_for_fault(fault, self._model, endpoint.address, endpoint.key)
        if kind is not FaultKind.UNREACHABLE:
            self._reached = True
        elif not self._cluster.rest(server) and not self._reached and failures > 1:
            raise halt_for_fault(fault, self._model, endpoint.address, endpoint.key)
        if failures % 4 == 0 and kind is not FaultKind.BUSY:
            self._cluster.rest(server)
        if kind is FaultKind.OVER_RATE_LIMIT:
            return failures < _TRIES_OVER_RATE_LIMIT
        most_stalls = retries.stalls if self._answers else min(retries.stalls, 2)
        return kind not in FINAL and failures < retries.attempts and stalls < most_stalls

    async def _give_up(
        self, fault: Fault, server: Server, failures: int, answers_before: int
    ) -> Outcome:
        """The failure of this call, unless it is a sign of an outage: then the run must pause."""
        endpoint, kind = server.endpoint, fault.kind
        error = quoted(fault, endpoint.key)
        if kind not in FINAL:
            self._lost_in_a_row += 1
            others_answered = self._answers > answers_before
            if (
                kind in (FaultKind.UNREACHABLE, FaultKind.BUSY)
                or (kind is FaultKind.UNAVAILABLE and not others_answered)
                or self._lost_in_a_row > _MOST_LOST_IN_A_ROW
                or not await endpoint.alive()
            ):
                raise halt_for_fault(fault, self._model, endpoint.address, endpoint.key)
            error += f" (tried {counted(failures, 'time')})"
        finish = Finish.OVERFLOW if kind is FaultKind.OVERFLOW else Finish.ERROR
        return Outcome(finish=finish, cause=kind.value, error=error)
