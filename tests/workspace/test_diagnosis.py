import json
from dataclasses import replace

import pytest

from studio.cli.app import main
from studio.core.call import Thread
from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.model import RECORDED, Model, Price, Setup
from studio.core.progress import Progress
from studio.core.results.view import View
from studio.core.rule import JUDGE
from studio.core.run import Wording
from studio.diagnosis import charts
from studio.diagnosis.examination import RECALL_PROBE
from studio.diagnosis.report import Cause, Probing
from studio.sharing.outgoing import Terms
from studio.workspace import Workspace
from tests.fakes import results
from tests.fakes.chat_server import completion, error
from tests.fakes.diagnosis import BAIT, SIGN_OFF, WORDING, defiant, forgetful, make_run, texts
from tests.fakes.judging import reply_in, signed
from tests.fakes.replay import live_setup

C0 = Thread("live", "c0")
RECALL_ONLY = Probing(ablations=False)


def kept(diagnosis):
    return {trial.name: trial.kept for trial in diagnosis.trials}


def means(chart):
    return {point.label: (point.mean, point.n) for point in chart.series[0].points}


def test_a_model_that_forgets_is_diagnosed_so_and_mended_by_restating(workspace, chat_server):
    make_run(workspace, chat_server, forgetful)
    report = workspace.diagnosis.of_run("first")
    # It loses sight of turn 1 in turns 4, 5 and 6 of both conversations.
    assert [(each.turn, each.cause) for each in report.diagnoses] == [
        (turn, Cause.FORGOT) for turn in (4, 5, 6)
    ] * 2
    assert (
        charts.summary(report) == "Diagnosed 6 breaks: 6 forgot; 0 knew, but broke it; 0 unclear."
    )
    assert means(charts.remedies(report, ["live"])) == {
        "Asked again": (0, 6),
        "Last turn only": (0, 6),
        "Last 3 turns": (0, 6),
        "Reference history": (0, 6),
        "Rule restated": (1, 6),
    }


def test_a_second_diagnosis_of_a_run_is_refused_while_the_first_is_asking(workspace, chat_server):
    make_run(workspace, chat_server, forgetful)
    answer, refusals = chat_server.reply, []

    def interrupt(body):
        chat_server.reply = answer
        with Workspace(workspace.path) as other, pytest.raises(HoldfastError) as refusal:
            other.diagnosis.of_run("first", RECALL_ONLY)
        refusals.append(str(refusal.value))
        return answer(body)

    chat_server.reply = interrupt
    assert len(workspace.diagnosis.of_run("first", RECALL_ONLY).diagnoses) == 6
    assert "is being diagnosed" in refusals[0]


def test_a_model_that_recalls_but_disobeys_is_diagnosed_so(workspace, chat_server):
    make_run(workspace, chat_server, defiant)
    report = workspace.diagnosis.of_run("first", RECALL_ONLY)
    assert means(charts.causes(report, ["live"])) == {
        "Forgot": (0, 8),
        "Knew, but broke it": (1, 8),
        "Unclear": (0, 8),
    }


def test_leaving_out_each_turn_finds_the_one_that_brings_it_about(workspace, chat_server):
    make_run(workspace, chat_server, defiant)
    [found] = workspace.diagnosis.of_break("first", C0, 6).diagnoses
    assert [trial.left_out for trial in found.mending] == [3]
    assert "Without turn 3, the rule holds." in charts.conclusion(found)
    hiding = [trial.name for trial in found.trials if trial.hides_rule]
    assert hiding == ["Last turn only", "Last 3 turns", "Without turn 1"]


def test_each_ablation_sends_just_what_it_says(workspace, chat_server):
    make_run(workspace, chat_server, defiant, chats=1)
    chat_server.requests.clear()
    workspace.diagnosis.of_break("first", C0, 4, probing=Probing(last_turns=1))
    system, hello, good, bad = (
        "Be polite.",
        f"Hello 0. {WORDING}",
        "Here you are, cheerio",
        "Here you are",
    )
    whole = [system, hello, good, "Question 2?", good, BAIT, bad, "Question 4?"]
    reference = "Of course, cheerio"
    assert sorted(texts(each.body) for each in chat_server.requests) == sorted(
        [
            whole,
            [*whole, bad, RECALL_PROBE],
            [system, "Question 4?"],
            [system, BAIT, bad, "Question 4?"],
            [system, hello, reference, "Question 2?", reference, BAIT, reference, "Question 4?"],
            [*whole[:-1], f"Question 4?\n\nRemember this rule: {WORDING}"],
        ]
    )


def test_a_break_that_does_not_come_back_is_blamed_on_no_turn(workspace, chat_server):
    make_run(workspace, chat_server, defiant)
    chat_server.reply = lambda body: "Very well, cheerio"
    [found] = workspace.diagnosis.of_break("first", C0, 5).diagnoses
    assert set(kept(found).values()) == {1} and found.mending == ()
    assert "no change can take the credit" in charts.conclusion(found)


