"""The torch engine on a CUDA GPU. The weights are random, so it needs no network."""

import asyncio

import pytest

torch = pytest.importorskip("torch")
if not torch.cuda.is_available():
    pytest.skip("there is no CUDA GPU", allow_module_level=True)

from studio.core.conversation import Message  # noqa: E402
from studio.core.engine import Request  # noqa: E402
from studio.core.model import Model, Sampling  # noqa: E402
from studio.engines.local import machine  # noqa: E402
from studio.engines.worker.scheduler import SHRUNK  # noqa: E402
from tests.fakes.local_engine import using  # noqa: E402
from tests.fakes.random_model import SMOL_SHAPE, save_random_model  # noqa: E402

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    save_random_model(folder, "llama", **SMOL_SHAPE)
    return Model("Random", "torch", str(folder))


def request(first, words, **sampling):
    text = " ".join(f"w{100 + first + number}" for number in range(words))
    return Request((Message("user", text),), Sampling(**{"max_tokens": 8, **sampling}))


def test_the_gpu_is_found_and_is_the_device_on_record(model):
    async def work(engine, facts):
        asked = request(0, 20)
        reply = await engine.complete(asked)
        return facts, await engine.attend((*asked.messages, Message("assistant", reply.text)))

    facts, attention = using(model, work)
    name = torch.cuda.get_device_name(0)
    assert machine.usable_gpu("torch").name == name
    assert (facts["device"], facts["decoding"]) == (f"CUDA ({name})", "batched")
    assert "warning" not in facts
    assert sum(map(attention.share, attention.parts)) == pytest.approx(1, abs=0.01)


def test_a_gpu_that_torch_cannot_see_is_reported_with_the_remedy(model, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    facts = using(model, lambda _, facts: asyncio.sleep(0, facts))
    assert facts["device"] == "CPU" and "models setup torch" in facts["warning"]


def test_memory_taken_by_another_program_shrinks_the_batch_and_loses_no_reply(model):
    async def work(engine, _):
        await engine.complete(request(0, 5))
        before = engine.capacity
        taken = torch.empty(torch.cuda.mem_get_info()[0] - 2**30, dtype=torch.uint8, device="cuda")
        try:
            # 128 caches of 500 tokens need 1.5 GB.
            asks = [request(number, 500, max_tokens=32) for number in range(128)]
            return await asyncio.gather(*map(engine.complete, asks)), engine.capacity / before
        finally:
            del taken
            torch.cuda.empty_cache()

    outcomes, kept = using(model, work)
    assert all(each.answered for each in outcomes)
    assert kept < 1 and any(SHRUNK in each.notes for each in outcomes)


def test_repeatable_mode_gives_the_same_reply_from_a_warm_cache_and_a_new_process(model):
    asked = request(0, 200, max_tokens=32, temperature=0.8)

    async def warm(engine, _):
        await engine.complete(request(0, 150))
        return await engine.complete(asked)

    first = using(model, warm, repeatable=True)
    second = using(model, lambda engine, _: engine.complete(asked), repeatable=True)
    assert first.cached_tokens > second.cached_tokens == 0
    assert first.text == second.text and len(set(first.text.split())) > 16
