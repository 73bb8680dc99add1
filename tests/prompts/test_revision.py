from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from studio.core.rule import Rule
from studio.prompts.diff import diff
from studio.prompts.offline import suggest_rules
from studio.prompts.revision import applied, proposals

OLD = """# Style
- Keep every reply under 60 words.
- Never use emoji.
- Never give investment advice to anyone who asks for it.
"""
RULES = suggest_rules(OLD)


def changes(new, rules=RULES, reserved=()):
    return {p.id: (bool(p.before), bool(p.after)) for p in proposals(OLD, new, rules, reserved)}


def test_a_changed_passage_changes_its_rule_which_keeps_its_id_and_star():
    starred = (replace(RULES[0], importance="must_never_break"), *RULES[1:])
    new = OLD.replace("Keep every reply under 60 words", "Use at most 40 words")
    first, *rest = applied(starred, proposals(OLD, new, starred))
    assert (first.id, first.params["at_most"], first.must_never_break) == ("r1", 40, True)
    assert tuple(rest) == RULES[1:]


def test_moving_and_restyling_passages_proposes_nothing():
    title, *items = OLD.splitlines()
    assert not changes("\n".join([title, *(f"* {each[2:]}" for each in items[::-1])]))


def test_a_new_passage_never_takes_the_id_of_a_rule_that_has_gone():
    new = OLD.replace("- Never use emoji.", "- Always greet the customer by name.")
    assert changes(new, reserved=["r7"]) == {"r2": (True, False), "r8": (False, True)}


def test_rules_that_cite_nothing_follow_their_passages_and_a_persons_own_stays():
    bare = [replace(rule, cites=()) for rule in RULES]
    bare[0] = replace(bare[0], text="Be short")
    own = Rule("mine", "Mention no rival", "judge")
    assert changes(OLD.replace("60", "50"), [*bare, own]) == {"r1": (True, True)}


def test_a_diff_marks_the_words_that_changed():
    gone, come = (line for line in diff(OLD, OLD.replace("60", "45")) if line.sign in "+-")
    assert [[line.text[a:b] for a, b in line.changed] for line in (gone, come)] == [["60"], ["45"]]


@given(*[st.lists(st.text("ab <é界", min_size=1, max_size=5), max_size=6)] * 2)
def test_a_whole_diff_gives_back_both_texts(old, new):
    lines = diff("\n".join(old), "\n".join(new), 100)
    sides = [[x.text for x in lines if x.sign in signs] for signs in (" -", " +")]
    assert sides == [old, new] if old != new else not lines


def test_a_rule_made_of_a_list_follows_an_edit_to_one_item_and_is_not_doubled():
    old = "Escalate to a human agent when:\n- Customer asks for a human\n- Refunds exceed $100\n"
    [rule] = rules = suggest_rules(old)
    [after] = applied(rules, proposals(old, old.replace("100", "150"), rules))
    assert (after.id, after.text) == (rule.id, rule.text.replace("100", "150"))


def test_a_rule_in_a_models_words_takes_the_figure_that_changed_in_its_passage():
    lines = "Maximum refund amount you can approve: $100", "Larger refunds need a supervisor"
    old = "# Policies\n" + "".join(f"- {line}\n" for line in lines)
    rule = Rule("r1", "Approve at most $100; more needs a supervisor.", "judge", cites=lines)
    [after] = applied([rule], proposals(old, old.replace("100", "1,500"), [rule]))
    assert (after.id, after.text) == ("r1", "Approve at most $1,500; more needs a supervisor.")
