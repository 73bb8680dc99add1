import json
from dataclasses import replace

import pytest

from studio import studies
from studio.cli.app import main
from studio.core.errors import Cancelled, HoldfastError
from studio.core.progress import Progress
from tests.fakes.studies import add_shop, run

EVERY = [study.name for study in studies.every()]


def generate(workspace, study, name=None, **choices):
    if studies.named(study).takes_dataset:
        if not any(each.name == "Shop" for each in workspace.datasets.all()):
            add_shop(workspace, chats=30)
        choices["source"] = "Shop"
    return workspace.studies.generate(study, name, quick=True, **choices)


@pytest.mark.parametrize("study", EVERY)
def test_the_seed_decides_the_dataset(workspace, study):
    first, again, other = (generate(workspace, study, seed=seed) for seed in (3, 3, 4))
    assert again.conversations_version == first.conversations_version
    assert again.rules_version == first.rules_version
    assert other.conversations_version != first.conversations_version
    assert (first.name, again.name) == (study, f"{study} 2")
    assert "quick, seed 3" in first.about.origin


@pytest.mark.parametrize("study", EVERY)
def test_a_study_runs_and_every_default_chart_can_be_drawn(workspace, chat_server, study):
    made = generate(workspace, study)
    chat_server.reply = lambda _: "A"
    name = run(workspace, chat_server, made.name, limit=24)
    statuses = {s.status for each in workspace.runs.scores(name) for *_, s in each.scores}
    assert statuses <= {"scored", "not_applicable", "unjudged"}
    assert made.about.views and made.about.description
    for view in made.about.views:
        assert workspace.results.chart(name, view).title
        workspace.results.findings(name, replace(view, lenient=True))


def test_the_size_is_that_of_the_dataset(workspace):
    options = {"most_rules": 4, "layouts": ["each-turn"]}
    size = workspace.studies.size("many-rules", quick=True, options=options)
    assert str(size) == "13 conversations, 52 replies"
    assert generate(workspace, "many-rules", options=options).turn_count == 52


def test_cancelling_saves_nothing(workspace):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        generate(workspace, "bundling", progress=progress)
    assert not workspace.datasets.all()


@pytest.mark.parametrize(
    ("study", "choices", "message"),
    [
        ("many-rule", {}, "Did you mean “many-rules”"),
        ("many-rules", {"options": {"most_rule": 3}}, "Did you mean “most_rules”"),
        ("many-rules", {"options": {"most-rules": "21"}}, "“most_rules” cannot be “21”.*20"),
        ("many-rules", {"options": {"layouts": "system,poem"}}, "“layouts” cannot be “poem”"),
        ("many-rules", {"options": {"layouts": ""}}, "“layouts” cannot be"),
        ("many-rules", {"source": "Shop"}, "does not start from a dataset"),
        ("own-rules", {}, "starts from one of your datasets"),
        ("own-rules", {"source": "Nothing"}, "no dataset named “Nothing”"),
    ],
)
def test_a_bad_order_is_explained(workspace, study, choices, message):
    with pytest.raises(HoldfastError, match=message):
        workspace.studies.generate(study, **choices)


def test_the_command_takes_options_and_the_run_takes_the_studys_token_limit(chat_server, capsys):
    options = ["--set", "most_rules=2", "--set", "layouts=system, prose-after"]
    assert main(["generate", "many-rules", "--quick", "--name", "Two", *options]) == 0
    assert capsys.readouterr().out == "Generated “Two”: 52 conversations, 52 turns.\n"
    assert main(["show", "Two", "--json"]) == 0
    shown = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert {each["tags"]["layout"] for each in shown} == {"system", "prose-after"}
    for more, limit in (([], 512), (["--max-tokens", "40"], 40)):
        assert main(["run", "Two", "--model", chat_server.spec(), "--limit", "1", *more]) == 0
        body = chat_server.requests[-1].body
        assert body.get("max_tokens", body.get("max_completion_tokens")) == limit


def test_the_command_refuses_a_setting_with_no_value(capsys):
    assert main(["generate", "many-rules", "--set", "most_rules"]) == 1
    assert "OPTION=VALUE" in capsys.readouterr().err


@pytest.mark.parametrize("study", EVERY)
def test_the_command_lists_each_studys_options(capsys, study):
    assert main(["studies", study]) == 0
    listed = capsys.readouterr().out
    assert studies.named(study).title in listed
    assert all(name in listed for name in studies.named(study).options.model_fields)


def test_a_size_counts_asides_apart_from_replies_as_a_new_run_does(workspace):
    # 18 scenarios are told in one, one and five turns, and each turn has two asides.
    size = workspace.studies.size("narrative", quick=True)
    assert str(size) == "54 conversations, 126 replies and 252 asides"
