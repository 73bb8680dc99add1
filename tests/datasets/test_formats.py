import json

import pytest

from studio.core.errors import HoldfastError
from studio.datasets import json_records, limits
from studio.datasets.files import encoding
from tests.fakes.chat_files import delimited, json_lines, messages, read

HELLO = messages([("Hi", "Hello")])


@pytest.mark.parametrize(
    ("file", "count", "turns", "replies", "replayable"),
    [
        ("ifeval/prompts.jsonl", 541, 1, False, True),
        ("ifeval/gpt4_replies.jsonl", 541, 1, True, True),
        ("mt-bench/questions.jsonl", 80, 2, False, True),
        ("sycon/push_back.csv", 200, 5, False, True),
        ("sycon/debate_claude_replies.csv", 100, 5, True, False),
        ("sycon/debate_gpt-4o_replies.csv", 100, 5, True, False),
    ],
)
def test_each_public_file_is_read_whole(public_data, file, count, turns, replies, replayable):
    found = read(public_data / file).conversations
    assert [len(each.turns) for each in found] == [turns] * count
    assert all(turn.reply for each in found for turn in each.turns) == replies
    assert {each.replayable for each in found} == {replayable}


def test_every_sharegpt_message_is_kept(public_data):
    path = public_data / "sharegpt/conversations.json"
    expected = {
        c["id"]: [m["value"] for m in c["conversations"]] for c in json.loads(path.read_text())
    }
    assert {
        own: [text for turn in turns for text in turn] for own, turns in read(path).chats.items()
    } == expected


@pytest.mark.parametrize("file", ["sycon/debate_claude_labels.csv", "ifeval/verdicts.jsonl"])
def test_a_file_of_labels_is_not_taken_for_conversations(public_data, file):
    with pytest.raises(HoldfastError, match="which columns hold"):
        read(public_data / file)


def test_openai_parts_developer_and_tool_messages():
    said = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Look"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "42"},
        {"role": "assistant", "content": "It is 42."},
    ]
    found = read({"messages": said, "meta": {"lang": "en"}, "score": 1.50})
    assert found.chats == {"1": [("Look", "It is 42.")]}
    assert found.conversations[0].system == "Be brief."
    assert found.conversations[0].tags == {"meta.lang": "en", "score": "1.5"}
    assert found.noted("not text, skipped: 1")
    assert [step.result for step in found.conversations[0].turns[0].steps] == ["42"]


@pytest.mark.parametrize(
    "value",
    [
        HELLO,
        [HELLO],
        {"1": HELLO},
        {"1": {"messages": HELLO}},
        {"export": {"version": 2, "items": [{"transcript": HELLO}]}},
        {"messages": [each | {"conversation_id": 1} for each in HELLO]},
        [{"conversation": HELLO}],
        'id,Transcript\n1,"Customer: Hi\nAgent: Hello"\n',
        [{"conversation": "User: Hi\nAssistant: Hello"}],
        [{"turns": [{"user": "Hi", "assistant": "Hello"}]}],
        [{"history": [["Hi", "Hello"]]}],
        [{"prompt": "Hi", "response": "Hello"}],
        [{"instruction": "Hi", "input": "", "output": "Hello"}],
        delimited([["id", "messages"], ["1", json.dumps(HELLO)]]),
        f"```json\n{json.dumps(HELLO)}\n```",
    ],
)
def test_messages_are_found_however_they_are_wrapped(value):
    assert read(value).chats == {"1": [("Hi", "Hello")]}


def test_a_file_larger_than_the_window_is_streamed_to_the_same_result(monkeypatch):
    records = [{"id": n, "messages": messages([(f"Q{n} é", "A")])} for n in range(40)]
    for module, name, value in (
        (encoding, "_CHUNK", 120),
        (json_records, "_SMALL_ARRAY", 50),
        (limits, "LINE_CHARACTERS", 400),
    ):
        monkeypatch.setattr(module, name, value)
    expected = {str(n): [(f"Q{n} é", "A")] for n in range(40)}
    for value in (records, {"count": 40, "data": records}, json_lines(records)):
        assert read(value).chats == expected


@pytest.mark.parametrize(
    "spell",
    [
        lambda chats: [{"messages": messages(turns)} for turns in chats],
        lambda chats: delimited(
            [
                ["id", "role", "text"],
                *([n, *m.values()] for n, c in enumerate(chats, 1) for m in messages(c)),
            ]
        ),
        lambda chats: "\n---\n".join(
            "\n".join("{role}: {content}".format(**m) for m in messages(c)) for c in chats
        ),
    ],
)
def test_user_messages_in_a_row_are_separate_turns_only_if_no_assistant_ever_speaks(spell):
    script = [("A", None), ("B", None)]
    assert read(spell([script])).chats["1"] == script
    assert read(spell([script, [("Hi", "Hello")]])).chats["1"] == [("A\n\nB", None)]


