"""Every screen and dialog, by keyboard alone and at 1280x720."""

import pkgutil
from importlib import import_module

import pytest
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QPushButton, QWidget

import studio.gui
from studio.core.system.paths import shipped
from studio.gui.context import Screen
from studio.gui.dialogs import Dialog, ProgressDialog
from studio.gui.widgets.controls import named
from studio.gui.widgets.layout import boxed, column
from tests.gui import access
from tests.gui.tour import tour
from tests.walk import world


def kinds_of(base):
    for module in pkgutil.walk_packages(studio.gui.__path__, "studio.gui."):
        for kind in vars(import_module(module.name)).values():
            if isinstance(kind, type) and issubclass(kind, base) and kind.__module__ == module.name:
                yield kind


def faults_of(top, known):
    return [
        *access.misfits(top, 1280, 720),
        *access.unnamed(top),
        *access.keyboard_faults(top),
        *access.clashing_keys(top),
        *access.unmarked_focus(top, known),
    ]


@pytest.mark.slow
def test_every_control_is_named_in_reach_of_tab_and_whole(drive, window, workspace, chat_server):
    chat_server.reply = world.answer
    drive.call(lambda: world.fill(workspace, chat_server.url))
    faults, seen, known = {}, {ProgressDialog}, set()
    for title, top in tour(drive, window, shipped("resources") / "sample"):
        seen.update(type(window.navigator.current if top is window else top).__mro__)
        if found := faults_of(top, known):
            faults[title] = found
    assert faults == {}
    assert {*kinds_of(Screen), *kinds_of(QDialog)} - seen == set(), "these need a stop on the tour"
    assert set(kinds_of(QDialog)) == set(kinds_of(Dialog))


def test_the_checks_find_what_is_planted(drive):
    first, second, third = (named(QLineEdit(), name) for name in ("first", "second", "third"))
    skipped, long = QPushButton("Skipped"), QLabel("Too long for its room")
    skipped.setFocusPolicy(skipped.focusPolicy().NoFocus)
    long.setFixedWidth(20)
    top = boxed(column(first, second, third, QLineEdit(), skipped, long))
    QWidget.setTabOrder(first, third)
    top.addAction("Twice", QKeySequence("Ctrl+J"))
    QShortcut(QKeySequence("Ctrl+J"), first)
    found = "\n".join(faults_of(drive.show(top, 1300, 300), set()))
    for words in (
        "It takes 1300x300",
        "Ctrl+J has two meanings",
        "“Too long for its room” is cut off",
        "QLineEdit '' in QWidget has no name",
        "Tab never comes to QPushButton 'Skipped'",
        "QLineEdit 'third' to QLineEdit 'second'",
    ):
        assert words in found
    plain = boxed(column(QLabel("a"), QLabel("b")))
    for label in plain.findChildren(QLabel):
        label.setFocusPolicy(first.focusPolicy())
    assert list(access.unmarked_focus(drive.show(plain), set())) == [
        "Nothing shows that QLabel '' has the focus"
    ]
