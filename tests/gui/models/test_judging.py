from studio.gui import places
from studio.gui.rules.try_box import TryBox
from studio.workspace import Content, Conversation, Model, RuleSet, Turn
from tests.fakes.judging import POLITE, verdicts


def add_judge(workspace, server, verdict):
    server.reply = lambda body: verdicts(body["messages"][-1]["content"], lambda _: verdict)
    return workspace.models.add(Model("Solomon", "api", "judge", (server.url,)))


def test_a_model_is_made_the_helper_and_checked_from_its_card(
    drive, window, workspace, chat_server
):
    model = add_judge(workspace, chat_server, "kept")
    window.context.go(places.Models())
    drive.click("Make it the helper")
    drive.until(lambda: workspace.models.helper() == model)
    drive.click("Check this judge")
    drive.until(lambda: "Do not trust “Solomon” as a judge" in drive.text())
    drive.click("Done")


def test_a_run_that_would_go_unjudged_offers_a_helper_first(drive, window, workspace, chat_server):
    add_judge(workspace, chat_server, "broken")
    chats = [Conversation("c", (Turn("Hi", "Go away."),))]
    workspace.datasets.add("desk", Content(chats, RuleSet((POLITE,))))
    window.context.go(places.NewRun("desk"))
    drive.click("Start the run")
    drive.click("Use it")
    drive.until(lambda: drive.find("Judge").currentText() == "Solomon")
    drive.settle()
    assert workspace.runs.all() == []
    drive.click("Start the run")
    [run] = drive.until(lambda: [r for r in workspace.runs.all() if r.state == "finished"])
    assert next(workspace.runs.scores(run.name)).scores[0][2].broken


def test_trying_a_judged_rule_asks_the_helper_and_marks_the_words(drive, workspace, chat_server):
    workspace.models.set_helper(add_judge(workspace, chat_server, ("broken", "fool")).name)
    box = drive.show(TryBox(workspace))
    drive.paste("Sample reply", "You fool.")
    box.show_score(POLITE, workspace.rules.try_on(POLITE, "You fool."))
    drive.click("Ask the judge")
    drive.until(lambda: "Broken: It says “fool”" in drive.text(box))
    assert [each.cursor.selectedText() for each in box.sample.extraSelections()] == ["fool"]
