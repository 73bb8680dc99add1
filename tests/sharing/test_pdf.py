import re

import numpy as np
import pytest

from studio.core.conversation import Conversation, Step, Turn
from studio.core.dataset import Content
from studio.core.model import RECORDED, Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.sharing.outgoing import Terms
from tests.fakes import results
from tests.fakes.exports import pdf_pages, pdf_text


def test_page_one_of_a_pdf_has_the_answer_and_needs_no_display(workspace, tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    old, new = np.ones((20, 3, 2)), np.ones((20, 3, 2))
    new[:14, 2, 1], new[0, 0, 0] = 0, 0
    made = results.table({"Old": old, "New": new}, rules=["Be brief", "No advice"])
    results.store(workspace, "r", made, system="You are a bank's assistant.")
    for _ in "first", "over it":
        path = workspace.sharing.export("r", tmp_path / "r.pdf", Terms(note="For Monday.")).path
    first, second = pdf_pages(path)
    assert "Methods" in second and "You are a bank's assistant." in second
    assert "“No advice”, broke 14 of the 60 times that it came up with New" in first
    for words in (
        "For Monday.",
        "broke 1 of 60",
        "Turn 3 of conversation c0",
        "by turn",
        "compare",
    ):
        assert words in first
    plain = first + second.partition("Methods")[0]
    assert re.findall(r"(?i)\b(?:setups?|whiskers?|n|top-p|intervals?)\b", plain) == []
    assert "“top-p”: Under 1" in second


def test_a_pdf_sets_other_scripts_and_owns_up_to_letters_that_no_font_has(workspace, tmp_path):
    rules = ["Отвечай кратко", "שלום", "\U00010600\U00010601 " + "long " * 3000]
    results.store(workspace, "r", results.table(np.ones((3, 2, 3)), rules=rules))
    done = workspace.sharing.export("r", tmp_path / "r.pdf")
    text = pdf_text(done.path)
    assert rules[0] in text and rules[1] in text
    if not done.notes:
        pytest.skip("this computer has a font even for Linear A")
    assert "2 characters" in done.notes[0] and "a box for 2 characters" in text


@pytest.mark.parametrize("setups", [2, 6], ids=["four in all", "twelve in all"])
def test_page_one_holds_all_its_parts_however_long_and_many_they_are(workspace, tmp_path, setups):
    rules = [f"Rule{n}x " + "asks for a great many things " * 30 for n in range(30)]
    outcomes = np.ones((4, 3, 30))
    for n in range(5):
        outcomes[: 4 - n // 2, 1 + n % 2 :, n] = 0
    outcomes[..., 28], outcomes[..., 29] = results.UNJUDGED, results.NA
    made = results.table({f"{'Long name ' * 11}{n}": outcomes for n in range(setups)}, rules=rules)
    runs = [f"{'A run with a long name ' * 5}{n}" for n in range(2)]
    for name in runs:
        results.store(workspace, name, made)
    terms = Terms(sender="Support", note="Read this.\n" * 40 + "The end.")
    first, *rest = pdf_pages(workspace.sharing.export(runs, tmp_path / "r.pdf", terms).path)
    parts = ("Rule0x", "A note from Support", "What changed", "Not checked", "Rules kept, by turn")
    assert [each for each in (*parts, "are masked with") if each not in first] == []
    assert first.count("Unfortunately that tent") >= (2 if setups == 2 else 1)
    assert "The end." in rest[0] and all(f"Rule{n}x" in " ".join(rest) for n in range(30))


def test_of_two_runs_the_examples_are_from_the_newer_and_its_prompt_is_told_as_changes(
    workspace, tmp_path
):
    old, new = np.ones((10, 2, 2)), np.ones((10, 2, 2))
    old[..., 0], new[3, 1, 1] = 0, 0
    prompt = "You work at a bank.\nBe brief.\nSign off as Penny.\n"
    for name, made, last in (("v1", old, "Avoid advice."), ("v2", new, "Never give advice.")):
        table = results.table(made, rules=["No advice", "Be brief"])
        results.store(workspace, name, table, system=prompt + last)
    first, *rest = pdf_pages(workspace.sharing.export(["v2", "v1"], tmp_path / "r.pdf").path)
    assert "Turn 2 of conversation c3, from A (v2)" in first and "from A (v1)" not in first
    assert first.index("Before:") < first.index("After:") and "50%" in first and "98%" in first
    assert "Better: “No advice” broke 20 of 20 before, and broke 0 of 20 after." in first
    methods = " ".join(rest)
    assert "Removed: Avoid advice. Added: Never give advice." in methods
    assert methods.count("Sign off as Penny.") == 1


def test_an_example_names_its_tools_but_not_their_traffic_or_the_users_words(workspace, tmp_path):
    reply = f"{'Well now. ' * 40}Sorry, <b>ada@example.org</b>. {'And so on. ' * 40}"
    turn = Turn(
        "Where is my parcel?", reply, steps=(Step("find_order", "by-postcode", "in-depot"),)
    )
    rule = Rule("r", "No apology", "avoids", {"phrases": ["sorry"]})
    workspace.datasets.add("desk", Content([Conversation("c", (turn,))], RuleSet((rule,))))
    workspace.runs.execute(workspace.runs.create("desk", Plan((Setup("A", RECORDED),)), "r").name)
    text = pdf_text(workspace.sharing.export("r", tmp_path / "r.pdf").path)
    assert f"Sorry, <b>{'•' * 15}</b>" in text and "after using “find_order”" in text
    assert [each for each in ("parcel", "postcode", "depot", "ada@") if each in text] == []
