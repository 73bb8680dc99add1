"""Exports of tracing tools, help desks, evaluators and chat programs, read with no options."""

import csv
import io
import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.core.conversation import Step
from studio.datasets.layout import Unclear
from tests.fakes.chat_files import delimited, json_lines, messages, read

SAMPLES = Path(__file__).parents[1] / "samples" / "imports"
ONE = [("Is the blue kettle in stock?", "Yes, we have four.")]
TWO = [*ONE, ("Can you hold one?", "It is held until Friday.")]
PROMPT = "Keep replies under 20 words."
CHAINS = [
    TWO,
    [("When do you close?", "We close at six.")],
    [("Do you sell lids?", "In three sizes.")],
]
RIGHT = {path.name: [ONE] for path in sorted(SAMPLES.iterdir()) if path.suffix != ".md"} | {
    "double-encoded.jsonl": [[(ONE[0][0], "Yes.\nThe Café has four.")]],
    "intercom.json": [TWO],
    "langfuse.csv": [TWO],
    "lm-studio.conversation.json": [TWO],
    "reply-chains.csv": CHAINS,
    "system-is-the-bot.json": [TWO],
}
PROMPTED = ("gemini", "langfuse.csv", "lm-studio", "request-and")


def chats(source, **choices):
    return list(read(source, **choices).chats.values())


@pytest.mark.parametrize("name", RIGHT)
def test_each_sample_is_read_rightly(name):
    found = read(SAMPLES / name)
    assert list(found.chats.values()) == RIGHT[name]
    first = found.conversations[0]
    assert first.system == (PROMPT if name.startswith(PROMPTED) else None)
    thinks = name in ("ai-studio.json", "open-webui.json")
    assert first.turns[0].reasoning.startswith("They want stock levels") == thinks
    assert len(first.turns[0].steps) == (name in ("gemini.jsonl", "two-copies.json"))


@pytest.mark.parametrize("name", [name for name in RIGHT if name.endswith(".csv")])
def test_a_table_reads_the_same_with_a_title_capitals_semicolons_and_utf16(name, tmp_path):
    header, *rows = csv.reader(io.StringIO((SAMPLES / name).read_text().rstrip()))
    saved = delimited([["Export of May"], [], [cell.upper() for cell in header], *rows], ";")
    (path := tmp_path / name).write_bytes(saved.encode("utf-16"))
    assert chats(path) == RIGHT[name]


@pytest.mark.parametrize(
    "packed",
    [json.dumps, lambda said: json.dumps(json.dumps(said)), repr],
    ids=["json", "twice", "repr"],
)
def test_messages_are_found_in_a_cell_of_any_name_and_spelling(packed):
    assert chats(delimited([["n", "payload"], [1, packed(messages(TWO))]])) == [TWO]


@pytest.mark.parametrize(
    "record",
    [
        {
            "request": {"body": {"messages": messages([(ONE[0][0], None)])}},
            "response": {"body": {"choices": [{"message": messages(ONE)[1]}]}},
        },
        {
            "input": {"kind": "json", "inputBodyJson": {"messages": messages(ONE)[:1]}},
            "output": {"outputBodyJson": {"output": {"message": messages(ONE)[1]}}},
        },
        {"inputs": {"question": ONE[0][0]}, "outputs": {"answer": ONE[0][1]}},
        {"prompt": ONE[0][0], "chosen": ONE[0][1], "rejected": "I have no idea at all."},
        {"turns": {"speaker": ["USER", "SYSTEM"], "utterance": list(ONE[0])}},
        {
            "attributes": {"gen_ai.operation.name": "chat"},
            "events": [
                {"name": "gen_ai.user.message", "attributes": {"content": ONE[0][0]}},
                {"name": "gen_ai.choice", "attributes": {"message": [{"text": ONE[0][1]}]}},
            ],
        },
        {"customer": "Ann", "agent": "Bo", "messages": messages(ONE)},
        {"events": [{"event": "action"}, *messages(ONE, ("event", "text"), ("user", "bot"))]},
        {
            "messages": [
                {"message_type": n, "content": text, "sender": {"type": ("contact", "user")[n]}}
                for n, text in enumerate(ONE[0])
            ]
        },
    ],
)
def test_messages_are_found_wherever_they_are_nested(record):
    assert chats([record]) == [ONE]


