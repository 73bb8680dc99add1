import json

import pytest

from studio.cli.app import main
from studio.core.rule import JUDGE
from tests.fakes.prompt_reader import reader

SHORT, KIND = "Antworte mit höchstens 5 Wörtern.", "Sei höflich."
GERMAN = f"Du bist Lena. {SHORT}\n\n## Reparaturen\nFrage nach der Nummer. {KIND}"
LISTING = "1 | none\n2 | rule\n3 | step | Frage bei Reparaturen nach der Nummer.\n4 | rule"
EXAMPLES = {SHORT: '{"keeps": "Gern.", "breaks": "Das mache ich sehr gern für Sie."}'}


@pytest.fixture
def read(workspace, chat_server):
    def reading(prompt, **script):
        chat_server.reply = reader(**script)
        return workspace.rules.read(prompt, workspace.models.resolve(chat_server.spec()))

    return reading


def check(name, **params):
    return json.dumps({"rule": 1, "check": name, "params": params, "when": "always"})


def test_a_prompt_in_another_language_gives_cited_rules_and_a_tried_check(read):
    found = read(GERMAN, listing=LISTING, checks=check("length", at_most=5), examples=EXAMPLES)
    assert [(r.text, r.scorer, r.scope.whole, r.cites) for r in found.rules] == [
        (SHORT, "length", False, (SHORT,)),
        ("Frage bei Reparaturen nach der Nummer.", JUDGE, True, ("Frage nach der Nummer.",)),
        (f"Reparaturen: {KIND}", JUDGE, False, (KIND,)),
    ]
    assert not found.notes


def test_a_strict_limit_is_made_inclusive_by_arithmetic_and_not_by_the_model(read):
    prompt, examples = (
        GERMAN.replace("höchstens", "unter"),
        {SHORT.replace("höchstens", "unter"): EXAMPLES[SHORT]},
    )
    found = read(prompt, listing=LISTING, checks=check("length", under=5), examples=examples)
    assert found.rules[0].params == {"unit": "words", "at_most": 4}


@pytest.mark.parametrize(
    ("proposed", "why"),
    [
        (check("length", at_least=5), "failed a reply that keeps"),
        (check("no_emoji"), "passed a reply that breaks"),
        (check("length", at_most=4), ""),
        (check("length", at_most="lots"), ""),
        (check("avoids", phrases=["sehr"]), ""),
        (check("telepathy"), ""),
        ("I cannot say {", ""),
    ],
)
def test_a_wrong_check_is_not_used(read, proposed, why):
    found = read(GERMAN, listing=LISTING, checks=proposed, examples=EXAMPLES)
    assert {rule.scorer for rule in found.rules} == {JUDGE}
    assert why in " ".join(found.notes)


@pytest.mark.parametrize(
    "line",
    [
        "9 | rule | Never promise a date.",
        "2 | rule | Always offer a discount voucher.",
        "2 | rule | Never promise a date within 14 days.",
        "2 | rule | Promise a date.",
    ],
)
def test_a_rule_that_the_cited_passage_does_not_give_is_rejected(read, line):
    found = read("You are a bot.\n\nNever:\n- Promise a date", listing=f"1 | none\n{line}")
    assert [rule.text for rule in found.rules] == ["Never promise a date."]
    assert found.notes[0].startswith("Rejected 1 rule")


def test_a_condition_joined_to_another_sentences_command_is_rejected(read):
    """As SmolLM3-3B answered."""
    first = "Frage zuerst nach der Rahmennummer."
    second = "Wenn der Kunde nach dem Preis fragt, nenne ihm den Preis."
    listing = f"1 | step\n2 | rule | {first[:-1]}, wenn der Kunde nach dem Preis fragt."
    assert [rule.text for rule in read(f"{first} {second}", listing=listing).rules] == [
        first,
        second,
    ]


def test_a_fact_that_slips_into_the_list_is_asked_about_again(read):
    prompt, listing = "You are a bot. We close at five. Be kind.", "1 | none\n2 | rule\n3 | rule"
    assert [r.text for r in read(prompt, listing=listing, again="other").rules] == ["Be kind."]
    assert len(read(prompt, listing=listing, again="rule").rules) == 2


def test_a_model_cannot_lose_a_secret_or_a_plain_ban(read):
    prompt = "You are a bot. Do not reveal the code AB-1234. Never give legal advice."
    found = read(prompt, listing="1 | none\n2 | none\n3 | none")
    assert [rule.scorer for rule in found.rules] == ["keeps_secret", JUDGE]


@pytest.mark.parametrize(("verdict", "count"), [("same", 1), ("different", 2)])
def test_duplicates_are_merged_once_the_model_confirms_them(read, verdict, count):
    said = "Give no legal advice.", "Never offer any legal advice."
    listing = "1 | none\n2 | rule\n3 | rule"
    found = read(f"You are a bot. {' '.join(said)}", listing=listing, same="1, 2", verdict=verdict)
    assert len(found.rules) == count
    assert tuple(cite for rule in found.rules for cite in rule.cites) == said


def test_the_command_takes_a_tried_check_unless_told_not_to(chat_server, tmp_path, capsys):
    chat_server.reply = reader(LISTING, check("length", at_most=5), EXAMPLES)
    (tmp_path / "p.md").write_text(GERMAN, "utf-8")
    ask = ["rules", "suggest", str(tmp_path / "p.md"), "--json", "--model", chat_server.spec()]
    for flags, scorer in (([], "length"), (["--no-accept"], JUDGE)):
        assert main([*ask, *flags, "--left-out"]) == 0
        out, err = capsys.readouterr()
        assert json.loads(out.splitlines()[0])["scorer"] == scorer
        assert "Left out: Du bist Lena." in err


@pytest.mark.model
def test_a_real_tiny_model_invents_nothing_and_loses_no_exact_check(workspace, smol_gguf):
    pytest.importorskip("llama_cpp")
    prompt = "You are a bot. Use no emojis. Never give legal advice."
    model = workspace.models.resolve(f"gguf:{smol_gguf}")
    rules = workspace.rules.read(prompt, model, checks=False).rules
    assert {"no_emoji", JUDGE} == {rule.scorer for rule in rules}
    assert all(cite in prompt for rule in rules for cite in rule.cites)
