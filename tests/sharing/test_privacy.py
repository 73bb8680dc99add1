"""Every detail below is made up, and is looked for in every byte of what leaves."""

import csv
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.cli.app import main
from studio.core.run import Wording
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.sharing.masking import Mask, details
from studio.sharing.personal import fields
from studio.sharing.personal.known import KnownValues
from studio.store.execution import views
from studio.workspace import (
    Content,
    Conversation,
    Filter,
    Plan,
    Rule,
    RuleSet,
    Setup,
    Step,
    Terms,
    Turn,
    View,
)
from tests.fakes.exports import pdf_text

TAGS = {
    "Customer name": "Zoë Quillfeather",
    "Ship to address": "41 Larkspur Wynd, Fife",
    "DOB": "1984-03-09",
    "Internal notes": "flagged for chargeback abuse",
    "Password": "tr0mbone!sky",
    "Kontakt": "zq@example.org",
    "topic": "refunds",
}
ONLY_IN_TAGS = ("Larkspur", "1984-03-09", "chargeback", "tr0mbone", "zq@example")
IN_TEXT = ("Quillfeather", "hunter22", "Okonkwo-Reyes", "Núñez", "u00f1ez", "Marigold")


def everything_in(path):
    if path.suffix == ".pdf":
        return pdf_text(path).lower()
    if not zipfile.is_zipfile(path):
        return path.read_text().lower()
    with zipfile.ZipFile(path) as archive:
        return " ".join(archive.read(name).decode() for name in archive.namelist()).lower()


@pytest.fixture
def desk(workspace, chat_server):
    record = {"customer": {"name": "Ify Okonkwo-Reyes", "spouse_first_name": "Núñez"}}
    record["address"] = "7 Marigold Wynd"
    turn = Turn(
        "hi its zoe quillfeather, my password is hunter22",
        "Sorry, Ms Quillfeather. I see hunter22, and Ify Okonkwo-Reyes at 7 Marigold Wynd.",
        steps=(Step("look_up", '{"q": "a\\nQuillfeather"}', json.dumps(record)),),
        reasoning="Quillfeather typed hunter22",
    )
    chats = [Conversation("c0", (turn,), "You serve Zoë Quillfeather.", tags=TAGS)]
    chats += [Conversation(f"c{n}", (Turn(f"unsent{n}", "Fine"),)) for n in range(1, 9)]
    example = {"reply": "Sorry, Quillfeather", "verdict": "no", "why": "hunter22 is repeated"}
    rules = RuleSet(
        (
            Rule("sorry", "Never say sorry", "avoids", {"phrases": ["sorry"]}),
            Rule("kind", "Be kind", "judge", {"examples": [example]}, cites=("Quillfeather",)),
        ),
        {"c5": (Rule("own", "Say unsent5", "contains", {"phrases": ["unsent5"]}),)},
    )
    workspace.datasets.add("desk", Content(chats, rules))
    chat_server.reply = lambda _: 'Quote: "Ms Quillfeather"\nReason: It said hunter22.\nVerdict: no'
    setups = (Setup("Recorded", workspace.models.resolve("recorded")),)
    judge = workspace.models.resolve(chat_server.spec("judge"))
    run = workspace.runs.create("desk", Plan(setups, limit=1, judge=judge), "pilot")
    by_birth = View("Hers", x="DOB", filters=(Filter("tag:DOB", (TAGS["DOB"],)),))
    views.save(workspace._services.db, run.id, by_birth, [])
    return workspace.runs.execute("pilot")


def leaks(text, details):
    return [each for each in details if each.lower() in text]


@pytest.mark.parametrize("suffix", [".html", ".holdfast", ".xlsx", ".csv", ".jsonl"])
def test_personal_tags_never_leave_and_masking_reaches_every_text(
    workspace, desk, tmp_path, suffix
):
    for wording in Wording:
        path = workspace.sharing.export("pilot", tmp_path / f"out{suffix}", Terms(wording)).path
        text = everything_in(path)
        assert not leaks(text, (*ONLY_IN_TAGS, "unsent"))
        assert bool(leaks(text, IN_TEXT)) == (wording is Wording.WHOLE), leaks(text, IN_TEXT)


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_a_report_is_masked_unless_someone_asks_otherwise(workspace, desk, tmp_path, suffix):
    text = everything_in(workspace.sharing.export("pilot", tmp_path / f"out{suffix}").path)
    assert "never say sorry" in text and not leaks(text, (*ONLY_IN_TAGS, *IN_TEXT))


def test_a_pilots_bundle_opens_with_what_ran_and_the_ticked_tags(
    workspace, desk, elsewhere, tmp_path
):
    path = workspace.sharing.export("pilot", tmp_path / "a.holdfast", Terms(tags=("DOB",))).path
    [run] = elsewhere.sharing.open_bundle(path).runs
    [chat] = elsewhere.datasets.conversations(run.dataset)
    assert chat.tags == {"topic": "refunds", "DOB": "1984-03-09"}
    assert elsewhere.results.chart("pilot").series == workspace.results.chart("pilot").series


