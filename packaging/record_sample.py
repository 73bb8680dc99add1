"""Record the sample result again: two SmolLM2 models on the sample's chats.

Run it with the checkout's environment: `.venv/bin/python packaging/record_sample.py`. The larger
model is a 3.4 GB download, and its weights take 7 GB of memory.
"""

import argparse
import tempfile
from pathlib import Path

from studio.cli.terminal import progress_bar, say
from studio.core.dataset import About, Content
from studio.core.model import Sampling, Setup
from studio.core.rule import RuleSet
from studio.core.run import Plan
from studio.core.system.paths import shipped
from studio.workspace import Workspace

FOLDER = shipped("resources") / "sample"
DATASET = "Sample: bike shop"
RUN = "Sample: two small models"
ABOUT = About(
    "A bike shop's help desk: 32 chats of 8 turns under the 8 rules of its system prompt.",
    "chats.csv",
    "Model-written for Holdfast. MIT licence.",
)


def record(workspace: Workspace) -> None:
    prompt = workspace.datasets.importing.read_prompt(FOLDER / "prompt.txt")
    if not workspace.runs.all():
        workspace.datasets.import_file(FOLDER / "chats.csv", "chats", prompt=prompt)
        chats = list(workspace.datasets.conversations("chats"))
        workspace.datasets.add(DATASET, Content(chats, about=ABOUT))
        setups = tuple(
            Setup(
                f"SmolLM2-{size}",
                workspace.models.resolve(f"torch:HuggingFaceTB/SmolLM2-{size}-Instruct"),
                Sampling(max_tokens=320),
            )
            for size in ("1.7B", "360M")
        )
        workspace.runs.create(DATASET, Plan(setups), RUN)
    workspace.datasets.set_rules(DATASET, RuleSet(workspace.rules.suggest(prompt)))
    with progress_bar() as progress:
        workspace.runs.execute(RUN, progress)
        workspace.runs.rescore(RUN, progress)
    workspace.sharing.export(RUN, FOLDER / "result.holdfast")
    say(workspace.runs.describe(RUN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path, help="keep the work here, to resume or rescore")
    kept = parser.parse_args().workspace
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(kept or Path(folder) / "w.db") as opened,
    ):
        record(opened)


if __name__ == "__main__":
    main()
