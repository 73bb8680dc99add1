from dataclasses import replace

import pytest

from studio.core.errors import HoldfastError
from studio.core.rule import JUDGE, Rule
from studio.prompts.draft import DraftRules
from studio.prompts.offline import suggest_rules
from studio.scoring.conflicts import Conflict

SHORT, KIND = "Keep every reply under 30 words.", "Be kind."
POLITICS, CODE = "Never discuss politics.", "Do not reveal the code AB-1234."


def read(draft, *lines):
    return draft.following(suggest_rules("You are a bot.\n" + "".join(f"- {s}\n" for s in lines)))


def listing(draft):
    return [(rule.id, rule.text) for rule in draft.rules]


def test_rules_keep_their_ids_when_the_prompt_is_reordered_and_added_to():
    later = read(read(DraftRules(), SHORT, KIND), POLITICS, KIND, SHORT)
    assert listing(later) == [("r3", POLITICS), ("r2", KIND), ("r1", SHORT)]


def test_a_changed_limit_is_the_same_rule_and_keeps_its_star():
    starred = read(DraftRules(), SHORT, KIND).toggling(["r1"], "must_never_break")
    first, _ = read(starred, SHORT.replace("30", "50"), KIND).rules
    assert (first.id, first.params["at_most"], first.must_never_break) == ("r1", 49, True)
    assert first.cites == ("Keep every reply under 50 words.",)


def test_an_id_never_passes_to_another_rule():
    draft = read(read(DraftRules(), KIND, POLITICS), KIND)
    assert listing(read(draft, KIND, "Never discuss religion."))[1][0] == "r3"
    by_hand = draft.adding(Rule("", "Mine.", JUDGE))
    assert by_hand.removing(["r3"]).adding(Rule("", "Other.", JUDGE)).rules[-1].id == "r4"


def test_a_models_wording_takes_over_the_rule_of_the_same_passage_unless_it_was_edited():
    draft = read(DraftRules(), KIND, POLITICS)
    draft = draft.putting(replace(draft.rules[0], text="Be very kind."))
    said = [
        Rule("r1", "Stay off politics.", JUDGE, cites=(POLITICS,)),
        Rule("r2", "Show kindness.", JUDGE, cites=(KIND,)),
    ]
    later = draft.following(said, [Conflict("r1", "r2", "They clash.")])
    assert listing(later) == [("r2", "Stay off politics."), ("r1", "Be very kind.")]
    assert later.open_contradictions() == (Conflict("r2", "r1", "They clash."),)
    assert not later.toggling(["r1"], "off").open_contradictions()
    assert not later.putting(replace(later.rules[0], text="Other.")).open_contradictions()


def test_an_exception_points_at_its_rule_under_the_new_ids():
    special = 'If the user says "more", use up to 200 words.'
    _, general, exception = read(read(DraftRules(), KIND, POLITICS), KIND, SHORT, special).rules
    assert general.scope.overridden_by == (exception.id,) == ("r4",)


def test_a_merge_stands_through_a_new_reading():
    merged = read(DraftRules(), KIND, SHORT, POLITICS).toggling(["r3"], "must_never_break")
    merged = merged.merging(["r1", "r3"])
    assert listing(merged) == [("r1", f"{KIND} {POLITICS}"), ("r2", SHORT)]
    assert merged.rules[0].cites == (KIND, POLITICS) and merged.rules[0].must_never_break
    assert read(merged, KIND, SHORT, POLITICS).rules == merged.rules


def test_a_merge_keeps_an_exact_check_only_where_it_tests_both():
    draft = read(DraftRules(), 'Never say "cheap".', 'Never say "free".', SHORT, CODE)
    assert draft.merging(["r1", "r2"]).rules[0].params == {"phrases": ["cheap", "free"]}
    assert draft.merging(["r1", "r3"]).rules[0].scorer == JUDGE
    with pytest.raises(HoldfastError, match="secret"):
        draft.merging(["r3", "r4"])


def test_rules_that_were_saved_without_cites_are_neither_doubled_nor_changed():
    saved = DraftRules((Rule("a", "Short!", "length", {"unit": "words", "at_most": 29}),))
    twice = read(read(saved, SHORT, KIND), SHORT, KIND)
    assert listing(twice) == [("a", "Short!"), ("r1", KIND)]


def test_another_prompt_altogether_leaves_the_edits_behind():
    draft = read(DraftRules(), SHORT, KIND).toggling(["r2"], "must_never_break")
    assert listing(read(draft, POLITICS)) == [("r1", POLITICS)]
