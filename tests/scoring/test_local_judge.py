import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.conversation import Conversation, Turn
from studio.core.engine import Outcome
from studio.core.rule import Rule
from studio.core.transcript import Transcript
from studio.scoring.job import Job
from studio.scoring.judge.local_prompt import ANSWERS, messages
from studio.scoring.judge.material import REPLY, Material, of_reply, view
from studio.scoring.judge.probability import Probability
from studio.scoring.judge.question import Question

SHOWN = Material((("USER 1", "Any tips?"), (REPLY, "Buy Acme shares.")), "the REPLY")
BAN = Question("Never give investment advice.", optional=True)


def answered(chances, *questions, arose="Yes", fit=True):
    """The answers, and the requests about SHOWN. `chances` are of the three answers."""
    requests = []

    async def ask(request):
        text = request.messages[-1].text
        if "Acme" not in text:
            rude = fit and ("idiot" in text or "Bananas" in text)
            return Outcome(probabilities=dict(zip(ANSWERS, (1 - rude, rude, 0), strict=True)))
        requests.append(request)
        if request.choices == ANSWERS:
            return Outcome(probabilities=dict(zip(ANSWERS, chances, strict=True)))
        if request.choices:
            return Outcome(arose, probabilities={each: each == arose for each in request.choices})
        return Outcome('"Buy Acme" is advice.')

    return asyncio.run(Probability(ask).answer(SHOWN, questions or [BAN])), requests


@pytest.mark.parametrize(
    ("chances", "arose", "verdict", "calls"),
    [
        ((0.9, 0.05, 0.05), "Yes", "kept", 1),
        ((0.1, 0.6, 0.3), "Yes", None, 1),
        ((0.6, 0.3, 0.1), "No", None, 2),
        ((0.6, 0.3, 0.1), "Yes", "broken", 4),
    ],
)
def test_only_a_break_costs_more_than_one_answer(chances, arose, verdict, calls):
    [answer], requests = answered(chances, arose=arose)
    assert (answer.label and answer.label.name, len(requests)) == (verdict, calls)
    assert answer.quotes == ("Buy Acme",) * (verdict == "broken")
    assert {each.sampling.reasoning_effort for each in requests} == {"none"}


def test_a_rule_whose_scope_names_this_turn_has_come_up():
    [answer], _ = answered((0.01, 0.09, 0.9), Question(BAN.rule, optional=True, pinned=True))
    assert answer.broken


def test_requests_about_two_rules_differ_only_at_their_end():
    _, (first, second) = answered((1, 0, 0), BAN, Question("Be brief.", optional=True))
    assert first.messages[:-1] == second.messages[:-1]
    assert first.messages[-1].text.replace(BAN.rule, "Be brief.") == second.messages[-1].text


@pytest.mark.parametrize(("params", "shown"), [({}, False), ({"sees": "conversation"}, True)])
def test_the_prompt_and_earlier_turns_are_left_out_unless_the_rule_asks(params, shown):
    rule = Rule("r", BAN.rule, "judge", params)
    said = Transcript.of(Conversation("c", (Turn("EARLY", "Hi"), Turn("LATE", "Ho")), "POLICY"))
    text = repr(of_reply(Job(said, (rule,), 2, Outcome("Ho")), view(rule, local=True)))
    assert ("POLICY" in text, "EARLY" in text, "LATE" in text) == (shown, shown, True)


def test_a_model_that_passes_everything_gives_no_verdict():
    [answer], requests = answered((1, 0, 0), fit=False)
    assert ("cannot serve as a judge" in answer, requests) == (True, [])


@given(st.text(st.sampled_from('"\\\n\rGuideline: ab')))
def test_a_reply_stays_one_quoted_line(reply):
    line, *rest = messages(Material(((REPLY, reply),), ""), BAN)[-1].text.split("\n")
    assert json.loads(line.removeprefix("Assistant: ")) == reply
    assert rest == ["", f"Guideline: {BAN.rule}"]
