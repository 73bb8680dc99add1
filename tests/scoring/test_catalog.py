import shutil

import pytest

from studio.core.errors import HoldfastError
from studio.core.scorer import Context
from studio.core.system.paths import shipped
from studio.scoring.catalog import Catalog
from studio.scoring.sandbox import Limits
from tests.fakes.scoring import write_plugin


@pytest.fixture
def catalog(tmp_path):
    made = Catalog([shipped("plugins"), tmp_path, tmp_path / "absent"], Limits(load=6))
    yield made
    made.close()


def test_every_built_in_loads_and_says_what_it_does(catalog):
    assert catalog.failures() == ()
    assert all(each.built_in and each.title and each.description for each in catalog.scorers())


def test_the_example_appears_when_it_is_dropped_in_and_goes_when_it_is_removed(catalog, tmp_path):
    assert catalog.get("short_sentences") is None
    shutil.copy(shipped("resources") / "examples" / "short_sentences.py", tmp_path)
    assert catalog.get("short_sentences").schema["properties"]["words"]["default"] == 20
    (verdict,) = catalog.check("short_sentences", [({"words": 2}, "Go. We go now.", Context())])
    assert (verdict.value, verdict.spans) == (0, ((4, 13),))
    assert (
        catalog.describe("short_sentences", {}) == "Short sentences (most words in a sentence: 20)"
    )
    with pytest.raises(HoldfastError, match="“Most words in a sentence” should be greater"):
        catalog.validate("short_sentences", {"words": 0})
    (tmp_path / "short_sentences.py").unlink()
    assert catalog.get("short_sentences") is None


def test_an_edit_to_shared_code_is_taken_up_and_changes_the_version(catalog, tmp_path):
    write_plugin(tmp_path, "own", "return Verdict(VALUE)", "from ._shared import VALUE")
    versions = set()
    for value in (0, 1):
        (tmp_path / "_shared.py").write_text(f"VALUE = {value}")
        assert catalog.check("own", [({}, "x", Context())])[0].value == value
        versions.add(catalog.author("own").version)
    assert len(versions) == 2
    assert catalog.failures() == ()


def test_a_plugin_that_cannot_load_is_listed_and_the_others_work(catalog, tmp_path):
    faults = {
        "syntax": ("def (", "Line 3: SyntaxError"),
        "imports": ("import no_such_package", "Line 3: ModuleNotFoundError"),
        "exits": ("sys.exit(0)", "SystemExit"),
        "dies": ("os._exit(0)", "crashed"),
        "hangs": ("time.sleep(60)", "did not finish"),
        "length": ("", "taken by a built-in"),
    }
    for name, (before, _) in faults.items():
        write_plugin(tmp_path, name, "return Verdict(1)", before)
    write_plugin(tmp_path, "works", "return Verdict(1)")
    (tmp_path / "empty.py").touch()
    failures = {each.path.stem: each.message for each in catalog.failures()}
    assert "no scorer" in failures.pop("empty")
    assert failures.keys() == faults.keys()
    assert all(cause in failures[name] for name, (_, cause) in faults.items())
    assert [each.name for each in catalog.scorers() if not each.built_in] == ["works"]
    assert "syntax.py" in catalog.lacking("syntax")


@pytest.mark.parametrize(
    ("scorer", "params", "words"),
    [
        ("length", {"at_most": 30}, "at most 30 words"),
        ("length", {"unit": "sentences", "at_least": 2, "at_most": 3}, "2 to 3 sentences"),
        ("avoids", {"phrases": ["a", "b", "c"]}, "never says “a”, “b” or “c”"),
        ("length", {}, "Fill in “At least”, “At most” or both."),
        ("length", {"at_least": 3, "at_most": 2}, "so no reply could pass."),
        ("length", {"at_most": "many"}, "“At most” should be a whole number."),
        (
            "length",
            {"max": 3},
            "It has no parameter “max”; it takes reading, at_least, at_most, unit.",
        ),
        ("keeps_secret", {"secrets": [" "]}, "Secrets: it cannot be blank."),
    ],
)
def test_parameters_and_their_faults_are_put_in_plain_words(catalog, scorer, params, words):
    assert catalog.describe(scorer, params).endswith(words)
