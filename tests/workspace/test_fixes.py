import json
import re
from dataclasses import replace

import pytest

from studio.cli.app import main
from studio.core.dataset import Content
from studio.core.errors import HoldfastError
from studio.core.model import Price
from studio.core.rule import RuleSet
from studio.workspace.fixes.proving import AlreadyUsed
from tests.fakes.judging import POLITE
from tests.fakes.shop import FIX, FIXED, PROMPT, chats, open_shop


@pytest.fixture(autouse=True)
def bot(workspace, chat_server):
    return open_shop(workspace, chat_server)


def orders(requests):
    return {n for each in requests for n in re.findall(r"order (\d+)", each.texts[-1])}


def test_a_fix_is_written_proven_on_unseen_chats_and_adopted(workspace, chat_server, capsys):
    chat_server.requests.clear()
    writer = chat_server.spec("writer")
    assert not main(["improve", "first", "--writer", writer, "--adopt", "--json"])
    line = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (line["prompt"], line["verdict"], line["version"], line["n"]) == (FIXED, "better", 2, 16)
    search, proof = chat_server.requests[:-32], chat_server.requests[-32:]
    assert (len(orders(search)), len(orders(proof)), len(orders(search + proof))) == (8, 16, 24)
    prompt = workspace.prompts.get("shop")
    assert prompt.current.note.startswith("Better.") and len(prompt.runs) == 1
    assert prompt.current.rules[:2] == prompt.versions[0].rules
    assert workspace.fixes.verdict(line["run"]).text == line["sentence"].rpartition(" It is now")[0]
    assert workspace.runs.outdated("first") and not workspace.runs.outdated(line["run"])
    assert FIX in workspace.datasets.conversation("shop", "c0").system
    with pytest.raises(HoldfastError, match="Run it again"):
        workspace.fixes.case("first")


def test_the_writer_is_under_the_spend_cap_too(workspace, chat_server, bot):
    dear, case = (
        replace(bot, source="writer", price=Price(1000, 1000)),
        workspace.fixes.case("first"),
    )
    chat_server.requests.clear()
    with pytest.raises(HoldfastError, match="writer's next call could pass the spend cap"):
        workspace.fixes.suggest(case, dear, spend_cap=0.5)
    assert not chat_server.requests
    _, spent = workspace.fixes.suggest(case, dear, tries=1, spend_cap=50)
    # The writer reads over 100 tokens at $1,000 a million; all the bot's replies cost under a cent.
    assert spent > 0.1


def test_held_back_chats_are_not_silently_used_again(workspace, chat_server):
    fixes = workspace.fixes
    case = fixes.case("first", "r2")
    idle = fixes.prove(case, f"{PROMPT}Be warm.")
    assert idle.found.verdict == "unproven" and idle.found.needed
    asked = len(chat_server.requests)
    assert fixes.prove(case, f"{PROMPT}Be warm.").run == idle.run
    workspace.runs.delete(idle.run.name)
    renamed = (replace(each, id=f"again {each.id}", group="") for each in chats())
    workspace.datasets.add("the same", Content(renamed, RuleSet(case.rules)))
    with pytest.raises(AlreadyUsed):
        fixes.prove(fixes.case("first", "r2"), FIXED)
    assert len(chat_server.requests) == asked
    assert "tested another fix before" in fixes.prove(case, FIXED, reuse=True).caution
    workspace.datasets.add("new", Content(chats(8, 100), RuleSet(case.rules)))
    assert fixes.prove(case, f"{FIXED} Be warm.").run.dataset == "new"


@pytest.mark.parametrize(
    ("added", "verdict", "why"),
    [
        ("Decline.", "unproven", "It refuses"),
        ("Answer in one word.", "unproven", "says much less"),
        (f"{FIX} Explain at length.", "worse", "under 30 words.” clearly got worse"),
    ],
)
def test_a_gain_at_a_price_is_not_better(workspace, added, verdict, why):
    found = workspace.fixes.prove(workspace.fixes.case("first", "r2"), PROMPT + added).found
    assert found.verdict == verdict and why in found.sentence


def test_a_candidate_that_drops_a_rule_costs_nothing(workspace, chat_server, tmp_path, capsys):
    (tmp_path / "mine.md").write_text(PROMPT.replace('- Never say "sorry".', ""))
    assert main(["improve", "first", "--candidate", str(tmp_path / "mine.md")]) == 1
    assert "drops the rule" in capsys.readouterr().err and len(chat_server.requests) == 24


def test_the_reply_that_a_person_started_from_is_never_held_back(workspace):
    read = {key for group in workspace.fixes.case("first").shown for key in group.ids}
    unread = next(f"c{n}" for n in range(24) if n % 4 and f"c{n}" not in read)
    case = workspace.fixes.case("first", "r2", conversation=unread)
    assert case.breaks[0].conversation == unread and workspace.fixes.estimate_proof(case)[0] == 15


def test_a_remedy_is_priced_and_proven_but_is_no_version(workspace):
    case = workspace.fixes.case("first", "r2")
    costs = {each.strategy.name: each.cost for each in workspace.fixes.remedies(case)}
    assert "in 3 requests" in costs["verify-retry"]
    proof = workspace.fixes.prove(case, strategy="reminder")
    assert proof.found.verdict == "better"
    with pytest.raises(HoldfastError, match="nothing to adopt"):
        workspace.fixes.adopt(proof.run.name)


def test_the_judge_never_reads_the_candidate(workspace, chat_server, bot):
    answer = chat_server.reply
    chat_server.reply = lambda body: "?" if body["model"] == "judge" else answer(body)
    workspace.models.add(replace(bot, name="Judge", source="judge"))
    workspace.models.set_helper("Judge")
    workspace.datasets.set_rules("shop", RuleSet((*workspace.prompts.rules("shop"), POLITE)))
    found = workspace.fixes.prove(workspace.fixes.case("first"), FIXED, most=2).found
    read = " ".join(r.texts[-1] for r in chat_server.requests if r.body["model"] == "judge")
    assert "camping shop" in read and FIX not in read
    assert "Nothing is known" in found.sentence
