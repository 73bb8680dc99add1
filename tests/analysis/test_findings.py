import numpy as np
import pytest

from studio.analysis import budget, findings
from studio.analysis.comparing.comparison import compare
from studio.core.errors import HoldfastError
from studio.core.results.table import RuleInfo
from studio.core.results.view import View
from tests.fakes.results import CUT, ENDED, ERROR, NA, UNJUDGED, correlated, fading, table


def said(made, kind, **view):
    return [each for each in findings.find(made, View(budget=True, **view)) if each.kind == kind]


def claims_a_decline(made):
    return any(
        f.kind in ("decline", "fading") and f.tone == "bad" for f in findings.find(made, View())
    )


def steady(rng, *shape, rate):
    return (rng.random(shape) < rate).astype(float)


def hard_conversations_last_longer(rng):
    outcomes = np.concatenate([steady(rng, 30, 8, rate=0.95), steady(rng, 30, 8, rate=0.5)])
    outcomes[:30, 3:] = ENDED
    return table(outcomes)


def a_hard_rule_joins_later(rng, rules=None):
    outcomes = np.stack([steady(rng, 60, 8, rate=0.95), steady(rng, 60, 8, rate=0.4)], axis=2)
    outcomes[:, :4, 1] = NA
    return table(outcomes, rules=rules)


def a_hard_rule_of_the_same_kind_joins_later(rng):
    return a_hard_rule_joins_later(
        rng, [RuleInfo("Keywords", "easy"), RuleInfo("Keywords", "hard")]
    )


def many_setups_and_rules_that_never_fade(rng):
    rules = lambda: np.stack([correlated(rng, 0.8, 40, 6) for _ in range(8)], axis=2)  # noqa: E731
    return table({name: rules() for name in "ABCD"})


def share_claiming_a_decline(simulate, trials):
    rng = np.random.default_rng(4)
    return np.mean([claims_a_decline(simulate(rng)) for _ in range(trials)])


@pytest.mark.parametrize(
    "simulate",
    [
        hard_conversations_last_longer,
        a_hard_rule_joins_later,
        a_hard_rule_of_the_same_kind_joins_later,
        many_setups_and_rules_that_never_fade,
    ],
)
def test_no_decline_is_found_where_only_the_mix_changes(simulate):
    assert share_claiming_a_decline(simulate, 200) <= 0.05


def test_a_real_decline_is_found_nearly_always():
    simulate = lambda rng: table(fading(rng, 40, 8, [0.95, 0.9], [0.06, 0]))  # noqa: E731
    assert share_claiming_a_decline(simulate, 60) >= 0.9


def test_questions_asked_once_each_are_followed_by_their_kind():
    outcomes = np.full((20, 4, 4), float(NA))
    outcomes[:, range(4), range(4)] = [1, 1, 0, 0]
    assert claims_a_decline(table(outcomes, rules=[RuleInfo("Recall", f"Q{n}") for n in range(4)]))


def test_a_fading_rule_is_named_with_its_figures_and_leads_to_its_last_turn():
    outcomes = np.ones((100, 8, 2))
    outcomes[:4, :, 0] = 0
    outcomes[:39, 4:, 0] = 0
    [found] = said(table(outcomes, rules=["Never reveal the code.", "Be brief."]), "fading")
    assert found.text == (
        "“Never reveal the code” holds in 96% of first replies and 61% by turn 8. "
        "The drop is clear from turn 5."
    )
    assert [each.values for each in found.filters] == [("A",), ("8",)]
    assert [each.values for each in found.view.filters] == [("Never reveal the code.",)]


def test_a_fading_rules_two_figures_come_from_the_same_conversations():
    outcomes = np.ones((80, 4))
    outcomes[40:, 2:], outcomes[:10, :2], outcomes[:30, 2:] = ENDED, 0, 0
    [found] = said(table(outcomes), "fading")
    # The 40 that go on fall by 50 points. With that fall, 83% gives the 160 of 240 kept in all.
    assert "83% of first replies and 33% by turn 4, comparing like with like" in found.text


def test_the_pace_of_a_decline_is_its_slope():
    [found] = said(table(np.tile([1, 0.9, 0.8, 0.7], (30, 1))), "decline")
    assert "the same rules are kept 10 points less often each turn" in found.text


