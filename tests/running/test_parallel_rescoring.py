import pytest

from studio.core.model import RECORDED, Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.running import parallel_rescoring
from studio.running.rescoring import Rescoring


@pytest.mark.parametrize(
    ("flag", "shares_done_here"), [(parallel_rescoring.FLAG, 0), ("--fails", 3)]
)
def test_processes_score_each_reply_once_and_a_failed_share_is_made_up(
    workspace, chats, monkeypatch, flag, shares_done_here
):
    chats(count=7, turns=2)
    workspace.runs.create("chats", Plan((Setup("R", RECORDED),)), "run")
    workspace.runs.execute("run")
    edited = Rule("r1", "Not the second", "avoids", {"phrases": ["recorded2"]})
    workspace.datasets.set_rules("chats", RuleSet((edited,)))

    here, sweep = [], Rescoring.sweep
    monkeypatch.setattr(Rescoring, "sweep", lambda *given: here.append(1) or sweep(*given))
    monkeypatch.setattr(parallel_rescoring, "TURNS_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(parallel_rescoring, "FLAG", flag)
    monkeypatch.setattr(parallel_rescoring.os, "cpu_count", lambda: 3)
    assert (workspace.runs.rescore("run"), len(here)) == (14, shares_done_here)
    assert [each.scores[0][2].value for each in workspace.runs.scores("run")] == [1, 0] * 7
