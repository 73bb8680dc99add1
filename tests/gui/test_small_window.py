"""A 1920x1080 display at 200%, less the title bar."""

import pytest
from PySide6.QtWidgets import QScrollArea

from studio.gui import places
from studio.gui.review.dialog import open_review
from tests.fakes.judging import judged_run
from tests.gui import access

SIZE = 960, 510


@pytest.fixture
def small(drive, window, workspace, chat_server, monkeypatch):
    judged_run(workspace, chat_server)
    window.resize(*SIZE)
    monkeypatch.setattr("studio.gui.dialogs._room", lambda *_: window.size())
    window.context.go(places.Results("trial"))
    drive.click("Explore")
    drive.find("Show the list")
    drive.settle()
    return window


def is_whole(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


def test_the_chart_and_the_list_take_turns_and_neither_is_scrolled_to(drive, small):
    explorer = small.navigator.current.explorer
    view, listing = explorer.panel.view, explorer.behind.listing
    assert list(access.misfits(small, *SIZE)) == [] and not listing.isVisible()
    canvas = view.canvas
    drive.click(canvas.viewport(), canvas.mapFromScene(canvas.targets[0].box.center()))
    drive.settle()
    assert is_whole(listing) and listing.model().rowCount() and not view.isVisible()
    drive.click("Back to the chart")
    drive.click("Compare")
    drive.settle()
    assert list(access.misfits(small, *SIZE)) == []
    drive.click("Compare")
    small.resize(1280, 720)
    drive.settle()
    assert view.isVisible() and is_whole(listing) and listing.height() > 100


def test_every_label_to_choose_from_stays_in_sight_beside_a_long_rule(drive, small):
    drive.wait(open_review(small.context, small))
    drive.find("Kept")
    drive.dialog()._labelling._rule.setText("Stay polite and patient at all times. " * 9)
    drive.settle()
    assert all(is_whole(drive.find(name)) for name in ("Kept", "Broken", "Did not come up"))


def test_a_dialog_whose_content_scrolls_does_not_scroll_around_it(drive, small):
    small.context.go(places.Models())
    drive.click("Add a model")
    drive.find("API key")
    drive.settle()
    dialog = drive.dialog()
    shown = [each for each in dialog.findChildren(QScrollArea) if each.isVisible()]
    assert dialog.height() <= SIZE[1] and len(shown) == 1
