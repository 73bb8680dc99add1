from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from studio.core.branch import WhatIf
from studio.core.call import Thread
from studio.core.model import RECORDED, Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.gui import places
from studio.gui.replay.grid import VerdictGrid, sign
from studio.gui.replay.sent_dialog import SentDialog
from tests.fakes.chat_server import completion
from tests.fakes.replay import CHATS, SHORT, SORRY, chat, live_setup, make_run
from tests.gui.marks import marked_text


@pytest.fixture
def replay(drive, window):
    def open_at(**where):
        window.context.go(places.Replay("first", **where))
        drive.settle()
        return window.navigator.current

    return open_at


def where(screen):
    place = screen.place()
    return place.conversation, place.turn, place.rule


def marked(pane):
    return [text for _, document in pane.transcript.in_view() for text in marked_text(document)]


def test_with_no_runs_it_offers_to_start_one(drive, window):
    drive.click("Replay")
    drive.click("Start a run")
    assert isinstance(window.navigator.here(), places.NewRun)


def test_it_opens_on_the_first_break_with_the_words_marked(drive, workspace, replay):
    make_run(workspace)
    screen = replay()
    assert where(screen) == ("upset", 2, "sorry")
    assert marked(screen.panes[0])[0] == "sorry"
    assert "✕ Broken" in drive.text(screen.inspector)
    assert [note.text for note in screen.panes[0].transcript.bubbles[2].notes] == ["✓ 2 rules kept"]


def test_a_rule_from_the_results_opens_where_that_rule_broke(workspace, replay):
    make_run(workspace)
    assert where(replay(conversation="upset", rule=SHORT.label)) == ("upset", 4, "short")


def test_next_break_goes_on_into_later_conversations_and_back(drive, window, workspace, replay):
    make_run(workspace)
    screen = replay()
    seen = []
    for button in ("Next break", "Next break", "Previous break"):
        before = where(screen)
        drive.click(button)
        drive.until(lambda before=before: where(screen)[:2] != before[:2])
        drive.settle()
        seen.append(where(screen)[:2])
    assert seen == [("upset", 4), ("late", 3), ("upset", 4)]
    replay(conversation="late")
    drive.click("Next break")
    drive.until(lambda: "No rule broke after" in window.toast.notice.text)


