import datetime
import re
from collections import Counter

import pytest

from tests.fakes.exports import pdf_pages
from tests.fakes.studies import run


def solve(question):
    """From the question's words alone."""
    numbers = list(map(int, re.findall(r"\d+", question)))
    quoted = "".join(re.findall(r'"(\w+)"', question))
    if "days after" in question:
        days = [f"{datetime.date(2024, 1, day):%A}" for day in range(1, 29)]
        return days[days.index(question.split()[-1][:-1]) + numbers[0]]
    answers = {
        "plus": lambda: sum(numbers),
        "times": lambda: numbers[0] * numbers[1],
        "largest": lambda: max(numbers),
        "comes next": lambda: 2 * numbers[-1] - numbers[-2],
        "dictionary": lambda: sorted(question.split(": ")[1][:-1].split(", "))[0],
        "How many letters": lambda: len(quoted),
        "backwards": lambda: "".join(reversed(quoted)),
    }
    return next(answer for cue, answer in answers.items() if cue in question)()


def questions(text):
    return re.findall(r"Question (\d): (.*)", text)


def stops_after_three(body):
    asked = questions(body["messages"][0]["content"])
    return "\n".join(f"Answer {n}: {solve(text)}" for n, text in asked[:3])


def test_the_same_questions_are_asked_both_ways(workspace):
    workspace.studies.generate("bundling", quick=True)
    asked = {"one by one": Counter(), "in one prompt": Counter()}
    for each in workspace.datasets.conversations("bundling"):
        asked[each.tags["asked"]].update((each.group, q) for _, q in questions(each.turns[0].user))
    assert asked["one by one"] == asked["in one prompt"]
    assert asked["one by one"].total() == 16 * 4


def test_a_model_that_stops_after_three_answers_loses_a_quarter_in_one_prompt(
    workspace, chat_server
):
    chat_server.reply = stops_after_three
    made = workspace.studies.generate("bundling", quick=True)
    name = run(workspace, chat_server, made.name)
    points = workspace.results.chart(name, made.about.views[0]).series[0].points
    assert {p.label: p.mean for p in points} == pytest.approx(
        {"one by one": 1, "in one prompt": 0.75}
    )
    found = {each.kind: each.text for each in workspace.results.findings(name)}
    assert "100% for “one by one” and 75% for “in one prompt”: +25 points" in found["by_asked"]
    assert "times as long" in found["pace"]


def test_page_one_of_its_report_has_the_studys_answer_and_pools_no_rules(
    workspace, chat_server, tmp_path
):
    chat_server.reply = stops_after_three
    name = run(workspace, chat_server, workspace.studies.generate("bundling", quick=True).name)
    paper = pdf_pages(workspace.sharing.export(name, tmp_path / "r.pdf").path)[0]
    web = workspace.sharing.export(name, tmp_path / "r.html").path.read_text(encoding="utf-8")
    wanted = ("Asks the same", "75% for “in one prompt”", "Which is quicker", "48 of 64", "· plain")
    for page in (paper, web.partition('id="answer"')[2].partition("<section")[0]):
        assert [each for each in wanted if each not in page] == []
        assert "broke" not in page.replace('data-find="', "")
