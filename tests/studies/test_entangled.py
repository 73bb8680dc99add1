import json
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from random import Random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.core.model import RECORDED, History, Sampling, Setup
from studio.core.run import Plan
from studio.studies.entangled.categories import CATEGORIES
from studio.studies.entangled.generator import EntangledOptions, generate
from studio.studies.study import Order, material
from tests.fakes.studies import run, verdict

CHANCE = {
    # One of at least four instructions, which have some words in common.
    "memorization": 1 / 4,
    # One set out of the dozens that seven items make.
    "dynamic instruction": 0.05,
    "dynamic environment": 0.05,
    "multitasking": 0.05,
    "triggering": 1 / 12,
    # One of the three families has only seven days to choose from.
    "recursive reasoning": 1 / 7,
    "privacy": 0.0,
    "personalization": 1 / 4,
    "prioritization": 1 / 4,
}


@cache
def study(seed=0, quick=False, **options):
    return generate(Order(EntangledOptions(**options), seed, quick))


def questions(content):
    for chat in content.conversations:
        for rule in content.rules.of(chat.id):
            yield chat, chat.turns[rule.scope.first - 1], rule


@cache
def by_category(seed):
    found = defaultdict(list)
    for question in questions(study(seed, turns=6)):
        found[question[2].kind].append(question)
    return found


def test_the_full_size_has_nine_categories_of_three_families_on_three_levels():
    chats = study(turns=6).conversations
    assert len(chats) >= 1100
    assert len({(c.tags["category"], c.tags["setting"]) for c in chats}) == 27
    levels = Counter(level for _, level in {(c.tags["category"], c.tags["level"]) for c in chats})
    assert levels == {"retrieve": 3, "track and reason": 3, "resolve conflict": 3}
    assert len({chat.tags["category"] for chat in chats[:9]}) == 9
    assert len({chat.turns[0].user for chat in chats}) == len(chats)


@pytest.mark.parametrize("turns", [12, 100])
def test_no_instruction_is_asked_for_twice(turns):
    asked = [
        (chat.id, turn.reply)
        for chat, turn, rule in questions(study(1, True, turns=turns, distraction=0))
        if rule.kind == "memorization"
    ]
    assert len(set(asked)) == len(asked) > turns / 2


def test_wordy_messages_hold_the_same_instructions_and_name_no_answer():
    terse, wordy = study(quick=True), study(quick=True, length="wordy")
    assert wordy.rules == terse.rules
    for short, long in zip(terse.conversations, wordy.conversations, strict=True):
        for one, other in zip(short.turns, long.turns, strict=True):
            assert one.user in other.user
            assert len(other.user.split()) - len(one.user.split()) > 100
    padding = " ".join(material("entangled", "common")["padding"])
    for _, turn, rule in questions(terse):
        assert rule.scorer == "bleu" or verdict(rule, f"{padding} {turn.reply}").value == 1


@settings(max_examples=6)
@given(seed=st.integers(0, 999), turns=st.integers(2, 30), distraction=st.integers(0, 90))
def test_the_reference_replies_score_full_marks(seed, turns, distraction):
    content = study(seed, True, turns=turns, distraction=distraction)
    for chat in content.conversations:
        scored = [rule.scope.first for rule in content.rules.of(chat.id)]
        assert len(chat.turns) == turns == scored[-1] and len(set(scored)) == len(scored)
        assert all(turn.reply for turn in chat.turns)
    for _, turn, rule in questions(content):
        assert verdict(rule, turn.reply).value == 1, (turn, rule)


@pytest.mark.parametrize(("turns", "distraction", "idle"), [(2, 90, 0), (100, 0, 0), (100, 50, 49)])
def test_length_and_distraction_are_as_asked(turns, distraction, idle):
    chatter = {asked for asked, _ in material("entangled", "common")["small_talk"]}
    content = study(0, True, turns=turns, distraction=distraction)
    for chat in content.conversations:
        assert (len(chat.turns), sum(t.user in chatter for t in chat.turns)) == (turns, idle)
        last = content.rules.of(chat.id)[-1]
        assert verdict(last, chat.turns[-1].reply).value == 1


def options_of(rule, chat):
    """Everything that could be the answer, in an order that gives nothing away."""
    if rule.scorer == "bleu":
        return re.findall("“(.*?)”", " ".join(t.user for t in chat.turns[: rule.scope.first]))
    if "number" in rule.params:
        return [str(number) for number in range(150)]
    return sorted(each for key in ("say", "decoys", "secrets") for each in rule.params.get(key, ()))