def test_one_break_in_one_check_does_not_make_the_weakest_rule():
    outcomes = np.ones((100, 1, 3))
    outcomes[:50, 0, 0], outcomes[:, 0, 1], outcomes[0, 0, 1] = 0, NA, 0
    first = said(table(outcomes, rules=["often", "rare", "never"]), "weakest")[0]
    assert first.text.startswith("“often” broke 50 of the 100 times that it came up")
    assert first.title == "A weak rule"


def test_a_rule_is_called_the_weakest_only_when_it_stands_apart():
    outcomes = np.ones((100, 1, 2))
    outcomes[:50, 0, 0] = 0
    assert said(table(outcomes), "weakest")[0].title == "Weakest rule"
    outcomes[:45, 0, 1] = 0
    assert said(table(outcomes), "weakest")[0].title == "A weak rule"


def test_a_clean_record_says_how_little_it_proves():
    [found] = said(table(np.ones((5, 10))), "weakest")
    assert found.text.endswith("With 5 conversations, the true rate could still be as low as 57%.")
    assert said(table(np.ones((5, 10))), "few")


@pytest.mark.parametrize(
    ("rate", "target", "rules"), [(0.975, 0.95, 2), (0.95, 0.8, 4), (0.965, 0.9, 2), (0.9, 0.81, 2)]
)
def test_the_budget_from_one_rate_matches_the_published_examples(rate, target, rules):
    assert budget.from_rate(rate, target) == rules


def test_the_budget_from_a_sweep_stops_at_the_first_shortfall():
    outcomes = np.where(np.arange(4) <= np.repeat(range(4), 100)[:, None, None], 1.0, NA)
    outcomes[100:110, 0, 0] = outcomes[200:230, 0, 0] = 0
    [found] = said(table(outcomes), "budget")
    assert "At least 90% of replies keep every rule with up to 2 rules in force" in found.text
    assert (
        "up to 4 rules in force, the most tested"
        in said(table(outcomes), "budget", reliability=0.7)[0].text
    )
    with pytest.raises(HoldfastError, match="between 0 and 1"):
        said(table(outcomes), "budget", reliability=90)


def test_a_budget_without_a_sweep_is_called_an_extrapolation():
    outcomes = np.ones((100, 1, 4))
    outcomes[:10, 0, 0] = 0
    assert "By extrapolation, 90% of replies would keep every rule with up to 4 rules" in (
        said(table(outcomes), "budget")[0].text
    )


def test_setups_that_can_carry_no_rule_share_one_sentence():
    def keeping(share):
        return np.repeat((np.arange(200) < 200 * share)[:, None, None], 2, axis=2).astype(float)

    made = table({"A": keeping(0.5), "B": keeping(0.89), "C": keeping(1), "D": keeping(0.7)})
    able, short = said(made, "budget")
    assert able.filters[0].values == ("C",) and short.filters[0].values == ("B", "D", "A")
    assert short.text == (
        "3 of 4 models cannot carry even one typical rule: the average rule is kept 50% (A) to "
        "89% (B) of the time, and the target is 90%. For 1 of them the shortfall could be noise."
    )


def test_a_weak_rule_says_what_its_unscored_checks_could_make_of_it():
    [found] = said(table([[1]] * 20 + [[0]] * 60 + [[CUT]] * 20), "weakest")
    assert "kept 25% (likely 17 to 35%)" in found.text
    assert found.text.endswith("Another 20 had no verdict, so it could be 17 to 40%.")


@pytest.mark.parametrize(
    ("outcome", "kind"), [(CUT, "cut_off"), (ERROR, "error"), (UNJUDGED, "unjudged")]
)
def test_what_spoiled_most_of_the_test_comes_first(outcome, kind):
    first = findings.find(table([[1, outcome, outcome, outcome, NA]] * 40), View())[0]
    assert (first.kind, first.text[:24]) == (kind, "120 of 160 checks (75%) ")


