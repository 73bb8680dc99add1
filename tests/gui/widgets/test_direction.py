import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QTextDocument

from studio.gui.widgets.bubble import Bubble, BubbleNote, compose
from studio.gui.widgets.direction import in_order, painted
from studio.gui.widgets.text import Label

ONE, TWO = "نموذج", "قاعدة"
MARKS = dict.fromkeys(map(ord, "\u200e\u2068\u2069"))


def from_left(text, pieces):
    """The pieces in the order in which Qt places them."""
    document = QTextDocument(text)
    document.size()
    line = document.firstBlock().layout().lineAt(0)
    return sorted(pieces, key=lambda piece: line.cursorToX(text.index(piece) + 1)[0])


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        (f"{ONE}: 318 of 587 checks", [ONE, "318", "587", "checks"]),
        (f"Better than {ONE} (12 to 19)", ["Better", ONE, "12", "19"]),
        (f"{ONE} · {TWO} · 60 conversations", [ONE, TWO, "60"]),
        (f"{ONE}, {TWO}", [ONE, TWO]),
        (f"{ONE}: 80% → 97%", [ONE, "80", "97"]),
        (f"“{ONE} TIDE40 {TWO}” holds in 96%", [TWO, "TIDE", ONE, "holds"]),
        (f"{ONE} {TWO} keeps 12", [TWO, ONE, "keeps"]),
    ],
)
def test_a_name_turns_only_itself_around(drive, text, pieces):
    assert from_left(in_order(text), pieces) == pieces


@pytest.mark.parametrize("text", [f"{ONE} TIDE40 {TWO}.", f"{ONE} 12", "Plain “English”", "很长"])
def test_text_in_one_direction_is_left_alone(text):
    assert in_order(text) == text


@given(st.text("ab Z1:·,“”(\nنمש"))
def test_only_invisible_marks_are_added(text):
    assert in_order(text).translate(MARKS) == text


def test_a_label_gives_back_the_text_that_it_was_given(drive):
    label = Label(f"{ONE}: 318 checks")
    assert label.text() == f"{ONE}: 318 checks"
    assert from_left(label.property("text"), ["318", ONE]) == [ONE, "318"]


@pytest.mark.parametrize(("rule", "lines"), [(f"{ONE} 8 {TWO}.", 3), ("At most 8 words", 2)])
def test_the_reason_for_a_break_shares_no_line_with_an_arabic_rule(drive, rule, lines):
    note = BubbleNote(f"✕ {rule}", "bad", detail="40 words; the limit is 8")
    document = compose(Bubble("assistant", "Fine.", notes=(note,)), set(), raw=False)
    assert document.blockCount() == lines and rule in document.toPlainText()


def test_a_painted_sentence_of_arabic_still_runs_from_the_right(drive):
    # The mark stands for the painter, which begins every line on the left.
    line = "\u200e" + painted(f"{ONE} TIDE40 {TWO}")
    assert from_left(line, [ONE, "TIDE", TWO]) == [TWO, "TIDE", ONE]
