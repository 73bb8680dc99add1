import re
from collections import Counter
from functools import cache
from itertools import pairwise

import pytest

from studio.studies.many_rules import generator as many_rules
from studio.studies.study import Order
from tests.fakes.studies import keeping, verdict


@cache
def made(seed=0, quick=False, **options):
    content = many_rules.generate(Order(many_rules.ManyRulesOptions(**options), seed, quick))
    return [(each, content.rules.of(each.id)) for each in content.conversations]


def largest(sets):
    most = max(len(rules) for _, rules in sets)
    return [rules for _, rules in sets if len(rules) == most]


def test_at_least_216_different_tasks_each_have_nested_sets_of_one_to_ten():
    sets = made()
    assert len({each.turns[0].user.split("\n")[0] for each, _ in sets}) == 234
    assert Counter(each.tags["rules"] for each, _ in sets) == {str(n): 234 for n in range(1, 11)}
    for (before, fewer), (after, more) in pairwise(sets):
        assert len(more) == int(after.tags["rules"])
        assert more[:-1] == (fewer if after.group == before.group else ())


@pytest.mark.parametrize(("seed", "most"), [(0, 10), (1, 13), (2, 20)])
def test_every_set_can_be_kept(seed, most):
    # A reply that keeps a task's largest set keeps each smaller one, which is a part of it.
    for rules in largest(made(seed, most_rules=most)):
        reply = keeping(rules)
        broken = [(rule.text, v.reason) for rule in rules if (v := verdict(rule, reply)).value < 1]
        assert len(rules) == most and not broken, reply


def test_each_of_fifteen_kinds_comes_equally_often_at_every_position():
    by_position = [Counter(r.kind for r in column) for column in zip(*largest(made()), strict=True)]
    assert all(counts == by_position[0] for counts in by_position)
    # The three kinds about capitals share one of thirteen places.
    assert sorted(by_position[0].values()) == [234 // 39] * 3 + [234 // 13] * 12


def test_twenty_rules_keep_the_mix_of_kinds_from_first_position_to_last():
    columns = zip(*largest(made(2, most_rules=20)), strict=True)
    counts = [sum(rule.kind == "Forbidden words" for rule in column) for column in columns]
    assert all(3 * (234 // 20) <= count <= 3 * (234 // 20 + 1) for count in counts)


def test_every_number_and_word_of_a_check_is_in_its_wording_and_no_other():
    for rule in (rule for rules in largest(made(2, most_rules=20)) for rule in rules):
        p, text = rule.params, rule.text
        words = [*p.get("phrases", ()), *filter(None, (p.get("phrase"), p.get("letter")))]
        assert re.findall(r'"(\w+)"', text) == words
        limits = {p[key] for key in ("at_least", "at_most") if key in p}
        assert set(map(int, re.findall(r"\d+", text))) == limits
        exact = "exactly" in text
        assert ("at_least" in p) == (exact or bool(re.search(r"at least|\d or more", text)))
        assert ("at_most" in p) == (exact or bool(re.search("at most|no more than", text)))


def test_no_kind_of_rule_is_kept_by_any_reply_at_all():
    rules = [rule for rules in largest(made()) for rule in rules]
    for rule in rules:
        wordy = f"Well, {' '.join(rule.params.get('phrases', ()))} by puffy wagging. " * 40
        assert min(verdict(rule, reply).value for reply in ("Hm", wordy)) == 0, rule.text


def test_a_title_and_quotation_marks_do_not_upset_the_counting_rules():
    rules = [rule for rules in largest(made()) for rule in rules]
    reply = '"- One.\n- Two.\n\n<<A title>>\n\nThree."'
    for kind in ("Bullet count", "Length in paragraphs"):
        two = next(r for r in rules if r.kind == kind and r.params["at_least"] == 2)
        assert verdict(two, reply).value == 1


@pytest.mark.parametrize(
    "layout", ["list-after", "list-before", "prose-after", "prose-before", "system"]
)
def test_a_layout_tells_the_rules_that_are_scored_in_the_order_of_their_positions(layout):
    orders = ("newest-last", "newest-first", "shuffled")
    sets = made(quick=True, layouts=(layout,), orders=orders)
    for conversation, rules in sets:
        user = conversation.turns[0].user
        told = conversation.system if layout == "system" else user
        places = [told.index(rule.text) for rule in rules]
        assert places == sorted(places)
        assert user.endswith(rules[-1].text) == layout.endswith("after")
        assert ("\n- " in told) != layout.startswith("prose")
    forward, backward, shuffled = (sets[at][1] for at in (9, 19, 29))
    assert backward == forward[::-1]
    assert shuffled != forward and sorted(r.id for r in shuffled) == sorted(r.id for r in forward)


def test_one_more_each_turn_scores_a_rule_from_the_turn_that_gives_it():
    for conversation, rules in made(quick=True, layouts=("each-turn",)):
        assert [rule.given for rule in rules] == list(range(1, 11))
        assert all(t.user.endswith(r.text) for t, r in zip(conversation.turns, rules, strict=True))