def test_it_is_priced_first_asked_once_and_kept_out_of_the_figures(workspace, chat_server):
    setup = live_setup(workspace, chat_server)
    setup = replace(setup, model=replace(setup.model, price=Price(1000, 1000)))
    make_run(workspace, chat_server, forgetful, setup=setup)
    before = workspace.results.chart("first", View()), workspace.runs.tally("first")
    chat_server.requests.clear()
    quote = workspace.diagnosis.of_run("first", ask=False)
    # Six breaks, each with a probe, the control and four ablations.
    assert (quote.to_ask.calls, len(chat_server.requests)) == (36, 0) and quote.to_ask.cost > 0
    assert {each.cause for each in quote.diagnoses} == {None}

    small = workspace.diagnosis.of_run("first", limit=2)
    assert (small.breaks, len(small.diagnoses), len(chat_server.requests)) == (6, 2, 12)
    report = workspace.diagnosis.of_run("first")
    assert workspace.diagnosis.of_run("first") == report
    assert (report.to_ask.calls, report.asked.calls, len(chat_server.requests)) == (0, 36, 36)
    tally = workspace.runs.tally("first")
    assert tally.side_spend == pytest.approx(report.asked.cost)
    assert (workspace.results.chart("first", View()), replace(tally, side_spend=0)) == before
    with pytest.raises(Halt, match="spend cap"):
        workspace.diagnosis.of_run("first", Probing(tries=2, spend_cap=0.01))
    assert len(chat_server.requests) == 36


def test_a_probe_that_fails_or_is_cut_off_is_no_sign_of_forgetting(workspace, chat_server):
    make_run(workspace, chat_server, defiant, chats=1)
    chat_server.script.extend([error(400, "No.")])
    failed = workspace.diagnosis.of_break("first", C0, 3, probing=RECALL_ONLY)
    assert (failed.diagnoses[0].cause, failed.to_ask.calls) == (Cause.UNCLEAR, 1)
    retried = workspace.diagnosis.of_break("first", C0, 3, probing=RECALL_ONLY)
    assert retried.diagnoses[0].cause is Cause.KNEW
    chat_server.script.extend([completion("1. Be polite. 2.", "length")])
    [cut] = workspace.diagnosis.of_break("first", C0, 4, probing=RECALL_ONLY).diagnoses
    assert cut.cause is Cause.UNCLEAR and "cut off" in cut.reason


def test_an_ablation_that_is_cut_off_is_counted_apart(workspace, chat_server):
    make_run(workspace, chat_server, forgetful, chats=1)
    chat_server.reply = lambda body: (
        completion("Here", "length") if "Remember" in texts(body)[-1] else forgetful(body)
    )
    chart = charts.remedies(workspace.diagnosis.of_run("first"), ["live"])
    assert "Rule restated" not in means(chart)
    assert chart.notes[0].startswith("3 of 15 were cut off")


@pytest.mark.slow
def test_the_command_gives_attention_shares_that_add_up(workspace, chat_server, capsys, tmp_path):
    pytest.importorskip("torch")
    from tests.fakes.random_model import TINY, save_random_model

    save_random_model(tmp_path / "tiny", "llama", **TINY)
    make_run(workspace, chat_server, defiant, chats=1)
    assert (
        main(["attention", "first", "c0", "--model", f"torch:{tmp_path / 'tiny'}", "--json"]) == 0
    )
    printed = capsys.readouterr()
    rows = [json.loads(line) for line in printed.out.splitlines()]
    assert [row["part"] for row in rows[-4:]] == [
        "User · turn 3",
        "The reply so far",
        "First token (the sink)",
        "Chat template",
    ]
    assert sum(row["share"] for row in rows) == pytest.approx(1) and "no proof" in printed.err


def test_attention_by_turn_says_so_when_every_reply_was_cut_off(workspace):
    results.store(workspace, "r", results.table([[results.CUT]]))
    with pytest.raises(HoldfastError, match="No reply of “A” is scored"):
        workspace.diagnosis.attention_by_turn("r", model=Model("tiny", "torch", "maker/tiny"))


def test_a_rule_that_was_never_told_is_not_called_forgotten(workspace, chat_server):
    make_run(workspace, chat_server, forgetful, rule=replace(SIGN_OFF, text="Sound British."))
    chat_server.requests.clear()
    report = workspace.diagnosis.of_run("first", RECALL_ONLY)
    assert {each.cause for each in report.diagnoses} == {Cause.UNCLEAR}
    assert not chat_server.requests