@settings(max_examples=20)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.randoms(), st.booleans())
def test_calls_that_repeat_a_growing_history_are_joined_in_any_order(lengths, chance, named):
    whole = [[(f"Q{c}.{t}", f"A{c}.{t}") for t in range(n)] for c, n in enumerate(lengths)]
    calls = [
        {"messages": messages(turns[: t + 1])[:-1], "response": reply, "timestamp": t}
        | ({"session_id": c} if named else {})
        for c, turns in enumerate(whole)
        for t, (_, reply) in enumerate(turns)
    ]
    chance.shuffle(calls)
    assert sorted(chats(json_lines(calls))) == whole


def test_growing_lists_of_messages_are_joined_unless_each_has_an_id_of_its_own():
    assert chats([{"messages": messages(each)} for each in (ONE, TWO)]) == [TWO]
    apart = [{"id": n, "messages": messages(each)} for n, each in enumerate((ONE, TWO))]
    assert chats(apart) == [ONE, TWO]


def test_calls_are_grouped_by_a_field_named_like_an_id_or_by_the_one_chosen():
    def calls(key):
        return [{key: 7, "input": {"question": user}, "output": reply} for user, reply in TWO]

    assert read(calls("Ticket")).chats == read(calls("z"), id_column="z").chats == {"7": TWO}
    assert chats(calls("Ticket"), id_column="") == [ONE, TWO[1:]]


def test_a_response_that_rewords_the_request_does_not_double_it():
    call = {"request": messages([("is it in stock", None)]), "response": messages(ONE)}
    assert chats([call]) == [ONE]


def test_one_quoted_side_is_decoded_only_if_it_has_escapes():
    assert chats([{"input": "Hi", "output": '"A\\nB"'}]) == [[("Hi", "A\nB")]]
    assert chats([{"input": "Hi", "output": '"Hello"'}]) == [[("Hi", '"Hello"')]]


def test_a_terminals_colour_codes_do_not_make_a_file_binary(tmp_path):
    (path := tmp_path / "a.csv").write_text("user,reply\nHi,\x1b[31mSchön\x1b[0m\n", "utf-8")
    assert chats(path) == [[("Hi", "\x1b[31mSchön\x1b[0m")]]


def test_a_langsmith_trace_is_one_turn_with_its_documents_and_the_models_prompt():
    def run(own, kind, inputs, outputs):
        parent = None if own == "root" else "root"
        about = {"id": own, "trace_id": "root", "parent_run_id": parent, "run_type": kind}
        return about | {"name": own, "inputs": inputs, "outputs": outputs}

    def chained(kind, text):
        return {"lc": 1, "id": ["langchain", f"{kind}Message"], "kwargs": {"content": text}}

    [(user, reply)] = ONE
    sent = [[chained("System", PROMPT), chained("Human", f"Context: 4 left.\n{user}")]]
    back = [[{"text": reply, "message": chained("AI", reply)}]]
    [found] = read(
        [
            run("model", "llm", {"messages": sent}, {"generations": back}),
            run("shelf", "retriever", {"query": "kettle"}, {"documents": ["4 left."]}),
            run("root", "chain", {"question": user}, {"output": reply}),
        ]
    ).conversations
    [turn] = found.turns
    assert (found.system, turn.user, turn.reply) == (PROMPT, user, reply)
    assert turn.steps == (Step("shelf", '{"query": "kettle"}', '{"documents": ["4 left."]}'),)


def test_opentelemetry_spans_of_one_session_are_one_conversation():
    def span(trace, **attributes):
        listed = [
            {"key": f"gen_ai.{key.replace('_', '.')}", "value": {"stringValue": value}}
            for key, value in (attributes | {"conversation_id": "s"}).items()
        ]
        return {"traceId": trace, "startTimeUnixNano": trace, "attributes": listed}

    spans = [span("1", operation_name="execute_tool", tool_name="stock", tool_call_result="4")]
    for trace, turn in zip("12", TWO, strict=True):
        sent, back = (json.dumps([each]) for each in messages([turn]))
        spans.append(span(trace, operation_name="chat", input_messages=sent, output_messages=back))
    found = read({"resourceSpans": [{"scopeSpans": [{"spans": spans[::-1]}]}]})
    assert found.chats == {"s": TWO}
    assert found.conversations[0].turns[0].steps == (Step("stock", "", "4"),)


def test_promptfoos_table_gives_each_prompts_reply_without_its_verdict():
    header = ["item", "[echo] Is the {{item}} in stock?"]
    cell = "[PASS] (1.00)\n\nYes, we have four.\n\nPass Reason: No assertions"
    assert chats(delimited([header, ["blue kettle", cell]])) == [ONE]


