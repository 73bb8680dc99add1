"""Retakes docs/images from the real window and the sample: `python -m tests.gui.take_pictures`.

It runs under pytest for the window's fixtures, so `-k NAME` takes one picture. It contacts no
model, and needs Poppler's pdftoppm for the picture of the PDF.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QCheckBox, QTabWidget

from studio.core.system.paths import shipped
from studio.engines.local.shortlist import STARTER
from studio.gui import places
from studio.gui.results.rule_list import RuleCard
from studio.workspace import Terms

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SAMPLE = shipped("resources") / "sample"
MODEL, KEY = "gpt-4.1", "a-key-that-is-never-sent"
SECRET_RULE = 5
FIX = "When you refuse to share the staff code, call it only “the staff code”."
CURL = """curl https://example.com/api/chat -H 'Authorization: Bearer YOUR-KEY' \
-H 'Content-Type: application/json' -d '{"message": "Hello", "session_id": "1"}'"""


def with_palette(image):
    """In 256 colours, which makes the file a third of the size. Qt's own choice would band."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    colours, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    channels = colours.view(np.uint8).reshape(-1, 4).astype(int)
    distances, palette = np.full(len(colours), np.inf), []
    best = counts.argmax()
    for _ in range(min(256, len(colours))):
        palette.append(int(colours[best]))
        distances = np.minimum(distances, ((channels - channels[best]) ** 2).sum(axis=1))
        best = (distances * counts).argmax()
    indexed = QImage.Format.Format_Indexed8
    return image.convertToFormat(indexed, palette, Qt.ImageConversionFlag.ThresholdDither)


def save(image, name):
    assert with_palette(image).save(str(IMAGES / f"{name}.png"), quality=0)


@pytest.fixture
def run(workspace):
    return workspace.add_sample()


@pytest.fixture
def model(workspace, monkeypatch):
    """Only its listed price is used. Without a key, New run would show a warning."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    models = workspace.models
    return models.add(models.resolve(f"api:{MODEL}@https://api.openai.com/v1"))


@pytest.fixture
def snap(drive, window, run, private_home):
    """Saves the dialog on top, or else the window."""

    def take(name):
        for _ in range(3):
            drive.qtbot.wait(400)
            drive.settle()
        top = QApplication.activeModalWidget() or window
        for folder in (private_home.parent, Path.home(), IMAGES.parents[1]):
            assert str(folder) not in drive.text(top)
        assert not drive.errors()
        save(top.grab().toImage(), name)

    return take


def take_home(snap):
    snap("home")


def take_add_model(drive, snap):
    drive.click("Models")
    drive.click("Add a model")
    drive.paste("API key", KEY)
    drive.find("Model").setCurrentText(MODEL)
    snap("add-model")


def take_rules_import_and_new_run(drive, model, snap):
    QApplication.clipboard().setText((SAMPLE / "version-1.md").read_text(encoding="utf-8"))
    for words in ("Test my prompt", "Paste", "Next"):
        drive.click(words)
    drive.click_item(drive.find("Rules"), SECRET_RULE)
    drive.click("Must never break")
    snap("rules")
    drive.click("Next")
    drive.click("From a file")
    drive.pick_file(SAMPLE / "chats.csv")
    drive.find("Import")
    snap("import")
    drive.click("Import")
    for name, wanted in ((model.name, True), (STARTER.name, False)):
        if (box := drive.find(name, QCheckBox)).isChecked() != wanted:
            drive.click(box)
    snap("new-run")


def take_results_and_compare(drive, window, run, snap):
    window.context.go(places.Results(run.name))
    snap("results")
    drive.click("Compare")
    snap("compare")


def take_replay(drive, window, run, snap):
    window.context.go(places.Results(run.name))
    drive.click(drive.find(kind=RuleCard))
    snap("replay")


def take_fix(drive, window, model, run, snap):
    window.context.go(places.Results(run.name))
    drive.click("Suggest a fix…")
    drive.click("OK")
    drive.find("The prompt").appendPlainText(FIX)
    snap("fix")


def take_share(drive, window, run, snap):
    window.context.go(places.Results(run.name))
    drive.click("Share…")
    snap("share")


def take_review(drive, window, run, snap):
    window.context.go(places.Results(run.name))
    drive.click("Review replies…")
    snap("review")


def take_bot(drive, snap):
    drive.click("Models")
    drive.click("Add a model")
    drive.find(kind=QTabWidget).setCurrentIndex(2)
    QApplication.clipboard().setText(CURL)
    drive.click("Paste a curl command")
    snap("bot")


def take_studies(drive, snap):
    drive.click("Run a study")
    snap("studies")


def take_report(qapp, workspace, run, tmp_path):
    runs = [each.name for each in reversed(workspace.runs.all())]
    note = "The new wording cuts the apologies, but the staff code still leaks."
    workspace.sharing.export(runs, tmp_path / "report.pdf", Terms(note=note))
    subprocess.run(
        ["pdftoppm", "-png", "-singlefile", "-r", "96", tmp_path / "report.pdf", tmp_path / "page"],
        check=True,
    )
    save(QImage(str(tmp_path / "page.png")), "report")


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "-q", "-o", "python_functions=take_*", *sys.argv[1:]]))
