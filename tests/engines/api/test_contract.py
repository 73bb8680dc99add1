"""What the engine owes its callers, against the scripted server and against a real one."""

import socket
import subprocess
import sys
import time

import pytest

from studio.core.engine import Finish
from studio.core.errors import Halt
from studio.engines.keys import Keys
from studio.engines.spec import parse_spec
from tests.fakes.asking import ask, ask_at_once, ask_in_turn, request
from tests.fakes.chat_server import ChatServer

KEY = "sk-contract-0123456789"
CONTEXT = 256
# Asked bare, the model is nearly as likely to go on as to stop, and the processor's kernels decide.
FRANCE = "What is the capital of France? Answer with one word."


def scripted(body):
    said = " ".join(message["content"] for message in body["messages"])
    if "story" in said:
        return "Once upon a time " * 50
    facts = {"Zara": "Your name is Zara.", "France": "It is Paris.", "Italy": "It is Rome."}
    return next((reply for word, reply in facts.items() if word in said), "OK")


def real_server(gguf):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {
        "model": gguf,
        "model_alias": "smol",
        "host": "127.0.0.1",
        "port": port,
        "api_key": KEY,
        "n_ctx": CONTEXT,
        "n_threads": 1,
        "n_threads_batch": 1,
        "interrupt_requests": False,
        "verbose": False,
    }
    command = [sys.executable, "-m", "llama_cpp.server"]
    command += [f"--{name}={value}" for name, value in settings.items()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            assert process.poll() is None, "llama_cpp.server did not start"
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.fixture(scope="module", params=["scripted", pytest.param("real", marks=pytest.mark.model)])
def url(request):
    if request.param == "real":
        pytest.importorskip("llama_cpp")
        yield from real_server(request.getfixturevalue("smol_gguf"))
        return
    with ChatServer(scripted, key=KEY, models=["smol"]) as server:
        server.context = CONTEXT
        yield server.url


@pytest.fixture
def spec(url, monkeypatch):
    monkeypatch.setenv("HOLDFAST_API_KEY", KEY)
    return f"api:smol@{url}"


def test_a_question_gets_its_answer_with_token_counts_and_the_parameters_sent(spec):
    outcome = ask(spec, request(FRANCE, max_tokens=40, seed=7))
    assert outcome.finish is Finish.COMPLETE
    assert "Paris" in outcome.text
    assert outcome.prompt_tokens >= len(FRANCE.split())
    assert len(outcome.text.split()) <= outcome.completion_tokens < 40
    assert outcome.sent == {"max_tokens": 40, "temperature": 0, "seed": 7}
    assert outcome.notes == ()


def test_a_reply_stopped_by_the_limit_is_cut_off(spec):
    outcome = ask(spec, request("Tell me a long story.", max_tokens=5))
    assert (outcome.finish, outcome.completion_tokens) == (Finish.CUT_OFF, 5)


def test_a_growing_history_arrives_whole_and_is_not_taken_for_a_shortened_one(spec):
    told = ("My name is Zara.", "Hello, Zara.", "What is my name?")
    first, second = ask_in_turn(
        spec, [request(*told[:1], max_tokens=2), request(*told, max_tokens=24)]
    )
    assert second.answered
    assert "Zara" in second.text
    assert second.prompt_tokens >= first.prompt_tokens + len(" ".join(told[1:]).split())


def test_streamed_pieces_add_up_to_the_reply(spec):
    pieces = []
    outcome = ask(spec, request(FRANCE, max_tokens=40), pieces.append)
    assert len(pieces) > 1
    assert "".join(pieces) == outcome.text
    assert "Paris" in outcome.text
    assert outcome.finish is Finish.COMPLETE


def test_calls_made_together_each_get_their_own_answer(spec):
    questions = [
        request(f"What is the capital of {x}?", max_tokens=24) for x in ("France", "Italy")
    ]
    texts = [outcome.text for outcome in ask_at_once(spec, questions * 2)]
    assert [("Paris" in text, "Rome" in text) for text in texts] == [(1, 0), (0, 1)] * 2


@pytest.mark.parametrize("on_text", [None, print])
def test_a_prompt_longer_than_the_context_is_an_overflow(spec, on_text):
    outcome = ask(spec, request("word " * 2 * CONTEXT, max_tokens=4), on_text)
    assert (outcome.finish, outcome.text) == (Finish.OVERFLOW, "")


def test_a_wrong_key_halts(spec, url):
    with pytest.raises(Halt, match="refused the API key"):
        ask(spec, keys=Keys().trying((url,), "sk-wrong-wrong"))


def test_models_are_listed_and_the_connection_test_tells_key_from_address(spec, workspace):
    model = parse_spec(spec)
    assert workspace.models.served(model) == ("smol",)
    assert workspace.models.test(model).ok
    assert workspace.models.test(model, "sk-wrong-wrong").problem == "key"
    assert workspace.models.test(parse_spec(spec + "/nowhere")).problem == "address"
