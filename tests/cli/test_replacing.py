"""An output replaces an earlier one of its kind, anything else by force, and never a workspace."""

import pytest

from studio.cli.app import main
from tests.fakes.replay import make_run

COMMANDS = {
    "out.csv": ["export", "first"],
    "dataset.json": ["datasets", "export", "desk"],
    "rules.json": ["rules", "export", "desk"],
    "suggested.json": ["rules", "suggest", "prompt.txt", "--output"],
    "copy.db": ["backup"],
}


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_a_file_of_another_kind_is_spared(workspace, tmp_path, monkeypatch, capsys, name, command):
    make_run(workspace)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prompt.txt").write_text("Never say sorry.")
    (path := tmp_path / name).write_text(mine := '{"user": "My only copy"}\n')
    assert main([*command, name]) == 1 and "--force" in capsys.readouterr().err
    assert path.read_text() == mine
    assert main([*command, name, "--force"]) == main([*command, name]) == 0
    assert b"My only copy" not in path.read_bytes()
    assert main([*command, str(workspace.path), "--force"]) == 1
    assert workspace.path.read_bytes().startswith(b"SQLite format 3")


def test_a_mistyped_workspace_spares_a_good_backup(workspace, tmp_path, monkeypatch):
    make_run(workspace)
    path = tmp_path / "copy.db"
    assert main(["backup", str(path)]) == 0
    good = path.read_bytes()
    monkeypatch.setenv("HOLDFAST_WORKSPACE", str(tmp_path / "wrokspace.db"))
    assert main(["backup", str(path)]) == 1
    assert main(["runs", "list"]) == 0 and main(["backup", str(path)]) == 1
    assert path.read_bytes() == good
