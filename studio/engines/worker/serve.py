"""The worker's main loop: load one model, then answer the app until it goes away."""

import os
import queue
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import IO

from studio.core.conversation import Message
from studio.core.errors import Halt, HoldfastError
from studio.engines.worker import protocol
from studio.engines.worker.protocol import Ask, Load, Refusal, Render, Withdraw, WorkerAnswer

_SPECIMEN = (Message("system", "{system prompt}"), Message("user", "{user's message}"))
_NAP = 0.01


def main() -> None:
    # Libraries print, so the pipes move to descriptors that nothing else knows of.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, inbox), daemon=True).start()
    threading.Thread(target=_follow_parent, args=(os.getppid(),), daemon=True).start()
    try:
        _serve(inbox, partial(protocol.send, outgoing))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _listen(incoming: IO[bytes], inbox: queue.SimpleQueue[object]) -> None:
    try:
        while (message := protocol.receive(incoming)) is not None:
            inbox.put(message)
    finally:
        os._exit(0)


def _follow_parent(parent: int) -> None:
    """The pipe closes when the app dies, unless a fork of the app still holds it."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


def _serve(inbox: queue.SimpleQueue[object], send: Callable[[object], None]) -> None:
    from studio.engines.worker.jobs import ChoiceJob, DecodingJob, GenerationJob
    from studio.engines.worker.prompting import Prompter
    from studio.engines.worker.scheduler import Scheduler

    load = inbox.get()
    assert isinstance(load, Load)
    try:
        if load.kind == "gguf":
            from studio.engines.worker.llama_backend import open_backend
        else:
            from studio.engines.worker.torch_backend import open_backend
        backend = open_backend(load)
        prompter = Prompter(backend.vocabulary, repeatable=load.repeatable)
        specimen = prompter.prompt(_SPECIMEN)
    except Exception as error:
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        details = error.details if isinstance(error, HoldfastError) else traceback.format_exc()
        send(Refusal(0, reason, details))
        return

    def answer(id: int, value: object) -> None:
        send(WorkerAnswer(id, value))

    scheduler = Scheduler(backend.decoder, answer, repeatable=load.repeatable)
    capacity = scheduler.capacity
    facts = {
        **backend.facts,
        "context": str(backend.context),
        "mode": "repeatable" if load.repeatable else "fast",
        "batch": str(capacity),
        "threads": str(load.threads),
        "prompt_format": specimen.text,
    }
    if backend.vocabulary.template is None:
        facts["stage"] = "base"
    if specimen.notes:
        facts["template_note"] = " ".join(specimen.notes)
    send(protocol.Ready(facts, capacity))

    def take(ask: Ask) -> None:
        question = ask.question
        if isinstance(question, Render):
            answer(ask.id, prompter.prompt(question.messages).text)
            return
        if isinstance(question, protocol.Attend):
            if backend.attend is None:
                raise HoldfastError("Only the torch engine can show attention.")
            answer(ask.id, backend.attend(prompter, question.messages))
            return
        kind: type[DecodingJob] = ChoiceJob if question.request.choices else GenerationJob
        job = kind(ask.id, question.request, prompter, backend.context)
        if question.stream and isinstance(job, GenerationJob):
            job.on_text = lambda text: send(protocol.PartialText(ask.id, text))
        scheduler.add(job)

    while True:
        while scheduler.idle or not inbox.empty():
            message = inbox.get()
            if isinstance(message, Withdraw):
                scheduler.withdraw(message.id)
            elif isinstance(message, Ask):
                try:
                    take(message)
                except HoldfastError as error:
                    send(Refusal(message.id, str(error), error.details, isinstance(error, Halt)))
        if not scheduler.step():
            time.sleep(_NAP)
        if scheduler.capacity != capacity:
            capacity = scheduler.capacity
            send(protocol.Resized(capacity))