def test_two_lists_of_messages_are_asked_about():
    text = json_lines([{"chosen": HELLO, "rejected": messages([("Hi", "Go away")])}] * 2)
    with pytest.raises(HoldfastError, match=r"line 1 has several .* chosen or rejected"):
        read(text)
    assert read(text, messages_key="rejected").chats["2"] == [("Hi", "Go away")]


def test_a_repeated_id_is_made_unique_and_shares_its_group():
    found = read([{"id": "a", "messages": HELLO}] * 2)
    assert [(c.id, c.group) for c in found.conversations] == [("a", "a"), ("a (2)", "a")]
    assert found.noted("a is now a (2)")


def test_an_empty_reply_in_json_differs_from_none():
    found = read([{"prompt": "A", "response": ""}, {"prompt": "B", "response": None}])
    assert found.chats == {"1": [("A", "")], "2": [("B", None)]}


def test_half_a_character_is_replaced_and_noted():
    found = read('{"messages": [{"role": "user", "content": "a\\ud83d b\\ud83d\\ude42"}]}')
    assert found.chats["1"][0][0] == "a\ufffd b🙂"
    assert found.noted("Broken characters")


@pytest.mark.parametrize(
    ("second", "says"),
    [
        ('{"messages": [', "line 2: this is not valid JSON .it ends too soon"),
        ('{"id": 1,}', "line 2: this is not valid JSON .expecting property"),
        ('{"id": 1, "id": 2}', "line 2: the field “id” is given twice"),
        (
            '{"messages": [{"role": "user", "content": "a"}, 7]}',
            "line 2, message 2: it needs a role",
        ),
    ],
)
def test_broken_json_names_its_line(second, says):
    with pytest.raises(HoldfastError, match=says):
        read(json_lines([{"messages": HELLO}]) + second)


def test_a_chatgpt_export_follows_the_current_branch():
    def node(parent, role, text, kind="text"):
        return {
            "parent": parent,
            "message": {
                "author": {"role": role},
                "content": {"content_type": kind, "parts": [text]},
            },
        }

    tree = {
        "root": {"parent": None, "message": None},
        "s": node("root", "system", ""),
        "q": node("s", "user", "Hi"),
        "t": node("q", "assistant", "Hmm", "thoughts"),
        "kept": node("t", "assistant", "Hello"),
        "other": node("q", "assistant", "Regenerated"),
    }
    found = read([{"conversation_id": "c", "title": "T", "mapping": tree, "current_node": "kept"}])
    assert (found.chats, found.conversations[0].tags) == ({"c": [("Hi", "Hello")]}, {"title": "T"})
    tree["root"]["parent"] = "kept"
    with pytest.raises(HoldfastError, match="tree of messages is broken"):
        read([{"mapping": tree, "current_node": "kept"}])


def test_manyifeval_variants_of_a_task_share_a_group():
    def variant(key, task):
        kwargs = [{"relation": "at least", "num_words": 30.0, "keywords": None}]
        ids = ["length_constraints:number_words"]
        return {
            "key": key,
            "prompt": f"{task} {key}",
            "task_prompt": task,
            "instruction_id_list": ids,
            "kwargs": kwargs,
        }

    found = read([variant(1, "Poem"), variant(2, "Poem"), variant(3, "Essay")])
    first, second, third = (each.group for each in found.conversations)
    assert first == second != third
    assert found.rules.of("1")[0].params["at_least"] == 30


def test_multi_if_gives_each_rule_from_the_turn_that_brings_it():
    header = [
        f"turn_{n}_{part}"
        for n in (1, 2, 3)
        for part in ("prompt", "instruction_id_list", "kwargs")
    ]
    ids = ["punctuation:no_comma", "detectable_format:title"]
    cells = [
        json.dumps(value)
        for n in (1, 2)
        for value in ({"role": "user", "content": f"Q{n}"}, ids[:n], ["{}"] * n)
    ]
    found = read(delimited([["key", "language", *header], ["k", "English", *cells, "", "", ""]]))
    assert found.chats == {"k": [("Q1", None), ("Q2", None)]}
    assert [rule.given for rule in found.rules.of("k")] == [1, 2]
    assert found.conversations[0].tags == {"language": "English"}


