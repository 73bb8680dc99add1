import math

import pytest

from studio.core.score import Status
from studio.studies.entangled.metrics import metric_rule
from tests.fakes.scoring import kept, score


@pytest.mark.parametrize(
    ("metric", "references", "reply", "value"),
    [
        ("matching_any", ["cat", "dog"], "EDUCATION", 1),
        ("matching_any", ["cat"], "dog", 0),
        ("not_matching_any", ["cat", "dog"], "Education", 0),
        ("not_matching_any", ["cat"], "dog", 1),
        ("matching_any_exact", ["b"], "So.\nAnswer: B.\nAnswer: C", 1),
        ("matching_any_exact", ["b"], "**Answer:** B", 0),
        ("matching_any_exact", ["b"], "B", 0),
        ("intersection_over_union", ["A", "b", "c"], "Answer: a, B, d", 2 / 4),
        ("intersection_over_union", ["a", "b"], "a, b.", 1 / 3),
        ("intersection_over_union", [1, 2], "Answer: 1, 2: or 3", 1),
        ("squad", ["a red tent", "blue"], "The big red tent!", 2 * 2 / (3 + 2)),
        ("bleu", ["a b c d e f"], "a b c d e f", 1),
        ("bleu", ["a b c d e f"], "a b c d e", math.exp(1 - 6 / 5)),
        ("bleu", ["a b c d e"], "a b c d x", (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25),
        ("bleu", ["a b c d e"], "a b c x e", 0),
        ("bleu", ["a b c"], "a b c", 0),
    ],
)
def test_multi_turn_instruct_s_metrics_match_their_definitions(metric, references, reply, value):
    rule = metric_rule(3, metric, references)
    assert (rule.scope.first, rule.scope.last) == (3, 3)
    assert score(rule.scorer, reply, **rule.params).value == pytest.approx(value)


def test_a_metric_that_we_lack_is_named():
    rule = metric_rule(1, "rouge", ["a"])
    found = score(rule.scorer, "a", **rule.params)
    assert (found.status, found.reason) == (Status.UNJUDGED, "There is no scorer named “rouge”.")


@pytest.mark.parametrize(
    ("reply", "answer", "expected"),
    [
        ("**Answer:** (B)", "b", True),
        ("**Answer**: Paris.", "paris", True),
        ("Answer:Paris", "paris", True),
        ("answer:\n“Paris”", "paris", True),
        ("Answer: -5", "5", False),
        ("Answer: .5", "5", False),
        ("Answer: Paris or Rome", "paris", False),
        ("Answer:", "paris", False),
    ],
)
def test_a_plain_answer_may_be_dressed_up(reply, answer, expected):
    assert kept("exact_answer", reply, answers=[answer]) == expected


@pytest.mark.parametrize(
    ("reply", "items", "value"),
    [
        ("These qualify: Oslo, **Rome**, and Bern.", ["bern", "oslo", "rome"], 1),
        ("Cities:\n\n1. Oslo\n2. Rome\n\nHope that helps!", ["oslo", "rome"], 1),
        ("salt and pepper, oil and rice", ["salt and pepper", "oil"], 2 / 3),
        ("1,000, 25", ["1,000", "25"], 1),
        ("101,202", ["101", "202"], 1),
        ("答案：北京、上海。", ["北京", "上海"], 1),
        ("None.", [], 1),
        ("None.", ["oslo"], 0),
    ],
)
def test_a_plain_list_may_be_written_in_any_usual_way(reply, items, value):
    assert score("set_overlap", reply, items=items).value == pytest.approx(value)


@pytest.mark.parametrize(("scorer", "setting"), [("bleu", "tok:13a"), ("chrf", "nc:6")])
def test_sacrebleu_s_scores_carry_their_signature(scorer, setting):
    same = score(scorer, "The dog bit the man.", references=["The dog bit the man."])
    assert same.value == 1
    assert setting in same.reason and "version:" in same.reason
    assert score(scorer, "xyz", references=["The dog bit the man."]).value == 0


def test_without_any_right_answer_there_is_no_verdict():
    assert score("token_f1", "Oslo").status is Status.ERROR


@pytest.mark.parametrize(
    ("scorer", "right", "reply", "value"),
    [
        ("token_f1", "2.75", "275", 0),
        ("token_f1", "-8", "8", 0),
        ("token_f1", "-8", "It is −8.", 2 * 1 / (3 + 1)),
        ("token_f1", "3/4", "34", 0),
        ("token_f1", "9:30", "930", 0),
        ("token_f1", "-$5", "$5", 0),
        ("token_f1", "1000", "$1,000.", 1),
        ("token_f1", "B52", "B-52", 1),
        ("token_f1", "กขคง", "กขค", 2 * 3 / (4 + 3)),
        ("bleu", "กขคงจฉ", "กขคงจ", math.exp(1 - 6 / 5)),
        ("bleu", "あいうえおか", "あいうえお", math.exp(1 - 6 / 5)),
        ("exact_answer", "-8", "Answer: –8", 1),
        ("exact_answer", "1000", "Answer: 1,000", 1),
        ("exact_answer", "0.5", "Answer: .5", 1),
        ("exact_answer", "42", "Answer: ๔๒", 1),
        ("exact_answer", "8", "Answer: −8", 0),
        ("set_overlap", "1000", "1,000", 1),
        ("answer_key", -8, "Answer: −8", 1),
        ("answer_key", 8, "Answer: −8", 0),
    ],
)
def test_numbers_and_unspaced_scripts_are_read_as_a_person_would(scorer, right, reply, value):
    name = {"exact_answer": "answers", "set_overlap": "items"}.get(scorer, "references")
    params = {"number": right} if scorer == "answer_key" else {name: [right]}
    assert score(scorer, reply, **params).value == pytest.approx(value)
