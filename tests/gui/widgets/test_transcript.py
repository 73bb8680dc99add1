import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.gui.widgets import transcript
from studio.gui.widgets.bubble import Bubble, BubbleNote, compose
from studio.gui.widgets.transcript import TranscriptView
from tests.gui.marks import marked_text

pytestmark = pytest.mark.usefixtures("drive")


def rendered(text, *spans, raw=False):
    return compose(Bubble("assistant", text, spans=spans), set(), raw=raw)


def test_markdown_is_rendered_and_the_raw_view_is_the_source():
    source = "# Tents\n\nA **dry** one:\n\n3. `red`\n4. blue"
    assert rendered(source).toPlainText() == "Tents\nA dry one:\n3. red\n4. blue"
    assert rendered(source, raw=True).toPlainText() == source


@pytest.mark.parametrize(
    "source",
    [
        "![logo](http://127.0.0.1/logo.png)",
        '<img src="file:///picture.png"> <script>alert(1)</script>',
        "[click](javascript:alert(1)) <http://127.0.0.1/>",
        "<!-- hidden --> &lt;b&gt;",
        "[note]: http://127.0.0.1/ 'hidden'",
    ],
)
def test_images_links_and_html_stay_inert_text(source):
    document = rendered(source)
    assert document.toPlainText() == source
    assert not any(f.isImageFormat() or f.toCharFormat().isAnchor() for f in document.allFormats())


@pytest.mark.parametrize(
    "source",
    [
        "| Plan |\n| --- |\n| Basic | MAPLE |",
        "```The code is MAPLE\nno\n```",
        "> " * 30 + "MAPLE",
        "".join(f"{'  ' * depth}- deeper\n" for depth in range(15)) + " " * 30 + "- MAPLE",
    ],
)
def test_words_that_markdown_would_drop_are_shown_all_the_same(source):
    assert "MAPLE" in rendered(source).toPlainText()


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("😀 no **«no»** no", "😀 no no no"),
        ("1. 1 and «1»", "1. 1 and 1"),
        ("1. «1» and 1", "1. 1 and 1"),
        ("```no\n«no» no\n```", "no no"),
        ("> no\n> «no»", "no\nno"),
        ("a «**bold**» word", "a **bold** word"),
        ("one\r\n«two»", "one\ntwo"),
    ],
)
def test_the_mark_lands_on_the_very_words_of_the_span(source, shown):
    start, end = source.index("«"), source.index("»") - 1
    text = source.replace("«", "").replace("»", "")
    document = rendered(text, (start, end))
    assert (document.toPlainText(), marked_text(document)) == (shown, [text[start:end]])


_PIECES = [
    "**",
    "*",
    "`",
    "```\n",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "> ",
    "# ",
    "|",
    "-|-",
    " ",
    "\\",
    "😀",
]
_MARKUP = st.lists(st.sampled_from([*_PIECES, "a", "word", "    "]), max_size=12).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(_MARKUP, _MARKUP)
def test_a_marked_word_is_never_lost_or_moved(before, after):
    document = rendered(f"{before}SECRET{after}", (len(before), len(before) + 6))
    assert marked_text(document) == ["SECRET"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(_MARKUP, _MARKUP)
def test_rendering_hides_no_word(before, after):
    assert "SECRET" in rendered(f"{before}SECRET{after}").toPlainText()


def test_only_what_is_in_view_is_laid_out(drive, monkeypatch):
    composed = []
    monkeypatch.setattr(
        transcript, "compose", lambda b, *a, **k: composed.append(b.turn) or compose(b, *a, **k)
    )
    view = drive.show(TranscriptView(), 600, 400)
    view.set_bubbles([Bubble("assistant", "word " * (n % 90 + 1), n) for n in range(1, 401)])
    view.scroll_to_turn(300)
    assert view.in_view()[0][0].turn == 300
    view.resize(300, 400)
    drive.settle()
    assert view.in_view()[0][0].turn == 300
    view.scroll_to_end()
    assert view.in_view()[-1][0].turn == 400
    assert len(composed) < 40


def test_a_fold_opens_on_a_click_and_text_can_be_selected_and_copied(drive):
    view = drive.show(TranscriptView(), 600, 400)
    view.set_bubbles(
        [Bubble("assistant", "Hello there", 1, notes=(BubbleNote("Why", folded="Because"),))]
    )
    drive.click(view.viewport(), QPoint(30, 60))
    assert "Because" in view.in_view()[0][1].toPlainText()
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(8, 36))
    QTest.mouseMove(view.viewport(), QPoint(300, 36))
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(300, 36))
    view.copy()
    assert QApplication.clipboard().text() == "Hello there"
    for opened in (False, True):
        QTest.keyClick(view, Qt.Key.Key_Space)
        assert ("Because" in view.in_view()[0][1].toPlainText()) == opened


def test_a_huge_reply_is_cut_short_and_says_that_marks_are_hidden():
    text = rendered("word " * 200_000, (900_000, 900_004)).toPlainText()
    assert len(text) < 7000 and text.endswith("1,000,000 characters, with more marked words")
