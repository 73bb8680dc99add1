import json
import re
import zipfile

import numpy as np
import pytest

from studio.core.conversation import Conversation, Tool, Turn
from studio.core.dataset import Content
from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.model import RECORDED, Model, Setup
from studio.core.progress import Progress
from studio.core.results.view import Filter, View
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan, Wording
from studio.sharing.formats import FORMATS
from studio.sharing.outgoing import Terms
from tests.fakes import results
from tests.fakes.exports import text_of

every_format = pytest.mark.parametrize("kind", FORMATS, ids=lambda kind: kind.suffix)


@every_format
def test_every_format_keeps_to_the_terms_and_lets_no_path_go(workspace, shared_run, tmp_path, kind):
    model = Model("tiny", "gguf", str(tmp_path / "my private models" / "tiny.gguf"))
    workspace.runs.create("desk", Plan((Setup("tiny", model),)), "local")
    with pytest.raises(Halt, match="private"):
        workspace.runs.execute("local")
    one = Filter("conversation", ("bo@example.org",))
    workspace.results.save_view("first", View("Of bo@example.org", filters=(one,)))

    def found(terms):
        done = workspace.sharing.export(["first", "local"], tmp_path / f"x{kind.suffix}", terms)
        # Digits that follow others are a time, a hash or a position.
        words = r"(?<![\w.])(?:4471|9023|0134)\b|example\.org|friend|Be kind|kind\b|private"
        return set(re.findall(f"{words}|{tmp_path.name}", text_of(done.path))) - {"kind"}

    said = {"Be kind", "friend"}
    assert found(Terms(Wording.WHOLE)) - {"0134"} == {"4471", "9023", "example.org"} | said
    assert found(Terms(Wording.MASKED)) == said
    assert found(Terms(Wording.OMITTED)) == found(Terms(mask=("friend",))) == {"Be kind"}


def test_a_reply_that_was_left_out_is_not_passed_off_as_empty(workspace, shared_run, tmp_path):
    done = workspace.sharing.export("first", tmp_path / "x.jsonl", Terms(Wording.OMITTED))
    assert {json.loads(line)["reply"] for line in done.path.read_text().splitlines()} == {None}


def test_versions_of_a_rule_stay_apart_when_their_settings_are_left_out(
    workspace, shared_run, elsewhere, tmp_path
):
    def limit(words):
        rule = Rule("r", "Be brief", "length", {"at_most": words})
        workspace.datasets.set_rules("desk", RuleSet((rule,)))

    limit(100)
    workspace.runs.execute(workspace.runs.create("desk", Plan((Setup("A", RECORDED),)), "r").name)
    for words in (1, 100):
        limit(words)
        workspace.runs.rescore("r")
    workspace.sharing.export("r", tmp_path / "r.holdfast", Terms(Wording.OMITTED))
    elsewhere.sharing.open_bundle(tmp_path / "r.holdfast")
    assert [p.mean for p in elsewhere.results.chart("r").series[0].points] == [1, 1, 0]


def test_masking_spares_the_date_in_a_models_name(workspace, tmp_path):
    results.store(workspace, "r", results.table({"opus-4-1-20250805": np.ones((2, 2))}))
    done = workspace.sharing.export("r", tmp_path / "x.jsonl", Terms(Wording.MASKED))
    assert json.loads(done.path.read_text().splitlines()[0])["setup"] == "opus-4-1-20250805"


def test_the_preview_says_what_leaves_and_shows_a_masked_reply(workspace, shared_run, chat_server):
    whole = workspace.sharing.preview("first", ".holdfast")
    assert "the run's 3 conversations, and 18 replies" in " ".join(whole.leaves)
    assert chat_server.url in " ".join(whole.leaves)
    masked = workspace.sharing.preview("first", ".csv", Terms(Wording.MASKED))
    assert masked.excerpt == "Try ••••••••••, friend" and "BIRCH-9023" in masked.stays[-1]
    assert workspace.sharing.preview("first", ".pdf").excerpt == ""


@every_format
def test_a_failed_export_leaves_the_earlier_file_and_no_other(workspace, tmp_path, kind):
    results.store(workspace, "r", results.table(np.ones((2, 2))))
    path, progress = tmp_path / f"x{kind.suffix}", Progress(lambda _: progress.cancel())
    path.write_text("earlier")
    with pytest.raises(Cancelled):
        workspace.sharing.export("r", path, progress=progress, force=True)
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {path.name: "earlier"}
    with pytest.raises(HoldfastError, match="cannot be written"):
        workspace.sharing.export("r", tmp_path / "absent" / path.name)


@every_format
def test_a_run_that_has_not_begun_can_be_exported(workspace, shared_run, tmp_path, kind):
    workspace.runs.create("desk", Plan((Setup("A", RECORDED),)), "new")
    done = workspace.sharing.export("new", tmp_path / f"x{kind.suffix}")
    assert ("has not finished" in text_of(done.path)) == (kind.suffix in (".html", ".pdf", ".xlsx"))


@pytest.mark.parametrize("wording", Wording)
def test_a_conversations_tools_leave_on_the_same_terms_as_its_text(
    workspace, elsewhere, tmp_path, wording
):
    schema = {"properties": {"to": {"description": "Such as ada@example.org"}}}
    tool = Tool("mail", "Writes to bo@example.org", schema, '{"name": "Ify Okonkwo"}')
    chat = Conversation("c", (Turn("Hi", "Hello"),), tools=(tool,))
    workspace.datasets.add("desk", Content([chat]))
    workspace.runs.execute(workspace.runs.create("desk", Plan((Setup("A", RECORDED),)), "r").name)
    path = workspace.sharing.export("r", tmp_path / "r.holdfast", Terms(wording)).path
    assert elsewhere.sharing.open_bundle(path).added
    with zipfile.ZipFile(path) as bundle:
        [sent] = json.loads(bundle.read("1/conversations.jsonl"))["tools"]
    masked = {"properties": {"to": {"description": f"Such as {'•' * 15}"}}}
    wanted = {
        Wording.WHOLE: tool,
        Wording.MASKED: Tool("mail", f"Writes to {'•' * 14}", masked),
        Wording.OMITTED: Tool("mail"),
    }
    assert Tool(**sent) == wanted[wording]
