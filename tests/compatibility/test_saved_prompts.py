"""The prompts in the workspaces of earlier versions."""

import gzip

from studio.workspace import Workspace
from tests.compatibility.make import FOLDER


def test_a_prompt_of_the_first_release_appears_with_its_run_and_takes_a_version(tmp_path):
    saved = gzip.decompress((FOLDER / "0.1.0" / "workspace.db.gz").read_bytes())
    (tmp_path / "old.db").write_bytes(saved)
    with Workspace(tmp_path / "old.db") as workspace:
        [prompt] = workspace.prompts.all()
        assert (prompt.name, prompt.current.text, prompt.datasets) == ("desk", "Help.", {"desk": 1})
        workspace.prompts.save("desk", "Help. Never use emoji.")
        assert [rule.id for rule in workspace.prompts.rules("desk")] == ["sorry", "ask", "r1"]
        live = workspace.prompts.timeline("desk").entries[1]
        # It answers "Yes." to all four refunds, and so never asks.
        assert (live.version, str(live.rules["ask"])) == (1, "broke 4 of 4")
