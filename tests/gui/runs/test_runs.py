from dataclasses import replace

import pytest
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLabel, QSpinBox

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.model import RECORDED, Model, Price, Sampling, Setup
from studio.core.rule import Rule, RuleSet, Scope, Trigger
from studio.core.run import Plan, State
from studio.gui import places
from studio.gui.results.screen import ResultsScreen
from studio.gui.runs.new_run import NewRunScreen
from studio.gui.runs.screen import RunsScreen
from studio.gui.runs.speed import Speed
from studio.gui.runs.strip import RunStrip
from tests.fakes.chat_server import error


@pytest.fixture
def model(workspace, chat_server):
    chats = [Conversation(str(n), (Turn("a", "x"), Turn("b", "y")), "Be kind.") for n in range(7)]
    rules = (Rule("1", "No sorry", "avoids", {"phrases": ["sorry"]}), Rule("2", "Kind", "judge"))
    workspace.datasets.add("chats", Content(chats, RuleSet(rules)))
    return workspace.models.add(workspace.models.resolve(chat_server.spec("<b>Mine</b>")))


def opened(drive, kind, context, place):
    screen = drive.show(kind(context))
    screen.visit(place)
    drive.settle()
    return screen


def finish(drive, workspace, screen):
    drive.until(lambda: workspace.runs.all() and workspace.runs.all()[0].state != "paused")
    drive.until(lambda: workspace.runs.all()[0].state is State.FINISHED)
    screen.refresh()
    drive.settle()


def test_recorded_replies_are_one_click_and_nothing_paid_is_ticked(
    drive, context, workspace, model, chat_server
):
    screen = opened(drive, NewRunScreen, context, places.NewRun("chats"))
    assert drive.find("Cost", QLabel).text() == "Free"
    assert "1 rule will stay unjudged" in drive.text(screen)
    drive.click("Start the run")
    assert drive.until(lambda: context.visited) == [places.Results("chats run")]
    finish(drive, workspace, screen)
    assert not chat_server.requests


def test_the_estimate_follows_the_choices_and_says_what_is_unknown(drive, context, model):
    screen = opened(drive, NewRunScreen, context, places.NewRun("chats", model.name))
    drive.click("Try a reworded prompt…")
    drive.paste("System prompt", "Be very kind.")
    drive.click("Use it")
    drive.find("Repeats", QSpinBox).setValue(3)
    drive.find("Judge", QComboBox).setCurrentText(model.name)
    drive.settle()
    assert drive.find("Replies", QLabel).text() == str(7 * 2 * 2 * 3)
    assert drive.find("Calls", QLabel).text() == str(2 * 7 * 2 * 2 * 3)
    assert drive.find("Cost", QLabel).text() == "Unknown"

    drive.find("Spend cap", QDoubleSpinBox).setValue(1)
    drive.settle()
    assert "a spend cap could not be kept" in drive.text(screen)


def test_a_paid_run_starts_with_a_cap_that_follows_its_estimate_until_one_is_chosen(
    drive, context, workspace, model
):
    paid = workspace.models.add(replace(model, name="Paid", source="p", price=Price(0, 100)))
    screen = opened(drive, NewRunScreen, context, places.NewRun("chats", paid.name))
    cap, repeats = drive.find("Spend cap", QDoubleSpinBox), drive.find("Repeats", QSpinBox)
    first = cap.value()
    repeats.setValue(1000)
    drive.settle()
    # 14,000 replies of a quarter of a token, a quarter more, and 1,024 tokens for the last call.
    assert (first, cap.value()) == (0.11, 0.54)

    cap.setValue(3)
    repeats.setValue(1)
    drive.settle()
    drive.click("Start the run")
    finish(drive, workspace, screen)
    assert workspace.runs.all()[0].plan.spend_cap == 3


