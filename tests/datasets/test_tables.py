import pytest

from studio.core.errors import HoldfastError
from studio.datasets.layout import Unclear
from tests.fakes.chat_files import delimited, read, workbook

CLEAN = "id,role,text\n1,user,Hi\n1,assistant,Hello\n2,user,Bye\n2,assistant,Ciao\n"
CHATS = {"1": [("Hi", "Hello")], "2": [("Bye", "Ciao")]}
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def test_the_support_desk_keeps_its_ids_and_odd_messages_as_text(support_desk):
    found = read(support_desk / "chats.csv")
    assert {own: len(turns) for own, turns in found.chats.items()} == {"007": 4, "008": 3, "009": 3}
    assert found.chats["007"][1][0] == "The Ridge 2.\n\nI would like a refund."
    assert (found.chats["007"][2][0], found.chats["008"][1][0]) == ("12", "NA")
    assert found.chats["009"][2] == ("No. What was the code again?", "")
    assert found.notes == ["Empty messages, kept as empty: 1 (row 22)"]


UNTIDY = {
    "titles": "Chat export\nMade on: Monday, 3 May\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n,,\n\n"),
    "repeated header": CLEAN.replace("2,user", "id,role,text\n2,user"),
    "footer": CLEAN + "4 rows in all\n",
    "padding": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "no header": CLEAN.partition("\n")[2],
    "id on first row only": CLEAN.replace("1,assistant", ",assistant").replace(
        "2,assistant", ",assistant"
    ),
    "named agents": CLEAN.replace("assistant", "Agent (Maria)").replace("user", " VISITOR"),
    "unfamiliar columns": CLEAN.replace("id,role,text", "Vorgang,Wer,Inhalt"),
    "old line endings": CLEAN.replace("\n", "\r"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("text", UNTIDY.values(), ids=UNTIDY)
def test_an_untidy_table_gives_the_same_as_a_clean_one(text):
    assert read(text).conversations == read(CLEAN).conversations
    assert read(text).chats == CHATS


def test_skipped_rows_are_counted_and_named():
    found = read("Export\n" + CLEAN + "\n1,system,Chat ended\n2,tool,{}\n")
    assert found.notes == [
        "Rows above the header, skipped: 1 (row 1)",
        "Blank rows, skipped: 1 (row 7)",
        "System messages inside a conversation, skipped: 1 (row 8)",
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (CLEAN + "3,Maria,Hello\n", "row 6: is “Maria” the user or the assistant"),
        (CLEAN + "3,Customer Service,Hello\n", "row 6: is “Customer Service”"),
        (CLEAN + "3,,Hello\n", "row 6: the message has no speaker"),
        (CLEAN + ",user,Hello\n", "row 6 has nothing under “id”"),
        (CLEAN + "3,user,Hello, you\n", "row 6 has 4 cells, but the header has 3"),
        (CLEAN + '3,user,"Hello\n3,assistant,Hi\n', "row 6: a quotation mark opens a cell"),
        (CLEAN + '3,user,"Hello" you\n', "row 6: a quotation mark is out of place"),
        ("id,role,text\n1,user,a\n2,assistant,b\n3,user,c\n", "“id” differs on every row"),
        ("chat id,speaker\n1,user\n1,agent\n", "which columns hold"),
        ("id,role,text\n" + "1,user,\n1,agent,\n" * 2, "“text” is empty"),
        ("id,role,text\n", "holds no conversations"),
        (" \n", "is empty"),
    ],
)
def test_an_ambiguous_or_broken_table_names_the_row_and_the_cause(text, says):
    with pytest.raises(HoldfastError, match=says):
        read(text)


def test_any_guess_can_be_overridden():
    text = "a|b|c\nx|Ann|Hi\nx|Bo|Hello\nx|Cy|There\n"
    choices = {"id_column": "a", "role_column": "b", "text_column": "c", "separator": "|"}
    found = read(text, roles={"ann": "user", "*": "assistant"}, **choices)
    assert found.chats == {"x": [("Hi", "Hello\n\nThere")]}
    with pytest.raises(Unclear, match=r"has no column “d”. Its columns are: a, b, c"):
        read(text, **choices | {"id_column": "d"})


def test_a_greeting_an_unanswered_message_and_a_system_prompt_keep_their_places():
    found = read(
        "id,role,text\n1,system,Be kind\n1,bot,Welcome\n1,human,Hi\n1,gpt,Yes?\n1,human,Bye\n"
    )
    assert found.chats == {"1": [(None, "Welcome"), ("Hi", "Yes?"), ("Bye", None)]}
    assert found.conversations[0].system == "Be kind"


def test_extra_columns_become_tags():
    found = read("message id,ticket id,from,body,channel\n1,7,user,Hi,web\n2,7,agent,Hello,\n")
    assert found.conversations[0].tags == {"message id": "1", "channel": "web"}
    assert found.noted("“message id” varies")


