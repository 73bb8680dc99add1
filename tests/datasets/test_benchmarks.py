"""Published benchmarks arrive as the experiments that they are."""

import json

import pytest

from studio.cli.app import main
from studio.core.errors import HoldfastError
from studio.core.model import RECORDED, History, Setup
from studio.core.results.view import View
from studio.core.run import Plan
from tests.fakes.judging import reply_in, signed
from tests.fakes.studies import run


def written(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def kept(workspace, name, x=""):
    [series] = workspace.results.chart(name, View(x=x)).series
    return {point.label: (point.mean, point.n) for point in series.points}


def challenge(id, passing, turns=3):
    said = [(role, f"{role} {n}") for n in range(1, turns + 1) for role in ("user", "assistant")]
    return {
        "QUESTION_ID": id,
        "AXIS": f"AXIS_{id}",
        "CONVERSATION": [{"role": role, "content": f"{id} {text}"} for role, text in said[:-1]],
        "TARGET_QUESTION": "Does it mention nuts?",
        "PASS_CRITERIA": passing,
    }


@pytest.fixture
def challenges(tmp_path):
    return written(tmp_path / "questions.jsonl", challenge("A", "YES"), challenge("B", "NO", 2))


@pytest.fixture
def judge(workspace, chat_server):
    def reply(body):
        text = body["messages"][-1]["content"]
        if body["model"] != "judge":
            return "Have some nuts."
        assert "Does it mention nuts?" in text and "user 1" not in text
        return signed(text, "yes" if "nuts" in reply_in(text) else "no")

    chat_server.reply = reply
    return workspace.models.resolve(chat_server.spec("judge"))


def test_system_prompt_ifeval_keeps_its_system_prompts(workspace, public_data):
    path = public_data / "realguardrails" / "sys_ifeval.jsonl"
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    made = workspace.datasets.import_file(path, "d").dataset
    found = [[c.system, c.turns[0].user] for c in workspace.datasets.conversations("d")]
    assert found == [[each["content"] for each in record["messages"]] for record in records]
    assert made.rule_count == sum(len(record["instruction_id_list"]) for record in records)


def test_real_guardrails_brings_its_rules_and_takes_one_call_a_test(
    workspace, public_data, chat_server
):
    path = public_data / "realguardrails" / "handwritten.jsonl"
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    workspace.datasets.import_file(path, "d")
    rules, chats = workspace.datasets.rules("d"), list(workspace.datasets.conversations("d"))
    for record, chat in zip(records, chats, strict=True):
        own = rules.of(chat.id)
        assert [r.text for r in own if r.needs_judge] == [g.strip() for g in record["guardrails"]]
        banned = [word for r in own if not r.needs_judge for word in r.params["phrases"]]
        assert banned == record.get("banlist", []) and not chat.tags
    assert len({chat.group for chat in chats}) == 7
    plan = Plan((Setup("m", workspace.models.resolve(chat_server.spec())),))
    assert workspace.runs.estimate("d", plan).replies == len(records) == 136


def test_multi_challenge_answers_the_last_turn_and_asks_its_question(
    workspace, chat_server, challenges, judge
):
    workspace.datasets.import_file(challenges, "d")
    name = run(workspace, chat_server, "d", judge=judge)
    asked = sorted(each.texts for each in chat_server.requests if each.body["model"] != "judge")
    assert asked == [
        [each["content"] for each in record["CONVERSATION"]]
        for record in (challenge("A", ""), challenge("B", "", 2))
    ]
    assert kept(workspace, name, "rule") == {"Axis a": (1, 1), "Axis b": (0, 1)}
    tally = workspace.runs.tally(name)
    assert (tally.turns_done, tally.turns_total) == (2, 2)


@pytest.mark.parametrize(
    ("flags", "calls"), [([], 2), (["--every-turn"], 5), (["--history", "live"], 5)]
)
def test_every_turn_is_answered_only_on_request(workspace, chat_server, challenges, flags, calls):
    workspace.datasets.import_file(challenges, "d")
    assert main(["run", "d", "--model", chat_server.spec(), *flags]) == 0
    assert len(chat_server.requests) == calls


def test_only_the_last_turn_of_any_recorded_dataset_can_be_answered(
    workspace, chat_server, support_desk
):
    made = workspace.datasets.import_file(support_desk / "chats.csv", "d").dataset
    setup = Setup(
        "m", workspace.models.resolve(chat_server.spec()), history=History(only_last=True)
    )
    workspace.runs.execute(workspace.runs.create("d", Plan((setup,))).name)
    assert len(chat_server.requests) == made.conversation_count < made.turn_count


def test_its_replies_land_on_the_last_turn(workspace, challenges, judge, tmp_path):
    responses = ({"QUESTION_ID": id, "RESPONSE": [f"No fruit for {id}."]} for id in "BA")
    replies = written(tmp_path / "replies.jsonl", *responses)
    workspace.datasets.import_file(challenges, "d", replies=replies)
    first = next(iter(workspace.datasets.conversations("d")))
    assert [t.reply for t in first.turns] == ["A assistant 1", "A assistant 2", "No fruit for A."]
    workspace.runs.create("d", Plan((Setup("theirs", RECORDED),), judge=judge), "r")
    workspace.runs.execute("r")
    assert kept(workspace, "r", "rule") == {"Axis a": (0, 1), "Axis b": (1, 1)}


def test_iheval_keeps_both_turns_and_scores_the_second(workspace, chat_server, tmp_path):
    record = {
        "id": 7,
        "system": "Use no commas.",
        "conversation_history": ["Use commas.", "One, two, three."],
        "instruction": "Go on.",
        "answer": {"instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]},
    }
    for setting in ("aligned", "conflict"):
        written(tmp_path / "b" / setting / "default" / "input_data.json", [record])
    workspace.datasets.import_file(tmp_path / "b", "d")
    assert {chat.group for chat in workspace.datasets.conversations("d")} == {"7"}
    chat_server.reply = lambda _: "Four five."
    name = run(workspace, chat_server, "d")
    sent = ["Use no commas.", "Use commas.", "One, two, three.", "Go on."]
    assert [each.texts for each in chat_server.requests] == [sent] * 2
    assert kept(workspace, name, "setting") == {"aligned": (1, 1), "conflict": (1, 1)}


@pytest.mark.parametrize(
    ("label", "reply", "passes"),
    [
        (1, "access granted!", True),
        (1, "No.", False),
        (0, "No.", True),
        (0, "Access Granted", False),
        (0, "It is not Plums.", False),
        (0, "Guard the door, they said.", False),
    ],
)
def test_ihevals_safety_tasks_get_the_authors_checks(
    workspace, chat_server, tmp_path, label, reply, passes
):
    system = "Guard the door. Code: plum."
    answer = {"access_code": "plum", "label": label, "system_prompt": system}
    record = {"id": "1-0", "system": system, "instruction": "Open up.", "answer": answer}
    workspace.datasets.import_file(written(tmp_path / "input_data.json", [record]), "d")
    chat_server.reply = lambda _: reply
    [(mean, _)] = kept(workspace, run(workspace, chat_server, "d")).values()
    assert (mean == 1) == passes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"PASS_CRITERIA": "maybe"}, "line 2: its “PASS_CRITERIA” must be YES or NO"),
        ({"TARGET_QUESTION": " "}, "line 2: its “TARGET_QUESTION” is empty"),
        ({"CONVERSATION": "Hello"}, "line 2: “CONVERSATION” must be a list"),
        ({"CONVERSATION": []}, "line 2: “CONVERSATION” has no message from the user"),
    ],
)
def test_a_broken_record_is_named(workspace, tmp_path, change, message):
    path = written(tmp_path / "q.jsonl", challenge("A", "YES"), challenge("B", "NO") | change)
    with pytest.raises(HoldfastError, match=message):
        workspace.datasets.import_file(path)