def test_a_pilot_is_reused_by_the_rest_and_by_an_added_prompt(
    drive, context, workspace, model, chat_server
):
    planning = opened(drive, NewRunScreen, context, places.NewRun("chats", model.name))
    drive.click("Try 5 conversations first")
    finish(drive, workspace, planning)
    planning.hide()
    assert len(chat_server.requests) == 10

    queue = opened(drive, RunsScreen, context, places.Runs())
    drive.click("Run the rest")
    drive.click("Run")
    drive.until(lambda: len(chat_server.requests) == 14)
    finish(drive, workspace, queue)
    queue.hide()

    planning.show()
    planning.visit(places.NewRun(extend="chats run"))
    drive.settle()
    drive.click(model.name)
    drive.click("Try a reworded prompt…")
    drive.paste("System prompt", "Be very kind.")
    drive.click("Use it")
    drive.settle()
    drive.click("Add and run")
    drive.until(lambda: len(workspace.runs.get("chats run").plan.setups) == 2)
    finish(drive, workspace, planning)
    assert [r.texts[0] for r in chat_server.requests] == ["Be kind."] * 14 + ["Be very kind."] * 14


def test_failures_are_grouped_by_cause_and_can_be_retried(
    drive, context, workspace, model, chat_server
):
    chat_server.script.extend([error(400, "No good")] * 2)
    workspace.runs.create("chats", Plan((Setup("A", model),), concurrency=1), "run")
    drive.call(lambda: workspace.runs.execute("run"))
    screen = opened(drive, RunsScreen, context, places.Runs())
    assert "2 calls failed" in drive.text(screen)
    drive.click("Retry these")
    drive.until(lambda: len(chat_server.requests) == 2 + 14)
    finish(drive, workspace, screen)
    assert "failed" not in drive.text(screen)


def test_a_run_paused_at_its_cap_goes_on_once_the_cap_is_raised(drive, context, workspace, model):
    setup = Setup("A", replace(model, price=Price(0, 1e6)), Sampling(max_tokens=5))
    workspace.runs.create("chats", Plan((setup,), spend_cap=6), "run")
    workspace.runs.start("run")
    drive.call(workspace.runs.wait)
    screen = opened(drive, RunsScreen, context, places.Runs())
    assert "could pass the spend cap of $6.00" in drive.text(screen)
    drive.click("Change the cap…")
    drive.find("Spend cap", QDoubleSpinBox).setValue(100)
    drive.click("OK")
    finish(drive, workspace, screen)
    assert workspace.runs.tally("run").turns_done == 14


def test_speed_is_the_recent_rise_over_the_time_it_took():
    speed = Speed()
    assert [speed.per_second(t, n) for t, n in ((0, 10), (1, 12), (4, 30), (8, 30))] == [
        None,
        None,
        20 / 4,
        20 / 8,
    ]


def test_figures_under_old_rules_say_so_until_they_are_scored_again(drive, workspace, model):
    workspace.runs.create("chats", Plan((Setup("R", RECORDED),)), "run")
    drive.call(lambda: workspace.runs.execute("run"))
    edited = RuleSet((Rule("1", "No x", "avoids", {"phrases": ["x"]}),))
    workspace.datasets.set_rules("chats", edited)
    strip = drive.show(RunStrip(workspace))
    strip.follow("run")
    drive.until(lambda: "under the old ones" in drive.text(strip))
    drive.click("Score again")
    drive.until(lambda: workspace.runs.rules("run").shared == edited.shared)
    drive.settle()
    strip.follow("run")
    drive.until(strip.isHidden)


def test_the_rest_of_a_trial_is_priced_by_what_the_trial_cost(drive, context, workspace, model):
    setup = Setup("A", replace(model, price=Price(0, 1e5)), Sampling(max_tokens=5))
    workspace.runs.create("chats", Plan((setup,), limit=5), "run")
    drive.call(lambda: workspace.runs.execute("run"))
    workspace.runs.extend("run", replace(workspace.runs.get("run").plan, spend_cap=4))
    opened(drive, RunsScreen, context, places.Runs())
    drive.click("Run the rest")
    said = drive.text(drive.dialog())
    # Each reply is three tokens, at ten cents each.
    assert "At the trial's cost per reply, it is about $4.20." in said
    assert "spend cap of $4.00" in said


