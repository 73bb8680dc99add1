"""Random conversations, written in each shape, encoding and separator, read back the same."""

import json
import re
from itertools import chain, zip_longest

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from studio.core.conversation import Aside, Conversation, Step, Turn
from studio.core.dataset import About, Content
from studio.core.errors import HoldfastError
from studio.core.rule import Rule, RuleSet, Scope, Trigger
from studio.datasets import own_format
from tests.fakes.chat_files import delimited, json_lines, messages, read, workbook

AWKWARD = [
    "NA",
    "null",
    "12",
    "007",
    "1.50",
    "=SUM(A1)",
    "user",
    "Agent",
    '"',
    "a,b;c\td|e",
    "[1]",
    " x ",
]
WESTERN = "abcXYZ019 ,;|\t\n\"'\\{}:éüß€–"
ANY = st.characters(exclude_categories=("Cs", "Cc"), include_characters="\n\t")


def chats(alphabet=ANY, answered=True):
    text = st.one_of(st.sampled_from(AWKWARD), st.text(alphabet, max_size=25).map("w{}".format))
    turns = st.lists(st.tuples(text, text if answered else st.none()), min_size=1, max_size=4)
    return st.dictionaries(
        st.from_regex(r"[0-9a-f]{1,4}", fullmatch=True), turns, min_size=1, max_size=4
    )


def by_message(found):
    rows = [
        [[own, *said.values()] for said in messages(turns, roles=("Customer", "AGENT"))]
        for own, turns in found.items()
    ]
    interleaved = filter(None, chain.from_iterable(zip_longest(*rows)))
    return [["Chat ID", "Speaker", "Message"], *interleaved]


def by_turn(found):
    return [
        ["id", "user", "reply"],
        *([own, *turn] for own, turns in found.items() for turn in turns),
    ]


def by_conversation(found):
    header = ["id", *(f"{side}_{n}" for n in range(1, 5) for side in ("Question", "Response"))]
    return [header, *([own, *chain.from_iterable(turns)] for own, turns in found.items())]


def chatgpt_tree(own, turns):
    tree = {
        str(n): {
            "parent": str(n - 1) if n else None,
            "message": {"author": {"role": said["role"]}, "content": {"parts": [said["content"]]}},
        }
        for n, said in enumerate(messages(turns))
    }
    return {"id": own, "current_node": str(len(tree) - 1), "mapping": dict(reversed(tree.items()))}


TABLES = (by_message, by_turn, by_conversation)
RECORDS = {
    "openai": lambda own, turns: {"id": own, "messages": messages(turns)},
    "sharegpt": lambda own, turns: {
        "id": own,
        "conversations": messages(turns, ("from", "value"), ("human", "gpt")),
    },
    "any key": lambda own, turns: {
        "id": own,
        "log": {"events": messages(turns, ("speaker", "text"))},
    },
    "chatgpt": chatgpt_tree,
    "multi-turn-instruct": lambda own, turns: {
        "conversation_id": own,
        "turns": [m | {"evaluation_metric": None} for m in messages(turns, ("role", "text"))],
    },
}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


@pytest.mark.parametrize("shape", TABLES)
@pytest.mark.parametrize("encoding", ENCODINGS)
@settings(max_examples=25)
@given(data=st.data(), separator=st.sampled_from(",;\t|"))
def test_a_table_reads_back_the_same(folder, shape, encoding, data, separator):
    found = data.draw(chats(WESTERN if encoding == "cp1252" else ANY))
    saved = delimited(shape(found), separator).encode(encoding)
    # In Windows-1252, the bytes of "ß–" are also a letter in UTF-8.
    assume(encoding != "cp1252" or not re.search(rb"\xdf[\x80\x96]|\xe9[\x80\x96]{2}", saved))
    (path := folder / "chats.csv").write_bytes(saved)
    assert list(read(path).chats.items()) == list(found.items())


