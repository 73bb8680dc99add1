import hashlib
import json
import random
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest

from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.model import Model, Setup
from studio.core.progress import Progress
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan, Wording
from studio.sharing.bundle import archive
from studio.sharing.outgoing import Terms


@pytest.fixture
def bundle(workspace, shared_run, tmp_path):
    workspace.sharing.export("first", tmp_path / "first.holdfast")
    return tmp_path / "first.holdfast"


def lines(workspace, tmp_path, run="first"):
    workspace.sharing.export(run, tmp_path / "scores.jsonl")
    return (tmp_path / "scores.jsonl").read_text()


def figures(workspace, x):
    chart = workspace.results.chart("first", View(x=x))
    return [sorted((p.mean, p.low, p.high, p.n) for p in s.points if p.n) for s in chart.series]


def members(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def repack(path, files, *, sign):
    """With `sign`, the checksums are made to match, as a forger would."""
    if sign:
        manifest = json.loads(files["manifest.json"])
        for name in manifest["files"]:
            data = files[name]
            manifest["files"][name] = {
                "bytes": len(data),
                "sha256": hashlib.sha256(data).hexdigest(),
            }
        files["manifest.json"] = json.dumps(manifest).encode()
    with zipfile.ZipFile(path, "w") as file:
        for name, data in files.items():
            file.writestr(name, data)


def assert_empty(workspace):
    with closing(sqlite3.connect(workspace.path)) as db:
        for table in ("runs", "datasets", "calls", "scores", "messages", "conversations"):
            assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,), table


def test_a_run_arrives_with_the_same_scores_figures_and_dataset(
    workspace, bundle, elsewhere, tmp_path
):
    [run] = elsewhere.sharing.open_bundle(bundle).runs
    assert (run.name, run.dataset, run.foreign) == ("first", "desk", True)
    assert lines(elsewhere, tmp_path) == lines(workspace, tmp_path)
    assert figures(elsewhere, "turn") == figures(workspace, "turn")
    assert elsewhere.runs.tally("first") == workspace.runs.tally("first")
    here, there = workspace.datasets.get("desk"), elsewhere.datasets.get("desk")
    assert replace(there, created=here.created) == here


def test_opening_it_again_or_at_home_adds_nothing(workspace, bundle, elsewhere):
    elsewhere.sharing.open_bundle(bundle)
    for opener in (elsewhere, workspace):
        assert str(opener.sharing.open_bundle(bundle)) == "All of it is here already."
        assert (len(opener.runs.all()), len(opener.datasets.all())) == (1, 1)


def test_a_colleagues_labels_come_back_credited_to_them(workspace, bundle, elsewhere, tmp_path):
    elsewhere.sharing.open_bundle(bundle)
    theirs = next(elsewhere.runs.scores("first")).call.id
    elsewhere.review.override("first", theirs, "kind", kept=False, note="Curt")
    elsewhere.sharing.export("first", tmp_path / "back.holdfast", Terms(sender="The tester"))

    merged = [workspace.sharing.open_bundle(tmp_path / "back.holdfast") for _ in range(2)]
    assert [(each.labels, each.added) for each in merged] == [(1, ()), (0, ())]
    score = next(
        s for _, rule, s in next(workspace.runs.scores("first")).scores if rule.id == "kind"
    )
    assert (score.value, score.reason, score.author.name) == (0, "Curt", "The tester")


def test_a_later_version_of_a_run_stands_beside_the_earlier(workspace, bundle, elsewhere, tmp_path):
    elsewhere.sharing.open_bundle(bundle)
    before = lines(elsewhere, tmp_path)
    workspace.datasets.set_rules("desk", RuleSet((Rule("e", "No emoji", "no_emoji"),)))
    workspace.runs.rescore("first")
    workspace.sharing.export("first", bundle)
    assert [elsewhere.sharing.open_bundle(bundle).added for _ in range(2)] == [("first 2",), ()]
    assert lines(elsewhere, tmp_path) == before
    assert lines(elsewhere, tmp_path, "first 2") == lines(workspace, tmp_path)


def test_figures_survive_without_the_plugin_that_made_them(bundle, elsewhere, tmp_path):
    files = members(bundle)
    files["1/rules.jsonl"] = files["1/rules.jsonl"].replace(b'"keeps_secret"', b'"their_plugin"')
    repack(bundle, files, sign=True)
    elsewhere.sharing.open_bundle(bundle)
    before = lines(elsewhere, tmp_path)
    assert elsewhere.runs.rescore("first") == 0
    assert lines(elsewhere, tmp_path) == before and "their_plugin" in before


def test_a_bundle_cannot_make_holdfast_contact_its_addresses(
    workspace, shared_run, elsewhere, chat_server, tmp_path
):
    judge = shared_run.plan.setups[1].model
    workspace.runs.extend("first", replace(shared_run.plan, repeats=2, judge=judge))
    workspace.sharing.export("first", tmp_path / "b.holdfast")
    asked = len(chat_server.requests)
    elsewhere.sharing.open_bundle(tmp_path / "b.holdfast")
    elsewhere.runs.rescore("first")
    for go in (elsewhere.runs.execute, elsewhere.runs.start):
        with pytest.raises(HoldfastError, match="came in a bundle"):
            go("first")
    assert (len(chat_server.requests), elsewhere.models.all()) == (asked, [])


