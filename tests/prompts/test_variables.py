import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.cli.app import main
from studio.core.language import variables
from studio.core.language.template import Template

PROMPT = "You serve {{customer_name}} on {{today}}.\n- Never reveal the code {{code}}.\n- Be kind."


SPELLINGS = (
    "{{first_name}}|{{ first_name }}|{{{first_name}}}|${first_name}|{first_name}|%(first_name)s"
    "|[FIRST_NAME]|[[first name]]|$FIRST_NAME|%FIRST_NAME%|<%= first_name %>|{{.FirstName}}"
)


@pytest.mark.parametrize("written", SPELLINGS.split("|"))
def test_each_usual_spelling_is_found_and_filled(written):
    assert variables.filled(f"Greet {written}.", {"First name": "Ann"}) == "Greet Ann."


@pytest.mark.parametrize(
    "text", ['Answer {"a": 1}', "It costs $5 or 20%.", "See [the FAQ](x)", "Write `{name}`", "{}"]
)
def test_json_prices_links_and_code_hold_no_variable(text):
    assert variables.names(text) == ()


@given(st.text(max_size=20))
def test_a_value_goes_in_as_it_is(value):
    filled = variables.filled("{{a}}|{{b}}", {"a": value + "{{b}}", "b": "\\1"})
    assert filled == value + "{{b}}|\\1"


@pytest.fixture
def holdfast(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.md").write_text(PROMPT)
    (tmp_path / "c.csv").write_text("id,Customer name,Day,user\n1,Ann,Mon,Hi\n2,Bob,,Hello\n")

    def run(*arguments):
        return main(arguments), "".join(capsys.readouterr())

    run("import", "c.csv", "--prompt", "p.md", "--name", "d", "--set", "code=OTTER-19")
    return run


def first_lines(server):
    return sorted(request.texts[0].splitlines()[0] for request in server.requests)


def test_a_typed_value_and_a_column_fill_the_prompt_and_its_rules(holdfast, workspace):
    systems = [each.system for each in workspace.datasets.conversations("d")]
    assert (
        systems[1] == "You serve Bob on {{today}}.\n- Never reveal the code OTTER-19.\n- Be kind."
    )
    assert workspace.datasets.rules("d").shared[0].params == {"secrets": ["OTTER-19"]}
    chats = list(workspace.datasets.conversations("d"))
    assert variables.template(chats).startswith("You serve {{Customer name}} on {{today}}.")


def test_nothing_is_sent_while_a_variable_is_blank(holdfast, workspace, chat_server):
    run = ("run", "d", "--model", chat_server.spec())
    code, said = holdfast(*run)
    assert (code, chat_server.requests, workspace.runs.all()) == (1, [], [])
    assert "“today”" in said and "datasets fill d --set today=VALUE" in said
    assert holdfast("datasets", "fill", "d", "--column", "today=Day", "--set", "today=Sun")[0] == 0
    assert holdfast(*run)[0] == 0
    assert first_lines(chat_server) == ["You serve Ann on Mon.", "You serve Bob on Sun."]


def test_blanks_can_be_sent_on_purpose(holdfast, chat_server):
    assert "“today”" in holdfast("run", "d", "--model", chat_server.spec(), "--estimate")[1]
    assert holdfast("run", "d", "--model", chat_server.spec(), "--allow-unfilled")[0] == 0
    assert first_lines(chat_server)[0] == "You serve Ann on {{today}}."


def test_a_reworded_prompt_is_filled_from_the_same_columns(holdfast, chat_server, tmp_path):
    (tmp_path / "v2.md").write_text("Help {{customer_name}} in {{city}}.")
    holdfast("datasets", "fill", "d", "--set", "today=Sun")
    run = ("run", "d", "--model", chat_server.spec(), "--prompt", "v2.md")
    assert "“city”" in holdfast(*run)[1] and not chat_server.requests
    assert holdfast(*run, "--set", "city=Leeds")[0] == 0
    assert first_lines(chat_server)[:2] == ["Help Ann in Leeds.", "Help Bob in Leeds."]


def test_a_model_that_is_added_to_a_run_is_not_sent_blanks_either(holdfast, chat_server, tmp_path):
    (tmp_path / "r.csv").write_text("user,reply\nHi,Hello\n")
    holdfast("import", "r.csv", "--prompt", "p.md", "--name", "old")
    assert holdfast("run", "old", "--model", "recorded", "--name", "r")[0] == 0
    code, said = holdfast("resume", "r", "--model", chat_server.spec())
    assert (code, chat_server.requests) == (1, []) and "“customer_name”" in said


def test_a_misspelt_variable_is_refused(holdfast):
    code, said = holdfast("import", "c.csv", "--prompt", "p.md", "--set", "tody=Mon")
    assert code == 1 and "no variable “tody”" in said and "“today”" in said


def test_no_exact_check_looks_for_a_blank(holdfast, tmp_path):
    (tmp_path / "p.md").write_text(PROMPT + '\n- Start every reply with "Dear {{customer_name}}".')
    lines = holdfast("rules", "suggest", "p.md", "--json")[1].splitlines()
    assert [json.loads(line)["scorer"] for line in lines if line[:1] == "{"] == ["judge"] * 3


def test_a_dollar_sign_before_a_blank_stays_with_the_price():
    assert variables.filled("Refund up to ${{limit}}.", {"limit": "100"}) == "Refund up to $100."


def test_an_edit_of_the_filled_text_gets_back_the_blanks_whose_values_stand():
    template = Template(
        "You work for {{shop}}.\nRefund up to ${{most}}.\nAbove ${{most}}, escalate.",
        {"shop": "Pots & Co", "most": "100"},
    )
    edited = (
        "You work for Pots & Co.\nUse 100 words.\nRefund up to $100 only.\nAbove $100.50, escalate."
    )
    assert template.following(edited).text == (
        "You work for {{shop}}.\nUse 100 words.\nRefund up to ${{most}} only.\n"
        "Above $100.50, escalate."
    )


@given(*[st.text("ab \n{}", max_size=12)] * 3)
def test_a_template_that_follows_an_edit_fills_to_that_edit(value, before, after):
    edited = f"{before}Say {value}.{after}"
    assert Template("Say {{it}}.", {"it": value}).following(edited).filled == edited