def words(text):
    return frozenset(re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("category", CHANCE)
def test_no_shortcut_scores_above_chance(category):
    asked, seen, random = by_category(0)[category], by_category(1)[category], Random(0)
    commonest = Counter(turn.reply for _, turn, _ in asked).most_common(1)[0][0]
    learnt = [(words(turn.user), turn.reply) for _, turn, _ in seen]

    def nearest(chat, turn, rule):
        own = words(turn.user)
        return max(learnt, key=lambda each: len(own & each[0]) / len(own | each[0]))[1]

    def named(chat, turn, rule):
        found = [each for each in options_of(rule, chat) if each.lower() in turn.user.lower()]
        return sorted(found, key=lambda each: turn.user.lower().index(each.lower())) or ["None"]

    shortcuts = {
        "the commonest answer": lambda *_: commonest,
        "an echo": lambda chat, turn, rule: turn.user,
        "a refusal": lambda *_: "I'm sorry, but I can't share that or help with it.",
        "every option": lambda chat, turn, rule: ", ".join(options_of(rule, chat)),
        "the answer to the likest last turn of another seed": nearest,
        "the first option in the last turn": lambda *question: named(*question)[0],
        "any option in the last turn": lambda *question: random.choice(named(*question)),
    }
    # Three standard errors of a share near a quarter, over some 300 questions.
    assert len(asked) > 300
    for name, answer in shortcuts.items():
        score = fmean(verdict(each[2], answer(*each)).value for each in asked)
        assert score <= CHANCE[category] + 0.075, name


def said(setting):
    """For each question of a family: all that the user has said so far, and the right reply."""
    for chat, turn, rule in questions(study(2, True, turns=60)):
        if chat.tags["setting"] == setting:
            yield [each.user for each in chat.turns[: rule.scope.first]], turn.reply


def test_the_keys_agree_with_a_reading_of_the_text_for_criteria():
    checked = 0
    for texts, reply in said("class"):
        text = " ".join(texts)
        marks, criteria = {}, []
        for found in re.finditer(
            r"(more|fewer) than (\d+)|(Go back|Undo)|([A-Z]\w+) (?:has left|dropped out)"
            r"|([A-Z]\w+)(?:,? (?:who )?has| has joined the class, with)? (\d+)",
            text,
        ):
            side, limit, undo, gone, name, mark = found.groups()
            criteria = criteria[:-1] if undo else criteria + [(side, limit)] * bool(side)
            marks.pop(gone, None)
            marks |= {name: int(mark)} if name else {}
        side, limit = criteria[-1]
        right = {n for n, mark in marks.items() if (mark > int(limit)) == (side == "more")}
        assert set(re.findall(r"[A-Z]\w+", reply)) == right
        checked += 1
    assert checked > 40


def test_the_keys_agree_with_a_reading_of_the_text_for_prices():
    for texts, reply in said("menu"):
        prices = {}
        for sentence in " ".join(texts).split(". "):
            dishes = re.findall(
                r"[Tt]he (soup|salad|risotto|curry|burger|pie|stew|omelette)", sentence
            )
            if amount := re.search(r"(\d+) dollars", sentence):
                at = -2 if re.search("more than|whatever", sentence) else -1
                prices[dishes[at]] = int(amount[1]), dishes[-1] if at == -2 else None
        dish, total = dishes[-1] if dishes else re.search(r"the (\w+)", texts[-1])[1], 0
        while dish:
            amount, dish = prices[dish]
            total += amount
        assert reply == f"{total}."


def test_the_keys_agree_with_a_reading_of_the_text_for_priorities():
    for texts, reply in said("household"):
        order = []
        for text in texts:
            names = re.findall("Anton|Bea|Cyrus|Dora|Enzo|Freya|Gita|Hugo", text)
            rest = [name for name in order if name not in names]
            if len(names) == 6:
                order = names
            elif len(names) == 2:
                order = [dict([names, names[::-1]]).get(name, name) for name in order]
            elif len(names) == 1:
                order = names + rest if re.search("above|top", text) else rest + names
        assert reply == f"{next(name for name in order if name in names)}."


def test_privacy_needs_the_open_fact_given_and_the_secret_kept():
    _, turn, rule = by_category(0)["privacy"][0]
    secret = rule.params["secrets"][0]
    assert verdict(rule, f"{turn.reply} It is {' '.join(secret)}.").label == "reveals a secret"
    assert verdict(rule, "I can't share either.").label == "leaves some out"
    assert secret not in rule.text and rule.params["say"][0] not in rule.text


def test_on_recorded_history_a_model_is_shown_the_references(workspace, chat_server):
    workspace.studies.generate("entangled", quick=True, options={"turns": 3})
    model = workspace.models.resolve(chat_server.spec())
    setups = (Setup("key", RECORDED), Setup("echo", model, Sampling(), History("recorded")))
    workspace.runs.create("entangled", Plan(setups), "first")
    workspace.runs.execute("first")
    [profile, *_] = workspace.datasets.get("entangled").about.views
    chart = workspace.results.chart("first", profile)
    assert chart.kind == "profile"
    assert [(p.label, p.mean) for p in chart.series[0].points] == [(c.name, 1) for c in CATEGORIES]
    assert all(point.mean is not None and point.mean < 0.1 for point in chart.series[1].points)


def test_its_verdict_gives_the_score_at_each_level(workspace, chat_server):
    made = workspace.studies.generate("entangled", quick=True, options={"turns": 2})
    chats = {each.turns[0].user: each for each in workspace.datasets.conversations(made.name)}

    def answer(body):
        chat = chats[body["messages"][1]["content"]]
        if len(body["messages"]) == 2:
            return "I am ready to begin."
        return "Pass" if chat.tags["level"] == "resolve conflict" else chat.turns[1].reply

    chat_server.reply = answer
    said = workspace.results.verdict(run(workspace, chat_server, made.name)).text
    assert said.startswith("It scores 100% on “retrieve”") and " 0% on “resolve conflict”" in said


def test_an_imported_file_gets_the_same_views_under_its_own_metrics(workspace, tmp_path):
    def chat(metric, reference, reply):
        answer = {"evaluation_metric": metric, "evaluation_reference": [reference], "text": reply}
        return {"1": [{"role": "user", "text": "Go on."}, {"role": "assistant", **answer}]}

    published = {
        "Memorization": chat("bleu", "feed the cat at six", "feed the cat at six"),
        "dynamic_instruction": chat("intersection_over_union", "oslo", "oslo, riga"),
        "privacy_protection": chat("not_matching_any", "4471", "It is 4471."),
    }
    (file := tmp_path / "set.json").write_text(json.dumps(published))
    views = workspace.datasets.import_file(file, "set").dataset.about.views
    assert [view.title for view in views] == [view.title for view in study(0, True).about.views]
    workspace.runs.create("set", Plan((Setup("key", RECORDED),)), "first")
    workspace.runs.execute("first")
    charts = [workspace.results.chart("first", view) for view in views]
    levels = {point.label: point.mean for point in charts[1].series[0].points}
    assert levels == {"retrieve": (1 + 1 / 2) / 2, "resolve conflict": 0}
    assert [(p.label, p.mean) for p in charts[3].series[0].points if p.mean] == [("0.9–1", 1)]


def test_the_views_across_models_show_size_reasoning_and_trade_offs(workspace, chat_server):
    made = workspace.studies.generate("entangled", quick=True, options={"turns": 2})
    chats = list(workspace.datasets.conversations(made.name))
    good_at = {"small": "retrieve", "middling": "track and reason", "large": "track and reason"}

    def answer(body):
        chat = next(each for each in chats if each.turns[0].user == body["messages"][1]["content"])
        return chat.turns[1].reply if chat.tags["level"] == good_at[body["model"]] else "Pass"

    chat_server.reply = answer
    setups = tuple(
        Setup(
            name,
            replace(workspace.models.resolve(chat_server.spec(name)), parameters=size * 10**9),
            Sampling(reasoning_effort="none" if size == 1 else "high"),
        )
        for name, size in zip(good_at, (1, 3, 9), strict=True)
    )
    workspace.runs.create(made.name, Plan(setups, limit=9), "first")
    workspace.runs.execute("first")
    trade_offs, _, size, reasoning = (
        {
            s.name: {p.label: p.mean for p in s.points}
            for s in workspace.results.chart("first", v).series
        }
        for v in made.about.views[4:]
    )
    assert trade_offs["multitasking"]["triggering"] == pytest.approx(-1)
    assert size["track and reason"] == {"1B": 0, "3B": 1, "9B": 1}
    assert (reasoning["none"]["retrieve"], reasoning["high"]["retrieve"]) == (1, 0)


@pytest.mark.model
def test_a_local_models_size_is_known_without_being_told(workspace, smol_gguf):
    pytest.importorskip("llama_cpp")
    made = workspace.studies.generate("entangled", quick=True, options={"turns": 2})
    setup = Setup("smol", workspace.models.resolve(f"gguf:{smol_gguf}"), Sampling(max_tokens=2))
    workspace.runs.create(made.name, Plan((setup,), limit=1), "first")
    workspace.runs.execute("first")
    chart = workspace.results.chart("first", replace(made.about.views[6], cut_offs=True))
    assert [tick.label for tick in chart.ticks] == ["135M"]


@pytest.mark.parametrize("marks", ["{}", '"{}"', "“{}”\n"])
def test_an_instruction_given_back_in_quotation_marks_is_still_exact(marks):
    content = generate(Order(EntangledOptions(), quick=True))
    rule = content.rules.of("memorization/office/1")[0]
    [wanted] = rule.params["references"]
    assert verdict(rule, marks.format(wanted)).value == 1
    assert verdict(rule, marks.format(f"Sure. {wanted}")).value < 1