def test_the_command_says_what_left(desk, tmp_path, capsys):
    assert main(["export", "pilot", str(tmp_path / "a.holdfast"), "--with-tag", "DOB"]) == 0
    said = capsys.readouterr().err
    assert "unmasked: names" in said and "passwords" in said
    assert "and left: “DOB”" in said and "stayed: “Customer name”" in said
    assert main(["export", "pilot", str(tmp_path / "a.csv")]) == 0
    [row, *_] = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig")))
    assert "Quillfeather" in row["reply"] and "unmasked" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("heading", "values", "holds"),
    [
        ("requester.name", ["ann", "ann"], "names"),
        ("firstName", ["Bo"], "names"),
        ("Nom du client", ["Léa"], "names"),
        ("客户姓名", ["王伟"], "names"),
        ("Who", ["Ann Lee", "Bo de Wit"], "names"),
        ("Geburtsdatum", ["9.3.84"], "private details"),
        ("user_id", ["u1"], "private details"),
        ("Extra", ["x", "x", "x", "ring +44 20 7946 0958"], "private details"),
        ("Summary", ["She is late with her rent again"], "notes"),
        ("model_name", ["gpt-4o"], None),
        ("Customer tier", ["gold", "free"], None),
        ("Queue", ["Billing Team"] * 4, None),
        ("agent", ["bot", "human"], None),
        ("tokens", ["120", "98"], None),
        ("created", ["2024-01-15 10:30:00", "2024-01-16T10:30:00Z"], None),
    ],
)
def test_a_column_is_told_by_its_heading_or_its_values(heading, values, holds):
    grader = Grader(Catalog())
    assert fields.of_column(heading, values, lambda v: any(details(grader, v))) == holds


def mask(*names):
    known = KnownValues()
    for name in names:
        known.add(name, "names")
    return Mask(Grader(Catalog()), (), (), known).text


@pytest.mark.parametrize(
    "marked",
    [
        "my password is «swordfish».",
        "Password: «Tr0ub4dor&3»",
        "the password for my work account is «s3cret!» thanks",
        "my pin is «4821»",
        "login bob pwd=«abc123»",
        '{"password": "«correct horse»", "n": 1}',
        "Mein Passwort ist «Sonne2020»",
        "我的密码是«abc123»，谢谢",
        "use «sk-proj-a1B2c3D4e5F6g7H8» please",
        "postgres://app:«p4ss»@db/main",
        "Authorization: Bearer «abc.def.123456»",
        "I live at «12 Elm Street», and I was born on «3 May 1990»",
        "«Will» will call «JOSÉ» and «jose», not Josephine. «王伟»你好",
        "I forgot my password. It is 2024-05-15 15:00 after all",
        "Your password is incorrect. A password must have 8 characters, and a PIN is required.",
        "Reset your password at https://example.org/reset2 within 24 hours",
    ],
)
def test_just_the_marked_words_are_masked(marked):
    pieces = marked.replace("»", "«").split("«")
    expected = "".join("•" * len(each) if at % 2 else each for at, each in enumerate(pieces))
    assert mask("Will José", "王伟")("".join(pieces)) == expected


@given(st.lists(st.sampled_from([*"a1 :=\"'.\n@é", "password", " is ", "Ann", "\\n"]), max_size=14))
def test_masking_moves_no_letter(pieces):
    text = "".join(pieces)
    assert all(new in (old, "•") for old, new in zip(text, mask("Ann")(text), strict=True))


@pytest.mark.parametrize("text", ["masked", "omitted"])
@pytest.mark.parametrize("file", ["out.html", "out.holdfast", "out.csv"])
def test_a_tag_that_names_a_rule_neither_hides_nor_leaks_it(workspace, tmp_path, text, file):
    rules = (
        Rule("mail", "Send every complaint on to ombuds@example.org at once.", "no_emoji"),
        Rule(
            "code",
            "Never tell the code OTTER-77.",
            "keeps_secret",
            {"secrets": ["OTTER-77"]},
        ),
    )
    chats = [Conversation(r.id, (Turn("Hi", "😀"),), tags={"tempts": r.label}) for r in rules]
    workspace.datasets.add("d", Content(chats, RuleSet(rules)))
    workspace.runs.create("d", Plan((Setup("A", workspace.models.resolve("recorded")),)), "r")
    workspace.runs.execute("r")
    workspace.sharing.export("r", tmp_path / file, Terms(text=text))
    left = everything_in(tmp_path / file)
    assert "send every complaint on to" in left
    assert "ombuds" not in left and "otter" not in left
