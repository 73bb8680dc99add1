"""By simulation: false verdicts of proofs and early stops, and the search for a fix beside gepa."""

import random

import numpy as np

from studio.analysis.statistics import paired, sequential
from studio.analysis.statistics.intervals import Observed
from studio.improving import proof
from studio.improving.search import Tryout, search
from studio.improving.writer import FAILURES_READ, BrokenReply
from studio.running.until_clear import schedule


def called_better(rng, trials, groups, turns, tries):
    """In how many trials any idle candidate passes the test, each on the same held-back chats.

    A verdict of "better" needs this and more.
    """
    ease, passed = rng.beta(2, 1.5, trials * groups), np.zeros(trials, dtype=bool)
    trial, group = np.divmod(np.arange(trials * groups), groups)
    weight = np.full(len(ease), float(turns))
    for attempt in range(1, tries + 1):
        sides = (Observed(trial, group, rng.binomial(turns, ease) / turns, weight) for _ in "ab")
        found = paired.difference(*sides, trials)
        passed |= (found.p < proof.alpha_of(attempt)) & (found.mean > 0)
    return int(passed.sum())


def stop(rng, before, after, size=1000):
    """The sign of the verdict, 0 for no difference or None for none, and the conversations used."""
    changes = (rng.random(size) < after) * 1.0 - (rng.random(size) < before)
    for n in (*schedule(size - 1), size):
        seen, weights = changes[:n], np.ones(n)
        for sign in (1, -1):
            if sequential.refutes(sign * seen, weights, 0):
                return sign, n
        if all(sequential.refutes(sign * seen, weights, -sequential.MARGIN) for sign in (1, -1)):
            return 0, n
    return None, size


class Shop:
    """Each chat breaks for one of three causes. An edit mends one, does nothing, or does harm."""

    def __init__(self, seed, skill):
        self.seed, self.skill, self.chance = seed, skill, random.Random(seed)
        self.causes = self.chance.choices(range(3), (5, 3, 2), k=12)
        self.calls = self.edits = 0

    def risk(self, text, cause):
        return min((0.1 if f"mend{cause}" in text else 0.6) + 0.15 * text.count("harm"), 1)

    def truth(self, text):
        return sum(share * self.risk(text, at) for at, share in enumerate((0.5, 0.3, 0.2)))

    def breaks(self, text, chat):
        self.calls += 1
        return random.Random(f"{self.seed}{text}{chat}").random() < self.risk(
            text, self.causes[chat]
        )

    def edit(self, text, chats):
        self.edits += 1
        if chats and self.chance.random() < self.skill:
            return (
                f"{text}\nmend{self.causes[self.chance.choice(chats[:FAILURES_READ])]} {self.edits}"
            )
        return f"{text}\n{self.chance.choice(('idle', 'idle', 'harm'))} {self.edits}"


def by_search(shop, tries):
    def try_out(text):
        broken = [BrokenReply("", n, "", "", "", "") for n in range(12) if shop.breaks(text, n)]
        return Tryout(len(broken), tuple(broken))

    first, shop.calls = try_out("prompt"), 0

    def propose(text, breaks, *_):
        return shop.edit(text, [each.turn for each in breaks])

    return search("prompt", first.breaks, propose, lambda _: (), try_out, tries).best or "prompt"


def by_gepa(shop, tries):
    import gepa

    class Adapter:
        def evaluate(self, batch, candidate, capture_traces=False):
            scores = [1.0 - shop.breaks(candidate["p"], chat) for chat in batch]
            return gepa.EvaluationBatch(batch, scores, list(batch) if capture_traces else None)

        def make_reflective_dataset(self, candidate, batch, components):
            return {
                "p": [{"n": n} for n, s in zip(batch.outputs, batch.scores, strict=True) if not s]
            }

        def propose_new_texts(self, candidate, read, components):
            return {"p": shop.edit(candidate["p"], [each["n"] for each in read["p"]])}

        def log(self, message):
            pass

    # It finishes the step in which it passes its budget, by half a step of 18 calls on average.
    budget, adapter = 12 * (tries + 1) - 9, Adapter()
    return gepa.optimize(
        {"p": "prompt"},
        list(range(12)),
        adapter=adapter,
        max_metric_calls=budget,
        logger=adapter,
        seed=shop.seed,
    ).best_candidate["p"]


def stopping():
    rng = np.random.default_rng(28)
    for before, after in ((0.55, 0.95), (0.55, 0.55), (0.95, 0.95), (0.99, 0.99), (0.9, 0.95)):
        signs, sizes = zip(*(stop(rng, before, after) for _ in range(1000)), strict=True)
        shares = {sign: signs.count(sign) / 1000 for sign in (1, -1, 0, None)}
        print(
            f"{before} and {after}: {shares}; mean {np.mean(sizes):.0f}, most {max(sizes)} of 1,000"
        )


def proving():
    rng = np.random.default_rng(29)
    for groups, turns in ((20, 1), (20, 3), (60, 3)):
        one, ten = (called_better(rng, 4000, groups, turns, tries) / 4000 for tries in (1, 10))
        print(f"{groups} chats of {turns} turns: {one:.1%} after one idle try, {ten:.1%} after ten")


def searching():
    for skill, tries in ((0.3, 3), (0.7, 3), (0.3, 8), (0.7, 8)):
        for way in (by_search, by_gepa):
            shops = [Shop(seed, skill) for seed in range(200)]
            rates = [shop.truth(way(shop, tries)) for shop in shops]
            calls, edits = np.mean([(shop.calls, shop.edits) for shop in shops], axis=0)
            print(
                f"skill {skill}, {tries} tries, {way.__name__}: breaks {np.mean(rates):.3f} "
                f"± {np.std(rates) / 200**0.5:.3f}, {calls:.0f} chats, {edits:.1f} edits",
                flush=True,
            )


def main(arguments):
    """`searching` needs `pip install gepa`."""
    for part in (stopping, proving, searching):
        if part.__name__ in arguments or not arguments:
            part()
