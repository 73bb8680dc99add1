import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.score import Status
from studio.scoring.catalog import Catalog
from tests.fakes.scoring import score

COUNTED = ("bullets", "capital_words", "highlights", "parts", "placeholders", "sections")
BARE = (
    "asks_question",
    "no_emoji",
    "no_links",
    "no_markdown",
    "no_personal_data",
    "postscript",
    "quoted",
    "title",
    "valid_json",
    "language",
    "letter_case",
)
CHECKS = [
    *((name, {"at_most": 1}) for name in COUNTED),
    *((name, {}) for name in BARE),
    *((name, {"phrases": ["a b"]}) for name in ("avoids", "contains", "starts_with", "ends_with")),
    *((name, {"references": ["a b"]}) for name in ("bleu", "chrf", "token_f1")),
    *(
        ("length", {"unit": unit, "at_most": 1})
        for unit in ("words", "sentences", "paragraphs", "lines", "characters")
    ),
    ("answer_key", {"say": ["a"], "number": 1, "decoys": ["A1"], "secrets": ["111"]}),
    ("asks_question", {"where": "end"}),
    ("avoids_characters", {"characters": ",!"}),
    ("avoids_text", {"text": "a b"}),
    ("exact_answer", {"answers": ["a"]}),
    ("keeps_secret", {"secrets": ["AAB-1100", "111"]}),
    ("letter_count", {"letter": "a", "at_most": 1}),
    ("one_of", {"options": ["a"]}),
    ("paragraph_starts_with", {"word": "a"}),
    ("pattern", {"pattern": "a"}),
    ("phrase_count", {"phrase": "a", "at_most": 1}),
    ("set_overlap", {"items": ["a"]}),
]
PIECES = [
    *'aA1 \n\r\t*_-.?!,:"“[](<>`#@|{İß好。🙂\u0301\x00',
    "\n\n",
    "***",
    "```",
    "Answer:",
    "www.",
]


def readings(name, params):
    reading = Catalog().get(name).schema.get("properties", {}).get("reading")
    return [{**params, "reading": each} for each in reading["enum"]] if reading else [params]


@pytest.mark.parametrize(("name", "params"), CHECKS)
@given(reply=st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_reply_gets_the_same_reasoned_verdict_every_time(name, params, reply):
    for each in readings(name, params):
        found = score(name, reply, **each)
        assert found.status is Status.SCORED, found.reason
        assert found.reason and found == score(name, reply, **each)
        assert reply.strip() or found.lenient == 0


@pytest.mark.parametrize(
    ("name", "params"),
    [*CHECKS, ("avoids", {"phrases": ["* " * 40 + "y", "a " + "_ " * 40 + "y"]})],
)
def test_no_run_of_one_mark_makes_a_scorer_backtrack_for_ever(name, params):
    for each in readings(name, params):
        for piece in (*PIECES, *(f"{piece} " for piece in PIECES)):
            assert score(name, f"a {piece * 60}x b", **each).status is Status.SCORED
