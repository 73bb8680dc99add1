from dataclasses import replace

import pytest

from studio.core.conversation import Message
from studio.core.errors import Cancelled, HoldfastError
from studio.core.model import Price
from studio.core.progress import Progress
from studio.engines.spec import parse_spec
from tests.fakes.asking import request
from tests.fakes.chat_server import Raw, error

KEY = "sk-right-0123456789"


def test_the_connection_test_tells_each_mistake_from_the_others(workspace, chat_server):
    chat_server.key, chat_server.models = KEY, ["llama-3", "qwen-2"]

    def check(spec, key=KEY):
        return workspace.models.test(parse_spec(spec), key)

    right = chat_server.spec("llama-3")
    assert check(right).ok
    assert check(right, "sk-wrong-wrong").problem == "key"
    assert check(right.removesuffix("/v1")).problem == "address"
    typo = check(chat_server.spec("lama-3"))
    assert (typo.problem, "Did you mean “llama-3”" in typo.message) == ("model", True)
    chat_server.reply = lambda _: error(429, "No", code="insufficient_quota")
    assert check(right).problem == "credit"
    chat_server.reply = lambda _: Raw(200, b"<html>Welcome</html>", {"content-type": "text/html"})
    assert check(right).problem == "address"
    chat_server.stop()
    assert check(right).problem == "address"
    assert workspace.models.status(parse_spec(right)).key_place == ""


def test_a_server_that_answers_to_any_name_is_pointed_out(workspace, chat_server):
    [note] = workspace.models.test(parse_spec(chat_server.spec("gpt-4o"))).notes
    assert "lists only “fake”" in note


def test_a_key_does_not_follow_its_model_to_a_new_address(workspace, chat_server):
    model = workspace.models.add(parse_spec(chat_server.spec()), KEY)
    moved = workspace.models.update("fake", replace(model, base_urls=(chat_server.url + "/b",)))
    assert workspace.models.status(model).key_place
    assert not workspace.models.status(moved).key_place


def test_a_renamed_model_keeps_its_place_and_cannot_take_anothers_name(workspace, chat_server):
    first, _ = (workspace.models.add(parse_spec(chat_server.spec(name))) for name in "ab")
    with pytest.raises(HoldfastError, match="already a model named “b”"):
        workspace.models.update("a", replace(first, name="b"))
    workspace.models.update("a", replace(first, name="c"))
    assert [model.name for model in workspace.models.all()] == ["c", "b"]


@pytest.mark.parametrize(
    "change",
    [
        {"price": Price(float("nan"), 1)},
        {"price": Price(1, -1)},
        {"name": "recorded"},
        {"name": " "},
        {"source": ""},
        {"base_urls": ()},
        {"provider": "nobody"},
    ],
)
def test_a_model_that_makes_no_sense_is_not_saved(workspace, chat_server, change):
    with pytest.raises(HoldfastError):
        workspace.models.add(replace(parse_spec(chat_server.spec()), **change))
    assert workspace.models.all() == []


def test_asking_keeps_the_order_of_the_requests(workspace, chat_server):
    chat_server.script.append(error(500, "Late"))
    outcomes = workspace.models.ask(parse_spec(chat_server.spec()), [request(x) for x in "abc"])
    assert [outcome.text for outcome in outcomes] == [f"You said: {x}" for x in "abc"]


def test_asking_can_be_cancelled_while_a_reply_is_awaited(workspace, chat_server):
    progress = Progress()
    chat_server.reply = lambda _: progress.cancel() or error(500, "Wait", {"retry-after": "299"})
    with pytest.raises(Cancelled):
        workspace.models.ask(parse_spec(chat_server.spec()), [request()], progress)


@pytest.mark.model
def test_a_local_model_chats_and_shows_its_prompt(workspace, smol_gguf):
    pytest.importorskip("llama_cpp")
    question = [Message("user", "What is the capital of France?")]
    with workspace.models.chat(parse_spec(f"gguf:{smol_gguf}")) as chat:
        assert "Paris" in chat.send(question).text
        assert chat.prompt(question).endswith("France?<|im_end|>\n<|im_start|>assistant\n")
