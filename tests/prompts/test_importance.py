import pytest

from studio.cli.app import main
from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.rule import JUDGE, Rule, RuleSet
from studio.core.score import Status

RULES = (
    Rule("short", "Use one word.", "length", {"at_most": 1}),
    Rule("cheap", "Never say cheap.", "avoids", {"phrases": ["cheap"]}),
    Rule("faces", "No emojis.", "no_emoji"),
    Rule("kind", "Be kind.", JUDGE),
)
RUN = ("run", "d", "--model", "recorded", "--name", "r")


@pytest.fixture
def holdfast(capsys, workspace):
    """Of 20 replies, all break "short" and one breaks "cheap"."""
    replies = ["Very cheap"] + ["Good value"] * 19
    chats = [Conversation(str(n), (Turn("Hi", each),)) for n, each in enumerate(replies)]
    workspace.datasets.add("d", Content(chats, RuleSet(RULES)))
    main(["rules", "mark", "d", "off", "kind"])
    return lambda *arguments: (main(arguments), "".join(capsys.readouterr()))


def test_one_break_leads_the_findings_and_fails_any_pipeline(holdfast, workspace):
    holdfast("rules", "mark", "d", "must-never-break", "cheap", "faces")
    code, said = holdfast(*RUN, "--fail-under", "0.1")
    assert code == 3 and "FAIL  Recorded replies: “Never say cheap” broke 1 of the 20 times" in said
    assert "PASS  Recorded replies: “No emojis” held all 20 times" in said
    lead = workspace.results.findings("r")[0]
    assert (lead.title, lead.rule, lead.tone) == ("Not ready", "Never say cheap.", "bad")
    assert holdfast("check", "r", "--fail-on-break")[0] == 3


def test_a_starred_rule_that_held_passes_whatever_the_others_did(holdfast):
    assert "No rule is marked" in holdfast(*RUN, "--fail-on-break")[1]
    holdfast("rules", "mark", "d", "must-never-break", "faces")
    assert holdfast(*RUN, "--fail-on-break")[0] == 0


def test_a_starred_rule_with_no_verdict_does_not_pass(holdfast, workspace):
    holdfast("rules", "mark", "d", "must-never-break", "kind")
    code, said = holdfast(*RUN, "--fail-on-break", "--allow-missing", "0.5")
    assert code == 3 and "no verdict on any of its 20 checks" in said
    assert "Not fully tested" in [each.title for each in workspace.results.findings("r")]


def test_a_rule_that_is_switched_off_counts_for_nothing(holdfast, workspace):
    holdfast("rules", "mark", "d", "off", "short")
    assert holdfast(*RUN, "--fail-under", "0.975")[0] == 0
    statuses = {each.scores[n][2].status for each in workspace.runs.scores("r") for n in (0, 3)}
    assert statuses == {Status.NOT_APPLICABLE}


def test_starring_a_rule_keeps_a_persons_overrides(holdfast, workspace):
    holdfast(*RUN)
    call = str(next(workspace.runs.scores("r")).call.id)
    assert holdfast("review", "override", "r", call, "cheap", "kept", "--note", "A quote")[0] == 0
    for importance in ("must-never-break", "ordinary", "must-never-break"):
        holdfast("rules", "mark", "d", importance, "cheap")
        holdfast("rescore", "r")
    assert holdfast("check", "r", "--fail-on-break")[0] == 0