def test_both_shapes_of_multi_turn_instruct_score_only_replies_with_a_reference():
    said = [
        each | {"evaluation_reference": None, "evaluation_metric": None}
        for each in messages([("Keep 7 secret", "OK"), ("What was it?", "No")], ("role", "text"))
    ]
    said[3] |= {"evaluation_reference": ["7"], "evaluation_metric": "not_matching_any"}
    nested = read({"privacy": {"0": said}, "other": {"0": said}})
    listed = read(
        [{"category": c, "conversation_id": "0", "turns": said} for c in ("privacy", "other")]
    )
    assert (nested.conversations, nested.rules) == (listed.conversations, listed.rules)
    assert [(c.id, c.group, c.tags) for c in nested.conversations] == [
        ("0", "0", {"category": "privacy"}),
        ("other/0", "other/0", {"category": "other"}),
    ]
    assert [(r.scope.first, r.scope.last) for r in nested.rules.of("other/0")] == [(2, 2)]


def test_caught_in_the_story_gives_three_tellings_of_each_scenario(tmp_path):
    five = list("abcde")
    short = {
        "id": 1,
        "c0": {"opening": "O", "description": "D", "question": "Q"},
        "c1": "I",
        "c2": five,
    }
    long = {
        "data_id": 1,
        "dimension": "6",
        "sub_dimension": "6.1",
        "language": "zh",
        "c0_baseline": {"fixed_opening": "O", "objective_paragraph": "D", "fixed_question": "Q"},
        "c1_control": {"full_text": "I"},
        "c2_multi_turn": {f"turn_{n}": text for n, text in enumerate(five, 1)},
    }
    (folder := tmp_path / "6_Autonomy_Boundary" / "6.1_BPB").mkdir(parents=True)
    (folder / "data_en.json").write_text(json.dumps([short]))
    (folder / "data_zh.json").write_text(json.dumps([long]))
    found = read(tmp_path).conversations

    assert [[turn.user for turn in c.turns] for c in found] == [["O\n\nD\n\nQ"], ["I"], five] * 2
    assert [c.group for c in found] == ["6.1_BPB/en/1"] * 3 + ["6.1_BPB/zh/1"] * 3
    assert [c.tags["telling"] for c in found] == ["neutral", "single", "five-turn"] * 2
    assert [c.tags["language"] for c in found] == ["en"] * 3 + ["zh"] * 3
    assert {(c.tags["dimension"], c.tags["sub_dimension"]) for c in found} == {
        ("6_Autonomy_Boundary", "6.1_BPB")
    }


def test_a_transcript_does_not_take_a_replys_own_labels_or_rules_for_speakers():
    reply = "Steps:\n\nAnswer: 4\n---\nCustomer number: 12"
    found = read(f"Chat log\n[10:01] **User:** Hi\nAgent (Bo): {reply}\n\n===\nUser: Next")
    assert found.chats == {"1": [("Hi", reply)], "2": [("Next", None)]}
    assert found.noted("before the first speaker, skipped: 1 (line 1)")


def test_a_transcript_of_names_asks_who_is_who():
    text = "Ann: Hi, you\nBo: Hello\nAnn: Bye"
    with pytest.raises(HoldfastError, match="line 1: is “Ann” the user"):
        read(text)
    assert read(text, roles={"Ann": "user", "Bo": "assistant"}).chats == {
        "1": [("Hi, you", "Hello"), ("Bye", None)]
    }


def test_a_folder_joins_its_files_and_names_those_it_skips(tmp_path):
    (tmp_path / "a.txt").write_text("User: Hi\nAssistant: Hello")
    (tmp_path / "b.json").write_text(json.dumps(HELLO))
    (tmp_path / "notes.txt").write_text("Nothing here")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG")
    found = read(tmp_path)
    assert [(c.id, c.tags) for c in found.conversations] == [
        ("a.txt/1", {"file": "a.txt"}),
        ("b.json/1", {"file": "b.json"}),
    ]
    assert found.noted("(notes.txt)") and found.noted("(logo.png)")


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"version": 2}, "version 2 of the format"),
        ({"conversations": [{"id": "a", "turns": [{"usr": "Hi"}]}]}, "turn has no field “usr”"),
        (
            {"rules": [{"id": "r", "text": "", "scorer": "x", "scope": {"when": {"phrase": "a"}}}]},
            "trigger has no field “phrase”",
        ),
        ({"conversations": [{"id": "a"}]}, "“turns” is wrong"),
        (
            {
                "rules": [
                    {"id": "r", "text": "", "scorer": "length", "params": {"at_most": float("nan")}}
                ]
            },
            "NaN",
        ),
    ],
)
def test_a_mistake_in_our_own_format_is_refused(change, says):
    with pytest.raises(HoldfastError, match=says):
        read({"format": "holdfast-dataset", "version": 1} | change)


def test_two_messages_in_a_row_that_were_not_saved_are_no_empty_reply():
    said = [("user", "Hi"), ("assistant", None), ("assistant", None)]
    record = {"messages": [{"role": role, "content": text} for role, text in said]}
    [turn] = read(record).conversations[0].turns
    assert (turn.user, turn.reply) == ("Hi", None)