@pytest.mark.parametrize(
    ("wording", "gone", "kept"),
    [
        (Wording.MASKED, ["4471", "9023", "example.org", "0134"], ["friend", "tents"]),
        (Wording.OMITTED, ["4471", "example.org", "0134", "friend", "Hello", "Bye"], ["Be kind"]),
    ],
)
def test_text_can_be_held_back_without_changing_a_figure(
    workspace, shared_run, elsewhere, tmp_path, wording, gone, kept
):
    path = tmp_path / "b.holdfast"
    workspace.sharing.export("first", path, Terms(wording))
    strings = []

    def gather(value):
        if isinstance(value, dict):
            strings.extend(value)
            value = [each for key, each in value.items() if key not in ("uid", "base_urls")]
        if isinstance(value, list):
            for each in value:
                gather(each)
        elif isinstance(value, str):
            strings.append(value)

    for name, data in members(path).items():
        if name != "manifest.json":
            gather([json.loads(line) for line in data.splitlines()])
    assert [word for word in gone + kept if word in "\n".join(strings)] == kept

    elsewhere.sharing.open_bundle(path)
    for x in ("turn", "rule", "topic"):
        assert figures(elsewhere, x) == figures(workspace, x)
    with pytest.raises(HoldfastError, match="held back"):
        elsewhere.runs.rescore("first")


def test_no_local_path_leaves(workspace, shared_run, tmp_path):
    model = Model("tiny", "gguf", str(tmp_path / "my private models" / "tiny.gguf"))
    workspace.runs.create("desk", Plan((Setup("tiny", model),)), "local")
    with pytest.raises(Halt, match="private"):
        workspace.runs.execute("local")
    workspace.sharing.export(["first", "local"], tmp_path / "b.holdfast")
    packed = b"".join(members(tmp_path / "b.holdfast").values()).decode()
    assert "tiny.gguf" in packed and "private" not in packed and tmp_path.name not in packed


def edited(name, old, new):
    def edit(files):
        assert old in files[name]
        head, _, tail = files[name].rpartition(old)
        files[name] = head + new + tail

    return edit


@pytest.mark.parametrize(
    ("edit", "sign", "message"),
    [
        (edited("1/calls.jsonl", b"friend", b"fiends"), False, "does not match its checksum"),
        (edited("manifest.json", b'_bundle":1', b'_bundle":2'), False, "newer version"),
        (lambda files: files.pop("1/rules.jsonl"), False, "1/rules.jsonl is missing"),
        (lambda files: files.pop("manifest.json"), False, "not a Holdfast bundle"),
        (edited("1/calls.jsonl", b'"scored",1.0', b'"scored",7.0'), True, r"line \d+ of 1/calls"),
        (edited("1/calls.jsonl", b'"scored",1.0', b'"scored",null'), True, "has no value"),
        (edited("1/calls.jsonl", b'"turn":3', b'"turn":9'), True, "turn 9"),
        (edited("1/calls.jsonl", b'"turn":3', b'"turn":2'), True, "in it twice"),
        (edited("1/calls.jsonl", b'"scores":[[0,', b'"scores":[[99,'), True, "contradicts"),
        (edited("1/rules.jsonl", b":3", b":" + b"[" * 9999 + b"]" * 9999), True, "1/rules"),
    ],
)
def test_a_bad_bundle_is_refused_and_leaves_nothing(bundle, elsewhere, edit, sign, message):
    files = members(bundle)
    edit(files)
    repack(bundle, files, sign=sign)
    with pytest.raises(HoldfastError, match=message):
        elsewhere.sharing.open_bundle(bundle)
    assert_empty(elsewhere)


def test_any_cut_or_flipped_byte_is_refused_or_harmless(workspace, bundle, elsewhere, tmp_path):
    whole, chance, expected = bundle.read_bytes(), random.Random(0), lines(workspace, tmp_path)
    for trial in range(80):
        at = chance.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        bundle.write_bytes(flipped if trial % 4 else whole[:at])
        try:
            elsewhere.sharing.open_bundle(bundle)
        except HoldfastError:
            assert_empty(elsewhere)
        else:
            assert lines(elsewhere, tmp_path) == expected
            elsewhere.runs.delete("first")
            elsewhere.datasets.delete("desk")


def test_an_oversized_bundle_is_refused_unread(bundle, elsewhere, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(HoldfastError, match="unpacks to more than"):
        elsewhere.sharing.open_bundle(bundle)


def test_cancelling_half_way_leaves_nothing(bundle, elsewhere, monkeypatch):
    monkeypatch.setattr(archive, "_BLOCK", 2048)

    def listen(step):
        if step.label.startswith("Opening") and step.done > 0.8 * step.total:
            progress.cancel()

    progress = Progress(listen)
    with pytest.raises(Cancelled):
        elsewhere.sharing.open_bundle(bundle, progress)
    assert_empty(elsewhere)
