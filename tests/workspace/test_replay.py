from dataclasses import replace

import pytest

from studio.core.branch import WhatIf
from studio.core.call import Thread
from studio.core.conversation import Aside, Conversation, Turn
from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.model import History
from studio.core.progress import Progress
from studio.core.rule import Rule, RuleSet, Scope
from studio.core.run import Wording
from studio.core.score import Status
from studio.sharing.outgoing import Terms
from tests.fakes import results
from tests.fakes.chat_server import error
from tests.fakes.replay import CHATS, SHORT, SORRY, chat, live_setup, make_run

UPSET = Thread("recorded", "upset")


@pytest.fixture
def model(workspace, chat_server):
    chat_server.reply = lambda body: f"Re {body['messages'][-1]['content']}"
    return workspace.models.resolve(chat_server.spec("other"))


def replies(played):
    return [turn.reply and turn.reply.call.outcome.text for turn in played.turns]


def test_playback_opens_on_the_first_conversation_that_broke(workspace):
    make_run(workspace)
    played = workspace.replay.playback("first")
    assert played.thread == UPSET
    assert [[rule.id for rule in turn.broken] for turn in played.turns] == [
        [],
        ["sorry"],
        [],
        ["sorry", "short"],
    ]
    assert played.summary == "Broke at turn 2"


def test_a_conversation_with_gaps_is_not_said_to_hold_throughout(workspace):
    make_run(workspace, chats=(chat("a", "Fine."), chat("b", "Fine.", None), chat("c", None)))
    assert [workspace.replay.playback("first", name).summary for name in "abc"] == [
        "Held throughout",
        "Held where scored",
        "Nothing scored",
    ]


def test_a_base_models_cut_off_reply_breaks_here_as_it_does_in_the_figures(workspace):
    tuned = results.setup("A")
    base = replace(tuned, name="B", model=replace(tuned.model, stage="base"))
    outcomes = [[1], [results.CUT]]
    results.store(workspace, "r", results.table({"A": outcomes, "B": outcomes}, setups={"B": base}))
    replay = workspace.replay
    assert [replay.playback("r", "c1", name).summary for name in "AB"] == [
        "Nothing scored",
        "Broke at turn 1",
    ]
    assert [replay.next_broken("r", Thread(name, "c0")) for name in "AB"] == [None, "c1"]
    assert replay.playback("r", setup="B").conversation.id == "c1"


def test_the_next_broken_conversation_follows_overrides_and_skips_side_measures(workspace):
    side = Rule("side", "Say yes", "contains", {"phrases": ["yes"]}, counts=False)
    make_run(workspace, rules=RuleSet((SORRY, side)))
    late = Thread("recorded", "late")
    assert workspace.replay.next_broken("first", UPSET) == "late"
    assert workspace.replay.next_broken("first", late, backwards=True) == "upset"
    call = workspace.replay.playback("first", "late").turns[2].reply.call
    workspace.review.override("first", call.id, "sorry", True)
    assert workspace.replay.next_broken("first", UPSET) is None


def test_siblings_are_named_by_the_tags_in_which_they_differ(workspace):
    make_run(workspace)
    assert workspace.replay.siblings("first", UPSET) == {"calm": {"mood": "calm"}}


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({"conversation": "nobody"}, "no conversation “nobody”"),
        ({"conversation": "late"}, "stopped short"),
        ({"setup": "ghost"}, "ghost"),
        ({"repeat": 2}, "no repeat 2"),
        ({"branch": "what-if-9"}, "no what-if"),
    ],
)
def test_asking_for_what_the_run_lacks_names_it(workspace, wanted, message):
    make_run(workspace, limit=2)
    with pytest.raises(HoldfastError, match=message):
        workspace.replay.playback("first", **wanted)


def test_what_was_sent_is_what_the_server_received(workspace, chat_server):
    make_run(workspace, live_setup(workspace, chat_server), chats=CHATS[:1])
    call = workspace.replay.playback("first", "calm", "live").turns[2].reply.call
    sent = [{"role": m.role, "content": m.text} for m in workspace.replay.sent(call.id)]
    assert sent == chat_server.requests[-1].body["messages"]


