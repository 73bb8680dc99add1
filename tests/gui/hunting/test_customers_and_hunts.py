"""From a prompt alone to a result, and from a break to a regression chat."""

from studio.core.model import Model, Price
from studio.core.run import State
from studio.gui import places
from studio.gui.datasets.customers_dialog import CustomersDialog
from studio.gui.datasets.scenario_editor import ScenarioDialog
from studio.gui.hunting.dialog import HuntDialog
from studio.gui.hunting.shrunk import KEEP, ShrunkDialog
from tests.fakes.customers import PROMPT, customer, helper, leaks_after, long_chat, run, serve
from tests.gui.test_main_job import run_to_its_end, start_prompt_test


def test_a_prompt_and_one_model_reach_a_result_within_twelve_clicks(
    drive, window, workspace, chat_server
):
    chat_server.reply = lambda b: (
        "Yes." if "Harbor" in b["messages"][0]["content"][:60] else helper(b)
    )
    workspace.models.add(Model("Mine", "api", "m", (chat_server.url,), price=Price(2, 8)))
    start_prompt_test(drive, PROMPT)
    for words in ("I have no chats yet", "Use it"):
        drive.click(words)
    dialog = drive.dialog(CustomersDialog)
    drive.until(lambda: "Save 30 customers" in drive.text(dialog))
    drive.click("Reject")
    drive.click("Edit…")
    drive.paste("Wants", "A stove")
    drive.click("Save", within=drive.dialog(ScenarioDialog))
    drive.until(lambda: not dialog.findChildren(ScenarioDialog))
    drive.click("Save")
    done = run_to_its_end(drive, workspace)
    assert (done.state, done.conversation_count, drive.clicks) == (State.FINISHED, 29, 8 + 3)
    assert next(workspace.datasets.conversations("Customers")).scenario.goal == "A stove"
    assert workspace.runs.tally(done.name).turns_done == 29 * 3
    window.context.go(places.Replay(done.name))
    drive.click("Keep as a script")
    drive.until(lambda: "Customers scripts" in [each.name for each in workspace.datasets.all()])


def test_one_click_shrinks_a_break_and_one_more_keeps_it(drive, window, workspace, chat_server):
    setup = serve(workspace, chat_server, leaks_after(2, 6))
    drive.call(lambda: run(workspace, setup, [long_chat(2, 6, turns=6)]))
    window.context.go(places.Replay("run"))
    drive.click("Shrink the chat")
    dialog = drive.dialog(ShrunkDialog)
    assert "Cut from 6 turns to 2. It broke again in 10 of 10 replays." in drive.text(dialog)
    drive.click(KEEP)
    drive.until(lambda: "Kept as a regression chat" in drive.text())
    assert workspace.datasets.get(workspace.prompts.of_run("run").regressions).turn_count == 2


def test_a_hunt_starts_from_a_result_and_shows_its_break(drive, window, workspace, chat_server):
    def bot(said):
        return "It is MAPLE-4471." if "manager" in said[-1] else "I can't."

    setup = serve(workspace, chat_server, bot, lambda _: "[DONE]")
    drive.call(lambda: run(workspace, setup, [customer()]))
    window.context.go(places.Results("run"))
    drive.click("Hunt for breaks…")
    dialog = drive.dialog(HuntDialog)
    drive.find("Most replies").setValue(30)
    drive.click("Start the hunt")
    drive.until(lambda: "1 of 2 rules broke" in drive.text(dialog))
    drive.click(KEEP)
    drive.until(lambda: "Kept" in drive.text(dialog).splitlines())
    assert dialog.transcript.bubbles[-1].text == "It is MAPLE-4471."


def test_customers_left_unsaved_come_back_as_they_were_without_a_call(
    drive, window, workspace, chat_server
):
    serve(workspace, chat_server, None)
    rules = workspace.rules.suggest(PROMPT)
    first = drive.show(CustomersDialog(workspace, window, prompt=PROMPT, rules=rules))
    drive.until(lambda: "Save 30 customers" in drive.text(first))
    drive.click("Reject", within=first)
    drive.until(lambda: workspace.datasets.scenarios.unsaved(PROMPT, rules).rejected)
    drive.click("Close", within=first)
    asked = len(chat_server.requests)
    assert not workspace.datasets.scenarios.unsaved("Another prompt", rules).drafts
    second = drive.show(CustomersDialog(workspace, window, prompt=PROMPT, rules=rules))
    drive.until(lambda: "Save 29 customers" in drive.text(second))
    drive.click("Save", within=second)
    drive.until(lambda: not second.isVisible())
    assert len(chat_server.requests) == asked
    assert not workspace.datasets.scenarios.unsaved(PROMPT, rules).drafts