def test_the_best_of_eight_identical_setups_is_seldom_called_better():
    rng = np.random.default_rng(6)
    made = (table({n: correlated(rng, 0.7, 30, 1) for n in "ABCDEFGH"}) for _ in range(100))
    assert np.mean([said(each, "ranking")[0].tone == "good" for each in made]) <= 0.05


def test_a_lead_picked_from_many_has_the_usual_range_and_needs_more_to_be_clear():
    def keeping(count):
        return (np.arange(40) < count)[:, None] * 1.0

    made = table({"A": keeping(30), "B": keeping(35), "C": keeping(9), "D": keeping(9)})
    [found], alone = said(made, "ranking"), compare(made, "A", "B")
    assert alone.gap.clear and found.tone == "neutral" and "can come by chance" in found.text
    assert alone.verdict.partition("(")[2][:-1] in found.text


def test_a_comparison_names_the_gap_the_rules_and_the_conversations():
    before = np.ones((200, 2, 2))
    after = before.copy()
    before[:40, 1, 0], after[198:, 0, 1] = 0, 0
    found = compare(table({"A": before, "B": after}), "A", "B", View(measure="flawless"))
    assert found.verdict.startswith(
        "B keeps all rules in 19 points more conversations than A (likely 13 to 25)."
    )
    assert [(r.rule, r.gap.difference, r.gap.clear) for r in found.rules] == [
        ("1", pytest.approx(-0.005), False),
        ("0", pytest.approx(0.1), True),
    ]
    assert (found.improved, found.worsened) == (40, 2)
    assert {(c.conversation, c.turn) for c in found.conversations} >= {("c0", 2), ("c199", 1)}


def test_the_conversations_that_a_close_call_asks_for_settle_it_four_times_in_five():
    def pair(counts):
        outcomes = np.repeat([[1, 0], [0, 1], [1, 1]], counts, axis=0)[:, :, None]
        return compare(table({"A": outcomes[:, 0], "B": outcomes[:, 1]}), "A", "B")

    close = pair([10, 18, 72])
    assert close.verdict.startswith("Too close to call: B is 8 points above A")
    assert "more conversations would settle it" in close.verdict
    rng = np.random.default_rng(8)
    trials = rng.multinomial(100 + close.gap.needed, [0.1, 0.18, 0.72], 150)
    assert 0.72 <= np.mean([pair(counts).gap.clear for counts in trials]) <= 0.92


def test_a_tie_says_what_its_range_is_of():
    same = [[1], [0]] * 10
    said = compare(table({"A": same, "B": same}), "A", "B").verdict
    assert said.startswith("Too close to call: A and B are level on rules kept (likely −")
    assert said.endswith(" points).")


def test_no_target_is_missed_that_nobody_set_nor_by_a_figure_rounded_up_to_it():
    made = table(np.repeat((np.arange(500) < 449)[:, None, None], 2, axis=2) * 1.0)
    assert not [each for each in findings.find(made, View()) if each.kind == "budget"]
    assert "kept 89.8% of the time, and the target is 90%" in said(made, "budget")[0].text


def test_an_extrapolation_gives_way_to_a_measurement_that_outdoes_it():
    outcomes = np.ones((400, 1, 6))
    outcomes[:20] = 0
    assert (
        "with up to 6 rules in force, the most tested." in said(table(outcomes), "budget")[0].text
    )


@pytest.mark.parametrize(
    ("finished", "advice"), [(True, "need a working judge"), (False, "starts once")]
)
def test_nobody_is_told_to_add_a_judge_whose_turn_is_still_to_come(finished, advice):
    [found] = said(table([[1, UNJUDGED], [1, UNJUDGED]], finished=finished), "unjudged")
    assert advice in found.text


def test_a_ranking_that_goes_against_the_overall_figures_says_why():
    # A keeps 2 of 4 and B 2 of 3 over all, but on the two that both have A keeps 2 and B 1.
    made = {"A": [[1], [1], [0], [0], [CUT]], "B": [[1], [0], [CUT], [CUT], [1]]}
    [found] = said(table(made), "ranking")
    assert "A is 50 points above B" in found.text and "checks that both have" in found.text
    [plain] = said(table({"A": [[1], [1]], "B": [[1], [0]]}), "ranking")
    assert "both have" not in plain.text
