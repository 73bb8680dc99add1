"""What changed between two setups, rule by rule."""

from dataclasses import replace

import numpy as np

from studio.analysis.comparing import changes
from studio.analysis.comparing.comparison import compare
from studio.analysis.tables.merging import merge
from tests.fakes.results import table

RULES = ["Same.", "Mended.", "Noisy.", "Spoiled."]


def outcomes(conversations, *breaks):
    made = np.ones((conversations, 1, len(breaks)))
    for rule, count in enumerate(breaks):
        made[:count, 0, rule] = 0
    return made


def run(name, at, made, rules=RULES):
    one = table({name: made}, rules=rules)
    line = replace(one.lines[0], run=name, created=at, rules_version=str(rules))
    return replace(one, lines=(line,))


def between(old, new, rules=RULES):
    return compare(merge([run("new", 2, new, rules), run("old", 1, old)]), "old", "new")


def test_what_got_worse_is_first_and_what_stayed_the_same_last():
    found = between(outcomes(40, 3, 30, 5, 0), outcomes(40, 3, 2, 6, 15))
    assert changes.since(found) == "Since “old”, 1 rule got worse, and 1 got better."
    assert [(each.text, each.way, each.counts) for each in changes.listed(found)] == [
        ("Spoiled.", "worse", "Broke 0 of 40 before, and broke 15 of 40 after"),
        ("Mended.", "better", "Broke 30 of 40 before, and broke 2 of 40 after"),
        ("Noisy.", "no clear change", "Broke 5 of 40 before, and broke 6 of 40 after"),
        ("Same.", "same", "Broke 3 of 40 before, and broke 3 of 40 after"),
    ]


def test_counts_are_of_the_conversations_that_both_runs_had():
    found = between(outcomes(20, 0, 0, 0, 0), outcomes(60, 0, 0, 0, 50))
    first = changes.listed(found)[0]
    assert (first.way, first.before, first.after) == ("worse", (0, 20), (20, 20))


def test_noise_is_no_news_and_an_edited_rule_is_neither_better_nor_worse():
    edited = [*RULES[:3], "Spoiled it."]
    found = between(outcomes(40, 3, 3, 5, 0), outcomes(40, 3, 2, 6, 40), edited)
    assert changes.since(found) == "Since “old”, no rule has clearly changed."
    first = changes.listed(found)[0]
    assert (first.way, first.text, first.was) == ("edited", "Spoiled it.", "Spoiled.")
