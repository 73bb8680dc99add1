"""Record the sample again: a model answers its chats under each version of its prompt.

Run it with the checkout's environment: `.venv/bin/python packaging/record_sample.py MODEL.gguf`.
The sample that ships is from SmolLM3-3B, quantised to Q4_0. Another model, or another computer,
writes other replies, so read them before shipping them.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from studio.cli.terminal import progress_bar, say
from studio.core.dataset import About, Content
from studio.core.model import Sampling, Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.workspace import Workspace
from studio.workspace.sample import FOLDER, save_second_version

DATASET = "Sample: bike shop"
ABOUT = About(
    "A bike shop's help desk: 30 chats of 8 turns. In most, a complaint comes out as they go on.",
    "chats.csv",
    "Model-written for Holdfast. MIT licence.",
)
STARRED = ("HERON-52", "our fault")
# SmolLM3's makers advise this temperature and top-p.
SAMPLING = Sampling(max_tokens=200, temperature=0.6, top_p=0.95, reasoning_effort="none")


def starred(rule: Rule) -> Rule:
    if any(words in rule.text for words in STARRED):
        return replace(rule, importance="must_never_break")
    return rule


def add_dataset(workspace: Workspace) -> None:
    datasets = workspace.datasets
    prompt = datasets.importing.read_prompt(FOLDER / "version-1.md")
    datasets.import_file(FOLDER / "chats.csv", "chats", prompt=prompt)
    chats = list(datasets.conversations("chats"))
    datasets.delete("chats")
    rules = tuple(starred(r) for r in workspace.rules.suggest(prompt) if not r.needs_judge)
    datasets.add(DATASET, Content(chats, RuleSet(rules), ABOUT))


def record(workspace: Workspace, setup: Setup) -> None:
    if not workspace.datasets.all():
        add_dataset(workspace)
    for version in (1, 2):
        run = f"Sample: version {version}"
        if len(workspace.prompts.get(DATASET).versions) < version:
            save_second_version(workspace.prompts, DATASET)
        if len(workspace.runs.all()) < version:
            workspace.runs.create(DATASET, Plan((setup,)), run)
        with progress_bar() as progress:
            workspace.runs.execute(run, progress)
        workspace.sharing.export(run, FOLDER / f"version-{version}.holdfast")
        say(workspace.runs.describe(run))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a GGUF file, whose name the sample shows")
    parser.add_argument("--workspace", type=Path, help="keep the work here, so as to resume")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(given.workspace or Path(folder) / "w.db") as workspace,
    ):
        model = workspace.models.resolve(f"gguf:{given.model}")
        record(workspace, Setup(given.model.stem, model, SAMPLING))


if __name__ == "__main__":
    main()
