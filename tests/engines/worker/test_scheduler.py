import itertools
import time
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.conversation import Message
from studio.core.engine import Finish, Request
from studio.core.model import Sampling
from studio.engines.worker import scheduler as scheduling
from studio.engines.worker.backend import CacheSize, Extent
from studio.engines.worker.jobs import ChoiceJob, GenerationJob
from studio.engines.worker.prompting import Prompter
from studio.engines.worker.sampling import draw
from studio.engines.worker.scheduler import BLOCK, Scheduler
from tests.fakes.toy_decoder import (
    END,
    ForgetfulDecoder,
    ToyDecoder,
    ToyVocabulary,
    next_token,
    scores_of,
)


class Bench:
    def __init__(self, decoder=None, context=10_000, vocabulary=None, **options):
        self.decoder, self.context = decoder or ToyDecoder(), context
        self.prompter = Prompter(vocabulary or ToyVocabulary())
        self.done = {}
        self.scheduler = Scheduler(self.decoder, self.done.__setitem__, **options)
        self.ids = itertools.count(1)

    def add(self, *texts, thread="", choices=(), **sampling):
        messages = tuple(Message("user", text) for text in texts)
        request = Request(messages, Sampling(**{"max_tokens": 5, **sampling}), choices, thread)
        kind = ChoiceJob if choices else GenerationJob
        job = kind(next(self.ids), request, self.prompter, self.context)
        self.scheduler.add(job)
        return job

    def finish(self):
        while not self.scheduler.idle:
            self.scheduler.step()
        return self.done

    def ask(self, *texts, **options):
        job = self.add(*texts, **options)
        return self.finish()[job.id]


def alone(*texts, count=5):
    tokens = list("".join(f"{text}|" for text in texts).encode())
    for _ in range(count):
        tokens.append(next_token(tokens))
    return bytes(tokens[-count:]).decode()


def scripted(text, prompt_length):
    tokens = [*text.encode(), END]
    return ToyDecoder(model=lambda held: scores_of({tokens[len(held) - prompt_length]: 1}))


@given(
    asks=st.lists(
        st.tuples(
            st.text("ab", min_size=1, max_size=12),
            st.sampled_from(["", "x", "y"]),
            st.integers(0, 4),
        ),
        max_size=14,
    ),
    slots=st.integers(1, 5),
    step_tokens=st.integers(1, 20),
    room=st.integers(40, 120),
    repeatable=st.booleans(),
    kind=st.sampled_from([ToyDecoder, ForgetfulDecoder]),
)
def test_no_request_sees_another_whatever_the_order_and_the_memory(
    asks, slots, step_tokens, room, repeatable, kind
):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scheduling, "GRACE", 0)
        patch.setattr(scheduling, "BLOCK", 4)
        patch.setattr(scheduling, "WORTH_SAVING", 2)
        bench = Bench(kind(slots, step_tokens, room), repeatable=repeatable)
        for text, thread, steps in asks:
            bench.add("rules", text, thread=thread)
            for _ in range(steps):
                bench.scheduler.step()
        done = bench.finish()
    assert [done[n + 1].text for n in range(len(asks))] == [alone("rules", a[0]) for a in asks]


@given(
    st.lists(st.tuples(st.text("ab", max_size=30), st.integers(1, 25)), min_size=1, max_size=6),
    st.sampled_from([0.0, 1.0]),
    st.integers(20, 60),
)
def test_guessing_changes_no_reply(asks, temperature, context):
    def model(tokens):
        assert len(tokens) <= context
        turn = next_token(tokens)
        return scores_of({"ab"[turn % 2]: 0.7, "ba"[turn % 2]: 0.2, END: 0.1 + (turn == 97)})

    def replies(worth):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(ToyDecoder, "luck", worth)
            bench = Bench(ToyDecoder(slots=3, model=model), context)
            for text, count in asks:
                bench.add(text, max_tokens=count, temperature=temperature)
            return {id: (o.text, o.finish, o.completion_tokens) for id, o in bench.finish().items()}

    assert replies(0) == replies(2)


def test_a_reply_that_repeats_its_conversation_takes_half_the_steps():
    bench = Bench(ToyDecoder(step_tokens=500, model=lambda t: scores_of({"abc|"[len(t) % 4]: 1})))
    assert bench.ask(*["abc"] * 50, max_tokens=41).text == "abc|" * 10 + "a"
    assert len(bench.decoder.steps) == 1 + 20


def test_a_shared_prefix_is_computed_once_and_the_rest_in_one_batch():
    bench = Bench()
    for letter in "abcd":
        bench.add("s" * 99, letter * 9)
    done = bench.finish().values()
    assert sum(each.prompt_tokens - each.cached_tokens for each in done) == 100 + 4 * 10
    assert max(map(len, bench.decoder.steps)) == 4


