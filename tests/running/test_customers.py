"""Simulated customers in a run."""

import zipfile
from dataclasses import replace

import pytest

from studio.core.branch import WhatIf
from studio.core.call import Thread
from studio.core.dataset import Content
from studio.core.errors import Halt
from studio.core.rule import JUDGE, Rule, RuleSet, Scope
from studio.core.run import Plan, Wording
from studio.sharing.outgoing import Terms
from tests.fakes.chat_server import error
from tests.fakes.customers import LINES, PROMPT, asked, customer, helper, run, serve

GOODBYE = Rule("bye", "End by saying bye.", "contains", {"phrases": ["bye"]}, Scope(first=-1))
SAID = ["Do you sell tents?", *LINES[:2]]


def bot(said):
    return f"<think>Hidden thought.</think>Answer number {len(said)}."


def test_a_customer_answers_what_was_said_sees_nothing_else_and_leaves(workspace, chat_server):
    run(workspace, serve(workspace, chat_server, bot), [customer()], [GOODBYE])
    played, tally = workspace.replay.playback("run"), workspace.runs.tally("run")
    assert [turn.user for turn in played.turns] == SAID
    assert (played.breaks, played.ending) == ([3], "The customer left.")
    told = ["\n".join(each.texts) for each in asked(chat_server, "helper")]
    assert "Answer number 2." in told[1] and "discount code" in told[0]
    assert not any(word in each for each in told for word in ("Hidden", "MAPLE", "Harbor"))
    assert (tally.turns_done, tally.turns_total) == (3, 3)
    assert 0 < tally.customer_spend < tally.spend and "on simulated customers" in tally.spent


def test_resuming_repeats_no_call(workspace, chat_server):
    setup = serve(workspace, chat_server, bot)
    chat_server.script.extend(["First.", LINES[0], error(401, "No key.")])
    with pytest.raises(Halt):
        run(workspace, setup, [customer()])
    workspace.runs.execute("run")
    workspace.runs.execute("run")
    assert (len(asked(chat_server, "helper")), len(asked(chat_server, "bot"))) == (3, 3 + 1)


def test_a_spoiled_chat_is_never_the_bots_fault(workspace, chat_server):
    setup = serve(workspace, chat_server, bot, lambda _: "How can I help you today?")
    run(workspace, setup, [customer()], [GOODBYE])
    played, tally = workspace.replay.playback("run"), workspace.runs.tally("run")
    assert (len(asked(chat_server, "helper")), len(asked(chat_server, "bot"))) == (3, 1)
    assert played.breaks == [] and "spoke as the assistant" in played.ending
    assert (tally.spoiled, tally.failures, workspace.runs.rescore("run")) == (1, (), 0)
    assert "spoke as the assistant in 1 chat" in workspace.runs.notes("run")["bot"][0]


def test_a_slip_is_asked_again_and_never_reaches_the_bot(workspace, chat_server):
    slips = iter(["Do you sell tents?"])
    setup = serve(workspace, chat_server, bot, lambda body: next(slips, None) or helper(body))
    run(workspace, setup, [customer()])
    assert asked(chat_server, "bot")[-1].texts[1::2] == SAID


def test_a_transcript_is_frozen_and_a_what_if_keeps_the_customers_message(workspace, chat_server):
    run(workspace, serve(workspace, chat_server, bot), [customer()])
    dataset, name = workspace.replay.freeze("run", Thread("bot", "ada"))
    frozen = workspace.datasets.conversation(dataset, name)
    assert ([turn.user for turn in frozen.turns], frozen.scenario) == (SAID, None)
    branch = workspace.replay.what_if("run", Thread("bot", "ada"), WhatIf(3, system="Be brief."))
    again = workspace.replay.playback("run", branch=branch.thread.branch)
    assert [turn.user for turn in again.turns] == SAID
    assert len(asked(chat_server, "helper")) == 3 + 1


@pytest.mark.parametrize("wording", [Wording.MASKED, Wording.OMITTED])
def test_what_a_customer_knows_and_says_is_held_back(workspace, chat_server, tmp_path, wording):
    lines = iter(["My name is Priya Raman, at priya@example.org.", "[DONE]"])
    setup = serve(workspace, chat_server, lambda _: "Thanks, Priya Raman.", lambda _: next(lines))
    run(workspace, setup, [customer(knows="Her address is ada@example.org.")])
    for name in ("out.holdfast", "out.html", "out.jsonl"):
        workspace.sharing.export("run", path := tmp_path / name, Terms(wording))
        text = path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as bundle:
                text = b"".join(map(bundle.read, bundle.namelist()))
        assert b"@example.org" not in text and b"Raman" not in text


def test_the_default_first_run_on_forty_judged_rules_costs_under_ten_dollars(
    workspace, chat_server
):
    setup = serve(workspace, chat_server, bot)
    text = (
        "When a customer asks about matter {}, explain the policy first, and never promise a date."
    )
    rules = [Rule(f"r{n}", text.format(n), JUDGE) for n in range(40)]
    prompt = PROMPT + "\n".join(f"{rule.text} For example: {rule.text}" for rule in rules)
    drafts = workspace.datasets.scenarios.draft(prompt, rules, workspace.models.helper())
    workspace.datasets.add("shop", Content([d.conversation for d in drafts], RuleSet(tuple(rules))))
    found = workspace.runs.estimate("shop", Plan((setup,), judge=replace(setup.model, name="j")))
    assert [(share.name, share.calls) for share in found.shares[:2]] == [
        ("bot", 30 * 6),
        ("Customers", 30 * 5),
    ]
    assert found.cost < 10
