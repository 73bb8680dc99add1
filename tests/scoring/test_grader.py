from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from studio.core.conversation import Aside, Conversation, Turn
from studio.core.engine import Finish, Outcome
from studio.core.rule import Rule, Scope, Trigger
from studio.core.score import Status
from studio.core.transcript import Transcript
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from studio.scoring.sandbox import Limits
from tests.fakes.scoring import marked, write_plugin

CHAT = Transcript.of(
    Conversation("c", (Turn("Hi", "Hello"), Turn("More", "Yes", (Aside("recall", "Which?"),))))
)
BAN = {"phrases": ["sorry"]}
RULES = (
    Rule("ban", "", "avoids", BAN),
    Rule("later", "", "avoids", BAN, Scope(first=2)),
    Rule("tone", "", "judge"),
    Rule("maybe", "", "avoids", BAN, Scope(when=Trigger(question="Upset?"))),
    Rule("lacking", "", "rhymes"),
    Rule("unfilled", "", "avoids"),
)


@pytest.fixture
def grader(tmp_path):
    made = Grader(Catalog([tmp_path], Limits(check=3, after_hang=0.5, strikes=2)))
    yield made
    made.close()


def own(grader, *replies):
    """The scores of the plugin `own` beside those of a built-in."""
    rules = (Rule("own", "", "own"), RULES[0])
    rows = grader.grade([Job(CHAT, rules, 1, Outcome(reply)) for reply in replies])
    assert all(row[1].value == 1 for row in rows)
    return [row[0] for row in rows]


@pytest.mark.parametrize(
    ("outcome", "first", "value", "others"),
    [
        (Outcome("Fine", reasoning="sorry"), "scored", 1, "unjudged unjudged unjudged error"),
        (Outcome(" \n"), "scored", 0, "unjudged unjudged unjudged error"),
        (Outcome("sorry", Finish.CUT_OFF), "scored", 0, "unjudged unjudged unjudged error"),
        (Outcome("", Finish.CUT_OFF), "cut_off", 0, "unjudged unjudged unjudged error"),
        (Outcome("Fine", Finish.CUT_OFF), "scored", 1, "unjudged unjudged unjudged error"),
        (Outcome("", Finish.OVERFLOW), "overflow", None, "overflow " * 4),
        (Outcome("Fine", Finish.ERROR), "error", None, "error " * 4),
        (Outcome("", Finish.NO_REPLY), "no_reply", None, "no_reply " * 4),
    ],
)
def test_each_kind_of_outcome_gets_its_status(grader, outcome, first, value, others):
    (row,) = grader.grade([Job(CHAT, RULES, 1, outcome)])
    assert [score.status for score in row] == [first, "not_applicable", *others.split()]
    assert [(score.value, score.lenient) for score in row] == [(value, value)] + [(None, None)] * 5


def test_what_is_missing_is_named(grader):
    (row,) = grader.grade([Job(CHAT, RULES, 1, Outcome("Fine"))])
    assert "“rhymes”" in row[4].reason
    assert "Fill in “Words or phrases”" in row[5].reason


def test_a_judge_s_answer_settles_the_scope_of_its_own_job_only(grader):
    jobs = [Job(CHAT, RULES, 1, Outcome("x"), answers={("Upset?", 1): a}) for a in (True, False)]
    assert [row[3].status for row in grader.grade(jobs)] == ["scored", "not_applicable"]


def test_a_sample_s_reasoning_is_not_scored_and_its_spans_hold():
    assert marked("avoids", "<think>sorry</think> So Sorry", **BAN) == ["Sorry"]


def test_a_scorer_is_told_the_live_history_and_an_aside_s_question(grader, tmp_path):
    body = "return Verdict(1, '|'.join([m.text for m in context.history] + [context.user]))"
    write_plugin(tmp_path, "own", body)
    rules = (Rule("a", "", "own"), Rule("b", "", "own", scope=Scope(aside="recall")))
    turns = tuple(replace(turn, reply=f"R{n}") for n, turn in enumerate(CHAT.turns, 1))
    said = replace(CHAT, turns=turns, system="S")
    jobs = [Job(said, rules, 2, Outcome("x"), aside) for aside in ("", "recall")]
    reasons = [[score.reason for score in row] for row in grader.grade(jobs)]
    assert reasons == [["S|Hi|R1|More"], ["S|Hi|R1|More|R2|Which?"]]


def test_a_plugin_s_fault_costs_only_that_reply(grader, tmp_path):
    write_plugin(tmp_path, "own", "print('noise', flush=True)\nreturn eval(reply)")
    faults = {
        "1 / 0": "ZeroDivisionError",
        "sys.exit(3)": "SystemExit",
        "input()": "EOFError",
        "os._exit(1)": "crashed",
        "None": "not a Verdict",
        "Verdict(7)": "from 0 to 1",
        "Verdict(float('nan'))": "from 0 to 1",
        "Verdict('yes')": "from 0 to 1",
        "Verdict(1, spans=[3])": "no usable verdict",
        "time.sleep(60)": "did not finish",
    }
    good = "Verdict(0.5, '\\ud800', [(-4, 2), (900, 901)])"
    scores = own(grader, *(reply for fault in faults for reply in (fault, good)))
    for found, cause in zip(scores[::2], faults.values(), strict=True):
        assert (found.status, found.value) == (Status.ERROR, None)
        assert cause in found.reason
    assert {(s.value, s.reason, s.spans) for s in scores[1::2]} == {(0.5, "\ufffd", ((0, 2),))}


def test_a_plugin_that_always_hangs_is_left_out_until_it_is_mended(grader, tmp_path):
    calls = tmp_path / "calls"
    write_plugin(tmp_path, "own", f"open({str(calls)!r}, 'a').write('x')\nwhile True: pass")
    scores = own(grader, *["Fine"] * 50) + own(grader, "Fine")
    assert {score.status for score in scores} == {Status.ERROR}
    assert calls.read_text() == "xx"
    write_plugin(tmp_path, "own", "return Verdict(True)")
    assert own(grader, "Fine")[0].value == 1


def test_threads_that_grade_at_once_each_get_their_own_verdicts(grader, tmp_path):
    write_plugin(tmp_path, "own", "return Verdict(1, reply)")
    batches = [[f"{thread}.{n}" for n in range(30)] for thread in range(6)]
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda batch: [s.reason for s in own(grader, *batch)], batches)
        assert list(found) == batches
