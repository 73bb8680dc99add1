"""Against a real Ollama, where one is installed, with SmolLM2-135M in a context of 256 tokens."""

import os
import shutil
import socket
import subprocess
import time
from dataclasses import replace

import psutil
import pytest

from studio.core.conversation import Tool
from studio.core.engine import Finish
from studio.core.errors import Halt
from studio.engines.spec import parse_spec
from tests.fakes.asking import ask, request

pytestmark = [
    pytest.mark.model,
    pytest.mark.skipif(not shutil.which("ollama"), reason="Ollama is not installed"),
]


@pytest.fixture(scope="module")
def spec(smol_gguf, tmp_path_factory):
    home = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    own = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_HOST": host}
    env = os.environ | own | {"OLLAMA_CONTEXT_LENGTH": "256", "OLLAMA_NO_CLOUD": "1"}
    (home / "Modelfile").write_text(f"FROM {smol_gguf}\nPARAMETER num_thread 1\n")
    quiet = {"env": env, "cwd": home, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["ollama", "serve"], **quiet) as server:
        try:
            deadline = time.monotonic() + 60
            while subprocess.run(["ollama", "create", "smol"], **quiet, check=False).returncode:
                assert time.monotonic() < deadline
                time.sleep(0.3)
            yield f"api:smol@http://{host}/v1"
        finally:
            for each in psutil.Process(server.pid).children(recursive=True):
                each.kill()
            server.kill()


def test_a_conversation_that_fits_is_answered_without_the_thinking_it_cannot_do(spec):
    # Over 256 bytes, so Ollama is asked whether it dropped any, but far under 256 tokens.
    asked = request("elephant " * 30, "OK", "Say hi.", max_tokens=2, reasoning_effort="low")
    outcome = ask(spec, asked)
    assert outcome.answered and "reasoning_effort" not in outcome.sent
    assert "rejects reasoning_effort" in outcome.notes[0]


@pytest.mark.parametrize(
    "asked",
    [
        request("a1" * 200, "OK", "Say hi.", max_tokens=2),
        request("a1" * 200, system="Be brief.", max_tokens=2),
        request("a1" * 112 + "\nWrite a long story about a dog.", max_tokens=24),
    ],
    ids=["an earlier message dropped", "the prompt cut", "the context shifted in mid-reply"],
)
def test_what_ollama_loses_without_a_word_is_an_overflow(spec, asked):
    outcome = ask(spec, asked)
    assert outcome.finish is Finish.OVERFLOW and "256 tokens" in outcome.error


def test_the_loaded_context_is_a_caution_before_the_run(spec, workspace):
    assert "context of 256 tokens" in ask(spec, request(max_tokens=1)).notes[0]
    model = replace(parse_spec(spec), provider="ollama")
    assert workspace.models.cautions(model, [], 256) == []
    [caution] = workspace.models.cautions(model, [], 629)
    assert "about 629 tokens" in caution and "gives it 256" in caution


def test_tools_halt_a_model_that_has_none(spec):
    with pytest.raises(Halt, match="cannot call tools"):
        ask(spec, replace(request(), tools=(Tool("order"),)))


def test_its_responses_api_is_read(spec):
    outcome = ask(spec + "/responses", request("Say hi.", max_tokens=16), on_text=lambda _: None)
    assert outcome.answered and outcome.text and outcome.prompt_tokens
