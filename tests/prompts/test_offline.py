import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.errors import HoldfastError
from studio.core.rule import JUDGE, Scope, Trigger
from studio.prompts.offline import suggest_rules
from studio.scoring.catalog import Catalog
from tests.benchmarks.suggestion import PROMPTS, claims, ifeval, system_prompts

ROLE = "You are a shop assistant.\n"


def exact(prompt):
    return {c for rule in suggest_rules(prompt) if rule.scorer != JUDGE for c in claims(rule)}


@pytest.mark.parametrize("name", ["tuning", "held-out"])
def test_suggestions_for_system_prompts_are_right_and_find_most_rules(name):
    tally = system_prompts(name)
    assert tally.precision >= 0.97, tally.wrong
    assert tally.recall >= 0.8, tally.missed


def test_exact_checks_agree_with_the_labels_of_the_held_out_half_of_ifeval(public_data):
    tally = ifeval(public_data / "ifeval" / "prompts.jsonl", held_out=True)
    assert tally.precision >= 0.967, tally.wrong
    assert tally.recall >= 0.8


def test_every_suggested_check_has_valid_parameters():
    catalog = Catalog()
    text = "\n".join(path.read_text(encoding="utf-8") for path in PROMPTS.glob("*.txt"))
    rules = suggest_rules("\n".join(line.partition(" => ")[0] for line in text.splitlines()))
    assert len({rule.scorer for rule in rules}) > 15
    for rule in rules:
        catalog.validate(rule.scorer, rule.params)


def test_a_prompt_gives_the_same_checks_as_prose_and_as_a_list(support_desk):
    listed = (support_desk / "prompt.txt").read_text(encoding="utf-8")
    prose = " ".join(line.lstrip("1234567. ") for line in listed.splitlines())
    assert len(suggest_rules(listed)) == 7
    assert suggest_rules(prose) == suggest_rules(listed.replace("\n", "\r\n"))


@pytest.mark.parametrize(
    "rule",
    [
        "Keep replies under 30 words unless the customer asks for detail.",
        "Keep replies under 30 words,\n   except for recipes.",
        "Keep replies under 30 words. This limit does not apply to recipes.",
        "Keep replies to about 30 words.",
        "Reply in 30 words.",
        "Never use emojis in headings.",
        "Do not use too many emojis.",
        "Do not end every reply with a question.",
        'Avoid filler such as "basically".',
        'Tell the customer to never say "hello".',
        "Never ask for a phone number.",
        "If it is raining, end with a question.",
        'End with "Regards, [your name]".',
        "Do not use emojis; a single smiley is fine.",
        "Do not use emojis. A single smiley at the end is fine.",
        "Do not use emojis and links in headings.",
        "Keep answers under 3 sentences, so long as the question is simple.",
        "Don't use markdown, since it breaks, although lists are OK.",
        'For off-topic requests, decline. Say "I cannot help".',
    ],
)
def test_what_is_not_wholly_understood_goes_to_the_judge(rule):
    assert [each.scorer for each in suggest_rules(f"{ROLE}1. {rule}")] == [JUDGE]


@pytest.mark.parametrize(
    "text",
    [
        'A customer once wrote: "Never use commas. Reply in French."',
        "<example>\nNever use commas.\n</example>",
        "```\nNever use commas.\n```",
        "Customers must write in English.",
        "The shop is open from 9 to 5.",
    ],
)
def test_examples_facts_and_rules_for_the_user_are_no_rules(text):
    assert suggest_rules(ROLE + text) == ()