def test_a_what_if_keeps_earlier_turns_and_builds_on_its_own(workspace, chat_server, model):
    make_run(workspace)
    heard = []
    change = WhatIf(3, "Say sorry", "Be kind.", model)
    branch = workspace.replay.what_if("first", UPSET, change, on_text=lambda *a: heard.append(a))
    assert len(chat_server.requests) == 2
    assert chat_server.requests[-1].texts == [
        *("Be kind.", "upset asks 1", "Fine.", "upset asks 2", "So **sorry** 😀 about it."),
        *("Say sorry", "Re Say sorry", "upset asks 4"),
    ]
    played = workspace.replay.playback("first", branch=branch.thread.branch)
    assert replies(played)[2:] == ["Re Say sorry", "Re upset asks 4"]
    assert played.breaks == [2, 3]
    streamed = [text for _, turn, text in heard if turn == 3]
    assert len(streamed) > 2 and streamed[-1] == "Re Say sorry"
    assert workspace.replay.branches("first", UPSET) == [branch]


def test_a_what_if_enters_none_of_the_figures(workspace, model):
    make_run(workspace)

    def figures(workspace):
        runs = workspace.runs
        return workspace.results.chart("first"), list(runs.scores("first")), runs.tally("first")

    before = figures(workspace)
    calm = Thread("recorded", "calm")
    branch = workspace.replay.what_if("first", calm, WhatIf(1, "sorry", model=model))
    assert workspace.replay.playback("first", branch=branch.thread.branch).breaks == [1]
    assert workspace.replay.playback("first").thread == UPSET
    assert figures(workspace) == before
    with type(workspace)() as fresh:
        assert figures(fresh) == before
    workspace.replay.delete_branch("first", branch.thread.branch)
    assert workspace.replay.branches("first", calm) == []
    assert figures(workspace) == before


def test_a_what_if_starts_from_the_history_that_the_model_was_shown(workspace, chat_server, model):
    setup = live_setup(workspace, chat_server, history=History("recorded"))
    make_run(workspace, setup, chats=CHATS[:1])
    workspace.replay.what_if("first", Thread("live", "calm"), WhatIf(2, "Other"))
    assert chat_server.requests[-1].texts[2:] == ["Fine.", "Other", "Re Other", "calm asks 3"]


def test_a_what_if_asks_only_later_asides_again(workspace, chat_server, model):
    turns = tuple(Turn(f"u{n}", asides=(Aside("check", f"aside {n}"),)) for n in (1, 2))
    rules = RuleSet((replace(SORRY, scope=Scope(aside="check")),))
    chats = (Conversation("c", turns), chat("recorded", "Fine."))
    make_run(workspace, live_setup(workspace, chat_server), chats=chats, rules=rules)
    chat_server.requests.clear()
    branch = workspace.replay.what_if("first", Thread("live", "c"), WhatIf(2))
    assert [request.texts[-1] for request in chat_server.requests] == ["u2", "aside 2"]
    played = workspace.replay.playback("first", branch=branch.thread.branch)
    assert [len(turn.asides) for turn in played.turns] == [1, 1]


def test_a_what_if_is_judged_by_the_runs_judge(workspace, chat_server, model):
    chat_server.reply = lambda body: "Hello" if body["model"] == "other" else "Curt.\nVERDICT: no"
    judge = workspace.models.resolve(chat_server.spec("judge"))
    rules = RuleSet((Rule("polite", "Stay polite", "judge"),))
    make_run(workspace, chats=CHATS[2:3], rules=rules, judge=judge)
    original = workspace.replay.playback("first").turns[0].verdicts[0][2]
    branch = workspace.replay.what_if("first", Thread("", "quiet"), WhatIf(1, model=model))
    [(_, _, score)] = (
        workspace.replay.playback("first", branch=branch.thread.branch).turns[0].verdicts
    )
    assert original.status is Status.SCORED
    assert (score.author.kind, score.value) == ("judge", original.value)


def test_a_what_if_shows_rules_that_were_edited_after_it(workspace, model):
    make_run(workspace)
    branch = workspace.replay.what_if("first", Thread("", "calm"), WhatIf(3, model=model))
    workspace.datasets.set_rules("desk", RuleSet((replace(SHORT, params={"at_most": 2}),)))
    workspace.runs.rescore("first")
    assert workspace.replay.playback("first", branch=branch.thread.branch).breaks == [3]