def test_a_cache_that_cannot_be_wound_back_reads_a_shared_prefix_only_twice():
    bench = Bench(ForgetfulDecoder(slots=3, step_tokens=500))
    jobs = {bench.add("s" * 99, letter * 9).id: letter for letter in "abcdefghij"}
    done = bench.finish()
    assert all(done[id].text == alone("s" * 99, letter * 9) for id, letter in jobs.items())
    assert sum(each.prompt_tokens - each.cached_tokens for each in done.values()) == 200 + 10 * 10


def test_the_replies_of_a_batch_share_its_time(monkeypatch):
    bench = Bench(ToyDecoder(slots=4))
    monkeypatch.setattr(ToyDecoder, "luck", None)
    # Each step takes a second. Four replies of five tokens take five, and four more wait for them.
    clock = SimpleNamespace(monotonic=time.monotonic, perf_counter=lambda: len(bench.decoder.steps))
    monkeypatch.setattr(scheduling, "time", clock)
    for letter in "abcdefgh":
        bench.add(letter)
    assert {(each.seconds, each.sent["batch"]) for each in bench.finish().values()} == {(1.25, 4)}
    outcome = bench.ask("z")
    assert (outcome.seconds, outcome.sent["batch"]) == (5, 1)


@given(st.integers(0, 99), st.floats(0, 1, exclude_max=True), st.sampled_from([0.3, 0.7, 2.0]))
def test_a_draw_from_a_large_vocabulary_is_where_its_chance_falls(seed, chance, temperature):
    scores = np.random.default_rng(seed).normal(0, 3, 5000).astype(np.float32)
    edges = np.cumsum([0, *np.exp(scores.astype(np.float64) / temperature)])
    token = draw(scores, temperature, 1.0, chance)
    assert edges[token] / edges[-1] - 1e-5 <= chance <= edges[token + 1] / edges[-1] + 1e-5


def test_the_next_turn_computes_only_what_is_new():
    bench = Bench()
    first = bench.ask("hello", thread="t")
    second = bench.ask("hello", first.text, "more", thread="t")
    # All but the token at which the first reply was cut off.
    assert second.cached_tokens == len("hello|") + 4
    assert second.text == alone("hello", first.text, "more")


def test_a_newcomer_does_not_take_the_slot_of_a_conversation_between_turns(monkeypatch):
    monkeypatch.setattr(scheduling, "GRACE", 1000)
    bench = Bench(ToyDecoder(slots=1))
    first = bench.ask("hello", thread="old")
    bench.add("other", thread="new")
    assert not bench.scheduler.step()
    again = bench.add("hello", first.text, "more", thread="old")
    while again.id not in bench.done:
        bench.scheduler.step()
    assert bench.done[again.id].cached_tokens == 10


def test_running_out_of_memory_shrinks_the_batch_and_goes_on():
    bench = Bench(ToyDecoder(slots=8, room=60))
    texts = [letter * 20 for letter in "abcdefgh"]
    jobs = [bench.add(text) for text in texts]
    assert [bench.finish()[job.id].text for job in jobs] == [alone(text) for text in texts]
    assert bench.scheduler.capacity == 2
    assert any(each.notes == (scheduling.SHRUNK,) for each in bench.done.values())


def test_a_turn_too_big_for_memory_by_itself_fails_alone():
    bench = Bench(ToyDecoder(slots=4, room=60))
    big, small = bench.add("a" * 100), bench.add("b")
    done = bench.finish()
    assert (done[big.id].finish, done[big.id].cause) == (Finish.ERROR, "Out of memory")
    assert done[small.id].text == alone("b")
    assert bench.scheduler.capacity == 4


def test_broken_arithmetic_is_an_error_of_that_turn_only():
    def model(tokens):
        return scores_of({next_token(tokens): 1}) * (np.nan if tokens[0] == ord("!") else 1)

    bench = Bench(ToyDecoder(model=model))
    bad, good = bench.add("!"), bench.add("fine")
    assert bench.finish()[bad.id].finish is Finish.ERROR
    assert bench.done[good.id].text == alone("fine")


@pytest.mark.parametrize(
    ("length", "finish"), [(14, Finish.CUT_OFF), (15, Finish.OVERFLOW), (30, Finish.OVERFLOW)]
)
def test_a_turn_that_outgrows_the_context_is_overflow_and_not_cut_off(length, finish):
    outcome = Bench(context=20).ask("a" * length)
    assert (outcome.finish, outcome.prompt_tokens) == (finish, length + 1)


def test_a_withdrawn_request_is_not_answered():
    bench = Bench(ToyDecoder(slots=1))
    jobs = [bench.add(text) for text in "abc"]
    bench.scheduler.step()
    bench.scheduler.withdraw(jobs[0].id)
    bench.scheduler.withdraw(jobs[1].id)
    assert {id: each.text for id, each in bench.finish().items()} == {jobs[2].id: alone("c")}