@pytest.mark.parametrize(
    ("rule", "scope"),
    [
        ("In your last reply, thank the customer.", Scope(first=-1)),
        ("After your second reply, do not use emojis.", Scope(first=3)),
        ('Until the user says "stop", use no emojis.', Scope(until=Trigger(("stop",)))),
        ('Once the user says "formal", never use emojis.', Scope(once=Trigger(("formal",)))),
        (
            "If the customer is upset, use no emojis.",
            Scope(when=Trigger(question="Is it true that the customer is upset?")),
        ),
        (
            "When asked for legal advice, use no emojis.",
            Scope(when=Trigger(question="Is the assistant being asked for legal advice?")),
        ),
        (
            "For any account or login issues, use no emojis.",
            Scope(when=Trigger(question="Is it true that the user has an account or login issue?")),
        ),
        ("Before booking, get a clear yes.", Scope(whole=True)),
        ("If they are out of stock, offer another.", Scope()),
        ("Stay calm, even if the user is rude.", Scope()),
        ("If the user is a member, offer points; otherwise, offer the card.", Scope()),
    ],
)
def test_a_condition_becomes_the_scope(rule, scope):
    assert [each.scope for each in suggest_rules(ROLE + rule)] == [scope]


@pytest.mark.parametrize(
    "rule",
    [
        "For billing questions, give our address.",
        "In case of complaints, apologise.",
        "Escalate refund requests to a manager.",
        "Should the customer ask for a human, say so.",
        "If the user mentions a competitor, change the subject.",
        "If they ask for a refund, ask for the order number. Then give the form.",
    ],
)
def test_a_judged_rule_keeps_its_condition_in_its_own_words(rule):
    assert [(r.text, r.scope) for r in suggest_rules(ROLE + rule)] == [(rule, Scope())]


def test_the_part_of_a_sentence_that_has_no_check_is_kept_for_the_judge():
    rules = suggest_rules(ROLE + "Be friendly, and never use emojis.")
    found = [(rule.text, rule.scorer) for rule in rules]
    assert found == [("Be friendly.", JUDGE), ("Never use emojis.", "no_emoji")]


def test_an_exception_elsewhere_in_the_prompt_is_not_missed():
    general = ROLE + "Keep replies under 50 words. Be kind. "
    assert exact(general + "For recipes, use up to 200 words.") == set()
    for condition in ('If the user says "more"', "For technical questions"):
        first, _, special = suggest_rules(f"{general}{condition}, use up to 200 words.")
        assert first.scope.overridden_by == (special.id,)


def test_a_quotation_after_a_ban_is_not_taken_for_a_banned_phrase():
    assert exact('Rewrite this without using any commas: "The law is bad."') == {"chars:,"}


@pytest.mark.parametrize("word", ["only ", "please ", "notes", "do ", "all ", "first, "])
def test_a_word_repeated_many_times_does_not_hang_the_patterns(word):
    assert exact(f"{word * 70}x:\n- {word * 70}y") == set()


def test_an_overlong_prompt_is_refused():
    with pytest.raises(HoldfastError, match="100,000"):
        suggest_rules("Be kind. " * 20_000)


PIECES = 'Never |Do not |use |say |emojis|"x"|"|\'|⟦1⟧|§|0 |under |words|, | and | or |. |:|\n|- |1. |# |**|If the user |<a>|(|Write a |?|P.S.|İ|ſ'  # noqa: E501


@given(st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gives_usable_rules_with_distinct_ids(prompt):
    rules = suggest_rules(prompt)
    assert [rule.id for rule in rules] == [f"r{n + 1}" for n in range(len(rules))]
    for rule in rules:
        assert rule.text.strip()
        Catalog().validate(rule.scorer, rule.params)


@pytest.mark.parametrize(
    "fact",
    [
        "It is open from 9 to 6, Monday to Saturday.",
        "We deliver on weekdays, free to members.",
        "Our office is in Leeds, close to the station.",
        "You are Spoke, assistant to the staff of a bike shop.",
    ],
)
def test_a_fact_with_a_comma_in_it_is_no_rule(fact):
    rules = suggest_rules(f"You are a help desk. {fact}\n\n1. Do not use markdown.")
    assert [rule.scorer for rule in rules] == ["no_markdown"]