@pytest.mark.parametrize("shape", TABLES)
@settings(max_examples=15)
@given(found=chats(WESTERN + "日本🙂"))
def test_a_workbook_reads_back_the_same(folder, shape, found):
    assert read(workbook(folder / "chats.xlsx", Chats=shape(found))).chats == found


@pytest.mark.parametrize("shape", RECORDS)
@settings(max_examples=25)
@given(
    found=chats(),
    spell=st.sampled_from([json_lines, json.dumps, lambda r: json.dumps({"data": r}, indent=1)]),
    encoding=st.sampled_from(ENCODINGS[:-1]),
)
def test_json_reads_back_the_same(folder, shape, found, spell, encoding):
    records = [RECORDS[shape](*each) for each in found.items()]
    (path := folder / "chats.json").write_bytes(spell(records).encode(encoding))
    assert read(path).chats == found


@pytest.mark.parametrize("shape", TABLES[:2])
@settings(max_examples=25)
@given(found=chats())
def test_flat_json_rows_read_back_the_same(shape, found):
    header, *rows = shape(found)
    assert read(json_lines(dict(zip(header, row, strict=True)) for row in rows)).chats == found


@settings(max_examples=25)
@given(found=chats(answered=False))
def test_mt_bench_reads_back_the_same(found):
    records = [{"question_id": own, "turns": [u for u, _ in turns]} for own, turns in found.items()]
    assert read(json_lines(records)).chats == found


@settings(max_examples=25)
@given(found=chats("abc ,;\né"))
def test_a_transcript_reads_back_the_same_but_for_the_space_around_messages(found):
    text = "\n---\n".join(
        "\n".join(f"User: {user}\nAssistant: {reply}" for user, reply in turns)
        for turns in found.values()
    )
    trimmed = [[(user.strip(), reply.strip()) for user, reply in turns] for turns in found.values()]
    assert list(read(text).chats.values()) == trimmed


WORD = st.text(st.characters(exclude_categories=("Cs",)), min_size=1, max_size=8)
TURN = st.builds(
    Turn,
    st.none() | WORD,
    st.none() | st.just("") | WORD,
    st.tuples(st.builds(Aside, WORD, WORD, st.tuples(WORD))) | st.just(()),
    st.tuples(st.builds(Step, WORD, WORD, st.none() | WORD)) | st.just(()),
    st.just("") | WORD,
)
CONVERSATION = st.builds(
    Conversation,
    WORD,
    st.lists(TURN, min_size=1, max_size=3).map(tuple),
    st.none() | WORD,
    st.just("") | WORD,
    st.dictionaries(WORD, WORD, max_size=2),
)


@settings(max_examples=40)
@given(written=st.lists(CONVERSATION, min_size=1, max_size=3, unique_by=lambda c: c.id), text=WORD)
def test_our_own_format_loses_nothing(written, text):
    own = Rule(
        "own", text, "length", {"at_most": 3, "share": 0.25}, Scope(2, when=Trigger((text,)))
    )
    rules = RuleSet((Rule("r1", text, "judge"),), {written[0].id: (own,)})
    back = read("".join(own_format.write(Content(written, rules, About(text)))))
    assert (back.conversations, back.rules) == (written, rules)


FIELDS = """id messages turns role content text mapping message parent current_node c0 c1 c2 prompt
kwargs instruction_id_list evaluation_metric evaluation_reference conversations user reply
choices"""
KEYS = st.sampled_from(FIELDS.split())
JUNK = st.recursive(
    st.sampled_from([None, True, 1, 1.5, "", "user", "assistant", "[", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=300)
@given(
    text=JUNK.map(json.dumps)
    | st.lists(KEYS | st.sampled_from(',,,\n\n":{[ '), max_size=25).map("".join)
)
def test_any_text_is_read_or_refused_in_plain_words(text):
    try:
        found = read(text).conversations
    except HoldfastError as refusal:
        assert "Pasted text" in str(refusal)
    else:
        assert found and all(each.id and each.turns for each in found)
