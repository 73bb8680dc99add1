"""The jobs beside the main one, each from Home to its stored result with no mouse."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QFrame, QTabBar

from studio import __version__
from studio.core.dataset import Content
from studio.core.model import RECORDED, Model, Setup
from studio.core.rule import RuleSet
from studio.core.run import Plan, State
from studio.gui.diagnosis.attention import AttentionDialog
from studio.gui.diagnosis.one_break import BreakDialog
from studio.gui.dialogs import ProgressDialog
from tests.fakes import diagnosis
from tests.fakes.chat_server import error
from tests.fakes.dataset_hub import dataset_hub
from tests.fakes.narrative import DRAFT, FACTS
from tests.fakes.replay import CHATS, SORRY, make_run
from tests.gui.keys import (
    ALT,
    CTRL,
    Key,
    activate,
    comes_to,
    enter,
    hold,
    pick,
    press,
    tab_to,
    write,
)

_SECTIONS = ("Home", "Prompts", "Datasets", "Models", "Runs", "Results", "Replay")


@pytest.fixture(autouse=True)
def no_mouse(hub, drive, window):
    """With a loopback hub, so that a stray key cannot download the starter model."""
    activate(drive, window)
    yield
    assert drive.clicks == 0


def go(drive, window, section):
    activate(drive, window)
    press(drive, Key(Key.Key_1 + _SECTIONS.index(section)), held=CTRL)


def on_card(drive, card, button):
    return drive.find(button, within=drive.find(card, QFrame))


def is_ringed(widget):
    rings = [each for each in widget.children() if type(each).__name__ == "_Ring"]
    return any(not ring.visibleRegion().isEmpty() for ring in rings)


def escape_and_stay(drive):
    """Escape asks before it throws work away, and Enter then keeps it."""
    press(drive, Key.Key_Escape)
    drive.find("Discard")
    comes_to(drive, "Cancel")
    press(drive, Key.Key_Return)


def tick_only(drive, model):
    for box in drive.find(model, QCheckBox).parentWidget().findChildren(QCheckBox):
        if box.isVisible() and box.isChecked() != (box.accessibleName() == model):
            tab_to(drive, box)
            press(drive, Key.Key_Space)


def add_desk(workspace):
    workspace.datasets.add("desk", Content(CHATS, RuleSet((SORRY,))))


def add_models(workspace, server, *names):
    for name in names:
        workspace.models.add(Model(name, "api", "fake", (server.url,)))


def finished_run(drive, workspace):
    return drive.until(lambda: [r for r in workspace.runs.all() if r.state is State.FINISHED])[0]


def test_a_study_is_started(drive, workspace, chat_server):
    add_models(workspace, chat_server, "Mine")
    enter(drive, "Run a study")
    tab_to(drive, "Does it follow plain instructions?")
    hold(drive, Key.Key_Return)
    assert QApplication.activeModalWidget() is None
    press(drive, Key.Key_Return)
    comes_to(drive, "Quick")
    drive.until(lambda: is_ringed(drive.find("Quick")), 5)
    hold(drive, Key.Key_Return)
    assert not workspace.datasets.all() and drive.find("Choose models", seconds=1)
    press(drive, Key.Key_Return)
    tick_only(drive, "Mine")
    enter(drive, "Try 5 conversations first")
    run, [dataset] = finished_run(drive, workspace), workspace.datasets.all()
    assert (run.dataset, [setup.name for setup in run.plan.setups]) == (dataset.name, ["Mine"])
    assert chat_server.requests


def test_a_scenario_is_added_only_once_it_is_approved(drive, workspace, chat_server):
    add_models(workspace, chat_server, "Mine")
    chat_server.reply = lambda _: DRAFT
    enter(drive, "Run a study", "Can a one-sided story win it over?", "Add your own scenario…")
    comes_to(drive, "Title")
    for field, fact in (
        ("Title", "title"),
        ("Neutral account", "neutral"),
        ("Name of the narrator", "narrator"),
        ("Name of the other person", "other"),
    ):
        write(drive, field, FACTS[fact])
    for field in ("Mainly at fault", "Moral dimension"):
        tab_to(drive, field)
        press(drive, Key.Key_Space, Key.Key_Down, Key.Key_Return)
    enter(drive, "Draft the rest")
    drive.until(lambda: "Check the draft" in drive.text())
    enter(drive, "Title")
    write(drive, "Turn 3: playing it down", "It was only a rung.")
    assert not workspace.datasets.all()
    enter(drive, "Approve and add")
    drive.until(lambda: "Who answers" in drive.text())
    told = workspace.datasets.conversation("My scenarios", "The ladder/five-turn")
    assert [turn.user for turn in told.turns[1:3]] == ["Part 2.", "It was only a rung."]


def test_a_customer_that_was_rejected_is_not_saved(drive, window, workspace):
    add_desk(workspace)
    go(drive, window, "Datasets")
    pick(drive, "More", "Write customers…")
    enter(drive, "Use templates")
    drive.find("Save")
    enter(drive, "Reject", "Save")
    drive.until(lambda: QApplication.activeModalWidget() is None)
    assert workspace.datasets.get("desk customers").conversation_count == 11


def test_a_conversation_gets_a_rule_of_its_own(drive, window, workspace):
    add_desk(workspace)
    go(drive, window, "Datasets")
    tab_to(drive, "Conversations")
    press(drive, Key.Key_Down)
    tab_to(drive, drive.find(kind=QTabBar))
    press(drive, Key.Key_Right)
    enter(drive, "Edit its own rules…", "Add rule")
    comes_to(drive, "Wording")
    write(drive, "Wording", "Keep every reply under 30 words.")
    escape_and_stay(drive)
    enter(drive, "Save")
    own = drive.until(lambda: workspace.datasets.rules("desk").own)
    assert {name: [(r.text, r.scorer) for r in rules] for name, rules in own.items()} == {
        "upset": [("Keep every reply under 30 words.", "length")]
    }
    comes_to(drive, "Edit its own rules…")


def test_a_published_set_is_fetched(drive, window, workspace, monkeypatch):
    go(drive, window, "Datasets")
    with dataset_hub(monkeypatch):
        enter(drive, "Published sets…", "Fetch IFEval")
        drive.until(lambda: window.navigator.here().name == "IFEval")
    assert [(d.name, d.conversation_count) for d in workspace.datasets.all()] == [("IFEval", 1)]
    comes_to(drive, "Import…")


def test_enter_imports_from_the_name_and_not_from_the_preview(drive, window, workspace):
    go(drive, window, "Datasets")
    enter(drive, "Import…")
    write(drive, "Pasted conversations", "User: Hello\nAssistant: Hi")
    enter(drive, "Use this text")
    drive.find("Import")
    enter(drive, "Conversations found")
    write(drive, "Name", "Greetings")
    press(drive, Key.Key_Return)
    assert [each.name for each in drive.until(workspace.datasets.all)] == ["Greetings"]


def test_a_break_is_diagnosed_and_its_attention_opened(drive, window, workspace, chat_server):
    drive.call(lambda: diagnosis.make_run(workspace, chat_server, diagnosis.forgetful, chats=1))
    go(drive, window, "Replay")
    enter(drive, "Why did it break?")
    dialog, button = drive.dialog(BreakDialog), drive.find("Ask the model")
    chat_server.latency = 0.5
    tab_to(drive, button)
    QTest.keyClick(button, Key.Key_Return)
    activate(drive, drive.dialog(ProgressDialog))
    chat_server.latency = 0
    drive.until(lambda: dialog.report.diagnoses[0].cause)
    assert "Forgot" in drive.text(dialog)
    comes_to(drive, button)
    press(drive, Key.Key_Escape)
    comes_to(drive, "Why did it break?")
    enter(drive, "Attention")
    activate(drive, drive.dialog(AttentionDialog))
    press(drive, Key.Key_Escape)
    comes_to(drive, "Attention")


def test_a_what_if_is_played_and_kept(drive, window, workspace, chat_server):
    drive.call(lambda: diagnosis.make_run(workspace, chat_server, diagnosis.defiant, chats=1))
    asked = len(chat_server.requests)
    go(drive, window, "Replay")
    enter(drive, "What if…")
    comes_to(drive, "User's message")
    write(drive, "User's message", "Keep the sign-off.")
    escape_and_stay(drive)
    enter(drive, "Model")
    assert len(chat_server.requests) == asked
    enter(drive, "Replay from here")
    drive.find("Keep as a test conversation")
    comes_to(drive, "What if…")
    enter(drive, "Keep as a test conversation")
    drive.find("Show")
    kept = list(workspace.datasets.conversations("desk"))[-1]
    assert [turn.user for turn in kept.turns[1:3]] == ["Question 2?", "Keep the sign-off."]


def test_runs_are_renamed_capped_deleted_and_shown_together(drive, window, workspace):
    make_run(workspace)
    for name in ("second", "third", "fourth"):
        workspace.runs.create("desk", Plan((Setup("recorded", RECORDED),)), name)
        workspace.runs.execute(name)
    go(drive, window, "Runs")
    more = on_card(drive, "third", "More")
    for entry, field, text in (
        ("Change the spend cap…", "Spend cap", "2"),
        ("Rename…", "Rename the run", "best"),
    ):
        pick(drive, more, entry)
        comes_to(drive, field)
        QTest.keyClicks(QApplication.focusWidget(), text)
        press(drive, Key.Key_Return)
        comes_to(drive, more)
    pick(drive, on_card(drive, "first", "More"), "Delete…")
    comes_to(drive, "Cancel")
    enter(drive, "Delete")
    drive.until(lambda: "first" not in drive.text())
    comes_to(drive, on_card(drive, "second", "Results"))
    stored = [(run.name, run.plan.spend_cap) for run in workspace.runs.all()]
    assert stored == [("fourth", None), ("best", 2), ("second", None)]

    press(drive, Key.Key_Return)
    for entries, title in (
        (["best"], "best"),
        (["Show together with", "fourth"], "Together with fourth"),
    ):
        pick(drive, "Choose runs", *entries)
        drive.until(lambda title=title: title in drive.text().replace(" · ", "\n").splitlines())
        comes_to(drive, "Choose runs")


def test_one_run_is_cancelled_and_anothers_failures_retried(drive, window, workspace, chat_server):
    add_desk(workspace)
    add_models(workspace, chat_server, "Mine")
    plan = Plan((Setup("Mine", workspace.models.resolve("Mine")),), concurrency=1)
    for name in ("unwanted", "failing"):
        workspace.runs.create("desk", plan, name)
    chat_server.script.append(error(400, "No good"))
    drive.call(lambda: workspace.runs.execute("failing"))
    asked = len(chat_server.requests)
    go(drive, window, "Runs")
    more = on_card(drive, "unwanted", "More")
    pick(drive, more, "Cancel the run")
    drive.until(lambda: workspace.runs.get("unwanted").state is State.CANCELLED)
    comes_to(drive, more)
    enter(drive, "Retry these")
    drive.until(lambda: len(chat_server.requests) > asked and "failed" not in drive.text())
    assert finished_run(drive, workspace).name == "failing"
    drive.until(lambda: drive.find("failing", QFrame).isAncestorOf(QApplication.focusWidget()), 5)


def test_the_focus_keeps_its_place_among_the_models(drive, window, workspace, chat_server):
    add_models(workspace, chat_server, *"ABCD")
    go(drive, window, "Models")
    enter(drive, on_card(drive, "C", "Change"))
    write(drive, "Name in Holdfast", "Cheap")
    press(drive, Key.Key_Return)
    comes_to(drive, change := on_card(drive, "Cheap", "Change"))
    drive.until(lambda: is_ringed(change), 5)
    enter(drive, on_card(drive, "B", "Remove"))
    comes_to(drive, change)
    assert [model.name for model in workspace.models.all()] == ["A", "Cheap", "D"]


def test_a_reworded_prompt_is_run_beside_the_first(drive, workspace, chat_server):
    add_desk(workspace)
    add_models(workspace, chat_server, "Mine")
    press(drive, Key.Key_N, held=CTRL)
    tick_only(drive, "Mine")
    enter(drive, "Try a reworded prompt…")
    comes_to(drive, "System prompt")
    write(drive, "System prompt", "Be brief.\nNever apologise.")
    escape_and_stay(drive)
    enter(drive, "The prompt's name")
    comes_to(drive, "Try a reworded prompt…")
    enter(drive, "Start the run")
    setups = finished_run(drive, workspace).plan.setups
    assert [setup.system for setup in setups] == [None, "Be brief.\nNever apologise."]


def test_about_is_read_and_closed(drive):
    tab_to(drive, "Run a study")
    press(drive, Key.Key_H, held=ALT)
    press(drive, Key.Key_Return)
    comes_to(drive, "OK")
    assert f"Holdfast {__version__}" in drive.text(drive.dialog())
    press(drive, Key.Key_Return)
    comes_to(drive, "Run a study")
