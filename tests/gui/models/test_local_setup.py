from studio.cli.app import main
from studio.core.model import Model
from studio.gui.models.local_setup import LocalSetupDialog
from studio.gui.models.local_status import LocalStatus
from tests.fakes.model_files import gguf_bytes, write
from tests.fakes.wheel_index import wheel_index


def test_a_model_with_no_engine_is_ready_once_that_is_set_up(
    drive, workspace, tmp_path, monkeypatch, capsys
):
    model = Model("m", "gguf", str(write(tmp_path, {"m.gguf": gguf_bytes()}) / "m.gguf"))
    with wheel_index(monkeypatch, tmp_path) as index:
        index.publish_llama("cpu")
        status = drive.show(LocalStatus(workspace, model), 500, 200)
        drive.click("Set up local models")
        dialog = drive.dialog(LocalSetupDialog)
        drive.until(lambda: "Will download the CPU build." in drive.text(dialog))
        assert status.state.text() == "Cannot run" and index.requests == []
        drive.click("Install for GGUF files")
        drive.until(lambda: "Ready, on the CPU." in drive.text(dialog), 120)
        assert dialog.result_note.text().startswith("Installed llama.cpp in the CPU build.")
        drive.click("Close")
        drive.until(lambda: status.state.text() == "Ready")
        assert main(["models", "setup"]) == 0
        assert "already set up" in capsys.readouterr().out
