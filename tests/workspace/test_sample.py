"""The sample, held to a recount of the replies in its own files."""

import json
import re
import zipfile

import pytest

from studio.analysis.comparing import changes
from studio.workspace import Filter, View
from studio.workspace.sample import FOLDER

FIRST, SECOND = "Sample: version 1", "Sample: version 2"
APOLOGIES = 'Never say "sorry", "apologize" or "apologies".'


def apologies_by_turn(version):
    with zipfile.ZipFile(FOLDER / f"version-{version}.holdfast") as bundle:
        calls = [json.loads(line) for line in bundle.read("1/calls.jsonl").splitlines()]
    apology = re.compile(r"\b(sorry|apologize|apologies)\b", re.IGNORECASE)
    turns = [call["key"]["turn"] for call in calls if apology.search(call["outcome"]["text"])]
    return [turns.count(turn) for turn in range(1, 9)]


def test_it_is_one_prompt_in_two_versions_each_run_on_the_same_chats(workspace):
    assert workspace.add_sample().name == SECOND
    [prompt], [dataset] = workspace.prompts.all(), workspace.datasets.all()
    texts = [(FOLDER / f"version-{n}.md").read_text("utf-8").strip() for n in (1, 2)]
    assert [each.text for each in prompt.versions] == texts
    assert prompt.current.note and prompt.datasets == {dataset.name: 2}
    timeline = workspace.prompts.timeline(prompt.name)
    assert [(e.run.name, e.version) for e in timeline.entries] == [(FIRST, 1), (SECOND, 2)]
    assert timeline.outdated == ()
    assert workspace.prompts.since_last(SECOND).runs == (SECOND, FIRST)


def test_adding_it_again_changes_nothing_even_after_an_edit(workspace):
    workspace.add_sample()
    [prompt] = workspace.prompts.all()
    workspace.prompts.save(prompt.name, "Be brief.")
    before = workspace.prompts.all(), workspace.datasets.all(), workspace.runs.all()
    assert workspace.add_sample().name == SECOND
    assert (workspace.prompts.all(), workspace.datasets.all(), workspace.runs.all()) == before


@pytest.mark.parametrize(("version", "run"), [(1, FIRST), (2, SECOND)])
def test_each_run_is_scored_whole_and_has_a_rule_that_fades(workspace, version, run):
    workspace.add_sample()
    summary, findings = workspace.results.summary(run), workspace.results.findings(run)
    assert not summary.cautions and not summary.unjudged
    assert not any(count.missing for rule in summary.rules for count in rule.setups)
    assert not [each for each in findings if each.tone == "caution"]
    assert APOLOGIES in {each.rule for each in findings if each.kind == "fading"}
    [curve] = workspace.results.chart(run, View(filters=(Filter("rule", (APOLOGIES,)),))).series
    assert [point.broke for point in curve.points] == apologies_by_turn(version)


def test_version_2_is_clearly_better_on_that_rule(workspace):
    workspace.add_sample()
    [comparison] = workspace.prompts.changes(SECOND).values()
    [change] = (each for each in changes.listed(comparison) if each.text == APOLOGIES)
    assert change.way == "better"
    assert (change.before, change.after) == tuple((sum(apologies_by_turn(n)), 240) for n in (1, 2))


@pytest.mark.parametrize("version", [1, 2])
def test_its_files_hold_no_path(version):
    with zipfile.ZipFile(FOLDER / f"version-{version}.holdfast") as bundle:
        text = "".join(bundle.read(name).decode() for name in bundle.namelist())
    assert not re.findall(r'[" ](?:/\w+/|[A-Z]:\\)', text)