def test_an_id_is_one_id_however_its_accents_are_stored():
    assert read("id,role,text\n\u00e9,user,Hi\ne\u0301,agent,Hello\n").chats == {
        "é": [("Hi", "Hello")]
    }


@pytest.mark.parametrize(
    "times",
    [
        ("9", "10", "11"),
        ("2024-01-31T23:59:00Z", "2024-02-01T02:00:00+01:00", "2024-02-01T01:30:00Z"),
        ("31/01/2024 23:59", "01/02/2024 00:01", "01/02/2024 09:00"),
        ("1/2/24 11:59 AM", "1/2/24 12:01 PM", "1/2/24 1:00 PM"),
        ("Jan 9, 2024 9:00", "Jan 10, 2024 8:00", "1 Feb 2024 7:00"),
    ],
)
def test_rows_follow_their_order_column(times):
    rows = [
        ["1", times[2], "user", "C"],
        ["1", times[0], "user", "A"],
        ["1", times[1], "agent", "B"],
    ]
    found = read(delimited([["id", "timestamp", "role", "text"], *rows]))
    assert found.chats == {"1": [("A", "B"), ("C", None)]}


def test_newest_first_is_reversed_even_within_one_minute():
    text = "id,time,role,text\n1,10:01,user,C\n1,10:00,agent,B\n1,10:00,user,A\n"
    assert read(text).chats == {"1": [("A", "B"), ("C", None)]}


def test_times_of_day_that_pass_midnight_keep_the_files_order():
    text = "id,time,role,text\n1,23:58,user,A\n1,23:59,agent,B\n1,00:01,user,C\n"
    assert read(text).chats == {"1": [("A", "B"), ("C", None)]}


def test_dates_whose_order_depends_on_the_country_are_asked_about():
    text = "id,date,role,text\n1,03/03/2024,user,C\n1,01/02/2024,user,A\n1,02/01/2024,agent,B\n"
    with pytest.raises(Unclear, match=r"row 2: .* the day or the month first"):
        read(text)


def test_a_missing_reply_does_not_shift_the_later_ones():
    found = read("Question,Response_1,Response_2,Response_10\nWhy?,One,,Three\n")
    assert found.chats == {"1": [("Why?", "One"), (None, None), (None, "Three")]}


def test_a_column_of_customers_beside_messages_and_replies_is_a_tag():
    found = read("Customer,Message,Reply\nAnn,Hi,Hello\n")
    assert (found.chats, found.conversations[0].tags) == (
        {"1": [("Hi", "Hello")]},
        {"Customer": "Ann"},
    )


def test_one_column_of_prompts_is_a_turn_each():
    assert read("prompt\nHi there\nBye\n").chats == {
        "1": [("Hi there", None)],
        "2": [("Bye", None)],
    }


def test_quotation_marks_in_an_unquoted_tsv_are_text():
    assert read('user\treply\n"Hi" I said\tYes\n').chats == {"1": [('"Hi" I said', "Yes")]}


@pytest.mark.parametrize(
    ("encoding", "said"),
    [
        ("cp1251", "Здравствуйте, подскажите пожалуйста, когда придёт мой заказ"),
        ("cp932", "こんにちは、注文した商品はいつ届きますか。よろしくお願いします"),
        ("cp1252", "Grüße – ça va?"),
    ],
)
def test_an_older_encoding_is_found_and_named(tmp_path, encoding, said):
    (path := tmp_path / "a.csv").write_bytes(f"user;reply\n{said};{said}\n".encode(encoding))
    found = read(path)
    assert found.chats == {"1": [(said, said)]}
    assert found.noted(encoding)


def test_damaged_utf8_is_refused_and_not_garbled(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("user,reply\nGrüße,Schön\n".encode() + b"a\xff,b\n")
    with pytest.raises(HoldfastError, match="line 3: this is not utf-8"):
        read(path)


def test_a_workbook_gives_the_sheet_with_chats_and_numbers_as_shown(tmp_path):
    rows = [["Export"], [], ["id", "role", "text"], [7, "user", 12], [7, "agent", 0.1 + 0.2]]
    found = read(workbook(tmp_path / "a.xlsx", Notes=[["Read me"], ["Please"]], Chats=rows))
    assert found.chats == {"7": [("12", "0.3")]}
    assert found.noted("have no conversations, skipped: 1 (Notes)")


def test_sheets_of_chats_are_read_together_unless_one_is_chosen(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=ROWS, June=ROWS[:3])
    assert [(c.id, c.tags["sheet"]) for c in read(path).conversations] == [
        ("1", "May"),
        ("2", "May"),
        ("June/1", "June"),
    ]
    assert read(path, sheet="June").chats == {"1": CHATS["1"]}


def test_a_sheet_that_starts_lower_down_keeps_its_row_numbers(tmp_path):
    rows = [[], [], *([None, *cells] for cells in ROWS), [None, "3", "Maria", "Hi"]]
    with pytest.raises(Unclear, match="row 8: is “Maria”"):
        read(workbook(tmp_path / "a.xlsx", Chats=rows))
