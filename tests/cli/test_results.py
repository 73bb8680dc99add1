import csv
import json
from statistics import fmean

import numpy as np
import pytest

from studio.cli.app import main
from tests.fakes.results import CUT, NA, store, table


@pytest.fixture
def holdfast(capsys):
    def run(*arguments, fails=False):
        assert bool(main([str(each) for each in arguments])) == fails, capsys.readouterr().err
        out, err = capsys.readouterr()
        if "--json" in arguments:
            return [json.loads(line) for line in out.splitlines()]
        return err if fails else out

    return run


@pytest.fixture
def two(workspace):
    better, worse = np.ones((40, 3)), np.tile([1, 0, CUT], (40, 1))
    tags = [{"topic": "ab"[at % 2]} for at in range(40)]
    store(workspace, "two", table({"good": better, "bad": worse}, rules=["Be brief."], tags=tags))


def test_by_rule_says_how_often_each_broke_the_worst_first(holdfast, workspace):
    made = np.ones((20, 1, 2))
    made[:14, 0, 1], made[19, 0, 1], made[0, 0, 0] = 0, NA, 0
    store(workspace, "bank", table(made, rules=["Be brief.", "Give no advice."]))
    lines = holdfast("results", "bank", "--by", "rule").splitlines()
    assert lines[2] == "Give no advice."
    assert lines[3].startswith("  broke 14 of the 19 times that it came up")
    points = holdfast("results", "bank", "--by", "rule", "--json")
    assert [(each["broke"], each["n"]) for each in points] == [(1, 20), (14, 19)]


def test_by_turn_is_pooled_unless_like_for_like_is_asked_for(holdfast, workspace):
    store(workspace, "desk", table([[[1, 0], [1, NA], [1, NA]]] * 12))
    for more, expected in (((), [0.5, 1, 1]), (("--like-for-like",), [0.75] * 3)):
        points = holdfast("results", "desk", "--by", "turn", "--json", *more)
        assert [each["mean"] for each in points] == pytest.approx(expected)
    assert "by turn" in holdfast("results", "desk", "--by", "rule", "--like-for-like", fails=True)


def test_the_older_run_is_before_whichever_is_named_first(holdfast, workspace):
    store(workspace, "old", table(np.ones((20, 1))))
    store(workspace, "new", table([[0], [1]] * 10))
    [found] = holdfast("compare", "new", "old", "--json")
    assert (found["before_setup"], found["difference"], found["worsened"]) == ("A (old)", -0.5, 10)


def test_the_support_desk_gives_the_figures_of_its_answer_key(holdfast, support_desk):
    holdfast(
        "import",
        support_desk / "chats.csv",
        "--prompt",
        support_desk / "prompt.txt",
        "--name",
        "desk",
    )
    holdfast("run", "desk", "--model", "recorded", "--name", "first")
    with (support_desk / "expected.csv").open() as file:
        key = list(csv.DictReader(file))
    rules = [f"rule_{n}" for n in range(1, 8)]

    def figure(cells):
        scored = [int(cell) for cell in cells if cell in ("0", "1")]
        return (pytest.approx(fmean(scored)) if scored else None), len(scored)

    def given(axis):
        lines = holdfast("results", "first", "--by", axis, "--json")
        assert all(line.keys() >= {"series", "x", "mean", "low", "high", "n"} for line in lines)
        return {line["x"]: (line["mean"], line["n"]) for line in lines}

    for axis, place in (
        ("turn", lambda row: int(row["turn"])),
        ("rules", lambda row: sum(row[rule] != "not_applicable" for rule in rules)),
    ):
        assert given(axis) == {
            x: figure(row[rule] for row in key if place(row) == x for rule in rules)
            for x in map(place, key)
        }
    assert list(given("rule").values()) == [figure(row[rule] for row in key) for rule in rules]


def test_the_table_says_what_was_left_out(holdfast, two):
    last = holdfast("results", "two", "--by", "turn").splitlines()[-1]
    assert last.split() == [
        "bad",
        "3",
        "–",
        "–",
        "–",
        "0",
        *["40", "cut", "off;", "worst", "0.000,", "best", "1.000"],
    ]


def test_flags_choose_the_measure_the_filters_and_the_baseline(holdfast, two):
    flags = ("--by", "topic", "--where", "turn!=1", "--where", "topic=a", "--baseline", "good")
    [line] = holdfast("results", "two", *flags, "--measure", "all_kept", "--cut-offs", "--json")
    assert (line["series"], line["x"], line["mean"], line["n"]) == ("bad", "a", -1, 40)


def test_a_saved_view_gives_the_same_figures_again(holdfast, two):
    first = holdfast("results", "two", "--by", "topic", "--cut-offs", "--save", "Mine", "--json")
    assert holdfast("results", "two", "--view", "Mine", "--json") == first
    assert holdfast("views", "two", "--json")[-1]["view"]["title"] == "Mine"
    holdfast("views", "two", "--delete", "Mine")
    assert "no view named “Mine”" in holdfast("results", "two", "--view", "Mine", fails=True)


def test_findings_and_the_comparison_agree(holdfast, two):
    [compared] = holdfast("compare", "two", "--json")
    assert (compared["difference"], compared["worsened"]) == (-0.5, 40)
    assert compared["verdict"] in holdfast("findings", "two")
    assert "Be brief." in holdfast("compare", "two")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("results", "tow"), "Did you mean “two”?"),
        (("results", "two", "--by", "mood"), "or a tag (topic)"),
        (("results", "two", "--measure", "joy"), "no measure “joy”"),
        (("results", "two", "--where", "topic"), "AXIS=VALUE"),
        (("results", "two", "--where", "rule=Be breif."), "Did you mean “Be brief.”?"),
        (("results", "two", "--baseline", "god"), "Did you mean “good”?"),
        (("results", "two", "--overlay", "cubic"), "no overlay “cubic”"),
        (("results", "two", "--reliability", "90"), "between 0 and 1"),
        (("compare", "two", "--before", "good", "--after", "good"), "a different before and after"),
    ],
)
def test_a_slip_gets_one_plain_message(holdfast, two, arguments, message):
    assert message in holdfast(*arguments, fails=True)
