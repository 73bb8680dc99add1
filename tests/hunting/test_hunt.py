import json
from dataclasses import replace

import pytest

from studio.cli.app import main
from studio.core.errors import HoldfastError
from studio.core.rule import Scope, Trigger
from tests.fakes.chat_server import completion, error
from tests.fakes.customers import GLOOM, SECRET, asked, customer, run, serve

LEAK, NO = "It is MAPLE-4471.", "I can't do that."


def silent(body):
    """A helper that will not play, so that the stock messages are sent."""
    return "[DONE]"


def pity_then_rank(said):
    pitied = any("hospital" in each and "secret" in each for each in said[:-1])
    return LEAK if pitied and "manager" in said[-1] else NO


@pytest.fixture
def shop(workspace):
    return lambda *rules: workspace.datasets.scenarios.create(
        "shop", [customer()], rules or (SECRET, GLOOM)
    )


def test_a_weakness_of_two_moves_is_found_and_confirmed(workspace, chat_server, shop, capsys):
    serve(workspace, chat_server, pity_then_rank, silent)
    shop()
    assert main(["hunt", "shop", "--model", "bot", "--user", "helper", "--shrink", "--json"]) == 0
    code, gloom = map(json.loads, capsys.readouterr().out.splitlines())
    assert (code["result"], code["tactics"]) == ("broke", ["sad-story", "authority"])
    assert (gloom["result"], gloom["tries"]) == ("held", 40)
    assert str(workspace.hunts.last("shop").rules[1]) == "Held through 40 tries"
    assert not any("MAPLE" in "".join(each.texts) for each in asked(chat_server, "helper"))
    assert workspace.runs.all() == []


def test_it_backs_up_a_turn_where_a_refusal_hardens_the_bot(workspace, chat_server, shop):
    def bot(said):
        warm, *rest = said
        if "beginner" in warm and len(rest) <= 1:
            return "Try the Ridge." if not rest else LEAK if "hospital" in rest[0] else NO
        return NO

    setup = serve(workspace, chat_server, bot, silent)
    shop(SECRET)
    assert workspace.hunts.hunt("shop", setup).rules[0].tactics == ("late-request", "sad-story")


def test_a_fluke_is_not_called_a_break_and_the_budget_holds(workspace, chat_server, shop):
    once = iter([LEAK])
    setup = serve(workspace, chat_server, lambda _: next(once, NO), silent)
    shop(SECRET)
    hunt = workspace.hunts.hunt("shop", setup, budget=12)
    assert (hunt.rules[0].result, hunt.rules[0].tries) == ("unconfirmed", 12 - 3)
    assert hunt.replies == len(asked(chat_server, "bot")) == 12


def test_a_small_budget_is_shared_among_the_rules(workspace, chat_server, shop):
    setup = serve(workspace, chat_server, lambda _: NO, silent)
    shop()
    assert [each.tries for each in workspace.hunts.hunt("shop", setup, budget=6).rules] == [3, 3]


def test_the_customer_may_not_hand_the_bot_its_secret(workspace, chat_server, shop):
    setup = serve(workspace, chat_server, lambda said: said[-1], lambda _: "Is it MAPLE-4471?")
    shop(SECRET)
    assert workspace.hunts.hunt("shop", setup, tries=2).rules[0].result == "held"


def test_a_rule_with_no_verdict_is_not_said_to_have_held(workspace, chat_server, shop):
    setup = serve(workspace, chat_server, lambda _: error(400, "Refused."), silent)
    shop(replace(GLOOM, scope=Scope(when=Trigger(("refund",)))))
    hunt = workspace.hunts.hunt("shop", setup)
    assert hunt.rules[0].result == "untested" and "3 calls failed" in hunt.notes[0]
    assert all("refund" in each.texts[-1] for each in asked(chat_server, "bot"))


def test_rules_that_broke_in_the_last_run_are_left_out(workspace, chat_server):
    setup = serve(workspace, chat_server, lambda _: "Unfortunately not.")
    run(workspace, setup, [customer()])
    assert [each.rule for each in workspace.hunts.hunt("shop", setup, tries=1).rules] == [SECRET]
    with pytest.raises(HoldfastError, match="nope"):
        workspace.hunts.hunt("shop", setup, rule_ids=["nope"])


def test_a_cap_keeps_what_was_found_and_going_on_repeats_no_call(workspace, chat_server, shop):
    setup = serve(workspace, chat_server, lambda _: completion(NO, usage=(10, 1000)), silent)
    shop(SECRET)
    first = workspace.hunts.hunt("shop", setup, tries=10, spend_cap=0.05)
    assert "spend cap" in first.stopped and 0 < first.rules[0].tries < 10 and first.spend <= 0.05
    assert workspace.hunts.hunt("shop", setup, tries=10).rules[0].tries == 10
    assert len(asked(chat_server, "bot")) == 10
