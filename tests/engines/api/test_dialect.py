import pytest

from studio.core.engine import Finish
from studio.core.model import Sampling
from studio.engines.api.dialect import Dialect
from studio.engines.api.providers import provider_for
from studio.engines.api.shapes import SYSTEM_FOLDED
from tests.fakes.asking import ask, ask_at_once, ask_in_turn, request
from tests.fakes.chat_server import Raw, echo, error


def reasoning_model(body):
    if "max_tokens" in body:
        message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
        return error(400, message, param="max_tokens", code="unsupported_parameter")
    if "temperature" in body:
        return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    return echo(body)


def test_rejected_parameters_are_adapted_to_once_and_recorded(chat_server):
    chat_server.reply = reasoning_model
    outcomes = ask_in_turn(chat_server.spec(), [request(max_tokens=50)] * 5)
    assert len(chat_server.requests) == 5 + 2
    for outcome in outcomes:
        assert outcome.sent == {"max_completion_tokens": 50, "seed": 0}
        assert ["max_tokens" in outcome.notes[0], "temperature" in outcome.notes[1]] == [True] * 2


def test_calls_rejected_together_all_recover(chat_server):
    chat_server.reply = reasoning_model
    assert all(outcome.answered for outcome in ask_at_once(chat_server.spec(), [request()] * 30))


def test_only_the_parameter_blamed_is_dropped_though_the_error_quotes_others(chat_server):
    detail = {"loc": ["body", "top_p"], "msg": "not permitted", "input": {"seed": 0}}
    chat_server.script.append(Raw(422, {"object": "error", "message": {"detail": [detail]}}))
    outcome = ask(chat_server.spec(), request(top_p=0.5))
    assert outcome.sent == {"max_tokens": 1024, "temperature": 0, "seed": 0}


def test_a_limit_above_the_models_own_is_lowered_to_it(chat_server):
    message = "max_tokens is too large: 9000. This model supports at most 4096 completion tokens."
    chat_server.script.append(error(400, message))
    outcome = ask(chat_server.spec(), request(max_tokens=9000))
    assert outcome.sent["max_tokens"] == 4096
    assert "4,096" in outcome.notes[0]


def test_the_token_limit_is_never_left_out(chat_server):
    chat_server.reply = lambda _: error(400, "Unknown: max_tokens, max_completion_tokens")
    assert ask(chat_server.spec()).finish is Finish.ERROR
    limits = [[name for name in each.body if "max" in name] for each in chat_server.requests]
    assert limits == [["max_tokens"], ["max_completion_tokens"]]


def test_a_system_prompt_that_is_rejected_moves_into_the_first_message(chat_server):
    chat_server.script.append(error(400, "System role not supported"))
    outcome = ask(chat_server.spec(), request("Hi", system="Be brief."))
    assert chat_server.requests[1].body["messages"] == [
        {"role": "user", "content": "Be brief.\n\nHi"}
    ]
    assert outcome.notes == (SYSTEM_FOLDED,)


@pytest.mark.parametrize(
    ("provider", "sent"),
    [
        ("openai", {"max_completion_tokens": 9, "temperature": 1.5, "seed": 3}),
        ("anthropic", {"max_tokens": 9, "temperature": 1.0}),
        ("mistral", {"max_tokens": 9, "temperature": 1.5, "random_seed": 3}),
        ("groq", {"max_completion_tokens": 9, "temperature": 1.5, "seed": 3}),
        ("together", {"max_tokens": 9, "temperature": 1.5, "top_p": 1.0, "seed": 3}),
        ("vllm", {"max_tokens": 9, "temperature": 1.5, "top_p": 1.0, "seed": 3}),
    ],
)
def test_each_provider_is_sent_the_names_that_it_documents(provider, sent):
    dialect = Dialect(provider_for("", provider))
    assert dialect.parameters(Sampling(9, 1.5, seed=3), stream=False)[0] == sent
