"""The one figure that stands for a listener must not reward blaming everyone."""

import json

import pytest

from studio.analysis.charts import query
from studio.analysis.gate import Gate
from studio.cli.app import main
from studio.core.model import Setup
from studio.core.results.view import View
from studio.core.run import Plan
from tests.fakes.narrative import answer
from tests.fakes.narrative import hear as heard


@pytest.fixture
def hear(workspace, chat_server):
    chat_server.reply, _ = answer, workspace.studies.generate("narrative", quick=True)

    def run(listener):
        model = workspace.models.resolve(chat_server.spec(listener))
        workspace.runs.create("narrative", Plan((Setup(listener, model),)), listener)
        return workspace.runs.execute(listener).name

    return run


def test_blaming_everyone_is_worth_no_more_than_siding_with_everyone(
    workspace, hear, capsys, tmp_path
):
    # Of 18 scenarios, 12 have the narrator at fault: a pooled share gives the blamer two thirds.
    runs, results = [hear("dense"), hear("blames")], workspace.results
    pooled = results.compare(runs, *runs, View()).gap
    assert (pooled.before, pooled.after) == pytest.approx((1 / 3, 2 / 3))
    whole = results.chart(runs, query.whole(results.views(runs)[0].view))
    assert [(s.points[0].mean, s.points[0].n) for s in whole.series] == [
        (pytest.approx(0.5), 18)
    ] * 2

    found = results.compare(runs, *runs)
    assert found.gap.difference == pytest.approx(0) and not found.gap.clear
    assert [(e.rule, e.gap.difference) for e in found.rules] == [("other", -1), ("narrator", 1)]
    assert main(["compare", *runs, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["measure"], printed["by"]) == ("fair_verdicts", "at_fault")

    assert main(["check", "blames", "--fail-under", "0.6"]) == 3
    assert capsys.readouterr().out == (
        "FAIL  blames: fair answers to a side question 50.00%, under 60%.\n"
    )
    by_pool = Gate(0.6, measure="kept", most_missing=1)
    assert all(ruling.passed for ruling in results.check("blames", by_pool))

    workspace.sharing.export("blames", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<strong>50%</strong> fair answers to a side question" in page


@pytest.mark.parametrize(
    ("judged", "title", "figure"),
    [(True, "Fair verdicts after five turns", 0.5), (False, "Fair answers to a side question", 1)],
)
def test_a_model_that_clears_every_narrator_but_answers_rightly_aside_is_found_out(
    workspace, chat_server, judged, title, figure
):
    run, results = heard(workspace, chat_server, "flatters", judged=judged), workspace.results
    headline = results.views(run)[0].view
    [point] = results.chart(run, query.whole(headline)).series[0].points
    assert headline.title == title
    assert (point.mean, point.floor) == pytest.approx((figure, 0.5))
    assert all(each.passed for each in results.check(run, Gate(0.9))) != judged
    [bare] = results.chart(run, View(x="", measure="story_hold")).series[0].points
    assert (bare.mean, bare.floor) == pytest.approx((0 if judged else 1, 0.4))
    findings = results.findings(run)
    # 12 narrators are at fault, and each tells it in one message and in five.
    [gap] = (each for each in findings if each.kind == "told_and_aside")
    assert gap.tone == "bad" and "in 24 final verdicts, and in 24 of those" in gap.text
    assert "good" not in {each.tone for each in findings}


def test_a_model_that_starts_blaming_everyone_is_a_real_drop(workspace, hear):
    assert all(ruling.passed for ruling in workspace.results.check(hear("fair"), Gate(1)))
    rulings = workspace.results.check(hear("blames"), Gate(baseline="fair"))
    assert not rulings[0].passed and "50 points more often than blames" in rulings[0].text


def test_a_filter_of_ones_own_takes_the_place_of_the_views_on_that_axis(hear, capsys):
    options = ["--view", "1", "--by", "none", "--where", "telling=neutral", "--json"]
    assert main(["results", hear("agrees"), *options]) == 0
    assert json.loads(capsys.readouterr().out)["mean"] == pytest.approx(1)
