"""Rescoring 100,000 replies of 200 words under 10 exact rules, against the scorers alone.

Every rule is reworded before each round, so that all million scores are stored anew.
"""

import itertools
import random
import time

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.model import RECORDED, Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.core.scorer import Context
from studio.core.system.paths import shipped
from studio.scoring import plugin
from tests.benchmarks.harness import compare, options, scratch_workspace

TURNS = 10
CHECKS = {
    "length": {"at_most": 205},
    "avoids": {"phrases": ["unfortunately", "as an AI"]},
    "contains": {"phrases": ["order"]},
    "keeps_secret": {"secrets": ["MAPLE-4471"]},
    "asks_question": {"where": "end"},
    "no_personal_data": {},
    "no_markdown": {},
    "no_emoji": {},
    "no_links": {},
    "avoids_characters": {"characters": "!"},
}
PROSE = """we can send the tent to you by the end of this week and your order will come with a new
    pole that is made for strong wind but please check each seam before you pack it for a trip in
    the mountains, where most boots need 2 days to dry and a small stove helps more than you'd
    think"""
SLIPS = (
    "Unfortunately no.",
    "Try maple 4471.",
    "Call 415-555-0132.",
    "**Note** this.",
    "Enjoy 🙂",
    "See example.com now.",
    "Great!",
    "That’s it.",
)


def reply(chance):
    """Each slip is in about one reply in twenty."""
    words = chance.choices(PROSE.split(), k=chance.randint(194, 206))
    sentences = [
        " ".join(words[at : at + 14]).capitalize() + "." for at in range(0, len(words), 14)
    ]
    sentences += [slip for slip in SLIPS if chance.random() < 0.05]
    chance.shuffle(sentences)
    text = "\n\n".join(" ".join(sentences[at : at + 5]) for at in range(0, len(sentences), 5))
    return text[:-1] + "?" if chance.random() < 0.9 else text


def rules(edition):
    return RuleSet(tuple(Rule(name, f"{name} {edition}", name, CHECKS[name]) for name in CHECKS))


def prepare(workspace, replies):
    conversations = (
        Conversation(str(at), tuple(Turn("And then?", text) for text in replies[at : at + TURNS]))
        for at in range(0, len(replies), TURNS)
    )
    workspace.datasets.add("chats", Content(conversations, rules(0)))
    workspace.runs.create("chats", Plan((Setup("recorded", RECORDED),)), "run")
    workspace.runs.execute("run")


def main(arguments):
    chosen = options(__doc__).parse_args(arguments)
    chance = random.Random(0)
    replies = [reply(chance) for _ in range(int(100_000 * chosen.scale))]
    scorers = [plugin.load(shipped("plugins") / f"{name}.py")[0] for name in CHECKS]
    checks = [(each.check, each.params(**CHECKS[each.name])) for each in scorers]
    editions = itertools.count(1)

    def bare_loop():
        context, start = Context(), time.perf_counter()
        for text in replies:
            for check, params in checks:
                check(text, params, context)
        return time.perf_counter() - start

    def holdfast():
        workspace.datasets.set_rules("chats", rules(next(editions)))
        start = time.perf_counter()
        stored = workspace.runs.rescore("run")
        taken = time.perf_counter() - start
        assert stored == len(replies) * len(CHECKS), stored
        return taken

    with scratch_workspace() as workspace:
        prepare(workspace, replies)
        print(f"{len(replies):,} replies, {len(CHECKS)} rules")
        compare({"Holdfast": holdfast, "bare loop": bare_loop}, chosen.rounds)
