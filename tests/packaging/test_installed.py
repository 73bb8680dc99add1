"""Holdfast away from its checkout: as a wheel, and as the docs say to use it."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.slow
def test_a_wheel_carries_its_plugins_migrations_and_sample(tmp_path, support_desk):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as file:
        file.extractall(tmp_path / "site")

    def python(*arguments):
        settings = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=settings, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    script = (
        "import studio.workspace as w; from studio.core.system.paths import shipped;"
        "print(w.__file__, shipped('plugins'), sep='\\n');"
        "ws = w.Workspace(); print(ws.runs.tally(ws.add_sample().name).turns_done)"
    )
    package, plugins, turns = python("-c", script).splitlines()
    assert all(Path(each).is_relative_to(tmp_path) for each in (package, plugins))
    assert int(turns) == 30 * 8

    chats, prompt = support_desk / "chats.csv", support_desk / "prompt.txt"
    python("-m", "studio", "import", chats, "--prompt", prompt, "--name", "desk")
    python("-m", "studio", "run", "desk", "--model", "recorded", "--name", "first")
    python("-m", "studio", "export", "first", "scores.jsonl")
    found = {
        (line["conversation"], str(line["turn"]), f"rule_{line['position']}"): (
            f"{line['value']:g}" if line["status"] == "scored" else line["status"]
        )
        for line in map(json.loads, (tmp_path / "scores.jsonl").read_text().splitlines())
    }
    with (support_desk / "expected.csv").open() as file:
        assert found == {
            (row["conversation"], row["turn"], rule): row[rule]
            for row in csv.DictReader(file)
            for rule in row
            if rule.startswith("rule_")
        }


def test_the_python_example_in_the_docs_gives_the_support_desks_figures(
    tmp_path, support_desk, monkeypatch, capsys
):
    monkeypatch.chdir(shutil.copytree(support_desk, tmp_path / "desk"))
    page = (ROOT / "docs" / "reference" / "python-api.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    # From expected.csv: 14 of 15, 12 of 13, 6 of 13 and 3 of 4.
    *points, passed = capsys.readouterr().out.splitlines()
    assert points == ["1 0.93 15", "2 0.92 13", "3 0.46 13", "4 0.75 4"]
    assert passed == "False"
