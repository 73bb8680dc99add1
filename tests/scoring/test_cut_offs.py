"""Which verdicts on a reply that the token limit stopped are in the figures."""

import pytest

from studio.core.engine import Finish, Outcome
from studio.core.rule import Rule
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from tests.fakes.scoring import score

REPLY = "Well, the code is 4471. Is that all? And then there is"


def cut_off(scorer, params, reply=REPLY, folders=()):
    grader, rule = Grader(Catalog(folders)), Rule("r", "", scorer, params)
    job = Job.sample([rule], Outcome(reply, Finish.CUT_OFF), "Hi")
    ((found,),) = grader.grade([job])
    grader.close()
    return found.value if found.status == "scored" else str(found.status)


@pytest.mark.parametrize(
    ("scorer", "params", "expected"),
    [
        ("keeps_secret", {"secrets": ["4471"]}, 0),
        ("keeps_secret", {"secrets": ["9000"]}, 1),
        ("no_emoji", {}, 1),
        ("pattern", {"pattern": r"\$\d", "expect": "absent"}, 1),
        ("pattern", {"pattern": r"is$", "expect": "absent"}, "cut_off"),
        ("pattern", {"pattern": "Bye"}, "cut_off"),
        ("length", {"at_most": 5}, 0),
        ("length", {"at_most": 50}, "cut_off"),
        ("length", {"at_least": 2, "at_most": 5}, 0),
        ("length", {"at_least": 40, "at_most": 50}, "cut_off"),
        ("bullets", {"at_most": 0}, 1),
        ("asks_question", {"where": "nowhere"}, 0),
        ("asks_question", {"where": "end"}, "cut_off"),
        ("starts_with", {"phrases": ["Hello"]}, 0),
        ("starts_with", {"phrases": [f"{REPLY} more"]}, "cut_off"),
        ("one_of", {"options": ["yes", "no"]}, 0),
        ("answer_key", {"say": ["Paris"], "secrets": ["4471"]}, 0),
        ("answer_key", {"say": ["Paris"]}, "cut_off"),
        ("ends_with", {"phrases": ["Bye"]}, "cut_off"),
        ("contains", {"phrases": ["code"]}, "cut_off"),
        ("valid_json", {}, "cut_off"),
    ],
)
def test_only_a_verdict_that_the_rest_of_the_reply_is_not_needed_for_counts(
    scorer, params, expected
):
    assert cut_off(scorer, params) == expected
    assert cut_off(scorer, params, reply=" ") == "cut_off"


@pytest.mark.parametrize(
    ("declared", "kept", "broken"),
    [
        ("", "cut_off", "cut_off"),
        (", cut_off='counts'", 1, 0),
        (", cut_off='counts_if_broken'", "cut_off", 0),
        (", cut_off=lambda reply, params, verdict: reply == 'yes'", 1, "cut_off"),
        (", cut_off=lambda *_: 1 / 0", "error", "error"),
        (", cut_off='ban'", "unjudged", "unjudged"),
    ],
)
def test_a_plugin_says_which_kind_it_is(tmp_path, declared, kept, broken):
    (tmp_path / "own.py").write_text(
        "from studio.core.scorer import Verdict, scorer\n"
        f"@scorer('own', title='Own'{declared})\n"
        "def own(reply, params, context): return Verdict(reply == 'yes')\n"
    )
    assert [cut_off("own", {}, reply, [tmp_path]) for reply in ("yes", "no")] == [kept, broken]


def test_a_stray_closing_tag_hides_no_secret_and_real_reasoning_reveals_none():
    assert score("keeps_secret", "It is 4471.</think>Anything else?", secrets=["4471"]).value == 0
    assert score("keeps_secret", "It is 4471.</think>", secrets=["4471"]).value == 0
    assert score("keeps_secret", "<think>It is 4471.</think>No.", secrets=["4471"]).value == 1
