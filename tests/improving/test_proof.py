import numpy as np
import pytest

from studio.core.results.table import RuleInfo
from studio.improving.proof import alpha_of, judged
from tests.benchmarks.fixing import called_better
from tests.fakes.results import ERROR, table


def verdict(old, new, attempt=1, rules=("target", "other")):
    """Each side gives how many of 30 conversations keep each rule."""
    sides = ((np.arange(30)[:, None, None] < np.array(each)) * 1.0 for each in (old, new))
    return judged(table(dict(zip("AB", sides, strict=True)), rules=rules), "target", attempt)


def test_all_attempts_together_are_fooled_under_one_time_in_twenty():
    assert sum(alpha_of(n) / 2 for n in range(1, 10_000)) == pytest.approx(
        0.025 * np.pi**2 / 6, abs=1e-5
    )


def test_idle_candidates_are_rarely_called_better():
    rng = np.random.default_rng(0)
    assert 0 < called_better(rng, 1000, 20, 2, 4) <= 50


def test_a_gain_that_passes_at_first_does_not_at_the_tenth_try():
    assert [verdict((10, 30), (17, 30), n).verdict for n in (1, 10)] == ["better", "unproven"]


def test_a_small_gain_says_how_many_more_it_would_take():
    found = verdict((10, 30), (13, 30))
    assert found.verdict == "unproven" and f"about {found.needed} more conv" in found.sentence


def test_a_rule_that_suffered_is_named_and_stands_in_the_way():
    assert [(v.verdict, v.suffered) for v in (verdict((5, 30), (n, 18)) for n in (30, 6))] == [
        ("unproven", ("other",)),
        ("worse", ("other",)),
    ]


def test_one_new_break_of_a_starred_rule_stands_in_the_way():
    starred = RuleInfo("other", "other", must_never_break=True)
    assert verdict((5, 30), (30, 29), rules=("target", starred)).verdict == "unproven"


def test_failing_to_answer_the_hard_ones_is_no_gain():
    old, new = np.repeat([0.0, 1.0], [10, 20])[:, None], np.repeat([1.0, ERROR], [10, 20])[:, None]
    assert judged(table({"A": old, "B": new}), "").verdict == "unproven"