def test_repeatable_mode_reads_a_prompt_in_the_same_pieces_whatever_was_cached():
    def pieces(bench):
        bench.decoder.steps.clear()
        bench.ask("a" * 100, alone("a" * 100, count=60), "b" * 40, thread="t", max_tokens=1)
        return [(piece.start, piece.end) for (piece,) in bench.decoder.steps]

    warm = Bench(repeatable=True)
    warm.ask("a" * 100, thread="t", max_tokens=60)
    assert BLOCK == 64
    assert pieces(Bench(repeatable=True)) == [(0, 64), (64, 128), (128, 192), (192, 203)]
    assert pieces(warm) == [(64, 128), (128, 192), (192, 203)]


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        ({"temperature": 1}, {"a": 0.6, "b": 0.3, "c": 0.1}),
        ({"temperature": 0.5}, {"a": 36 / 46, "b": 9 / 46, "c": 1 / 46}),
        ({"temperature": 1, "top_p": 0.8}, {"a": 2 / 3, "b": 1 / 3}),
        ({"temperature": 1, "top_p": 0.0}, {"a": 1}),
    ],
)
def test_sampling_follows_temperature_and_top_p(sampling, expected):
    bench = Bench(ToyDecoder(model=lambda _: scores_of({"a": 0.6, "b": 0.3, "c": 0.1})))
    counts = Counter(bench.ask("x", max_tokens=3000, **sampling).text)
    assert {key: n / 3000 for key, n in counts.items()} == pytest.approx(expected, abs=0.03)


def test_the_seed_belongs_to_the_request_and_not_to_the_batch():
    bench = Bench(ToyDecoder(model=lambda _: scores_of({"a": 0.5, "b": 0.5})))
    asked = [("x", 1), ("x", 2), ("x", 1), ("y", 1)]
    jobs = [bench.add(text, temperature=1, seed=seed, max_tokens=40) for text, seed in asked]
    first, reseeded, same, other_prompt = (bench.finish()[job.id].text for job in jobs)
    assert first == same
    assert len({first, reseeded, other_prompt}) == 3


def test_choices_get_the_product_of_their_shares_at_each_fork():
    table = {
        b"": {"1": 0.3, "n": 0.1, "N": 0.1, "z": 0.5},
        b"1": {END: 0.2, "0": 0.1, "z": 0.7},
    }
    bench = Bench(ToyDecoder(model=lambda held: scores_of(table[bytes(held[2:])])))
    outcome = bench.ask("q", choices=("1", "10", "no", "1"))
    assert outcome.probabilities == pytest.approx({"1": 0.4, "10": 0.2, "no": 0.4}, abs=1e-6)
    assert outcome.text in ("1", "no")


def test_reasoning_is_kept_out_of_the_reply_and_of_the_stream():
    bench, seen = Bench(scripted("<think>hm</think>né", 2)), []
    job = bench.add("q", max_tokens=99)
    job.on_text = seen.append
    outcome = bench.finish()[job.id]
    assert (outcome.text, outcome.reasoning, outcome.finish) == ("né", "hm", Finish.COMPLETE)
    assert list(dict.fromkeys(seen)) == ["n", "né"]


def test_reasoning_that_the_template_opened_is_no_reply_even_when_cut_off():
    vocabulary = ToyVocabulary("{% for m in messages %}{{ m.content }}{% endfor %}<think>")
    outcome = Bench(scripted("let me see", 8), vocabulary=vocabulary).ask("q", max_tokens=6)
    assert (outcome.text, outcome.reasoning, outcome.finish) == ("", "let me", Finish.CUT_OFF)


def test_a_base_model_is_stopped_when_it_starts_on_the_users_part():
    length = len("User: a\n\nUser: b\n\nAssistant:")
    bench = Bench(scripted(" Yes.\n\nUser: no", length), vocabulary=ToyVocabulary(None))
    outcome = bench.ask("a", "b", max_tokens=99)
    assert (outcome.text, outcome.finish) == ("Yes.", Finish.COMPLETE)


@given(st.lists(st.tuples(st.integers(1, 20), st.integers(1, 3000))), st.integers(256, 80_000))
def test_a_cache_grows_to_hold_what_is_asked_and_never_past_its_room(wishes, room):
    extent = Extent()
    for slots, length in wishes:
        try:
            grown = extent.holding(slots, length, Extent(20, 3000), room, CacheSize(1))
        except MemoryError:
            assert room < 20 * 3072
            return
        assert grown.slots >= max(slots, extent.slots)
        assert grown.length >= max(length, extent.length)
        assert grown.slots * grown.length <= room
        extent = grown
