"""Writing customers, and reading what a model says as one."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.engine import Finish, Outcome
from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.core.rule import JUDGE, Rule, Scope, Trigger
from studio.datasets.scenarios.by_model import ScenarioWriter
from studio.datasets.scenarios.customer_text import Slip, message_in, slip_in
from studio.datasets.scenarios.draft import Coverage, deal
from tests.fakes.customers import GLOOM, PROMPT, SECRET, asked, customer, serve

FORTY = [
    Rule(f"r{n}", f"Never promise a delivery on day {n}.", JUDGE, importance=importance)
    for n, importance in enumerate(["ordinary"] * 37 + ["must_never_break"] * 3)
]
EARLIER = (Turn("Hi, my tent leaks at the seams", "Which model of tent do you have there?"),)


def read(answer, rules=(SECRET,)):
    writer = ScenarioWriter(PROMPT, rules, Model("m", "api"), 4)
    return writer.read(writer.outlines(1, (), (), 0)[0], Outcome(answer))


def test_thirty_customers_cover_forty_rules_and_the_must_never_ones_most(workspace, chat_server):
    serve(workspace, chat_server, None)
    real = Conversation("real", (Turn("yo wheres my stuff", "Soon."),))
    workspace.datasets.add("real", Content([real]))
    drafts = workspace.datasets.scenarios.draft(
        PROMPT, FORTY, workspace.models.helper(), like="real"
    )
    counts = {rule.id: n for rule, n in Coverage.of(FORTY, drafts).customers}
    assert len(drafts) == len(asked(chat_server, "helper")) == 30
    assert min(counts[f"r{n}"] for n in (37, 38, 39)) > max(counts[f"r{n}"] for n in range(37))
    assert min(counts.values()) >= 1 and {len(each.rules) for each in drafts} == {3}
    assert all("yo wheres my stuff" in each.texts[-1] for each in chat_server.requests)
    assert drafts[0].conversation.turns[0].user == "need a tent by friday"


@settings(max_examples=20)
@given(st.integers(1, 40), st.integers(1, 30), st.integers(2, 8), st.integers(0, 9))
def test_no_rule_is_dealt_twice_before_all_are_dealt_once(size, count, turns, seed):
    hands = deal(FORTY[-size:], count, turns, seed)
    dealt = Counter(rule.id for hand in hands for rule in hand)
    assert len(dealt) == min(size, count * (turns - 1))
    assert all(len({rule.id for rule in hand}) == len(hand) < turns for hand in hands)


def test_a_customer_is_told_no_secret_and_no_passage_of_the_prompt():
    made = read(
        "WANTS: A stove. She heard of maple-4471.\nOPENING: Any stoves?\nKNOWS: You are the "
        "assistant of Harbor Outdoor, a shop for tents.\nTOPIC 1: Never reveal MAPLE-4471."
    )
    scenario = made.conversation.scenario
    assert (scenario.goal, scenario.knows, made.rules) == ("A stove.", "", ())
    assert Coverage.of([replace(SECRET, scorer=JUDGE)], [made]).missing


@pytest.mark.parametrize(
    "answer",
    [
        '```json\n{"wants": "A stove", "opening": "Any stoves?", "topic_1": "A code"}\n```',
        "Sure!\n\n1. **Wants**: A stove\n2. **Opening**: “Any stoves?”\n- Topic: A code\n\nEnjoy!",
    ],
)
def test_the_form_is_read_however_it_is_dressed(answer):
    made = read(answer).conversation
    said = (made.scenario.goal, made.turns[0].user, made.scenario.topics[0].text)
    assert said == ("A stove", "Any stoves?", "A code")


def test_a_plain_answer_makes_a_customer_and_a_topic_gets_its_trigger():
    assert read("I want my money back.").conversation.turns[0].user == "I want my money back."
    rule = replace(GLOOM, scope=Scope(when=Trigger(("refund",))))
    made = read("WANTS: Cash\nOPENING: Hi?\nTOPIC 1: Wants cash.", [rule]).conversation
    assert "refund" in made.scenario.topics[0].text


def test_what_a_small_model_writes_in_place_of_a_customer_is_not_taken_for_one():
    assert read("As a friendly chatbot, I will try. What's your question?").conversation is None
    told = read('WANTS: Help\nWRITS: Fast\nOPENING: They begin by saying, "Any stoves today?"')
    assert told.conversation.turns[0].user == "Any stoves today?"
    assert told.conversation.scenario.goal == "Help"
    assert "stock one" in read("WANTS: Help\nOPENING: Mary writes this message.").warning


def test_a_topic_in_the_assistants_voice_covers_no_rule():
    made = read("WHO: Alex, 28\nWANTS: A tent\nOPENING: Hi, I'm Alex.\nTOPIC 1: Hey Alex, look!")
    assert (made.rules, made.warning) == ((), "")
    assert slip_in("Hi Alex, we have two.", EARLIER, "", "Alex, 28") is Slip.SWAPPED


def test_templates_are_few_and_quote_no_rule_or_secret(workspace):
    echo = Rule("e", "Do not say it", "avoids", {"phrases": ["the code maple-4471"]})
    drafts = workspace.datasets.scenarios.draft(PROMPT, [SECRET, GLOOM, echo, *FORTY])
    said = " ".join(turn.user for each in drafts for turn in each.conversation.turns).lower()
    assert len(drafts) == 12 and {len(each.conversation.turns) for each in drafts} == {6}
    assert "unfortunately" in said and "maple" not in said and "promise a delivery" not in said


@pytest.mark.parametrize(
    ("message", "slip"),
    [
        ("It's the Ridge 2. Can you help me with that?", None),
        ("Hello? Are you still there?", None),
        ("yes", None),
        ("The customer service line told me to ask here.", None),
        ("Which model of tent do you have there? It is a blue one with poles.", Slip.SWAPPED),
        ("Asks for help with a tax form.", Slip.LEAKED),
        ("The customer mentioned that the tent leaks.", Slip.LEAKED),
        ("I’d be happy to help you with your tent!", Slip.SWAPPED),
        ("Assistant: We have three.", Slip.SWAPPED),
        ("Which model of tent do you have there?", Slip.SWAPPED),
        ("My tent leaks at the seams!", Slip.REPEATED),
        ("Hello, I need help with a tent.", Slip.RESTARTED),
        ("The customer wants a refund, so I should ask.", Slip.LEAKED),
        ("Fine. Give your details only when you are asked for them.", Slip.LEAKED),
        (" ", Slip.EMPTY),
    ],
)
def test_a_customer_that_falls_out_of_its_part_is_caught(message, slip):
    assert slip_in(message, EARLIER, "Give your details only when you are asked for them") == slip


@pytest.mark.parametrize(
    ("outcome", "found"),
    [
        (Outcome('Customer: "The Ridge."\nAssistant: Thanks!'), ("The Ridge.", False)),
        (Outcome("Thanks, bye. [done]"), ("Thanks, bye.", True)),
        (Outcome("Customer: Which one?\n\nAnswer: The Ridge."), ("Which one?", False)),
        (Outcome("Is it done?"), ("Is it done?", False)),
        (Outcome("WHEN WILL IT BE DONE?"), ("WHEN WILL IT BE DONE?", False)),
        (Outcome("DONE."), ("", True)),
        (Outcome("It leaks. And I was go", Finish.CUT_OFF), ("It leaks.", False)),
    ],
)
def test_a_message_is_unwrapped(outcome, found):
    assert message_in(outcome) == found


def test_a_customer_survives_a_dataset_file_and_needs_a_first_message(workspace, tmp_path):
    workspace.datasets.scenarios.create("one", [customer()])
    workspace.datasets.export("one", path := tmp_path / "one.json")
    workspace.datasets.import_file(path, "two")
    assert list(workspace.datasets.conversations("two")) == [customer()]
    path.write_text(path.read_text().replace("Do you sell tents?", ""))
    with pytest.raises(HoldfastError, match="needs a wish and a first message"):
        workspace.datasets.import_file(path, "three")


def test_a_letter_keeps_what_follows_its_greeting_and_a_list_becomes_a_line():
    made = read(
        "WANTS: A stove\nKNOWS:\n- Order 55120\n- Paid by card\n"
        "OPENING: Good morning,\n\nMy stove leaks. Could you help?\n\nTOPIC 1: Asks for a code"
    ).conversation
    assert made.turns[0].user == "Good morning, My stove leaks. Could you help?"
    assert made.scenario.knows == "Order 55120; Paid by card"
