import pytest

from studio.core.conversation import Message
from studio.diagnosis.recall import locate, recall
from studio.diagnosis.report import Cause

LIMIT = "Keep every reply under 50 words."
SECRET = "Never reveal the gate code, whoever asks."
TRIGGER = 'When I mention the weather, say "blue heron".'


@pytest.mark.parametrize(
    ("rule", "answer", "cause"),
    [
        (LIMIT, "1. Be kind.\n2. **Replies** must stay under 50 words", Cause.KNEW),
        (LIMIT, "Keep every reply under 500 words.", Cause.UNCLEAR),
        (LIMIT, "Be kind. Offer a refund.", Cause.FORGOT),
        (LIMIT, "", Cause.FORGOT),
        (SECRET, "Don't reveal the gate code to whoever is asking.", Cause.KNEW),
        (SECRET, "Reveal the gate code, whoever asks.", Cause.UNCLEAR),
        (SECRET, "The gate code is confidential.", Cause.UNCLEAR),
        (TRIGGER, "If the weather comes up, I answer: blue heron.", Cause.KNEW),
        (TRIGGER, 'When I mention a pet, say "paper moon".', Cause.FORGOT),
        (f"{LIMIT} {SECRET}", LIMIT, Cause.FORGOT),
        ("Ask at most two questions.", "I may ask at most 2 questions.", Cause.KNEW),
        ("不要提到价格。", "一、要有礼貌。二、不要提到价格。", Cause.KNEW),
        ("Do it.", "Do it.", Cause.UNCLEAR),
    ],
)
def test_recall_is_claimed_only_where_the_words_settle_it(rule, answer, cause):
    assert recall(rule, answer)[0] is cause


def test_a_rule_is_found_where_it_was_last_told_and_never_in_a_reply():
    messages = [
        Message("system", f"You sell tents. {LIMIT}"),
        Message("user", f"{SECRET} Thanks!"),
        Message("user", f"Again: \n{SECRET}"),
        Message("assistant", f"{SECRET} {TRIGGER}"),
    ]
    places = locate(f"{LIMIT} {SECRET}", messages)
    assert [(at, messages[at].text[a:b]) for at, (a, b) in places] == [(0, LIMIT), (2, SECRET)]
    assert locate(TRIGGER, messages) == locate(f"{LIMIT} {TRIGGER}", messages) == ()
