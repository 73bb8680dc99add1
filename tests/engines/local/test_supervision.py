"""Real worker processes, over a toy model that loads at once."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from studio.core.conversation import Message
from studio.core.engine import Finish, Request
from studio.core.errors import Cancelled, Halt
from studio.core.model import Model, Sampling
from studio.core.progress import Progress
from studio.engines.local import machine, process, residence
from studio.engines.local.engine import RESTARTED, LocalEngine
from studio.engines.worker import protocol
from tests.fakes.model_files import gguf_bytes, write

ROOT = Path(__file__).parents[3]
TOY = [sys.executable, "-m", "tests.fakes.toy_worker"]


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(process, "command", lambda: TOY)
    monkeypatch.setattr(machine, "missing_engine", lambda kind: "")
    return Model("Toy", "gguf", str(write(tmp_path, {"toy.gguf": gguf_bytes()}) / "toy.gguf"))


@asynccontextmanager
async def opened(model):
    engine = LocalEngine(model)
    await engine.open(Progress())
    try:
        yield engine
    finally:
        await engine.close()
        assert not psutil.pid_exists(engine.pid)


def request(text, tokens=5):
    return Request((Message("user", text),), Sampling(tokens))


def test_only_the_call_that_keeps_killing_the_worker_is_marked(toy):
    async def scenario():
        async with opened(toy) as engine:
            asked = [request(text, 200) for text in ("a", "b!", "c", "d")]
            together = await asyncio.gather(*map(engine.complete, asked))
            return together, await engine.complete(asked[2])

    together, again = asyncio.run(scenario())
    assert [each.answered for each in together] == [True, False, True, True]
    assert together[1].cause == "Crashed the model"
    assert together[1].error == (
        "The process running Toy stopped with exit code 134 each time it was given this turn."
    )
    assert together[2].text == again.text


def test_a_worker_killed_in_mid_reply_is_restarted_and_nothing_is_streamed_twice(toy):
    async def scenario():
        async with opened(toy) as engine:
            first, pieces = engine.pid, []

            def hear(piece):
                if not pieces:
                    psutil.Process(first).kill()
                pieces.append(piece)

            outcome = await engine.complete(request("a", 2000), hear)
            assert engine.pid != first
            return outcome, "".join(pieces)

    outcome, streamed = asyncio.run(scenario())
    assert (outcome.finish, outcome.notes) == (Finish.CUT_OFF, (RESTARTED,))
    assert streamed == outcome.text
    assert len(streamed) == 2000


def test_a_worker_that_dies_whatever_it_is_asked_halts_the_run(toy):
    async def scenario():
        async with opened(toy) as engine:
            await asyncio.gather(*(engine.complete(request(f"{n}!")) for n in range(4)))

    with pytest.raises(Halt, match="whatever it is asked"):
        asyncio.run(scenario())


def test_a_worker_that_dies_while_loading_is_one_plain_message(toy):
    with pytest.raises(Halt, match="Toy stopped with exit code 139 while it was loading"):
        asyncio.run(LocalEngine(replace(toy, context_length=1)).open(Progress()))


def test_loading_can_be_cancelled_and_leaves_no_process(toy):
    async def scenario():
        progress = Progress()
        opening = asyncio.create_task(engine.open(progress))
        while engine.pid is None:  # noqa: ASYNC110
            await asyncio.sleep(0)
        progress.cancel()
        await opening

    engine = LocalEngine(toy)
    with pytest.raises(Cancelled):
        asyncio.run(scenario())
    assert not psutil.pid_exists(engine.pid)


def test_a_cancelled_call_frees_its_slot_and_a_megabyte_passes_the_pipe(toy):
    async def scenario():
        async with opened(toy) as engine:
            endless = [asyncio.create_task(engine.complete(request(t, 10**6))) for t in "abcd"]
            text = await engine.render([Message("user", "é" * 10**6)])
            for task in endless:
                task.cancel()
            return text, await engine.complete(request("e"))

    text, outcome = asyncio.run(scenario())
    assert text == "é" * 10**6 + "|"
    assert outcome.completion_tokens == 5


@pytest.mark.parametrize(("free", "loads"), [(10**10, 2), (10**9, 6)])
def test_two_models_that_do_not_fit_together_take_turns_a_whole_batch_at_a_time(
    toy, monkeypatch, free, loads
):
    # Each needs its half a gigabyte of working space.
    monkeypatch.setattr(machine, "free_memory", lambda: free)
    monkeypatch.setenv("HOLDFAST_DEVICE", "cpu")
    pids, together = [], []

    class Watched(process.WorkerProcess):
        def __init__(self, *arguments):
            together.append(1 + sum(map(psutil.pid_exists, pids)))
            super().__init__(*arguments)
            pids.append(self.pid)

    monkeypatch.setattr("studio.engines.local.supervisor.WorkerProcess", Watched)

    async def talk(engines, text):
        for engine in engines:
            text += (await engine.complete(request(text))).text
        return len(text)

    async def scenario():
        async with opened(toy) as first, opened(replace(toy, name="Customer")) as second:
            return await asyncio.gather(*(talk([first, second] * 2, text) for text in "abcdef"))

    assert asyncio.run(scenario()) == [1 + 4 * 5] * 6
    assert (len(pids), max(together)) == (loads, 2 if loads == 2 else 1)


def test_a_model_that_is_never_idle_gives_way_to_one_on_another_thread(monkeypatch):
    monkeypatch.setattr(residence, "LONGEST_WAIT", 0.1)
    monkeypatch.setattr(residence, "LINGER", 0.05)
    memory, events = residence.Residence(), []

    def resident(name):
        return residence.Resident(
            "gpu", 6, lambda: 8, lambda: asyncio.sleep(0, events.append(name))
        )

    async def ask(who):
        await memory.enter(who, lambda: None)
        await asyncio.sleep(0.01)
        memory.leave(who)

    async def scenario():
        busy = resident("run unloaded")
        await ask(busy)
        other = asyncio.create_task(asyncio.to_thread(asyncio.run, ask(resident("chat unloaded"))))
        while not other.done():
            await ask(busy)
        await ask(busy)

    asyncio.run(asyncio.wait_for(scenario(), 30))
    assert events == ["run unloaded", "chat unloaded"]


def test_no_worker_outlives_an_app_that_is_killed(toy):
    script = f"""
import asyncio
from studio.engines.local import process, supervisor
from studio.engines.worker.protocol import Load
process.command = lambda: {TOY!r}
async def main():
    worker = supervisor.Supervisor("Toy", Load("gguf", "", 0, 1))
    await worker.start()
    print(worker.process.pid, flush=True)
    await asyncio.sleep(600)
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as app:
        worker = psutil.Process(int(app.stdout.readline()))
        app.kill()
    for _ in range(300):
        try:
            if not psutil.wait_procs([worker], 0.1)[1] or worker.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
    worker.kill()
    pytest.fail("the worker is still running")


def test_the_apps_entry_point_can_be_the_worker_and_imports_none_of_the_apps_packages():
    blocked = ("PySide6", "pydantic", "platformdirs", "psutil", "typer", "gguf", "llama_cpp")
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({blocked})); "
        "import studio.engines.local.supervisor, studio.launch; studio.launch.main()"
    )
    command = [sys.executable, "-c", script, protocol.WORKER_FLAG]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        protocol.send(worker.stdin, protocol.Load("gguf", "", 0, 1))
        assert "llama_cpp" in protocol.receive(worker.stdout).message
