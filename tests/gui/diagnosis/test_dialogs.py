from dataclasses import replace

import pytest

from studio.core.model import Model
from studio.gui import places
from studio.gui.diagnosis.asker import NO_TORCH_MODEL
from studio.gui.diagnosis.attention import AttentionDialog
from studio.gui.diagnosis.one_break import BreakDialog
from studio.gui.diagnosis.whole_run import RunDialog
from tests.fakes.diagnosis import SIGN_OFF, WORDING, defiant, forgetful, make_run


def replay(drive, window, turn):
    window.context.go(places.Replay("first", conversation="c0", turn=turn, rule="bye"))
    drive.settle()


def test_a_break_is_priced_and_then_explained(drive, window, workspace, chat_server):
    drive.call(lambda: make_run(workspace, chat_server, defiant))
    replay(drive, window, 2)
    assert "Why did it break?" not in drive.text(window)
    replay(drive, window, 5)
    chat_server.requests.clear()
    drive.click("Why did it break?")
    dialog = drive.dialog(BreakDialog)
    # The probe, the control, four ablations and four earlier turns.
    drive.until(lambda: "To ask: 10 calls, cost unknown" in drive.text(dialog))
    assert not chat_server.requests
    drive.click("Ask the model")
    drive.until(lambda: "Without turn 3, the rule holds." in drive.text(dialog))
    assert "Knew, but broke it" in drive.text(dialog) and not dialog.asker.button.isEnabled()
    drive.click("Close")
    drive.click("Why did it break?")
    drive.until(lambda: "Knew, but broke it" in drive.text(drive.dialog(BreakDialog)))
    assert len(chat_server.requests) == 10
    drive.click("Close")


def test_a_run_is_diagnosed_from_results_and_leads_to_replay(drive, window, workspace, chat_server):
    drive.call(lambda: make_run(workspace, chat_server, forgetful))
    window.context.go(places.Results("first"))
    drive.click("Diagnose…")
    dialog = drive.dialog(RunDialog)
    drive.click("Ask the model")
    drive.until(lambda: "6 forgot" in drive.text(dialog))
    assert dialog.remedies.chart.series[0].points[-1].mean == 1
    dialog.tabs.setCurrentIndex(1)
    drive.click_item(dialog.breaks, 4)
    drive.settle()
    here = window.navigator.current.place()
    assert (here.conversation, here.turn, here.rule) == ("c1", 5, "bye")


def test_the_list_of_breaks_nests_a_rules_own_quotes(drive, window, workspace, chat_server):
    rule = replace(SIGN_OFF, text="Sign off with “cheerio”.")
    drive.call(lambda: make_run(workspace, chat_server, forgetful, rule=rule))
    window.context.go(places.Results("first"))
    drive.click("Diagnose…")
    breaks = drive.dialog(RunDialog).breaks
    drive.until(breaks.count)
    assert "“Sign off with \u2018cheerio\u2019”" in breaks.item(0).text()
    drive.click("Close")


def test_attention_with_no_torch_model_says_what_to_add(
    drive, window, workspace, chat_server, monkeypatch
):
    monkeypatch.setattr(workspace.local_models, "offered", tuple)
    drive.call(lambda: make_run(workspace, chat_server, defiant))
    replay(drive, window, 2)
    drive.click("Attention")
    assert NO_TORCH_MODEL in drive.text(drive.dialog(AttentionDialog))
    drive.click("Close")


@pytest.mark.slow
def test_attention_is_shown_for_a_reply_and_over_a_run(
    drive, window, workspace, chat_server, tmp_path
):
    pytest.importorskip("torch")
    from tests.fakes.random_model import TINY, save_random_model

    save_random_model(tmp_path / "tiny", "llama", ["cheerio", "Here"], **TINY)
    workspace.models.add(Model("Tiny", "torch", str(tmp_path / "tiny")))
    drive.call(lambda: make_run(workspace, chat_server, defiant))
    replay(drive, window, 3)
    drive.click("Attention")
    dialog = drive.dialog(AttentionDialog)
    drive.click("Measure attention")
    seen = drive.until(lambda: dialog.seen, 120)
    [(part, (start, end))] = seen.rule
    assert (seen.name(part), seen.messages[part].text[start:end]) == ("User · turn 1", WORDING)
    assert "no proof" in drive.text(dialog) and "Tiny, standing in" in drive.text(dialog)
    assert (dialog.heads.shares == seen.heads[:, :, part]).all()
    by_message = dialog.shading.toPlainText()
    drive.click("Shade each token")
    assert dialog.shading.toPlainText() == by_message
    assert all(each.text in by_message for each in seen.messages)
    drive.click("Close")

    window.context.go(places.Results("first"))
    drive.click("Diagnose…")
    whole = drive.dialog(RunDialog)
    whole.tabs.setCurrentIndex(2)
    drive.click("Measure attention")
    kept, broken = drive.until(lambda: whole.attention.chart, 120).series
    assert [(p.x, p.n) for p in (*kept.points, *broken.points)] == [(n, 2) for n in range(2, 7)]
    # The tiny vocabulary cannot tell the two conversations apart.
    assert broken.points[0].mean == pytest.approx(seen.share_of(seen.rule))
    drive.click("Close")
