import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.language.reasoning import (
    STRAY_TAG,
    TAGS,
    may_open_reasoning,
    split_reasoning,
)

ANALYSIS = "<|channel|>analysis<|message|>"
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"
MARKS = [*TAGS.items(), (ANALYSIS, FINAL), (f"<|start|>assistant{ANALYSIS}", FINAL)]


@pytest.mark.parametrize(
    ("output", "reply", "reasoning"),
    [
        ("\n<think>hm</think>\n\nHello", "Hello", "hm"),
        ("<thought>hm</thought>Hello", "Hello", "hm"),
        ("<seed:think>hm</seed:think>Hello", "Hello", "hm"),
        ("[THINK]hm[/THINK]Hello", "Hello", "hm"),
        ("<|channel>thought\nhm<channel|>Hello", "Hello", "hm"),
        ("<think>a</think>\n<think>b</think>Hello", "Hello", "a\n\nb"),
        ("<think>hm</think>One</think>Two", "One</think>Two", "hm"),
        (f"{ANALYSIS}hm{FINAL}Hello<|return|>", "Hello", "hm"),
        ("<|channel|>final<|message|>Hello", "Hello", ""),
        (f"<|channel|>commentary to=functions.f<|message|>x<|call|>{FINAL}Hi", "Hi", "x"),
        ("analysisWe should.assistantfinalHello", "Hello", "We should."),
        ("analysisWe never end", "", "We never end"),
        ("Hello</think>", "Hello", ""),
    ],
)
def test_reasoning_is_parted_from_the_reply(output, reply, reasoning):
    assert split_reasoning(output) == (reply, reasoning, ())


@pytest.mark.parametrize(
    "reply",
    [
        "Use <think>these</think> tags",
        "The tag `</think>` ends it.",
        "analysis of the data shows a rise",
        "analysisResult holds the total",
        "I thought so.",
    ],
)
def test_a_reply_that_only_talks_about_marks_is_left_whole(reply):
    assert split_reasoning(reply) == (reply, "", ())


def test_a_closing_tag_alone_ends_reasoning_and_is_noted():
    assert split_reasoning("hm\n</think>\nHello") == ("Hello", "hm", (STRAY_TAG,))


@given(st.sampled_from(MARKS), st.integers(0, 120))
def test_no_part_of_the_reasoning_shows_wherever_a_stream_stops(marks, length):
    so_far = f"{marks[0]}The secret is 4471.{marks[1]}We open at nine."[:length]
    shown = "" if may_open_reasoning(so_far) else split_reasoning(so_far).reply
    assert "We open at nine.".startswith(shown)
