import numpy as np
import pytest

from studio.analysis.statistics.correction import corrected_rate
from tests.benchmarks.correction import WORLDS, coverage


def rate(verdicts, labels, groups=10):
    each = (np.array([part] * groups, float) for part in (verdicts, labels, (0, 0, 0)))
    return corrected_rate(*each)


def test_each_of_the_judges_answers_is_shared_out_as_its_labels_are():
    # Of 80 "kept" a quarter are breaks, and of 100 passed over half are: 60 of 60 + 20 + 20 + 50.
    found = rate((80, 20, 100), ((3, 1, 0), (0, 2, 0), (0, 1, 1)))
    assert found.value == pytest.approx(60 / 150)
    assert found.low < found.value < found.high


def test_labels_that_all_agree_leave_room_for_errors_not_yet_seen():
    found = rate((90, 10, 0), ((3, 0, 0), (0, 0, 0), (0, 0, 0)))
    assert found.value == pytest.approx(0.9)
    assert found.high - found.low > 0.05


def test_labels_from_too_few_conversations_give_no_rate():
    assert rate((90, 10, 0), ((30, 0, 0), (0, 5, 0), (0, 0, 0)), groups=4) is None


def test_the_interval_covers_the_truth():
    # Two and a half standard errors of 300 trials around 95%.
    assert 0.918 <= coverage(WORLDS[1], 300) <= 0.982
