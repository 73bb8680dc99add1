import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.codec import to_json
from studio.core.conversation import Message, Step
from studio.core.errors import HoldfastError
from studio.engines.api.faults import Fault
from studio.engines.bot.answers import read_answer
from studio.engines.bot.credentials import split_secrets
from studio.engines.bot.curl import from_curl
from studio.engines.bot.definition import BotDefinition
from studio.engines.bot.placeholders import filled, filled_address
from studio.engines.spec import parse_spec

AWKWARD = st.lists(st.sampled_from(['"', "\\", "{{system}}", "{{", "\n", "&", "/", "é", "\\1"]))
WANTED = BotDefinition(
    "https://a.example/chat", {"text": "{{message}}", "by": "it's é"}, headers={"X-Key": "k"}
)


def answer(text, kind="application/json"):
    return read_answer(text, {"content-type": kind})


def stream(*events):
    return answer(
        "".join(f"data: {json.dumps(each)}\r\n\r\n" for each in events), "text/event-stream"
    )


@given(AWKWARD.map("".join))
def test_a_users_words_are_data_wherever_they_go(text):
    values = {
        "message": text,
        "system": "LEAK",
        "session": None,
        "history": [Message("user", text)],
    }
    body = {"q": "{{message}}", "in": ["Say: {{ message }}", "{{history}}"], "id": "{{session}}"}
    assert filled(body, values) == {
        "q": text,
        "in": [f"Say: {text}", {"role": "user", "content": text}],
    }
    assert not set(filled_address("{{message}}", values)) & set('/&"\n{')


@pytest.mark.parametrize(
    "command",
    [
        """curl -sX POST https://a.example/chat -HX-Key:k """
        """-d '{"text":"Hi","by":"it'\\''s é"}' | jq""",
        """curl 'https://a.example/chat' \\\r\n  -H 'X-Key: k' \\\r\n  -H 'sec-fetch-mode: cors' """
        """--data-raw $'{"text":"Hi","by":"it\\'s \\u00e9"}' --compressed""",
        """curl ^"https://a.example/chat^" ^\n  -H ^"X-Key: k^" ^\n  --data-raw """
        """^"^{^\\^"text^\\^":^\\^"Hi^\\^",^\\^"by^\\^":^\\^"it's é^\\^"^}^" """,
        """$ curl --location --request POST --url https://a.example/chat --header "X-Key: k" """
        """--json "{\\"text\\": \\"Hi\\", \\"by\\": \\"it's é\\"}" """,
    ],
    ids=["typed", "from a browser", "from a browser on Windows", "long options"],
)
def test_a_curl_command_reads_the_same_however_it_was_copied(command):
    assert from_curl(command) == WANTED


def test_the_fields_names_show_where_the_placeholders_go():
    own = {"role": "system", "content": "Be kind."}
    body = {"messages": [own, {"role": "user", "content": "Hi"}], "conversation_id": ""}
    bot = from_curl(f"curl http://a/chat -d {shlex.quote(json.dumps(body))}")
    assert bot.body == {"messages": [own, "{{history}}"], "conversation_id": "{{session}}"}
    assert bot.session == "conversation_id"


@given(
    st.lists(st.sampled_from(["-d", "-H", "'", '"', "$'\\", "^", "{", "[", "a=b", "-X", "@f", " "]))
)
def test_any_pasted_text_is_read_or_refused(words):
    try:
        assert from_curl("curl http://a " + " ".join(words)).url
    except HoldfastError as error:
        assert str(error).endswith(".")


def test_secrets_leave_the_definition_wherever_they_were():
    bot = BotDefinition(
        "https://a.example/chat?api_key=s%2B1&lang=en",
        {"auth": {"token": "s2"}, "q": "{{message}}"},
        headers={"X-Tenant": "s3", "Cookie": "s4={{session}}", "Accept": "text/plain"},
    )
    public, secrets = split_secrets(bot)
    assert sorted(secrets.values()) == ["s+1", "s2", "s3", "s4="]
    assert not any(each in to_json(public) for each in ("s%2B1", "s2", "s3", "s4"))
    assert filled_address(public.url, secrets) == bot.url and public.keeps_session


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"body": {"q": "{{mesage}}"}}, "is no placeholder"),
        ({"body": {"q": "Hi"}}, "never be sent the user's words"),
        ({"reply": "data-answer"}, "not a JMESPath"),
        ({"replay": "a"}, "has no “replay”"),
        ({"headers": {"A": "secret\r\nB: c"}}, "no header can hold"),
        ({"headers": {"A": ["secret"]}}, "headers.A"),
        ({"url": "https://me:secret@a.example/"}, "cannot hold a password"),
        ({"url": "https://{{message}}.example/"}, "must look like"),
        ({"session": "id"}, "never be sent back"),
    ],
)
def test_a_wrong_file_is_explained_without_its_secrets(tmp_path, change, words):
    sound = {"url": "https://a.example/", "body": {"q": "{{message}}"}, "reply": "a"}
    (tmp_path / "b.json").write_text(json.dumps(sound | change))
    with pytest.raises(HoldfastError, match=words) as raised:
        parse_spec(f"bot:{tmp_path / 'b.json'}")
    assert "secret" not in str(raised.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("given", "path"),
    [
        (answer('{"a": "No no."}'), "a"),
        (answer("No no.", "text/plain"), "@"),
        (answer('{"a": "No"}\n{"a": " no."}\n{"done": true}\n', "application/x-ndjson"), "a"),
        (answer("data: No\n\n: ping\n\ndata:  no.\n\ndata: [DONE]\n\n", "text/event-stream"), "@"),
        (stream({"id": 1}, {"a": "No"}, {"a": " no"}, {"a": "."}), "a"),
        (stream({"a": "No"}, {"a": "No no"}, {"a": "No no."}), "a"),
        (stream({"a": "No"}, {"a": " no."}, {"a": "No no."}), "a"),
    ],
    ids=["whole", "plain", "lines", "plain events", "pieces", "all so far", "the whole at the end"],
)
def test_a_reply_reads_the_same_however_it_is_streamed(given, path):
    assert given.reply(path) == "No no."
    assert (path, "No no.") in [(each.path, each.text) for each in given.fields()]


def test_several_bubbles_are_one_reply():
    assert (
        answer('[{"text": "Hi."}, {"image": "x"}, {"text": "Yes?"}]').reply("[*].text")
        == "Hi.\n\nYes?"
    )


@pytest.mark.parametrize(
    "given",
    [
        answer('{"b": "x"}'),
        answer('{"a": "", "error": "x"}'),
        stream({"a": "Half"}, {"error": "x"}),
    ],
)
def test_an_answer_with_no_whole_reply_is_a_fault_and_never_an_empty_reply(given):
    with pytest.raises(Fault):
        given.reply("a")


def test_what_names_no_tool_is_a_document():
    listed = [{"function": {"name": "f", "arguments": "{}"}, "output": 3}, "Refunds take 5 days."]
    assert answer(json.dumps({"s": listed})).steps("s") == (
        Step("f", "{}", "3"),
        Step("document", result="Refunds take 5 days."),
    )
