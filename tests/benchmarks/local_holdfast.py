"""Holdfast's side of the local benchmarks: a whole run, loaded, stored and scored."""

from tokenizers import Tokenizer

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.engine import Finish
from studio.core.model import Sampling, Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.core.score import Status
from studio.engines.local import machine
from tests.benchmarks import harness
from tests.benchmarks.local_work import NEW_TOKENS, RULES, SYSTEM, conversations, least_prefill
from tests.fakes.smol_gguf import smol_folder


def options(description):
    parser = harness.options(description)
    parser.add_argument("--conversations", type=int, default=24)
    parser.add_argument("--turns", type=int, default=6)
    parser.add_argument(
        "--subset", type=int, help="conversations on which a one-at-a-time peer is timed"
    )
    parser.add_argument(
        "--clock", choices=harness.CLOCKS, default="wall", help="cpu suits one thread, when busy"
    )
    return parser


def compare(model, given, peers):
    """`peers` gives {name: measure} for a number of conversations and of threads."""
    count = max(1, round(given.conversations * given.scale))
    print(f"{count} conversations x {given.turns} turns, {NEW_TOKENS} new tokens, loading included")
    if given.subset:
        print(f"One-at-a-time peers are timed on the first {given.subset}, and scaled up.")
    work, prefills = conversations(count, given.turns), []
    sides = {"Holdfast": lambda: _rate(model, work, prefills, given.clock)}
    sides |= peers(count, machine.threads())
    harness.compare(sides, given.rounds, "tokens/s")
    for done, least in dict.fromkeys(prefills):
        print(f"Prefilled {done:,} tokens; the least possible is {least:,} ({done / least:.3f})")


def _rate(model, work, prefills, clock):
    chats = [
        Conversation(str(number), tuple(map(Turn, users)), SYSTEM)
        for number, users in enumerate(work)
    ]
    rules = RuleSet(tuple(Rule(f"r{number}", *rule) for number, rule in enumerate(RULES)))
    with harness.scratch_workspace() as workspace:
        workspace.datasets.add("nursery", Content(chats, rules))
        plan = Plan((Setup("timed", model, Sampling(NEW_TOKENS)),))
        run = workspace.runs.create("nursery", plan)
        took = harness.seconds(lambda: workspace.runs.execute(run.name), clock)
        scored = list(workspace.runs.scores(run.name))
    statuses = [score.status for each in scored for _, _, score in each.scores]
    assert len(statuses) == len(work) * len(work[0]) * len(RULES)
    assert set(statuses) <= {Status.SCORED, Status.CUT_OFF}, set(statuses)
    outcomes = {
        (int(each.call.key.thread.conversation), each.call.key.turn): each.call.outcome
        for each in scored
    }
    done = sum(each.prompt_tokens - each.cached_tokens for each in outcomes.values())
    prefills.append((done, least_prefill(_tokens(work, outcomes))))
    return sum(each.completion_tokens for each in outcomes.values()) / took


def _tokens(work, outcomes):
    """Each call's tokens, by SmolLM2's published format and not by the code under test."""
    tokenizer = Tokenizer.from_file(str(smol_folder() / "tokenizer.json"))
    for number, users in enumerate(work):
        text = f"<|im_start|>system\n{SYSTEM}<|im_end|>\n"
        for turn, user in enumerate(users, 1):
            outcome = outcomes[number, turn]
            text += f"<|im_start|>user\n{user}<|im_end|>\n<|im_start|>assistant\n"
            prompt = tokenizer.encode(text).ids
            held = tokenizer.encode(text + outcome.text).ids
            # The token at which a reply is cut off has not been through the model.
            yield prompt, held[:-1] if outcome.finish is Finish.CUT_OFF else held
            text += f"{outcome.text}<|im_end|>\n"