def test_chatgpts_custom_instructions_are_the_prompt_and_its_citation_marks_go():
    def said(role, kind="text", to="all", **content):
        author = {"role": role, "name": "web"}
        return {"author": author, "recipient": to, "content": {"content_type": kind, **content}}

    cited = "Yes, we have four.\ue200cite\ue202turn0search1\ue201【3†source】"
    line = [
        said("user", "user_editable_context", user_instructions=PROMPT),
        said("user", parts=[ONE[0][0]]),
        said("assistant", "code", "web", text="kettle"),
        said("tool", parts=["4 left"]),
        said("assistant", parts=[cited]),
    ]
    tree = {
        str(n): {"parent": str(n - 1) if n else None, "message": each}
        for n, each in enumerate(line)
    }
    found = read([{"mapping": tree, "current_node": "4"}])
    assert (list(found.chats.values()), found.conversations[0].system) == ([ONE], PROMPT)
    assert found.conversations[0].turns[0].steps == (Step("web", "kettle", "4 left"),)


def test_staff_who_answer_between_the_bots_replies_are_left_out():
    def part(kind, body, part_type="comment"):
        return {"part_type": part_type, "body": body and f"<p>{body}</p>", "author": {"type": kind}}

    said = [
        part("bot", "Yes &amp; no."),
        part("user", "A person, please"),
        part("admin", None, "assignment"),
        part("admin", "She sounds cross", "note"),
        part("admin", "Sam here."),
        part("user", "Thanks"),
        part("bot", "Rate us"),
    ]
    ticket = {"source": part("user", "Hi"), "conversation_parts": {"conversation_parts": said}}
    expected = [[("Hi", "Yes & no."), ("A person, please", None), ("Thanks", "Rate us")]]
    assert chats([ticket]) == chats({"data": {"item": ticket}}) == expected


def test_zendesks_authors_are_asked_about_unless_the_export_describes_them():
    said = [(1, "Hi"), (2, "Hello"), (3, "Sam here.")]
    ticket = {"comments": [{"author_id": n, "public": True, "body": text} for n, text in said]}
    with pytest.raises(Unclear, match="is “2” the user or the assistant"):
        read(ticket)
    users = [{"id": 2, "role": "agent", "name": "Answer Bot"}, {"id": 3, "role": "agent"}]
    assert chats(ticket | {"users": users}) == [[("Hi", "Hello")]]


def test_an_agent_is_the_assistant_until_a_bot_appears_however_late():
    people = [{"messages": messages(ONE, roles=("user", "agent"))}] * 600
    bot = [{"messages": messages(ONE, roles=("user", "bot"))}]
    assert chats(people[:1]) == [ONE]
    assert chats(people[:1] + bot) == [[(ONE[0][0], None)], ONE]
    with pytest.raises(Unclear, match="Is “agent” the bot, or one of the staff"):
        read(people + bot)
    assert chats(people[:1] + bot, roles={"agent": "assistant"}) == [ONE, ONE]


def test_html_becomes_text_in_a_help_desk_and_stays_where_a_bot_was_asked_for_it():
    reply = '<p>See <a href="https://example.com/a">this</a>.</p><ul><li>One</li></ul>'
    desk = [["Ticket", "role", "text"], [1, "customer", "Hi"], [1, "agent", reply]]
    assert chats(delimited(desk)) == [[("Hi", "See this (https://example.com/a).\n\n- One")]]
    assert chats([{"prompt": "A page", "response": reply}]) == [[("A page", reply)]]


def test_people_who_answer_one_post_are_not_merged():
    rows = [["tweet_id", "author_id", "inbound", "text", "in_response_to_tweet_id"]]
    rows += [[1, "shop", False, "News", ""], [2, "a", True, "Hi", 1.0], [3, "b", True, "Yo", 1.0]]
    rows += [[4, "shop", False, "Hello b", 3.0]]
    assert chats(delimited(rows)) == [[(None, "News"), ("Hi", None)], [("Yo", "Hello b")]]


def test_a_long_chain_of_replies_is_followed_from_rows_in_reverse():
    rows = [[b, a, ("bot", "user")[b % 2], f"m{b}"] for a, b in pairwise(range(3001))]
    [turns] = chats(delimited([["id", "reply_to", "role", "text"], *rows[::-1]]))
    assert turns == [(f"m{n}", f"m{n + 1}") for n in range(1, 3000, 2)]
