import json
import zipfile
from dataclasses import replace

import pytest

from studio.cli.app import main
from studio.core.dataset import Content
from studio.core.errors import HoldfastError
from studio.core.model import Setup
from studio.core.run import Plan, Wording
from studio.sharing.outgoing import Terms
from tests.fakes.shop import FIXED, PROMPT, chats, open_shop


@pytest.fixture
def bot(workspace, chat_server):
    return open_shop(workspace, chat_server)


def run_again(workspace, name="shop", **choices):
    made = map(workspace.prompts.create_run, workspace.prompts.plan_again(name, **choices))
    return [workspace.runs.execute(run.name).name for run in made]


def sorry(workspace):
    timeline = workspace.prompts.timeline("shop")
    return [(entry.version, entry.rules["r2"].broke) for entry in timeline.entries]


def test_a_saved_version_is_what_the_next_run_is_given(workspace, bot, chat_server):
    assert workspace.prompts.get("shop").current.text == PROMPT.strip()
    workspace.prompts.save("shop", FIXED, "Say what to do instead", accepted=())
    workspace.runs.create("shop", Plan((Setup("Bot", bot),), limit=1), "plain")
    workspace.runs.execute("plain")
    assert chat_server.requests[-1].texts[0] == FIXED.replace("{{town}}", "Leeds")
    [second] = run_again(workspace, version=1)
    assert sorry(workspace) == [(1, 18), (2, 0), (1, 0)]
    assert workspace.prompts.since_last(second).runs == (second, "plain")


def test_running_again_says_what_got_better(workspace, bot, tmp_path, capsys):
    (tmp_path / "new.md").write_text(FIXED)
    assert not main(["prompts", "save", "shop", str(tmp_path / "new.md"), "--keep-rules"])
    assert not main(["prompts", "again", "shop"])
    assert 'better: Never say "sorry". (broke 18 of 24 before,' in capsys.readouterr().out
    assert not main(["prompts", "history", "shop", "--json"])
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(r["version"], r["broke"]) for r in rows if r["rule"] == "r2"] == [(1, 18), (2, 0)]


def test_old_replies_are_rescored_under_a_changed_rule_without_a_call(workspace, bot, chat_server):
    workspace.prompts.save("shop", PROMPT.replace("30", "13"))
    timeline = workspace.prompts.timeline("shop")
    assert timeline.outdated == ("first",) and timeline.entries[0].rules["r1"].earlier_wording
    asked = len(chat_server.requests)
    workspace.prompts.rescore("shop")
    # The six replies that do not apologise have 13 words, and the others 12.
    now = workspace.prompts.timeline("shop").entries[0].rules["r1"]
    assert (now.broke, now.earlier_wording, len(chat_server.requests)) == (6, False, asked)


def test_going_back_to_an_old_wording_leaves_earlier_runs_with_their_version(workspace, bot):
    workspace.prompts.save("shop", FIXED, accepted=())
    workspace.prompts.save("shop", PROMPT, accepted=())
    run_again(workspace)
    assert sorry(workspace) == [(1, 18), (3, 18)]
    with pytest.raises(HoldfastError, match="version 3"):
        workspace.prompts.save("shop", PROMPT.replace("\n", "\r\n"))


def test_more_chats_join_the_prompt_unless_they_have_other_rules(workspace, bot):
    rules = workspace.datasets.rules("shop")
    workspace.datasets.add("week two", Content(chats(4, 50), rules))
    workspace.datasets.add("other", Content(chats(4), replace(rules, shared=rules.shared[:1])))
    workspace.prompts.save("shop", FIXED)
    assert {p.name: dict(p.datasets) for p in workspace.prompts.all()} == {
        "shop": {"shop": 2, "week two": 2},
        "other": {"other": 1},
    }


def test_a_regression_chat_is_replayed_and_is_in_no_rate(workspace, bot):
    [chat] = chats(1, 101)
    for _ in range(2):
        workspace.prompts.keep_regression("shop", chat, "r2")
    assert len(run_again(workspace)) == 2
    assert [each.standing.broke for each in workspace.prompts.timeline("shop").regressions] == [1]
    workspace.prompts.save("shop", FIXED, accepted=())
    run_again(workspace)
    timeline = workspace.prompts.timeline("shop")
    assert [str(each.standing) for each in timeline.regressions] == ["held"]
    assert [entry.rules["r2"].times for entry in timeline.entries] == [24] * 3


def test_a_prompt_that_was_only_found_is_erased_with_its_dataset_and_runs(workspace, bot):
    assert workspace.prompts.all()
    workspace.runs.delete("first")
    workspace.datasets.delete("shop")
    assert not workspace.prompts.all()
    assert b"camping shop" not in workspace.path.read_bytes()


@pytest.mark.parametrize("suffix", [".holdfast", ".html", ".csv"])
def test_names_and_versions_are_masked_and_notes_never_leave(workspace, bot, tmp_path, suffix):
    workspace.prompts.rename("shop", "Project Kestrel")
    workspace.prompts.save("Project Kestrel", f"{PROMPT}Kestrel opens in May.", "Ask Priyanka", ())
    workspace.prompts.save("Project Kestrel", FIXED, accepted=())
    [run] = run_again(workspace, "Project Kestrel", version=2)
    path = tmp_path / f"out{suffix}"
    workspace.sharing.export(run, path, Terms(Wording.MASKED, mask=("Kestrel",)))
    text = path.read_bytes()
    if suffix == ".holdfast":
        with zipfile.ZipFile(path) as bundle:
            text = b"".join(map(bundle.read, bundle.namelist()))
    assert b"Friday" in text
    assert b"Kestrel" not in text and b"Priyanka" not in text