def test_step_scrub_and_play_move_through_the_turns(drive, workspace, replay):
    make_run(workspace)
    screen = replay(conversation="upset", turn=1)
    drive.click("Next turn")
    assert screen.transport.turn == 2
    slider = drive.find("Turn")
    drive.click(slider, QPoint(slider.width() * 2 // 3, slider.height() // 2))
    assert screen.transport.turn == 3
    drive.click("Play")
    drive.until(lambda: screen.transport.turn == 4)
    assert drive.find("Play")


def test_the_grid_gives_each_verdict_in_words_and_leads_to_it(
    drive, workspace, replay, qtmodeltester
):
    make_run(workspace)
    screen = replay(conversation="upset")
    table = screen.grid.table
    qtmodeltester.check(table)
    words = [table.index(0, n).data(Qt.ItemDataRole.AccessibleTextRole) for n in range(4)]
    assert [each.split()[2] for each in words] == ["Kept", "Broken", "Kept", "Broken"]
    drive.click_item(screen.grid, 1, 3)
    assert where(screen) == ("upset", 4, "short")
    QTest.keyClick(screen.grid, Qt.Key.Key_Left)
    assert where(screen) == ("upset", 3, "short")


def test_an_override_counts_until_it_is_withdrawn(drive, workspace, replay):
    make_run(workspace, chats=CHATS[3:], rules=RuleSet((SORRY,)))
    screen = replay()

    def third_turn():
        return workspace.results.chart("first").series[0].points[2].mean

    drive.click("Mark as kept")
    drive.paste("Why", "A fair apology")
    drive.click("Override")
    drive.until(lambda: "By a person" in drive.text(screen.inspector))
    assert third_turn() == 1
    assert "A fair apology" in drive.text(screen.inspector) and not marked(screen.panes[0])
    assert drive.find("History")
    drive.click("Withdraw override")
    drive.until(lambda: marked(screen.panes[0]) == ["Sorry"])
    assert third_turn() == 0


def test_two_setups_stay_side_by_side_through_the_conversations(
    drive, workspace, chat_server, replay
):
    chat_server.reply = lambda _: "Very sorry"
    make_run(workspace, live_setup(workspace, chat_server))
    screen = replay(conversation="calm", beside="live")
    assert (marked(screen.panes[0]), marked(screen.panes[1])[0]) == ([], "sorry")
    assert screen.inspector.focus.played.thread.setup == "live"
    drive.click("Next conversation")
    drive.settle()
    assert [pane.played.thread for pane in screen.panes[:2]] == [
        Thread("recorded", "upset"),
        Thread("live", "upset"),
    ]


def test_a_sibling_with_other_rules_and_more_turns_goes_side_by_side(drive, workspace, replay):
    own = {"calm": (replace(SHORT, text="Short, said calmly"),), "upset": (SHORT,)}
    make_run(workspace, rules=RuleSet((SORRY,), own))
    screen = replay(conversation="calm")
    drive.choose("Side by side with", "upset (mood: upset)")
    drive.settle()
    assert (screen.grid.table.rowCount(), screen.grid.table.columnCount()) == (3, 4)
    drive.click_item(screen.grid, 2, 3)
    focus = screen.inspector.focus
    assert (focus.played.thread.conversation, focus.cell.score.broken) == ("upset", True)


def test_reasoning_is_folded_and_what_was_sent_is_a_click_away(
    drive, workspace, chat_server, replay
):
    chat_server.reply = lambda _: completion("Fine", usage=(12, 3), reasoning_content="Hmm, sorry")
    make_run(workspace, live_setup(workspace, chat_server), chats=CHATS[:1])
    screen = replay(setup="live", turn=2)
    shown = " ".join(d.toPlainText() for _, d in screen.panes[0].transcript.in_view())
    assert "Reasoning" in shown and "Hmm" not in shown
    drive.click("What was sent")
    dialog = drive.dialog(SentDialog)
    sent = drive.until(lambda: dialog.transcript.bubbles)[:-1]
    assert [bubble.text for bubble in sent] == chat_server.requests[1].texts
    assert "12 tokens in · 3 out" in drive.text(dialog)


def test_the_judges_reason_is_shown(drive, workspace, chat_server, replay):
    chat_server.reply = lambda _: "It is far too curt.\nVERDICT: no"
    judge = workspace.models.resolve(chat_server.spec("judge"))
    rules = RuleSet((Rule("polite", "Stay polite", "judge"),))
    make_run(workspace, chats=CHATS[2:3], rules=rules, judge=judge)
    text = drive.text(replay().inspector)
    assert "far too curt" in text and "By the judge" in text


def test_a_what_if_streams_beside_the_original_and_can_be_kept_or_deleted(
    drive, window, workspace, chat_server, replay
):
    chat_server.reply = lambda body: f"Re {body['messages'][-1]['content']}"
    make_run(workspace, live_setup(workspace, chat_server), chats=CHATS[:1])
    screen = replay(setup="live", turn=2)
    chat_server.latency = 0.5
    drive.click("What if…")
    drive.paste("User's message", "Say sorry")
    drive.click("Replay from here")
    branch = screen.panes[1]
    drive.until(lambda: any(bubble.blank == "Thinking…" for bubble in branch.transcript.bubbles))
    drive.click("Keep as a test conversation")
    drive.until(lambda: "calm what-if" in window.toast.notice.text)
    assert [b.text for b in branch.transcript.bubbles][3:5] == ["Say sorry", "Re Say sorry"]
    assert (screen.panes[0].played.breaks, branch.played.breaks) == ([], [2])
    assert workspace.datasets.conversation("desk", "calm what-if").turns[1].user == "Say sorry"

    drive.click("Delete this what-if")
    drive.click("Delete")
    drive.until(branch.isHidden)
    assert workspace.replay.branches("first", Thread("live", "calm")) == []


def test_a_what_if_can_be_stopped_without_a_message(drive, workspace, chat_server, replay):
    make_run(workspace, live_setup(workspace, chat_server), chats=CHATS[:1])
    screen = replay(setup="live")
    chat_server.latency = 60
    drive.click("What if…")
    drive.click("Replay from here")
    drive.until(screen.panes[1].isVisible)
    drive.click("Stop")
    drive.until(screen.panes[1].isHidden)
    assert drive.find("What if…") and not drive.errors()


def test_a_double_click_beside_a_what_if_shows_the_runs_own_group(
    drive, workspace, chat_server, replay
):
    make_run(workspace, live_setup(workspace, chat_server), chats=CHATS[:2])
    calm = Thread("live", "calm")
    drive.call(lambda: workspace.replay.what_if("first", calm, WhatIf(2, user="Again")))
    screen = replay(setup="live", conversation="calm")
    drive.choose("Side by side with", drive.find("Side by side with", QComboBox).itemText(3))
    drive.settle()
    assert screen.inspector.focus.played.branch
    button = drive.find("All 2 together")
    button.click()
    button.click()
    drive.settle()
    assert [side.thread for side in screen.scene.sides] == [calm, Thread("live", "upset")]


def test_a_conversation_is_not_put_beside_itself(drive, workspace, replay):
    make_run(workspace)
    screen = replay(setup="recorded", conversation="calm", beside="recorded")
    assert [side.thread for side in screen.scene.sides] == [Thread("recorded", "calm")]
    assert drive.find("Side by side with", QComboBox).currentText() == "Nothing"


def test_back_returns_to_the_same_turn_and_pairing(drive, workspace, replay):
    make_run(workspace)
    screen = replay(conversation="upset", turn=3)
    drive.choose("Side by side with", "calm (mood: calm)")
    drive.settle()
    replay(conversation="late")
    drive.click("Back")
    drive.settle()
    assert where(screen)[:2] == ("upset", 3)
    assert drive.find("Side by side with", QComboBox).currentText() == "calm (mood: calm)"


def test_a_run_deleted_meanwhile_is_said_to_be_gone(drive, workspace, replay):
    make_run(workspace)
    screen = replay()
    workspace.runs.delete("first")
    drive.until(lambda: "Nothing to replay" in drive.text(screen))
    assert not drive.errors()


def test_the_last_of_200_turns_is_brought_into_view(workspace, replay):
    make_run(workspace, chats=(chat("long", *["Fine."] * 199, "Sorry."),))
    screen = replay()
    assert where(screen) == ("long", 200, "sorry")
    assert marked(screen.panes[0]) == ["Sorry"]
    assert (
        screen.grid.viewport().rect().contains(screen.grid.visualRect(screen.grid.currentIndex()))
    )


def test_a_strategys_other_calls_are_folded_under_the_reply(workspace, chat_server, replay):
    chat_server.script.append("Sorry, a first draft")
    chat_server.reply = lambda _: "Fine"
    setup = live_setup(workspace, chat_server, strategy="checker-feedback")
    make_run(workspace, setup, chats=CHATS[2:3])
    bubble = replay(setup="live").panes[0].transcript.bubbles[-1]
    assert (bubble.text, bubble.tone) == ("Fine", "neutral")
    assert f"Sorry, a first draft\n✕ {SORRY.text}" in bubble.notes[-1].folded


def test_a_cut_off_reply_breaks_a_ban_as_it_stands(drive, workspace, chat_server, replay):
    chat_server.reply = lambda _: completion("So sorry, I", "length")
    make_run(workspace, live_setup(workspace, chat_server), chats=CHATS[2:3])
    screen = replay(setup="live")
    assert screen.panes[0].played.breaks == [1] and marked(screen.panes[0]) == ["sorry"]
    notes = screen.panes[0].transcript.bubbles[-1].notes
    assert "Cut off by the token limit." in [note.text for note in notes]


def test_one_rule_asked_anew_at_each_turn_has_one_row(drive, context, workspace):
    workspace.studies.generate("entangled", quick=True)
    workspace.runs.create("entangled", Plan((Setup("Key", RECORDED),), limit=1), "key")
    workspace.runs.execute("key")
    played = workspace.replay.playback("key", "", "", 1, "")
    grid = drive.show(VerdictGrid())
    grid.fill([played])
    marks = [sign(cell.score)[0] for cell in grid.table.sides[0].values()]
    assert grid.table.rowCount() == 1 < len(played.rules) == marks.count("✓")
