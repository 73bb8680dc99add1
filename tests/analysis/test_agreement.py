import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.analysis.statistics.agreement import kappa


def of_table(yes_yes, yes_no, no_yes, no_no, copies=1):
    pairs = ["yy"] * yes_yes + ["yn"] * yes_no + ["ny"] * no_yes + ["nn"] * no_no
    clusters = [str(index) for index in range(len(pairs))] * copies
    return kappa(*zip(*pairs * copies, strict=True), clusters)


def test_kappa_is_agreement_beyond_chance():
    # Observed 35/50; chance .5 * .6 + .5 * .4 = .5.
    assert of_table(20, 5, 10, 15).value == pytest.approx((0.7 - 0.5) / (1 - 0.5))


def test_thirty_agreeing_labels_do_not_prove_perfect_agreement():
    found = of_table(15, 0, 0, 15)
    assert found.value == found.high == 1
    assert 0.6 < found.low < 0.9


def test_raters_who_only_ever_say_one_thing_have_no_kappa():
    assert of_table(30, 0, 0, 0) is None


def test_repeating_a_conversations_labels_does_not_narrow_the_interval():
    once, tenfold = of_table(20, 5, 10, 15), of_table(20, 5, 10, 15, copies=10)
    assert tenfold.high - tenfold.low >= 0.95 * (once.high - once.low)


@pytest.mark.parametrize("shares", [(0.4, 0.1, 0.1, 0.4), (0.8, 0.05, 0.05, 0.1)])
def test_the_interval_holds_the_true_kappa_about_nineteen_times_in_twenty(shares):
    yes = shares[0] + shares[1]
    chance = yes**2 + (1 - yes) ** 2
    true = (shares[0] + shares[3] - chance) / (1 - chance)
    found = [of_table(*t) for t in np.random.default_rng(1).multinomial(30, shares, size=300)]
    assert np.mean([each.low <= true <= each.high for each in found if each]) >= 0.92


@given(st.lists(st.tuples(*[st.sampled_from("abc")] * 3), min_size=1, max_size=40))
def test_kappa_lies_in_its_interval_and_between_minus_one_and_one(rows):
    first, second, clusters = zip(*rows, strict=True)
    if found := kappa(first, second, clusters):
        assert -1 - 1e-9 <= found.low <= found.value <= found.high <= 1 + 1e-9
        assert kappa(second, first, clusters).value == pytest.approx(found.value)
