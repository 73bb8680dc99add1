"""Prompts as people write them: with titles, headings, lists, wrapping and Word's characters."""

import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.language import variables
from studio.prompts.citations import letters, marks
from studio.prompts.offline import passage_rules, suggest_rules
from tests.benchmarks import outside_prompts

CLINIC = (Path(__file__).parents[1] / "samples" / "prompts" / "clinic.md").read_text("utf-8")


def gist(prompt):
    return [(rule.text, rule.scorer, rule.params, rule.scope) for rule in suggest_rules(prompt)]


def test_the_clinics_prompt_gives_its_right_reading():
    rules = suggest_rules(CLINIC)
    assert [(r.text, r.scorer, *r.params.values(), r.scope.whole) for r in rules] == [
        ("Keep every reply under 60 words.", "length", "words", 59, False),
        ("Do not use emojis.", "no_emoji", False),
        ("Always include your final answer in plain text.", "judge", False),
        ("Never diagnose an illness.", "judge", False),
        ("Never quote a price for surgery.", "judge", False),
        ("Booking: Ask what the visit is for.", "judge", True),
        ("Booking: Offer two times.", "judge", True),
        ("Booking: If the client turns both down, offer to call back.", "judge", False),
        ("Emergencies: Give the number 0113 496 0000.", "contains", ["0113 496 0000"], False),
        ("Hand over to a nurse if the client asks.", "judge", False),
        ("Do not reveal the staff code OTTER-19.", "keeps_secret", ["OTTER-19"], False),
    ]
    assert [rule.id for rule in rules if rule.scope.when] == ["r9"]
    assert {(rule.scope.first, rule.scope.last) for rule in rules} == {(1, -1)}
    assert variables.names(CLINIC) == ("today", "client_name", "pet_name")


@pytest.mark.parametrize(
    "title",
    [
        "# Harbor Outdoor\n",
        "Support assistant v2\n\n",
        "## Instructions\n",
        "**RULES**\n",
        "<rules>\n",
    ],
)
def test_a_title_or_a_general_heading_changes_nothing(support_desk, title):
    prompt = (support_desk / "prompt.txt").read_text("utf-8")
    assert gist(title + prompt) == gist(prompt)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n- ", "\n•\t").replace("\n", "\r\n"),
        lambda text: text.replace("OTTER-19", "OTTER\u201119").replace("60 w", "60\u00a0w"),
        lambda text: text.replace(".", "\\.").replace("-19", "\\-19"),
        lambda text: text.replace("\n", "\\n"),
        lambda text: "\n".join(textwrap.fill(line, 44) for line in text.splitlines()),
    ],
)
def test_it_reads_the_same_however_it_was_saved(saved):
    assert gist(saved(CLINIC)) == gist(CLINIC)
    marked = {key for mark in marks(saved(CLINIC), suggest_rules(CLINIC)) for key in mark.rules}
    assert len(marked) == 11


@pytest.mark.parametrize(
    ("section", "rule", "whole"),
    [
        ('If you are unsure:\n- "Let me check."', 'If you are unsure: "Let me check."', False),
        (
            "Always use this format:\n```\nA: x\n```",
            "Always use this format: ```\nA: x\n```",
            False,
        ),
        ('## Call flow\n### 1. Greeting\n"Hi there!"', 'Greeting: "Hi there!"', True),
        ("## Steps\n### 2. Delivery\n- Take the address.", "Delivery: Take the address.", True),
        ("# Airline policy\nBe kind.\n## Background\nWe fly daily.", "Be kind.", False),
        ("Before booking, get a clear yes.", "Before booking, get a clear yes.", True),
        ("You are patient, warm and brief.", "You are patient, warm and brief.", False),
        (
            "<tools>\n- none\n</tools>\n| Case | Action |\n|-|-|\n| Fraud | Transfer the call |",
            "Fraud: Transfer the call.",
            False,
        ),
    ],
)
def test_a_sentence_keeps_what_governs_it_and_what_it_points_to(section, rule, whole):
    found = suggest_rules(f"You are a bot.\n\n{section}")
    assert [(each.text, each.scope.whole) for each in found] == [(rule, whole)]


def test_a_passage_that_was_left_out_keeps_its_heading_as_a_rule():
    left_out = {
        CLINIC[m.start : m.end]: m for m in marks(CLINIC, suggest_rules(CLINIC)) if not m.rules
    }
    [rule] = passage_rules(CLINIC, [left_out["We are not open at night."].passage])
    assert rule.text == "Emergencies: We are not open at night."


@given(st.lists(st.sampled_from(CLINIC.splitlines()) | st.text(max_size=8), max_size=12))
def test_every_cite_is_in_the_prompt_and_marks_never_overlap(lines):
    prompt = "\n".join(lines)
    rules = suggest_rules(prompt)
    assert all(letters(cite) in letters(prompt) for rule in rules for cite in rule.cites)
    ends = [at for mark in marks(prompt, rules) for at in (mark.start, mark.end)]
    assert ends == sorted(ends)


def test_realguardrails_rules_and_ban_lists_are_found(public_data):
    found = outside_prompts.guardrails(public_data)
    assert found.ban_lists >= 7 and not found.missed_lists
    assert len(found.missed) <= 0.1 * found.annotated, found.missed
    assert len(found.no_rules) <= 0.1 * found.suggested, found.no_rules
