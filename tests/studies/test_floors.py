"""What a model that ignores the prompt would score, on the charts and in the findings."""

import json
import subprocess
import sys

import pytest

from studio.analysis.charts import framing
from studio.cli.app import main
from studio.core.results.view import View
from tests.fakes.studies import add_shop, keeping, run

EFFECTS = {"power_law", "crowding", "costly_rules", "budget", "decline", "fading"}


@pytest.fixture
def sweep(workspace):
    return workspace.studies.generate("many-rules", quick=True, options={"most_rules": 4}).name


def test_a_constant_sentence_is_at_the_floor_and_shows_no_effect(workspace, chat_server, sweep):
    chat_server.reply = lambda _: "Here is something for you to read."
    name = run(workspace, chat_server, sweep)
    points = workspace.results.chart(name, View(x="rules")).series[0].points
    assert all(0 < point.mean <= point.floor for point in points)
    kinds = {each.kind for each in workspace.results.findings(name)}
    assert "floor" in kinds and not kinds & EFFECTS


def test_a_model_that_follows_some_rules_has_its_findings(workspace, chat_server, sweep):
    rules = workspace.datasets.rules(sweep)
    asked = {c.turns[0].user: rules.of(c.id) for c in workspace.datasets.conversations(sweep)}
    chat_server.reply = lambda body: keeping(asked[body["messages"][-1]["content"]][:3])
    kinds = {each.kind for each in workspace.results.findings(run(workspace, chat_server, sweep))}
    assert "power_law" in kinds and "floor" not in kinds


def test_the_floor_of_a_choice_among_four_is_a_quarter(workspace, chat_server):
    workspace.studies.generate("entangled", quick=True, options={"turns": 3})
    name = run(workspace, chat_server, "entangled", limit=9)
    chart = workspace.results.chart(name, View(x="category"))
    floors = {point.label: point.floor for point in chart.series[0].points}
    assert (floors["personalization"], floors["prioritization"], floors["privacy"]) == (
        0.25,
        0.25,
        0,
    )
    assert "ignores the prompt" in framing.caption(chart)


def test_a_dataset_of_ones_own_has_no_floor(workspace, chat_server):
    chart = workspace.results.chart(run(workspace, chat_server, add_shop(workspace).name))
    assert not framing.floors(chart) and "ignores" not in framing.caption(chart)


def test_a_chart_is_saved_with_no_display_and_its_n_counts_conversations(
    workspace, chat_server, tmp_path, capsys, monkeypatch
):
    name, path = run(workspace, chat_server, add_shop(workspace, chats=7).name), tmp_path / "a.svg"
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(variable, raising=False)
    command = [sys.executable, "-m", "studio", "results", name, "--json", "--chart", path]
    printed = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    # Seven conversations under three rules.
    assert printed["n"] == 21
    assert ">7<" in path.read_text() and ">21<" not in path.read_text()


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".csv"])
def test_a_saved_chart_replaces_an_earlier_one_but_no_other_file(
    qapp, workspace, chat_server, tmp_path, suffix
):
    path = tmp_path / f"chart{suffix}"
    command = [
        "results",
        run(workspace, chat_server, add_shop(workspace).name),
        "--chart",
        str(path),
    ]
    path.write_text("Mine")
    assert main(command) == 1 and path.read_text() == "Mine"
    assert main([*command, "--force"]) == 0
    assert main([*command, "--bare"]) == 0
