"""Each call is written as its family's chat template or model card shows it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.conversation import Message, Tool
from studio.core.errors import Halt
from studio.core.tools import ToolCall
from studio.engines.worker.prompting import Prompter
from studio.engines.worker.tool_formats import format_for
from tests.fakes.toy_decoder import END, ToyVocabulary

CALL = '{"name": "order", "arguments": {"id": "A1"}}'
WRITTEN = {
    "Hermes, Qwen, SmolLM3": ("<tool_call>", f"<tool_call>\n{CALL}\n</tool_call>"),
    "Qwen3-Coder": (
        "<tool_call>",
        "<tool_call>\n<function=order>\n<parameter=id>\nA1\n</parameter>\n</function>\n</tool_call>",
    ),
    "GLM": (
        "<tool_call>",
        "<tool_call>order\n<arg_key>id</arg_key>\n<arg_value>A1</arg_value>\n</tool_call>",
    ),
    "Granite": ("<|tool_call|>", f"<|tool_call|>[{CALL}]"),
    "LFM2": ("<|tool_call_start|>", '<|tool_call_start|>[order(id="A1")]<|tool_call_end|>'),
    "Mistral": ("[TOOL_CALLS]", f"[TOOL_CALLS] [{CALL}]"),
    "later Mistral": ("[TOOL_CALLS]", '[TOOL_CALLS]order[ARGS]{"id": "A1"}'),
    "Llama 3": ("ipython", '<|python_tag|>{"name": "order", "parameters": {"id": "A1"}}'),
    "gpt-oss": (
        "to=functions.",
        '<|channel|>commentary to=functions.order json<|message|>{"id": "A1"}',
    ),
}
TEMPLATE = (
    "{% for t in tools %}{{ t.function.name }}: {{ t.function.description }} <tool_call>"
    "{% endfor %}{% for m in messages %}[{{ m.role }}]{{ m.content }}CALLS{% endfor %}"
)
STEP = (
    Message("user", "A1?"),
    Message("assistant", "", (ToolCall("order", '{"id": "A1"}', "c"),)),
    Message("tool", "shipped", call_id="c"),
)


@pytest.mark.parametrize(("sign", "written"), WRITTEN.values(), ids=WRITTEN)
def test_a_call_is_read_in_its_familys_format(sign, written):
    [call] = format_for(sign).parse(written)[1]
    assert (call.name, json.loads(call.arguments)) == ("order", {"id": "A1"})


def test_what_is_said_beside_calls_is_kept_and_broken_arguments_still_make_a_call():
    written = f'Wait.<tool_call>{CALL}</tool_call><tool_call>{{"name": "b", "arguments": {{x'
    said, calls = format_for("<tool_call>").parse(written)
    assert (said, [each.name for each in calls], calls[1].arguments) == (
        "Wait.",
        ["order", "b"],
        "{x",
    )


@given(st.sampled_from(list(WRITTEN.values())), st.text(max_size=20), st.integers(0, 99))
def test_no_reply_is_lost_or_crashes_a_reader(example, text, cut):
    form = format_for(example[0])
    for written in (text, example[1][:cut] + text):
        said, calls = form.parse(written)
        assert calls or said == written


@pytest.mark.parametrize(
    ("calls", "shown"),
    [
        ("", f"<tool_call>\n{CALL}\n</tool_call>"),
        (
            "{% for c in m.tool_calls %}{{ c.function.name }}={{ c.function.arguments.id }}"
            "{% endfor %}",
            "order=A1",
        ),
    ],
)
def test_earlier_calls_reach_the_model_whether_or_not_its_template_spells_them(calls, shown):
    prompter = Prompter(ToyVocabulary(TEMPLATE.replace("CALLS", calls)))
    prompt = prompter.prompt(STEP, tools=[Tool("order", "<end>")])
    assert prompt.text == f"order: <end> <tool_call>[user]A1?[assistant]{shown}[tool]shipped"
    assert END not in prompt.tokens


def test_a_template_with_no_tool_format_halts():
    with pytest.raises(Halt, match="no way to call tools"):
        Prompter(ToyVocabulary("{{ messages }}")).prompt(STEP[:1], tools=[Tool("order")])
