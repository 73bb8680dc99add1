import pytest

from studio.core.language.text import dollars, well_formed


def test_a_split_surrogate_pair_is_joined_and_a_lone_one_replaced():
    assert well_formed("\ud83d\ude42 é \udc00") == "🙂 é \ufffd"


@pytest.mark.parametrize(
    ("amount", "words"),
    [
        (0, "$0.00"),
        (0.00001, "under $0.0001"),
        (0.004, "$0.0040"),
        (0.05, "$0.05"),
        (1234.5, "$1,234.50"),
    ],
)
def test_a_cost_is_never_rounded_to_nothing(amount, words):
    assert dollars(amount) == words
