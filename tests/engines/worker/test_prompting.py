import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.conversation import Message
from studio.core.errors import HoldfastError
from studio.engines.worker.prompting import ALTERNATED, LITERAL, NO_SYSTEM, NO_TEMPLATE, Prompter
from studio.engines.worker.reasoning_switch import ALWAYS_ON, NO_SETTING, ON_OR_OFF
from tests.fakes.toy_decoder import END, ToyVocabulary

EACH = "{% for m in messages %}BODY{% endfor %}"
SAY = "[{{ m.role }}]{{ m.content }}<end>"
REFUSES_SYSTEM = "{% if m.role == 'system' %}{{ raise_exception('no system') }}{% endif %}" + SAY
DROPS_SYSTEM = "{% if m.role != 'system' %}" + SAY + "{% endif %}"
STRICT = (
    "{% if (m.role == 'user') != loop.index is odd %}{{ raise_exception('') }}{% endif %}" + SAY
)
CHAT = (Message("system", "Be brief."), Message("user", "Hi"))


def prompter(body=SAY, **options):
    return Prompter(ToyVocabulary(EACH.replace("BODY", body)), **options)


def test_a_template_with_a_system_role_is_used_as_it_is():
    prompt = prompter().prompt(CHAT)
    assert (prompt.text, prompt.notes) == ("[system]Be brief.<end>[user]Hi<end>", ())


@pytest.mark.parametrize("body", [REFUSES_SYSTEM, DROPS_SYSTEM, STRICT])
def test_a_system_prompt_with_no_role_moves_to_the_user_and_is_reported(body):
    prompt = prompter(body).prompt(CHAT)
    assert (prompt.text, prompt.notes) == ("[user]Be brief.\n\nHi<end>", (NO_SYSTEM,))


def test_a_dropped_system_prompt_is_noticed_though_its_words_occur_elsewhere():
    prompt = prompter(DROPS_SYSTEM).prompt([Message("system", "Hi"), Message("user", "Hi there")])
    assert (prompt.text, prompt.notes) == ("[user]Hi\n\nHi there<end>", (NO_SYSTEM,))


def test_a_reminder_that_the_template_would_drop_is_kept_though_it_repeats_the_prompt():
    body = "{% if m.role != 'system' or loop.first %}" + SAY + "{% endif %}"
    prompt = prompter(body).prompt([*CHAT, Message("assistant", "Yes"), *CHAT])
    assert prompt.text.count("Be brief.") == 2


def test_a_greeting_survives_a_template_in_which_the_user_must_begin():
    prompt = prompter(STRICT).prompt([Message("assistant", "Welcome"), CHAT[1]])
    assert prompt.text == "[user]<end>[assistant]Welcome<end>[user]Hi<end>"
    assert prompt.notes == (ALTERNATED,)


def test_a_template_that_loses_history_is_refused():
    forgetful = prompter("{% if loop.last %}" + SAY + "{% endif %}")
    with pytest.raises(HoldfastError, match="leaves out a message"):
        forgetful.prompt([CHAT[1], Message("assistant", "Yes"), Message("user", "More")])


@given(st.lists(st.sampled_from(["<end>", "<", "end>", "a", "\U0010fff0", "0", "\U0010fff1"])))
def test_text_never_becomes_a_control_token(parts):
    text = "".join(parts)
    prompt = prompter().prompt([Message("user", text)])
    assert prompt.tokens == [*f"[user]{text}".encode(), END]
    assert "<end>" not in text or prompt.notes == (LITERAL,)


def test_a_model_with_no_template_continues_plain_text():
    plain = Prompter(ToyVocabulary(None))
    assert plain.prompt(CHAT[1:]).text == "Hi"
    assert plain.prompt(CHAT).text == "Be brief.\n\nUser: Hi\n\nAssistant:"
    assert plain.prompt(CHAT).notes == (NO_TEMPLATE,)


def test_a_choice_is_not_asked_in_the_middle_of_reasoning():
    assert prompter(SAY + "<think>").prompt(CHAT[1:], at_once=True).text.endswith("</think>\n\n")


ON_UNLESS = "{{ 'off' if enable_thinking is false else 'on' }}"
OFF_UNLESS = "{{ 'on' if enable_thinking else 'off' }}"
GRADED = "{{ reasoning_effort | default('medium') }}"
TWO_WORDS = (
    "{% set e = reasoning_effort | default('none') %}"
    "{{ e if e in ('none', 'high') else raise_exception('no such effort') }}"
)


@pytest.mark.parametrize(
    ("switch", "effort", "written", "sent", "notes"),
    [
        (ON_UNLESS, "none", "off", {"reasoning_effort": "none"}, ()),
        (ON_UNLESS, "low", "on", {"thinking": True}, (ON_OR_OFF,)),
        (OFF_UNLESS, "high", "on", {"thinking": True}, (ON_OR_OFF,)),
        (OFF_UNLESS, "", "off", {}, ()),
        ("{{ 'on' if thinking else 'off' }}", "high", "on", {"thinking": True}, (ON_OR_OFF,)),
        (GRADED, "low", "low", {"reasoning_effort": "low"}, ()),
        (GRADED, "medium", "medium", {"reasoning_effort": "medium"}, ()),
        (GRADED, "none", "medium", {}, (ALWAYS_ON,)),
        (TWO_WORDS, "none", "none", {"reasoning_effort": "none"}, ()),
        (TWO_WORDS, "high", "high", {"reasoning_effort": "high"}, ()),
        ("{# reasoning_effort, enable_thinking #}", "high", "", {}, (NO_SETTING,)),
        ("", "none", "", {}, (NO_SETTING,)),
    ],
)
def test_an_effort_is_on_record_only_where_it_changes_the_prompt(
    switch, effort, written, sent, notes
):
    prompt = prompter(SAY + switch).prompt(CHAT[1:], effort=effort)
    assert (prompt.text, prompt.settings, prompt.notes) == (f"[user]Hi<end>{written}", sent, notes)


def test_a_template_that_reads_only_parts_is_given_them():
    body = "[{{ m.role }}]{% for part in m.content %}{{ part.text }}{% endfor %}"
    prompt = prompter(body).prompt(CHAT)
    assert (prompt.text, prompt.notes) == ("[system]Be brief.[user]Hi", ())


def test_repeatable_mode_stops_the_calendar():
    dated = prompter("{{ strftime_now('%Y-%m-%d') }}" + SAY, repeatable=True)
    assert dated.prompt(CHAT[1:]).text.startswith("2025-01-01")
