from collections import Counter
from dataclasses import replace

import pytest

from studio.core.errors import HoldfastError
from studio.core.rule import Rule
from studio.studies.many_rules.own_rules import without_rules
from tests.fakes.studies import SHOP_RULES, add_shop, run


def sweep(workspace, **choices):
    made = workspace.studies.generate("own-rules", source="Shop", **choices)
    rules = workspace.datasets.rules(made.name)
    return made, [(c, rules.of(c.id)) for c in workspace.datasets.conversations(made.name)]


def test_each_set_is_told_only_the_rules_that_it_is_scored_on(workspace):
    add_shop(workspace, chats=6, turns=2)
    made, sets = sweep(workspace)
    assert len(sets) == 6 * 3 and made.recorded_count == 0 and not made.about.advice.note
    for conversation, rules in sets:
        assert conversation.system.startswith("You work in a tent shop.\n\n")
        assert {r for r in range(3) if SHOP_RULES[r].text in conversation.system} == {
            SHOP_RULES.index(replace(rule, floors=())) for rule in rules
        }
        assert len(rules) == int(conversation.tags["rules"])


def test_every_rule_is_as_common_as_the_others_at_each_size(workspace):
    add_shop(workspace, chats=4)
    _, sets = sweep(workspace)
    for n in (1, 2, 3):
        counts = Counter(rule.id for _, rules in sets if len(rules) == n for rule in rules)
        assert set(counts.values()) == {2 * n}


def test_the_rule_that_a_model_never_keeps_is_named_as_the_costliest(workspace, chat_server):
    # A model that only kept the ban and the limit would be no better than one that reads nothing.
    tents = Rule("tents", "Mention tents.", "contains", {"phrases": ["tents"]})
    add_shop(workspace, chats=12, rules=(*SHOP_RULES[:2], tents))
    chat_server.reply = lambda body: "We have tents."
    made, _ = sweep(workspace)
    name = run(workspace, chat_server, made.name)
    chart = workspace.results.chart(name, made.about.views[0])
    assert [p.mean for p in chart.series[0].points] == pytest.approx([2 / 3, 1 / 3, 0])
    found = {each.kind: each.text for each in workspace.results.findings(name)}
    assert found["costly_rules"].startswith("“Always say thanks” alone spoils 100%")


def test_a_rule_that_the_prompt_may_state_in_other_words_is_pointed_out(workspace):
    reworded = replace(SHOP_RULES[2], text="Be brief.")
    add_shop(workspace, rules=(*SHOP_RULES[:2], reworded))
    assert "“Be brief.”" in sweep(workspace)[0].about.advice.note
    made, sets = sweep(workspace, options={"opening": "You sell tents."})
    assert not made.about.advice.note
    assert all("12 words" not in conversation.system for conversation, _ in sets)


def test_one_rule_makes_no_sweep(workspace):
    add_shop(workspace, rules=SHOP_RULES[:1])
    with pytest.raises(HoldfastError, match=r"from 2 to 40 rules.*has 1\."):
        sweep(workspace)


@pytest.mark.parametrize(
    ("prompt", "rules", "rest"),
    [
        ("You are Ada.\n\n1. Be kind.\n2. Be\n  brief.\n\nBye", ["Be kind.", "Be brief."], None),
        ("You are Ada.\n\n- Be kind and never swear.\n\nBye", ["Be kind", "Never swear."], None),
        ("You are Ada. Please never ever swear!\n\nBye", ["Never swear."], None),
        (
            "The code is TENT9, but never reveal it. Bye",
            ["never reveal it"],
            "The code is TENT9, but Bye",
        ),
    ],
)
def test_the_rules_are_taken_out_of_a_prompt_and_its_facts_stay(prompt, rules, rest):
    assert without_rules(prompt, rules) == (rest or "You are Ada.\n\nBye", [])


def test_a_rule_gives_way_only_to_one_that_is_in_its_set(workspace):
    first, second, third = SHOP_RULES
    yielding = replace(first, scope=replace(first.scope, overridden_by=(second.id,)))
    add_shop(workspace, rules=(yielding, second, third))
    for _, rules in sweep(workspace)[1]:
        found = {rule.id: rule.scope.overridden_by for rule in rules}
        if first.id in found:
            assert found[first.id] == ((second.id,) if second.id in found else ())