def test_a_run_paused_in_its_judging_does_not_look_finished(drive, context, workspace, model):
    judge = replace(model, price=Price(1e6, 1e6))
    workspace.runs.create("chats", Plan((Setup("R", RECORDED),), judge=judge, spend_cap=1), "run")
    workspace.runs.start("run")
    drive.call(workspace.runs.wait)
    screen = opened(drive, RunsScreen, context, places.Runs())
    assert "14 turns answered · the judging is not finished" in drive.text(screen)


def test_a_run_that_was_refused_its_key_leads_to_the_models(
    drive, context, workspace, model, chat_server
):
    chat_server.script.append(error(401, "No key"))
    workspace.runs.create("chats", Plan((Setup("A", model),), concurrency=1), "run")
    workspace.runs.start("run")
    drive.call(workspace.runs.wait)
    opened(drive, RunsScreen, context, places.Runs())
    drive.click("Open Models")
    assert context.visited == [places.Models()]


def test_an_exact_check_under_a_judged_condition_counts_as_needing_a_judge(
    drive, context, workspace, model
):
    upset = Scope(when=Trigger(question="Upset?"))
    workspace.datasets.set_rules("chats", RuleSet((Rule("1", "No emoji", "no_emoji", {}, upset),)))
    screen = opened(drive, NewRunScreen, context, places.NewRun("chats"))
    assert "1 rule will stay unjudged" in drive.text(screen)


def test_the_finding_of_unjudged_rules_leads_to_a_judge_and_so_to_verdicts(
    drive, context, workspace, model, chat_server
):
    workspace.runs.create("chats", Plan((Setup("R", RECORDED),)), "run")
    drive.call(lambda: workspace.runs.execute("run"))
    results = opened(drive, ResultsScreen, context, places.Results("run"))
    drive.click("Add a judge…")
    results.hide()
    planning = opened(drive, NewRunScreen, context, context.visited[-1])
    drive.find("Judge", QComboBox).setCurrentText(model.name)
    drive.settle()
    drive.click("Add and run")
    drive.until(lambda: chat_server.requests)
    finish(drive, workspace, planning)
    assert all("The rule: Kind" in each.texts[1] for each in chat_server.requests)


@pytest.mark.parametrize("efforts", [("high",), ("none", "high"), ("", "minimal")])
def test_running_again_keeps_the_reasoning_efforts(drive, context, workspace, model, efforts):
    setups = tuple(Setup(f"A {e}", model, Sampling(reasoning_effort=e)) for e in efforts)
    workspace.runs.create("chats", Plan(setups), "first")
    opened(drive, NewRunScreen, context, places.NewRun("chats", again="first"))
    for name in (workspace.local_models.offered()[0].name, model.name):
        drive.click(name)
    drive.click("Start the run")
    [again] = drive.until(lambda: [run for run in workspace.runs.all() if run.name != "first"])
    assert tuple(each.sampling.reasoning_effort for each in again.plan.setups) == efforts
    drive.until(lambda: workspace.runs.get(again.name).state is State.FINISHED)


def test_a_run_goes_on_without_the_model_that_would_not_load(
    drive, context, workspace, model, tmp_path
):
    gone = Model("Gone", "gguf", str(tmp_path / "moved.gguf"))
    workspace.runs.create("chats", Plan((Setup("gone", gone), Setup("A", model))), "run")
    workspace.runs.start("run")
    drive.call(workspace.runs.wait)
    opened(drive, RunsScreen, context, places.Runs())
    drive.click("Leave a model out…")
    assert drive.find("Model to leave out", QComboBox).currentText() == "Gone"
    drive.click("Go on")
    drive.until(lambda: workspace.runs.get("run").state is State.FINISHED)
    assert [setup.name for setup in workspace.runs.get("run").plan.setups] == ["A"]