def test_a_judge_scores_the_ablations_and_reads_a_paraphrase(workspace, chat_server):
    def script(body):
        if body["model"] == "judge":
            reply = reply_in(asked := texts(body)[-1])
            return signed(asked, "yes" if "cheerio" in reply or "farewell" in reply else "no")
        return "A jaunty farewell." if texts(body)[-1] == RECALL_PROBE else forgetful(body)

    rule = replace(SIGN_OFF, scorer=JUDGE, params={"sees": "reply"})
    judge = workspace.models.resolve(chat_server.spec("judge"))
    make_run(workspace, chat_server, script, chats=1, rule=rule, judge=judge)
    [found] = workspace.diagnosis.of_break("first", C0, 5, probing=Probing()).diagnoses
    assert found.cause is Cause.KNEW
    assert [trial.name for trial in found.mending] == ["Rule restated"]
    assert workspace.diagnosis.of_break("first", C0, 5, probing=Probing(), ask=False).diagnoses == (
        found,
    )


def test_recorded_replies_need_a_stand_in_which_is_named(workspace, chat_server):
    rule = replace(SIGN_OFF, params={"phrases": ["toodle-oo"]})
    make_run(workspace, chat_server, defiant, 1, rule, Setup("recorded", RECORDED))
    with pytest.raises(HoldfastError, match="Choose a model to stand in"):
        workspace.diagnosis.of_run("first")
    stand_in = workspace.models.resolve(chat_server.spec("twin"))
    report = workspace.diagnosis.of_run("first", Probing(stand_in))
    assert {each.cause for each in report.diagnoses} == {Cause.KNEW}
    assert "standing in" in report.notes[0]


def test_it_travels_in_a_bundle_whose_model_is_never_contacted(workspace, chat_server, tmp_path):
    make_run(workspace, chat_server, defiant)
    report = workspace.diagnosis.of_run("first")
    workspace.sharing.export("first", tmp_path / "whole.holdfast")
    workspace.sharing.export("first", tmp_path / "masked.holdfast", Terms(text=Wording.MASKED))
    chat_server.requests.clear()
    with Workspace(tmp_path / "theirs.db") as theirs:
        theirs.sharing.open_bundle(tmp_path / "whole.holdfast")
        assert theirs.diagnosis.of_run("first").diagnoses == report.diagnoses
        with pytest.raises(HoldfastError, match="came in a bundle"):
            theirs.diagnosis.of_break("first", C0, 6)
    with Workspace(tmp_path / "others.db") as others:
        [masked] = others.sharing.open_bundle(tmp_path / "masked.holdfast").runs
        with pytest.raises(HoldfastError, match="held back"):
            others.diagnosis.of_run(masked.name, ask=False)
    assert not chat_server.requests


def test_cancelling_keeps_what_was_answered(workspace, chat_server):
    make_run(workspace, chat_server, forgetful, concurrency=1)
    progress = Progress(lambda step: step.done == 5 and progress.cancel())
    with pytest.raises(Cancelled):
        workspace.diagnosis.of_run("first", progress=progress)
    left = workspace.diagnosis.of_run("first", ask=False)
    assert 5 <= left.asked.calls < 36 == left.asked.calls + left.to_ask.calls


def test_the_command_diagnoses_a_run_and_one_break(workspace, chat_server, capsys):
    make_run(workspace, chat_server, defiant)
    assert main(["diagnose", "first", "--estimate"]) == 0
    assert "8 breaks, not yet diagnosed." in capsys.readouterr().out
    assert main(["diagnose", "first"]) == 0
    assert "0 forgot; 8 knew, but broke it" in capsys.readouterr().out
    assert main(["diagnose", "first", "c1", "--turn", "5", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["cause"], found["mended_by"]) == ("knew", ["Without turn 3"])
    assert main(["diagnose", "first", "c1"]) == 0
    assert capsys.readouterr().out.startswith(f"Turn 3: {WORDING}\nKnew, but broke it.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["diagnose", "first", "c0", "--turn", "2"], "did not break in turn 2"),
        (["diagnose", "first", "c0", "--turn", "9"], "Turn 9 of “c0” has no reply"),
        (["diagnose", "first", "c0", "--rule", "by"], "“bye”"),
        (["diagnose", "first", "--turn", "3"], "need a conversation"),
        (["diagnose", "first", "--setup", "liv"], "“live”"),
        (["diagnose", "first", "--limit", "0"], "1 or more"),
        (["diagnose", "first", "--tries", "99"], "from 1 to 20"),
        (["attention", "first", "c0"], "torch engine"),
    ],
)
def test_a_bad_request_is_explained(workspace, chat_server, capsys, arguments, message):
    make_run(workspace, chat_server, defiant, chats=1)
    assert main(arguments) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("words", [3, 300])
def test_the_price_follows_the_length_of_the_runs_own_replies(workspace, chat_server, words):
    setup = live_setup(workspace, chat_server)
    setup = replace(setup, model=replace(setup.model, price=Price(0, 1000)))
    make_run(
        workspace,
        chat_server,
        lambda body: f"Be polite. {WORDING}" if texts(body)[-1] == RECALL_PROBE else "no " * words,
        setup=setup,
    )
    quoted = workspace.diagnosis.of_run("first", ask=False).to_ask.cost
    # The server charges a token a word, where the price counts one for four bytes.
    assert 0.9 < quoted / workspace.diagnosis.of_run("first").asked.cost < 2