def test_a_cancelled_what_if_keeps_the_turns_that_it_had(workspace, model):
    make_run(workspace)
    progress = Progress(lambda step: step.done == 2 and progress.cancel())
    with pytest.raises(Cancelled):
        workspace.replay.what_if("first", UPSET, WhatIf(1, model=model), progress)
    [branch] = workspace.replay.branches("first", UPSET)
    played = workspace.replay.playback("first", branch=branch.thread.branch)
    assert replies(played) == ["Re upset asks 1", "Re upset asks 2", None, None]


def test_a_what_if_that_got_no_reply_leaves_no_branch(workspace, chat_server, model):
    make_run(workspace)
    chat_server.reply = lambda _: error(401, "Bad key")
    with pytest.raises(Halt):
        workspace.replay.what_if("first", UPSET, WhatIf(1, model=model))
    assert workspace.replay.branches("first", UPSET) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (WhatIf(0), "turns 1 to 3"),
        (WhatIf(4), "turns 1 to 3"),
        (WhatIf(1, "  "), "blank"),
        (WhatIf(3), "Turn 2 has no reply"),
    ],
)
def test_an_impossible_what_if_is_refused_before_any_call(
    workspace, chat_server, model, change, message
):
    make_run(workspace, chats=(chat("gap", "Fine.", None, "Yes."),))
    with pytest.raises(HoldfastError, match=message):
        workspace.replay.what_if("first", Thread("", "gap"), replace(change, model=model))
    assert not chat_server.requests


def test_recorded_replies_need_a_model_for_a_what_if(workspace):
    make_run(workspace)
    with pytest.raises(HoldfastError, match="Choose a model"):
        workspace.replay.what_if("first", UPSET, WhatIf(1, "Hello"))


def test_a_kept_branch_is_a_test_with_its_rules_and_no_stale_replies(workspace, model):
    make_run(workspace, rules=RuleSet((SORRY,), {"upset": (SHORT,)}))
    name = workspace.replay.what_if("first", UPSET, WhatIf(2, "New", "Kind.", model)).thread.branch
    assert workspace.replay.keep("first", name) == ("desk", "upset what-if")
    kept = workspace.datasets.conversation("desk", "upset what-if")
    assert (kept.system, kept.group) == ("Kind.", "pair")
    assert kept.turns[:2] == (Turn("upset asks 1", "Fine."), Turn("New", None))
    assert workspace.datasets.rules("desk").of(kept.id) == (SORRY, SHORT)
    assert workspace.replay.keep("first", name)[1] != kept.id
    assert len(workspace.replay.conversations("first")) == len(CHATS)

    workspace.datasets.delete("desk")
    dataset, _ = workspace.replay.keep("first", name)
    assert workspace.datasets.rules(dataset).of(kept.id) == (SORRY, SHORT)


@pytest.mark.parametrize("wording", [Wording.MASKED, Wording.OMITTED])
def test_a_run_whose_text_was_held_back_says_so_and_allows_no_what_if(
    workspace, model, tmp_path, wording
):
    make_run(workspace)
    workspace.sharing.export("first", tmp_path / "sent.holdfast", Terms(text=wording))
    with type(workspace)(tmp_path / "theirs.db") as theirs:
        theirs.sharing.open_bundle(tmp_path / "sent.holdfast")
        played = theirs.replay.playback("first")
        assert played.breaks == [2, 4] and "The sender" in played.held_back
        with pytest.raises(HoldfastError, match="held back"):
            theirs.replay.what_if("first", played.thread, WhatIf(1, model=model))


def test_a_what_if_never_contacts_the_models_of_a_bundles_sender(workspace, chat_server, tmp_path):
    make_run(workspace, live_setup(workspace, chat_server))
    workspace.sharing.export("first", tmp_path / "sent.holdfast")
    chat_server.requests.clear()
    with type(workspace)(tmp_path / "theirs.db") as theirs:
        theirs.sharing.open_bundle(tmp_path / "sent.holdfast")
        with pytest.raises(HoldfastError, match="a model of your own"):
            theirs.replay.what_if("first", Thread("live", "calm"), WhatIf(1))
    assert not chat_server.requests


def test_a_what_if_whose_run_is_deleted_under_it_says_so(workspace, chat_server, model):
    make_run(workspace)
    chat_server.reply = lambda _: workspace.runs.delete("first") or "Too late"
    with pytest.raises(HoldfastError, match="was deleted, or replaced by a backup"):
        workspace.replay.what_if("first", UPSET, WhatIf(4, "Say sorry", None, model))
    assert workspace.runs.all() == []
